#include "lab/commands/sweep/comparison.h"

#include "lab/commands/sweep/modules.h"
#include "lab/commands/sweep/speedup.h"
#include "lab/report/html/plot.h"

#include <string.h>

enum { MAX_PRINTED = 50, MAX_ON_PAGE = 200, MAX_PLOTTED = 50 }; // designs
enum { MAX_NAME_WIDTH = 40 };

static bool has_times(const lab_results *results) {
  return !results->plan->model.fast;
}

bool lab_is_comparison(const lab_results *results) {
  const lab_sweep_plan *plan = results->plan;
  bool may_scale = lab_plan_has_axis(plan, LAB_KERNEL_AXIS) && plan->input_count == 1;
  return plan->designs > 1 && lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_OK) &&
         (plan->costed_roles || plan->noise_runs || plan->variant_count > 1 ||
          (has_times(results) && !may_scale));
}

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash && slash[1] ? slash + 1 : path;
}

const char *lab_short_value(const lab_sweep_axis *axis, size_t index) {
  const char *value = axis->values[index];
  for (size_t i = 0; axis->kind == LAB_MODULE_AXIS && i < axis->count; i++)
    if (!strcmp(last_part(axis->values[i]), last_part(value)) &&
        strcmp(axis->values[i], value) != 0)
      return value;
  return axis->kind == LAB_MODULE_AXIS ? last_part(value) : value;
}

static const char *input_name(const lab_sweep_plan *plan, size_t input) {
  const char *name = plan->inputs[input].name;
  for (size_t i = 0; i < plan->input_count; i++)
    if (i != input && !strcmp(last_part(plan->inputs[i].name), last_part(name)))
      return name;
  return last_part(name);
}

// The end of a long path says more than its start.
static const char *ending_of(const char *name) {
  size_t length = strlen(name);
  if (length <= MAX_NAME_WIDTH)
    return name;
  for (name += length - (MAX_NAME_WIDTH - 3); (*name & 0xC0) == 0x80;) // within a UTF-8 character
    name++;
  return lab_printed("...%s", name);
}

const char *lab_design_name(const lab_sweep_plan *plan, size_t design, size_t left_out) {
  const char *name = "";
  for (size_t i = 0; i < plan->axis_count; i++) {
    const lab_sweep_axis *axis = &plan->axes[i];
    const char *value = lab_short_value(axis, lab_plan_index(plan, design, i));
    if (axis->kind != LAB_MODULE_AXIS)
      value = lab_printed("%s=%s", axis->parameter ? axis->parameter : axis->key, value);
    if (i != left_out && (left_out != SIZE_MAX || !lab_modules_ignore(plan, design, i)))
      name = lab_joined(name, ", ", value);
  }
  return name;
}

// Whether the design differs from an earlier one only in parameters that do not apply to it.
static bool is_repeat(const lab_sweep_plan *plan, size_t design) {
  for (size_t axis = 0; axis < plan->axis_count; axis++)
    if (lab_modules_ignore(plan, design, axis) && lab_plan_index(plan, design, axis))
      return true;
  return false;
}

static bool has_failed(const lab_results *results, size_t design, size_t input) {
  return results->points[input * results->plan->designs + design].status != LAB_POINT_OK;
}

// By the geometric mean. Workloads may differ outside their bands although the mean does not.
static const char *verdict_of(const lab_results *results, size_t design) {
  bool gains = false, loses = false;
  for (size_t input = 0; input < results->plan->input_count; input++) {
    lab_speedup speedup = lab_speedup_of(results, design, input);
    if (has_failed(results, design, input))
      return "failed";
    gains |= speedup.value > 1 && !lab_speedup_is_noise(speedup);
    loses |= speedup.value < 1 && !lab_speedup_is_noise(speedup);
  }
  lab_speedup mean = lab_speedup_of(results, design, LAB_ALL_INPUTS);
  if (!design || isnan(mean.band))
    return design ? "" : "baseline";
  if (lab_speedup_is_noise(mean))
    return gains ? (loses ? "mixed" : "faster in places")
                 : (loses ? "slower in places" : "within noise");
  return mean.value > 1 ? (loses ? "faster, not everywhere" : "faster")
                        : (gains ? "slower, not everywhere" : "slower");
}

static const char *plus_minus(lab_format format) {
  return format == LAB_HTML ? "\u00B1" : "+-";
}

static const char *text_of(lab_speedup speedup, lab_format format) {
  if (isnan(speedup.value))
    return "-";
  if (isnan(speedup.band))
    return lab_printed("%.3f", speedup.value);
  return lab_printed("%s%.3f %s%.3f", lab_speedup_is_noise(speedup) ? "~" : "", speedup.value,
                     plus_minus(format), speedup.band);
}

static const char *style_of(lab_speedup speedup) {
  if (isnan(speedup.band))
    return NULL;
  return lab_speedup_is_noise(speedup) ? "faint" : speedup.value > 1 ? "good" : "poor";
}

static void add_speedup(lab_table *table, const lab_results *results, size_t design, size_t input,
                        const char *heading) {
  lab_speedup speedup = lab_speedup_of(results, design, input);
  LAB_CELLS(table, {NULL, heading, LAB_NUMBER(speedup.value),
                    .shown = text_of(speedup, table->format), .style = style_of(speedup)});
}

