#include "lab/report/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *copy(sl_arena *arena, const char *text) {
  size_t size = strlen(text) + 1;
  char *room = size > 1 ? sl_arena_alloc(arena, size, 1) : NULL;
  return room ? memcpy(room, text, size) : "";
}

static const char *text_of(const lab_cell *cell, bool is_csv, sl_arena *arena) {
  if (cell->shown && (!is_csv || !cell->heading))
    return copy(arena, cell->shown);
  if (cell->is_missing || (cell->type == LAB_TYPE_TEXT && !cell->text) ||
      (cell->type >= LAB_TYPE_NUMBER && isnan(cell->number)))
    return is_csv ? "" : "-";
  if (cell->type == LAB_TYPE_TEXT)
    return copy(arena, cell->text);
  if (cell->type <= LAB_TYPE_COUNT)
    return copy(arena,
                (is_csv ? lab_text_of("%" PRIu64, cell->count) : lab_grouped(cell->count)).text);
  if (cell->type == LAB_TYPE_NUMBER)
    return copy(arena, lab_text_of("%.15g", cell->number).text);
  return sl_arena_format(arena, "%.*f%s", cell->places, cell->number,
                         cell->type == LAB_TYPE_PERCENT && !is_csv ? "%" : "");
}

static void add_cell(lab_table *table, lab_cell cell) {
  bool is_csv = table->format == LAB_CSV;
  const char *heading = is_csv ? cell.key : cell.heading;
  if (cell.type == LAB_TYPE_NESTED)
    json_decref(cell.nested);
  if (!heading || cell.is_omitted || cell.type == LAB_TYPE_NESTED)
    return;
  lab_table_cell *cells = sl_grown(table->cells, table->count, &table->capacity, sizeof *cells);
  table->arena.failed |= !cells;
  if (!cells)
    return;
  cell.shown = text_of(&cell, is_csv, &table->arena);
  cell.heading = table->rows ? "" : copy(&table->arena, heading);
  table->cells = cells;
  cells[table->count++] = (lab_table_cell){cell, table->column++};
}

void lab_table_add(lab_table *table, const lab_cell *cells, size_t count) {
  table->to = table->to ? table->to : stdout;
  if (table->format == LAB_JSON)
    table->json_row = lab_json_add(table->json_row ? table->json_row : json_object(), cells, count);
  else
    for (size_t i = 0; i < count; i++)
      add_cell(table, cells[i]);
}

// Text that a spreadsheet would take for a formula gets an apostrophe first.
static void write_csv_text(FILE *to, const char *text) {
  const char *first = text + strspn(text, " ");
  bool is_formula = *first && strchr("=+-@\t\r", *first), is_quoted = strpbrk(text, ",;\"\r\n");
  if (is_quoted)
    fputc('"', to);
  if (is_formula)
    fputc('\'', to);
  for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
    fprintf(to, "%.*s\"\"", (int)(quote - text), text);
  fputs(text, to);
  if (is_quoted)
    fputc('"', to);
}

static void write_csv_row(const lab_table *table, bool is_heading) {
  for (size_t i = 0; i < table->count; i++) {
    const lab_cell *cell = &table->cells[i].cell;
    fputs(i ? "," : "", table->to);
    if (is_heading || cell->type == LAB_TYPE_TEXT)
      write_csv_text(table->to, is_heading ? cell->heading : cell->shown);
    else
      fputs(cell->shown, table->to);
  }
  fputc('\n', table->to);
}

static void forget_cells(lab_table *table) {
  lab_scratch.failed |= table->arena.failed;
  sl_arena_free(&table->arena);
  table->count = table->column = 0;
}

void lab_table_end_header(lab_table *table) {
  if (!table->arena.failed)
    write_csv_row(table, true);
  table->omits_headings = true;
  forget_cells(table);
}

void lab_table_end_row(lab_table *table) {
  if (table->format == LAB_JSON) {
    table->json_rows = table->json_rows ? table->json_rows : json_array();
    json_array_append_new(table->json_rows, table->json_row);
    table->json_row = NULL;
  } else if (table->format != LAB_TABLE && !table->arena.failed) {
    void (*write)(const lab_table *, bool) =
        table->format == LAB_CSV ? write_csv_row : lab_write_html_row;
    if (!table->rows && !table->omits_headings)
      write(table, true);
    write(table, false);
    forget_cells(table);
  }
  table->column = 0;
  table->rows++;
}

json_t *lab_table_end(lab_table *table) {
  if (table->format == LAB_TABLE && table->count && !table->arena.failed)
    lab_write_terminal_table(table);
  if (table->format == LAB_HTML && table->rows)
    fputs("</table></div>\n", table->to);
  forget_cells(table);
  free(table->cells);
  return table->format == LAB_JSON && !table->rows ? json_array() : table->json_rows;
}

json_t *lab_table_end_keyed(lab_table *table, const char *key) {
  json_t *rows = lab_table_end(table), *object = rows ? json_object() : NULL;
  for (size_t i = 0; i < json_array_size(rows); i++) {
    json_t *row = json_array_get(rows, i);
    json_object_set(object, json_string_value(json_object_get(row, key)), row);
    json_object_del(row, key);
  }
  json_decref(rows);
  return object;
}
