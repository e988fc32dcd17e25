#include "lab/sweep/rows.h"

#include "lab/cli/output.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define VERSION "1"

// The columns after the varied keys.
enum { ID, NAME, CYCLES, INSTRUCTIONS, HWKEEP, METRICS, STATUS = METRICS + SL_NCU_VALUES };
enum { CAUSE = STATUS + 1, POINT, ROW, ROWS, SWEEP, FORMAT, COLUMNS };

const char *const lab_point_status_names[] = {"ok", "failed", "check-failed", "crashed", "missing"};

static const char *column_name(size_t column) {
  static const char *const first[] = {"id", "name", "cycles", "warp_instructions", "hwkeep"};
  static const char *const last[] = {"status", "error", "point", "row", "rows", "sweep", "format"};
  if (column < METRICS || column >= STATUS)
    return column < METRICS ? first[column] : last[column - STATUS];
  sl_ncu_value values[SL_NCU_VALUES];
  sl_ncu_values(&(sl_ncu_view){0}, values);
  return values[column - METRICS].name;
}

// A kernel's parameter may be called `cycles` or `rows`, too.
static lab_text heading(const lab_sweep_plan *plan, size_t index) {
  bool is_key = index < plan->axis_count, is_taken = false;
  const char *name = is_key ? plan->axes[index].key : column_name(index - plan->axis_count);
  for (size_t column = 0; is_key && column < COLUMNS; column++)
    is_taken |= !strcmp(name, column_name(column));
  lab_text text;
  snprintf(text.text, sizeof text.text, "%s%s", is_taken ? "param." : "", name);
  return text;
}

void lab_rows_write_header(FILE *to, const lab_sweep_plan *plan) {
  for (size_t i = 0; i < plan->axis_count + COLUMNS; i++)
    fprintf(to, "%s%s", i ? "," : "", heading(plan, i).text);
  fputc('\n', to);
}

// Up to the first line break, and with no other control character.
static void write_text(FILE *to, const char *text) {
  char line[sizeof(sl_error)];
  snprintf(line, sizeof line, "%.*s", (int)strcspn(text, "\r\n"), text);
  for (char *at = line; *at; at++)
    if (iscntrl((unsigned char)*at))
      *at = '?';
  lab_csv_text(to, line);
  fputc(',', to);
}

static void write_keys(FILE *to, const lab_sweep_plan *plan, size_t point) {
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    const char *value = lab_plan_value(plan, point, axis);
    double number = 0;
    if (*value == '-' && sl_parse_decimal(value + 1, &number))
      fprintf(to, "%s,", value);
    else
      write_text(to, value);
  }
}

static void write_end(FILE *to, const lab_sweep_plan *plan, const lab_row *row) {
  write_text(to, lab_point_status_names[row->status]);
  write_text(to, row->cause ? row->cause : "");
  fprintf(to, "%zu,%" PRIu64 ",%" PRIu64 ",%s," VERSION "\n", row->point + 1, row->number,
          row->count, plan->fingerprint);
}

void lab_rows_write_kernels(FILE *to, const lab_sweep_plan *plan, size_t point,
                            const lab_sweep_kernel *kernels, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const sl_ncu_view *view = &kernels[i].view;
    write_keys(to, plan, point);
    fprintf(to, "%" PRIu64 ",", kernels[i].id);
    write_text(to, kernels[i].name);
    fprintf(to, "%" PRIu64 ",%" PRIu64 ",", view->cycles, view->instructions);
    double keep = 0;
    if (sl_ncu_hwkeep(view, &keep))
      fprintf(to, "%.4f", keep);
    fputc(',', to);
    sl_ncu_value values[SL_NCU_VALUES];
    sl_ncu_values(view, values);
    for (const sl_ncu_value *value = values; value < values + SL_NCU_VALUES; value++)
      fprintf(to, "%.*f,", value->is_count ? 0 : 4, value->value);
    write_end(to, plan, &(lab_row){.point = point, .number = i + 1, .count = count});
  }
}

