// Turns an export's cells into launches with metrics.
#include "bridges/ncu/export.h"

#include "bridges/ncu/decimal_mark.h"
#include "bridges/ncu/launch.h"
#include "bridges/ncu/number.h"
#include "tlm/bits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct builder {
  sl_ncu_export *result;
  sl_ncu_table table;
  sl_decimal_mark mark;
  sl_error *error;
  const char *units[64]; // the first unscaled units that were met, so that metrics share them
} builder;

static int compare_launch_fields(const sl_ncu_rows *a, const sl_ncu_rows *b) {
  // A summary has no ids, and parts one kernel's launches by their shape and device.
  sl_ncu_column last = *a->fields[SL_COLUMN_ID] ? SL_COLUMN_KERNEL : SL_COLUMN_INVOCATIONS;
  int order = 0;
  for (sl_ncu_column column = 0; !order && column <= last; column++)
    order = strcmp(a->fields[column], b->fields[column]);
  return order;
}

static int compare_rows(const void *left, const void *right) {
  const sl_ncu_rows *a = *(sl_ncu_rows *const *)left, *b = *(sl_ncu_rows *const *)right;
  int order = compare_launch_fields(a, b);
  return order ? order : sl_order(a->line, b->line);
}

// Numbers the launches as they first appear. A sorted long table has a launch's rows apart.
static bool number_launches(builder *out) {
  sl_ncu_table *table = &out->table;
  sl_ncu_rows **sorted = calloc(table->rows_count, sizeof(sl_ncu_rows *));
  if (!sorted)
    return sl_fail_memory(out->error);
  for (size_t i = 0; i < table->rows_count; i++) {
    sorted[i] = &table->rows[i];
    sorted[i]->launch = i; // for now, the first rows of the same launch
  }
  qsort(sorted, table->rows_count, sizeof(sl_ncu_rows *), compare_rows);
  for (size_t i = 1; table->header.layout != SL_NCU_WIDE && i < table->rows_count; i++)
    if (compare_launch_fields(sorted[i - 1], sorted[i]) == 0)
      sorted[i]->launch = sorted[i - 1]->launch;
  free(sorted);
  for (size_t i = 0; i < table->rows_count; i++) {
    sl_ncu_rows *rows = &table->rows[i];
    rows->launch =
        rows->launch == i ? out->result->launch_count++ : table->rows[rows->launch].launch;
  }
  return true;
}

static int compare_cells(const void *left, const void *right) {
  const sl_ncu_cell *a = left, *b = right;
  int order = sl_order(a->rows, b->rows);
  order = order ? order : strcmp(a->metric, b->metric);
  return order ? order : sl_order(a->line, b->line);
}

static int compare_metrics(const void *left, const void *right) {
  return strcmp(((const sl_ncu_metric *)left)->name, ((const sl_ncu_metric *)right)->name);
}

static int compare_ids(const void *left, const void *right) {
  return sl_order(((const sl_ncu_launch *)left)->id, ((const sl_ncu_launch *)right)->id);
}

static const char *keep_unit(builder *out, const char *unit) {
  size_t i = 0, last = SL_COUNT(out->units) - 1;
  for (; i < last && out->units[i]; i++)
    if (strcmp(out->units[i], unit) == 0)
      return out->units[i];
  return out->units[i] = sl_arena_format(&out->result->arena, "%s", unit);
}

// Words such as "n/a" and lists of instances are no mistake; "about 12" or "####" in a metric
// with a unit is.
static bool should_be_number(const sl_ncu_cell *cell) {
  const char *text = cell->text;
  if (sl_looks_like_number(text))
    return true;
  bool is_words =
      !strpbrk(text, "0123456789") && !strstr(text, "##") && (unsigned char)*text < 0x80;
  return *cell->unit && !is_words && !strpbrk(text, ";(");
}

// Leaves `metric->name` NULL if the cell holds no number.
static bool read_metric(builder *out, const sl_ncu_cell *cell, sl_ncu_metric *metric) {
  *metric = (sl_ncu_metric){0};
  if (cell->is_bound || !should_be_number(cell))
    return true;
  sl_number number;
  if (sl_parse_number(cell->text, out->mark, &number)) {
    sl_unit_scale scale =
        sl_scale_of(*number.unit ? number.unit : cell->unit, out->table.header.is_nvprof);
    double value = sl_number_value(&number, &scale);
    if (isfinite(value) && (!*number.unit || scale.is_known)) {
      *metric = (sl_ncu_metric){cell->metric, keep_unit(out, scale.base), value};
      return true;
    }
  }
  sl_decimal_mark other = out->mark == SL_DECIMAL_POINT ? SL_DECIMAL_COMMA : SL_DECIMAL_POINT;
  bool other_reads = sl_parse_number(cell->text, other, &number) && !*number.unit;
  if (!other_reads && !*cell->unit && !strchr(cell->metric, '.')) // text, such as a bus address
    return true;
  return sl_fail_at(out->error, out->result->text.name, cell->line,
                    "'%.40s' (%.100s) is not a number with a decimal %s", cell->text, cell->metric,
                    out->mark == SL_DECIMAL_POINT ? "point" : "comma");
}

