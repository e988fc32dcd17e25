// Merges runs of warp parts, each in the order of their keys, through a temporary file.
//
// The file is made in $TMPDIR or /tmp, and has no name there. A single run needs none.
#pragma once

#include "tlm/util/error.h"

#include <stddef.h>

enum { SL_MERGER_MAX_RUNS = 1 << 14 };

// What one run holds of one warp. In the run, its words follow it.
typedef struct sl_warp_part {
  uint64_t key;
  uint64_t left_out; // as in sl_known_line
  uint32_t words, instructions, lanes;
  uint32_t active_mask, exited_mask; // lanes that are in any instruction, and in any exit
  bool ends_with_exit;
  bool is_marked; // for the caller
} sl_warp_part;

enum { SL_WARP_PART_WORDS = sizeof(sl_warp_part) / sizeof(uint64_t) };

typedef struct sl_run_merger sl_run_merger;

// NULL if there is no memory.
sl_run_merger *sl_run_merger_create(void);
void sl_run_merger_destroy(sl_run_merger *merger);

// Adds a run of `count` words. The last is not copied, and must stay until the merger goes.
// SL_BAD_INPUT comes with a bare cause.
bool sl_run_merger_add(sl_run_merger *merger, const uint64_t *words, size_t count, bool is_last,
                       sl_error *error);

// After the last run: the part with the lowest key, from the earliest run; NULL if none is left.
const sl_warp_part *sl_run_merger_next(const sl_run_merger *merger);

// Copies that part's words, and moves on.
bool sl_run_merger_take(sl_run_merger *merger, uint64_t *words, sl_error *error);
