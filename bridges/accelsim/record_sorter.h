// A stable sort of more records than fit in memory: sorted runs in a temporary file, and a merge.
//
// A record is a tag word and one packed instruction. The tag's upper bits are the key, and its
// SL_SORTER_NOTE_BITS lowest are the caller's.
#pragma once

#include "models/workload/thread_block.h"

enum {
  SL_SORTER_NOTE_BITS = 23,
  SL_SORTER_RUN_WORDS = 1 << 20, // what a run should hold; it must stay under twice that
  SL_SORTER_MAX_RUNS = 1 << 14,
};

typedef struct sl_record_sorter sl_record_sorter;

// The file is made in $TMPDIR or /tmp, and has no name there.
sl_record_sorter *sl_record_sorter_create(sl_error *error);
void sl_record_sorter_destroy(sl_record_sorter *sorter);

// Takes a run of `count` records. SL_BAD_INPUT comes with a bare cause.
bool sl_record_sorter_add(sl_record_sorter *sorter, const uint64_t *words, size_t count,
                          sl_error *error);

// After the last run: the next record, valid until the next call, or NULL after the last.
bool sl_record_sorter_next(sl_record_sorter *sorter, const uint64_t **record, sl_error *error);
