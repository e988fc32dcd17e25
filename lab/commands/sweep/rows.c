#include "lab/commands/sweep/rows.h"

#include "lab/cli/outcome.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// The columns after the varied keys.
enum { ID, NAME, CYCLES, METRICS = LAB_KERNEL_METRICS_AT, FLUSHED = METRICS + SL_NCU_VALUES };
enum { STATUS = FLUSHED + 1, CAUSE, WARNINGS, WORKLOAD, NOISE_CYCLES, CELLS, DEPTH, SPEEDUP, BAND };
enum { POINT = BAND + 1, ROW, ROWS, SWEEP, FORMAT, COLUMNS };
_Static_assert((int)COLUMNS == (int)LAB_SWEEP_COLUMNS, "rows.h counts the columns");

static const char *const status_names[] = {"ok", "failed", "check-failed", "crashed"};

static const char *column_name(size_t column) {
  static const char *const last[] = {
      "status",  "error",      "warnings", "workload", "noise_cycles", "cells", "depth_cells",
      "speedup", "noise_band", "point",    "row",      "rows",         "sweep", "format"};
  static lab_cell first[LAB_KERNEL_COLUMNS];
  if (!first[0].key)
    lab_kernel_cells(NULL, first);
  return column < STATUS ? first[column].key : last[column - STATUS];
}

// Up to the first line break, and with no other control character.
static const char *first_line(const char *text, char line[static sizeof(sl_error)]) {
  snprintf(line, sizeof(sl_error), "%.*s", (int)strcspn(text, "\r\n"), text);
  return lab_replace_controls(line, '?');
}

// The header comes from the layout, so these cells need no keys. A failure has no kernel.
static void write_row(FILE *to, const lab_sweep_plan *plan, const lab_kernel_row *kernel,
                      const char *noise_cycles, const lab_row *row) {
  lab_table table = {LAB_CSV, to, .omits_headings = true};
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    const char *value = lab_plan_value(plan, row->point, axis);
    bool is_negative = *value == '-' && sl_parse_decimal(value + 1, &(double){0}); // no formula
    LAB_CELLS(&table, {"", .type = is_negative ? LAB_TYPE_NUMBER : LAB_TYPE_TEXT, .shown = value});
  }
  char line[sizeof(sl_error)];
  lab_cell cells[LAB_KERNEL_COLUMNS];
  lab_kernel_cells(kernel, cells);
  cells[NAME].text = first_line(kernel ? kernel->name : "", line);
  lab_table_add(&table, cells, LAB_KERNEL_COLUMNS);
  LAB_CELLS(&table, {"", LAB_TEXT(status_names[row->status])},
            {"", LAB_TEXT(first_line(row->cause, line))}, {"", LAB_TEXT(row->warnings)});
  LAB_CELLS(&table, {"", LAB_TEXT(first_line(lab_plan_input(plan, row->point)->name, line))},
            {"", LAB_TEXT(noise_cycles)}, {"", LAB_DECIMAL(row->figures.cells, 0)},
            {"", LAB_DECIMAL(row->figures.depth_cells, 0)}, {"", LAB_TEXT("")},
            {"", LAB_TEXT("")}); // a speed-up needs another point
  LAB_ROW(&table, {"", LAB_COUNT(row->point + 1)}, {"", LAB_COUNT(row->number)},
          {"", LAB_COUNT(row->count)}, {"", LAB_TEXT(plan->fingerprint)}, {"", LAB_COUNT(1)});
  lab_table_end(&table);
}

// Replaces any control character in the warnings' texts, to keep a row on one line.
static const char *warnings_field(const sl_warnings *warnings) {
  for (size_t i = 0; i < warnings->count; i++)
    lab_replace_controls(warnings->items[i].text, ' ');
  return lab_joined_warnings(warnings);
}

