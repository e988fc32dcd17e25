// A sweep's CSV, format 1, as docs/sweeps.md describes it. A row is always one line.
#pragma once

#include "bridges/ncu/view.h"
#include "lab/sweep/plan.h"
#include "tlm/util/csv.h"

#include <stdio.h>

typedef enum lab_point_status {
  LAB_POINT_OK,
  LAB_POINT_FAILED,
  LAB_POINT_CHECK_FAILED,
  LAB_POINT_CRASHED,
  LAB_POINT_MISSING, // never in a file
} lab_point_status;

extern const char *const lab_point_status_names[];

// One launch's results.
typedef struct lab_sweep_kernel {
  uint64_t id;
  const char *name;
  sl_ncu_view view;
} lab_sweep_kernel;

void lab_rows_write_header(FILE *to, const lab_sweep_plan *plan);

// All rows of a point: one for each kernel, or one with the first line of what went wrong.
void lab_rows_write_kernels(FILE *to, const lab_sweep_plan *plan, size_t point,
                            const lab_sweep_kernel *kernels, size_t count);
void lab_rows_write_failure(FILE *to, const lab_sweep_plan *plan, size_t point,
                            lab_point_status status, const char *cause);

typedef struct lab_row {
  size_t point;
  uint64_t number, count; // among the point's rows, from 1
  lab_point_status status;
  const char *cause;
  double values[SL_NCU_VALUES]; // in the order of sl_ncu_values; 0 after a failure
} lab_row;

// Both cut the line into `fields`, and fail with only the cause. `rows` follow the header.
bool lab_rows_read_header(const lab_sweep_plan *plan, char *line, const char *rows,
                          sl_csv_record *fields, sl_error *error);
bool lab_rows_read(const lab_sweep_plan *plan, char *line, sl_csv_record *fields, lab_row *row,
                   sl_error *error);

// Whether the fields of a row that could not be read reach to the last column.
bool lab_rows_is_whole(const lab_sweep_plan *plan, const sl_csv_record *fields);
