#include "bridges/ncu/table.h"

#include "bridges/ncu/number.h"
#include "tlm/util/bits.h"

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
  size_t other_columns;  // the width of a table of another kind that is being skipped, or 0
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

static bool add_cell(sl_ncu_table *table, sl_ncu_cell cell) {
  sl_ncu_cell *cells =
      sl_grown(table->cells, table->cell_count, &table->cell_capacity, sizeof cell);
  if (!cells)
    return false;
  table->cells = cells;
  cells[table->cell_count++] = cell;
  return true;
}

static bool split_wide_row(sl_ncu_table *table, const sl_ncu_header *header, sl_ncu_row row) {
  for (size_t i = 0; i < header->count; i++, row.fields += strlen(row.fields) + 1) {
    const sl_ncu_heading *heading = &header->headings[i];
    // A heading of several words and no unit, such as an NVTX range's, is not a metric's.
    if (heading->metric && (*heading->unit || !strchr(heading->metric, ' ')) &&
        !add_cell(table,
                  (sl_ncu_cell){"", heading->metric, heading->unit, row.fields, .line = row.line}))
      return false;
  }
  return true;
}

static const char *field_of(sl_ncu_row row, const sl_ncu_header *header, sl_ncu_column column) {
  if (header->index[column] >= row.field_count)
    return "";
  for (size_t i = 0; i < header->index[column]; i++)
    row.fields += strlen(row.fields) + 1;
  return row.fields;
}

static bool split_long_row(sl_ncu_table *table, const sl_ncu_header *header, sl_ncu_row row) {
  sl_ncu_cell cell = {.section = field_of(row, header, SL_COLUMN_SECTION),
                      .metric = field_of(row, header, SL_COLUMN_METRIC),
                      .unit = field_of(row, header, SL_COLUMN_UNIT),
                      .line = row.line,
                      .is_in_body = *field_of(row, header, SL_COLUMN_BODY_ITEM)};
  // A row without a metric holds a rule's advice.
  for (sl_ncu_column column = SL_COLUMN_VALUE; *cell.metric && column <= SL_COLUMN_MAXIMUM;
       column++) {
    cell.text = field_of(row, header, column);
    cell.is_bound = column != SL_COLUMN_VALUE;
    cell.is_average = !cell.is_bound && header->layout == SL_NCU_SUMMARY;
    if (*cell.text && !add_cell(table, cell))
      return false;
  }
  return true;
}

bool sl_ncu_split_cells(sl_ncu_table *table, const sl_ncu_run *run, sl_error *error) {
  for (table->cell_count = 0; run; run = run->next)
    for (size_t i = 0; i < run->row_count; i++)
      if (!(run->header->layout == SL_NCU_WIDE ? split_wide_row : split_long_row)(
              table, run->header, table->rows[run->first_row + i]))
        return sl_fail_memory(error);
  return true;
}

static const char *field(const reader *in, sl_ncu_column column) {
  return sl_csv_field(&in->record, in->table->header->index[column]);
}

// Moves the record's fields together, as an sl_ncu_row has them. Except in the kernel's name,
// full-width digits and punctuation (U+FF01 to U+FF19) become ASCII.
static void pack_record(reader *in, char *to) {
  for (size_t i = 0; i < in->record.count; i++) {
    const unsigned char *from = (const unsigned char *)in->record.fields[i];
    bool is_name = i == in->table->header->index[SL_COLUMN_KERNEL];
    for (in->record.fields[i] = to; *from; from++) {
      bool is_full_width =
          !is_name && from[0] == 0xEF && from[1] == 0xBC && from[2] >= 0x81 && from[2] <= 0x99;
      from += is_full_width ? 2 : 0;
      *to++ = (char)(is_full_width ? *from - 0x60 : *from);
    }
    *to++ = '\0';
  }
}

// Adds the record to the last run, or starts a new one.
static bool add_row(reader *in) {
  sl_ncu_table *table = in->table;
  sl_ncu_row *rows = sl_grown(table->rows, table->row_count, &table->row_capacity, sizeof *rows);
  table->rows = rows ? rows : table->rows;
  sl_ncu_run *runs = sl_grown(table->runs, table->run_count, &table->run_capacity, sizeof *runs);
  table->runs = runs ? runs : table->runs;
  if (!rows || !runs)
    return sl_fail_memory(in->error);
  sl_ncu_run run = {
      .header = table->header, .first_row = (uint32_t)table->row_count, .line = (uint32_t)in->line};
  bool is_new = table->header->layout == SL_NCU_WIDE || !table->run_count ||
                runs[table->run_count - 1].header != run.header;
  for (sl_ncu_column column = 0; column < SL_LAUNCH_COLUMNS; column++) {
    run.fields[column] = field(in, column);
    is_new = is_new || strcmp(run.fields[column], runs[table->run_count - 1].fields[column]) != 0;
  }
  if (is_new)
    runs[table->run_count++] = run;
  runs[table->run_count - 1].row_count++;
  rows[table->row_count++] =
      (sl_ncu_row){in->record.fields[0], (uint32_t)in->record.count, run.line};
  return true;
}

// Makes a copy of `header` the current one. Earlier rows keep theirs.
static bool set_header(reader *in, const sl_ncu_header *header) {
  sl_ncu_header *kept = sl_arena_alloc(in->arena, 1, sizeof *kept);
  if (!kept)
    return sl_fail_memory(in->error);
  *kept = *header;
  in->table->header = kept;
  return true;
}