void lab_rows_write_kernels(FILE *to, const lab_sweep_plan *plan, size_t point,
                            const lab_point_outcome *outcome, const sl_warnings *warnings) {
  const lab_kernel_rows *kernels = &outcome->kernels;
  lab_row row = {.point = point,
                 .count = kernels->count,
                 .cause = "",
                 .warnings = warnings_field(warnings),
                 .figures = outcome->figures};
  while (row.number++ < row.count && !lab_scratch.failed)
    write_row(to, plan, &kernels->items[row.number - 1], outcome->noise_cycles, &row);
}

void lab_rows_write_failure(FILE *to, const lab_sweep_plan *plan, size_t point,
                            lab_point_status status, const char *cause,
                            const sl_warnings *warnings) {
  write_row(to, plan, NULL, "",
            &(lab_row){.point = point,
                       .number = 1,
                       .count = 1,
                       .status = status,
                       .cause = cause,
                       .warnings = warnings_field(warnings),
                       .figures = LAB_NO_FIGURES});
}

// The start of a column's field in the row that ends at `end`. No field from CELLS on has a comma.
static const char *field_start(const char *end, size_t column) {
  for (size_t commas = COLUMNS - column; commas; commas -= *end == ',')
    end--;
  return end + 1;
}

void lab_rows_write_again(FILE *to, const char *rows, const lab_figures *figures) {
  const double values[] = {figures->cells, figures->depth_cells, figures->speedup,
                           figures->noise_band};
  for (const char *end; (end = strchr(rows, '\n')); rows = end + 1) {
    fwrite(rows, 1, (size_t)(field_start(end, CELLS) - rows), to);
    for (size_t column = CELLS; column < POINT; column++)
      if (isnan(values[column - CELLS]))
        fputc(',', to);
      else
        fprintf(to, "%.*f,", column < SPEEDUP ? 0 : 4, values[column - CELLS]);
    const char *rest = field_start(end, POINT);
    fwrite(rest, 1, (size_t)(end + 1 - rest), to);
  }
}

// The index of a column's field in a header, or SIZE_MAX.
static size_t find_column(const sl_csv_record *header, size_t first, size_t column) {
  for (size_t i = first; i < header->count; i++)
    if (!strcmp(header->fields[i], column_name(column)))
      return i;
  return SIZE_MAX;
}

static bool is_release_1_header(const sl_csv_record *header, const lab_sweep_plan *plan) {
  bool fits = plan->input_count == 1 && !plan->noise_runs &&
              find_column(header, plan->axis_count, ID) == plan->axis_count;
  for (size_t column = STATUS; column < COLUMNS; column++)
    fits &= (find_column(header, plan->axis_count, column) == SIZE_MAX) ==
            (column >= WARNINGS && column < POINT);
  for (size_t axis = 0; fits && axis < plan->axis_count; axis++) {
    const char *heading = header->fields[axis];
    fits = !strcmp(heading + (strncmp(heading, "param.", 6) ? 0 : 6), plan->axes[axis].key);
  }
  return fits;
}

// Leaves the layout alone unless the file is of release 1. Its reader reports any other fault.
static void adopt_release_1(lab_layout *layout, const char *path, sl_arena *arena) {
  sl_text text;
  sl_csv_record fields = {0};
  char *line = sl_text_open(&text, path, &(sl_error){0}) ? sl_text_line(&text) : NULL;
  if (line && sl_csv_split(&fields, line, ',') && is_release_1_header(&fields, layout->plan)) {
    *layout = (lab_layout){layout->plan, fields.fields[0], fields.count, .is_release_1 = true};
    for (size_t i = 1; i < fields.count; i++)
      layout->header = sl_arena_format(arena, "%s,%s", layout->header, fields.fields[i]);
    for (size_t column = 0; column < COLUMNS; column++)
      layout->field_of[column] = find_column(&fields, layout->plan->axis_count, column);
    if ((line = sl_text_line(&text)) && sl_csv_split(&fields, line, ','))
      layout->fingerprint =
          sl_arena_format(arena, "%s", sl_csv_field(&fields, layout->field_of[SWEEP]));
  }
  free(fields.fields);
  sl_text_close(&text);
}