static void add_cost(lab_table *table, const char *heading, double figure) {
  LAB_CELLS(table, {NULL, heading, LAB_COUNT(figure >= 0 && figure < 1e19 ? (uint64_t)figure : 0),
                    .is_missing = isnan(figure)});
}

static void add_design(lab_table *table, const lab_results *results, size_t design) {
  const lab_sweep_plan *plan = results->plan;
  for (size_t i = 0; i < plan->axis_count; i++) {
    const lab_sweep_axis *axis = &plan->axes[i];
    LAB_CELLS(table, {NULL, axis->parameter ? axis->parameter : axis->key,
                      LAB_TEXT(ending_of(lab_short_value(axis, lab_plan_index(plan, design, i)))),
                      .is_missing = lab_modules_ignore(plan, design, i)});
  }
  bool has_mean = plan->input_count > 1;
  if (has_times(results))
    add_speedup(table, results, design, LAB_ALL_INPUTS,
                has_mean ? "geometric mean" : ending_of(input_name(plan, 0)));
  if (plan->costed_roles) {
    lab_figures figures = lab_results_figures(results, design);
    add_cost(table, "cells", figures.cells);
    add_cost(table, "logic depth", figures.depth_cells);
  }
  LAB_CELLS(table, {NULL, "verdict", LAB_TEXT(verdict_of(results, design)),
                    .is_omitted = !plan->noise_runs});
  for (size_t input = 0; has_times(results) && has_mean && input < plan->input_count; input++)
    add_speedup(table, results, design, input, ending_of(input_name(plan, input)));
  lab_table_end_row(table);
}

// Returns a sentence on the designs that did not fit, or "".
static const char *write_table(lab_table *table, const lab_results *results, size_t max) {
  size_t design = 0;
  for (; design < results->plan->designs && table->rows < max; design++)
    if (!is_repeat(results->plan, design))
      add_design(table, results, design);
  lab_table_end(table);
  return design == results->plan->designs
             ? ""
             : lab_printed("These are the first %zu designs; the CSV has all. ", max);
}

static const char *title_of(const lab_results *results) {
  return has_times(results)
             ? lab_printed("Speed-up over %s", lab_design_name(results->plan, 0, SIZE_MAX))
             : "Designs";
}

static const char *legend_of(const lab_results *results, lab_format format) {
  if (!has_times(results))
    return "Fast mode gives no times, and so no speed-up.";
  if (!results->plan->noise_runs)
    return "A difference of a few percent may be noise; --noise-runs 5 measures how much.";
  return lab_printed("%s is the noise band, from %zu runs that differ only in seeds and start "
                     "times.\n~ marks a difference within it, which means nothing.",
                     plus_minus(format), results->plan->noise_runs);
}

void lab_comparison_print(const lab_results *results) {
  puts(lab_shortened(title_of(results), 100).text);
  lab_table table = {.title = "", .frozen_columns = results->plan->axis_count};
  const char *cut = write_table(&table, results, MAX_PRINTED);
  printf("\n%s%s\n", cut, legend_of(results, LAB_TABLE));
}

// An input under which no design differs gets no plot; the table says as much.
static void write_plot(FILE *to, const lab_results *results, size_t input, bool shows_cost) {
  const lab_sweep_plan *plan = results->plan;
  lab_ratio ratios[MAX_PLOTTED];
  size_t count = 0;
  bool differs = false;
  for (size_t design = 0; design < plan->designs && count < MAX_PLOTTED; design++) {
    if (is_repeat(plan, design))
      continue;
    lab_speedup speedup = lab_speedup_of(results, design, input);
    lab_figures figures = lab_results_figures(results, design);
    ratios[count++] = (lab_ratio){
        .name = lab_design_name(plan, design, SIZE_MAX),
        .note = shows_cost && !isnan(figures.cells)
                    ? lab_printed("%.0f cells, depth %.0f", figures.cells, figures.depth_cells)
                    : NULL,
        .value = speedup.value,
        .band = speedup.band,
        .is_noise = lab_speedup_is_noise(speedup)};
    differs |= fabs(speedup.value - 1) > 0;
  }
  const char *title = input == LAB_ALL_INPUTS ? "Geometric mean" : input_name(plan, input);
  if (differs)
    lab_plot_ratios(to, &(lab_plot_titles){.title = title, .x = "speed-up"}, ratios, count);
}

void lab_comparison_write_html(FILE *to, const lab_results *results) {
  size_t inputs = results->plan->input_count;
  const char *cut =
      write_table(&(lab_table){LAB_HTML, to, .title = title_of(results)}, results, MAX_ON_PAGE);
  lab_html(to, "<p class=\"faint\">%s%s</p>\n<div class=\"plots\">\n", cut,
           legend_of(results, LAB_HTML));
  if (inputs > 1)
    write_plot(to, results, LAB_ALL_INPUTS, true);
  for (size_t input = 0; input < inputs; input++)
    write_plot(to, results, input, inputs == 1);
  fputs("</div>\n", to);
}
