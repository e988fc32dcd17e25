// A stable sort of more records than fit in memory: sorted runs in a temporary file, and a merge.
//
// A record is a tag word and one packed instruction. The tag's upper bits are the key, and its
// SL_SORTER_NOTE_BITS lowest are the caller's. The file is made in $TMPDIR or /tmp when the first
// run is full, and has no name there.
#pragma once

#include "bridges/accelsim/fuzzing.h"
#include "models/workload/thread_block.h"

enum {
  SL_SORTER_NOTE_BITS = 23,
  SL_SORTER_RUN_WORDS = SL_UNLESS_FUZZING(1 << 20, 80),
  SL_SORTER_MAX_RUNS = 1 << 14,
  SL_SORTER_SHORT_WORDS = 4, // of an instruction: so many can be read after any tag
};

typedef struct sl_record_sorter sl_record_sorter;

sl_record_sorter *sl_record_sorter_create(sl_error *error);
void sl_record_sorter_destroy(sl_record_sorter *sorter);

// Where the caller puts records. It always has room for one more.
sl_thread_block *sl_record_sorter_run(sl_record_sorter *sorter);

// Takes the record from word `start` to the end of the run. SL_BAD_INPUT comes with a bare cause.
bool sl_record_sorter_add(sl_record_sorter *sorter, size_t start, sl_error *error);

// Whole records start from `at` to before `end`. Those with the first one's key come next in order.
typedef struct sl_records {
  const uint64_t *at, *end;
} sl_records;

// After the last record was added. `records` starts zeroed, and then comes back with `at` moved
// past some of those that come next. `at` is NULL after the last.
bool sl_record_sorter_next(sl_record_sorter *sorter, sl_records *records, sl_error *error);

// Copies a record's instruction, and returns its words. It may write SL_SORTER_SHORT_WORDS anyway.
static inline size_t sl_record_copy_instruction(uint64_t *to, const uint64_t *record) {
  sl_inst inst = sl_inst_at(record + 1);
  memcpy(to, record + 1, SL_SORTER_SHORT_WORDS * sizeof *to);
  if (!(inst.flags & SL_INST_LISTED)) // without a branch on the kind, which follows no pattern
    return 1u + (inst.kind == SL_INST_GAP) + 3u * (inst.kind >= SL_INST_LOAD);
  size_t words = sl_inst_words(record + 1);
  memcpy(to, record + 1, words * sizeof *to);
  return words;
}