bool lab_layout_init(lab_layout *layout, const lab_sweep_plan *plan, char *const *shards,
                     sl_arena *arena) {
  *layout = (lab_layout){.plan = plan, .header = "", .field_count = plan->axis_count + COLUMNS};
  for (const lab_sweep_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
    bool is_taken = false; // a kernel's parameter may be called `cycles` or `rows`, too
    for (size_t column = 0; column < COLUMNS; column++)
      is_taken |= !strcmp(axis->key, column_name(column));
    layout->header =
        sl_arena_format(arena, "%s%s%s,", layout->header, is_taken ? "param." : "", axis->key);
  }
  for (size_t column = 0; column < COLUMNS; column++) {
    layout->header =
        sl_arena_format(arena, "%s%s%s", layout->header, column ? "," : "", column_name(column));
    layout->field_of[column] = plan->axis_count + column;
  }
  if (*shards)
    do // until a shard has a row, and so a fingerprint
      adopt_release_1(layout, *shards, arena);
    while (layout->is_release_1 && !layout->fingerprint && *++shards);
  layout->fingerprint = layout->fingerprint ? layout->fingerprint : plan->fingerprint;
  return !arena->failed;
}

// The format is the last field of a row, whatever columns a later one has.
static bool check_format_of(const char *rows, sl_error *error) {
  char number[24];
  size_t end = strcspn(rows, "\r\n"), start = end;
  while (start && isdigit((unsigned char)rows[start - 1]))
    start--;
  snprintf(number, sizeof number, "%.*s", (int)(end - start), rows + start);
  return !*number || sl_check_format(number, error);
}

static bool is_header(const sl_csv_record *fields, const char *header) {
  for (size_t i = 0; i < fields->count; i++) {
    size_t length = strcspn(header, ",");
    if (strlen(fields->fields[i]) != length || strncmp(fields->fields[i], header, length) != 0)
      return false;
    header += length + (header[length] == ',');
  }
  return !*header;
}

bool lab_rows_read_header(const lab_layout *layout, char *line, const char *rows,
                          sl_csv_record *fields, sl_error *error) {
  if (!sl_csv_split(fields, line, ','))
    return sl_fail_memory(error);
  if (is_header(fields, layout->header))
    return true;
  if (strcmp(fields->fields[fields->count - 1], column_name(FORMAT)) != 0)
    return sl_fail(error, SL_BAD_INPUT,
                   "this is not a sweep's CSV as sectorlab writes it, with commas and `format` as "
                   "its last column");
  if (!check_format_of(rows, error))
    return false;
  if (!is_release_1_header(fields, layout->plan))
    return sl_fail(error, SL_BAD_INPUT, "this file is from a different sweep (%s)",
                   layout->is_release_1 ? "the first shard is from sectorlab 0.1.0"
                                        : "it has other columns");
  return sl_fail(error, SL_BAD_INPUT,
                 "this file is from sectorlab 0.1.0, whose rows cannot be mixed with this model's. "
                 "That version can finish its sweep, and --gather joins and plots finished files");
}

static const char *cell(const lab_layout *layout, const sl_csv_record *fields, size_t column) {
  return sl_csv_field(fields, layout->field_of[column]);
}

static bool fail_cell(const char *text, size_t column, sl_error *error) {
  return sl_fail(error, SL_BAD_INPUT, "'%.60s' is not a valid %s", text, column_name(column));
}

static bool read_count(const lab_layout *layout, const sl_csv_record *fields, size_t column,
                       uint64_t max, uint64_t *count, sl_error *error) {
  const char *text = cell(layout, fields, column);
  return (sl_parse_u64(text, count) && *count >= 1 && *count <= max) ||
         fail_cell(text, column, error);
}

