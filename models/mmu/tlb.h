// One TLB, fully associative and LRU. It only decides what a lookup costs.
//
// That an SM has such a TLB behind its L1, and that a hit is free, is measured on the RTX 4090.
// The shared level's reach is measured on the T4; its organisation is a guess.
#pragma once

#include "tlm/util/arena.h"

#include <stdint.h>

typedef struct sl_tlb {
  uint64_t *pages; // the most recently used first
  uint32_t count, capacity;
  unsigned shift;
} sl_tlb;

// With no entries it never misses.
void sl_tlb_init(sl_tlb *tlb, sl_arena *arena, uint32_t entries, uint32_t page_bytes);

// Whether the page was there. It is afterwards.
bool sl_tlb_look_up(sl_tlb *tlb, uint64_t address);
