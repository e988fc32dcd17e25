// Finds the tables in an export, among the profiler's and the program's own output, and lists
// their cells as text. What the numbers mean is settled later, from all of them.
#pragma once

#include "bridges/ncu/header.h"

enum { SL_NCU_MAX_CELLS = 16000000 };

// A row of a wide table, or a run of rows of a long one that tell of the same launch.
typedef struct sl_ncu_rows {
  const char *fields[SL_LAUNCH_COLUMNS];
  uint64_t line;
  size_t launch; // for the caller
} sl_ncu_rows;

typedef struct sl_ncu_cell {
  const char *section, *metric, *unit, *text;
  uint32_t line;
  uint32_t rows;   // an index
  bool is_average; // so it may have a fraction even if the metric counts
  bool is_bound;   // a summary's minimum or maximum, which only shows how numbers are spelt
} sl_ncu_cell;

typedef struct sl_ncu_table {
  sl_ncu_header header; // the last
  sl_ncu_rows *rows;
  size_t rows_count, rows_capacity;
  sl_ncu_cell *cells;
  size_t cell_count, cell_capacity;
} sl_ncu_table;

// The table points into the text and the arena. Free it even after a failure.
bool sl_ncu_read_table(sl_ncu_table *table, sl_text *text, sl_arena *arena, sl_error *error);
void sl_ncu_table_free(sl_ncu_table *table);

// Reads an id or a count, whose digits may be grouped.
bool sl_ncu_parse_count(const char *text, uint64_t *count);