void lab_rows_write_failure(FILE *to, const lab_sweep_plan *plan, size_t point,
                            lab_point_status status, const char *cause) {
  write_keys(to, plan, point);
  for (size_t column = 0; column < STATUS; column++)
    fputc(',', to);
  write_end(to, plan,
            &(lab_row){.point = point, .number = 1, .count = 1, .status = status, .cause = cause});
}

static bool fail_other_sweep(const char *difference, sl_error *error) {
  return sl_fail(error, SL_BAD_INPUT,
                 "this file is from a different sweep (%s); remove it, or give -o another name",
                 difference);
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

bool lab_rows_read_header(const lab_sweep_plan *plan, char *line, const char *rows,
                          sl_csv_record *fields, sl_error *error) {
  if (!sl_csv_split(fields, line, ','))
    return sl_fail_memory(error);
  if (strcmp(fields->fields[fields->count - 1], column_name(FORMAT)) != 0)
    return sl_fail(error, SL_BAD_INPUT,
                   "this is not a sweep's CSV as sectorlab writes it, with commas and `format` as "
                   "its last column; remove it, or give -o another name");
  bool same = fields->count == plan->axis_count + COLUMNS;
  for (size_t i = 0; same && i < fields->count; i++)
    same = !strcmp(fields->fields[i], heading(plan, i).text);
  return same || (check_format_of(rows, error) && fail_other_sweep("it has other columns", error));
}

static bool fail_field(char *const *columns, size_t column, sl_error *error) {
  return sl_fail(error, SL_BAD_INPUT, "'%.60s' is not a valid %s", columns[column],
                 column_name(column));
}

static bool read_count(char *const *columns, size_t column, uint64_t most, uint64_t *count,
                       sl_error *error) {
  return (sl_parse_u64(columns[column], count) && *count >= 1 && *count <= most) ||
         fail_field(columns, column, error);
}

static bool read_results(char *const *columns, lab_row *row, sl_error *error) {
  while (strcmp(columns[STATUS], lab_point_status_names[row->status]) != 0)
    if (++row->status == LAB_POINT_MISSING)
      return fail_field(columns, STATUS, error);
  row->cause = columns[CAUSE];
  for (size_t column = CYCLES; row->status == LAB_POINT_OK && column < STATUS; column++) {
    double value = 0;
    if (!sl_parse_decimal(columns[column], &value) && (column != HWKEEP || *columns[column]))
      return fail_field(columns, column, error);
    if (column >= METRICS)
      row->values[column - METRICS] = value;
  }
  return true;
}

bool lab_rows_read(const lab_sweep_plan *plan, char *line, sl_csv_record *fields, lab_row *row,
                   sl_error *error) {
  if (!sl_csv_split(fields, line, ','))
    return sl_fail_memory(error);
  if (fields->count != plan->axis_count + COLUMNS)
    return sl_fail(error, SL_BAD_INPUT, "the row has %zu fields, and the header %zu", fields->count,
                   plan->axis_count + COLUMNS);
  char *const *columns = fields->fields + plan->axis_count;
  if (!sl_check_format(columns[FORMAT], error))
    return false;
  if (strcmp(columns[SWEEP], plan->fingerprint) != 0)
    return fail_other_sweep("its input, settings, values or sectorlab version differ", error);
  *row = (lab_row){0};
  uint64_t point = 0;
  if (!read_count(columns, POINT, plan->points, &point, error) ||
      !read_count(columns, ROWS, UINT64_MAX, &row->count, error) ||
      !read_count(columns, ROW, row->count, &row->number, error))
    return false;
  row->point = point - 1;
  return read_results(columns, row, error);
}

bool lab_rows_is_whole(const lab_sweep_plan *plan, const sl_csv_record *fields) {
  return *sl_csv_field(fields, plan->axis_count + FORMAT);
}
