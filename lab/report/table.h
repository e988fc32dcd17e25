// The table behind every command's rows. A command describes a row once, as cells, and the table
// aligns, groups digits, escapes and shows missing values as its format needs:
//
//   lab_table table = {.format = format};
//   for (...)
//     LAB_ROW(&table, {"name", "kernel", LAB_TEXT(name)}, {"lines", "lines", LAB_COUNT(lines)});
//   json_t *rows = lab_table_end(&table);
//
// The first row gives the columns. CSV and HTML are written row by row, and so need little memory.
#pragma once

#include "lab/report/json.h"
#include "lab/report/text.h"

typedef enum lab_format { LAB_TABLE, LAB_JSON, LAB_CSV, LAB_ACCELSIM, LAB_HTML } lab_format;

// A cell as it is written. Its `shown` is the text, and its `heading` is the key in CSV.
typedef struct lab_table_cell {
  lab_cell cell;
  size_t column;
} lab_table_cell;

typedef struct lab_table {
  lab_format format;
  FILE *to;          // NULL is standard output
  const char *title; // for people, if there are rows; in a terminal, "" is a blank line
  bool omits_headings;
  int heading_indent, indent; // in a terminal
  size_t frozen_columns;      // if not 0, a wide terminal table goes on in blocks that repeat these

  size_t rows, column, count, capacity;
  lab_table_cell *cells; // those that have yet to be written
  json_t *json_rows, *json_row;
  sl_arena arena;
} lab_table;

// Adds cells to the row. What `style`, `tip`, `link` and `note` point to must last until the row
// ends.
void lab_table_add(lab_table *table, const lab_cell *cells, size_t count);
void lab_table_end_row(lab_table *table);
#define LAB_CELLS(table, ...) lab_table_add(table, LAB_LIST(__VA_ARGS__))
#define LAB_ROW(table, ...) (LAB_CELLS(table, __VA_ARGS__), lab_table_end_row(table))

// For CSV, which has its header even without rows: writes the keys of this row, and drops it.
void lab_table_end_header(lab_table *table);

// Writes what is left. For JSON it writes nothing, and returns an array of objects; else NULL.
json_t *lab_table_end(lab_table *table);

// The same for JSON rows that are named by their member `key`: one object of them all.
json_t *lab_table_end_keyed(lab_table *table, const char *key);

// The writers, for table.c.
void lab_write_terminal_table(lab_table *table);
void lab_write_html_row(const lab_table *table, bool is_heading);
