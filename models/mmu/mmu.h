// An SM's memory management unit, which routes its requests into the crossbar: it translates each
// address, charges for TLB misses and snoops, and hashes the physical address to a slice. If that
// slice is in the other half of L2, the request goes to its partner in the SM's own half.
//
// A miss blocks the SM's port. Page-table traffic is left out.
#pragma once

#include "models/blocks/hash/maps/mapper.h"
#include "models/interconnect/switch.h"
#include "models/mmu/pages.h"
#include "models/mmu/tlb.h"

// What the MMUs of all SMs share.
typedef struct sl_address_space {
  sl_pages pages;
  sl_tlb shared_tlb;
} sl_address_space;

typedef struct sl_mmu {
  alignas(SL_HOST_LINE_BYTES) const sl_config *config;
  sl_address_space *space;
  bool has_halves;
  uint8_t half; // of L2, that this SM is in
  sl_tlb tlb;
  sl_mapper slice_map;
  sl_mmu_counters counters;
} sl_mmu;

void sl_address_space_init(sl_address_space *space, sl_chip *chip);
void sl_mmu_init(sl_mmu *mmu, sl_chip *chip, const sl_clock *clock, sl_address_space *space,
                 uint32_t sm);

extern const sl_router_ops sl_mmu_router;
