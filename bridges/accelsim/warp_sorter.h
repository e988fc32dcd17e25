// Collects the interleaved instructions of many warps, and turns them into runs for a merger.
//
// Instructions are logged as they come, while each warp's words are counted. So when the log is
// full their places in the run are known, and each is moved once.
#pragma once

#include "bridges/accelsim/fuzzing.h"
#include "bridges/accelsim/run_merger.h"
#include "models/workload/thread_block.h"

enum {
  SL_SORTER_KEY_BITS = 41,
  SL_SORTER_WARPS = SL_UNLESS_FUZZING(1 << 16, 4), // in one run
  SL_SORTER_LOG_WORDS = SL_UNLESS_FUZZING(1 << 20, 60),
  SL_SORTER_LONGEST = 3 + SL_WARP_LANES, // words of one entry of the log
};

typedef struct sl_warp_sorter {
  size_t used, max_used, entry_count, part_count;
  size_t max_parts; // a power of two; twice as many slots are in use
  uint64_t words_merged;
  uint32_t slots[2 * SL_SORTER_WARPS]; // a hash table of indices into `parts`, plus 1
  sl_warp_part parts[SL_SORTER_WARPS];
  uint64_t order[2 * SL_SORTER_WARPS];
  uint32_t entries[SL_SORTER_LOG_WORDS]; // the index of its part, and its words in the lowest byte
  uint64_t log[SL_SORTER_LOG_WORDS + SL_SORTER_LONGEST];
  uint64_t run[SL_SORTER_LOG_WORDS + SL_SORTER_LONGEST + SL_SORTER_WARPS * SL_WARP_PART_WORDS];
} sl_warp_sorter;

// NULL if there is no memory. free() ends it.
sl_warp_sorter *sl_warp_sorter_create(void);

// Where to write the next entry, unless the sorter is full.
static inline uint64_t *sl_warp_sorter_room(sl_warp_sorter *sorter) {
  return sorter->log + sorter->used;
}

static inline bool sl_warp_sorter_is_full(const sl_warp_sorter *sorter) {
  return sorter->used >= sorter->max_used || sorter->part_count == sorter->max_parts;
}

// Neighbouring keys get neighbouring slots, and those that collide go their own ways.
static inline uint32_t *sl_warp_sorter_slot(sl_warp_sorter *sorter, uint64_t key) {
  for (uint64_t index = key;; index += sl_mix(key) | 1) {
    uint32_t *slot = &sorter->slots[index & (2 * sorter->max_parts - 1)];
    if (!*slot || sorter->parts[*slot - 1].key == key)
      return slot;
  }
}

// Takes the entry that was written, and returns its warp's part, in which to count it.
static inline sl_warp_part *sl_warp_sorter_add(sl_warp_sorter *sorter, uint64_t key,
                                               uint32_t words) {
  uint32_t *slot = sl_warp_sorter_slot(sorter, key);
  if (!*slot) {
    sorter->parts[sorter->part_count++] = (sl_warp_part){.key = key};
    *slot = (uint32_t)sorter->part_count;
  }
  uint32_t index = *slot - 1;
  sorter->entries[sorter->entry_count++] = index << 8 | words;
  sorter->used += words;
  sorter->parts[index].words += words;
  return &sorter->parts[index];
}

// Gives the merger all that was added, and starts afresh.
bool sl_warp_sorter_flush(sl_warp_sorter *sorter, sl_run_merger *merger, bool is_last,
                          sl_error *error);
