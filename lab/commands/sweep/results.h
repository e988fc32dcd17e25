// The points of a sweep that are done, and the journal that keeps them through any interruption.
//
// The journal is FILE.csv.partial: the same CSV, with points in the order in which they finished.
// Only whole points count, so it may end anywhere. Its lock keeps a second sweep off the files.
//
// A sweep's file or journal may be replaced if it reads as this sweep's, since all of its results
// are then kept. Any other file of that name is the user's, and needs --force.
#pragma once

#include "lab/commands/sweep/rows.h"

typedef struct lab_point {
  lab_point_status status;
  const char *rows; // as in the file, each with its newline
  const char *cause, *warnings;
  double sums[SL_NCU_VALUES]; // over its kernels
  const double *noise_cycles; // of the whole workload, in each of the plan's noise runs
  double cells, depth_cells;  // or NAN; a design is synthesised only under the first input
} lab_point;

// The sum of one of ncu's metrics.
double lab_point_sum(const lab_point *point, const char *metric);

typedef struct lab_results {
  const lab_sweep_plan *plan;
  lab_layout layout;
  const char *path, *journal_path;
  lab_point *points;
  FILE *journal;      // or NULL
  bool keeps_journal; // it holds something that is nowhere else
  sl_arena arena;
} lab_results;

// Takes the lock, and reads what earlier runs have left. `shards` are the files that will be
// gathered, and end with NULL. Close the results even if this fails.
bool lab_results_open(lab_results *results, const lab_sweep_plan *plan, const char *path,
                      char *const *shards, sl_error *error);
void lab_results_close(lab_results *results);

// Add the whole points of a sweep's CSV, or of rows without a header, here and in the journal.
// A success replaces a failure.
bool lab_results_add_file(lab_results *results, const char *path, sl_error *error);
bool lab_results_add_rows(lab_results *results, const char *rows, size_t size, sl_error *error);

// For a file that did not read as this sweep's; `error` may already say why. True with --force.
bool lab_results_may_replace(const char *path, sl_error *error);

// So that they are tried again.
void lab_results_forget_failures(lab_results *results, lab_shard shard);

size_t lab_results_count(const lab_results *results, lab_shard shard, lab_point_status status);

// What the rows of a point say about its design, as far as the points that it takes are done.
lab_figures lab_results_figures(const lab_results *results, size_t point);

// Adds the points' warnings to lab_warnings, each once and with the points that it concerns.
void lab_results_warn(lab_results *results);

// Writes a shard's points in order, in place of whatever is at `path`.
bool lab_results_write(const lab_results *results, lab_shard shard, const char *path,
                       sl_error *error);

// Writes the sweep's own file with every point that is done, which empties the journal.
bool lab_results_commit(lab_results *results, sl_error *error);
