// Finds the tables in an export, among the profiler's and the program's own output. Their rows stay
// in the file's text, and are split into cells on demand, so memory stays near the file's size.
#pragma once

#include "bridges/ncu/header.h"

typedef struct sl_ncu_row {
  const char *fields; // one after the other, each ending with a NUL
  uint32_t field_count, line;
} sl_ncu_row;

// A row of a wide table, or consecutive rows of a long one that belong to one launch.
typedef struct sl_ncu_run {
  const char *fields[SL_LAUNCH_COLUMNS];
  const sl_ncu_header *header;
  uint32_t first_row, row_count, line;
  bool is_continuation; // these two link the runs of a launch
  struct sl_ncu_run *next;
} sl_ncu_run;

typedef struct sl_ncu_cell {
  const char *section, *metric, *unit, *text;
  uint32_t line;
  bool is_in_body; // of a section, where one label may stand for several metrics
  bool is_average; // so it may have a fraction even if the metric counts
  bool is_bound;   // a summary's minimum or maximum, which only shows how numbers are spelt
} sl_ncu_cell;

typedef struct sl_ncu_table {
  const sl_ncu_header *header; // the last, or NULL
  sl_ncu_row *rows;
  size_t row_count, row_capacity;
  sl_ncu_run *runs;
  size_t run_count, run_capacity;
  sl_ncu_cell *cells; // those that sl_ncu_split_cells made last
  size_t cell_count, cell_capacity;
} sl_ncu_table;

// The table points into the text and the arena. Free it even after a failure.
bool sl_ncu_read_table(sl_ncu_table *table, sl_text *text, sl_arena *arena, sl_error *error);
void sl_ncu_table_free(sl_ncu_table *table);

// Replaces the table's cells by those of `run` and the runs linked to it.
bool sl_ncu_split_cells(sl_ncu_table *table, const sl_ncu_run *run, sl_error *error);

// Reads an id or a count, whose digits may be grouped.
bool sl_ncu_parse_count(const char *text, uint64_t *count);
