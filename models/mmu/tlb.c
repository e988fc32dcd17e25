#include "models/mmu/tlb.h"

#include "tlm/util/bits.h"

void sl_tlb_init(sl_tlb *tlb, sl_arena *arena, uint32_t entries, uint32_t page_bytes) {
  *tlb = (sl_tlb){.pages = sl_arena_alloc(arena, entries, sizeof *tlb->pages),
                  .capacity = entries,
                  .shift = sl_lowest_bit(page_bytes)};
}

bool sl_tlb_look_up(sl_tlb *tlb, uint64_t address) {
  uint64_t page = address >> tlb->shift, carried = page;
  for (uint32_t i = 0; i < tlb->count; i++) {
    uint64_t displaced = tlb->pages[i];
    tlb->pages[i] = carried;
    if (displaced == page)
      return true;
    carried = displaced;
  }
  if (tlb->count < tlb->capacity)
    tlb->pages[tlb->count++] = carried;
  return tlb->capacity == 0;
}
