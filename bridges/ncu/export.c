// Turns an export's cells into launches with metrics.
#include "bridges/ncu/export.h"

#include "bridges/ncu/decimal_mark.h"
#include "bridges/ncu/launch.h"
#include "bridges/ncu/number.h"
#include "tlm/util/bits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct sl_ncu_loader {
  sl_ncu_table table;
  sl_decimal_mark mark;
  sl_ncu_metric *metrics; // of the launch that was loaded last
  size_t metric_capacity;
  const char *units[64]; // the first unscaled units that were met, so that metrics share them
} sl_ncu_loader;

static int compare_launch_fields(const sl_ncu_run *a, const sl_ncu_run *b) {
  // A summary has no ids, and separates one kernel's launches by their shape and device.
  sl_ncu_column last = *a->fields[SL_COLUMN_ID] ? SL_COLUMN_KERNEL : SL_COLUMN_INVOCATIONS;
  int order = 0;
  for (sl_ncu_column column = 0; !order && column <= last; column++)
    order = strcmp(a->fields[column], b->fields[column]);
  return order;
}

static int compare_runs(const void *left, const void *right) {
  const sl_ncu_run *a = *(sl_ncu_run *const *)left, *b = *(sl_ncu_run *const *)right;
  int order = compare_launch_fields(a, b);
  return order ? order : sl_order(a->line, b->line);
}

// A long table that was sorted, or has another table in between, has several runs for a launch.
static bool link_runs(sl_ncu_table *table, sl_error *error) {
  if (table->header->layout == SL_NCU_WIDE)
    return true;
  sl_ncu_run **sorted = calloc(table->run_count, sizeof(sl_ncu_run *));
  if (!sorted)
    return sl_fail_memory(error);
  for (size_t i = 0; i < table->run_count; i++)
    sorted[i] = &table->runs[i];
  qsort(sorted, table->run_count, sizeof(sl_ncu_run *), compare_runs);
  for (size_t i = 1; i < table->run_count; i++) {
    sorted[i]->is_continuation = compare_launch_fields(sorted[i - 1], sorted[i]) == 0;
    sorted[i - 1]->next = sorted[i]->is_continuation ? sorted[i] : NULL;
  }
  free(sorted);
  return true;
}

static int compare_cells(const void *left, const void *right) {
  const sl_ncu_cell *a = left, *b = right;
  int order = strcmp(a->metric, b->metric);
  return order ? order : sl_order(a->line, b->line);
}

static int compare_metrics(const void *left, const void *right) {
  return strcmp(((const sl_ncu_metric *)left)->name, ((const sl_ncu_metric *)right)->name);
}

static int compare_ids(const void *left, const void *right) {
  return sl_order(((const sl_ncu_launch *)left)->id, ((const sl_ncu_launch *)right)->id);
}