// The fingerprint of release 1 cannot be taken again, so its grid is compared row by row.
static bool check_keys(const lab_sweep_plan *plan, const sl_csv_record *fields, size_t point,
                       sl_error *error) {
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    const char *field = fields->fields[axis], *value = lab_plan_value(plan, point, axis);
    if (strcmp(field + (*field == '\''), value) != 0)
      return sl_fail(error, SL_BAD_INPUT,
                     "this file is from a different sweep (%s is %.60s at point %zu, not %s)",
                     plan->axes[axis].key, field, point + 1, value);
  }
  return true;
}

static bool read_number(const lab_layout *layout, const sl_csv_record *fields, size_t column,
                        double *value, sl_error *error) {
  const char *text = cell(layout, fields, column);
  *value = NAN;
  return !*text || sl_parse_decimal(text, value) || fail_cell(text, column, error);
}

static bool read_noise(const lab_layout *layout, const sl_csv_record *fields, lab_row *row,
                       sl_error *error) {
  const char *text = cell(layout, fields, NOISE_CYCLES), *next = text;
  for (size_t run = 0; row->status == LAB_POINT_OK && run < layout->plan->noise_runs; run++) {
    char *end;
    row->noise_cycles[run] = (double)strtoull(next, &end, 10);
    if (end == next)
      return fail_cell(text, NOISE_CYCLES, error);
    next = end;
  }
  return !*next || row->status != LAB_POINT_OK || fail_cell(text, NOISE_CYCLES, error);
}

static bool read_values(const lab_layout *layout, const sl_csv_record *fields, lab_row *row,
                        sl_error *error) {
  for (size_t column = CYCLES; column < STATUS; column++) {
    double value;
    if (!read_number(layout, fields, column, &value, error))
      return false;
    if (column >= METRICS && column < FLUSHED)
      row->values[column - METRICS] = value;
  }
  return read_noise(layout, fields, row, error) &&
         read_number(layout, fields, CELLS, &row->figures.cells, error) &&
         read_number(layout, fields, DEPTH, &row->figures.depth_cells, error) &&
         read_number(layout, fields, SPEEDUP, &row->figures.speedup, error) &&
         read_number(layout, fields, BAND, &row->figures.noise_band, error);
}

bool lab_rows_read(const lab_layout *layout, char *line, sl_csv_record *fields, lab_row *row,
                   sl_error *error) {
  if (!sl_csv_split(fields, line, ','))
    return sl_fail_memory(error);
  if (fields->count != layout->field_count)
    return sl_fail(error, SL_BAD_INPUT, "the row has %zu fields, and the header %zu", fields->count,
                   layout->field_count);
  if (!sl_check_format(cell(layout, fields, FORMAT), error))
    return false;
  *row = (lab_row){.is_foreign = strcmp(cell(layout, fields, SWEEP), layout->fingerprint) != 0,
                   .cause = cell(layout, fields, CAUSE),
                   .warnings = cell(layout, fields, WARNINGS)};
  while (strcmp(cell(layout, fields, STATUS), status_names[row->status]) != 0)
    if (++row->status == LAB_POINT_MISSING)
      return fail_cell(cell(layout, fields, STATUS), STATUS, error);
  if (row->is_foreign)
    return true;
  uint64_t point = 0;
  if (!read_count(layout, fields, POINT, layout->plan->points, &point, error) ||
      !read_count(layout, fields, ROWS, UINT64_MAX, &row->count, error) ||
      !read_count(layout, fields, ROW, row->count, &row->number, error))
    return false;
  row->point = point - 1;
  return (!layout->is_release_1 || check_keys(layout->plan, fields, row->point, error)) &&
         read_values(layout, fields, row, error);
}

bool lab_rows_is_cut(const lab_layout *layout, const sl_csv_record *fields) {
  const lab_sweep_axis *axis = layout->plan->axes;
  const char *first = sl_csv_field(fields, 0);
  first += *first == '\'';
  bool starts_a_row = false;
  for (size_t i = 0; i < axis->count; i++)
    starts_a_row |= !strncmp(first, axis->values[i], strlen(first));
  return starts_a_row && !*cell(layout, fields, FORMAT);
}
