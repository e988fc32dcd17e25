// A table in a terminal: each column is as wide as its widest cell, and no line ends with a space.
#include "lab/report/table.h"

#include <ctype.h>

enum { PAGE_WIDTH = 100 };

typedef struct column {
  int width, gap;
} column;

// Counts UTF-8 characters: every byte but those that continue one.
static int width_of(const char *text) {
  int width = 0;
  for (; *text; text++)
    width += (*text & 0xC0) != 0x80;
  return width;
}

static void widen(column *widened, int width) {
  widened->width = width > widened->width ? width : widened->width;
}

// Writes the row that starts at `cell`, and returns the next one. Of the columns that are not
// frozen, it has those from `first` up to `end`.
static const lab_table_cell *write_row(const lab_table *table, const lab_table_cell *cell,
                                       const column *columns, size_t first, size_t end,
                                       bool is_heading) {
  int indent = is_heading ? table->heading_indent : table->indent;
  int written = 0, right = 0; // the width of the line so far, and where the column ends
  do {
    size_t i = cell->column;
    if (i >= end || (i >= table->frozen_columns && i < first))
      continue;
    const char *text = is_heading ? cell->cell.heading : cell->cell.shown;
    int left = i ? right + columns[i].gap : indent;
    right = i ? left + columns[i].width : columns[i].width;
    if (!*text)
      continue;
    int start = cell->cell.type >= LAB_TYPE_COUNT ? right - width_of(text) : left;
    fprintf(table->to, "%*s", start - written, "");
    written = start + width_of(text);
    for (; *text; text++)
      fputc(iscntrl((unsigned char)*text) ? '?' : *text, table->to);
    if (cell->cell.is_marked && !is_heading)
      written += fprintf(table->to, "*");
  } while (++cell < table->cells + table->count && cell->column);
  fputc('\n', table->to);
  return cell;
}

// The end of the block of columns that starts at `first`.
static size_t block_end(const lab_table *table, const column *columns, size_t first, size_t count) {
  int used = 0;
  for (size_t i = 0; table->frozen_columns && i < count; i++) {
    used += i < table->frozen_columns || i >= first ? columns[i].gap + columns[i].width : 0;
    if (i > first && used > PAGE_WIDTH)
      return i;
  }
  return count;
}

void lab_write_terminal_table(lab_table *table) {
  const lab_table_cell *cells = table->cells, *last = cells + table->count;
  column *columns = sl_arena_alloc(&table->arena, table->count, sizeof *columns);
  if (!columns)
    return;
  size_t count = 0;
  for (const lab_table_cell *at = cells; at < last; at++) {
    column *its = &columns[at->column];
    int indent = at->column ? 0 : table->indent;
    its->gap = at->cell.gap ? at->cell.gap : 2;
    widen(its, indent + at->cell.width);
    widen(its, indent + width_of(at->cell.shown));
    widen(its, (at->column ? 0 : table->heading_indent) + width_of(at->cell.heading));
    count = sl_max(count, at->column + 1);
  }
  size_t first = table->frozen_columns;
  do {
    size_t end = block_end(table, columns, first, count);
    if (table->title)
      fprintf(table->to, *table->title ? "\n%s\n" : "%s\n", table->title);
    if (!table->omits_headings)
      write_row(table, cells, columns, first, end, true);
    for (const lab_table_cell *row = cells; row < last;)
      row = write_row(table, row, columns, first, end, false);
    first = end;
  } while (first < count);
}