static const char *keep_unit(sl_ncu_export *result, const char *unit) {
  const char **units = result->loader->units;
  size_t i = 0, last = SL_COUNT(result->loader->units) - 1;
  for (; i < last && units[i]; i++)
    if (strcmp(units[i], unit) == 0)
      return units[i];
  return units[i] = sl_arena_format(&result->arena, "%s", unit);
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
static bool read_metric(sl_ncu_export *result, const sl_ncu_cell *cell, sl_ncu_metric *metric,
                        sl_error *error) {
  sl_decimal_mark mark = result->loader->mark;
  *metric = (sl_ncu_metric){0};
  if (cell->is_bound || !should_be_number(cell))
    return true;
  sl_number number;
  if (sl_parse_number(cell->text, mark, &number)) {
    sl_unit_scale scale = sl_scale_of(*number.unit ? number.unit : cell->unit,
                                      result->loader->table.header->is_nvprof);
    double value = sl_number_value(&number, &scale);
    if (isfinite(value) && (!*number.unit || scale.is_known)) {
      *metric = (sl_ncu_metric){cell->metric, keep_unit(result, scale.base), value};
      return true;
    }
  }
  sl_decimal_mark other = mark == SL_DECIMAL_POINT ? SL_DECIMAL_COMMA : SL_DECIMAL_POINT;
  bool other_reads = sl_parse_number(cell->text, other, &number) && !*number.unit;
  if (!other_reads && !*cell->unit && !strchr(cell->metric, '.')) // text, such as a bus address
    return true;
  return sl_fail_at(error, result->text.name, cell->line,
                    "'%.40s' (%.100s) is not a number with a decimal %s", cell->text, cell->metric,
                    mark == SL_DECIMAL_POINT ? "point" : "comma");
}

static bool same_value(const sl_ncu_metric *a, const sl_ncu_metric *b) {
  return a->value == b->value && !strcmp(a->unit, b->unit);
}

// Adds the values of the cells from `first` to `end`, which all have one name.
static bool add_metric(sl_ncu_export *result, sl_ncu_launch *launch, const sl_ncu_cell *first,
                       const sl_ncu_cell *end, sl_error *error) {
  const sl_ncu_cell *last = NULL;
  sl_ncu_metric *values = &launch->metrics[launch->metric_count], metric;
  size_t count = 0;
  for (const sl_ncu_cell *cell = first; cell < end; cell++) {
    if (!read_metric(result, cell, &metric, error))
      return false;
    if (!metric.name ||
        (last && (same_value(&metric, values) || same_value(&metric, &values[count - 1]))))
      continue;
    if (last && cell->is_in_body)
      metric.name =
          sl_arena_format(&result->arena, "%s: %s (%zu)", cell->section, cell->metric, count + 1);
    else if (last && (last->is_in_body || strcmp(cell->section, last->section) != 0))
      metric.name = sl_arena_format(&result->arena, "%s: %s", cell->section, cell->metric);
    else if (last)
      return sl_fail_at(error, result->text.name, cell->line,
                        "this launch has another value of %.100s in line %u", cell->metric,
                        last->line);
    values[count++] = metric;
    last = cell;
  }
  launch->metric_count += count;
  return true;
}

bool sl_ncu_load(sl_ncu_export *export_file, sl_ncu_launch *launch, sl_error *error) {
  sl_ncu_loader *loader = export_file->loader;
  if (!sl_ncu_split_cells(&loader->table, launch->rows, error))
    return false;
  sl_ncu_cell *cells = loader->table.cells;
  size_t count = loader->table.cell_count;
  if (count >= loader->metric_capacity) {
    loader->metric_capacity = 2 * count + 1;
    loader->metrics =
        sl_arena_alloc(&export_file->arena, loader->metric_capacity, sizeof *loader->metrics);
  }
  if (!loader->metrics)
    return sl_fail_memory(error);
  launch->metrics = loader->metrics;
  launch->metric_count = 0;
  if (count)
    qsort(cells, count, sizeof *cells, compare_cells);
  for (size_t i = 0, end; i < count; i = end) {
    for (end = i + 1; end < count && strcmp(cells[end].metric, cells[i].metric) == 0;)
      end++;
    if (strcmp(cells[i].metric, "device__attribute_display_name") == 0)
      launch->device = cells[i].text;
    else if (!add_metric(export_file, launch, &cells[i], &cells[end], error))
      return false;
  }
  qsort(launch->metrics, launch->metric_count, sizeof *launch->metrics, compare_metrics);
  return !export_file->arena.failed || sl_fail_memory(error);
}

static bool list_launches(sl_ncu_export *result, bool keeps_metrics, sl_error *error) {
  const sl_ncu_table *table = &result->loader->table;
  result->layout = table->header->layout;
  result->launches = sl_arena_alloc(&result->arena, table->run_count, sizeof *result->launches);
  if (!result->launches)
    return sl_fail_memory(error);
  for (const sl_ncu_run *run = table->runs; run < table->runs + table->run_count; run++) {
    if (run->is_continuation)
      continue;
    sl_ncu_launch *launch = &result->launches[result->launch_count++];
    launch->rows = run;
    if (!sl_ncu_load(result, launch, error) || !sl_ncu_describe_launch(launch, result, error))
      return false;
    if (run == table->runs)
      result->source = table->header->is_nvprof ? SL_NCU_NVPROF : sl_ncu_source_of(launch);
    launch->metric_count = keeps_metrics ? launch->metric_count : 0;
    if (!keeps_metrics)
      continue;
    sl_ncu_metric *kept = sl_arena_alloc(&result->arena, launch->metric_count, sizeof *kept);
    if (!kept)
      return sl_fail_memory(error);
    launch->metrics = memcpy(kept, launch->metrics, launch->metric_count * sizeof *kept);
  }
  return !result->arena.failed || sl_fail_memory(error);
}

static int compare_lines(const void *left, const void *right) {
  return sl_order(((const sl_ncu_launch *)left)->rows->line,
                  ((const sl_ncu_launch *)right)->rows->line);
}

// Undoes a spreadsheet's sorting. Ids repeat if exports were joined, and then give no order.
static void sort_launches(sl_ncu_launch *launches, size_t count) {
  qsort(launches, count, sizeof *launches, compare_ids);
  for (size_t i = 1; i < count; i++) {
    if (launches[i].id == launches[i - 1].id) {
      qsort(launches, count, sizeof *launches, compare_lines);
      return;
    }
  }
}

static bool read_export(sl_ncu_export *result, const char *path, sl_decimal_mark mark,
                        bool keeps_metrics, sl_error *error) {
  *result = (sl_ncu_export){0};
  const char *suffix = strrchr(path, '.');
  if (suffix && strncmp(suffix, ".ncu-rep", strlen(".ncu-rep")) == 0)
    return sl_fail_at(error, path, 0,
                      "this is a report; export it with `ncu --import REPORT --csv --page raw`");
  sl_ncu_loader *loader = result->loader = sl_arena_alloc(&result->arena, 1, sizeof *loader);
  if (!loader)
    return sl_fail_memory(error);
  loader->mark = mark;
  sl_ncu_table *table = &loader->table;
  bool ok =
      sl_text_open(&result->text, path, error) &&
      sl_ncu_read_table(table, &result->text, &result->arena, error) &&
      (mark != SL_DECIMAL_FROM_FILE || sl_ncu_settle_mark(table, path, &loader->mark, error)) &&
      link_runs(table, error) && list_launches(result, keeps_metrics, error);
  if (ok)
    sort_launches(result->launches, result->launch_count);
  else
    sl_ncu_free(result);
  return ok;
}

bool sl_ncu_read(sl_ncu_export *result, const char *path, sl_decimal_mark mark, sl_error *error) {
  return read_export(result, path, mark, true, error);
}

bool sl_ncu_open(sl_ncu_export *result, const char *path, sl_decimal_mark mark, sl_error *error) {
  return read_export(result, path, mark, false, error);
}

void sl_ncu_free(sl_ncu_export *result) {
  if (result->loader)
    sl_ncu_table_free(&result->loader->table);
  sl_warnings_clear(&result->warnings);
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
