// The report for spreadsheets: a row for each kernel, and a column for each ncu metric.
#include "lab/commands/run/report.h"

static void add_cells(lab_table *table, const lab_kernel_row *row, const char *warnings) {
  lab_cell cells[LAB_KERNEL_COLUMNS];
  lab_kernel_cells(row, cells);
  lab_table_add(table, cells, LAB_KERNEL_COLUMNS);
  LAB_CELLS(table, {"warnings", LAB_TEXT(warnings)});
}

static void end(const lab_report *report, const sl_error *outcome) {
  (void)outcome;
  lab_table table = {.format = LAB_CSV};
  const char *warnings = lab_joined_warnings(&lab_warnings);
  add_cells(&table, NULL, NULL);
  lab_table_end_header(&table);
  for (size_t i = 0; i < report->rows.count; i++) {
    add_cells(&table, &report->rows.items[i], warnings);
    lab_table_end_row(&table);
  }
  lab_table_end(&table);
}

const lab_report_format lab_csv_report = {.end = end};
