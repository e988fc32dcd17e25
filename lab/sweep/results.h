// The points of a sweep that are done, and the journal that keeps them through any interruption.
//
// The journal is FILE.csv.partial: the same CSV, with points in the order in which they finished.
// Only whole points count, so it may end anywhere. Its lock keeps a second sweep off the files.
#pragma once

#include "lab/sweep/rows.h"

typedef struct lab_point {
  lab_point_status status;
  const char *rows; // as in the file, each with its newline
  const char *cause;
  double sums[SL_NCU_VALUES]; // over its kernels
} lab_point;

typedef struct lab_results {
  const lab_sweep_plan *plan;
  const char *path, *journal_path;
  lab_point *points;
  FILE *journal; // or NULL
  bool journal_has_points;
  sl_arena arena;
} lab_results;

// Takes the lock, and reads what earlier runs have left. Close it even if this fails.
bool lab_results_open(lab_results *results, const lab_sweep_plan *plan, const char *path,
                      sl_error *error);
void lab_results_close(lab_results *results);

// Adds the whole points of a sweep's CSV, here and in the journal. A success replaces a failure.
bool lab_results_add_file(lab_results *results, const char *path, sl_error *error);
bool lab_results_add_stream(lab_results *results, FILE *stream, const char *name, sl_error *error);

// So that they are tried again.
void lab_results_forget_failures(lab_results *results, lab_shard shard);

size_t lab_results_count(const lab_results *results, lab_shard shard, lab_point_status status);

// Writes a shard's points in order, as a file of their own.
bool lab_results_write(const lab_results *results, lab_shard shard, const char *path,
                       sl_error *error);

// Writes the sweep's own file with every point that is done, which empties the journal.
bool lab_results_commit(lab_results *results, sl_error *error);
