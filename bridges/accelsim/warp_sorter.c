#include "bridges/accelsim/warp_sorter.h"

#include <stdlib.h>

enum {
  INDEX_BITS = 64 - SL_SORTER_KEY_BITS,
  FIRST_LOG_WORDS = 1 << 16,
  FIRST_WARPS = SL_UNLESS_FUZZING(1 << 13, 2)
};

// The first runs are short, since touching new memory costs more than merging a few of them.
static void start_run(sl_warp_sorter *sorter) {
  if (sorter->part_count == sorter->max_parts)
    sorter->max_parts = sl_min(sl_max(2 * sorter->max_parts, FIRST_WARPS), SL_SORTER_WARPS);
  memset(sorter->slots, 0, 2 * sorter->max_parts * sizeof *sorter->slots);
  sorter->used = sorter->entry_count = sorter->part_count = 0;
  sorter->max_used = sl_min(FIRST_LOG_WORDS + sorter->words_merged / 16, SL_SORTER_LOG_WORDS);
}

sl_warp_sorter *sl_warp_sorter_create(void) {
  sl_warp_sorter *sorter = malloc(sizeof *sorter);
  if (!sorter)
    return NULL;
  memset(sorter, 0, offsetof(sl_warp_sorter, slots));
  start_run(sorter);
  return sorter;
}

// A radix sort of keys above their indices. Returns whichever of the two arrays holds the result.
static uint64_t *sort_by_key(uint64_t *from, uint64_t *to, size_t count) {
  enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
  uint64_t differing = 0;
  for (size_t i = 0; i < count; i++)
    differing |= from[i] ^ from[0];
  for (unsigned shift = INDEX_BITS; shift < 64 && differing >> shift; shift += DIGIT_BITS) {
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
      starts[(from[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
      starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
      to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
    uint64_t *sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

// Puts the parts in the run, each with room for its words. Returns the words of it all, and sets
// `*places` to where each part's room starts.
static size_t lay_out(sl_warp_sorter *sorter, uint64_t **places) {
  size_t count = sorter->part_count, used = 0;
  uint64_t *one = sorter->order, *other = one + count;
  for (size_t index = 0; index < count; index++)
    one[index] = sorter->parts[index].key << INDEX_BITS | index;
  const uint64_t *sorted = sort_by_key(one, other, count);
  *places = sorted == one ? other : one;
  for (size_t rank = 0; rank < count; rank++) {
    size_t index = sorted[rank] & sl_low_bits(INDEX_BITS);
    memcpy(sorter->run + used, &sorter->parts[index], sizeof(sl_warp_part));
    (*places)[index] = used += SL_WARP_PART_WORDS;
    used += sorter->parts[index].words;
  }
  return used;
}

static void move_entries(sl_warp_sorter *sorter, uint64_t *places) {
  const uint64_t *from = sorter->log;
  for (size_t i = 0, count = sorter->entry_count; i < count; i++) {
    size_t index = sorter->entries[i] >> 8, words = sorter->entries[i] & UINT8_MAX;
    uint64_t *to = sorter->run + places[index];
    if (words <= 4) { // with no branch on the number, which follows no pattern
      size_t last = words - 1, half = words / 2;
      to[0] = from[0];
      to[half] = from[half];
      to[last / 2] = from[last / 2];
      to[last] = from[last];
    } else {
      memcpy(to, from, words * sizeof *to);
    }
    places[index] += words;
    from += words;
  }
}

bool sl_warp_sorter_flush(sl_warp_sorter *sorter, sl_run_merger *merger, bool is_last,
                          sl_error *error) {
  uint64_t *places;
  size_t words = lay_out(sorter, &places);
  move_entries(sorter, places);
  sorter->words_merged += words;
  start_run(sorter);
  return sl_run_merger_add(merger, sorter->run, words, is_last, error);
}
