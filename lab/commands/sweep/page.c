#include "lab/commands/sweep/page.h"

#include "lab/commands/sweep/comparison.h"
#include "lab/report/html/plot.h"

#include <math.h>
#include <string.h>

enum { MAX_PLOTTED = 4096, MAX_LISTED = 1000 }; // points

static const double FLAT_SHARE = 0.001; // a quantity whose values are this close has no plot

#define L1 "l1tex__t_sectors_pipe_lsu_mem_global_op_"
#define L2 "lts__t_sectors_srcunit_tex_op_"

// A metric summed over a point's kernels, or the ratio of two.
typedef struct quantity {
  const char *title, *unit, *metric, *divisor;
  double scale;
} quantity;

static const quantity quantities[] = {
    {"Cycles", "SM cycles", "gpc__cycles_elapsed.avg", NULL, 1},
    {"L1 load hit rate", "percent", L1 "ld_lookup_hit.sum", L1 "ld.sum", 100},
    {"L2 reads", "sectors", L2 "read.sum", NULL, 1},
    {"L2 read hit rate", "percent", L2 "read_lookup_hit.sum", L2 "read.sum", 100},
    {"L2 writes", "sectors", L2 "write.sum", NULL, 1},
    {"L2 writes per L1 store", "ratio of sectors", L2 "write.sum", L1 "st.sum", 1},
    {"DRAM reads", "sectors", "dram__sectors_read.sum", NULL, 1},
    {"DRAM writes", "sectors", "dram__sectors_write.sum", NULL, 1},
};

static double value_of(const lab_point *point, const quantity *what) {
  double divisor = what->divisor ? lab_point_sum(point, what->divisor) : 1;
  return point->status == LAB_POINT_OK && divisor > 0
             ? what->scale * lab_point_sum(point, what->metric) / divisor
             : NAN;
}

// Not what is 0 or empty everywhere, nor the cycles that release 1 stored in fast mode.
static bool is_worth_showing(const lab_results *results, const quantity *what) {
  if (results->plan->model.fast && what == &quantities[0])
    return false;
  for (size_t i = 0; i < results->plan->points; i++)
    if (value_of(&results->points[i], what) > 0)
      return true;
  return false;
}

// Of one input's plots. The axis with the most values runs along x, and each setting of the others
// is a row.
typedef struct layout {
  size_t axis, stride; // the points of a row are `stride` apart
  lab_plot_grid grid;
  double *values;
  const char *other_keys;
} layout;

static size_t point_at(const layout *plot, size_t row, size_t column) {
  return (row / plot->stride * plot->grid.columns + column) * plot->stride + row % plot->stride;
}

// A legend has room for the keys; beside a heat map they are named once.
static const char *name_row(const lab_sweep_plan *plan, const layout *plot, size_t row) {
  size_t point = point_at(plot, row, 0);
  if (plot->grid.rows <= LAB_PLOT_COLOURS)
    return lab_design_name(plan, point, plot->axis);
  const char *name = "";
  for (size_t axis = 0; axis < plan->axis_count; axis++)
    if (axis != plot->axis)
      name = lab_joined(name, ", ",
                        lab_short_value(&plan->axes[axis], lab_plan_index(plan, point, axis)));
  return name;
}

static bool lay_out(const lab_sweep_plan *plan, layout *plot) {
  *plot = (layout){.stride = 1, .other_keys = ""};
  for (size_t axis = 0; axis < plan->axis_count; axis++)
    if (plan->axes[axis].count > plan->axes[plot->axis].count)
      plot->axis = axis;
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    plot->stride *= axis > plot->axis ? plan->axes[axis].count : 1;
    if (axis != plot->axis)
      plot->other_keys = lab_joined(plot->other_keys, ", ", plan->axes[axis].key);
  }
  const lab_sweep_axis *x = &plan->axes[plot->axis];
  size_t rows = sl_min(plan->designs, MAX_PLOTTED) / x->count;
  const char **names = sl_arena_alloc(&lab_scratch, rows, sizeof *names);
  plot->values = sl_arena_alloc(&lab_scratch, rows * x->count, sizeof *plot->values);
  const char **values = sl_arena_alloc(&lab_scratch, x->count, sizeof *values);
  plot->grid = (lab_plot_grid){rows,
                               x->count,
                               names,
                               values,
                               plot->values,
                               .is_zoomed = true,
                               .is_unordered = x->kind == LAB_MODULE_AXIS};
  for (size_t i = 0; values && i < x->count; i++)
    values[i] = lab_short_value(x, i);
  for (size_t row = 0; names && row < rows; row++)
    names[row] = name_row(plan, plot, row);
  return !lab_scratch.failed;
}

