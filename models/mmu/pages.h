// Where virtual pages lie in physical memory, and which ranges are managed.
//
// Traces hold virtual addresses, and the driver's choices are not known. A page either keeps its
// address, or is shuffled with the 16,383 pages around it by a seeded permutation.
#pragma once

#include "models/gpu/config/config.h"
#include "tlm/util/bits.h"

enum { SL_MAX_MANAGED_RANGES = 64 };

typedef struct sl_managed_range {
  uint64_t address, bytes;
  bool read_mostly;
} sl_managed_range;

typedef struct sl_pages {
  unsigned shift;
  bool shuffled;
  uint64_t seed;
  size_t managed_count;
  sl_managed_range managed[SL_MAX_MANAGED_RANGES];
} sl_pages;

void sl_pages_init(sl_pages *pages, const sl_config *config);

// The permutation of addresses, or its inverse.
SL_NOINLINE uint64_t sl_pages_shuffle(const sl_pages *pages, uint64_t address, bool inverse);

static inline uint64_t sl_physical_address(const sl_pages *pages, uint64_t address) {
  return pages->shuffled ? sl_pages_shuffle(pages, address, false) : address;
}

static inline uint64_t sl_virtual_address(const sl_pages *pages, uint64_t address) {
  return pages->shuffled ? sl_pages_shuffle(pages, address, true) : address;
}

bool sl_pages_manage(sl_pages *pages, sl_managed_range range, sl_error *error);

// Whether an access has to ask the host for its copy first.
SL_NOINLINE bool sl_pages_need_snoop(const sl_pages *pages, uint64_t address, bool writes);