// Adds the metric that the cells from `first` to `end` all name.
static bool add_metric(builder *out, sl_ncu_launch *launch, const sl_ncu_cell *first,
                       const sl_ncu_cell *end) {
  const sl_ncu_cell *last = NULL;
  sl_ncu_metric *plain = &launch->metrics[launch->metric_count], metric;
  for (const sl_ncu_cell *cell = first; cell < end; cell++) {
    if (!read_metric(out, cell, &metric))
      return false;
    if (!metric.name || (last && metric.value == plain->value && !strcmp(metric.unit, plain->unit)))
      continue;
    if (last && strcmp(cell->section, last->section) == 0)
      return sl_fail_at(out->error, out->result->text.name, cell->line,
                        "this launch has another value of %.100s in line %u", cell->metric,
                        last->line);
    if (last)
      metric.name = sl_arena_format(&out->result->arena, "%s: %s", cell->section, cell->metric);
    launch->metrics[launch->metric_count++] = metric;
    last = cell;
  }
  return true;
}

static bool add_metrics(builder *out) {
  sl_ncu_export *result = out->result;
  sl_ncu_cell *cells = out->table.cells;
  size_t count = out->table.cell_count;
  sl_ncu_metric *unused = sl_arena_take(&result->arena, count, sizeof *unused);
  result->launches = sl_arena_take(&result->arena, result->launch_count, sizeof *result->launches);
  if (!unused || !result->launches)
    return sl_fail_memory(out->error);
  for (size_t i = 0; i < count; i++) // from here on `rows` is the launch
    cells[i].rows = (uint32_t)out->table.rows[cells[i].rows].launch;
  if (count)
    qsort(cells, count, sizeof *cells, compare_cells);
  for (size_t i = 0, end; i < count; i = end) {
    for (end = i + 1; end < count && cells[end].rows == cells[i].rows &&
                      strcmp(cells[end].metric, cells[i].metric) == 0;)
      end++;
    sl_ncu_launch *launch = &result->launches[cells[i].rows];
    launch->metrics = launch->metrics ? launch->metrics : unused;
    if (strcmp(cells[i].metric, "device__attribute_display_name") == 0)
      launch->device = cells[i].text;
    else if (!add_metric(out, launch, &cells[i], &cells[end]))
      return false;
    unused = launch->metrics + launch->metric_count;
  }
  return true;
}

static bool describe_launches(builder *out) {
  sl_ncu_export *result = out->result;
  size_t next = 0;
  for (size_t i = 0; i < out->table.rows_count; i++) {
    if (out->table.rows[i].launch != next)
      continue;
    sl_ncu_launch *launch = &result->launches[next++];
    if (launch->metric_count)
      qsort(launch->metrics, launch->metric_count, sizeof *launch->metrics, compare_metrics);
    if (!sl_ncu_describe_launch(launch, &out->table.rows[i], result, out->error))
      return false;
  }
  result->layout = out->table.header.layout;
  result->source = out->table.header.is_nvprof ? SL_NCU_NVPROF : sl_ncu_source_of(result);
  return true;
}

// Undoes a spreadsheet's sorting. Ids repeat if exports were joined, and then tell no order.
static bool sort_launches(builder *out) {
  sl_ncu_export *result = out->result;
  size_t count = result->launch_count;
  sl_ncu_launch *sorted = sl_arena_take(&result->arena, count, sizeof *sorted);
  if (!sorted || result->arena.failed)
    return sl_fail_memory(out->error);
  qsort(memcpy(sorted, result->launches, count * sizeof *sorted), count, sizeof *sorted,
        compare_ids);
  for (size_t i = 1; i < count; i++)
    if (sorted[i].id == sorted[i - 1].id)
      return true;
  result->launches = sorted;
  return true;
}

bool sl_ncu_read(sl_ncu_export *result, const char *path, sl_decimal_mark mark, sl_error *error) {
  *result = (sl_ncu_export){0};
  const char *suffix = strrchr(path, '.');
  if (suffix && strncmp(suffix, ".ncu-rep", strlen(".ncu-rep")) == 0)
    return sl_fail_at(error, path, 0,
                      "this is a report; export it with `ncu --import REPORT --csv --page raw`");
  builder out = {.result = result, .mark = mark, .error = error};
  bool ok =
      sl_text_open(&result->text, path, error) &&
      sl_ncu_read_table(&out.table, &result->text, &result->arena, error) &&
      (mark != SL_DECIMAL_FROM_FILE || sl_ncu_settle_mark(&out.table, path, &out.mark, error)) &&
      number_launches(&out) && add_metrics(&out) && describe_launches(&out) && sort_launches(&out);
  sl_ncu_table_free(&out.table);
  if (!ok)
    sl_ncu_free(result);
  return ok;
}

void sl_ncu_free(sl_ncu_export *result) {
  sl_text_close(&result->text);
  sl_arena_free(&result->arena);
  *result = (sl_ncu_export){0};
}

const sl_ncu_metric *sl_ncu_find(const sl_ncu_launch *launch, const char *name) {
  if (!launch->metric_count)
    return NULL;
  return bsearch(&(sl_ncu_metric){.name = name}, launch->metrics, launch->metric_count,
                 sizeof *launch->metrics, compare_metrics);
}
