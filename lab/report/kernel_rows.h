// The CSV columns that `run` and `sweep` share: a row for each kernel, with its ncu metrics.
#pragma once

#include "bridges/ncu/view.h"
#include "lab/report/table.h"

typedef struct lab_kernel_row {
  uint64_t id, flushed_sectors;
  const char *name;
  sl_ncu_view view;
} lab_kernel_row;

// Rows wait here, since each ends with the warnings of the whole run. Zeroed, it is empty.
typedef struct lab_kernel_rows {
  lab_kernel_row *items;
  size_t count, capacity;
  sl_arena names;
} lab_kernel_rows;

bool lab_kernel_rows_add(lab_kernel_rows *rows, const sl_kernel_result *kernel, sl_error *error);
void lab_kernel_rows_free(lab_kernel_rows *rows);

enum { LAB_KERNEL_METRICS_AT = 5, LAB_KERNEL_COLUMNS = LAB_KERNEL_METRICS_AT + SL_NCU_VALUES + 1 };

// A row's cells; for NULL, they are all missing.
void lab_kernel_cells(const lab_kernel_row *row, lab_cell cells[LAB_KERNEL_COLUMNS]);
