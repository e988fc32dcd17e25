#include "bridges/ncu/table.h"

#include "bridges/ncu/number.h"
#include "tlm/bits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
  sl_ncu_table *table;
  sl_text *text;
  sl_arena *arena;
  sl_error *error;
  sl_csv_record record;
  uint64_t line;         // where the record starts
  const char *complaint; // the profiler's first error or warning
} reader;

bool sl_ncu_parse_count(const char *text, uint64_t *count) {
  for (sl_decimal_mark mark = SL_DECIMAL_POINT; mark <= SL_DECIMAL_COMMA; mark++) {
    sl_number number;
    if (!sl_parse_number(text, mark, &number) || *number.unit || number.exponent == -3)
      continue; // "1.000" is a thousand, though "1.0" is one
    double value = sl_number_value(&number, &(sl_unit_scale){.factor = 1});
    if (value >= 0 && value < 1e18 && value == (double)(uint64_t)value) {
      *count = (uint64_t)value;
      return true;
    }
  }
  return false;
}

static const char *field(const reader *in, sl_ncu_column column) {
  return sl_csv_field(&in->record, in->table->header.index[column]);
}

static bool add_cell(reader *in, sl_ncu_cell cell) {
  sl_ncu_table *table = in->table;
  if (table->cell_count == SL_NCU_MAX_CELLS)
    return sl_fail_at(in->error, in->text->name, in->line,
                      "the limit is %d values; export fewer launches or metrics", SL_NCU_MAX_CELLS);
  sl_ncu_cell *cells =
      sl_grown(table->cells, table->cell_count, &table->cell_capacity, sizeof cell);
  if (!cells)
    return sl_fail_memory(in->error);
  cell.line = (uint32_t)in->line;
  cell.rows = (uint32_t)table->rows_count - 1;
  table->cells = cells;
  cells[table->cell_count++] = cell;
  return true;
}

// Starts a new run of rows, unless this row goes on with the last one.
static bool add_rows(reader *in) {
  sl_ncu_table *table = in->table;
  sl_ncu_rows fresh = {.line = in->line};
  bool is_new = table->header.layout == SL_NCU_WIDE || !table->rows_count;
  for (sl_ncu_column column = 0; column < SL_LAUNCH_COLUMNS; column++) {
    fresh.fields[column] = field(in, column);
    is_new = is_new ||
             strcmp(fresh.fields[column], table->rows[table->rows_count - 1].fields[column]) != 0;
  }
  if (!is_new)
    return true;
  sl_ncu_rows *rows = sl_grown(table->rows, table->rows_count, &table->rows_capacity, sizeof fresh);
  if (!rows)
    return sl_fail_memory(in->error);
  table->rows = rows;
  rows[table->rows_count++] = fresh;
  return true;
}

static bool add_wide_row(reader *in) {
  const sl_ncu_header *header = &in->table->header;
  for (size_t i = 0; i < header->count; i++) {
    const sl_ncu_heading *heading = &header->headings[i];
    // A heading of several words and no unit, such as an NVTX range's, is not a metric's.
    if (heading->metric && (*heading->unit || !strchr(heading->metric, ' ')) &&
        !add_cell(in, (sl_ncu_cell){.section = "",
                                    .metric = heading->metric,
                                    .unit = heading->unit,
                                    .text = sl_csv_field(&in->record, i)}))
      return false;
  }
  return true;
}

static bool add_long_row(reader *in) {
  sl_ncu_cell cell = {.section = field(in, SL_COLUMN_SECTION),
                      .metric = field(in, SL_COLUMN_METRIC),
                      .unit = field(in, SL_COLUMN_UNIT),
                      .text = field(in, SL_COLUMN_VALUE),
                      .is_average = in->table->header.layout == SL_NCU_SUMMARY};
  if (!*cell.metric) // a rule's advice
    return true;
  sl_ncu_restore_case(in->record.fields[in->table->header.index[SL_COLUMN_METRIC]]);
  if (!add_cell(in, cell))
    return false;
  for (sl_ncu_column column = SL_COLUMN_MINIMUM; column <= SL_COLUMN_MAXIMUM; column++) {
    sl_ncu_cell bound = {cell.section, cell.metric, cell.unit, field(in, column), .is_bound = true};
    if (*bound.text && !add_cell(in, bound))
      return false;
  }
  return true;
}

// A row of units names no kernel, and has no numbers.
static void take_units(reader *in) {
  sl_ncu_header *header = &in->table->header;
  for (size_t i = 0; i < in->record.count; i++) {
    const char *text = in->record.fields[i];
    bool is_of_metric = i < header->count && header->headings[i].metric;
    if (is_of_metric ? sl_looks_like_number(text) : *text && i == header->index[SL_COLUMN_ID])
      return;
  }
  for (size_t i = 0; i < header->count; i++) {
    const char *unit = sl_csv_field(&in->record, i);
    if (*unit && strcmp(unit, "-") != 0)
      header->headings[i].unit = unit;
  }
}

static bool is_from_last_process(const reader *in) {
  const sl_ncu_table *table = in->table;
  const char *process = field(in, SL_COLUMN_PROCESS);
  return table->rows_count && *process &&
         strcmp(process, table->rows[table->rows_count - 1].fields[SL_COLUMN_PROCESS]) == 0;
}

