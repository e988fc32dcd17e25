#include "lab/report/kernel_rows.h"

#include <math.h>

bool lab_kernel_rows_add(lab_kernel_rows *rows, const sl_kernel_result *kernel, sl_error *error) {
  lab_kernel_row *items = sl_grown(rows->items, rows->count, &rows->capacity, sizeof *items);
  if (!items)
    return sl_fail_memory(error);
  rows->items = items;
  lab_kernel_row *added = &items[rows->count++];
  *added = (lab_kernel_row){kernel->launch.id, kernel->flushed_sectors,
                            .name = sl_arena_format(&rows->names, "%s", kernel->launch.name)};
  sl_ncu_view_add(&added->view, kernel);
  return !rows->names.failed || sl_fail_memory(error);
}

void lab_kernel_rows_free(lab_kernel_rows *rows) {
  free(rows->items);
  sl_arena_free(&rows->names);
}

void lab_kernel_cells(const lab_kernel_row *row, lab_cell cells[LAB_KERNEL_COLUMNS]) {
  static const lab_kernel_row none;
  const lab_kernel_row *from = row ? row : &none;
  const sl_ncu_view *view = &from->view;
  double keep = 0;
  sl_ncu_value values[SL_NCU_VALUES];
  sl_ncu_values(view, values);
  lab_cell *cell = cells;
  *cell++ = (lab_cell){"id", LAB_COUNT(from->id)};
  *cell++ = (lab_cell){"name", LAB_TEXT(from->name)};
  *cell++ = (lab_cell){"cycles", LAB_COUNT(view->cycles), .is_missing = view->is_fast};
  *cell++ = (lab_cell){"warp_instructions", LAB_COUNT(view->instructions)};
  *cell++ = (lab_cell){"hwkeep", LAB_DECIMAL(sl_ncu_hwkeep(view, &keep) ? keep : NAN, 4)};
  for (const sl_ncu_value *value = values; value < values + SL_NCU_VALUES; value++)
    *cell++ = (lab_cell){value->name, LAB_DECIMAL(value->value, value->is_count ? 0 : 4)};
  *cell = (lab_cell){"flushed_sectors", LAB_COUNT(from->flushed_sectors)};
  for (size_t i = 0; !row && i < LAB_KERNEL_COLUMNS; i++)
    cells[i].is_missing = true;
}