// Fills in the plot's values, and says whether they differ.
static bool fill(const layout *plot, const lab_point *points, const quantity *what) {
  const lab_plot_grid *grid = &plot->grid;
  double least = INFINITY, most = 0;
  for (size_t i = 0; i < grid->rows * grid->columns; i++) {
    plot->values[i] = value_of(&points[point_at(plot, i / grid->columns, i % grid->columns)], what);
    least = fmin(least, plot->values[i]);
    most = fmax(most, plot->values[i]);
  }
  return most - least > FLAT_SHARE * most;
}

static void write_plots(FILE *to, const lab_results *results, const layout *plot, size_t input,
                        const quantity *const *shown) {
  const lab_sweep_plan *plan = results->plan;
  const char *x = plan->axes[plot->axis].key, *flat = "";
  lab_html(to, "<h2>%s</h2>\n<div class=\"plots\">\n",
           plan->input_count > 1 ? plan->inputs[input].name : "Metrics");
  for (const quantity *what; (what = *shown); shown++)
    if (!fill(plot, results->points + input * plan->designs, what))
      flat = lab_joined(flat, ", ", what->title);
    else if (plot->grid.rows <= LAB_PLOT_COLOURS)
      lab_plot_lines(to, &(lab_plot_titles){what->title, NULL, x, what->unit}, &plot->grid);
    else
      lab_plot_heat_map(to, &(lab_plot_titles){what->title, what->unit, x, plot->other_keys},
                        &plot->grid);
  fputs("</div>\n", to);
  if (*flat)
    lab_html(to, "<p class=\"faint\">Flat to within %g%%, and so not plotted: %s.</p>\n",
             100 * FLAT_SHARE, flat);
}

static void write_table(FILE *to, const lab_results *results, const quantity *const *shown) {
  const lab_sweep_plan *plan = results->plan;
  lab_table table = {LAB_HTML, to, .title = "Points"};
  for (size_t i = 0; i < sl_min(plan->points, MAX_LISTED); i++) {
    const lab_point *point = &results->points[i];
    LAB_CELLS(&table, {NULL, "workload", LAB_TEXT(lab_plan_input(plan, i)->name),
                       .is_omitted = plan->input_count == 1});
    for (size_t axis = 0; axis < plan->axis_count; axis++)
      LAB_CELLS(&table, {NULL, plan->axes[axis].key, LAB_TEXT(lab_plan_value(plan, i, axis))});
    for (const quantity *const *what = shown; *what; what++) {
      double value = value_of(point, *what);
      if ((*what)->scale > 1)
        LAB_CELLS(&table, {NULL, (*what)->title, LAB_PERCENT(value)});
      else if ((*what)->divisor || !(value < 1e19))
        LAB_CELLS(&table, {NULL, (*what)->title, LAB_DECIMAL(value, 3)});
      else
        LAB_CELLS(&table, {NULL, (*what)->title, LAB_COUNT((uint64_t)value)});
    }
    LAB_ROW(&table,
            {NULL, "", LAB_TEXT(point->cause), .style = *point->cause ? "name poor" : NULL});
  }
  lab_table_end(&table);
}

static void write_introduction(FILE *to, const lab_results *results) {
  const lab_sweep_plan *plan = results->plan;
  size_t failed = plan->points - lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_OK);
  lab_html(to, "<p>%s", lab_count(plan->points, "point").text);
  if (!results->layout.is_release_1) // whose settings are unknown
    lab_html(to, " on %s in %s mode", plan->model.config.name, plan->model.fast ? "fast" : "timed");
  if (failed)
    lab_html(to, ", of which <span class=\"poor\">%zu failed</span>", failed);
  lab_html(to, ". Values are sums over the kernels; <code>%s</code> has each kernel.</p>\n",
           results->path);
  if (plan->points > MAX_LISTED)
    lab_html(to, "<p>The plots show up to %d points, and the table the first %d.</p>\n",
             MAX_PLOTTED, MAX_LISTED);
}

bool lab_sweep_write_page(const lab_results *results, const sl_output *output, sl_error *error) {
  const lab_sweep_plan *plan = results->plan;
  layout plot;
  sl_output_file page;
  if (!lay_out(plan, &plot))
    return sl_fail_memory(error);
  const char *title = lab_printed(
      "A sweep of %s",
      plan->input_count > 1 ? lab_count(plan->input_count, "workload").text : plan->inputs[0].name);
  if (!lab_page_open(&page, output, title, error))
    return false;
  write_introduction(page.stream, results);
  lab_html_warnings(page.stream);
  const quantity *shown[SL_COUNT(quantities) + 1] = {0}, **last = shown;
  for (const quantity *what = quantities; what < quantities + SL_COUNT(quantities); what++)
    if (is_worth_showing(results, what))
      *last++ = what;
  if (lab_is_comparison(results))
    lab_comparison_write_html(page.stream, results);
  for (size_t input = 0; input < plan->input_count && input * plan->designs < MAX_PLOTTED; input++)
    write_plots(page.stream, results, &plot, input, shown);
  write_table(page.stream, results, shown);
  return lab_page_commit(&page, error);
}