// Whether the record is meant as a row, even a damaged one, and is not a program's output.
static bool is_row(const reader *in, bool is_quoted) {
  const sl_ncu_header *header = &in->table->header;
  const char *kernel = field(in, SL_COLUMN_KERNEL);
  size_t count = sl_csv_filled_count(&in->record);
  bool is_full = count >= header->required;
  uint64_t id;
  if (is_from_last_process(in))
    return true;
  if (header->index[SL_COLUMN_ID] == SL_NO_COLUMN)
    return *kernel && (is_quoted || is_full);
  if (!sl_ncu_parse_count(field(in, SL_COLUMN_ID), &id))
    return *kernel && is_full && count <= header->count;
  return (is_quoted && count > 1) || (*kernel ? !sl_looks_like_number(kernel) : is_full);
}

static bool check_row(reader *in) {
  const sl_ncu_header *header = &in->table->header;
  const char *name = in->text->name;
  size_t count = sl_max(sl_csv_filled_count(&in->record), sl_min(in->record.count, header->count));
  uint64_t id;
  if (count < header->required)
    return sl_fail_at(in->error, name, in->line,
                      "this row has %zu fields and the header %zu; is the file cut short?", count,
                      header->count);
  if (count > header->count)
    return sl_fail_at(in->error, name, in->line,
                      "this row has %zu fields and the header %zu; a field with '%c' needs quotes",
                      count, header->count, header->delimiter);
  if (header->index[SL_COLUMN_ID] != SL_NO_COLUMN &&
      !sl_ncu_parse_count(field(in, SL_COLUMN_ID), &id))
    return sl_fail_at(in->error, name, in->line, "the ID '%.40s' is not a whole number",
                      field(in, SL_COLUMN_ID));
  return *field(in, SL_COLUMN_KERNEL) ||
         sl_fail_at(in->error, name, in->line, "this row has no kernel name");
}

static bool read_record(reader *in, char *line) {
  const sl_ncu_header *header = &in->table->header;
  bool is_quoted = *line == '"';
  bool may_be_row = is_quoted || (isdigit((unsigned char)*line) && strchr(line, header->delimiter));
  if (may_be_row && sl_csv_has_open_quote(line) && !sl_csv_close_quote(in->text, line, in->error))
    return false;
  if (!sl_csv_split(&in->record, line, header->delimiter))
    return sl_fail_memory(in->error);
  if (is_row(in, is_quoted))
    return check_row(in) && add_rows(in) &&
           (header->layout == SL_NCU_WIDE ? add_wide_row(in) : add_long_row(in));
  if (header->layout == SL_NCU_WIDE && in->record.count > header->index[SL_COLUMN_KERNEL] &&
      !*field(in, SL_COLUMN_KERNEL))
    take_units(in);
  return true;
}

// A later header, as in exports that were joined, must be of the same kind.
static bool take_header(reader *in, const sl_ncu_header *header) {
  const sl_ncu_header *last = &in->table->header;
  if (last->delimiter && (last->layout != header->layout || last->is_nvprof != header->is_nvprof))
    return sl_fail_at(in->error, in->text->name, in->line,
                      "a table of another layout starts here; put it in a file of its own");
  bool has_units = false;
  for (size_t i = 0; i < header->count; i++)
    has_units = has_units || *header->headings[i].unit;
  // A header that is only repeated, as on each page of a listing, keeps its units.
  for (size_t i = 0; !has_units && header->count == last->count && i < header->count; i++)
    if (header->headings[i].metric && last->headings[i].metric &&
        strcmp(header->headings[i].metric, last->headings[i].metric) == 0)
      header->headings[i].unit = last->headings[i].unit;
  in->table->header = *header;
  return true;
}

static bool read_line(reader *in, char *line) {
  if (strncmp(line, "\xEF\xBB\xBF", 3) == 0) // of a file that was joined to another
    line += 3;
  sl_ncu_header header;
  bool has_header = in->table->header.delimiter;
  if ((!has_header || !isdigit((unsigned char)line[*line == '"'])) &&
      sl_ncu_parse_header(&header, line, &in->record, in->arena))
    return take_header(in, &header);
  if (in->arena->failed)
    return sl_fail_memory(in->error);
  if (strncmp(line, "==", 2) != 0)
    return !has_header || read_record(in, line);
  if (!in->complaint && (strstr(line, "==ERROR==") || strstr(line, "No kernels were profiled")))
    in->complaint = line;
  return true;
}

static bool check_found(const reader *in) {
  if (in->table->rows_count)
    return true;
  sl_error_set_at(in->error, in->text->name, 0, "%s",
                  in->table->header.delimiter
                      ? "the table has no launches"
                      : "found no header with a kernel name and metrics; write the file with "
                        "`ncu --csv --page raw`");
  if (in->complaint)
    sl_error_append(in->error, ". The profiler said: %.300s", in->complaint);
  return false;
}

bool sl_ncu_read_table(sl_ncu_table *table, sl_text *text, sl_arena *arena, sl_error *error) {
  *table = (sl_ncu_table){0};
  reader in = {.table = table, .text = text, .arena = arena, .error = error};
  bool ok = true;
  for (char *line; ok && (line = sl_text_line(text));) {
    in.line = text->line;
    ok = read_line(&in, line);
  }
  free(in.record.fields);
  return ok && check_found(&in);
}

void sl_ncu_table_free(sl_ncu_table *table) {
  free(table->rows);
  free(table->cells);
}
