#include "models/mmu/pages.h"

enum { HALF_BITS = 7, HALF_MASK = (1 << HALF_BITS) - 1, ROUNDS = 4 };

void sl_pages_init(sl_pages *pages, const sl_config *config) {
  *pages = (sl_pages){.shift = sl_lowest_bit(config->memory.page_bytes),
                      .shuffled = config->memory.placement == SL_PLACE_RANDOM,
                      .seed = sl_mix(config->memory.seed)};
}

// A Feistel network on the low bits of the page number: each round changes one half by a function
// of the other, so running the rounds backwards undoes it.
uint64_t sl_pages_shuffle(const sl_pages *pages, uint64_t address, bool inverse) {
  uint64_t key = sl_mix(pages->seed + (address >> pages->shift >> 2 * HALF_BITS));
  for (unsigned i = 0; i < ROUNDS; i++) {
    unsigned round = inverse ? ROUNDS - 1 - i : i;
    unsigned from = pages->shift + round % 2 * HALF_BITS;
    unsigned to = pages->shift + (round + 1) % 2 * HALF_BITS;
    address ^= (sl_mix(key + (address >> from & HALF_MASK) * ROUNDS + round) & HALF_MASK) << to;
  }
  return address;
}

bool sl_pages_manage(sl_pages *pages, sl_managed_range range, sl_error *error) {
  if (pages->managed_count == SL_MAX_MANAGED_RANGES)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d managed ranges", SL_MAX_MANAGED_RANGES);
  pages->managed[pages->managed_count++] = range;
  return true;
}

bool sl_pages_need_snoop(const sl_pages *pages, uint64_t address, bool writes) {
  for (size_t i = 0; i < pages->managed_count; i++)
    if (address - pages->managed[i].address < pages->managed[i].bytes)
      return writes || !pages->managed[i].read_mostly;
  return false;
}