// A row of units names no kernel, and has no numbers.
static bool read_units(reader *in) {
  sl_ncu_header header = *in->table->header;
  bool has_units = false;
  for (size_t i = 0; i < in->record.count; i++) {
    const char *text = in->record.fields[i];
    bool is_of_metric = i < header.count && header.headings[i].metric;
    if (is_of_metric ? sl_looks_like_number(text) : *text && i == header.index[SL_COLUMN_ID])
      return true;
    has_units |= is_of_metric && *text;
  }
  if (!has_units)
    return true;
  header.headings = sl_arena_alloc(in->arena, header.count, sizeof *header.headings);
  if (!header.headings)
    return sl_fail_memory(in->error);
  for (size_t i = 0; i < header.count; i++) {
    const char *unit = sl_csv_field(&in->record, i);
    header.headings[i] = in->table->header->headings[i];
    if (*unit && strcmp(unit, "-") != 0)
      header.headings[i].unit = unit;
  }
  return set_header(in, &header);
}

static bool is_from_last_process(const reader *in) {
  const sl_ncu_table *table = in->table;
  const char *process = field(in, SL_COLUMN_PROCESS);
  return table->run_count && *process &&
         strcmp(process, table->runs[table->run_count - 1].fields[SL_COLUMN_PROCESS]) == 0;
}

// `--print-details all` puts tables of NUMA nodes and NVLinks among the rows. Such a table starts
// with a record without numbers, and ends at the next record that fits the export's own header.
static bool is_in_other_table(reader *in) {
  const sl_ncu_header *header = in->table->header;
  size_t count = sl_csv_filled_count(&in->record), words = 0;
  uint64_t process;
  if (header->layout == SL_NCU_WIDE || is_from_last_process(in) ||
      (count >= header->required && (header->index[SL_COLUMN_PROCESS] == SL_NO_COLUMN ||
                                     sl_ncu_parse_count(field(in, SL_COLUMN_PROCESS), &process)))) {
    in->other_columns = 0;
    return false;
  }
  while (words < count && !sl_looks_like_number(in->record.fields[words]))
    words++;
  if (words == count && count > 1)
    in->other_columns = sl_max(in->other_columns, count);
  return count <= in->other_columns;
}

// Whether the record is meant as a row, even a damaged one, and is not a program's output.
static bool is_row(const reader *in, bool is_quoted) {
  const sl_ncu_header *header = in->table->header;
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
  if (*kernel && !kernel[strspn(kernel, "0123456789+-.,eE ")]) // a program's list of numbers
    return false;
  return is_full || (is_quoted && count > 1) || (*kernel && !sl_looks_like_number(kernel));
}

static bool check_row(reader *in) {
  const sl_ncu_header *header = in->table->header;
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
  const sl_ncu_header *header = in->table->header;
  bool is_quoted = *line == '"';
  bool may_be_row = is_quoted || (isdigit((unsigned char)*line) && strchr(line, header->delimiter));
  if (may_be_row && sl_csv_has_open_quote(line) && !sl_csv_close_quote(in->text, line, in->error))
    return false;
  if (!sl_csv_split(&in->record, line, header->delimiter))
    return sl_fail_memory(in->error);
  if (header->index[SL_COLUMN_METRIC] < in->record.count)
    sl_ncu_normalize_name(in->record.fields[header->index[SL_COLUMN_METRIC]]);
  pack_record(in, line);
  if (is_in_other_table(in))
    return true;
  if (is_row(in, is_quoted))
    return check_row(in) && add_row(in);
  return header->layout != SL_NCU_WIDE || in->record.count <= header->index[SL_COLUMN_KERNEL] ||
         *field(in, SL_COLUMN_KERNEL) || read_units(in);
}

// A later header, as in exports that were joined, must be of the same kind.
static bool accept_header(reader *in, const sl_ncu_header *header) {
  const sl_ncu_header *last = in->table->header;
  if (last && (last->layout != header->layout || last->is_nvprof != header->is_nvprof))
    return sl_fail_at(in->error, in->text->name, in->line,
                      "a table of another layout starts here; put it in a file of its own");
  bool has_units = false;
  for (size_t i = 0; i < header->count; i++)
    has_units = has_units || *header->headings[i].unit;
  // A header that is only repeated, as on each page of a listing, keeps its units.
  for (size_t i = 0; last && !has_units && header->count == last->count && i < header->count; i++)
    if (header->headings[i].metric && last->headings[i].metric &&
        strcmp(header->headings[i].metric, last->headings[i].metric) == 0)
      header->headings[i].unit = last->headings[i].unit;
  return set_header(in, header);
}

static bool read_line(reader *in, char *line) {
  if (strncmp(line, "\xEF\xBB\xBF", 3) == 0) // of a file that was joined to another
    line += 3;
  sl_ncu_header header;
  bool has_header = in->table->header;
  if ((!has_header || !isdigit((unsigned char)line[*line == '"'])) &&
      sl_ncu_parse_header(&header, line, &in->record, in->arena))
    return accept_header(in, &header);
  if (in->arena->failed)
    return sl_fail_memory(in->error);
  if (strncmp(line, "==", 2) != 0)
    return !has_header || read_record(in, line);
  if (!in->complaint && (strstr(line, "==ERROR==") || strstr(line, "No kernels were profiled")))
    in->complaint = line;
  return true;
}

static bool check_found(const reader *in) {
  if (in->table->run_count)
    return true;
  sl_error_set_at(in->error, in->text->name, 0, "%s",
                  in->table->header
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
  free(table->runs);
  free(table->cells);
}
