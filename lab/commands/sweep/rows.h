// A sweep's CSV, format 1, as docs/guide/sweeps.md describes it. A row is always one line.
#pragma once

#include "lab/commands/sweep/plan.h"
#include "lab/report/kernel_rows.h"
#include "tlm/util/csv.h"

#include <math.h>

typedef enum lab_point_status {
  LAB_POINT_OK,
  LAB_POINT_FAILED,
  LAB_POINT_CHECK_FAILED,
  LAB_POINT_CRASHED,
  LAB_POINT_MISSING, // never in a file
} lab_point_status;

// What a row has of its whole design. Any of them may be NAN.
typedef struct lab_figures {
  double cells, depth_cells, speedup, noise_band;
} lab_figures;

#define LAB_NO_FIGURES ((lab_figures){NAN, NAN, NAN, NAN})

typedef struct lab_point_outcome {
  lab_kernel_rows kernels;
  const char *noise_cycles; // of each noise run, with spaces between them
  lab_figures figures;
} lab_point_outcome;

// All rows of a point: one for each kernel, or one with the first line of what went wrong.
void lab_rows_write_kernels(FILE *to, const lab_sweep_plan *plan, size_t point,
                            const lab_point_outcome *outcome, const sl_warnings *warnings);
void lab_rows_write_failure(FILE *to, const lab_sweep_plan *plan, size_t point,
                            lab_point_status status, const char *cause,
                            const sl_warnings *warnings);

// Copies rows that lab_rows_read has accepted, with these figures in place of theirs.
void lab_rows_write_again(FILE *to, const char *rows, const lab_figures *figures);

enum { LAB_SWEEP_COLUMNS = LAB_KERNEL_COLUMNS + 14 }; // after the varied keys

// The columns and the fingerprint that all files of one sweep share.
typedef struct lab_layout {
  const lab_sweep_plan *plan;
  const char *header; // without its newline
  size_t field_count;
  size_t field_of[LAB_SWEEP_COLUMNS]; // SIZE_MAX for a column that the files lack
  const char *fingerprint;
  bool is_release_1; // written by sectorlab 0.1.0, which had no columns from `warnings` to the
                     // figures
} lab_layout;

// The layout of the plan's own rows; or that of `shards`, a list that ends with NULL, if release 1
// wrote them for the same keys. The arena keeps the texts. False: no memory.
bool lab_layout_init(lab_layout *layout, const lab_sweep_plan *plan, char *const *shards,
                     sl_arena *arena);

typedef struct lab_row {
  bool is_foreign; // it has another fingerprint, and only `status` has been read
  size_t point;
  uint64_t number, count; // among the point's rows, from 1
  lab_point_status status;
  const char *cause, *warnings;
  double values[SL_NCU_VALUES]; // in the order of sl_ncu_values; NAN where the cell is empty
  double noise_cycles[LAB_MAX_NOISE_RUNS];
  lab_figures figures;
} lab_row;

// Both cut the line into `fields`, and fail with only the cause. `rows` follow the header.
bool lab_rows_read_header(const lab_layout *layout, char *line, const char *rows,
                          sl_csv_record *fields, sl_error *error);
bool lab_rows_read(const lab_layout *layout, char *line, sl_csv_record *fields, lab_row *row,
                   sl_error *error);

// Whether the fields of a line that could not be read are the start of a row.
bool lab_rows_is_cut(const lab_layout *layout, const sl_csv_record *fields);
