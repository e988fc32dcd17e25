// The comparison as an HTML page.
#include "lab/commands/correlate/reports.h"
#include "lab/report/html/plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { GOOD_PERCENT = 10, FAIR_PERCENT = 30, MAX_OPEN_KERNELS = 2 };

static const char *style_of(double error) {
  return isnan(error)                  ? "number faint"
         : fabs(error) <= GOOD_PERCENT ? "number good"
         : fabs(error) <= FAIR_PERCENT ? "number fair"
                                       : "number poor";
}

static size_t count_flags(const lab_kernel *kernel) {
  size_t count = 0;
  for (size_t metric = 0; metric < LAB_METRICS; metric++)
    count += lab_impossible_percent(kernel->hardware, metric) > 0;
  return count;
}

static void write_introduction(const lab_comparison *comparison, FILE *to) {
  size_t flags = 0;
  for (size_t i = 0; i < comparison->kernel_count; i++)
    flags += count_flags(&comparison->kernels[i]);
  lab_html(to,
           "<p>Kernels compared: <b>%zu</b>. Launches unmatched: <b>%zu</b>. Impossible hardware "
           "values: <b>%zu</b>. Accesses are counted in 32-byte sectors.</p>\n",
           comparison->kernel_count, comparison->unmatched_count, flags);
  if (comparison->failure)
    lab_html(to, "<div class=\"notice\"><p class=\"poor\">The run stopped early: %s</p></div>\n",
             comparison->failure);
  lab_html_warnings(to, &lab_warnings);
}

static void begin_metric_row(FILE *to, size_t metric) {
  lab_html_row(to);
  lab_html(to, "<td title=\"%s\">%s</td>", lab_metrics[metric].name, lab_metrics[metric].label);
}

static void write_agreement(const lab_comparison *comparison, FILE *to) {
  fputs("<h2>Agreement</h2>\n", to);
  lab_html_table_begin(to, (const char *const[]){"Metric", ">Kernels", ">Correlation",
                                                 ">Mean error", ">Weighted error", ">Worst error",
                                                 "Worst kernels", NULL});
  for (size_t metric = 0; metric < LAB_METRICS; metric++) {
    const lab_agreement *agreement = &comparison->agreement[metric];
    if (!agreement->is_shown)
      continue;
    begin_metric_row(to, metric);
    lab_html_cell(to, "number", lab_grouped(agreement->kernels).text);
    lab_html_cell(to, "number", lab_correlation_text(agreement->correlation).text);
    const double errors[] = {agreement->mean_error, agreement->weighted_error,
                             agreement->worst_error};
    for (size_t i = 0; i < SL_COUNT(errors); i++)
      lab_html_cell(to, style_of(errors[i]), lab_error_text(metric, errors[i], false).text);
    fputs("<td class=\"name\">", to);
    for (size_t i = 0; i < LAB_WORST_KERNELS && agreement->worst[i]; i++)
      lab_html(to, "%s%s", i ? ", " : "",
               lab_kernel_text(comparison, agreement->worst[i], 28).text);
    fputs("</td>", to);
  }
  lab_html_table_end(to);
  fputs("<p class=\"faint\">An error is relative to the hardware, and 100% where only the hardware "
        "has 0; for a hit rate it is in points. The weighted error is the sum of the differences "
        "over the hardware's sum. A correlation needs three kernels whose values vary. Metrics "
        "that are 0 on both sides are left out.</p>\n",
        to);
}

static bool write_plot(const lab_comparison *comparison, size_t metric, FILE *to) {
  sl_arena arena = {0};
  lab_scatter_point *points = sl_arena_alloc(&arena, comparison->kernel_count, sizeof *points);
  size_t count = 0;
  for (size_t i = 0; points && i < comparison->kernel_count; i++) {
    const lab_kernel *kernel = &comparison->kernels[i];
    double hardware = kernel->hardware[metric], model = kernel->model[metric];
    if (isnan(hardware))
      continue;
    lab_text flag = lab_flag_text(kernel, metric);
    const char *label =
        sl_arena_format(&arena, "%s\nhardware %s, model %s, error %s\n%s",
                        lab_kernel_text(comparison, kernel, 80).text,
                        lab_metric_text(metric, hardware).text, lab_metric_text(metric, model).text,
                        lab_error_text(metric, lab_error_of(kernel, metric), true).text, flag.text);
    points[count++] = (lab_scatter_point){hardware, model, label, *flag.text};
  }
  const lab_agreement *agreement = &comparison->agreement[metric];
  const char *subtitle = sl_arena_format(
      &arena, "mean error %s%s%s", lab_error_text(metric, agreement->mean_error, false).text,
      isnan(agreement->correlation) ? "" : ", correlation ",
      isnan(agreement->correlation) ? "" : lab_correlation_text(agreement->correlation).text);
  lab_plot_scatter(to, &(lab_plot_titles){lab_metrics[metric].label, subtitle, "hardware", "model"},
                   points, count, GOOD_PERCENT / 100.0);
  bool ok = !arena.failed;
  sl_arena_free(&arena);
  return ok;
}

static bool write_plots(const lab_comparison *comparison, FILE *to) {
  lab_html(to,
           "<h2>Kernel by kernel</h2>\n<p class=\"faint\">Each point is a kernel, and the band is "
           "%d%% either side of the hardware. A red ring is an impossible hardware value, such as "
           "more hits than lookups: ncu counts them in different replays.</p>\n"
           "<div class=\"plots\">\n",
           GOOD_PERCENT);
  bool ok = true;
  for (size_t metric = 0; ok && metric < LAB_METRICS; metric++)
    ok = !comparison->agreement[metric].is_shown || write_plot(comparison, metric, to);
  fputs("</div>\n", to);
  return ok;
}

static void write_launch(FILE *to, const char *side, const sl_ncu_launch *launch,
                         const char *file) {
  bool is_one = launch->invocations == 1;
  lab_html(to, "%s: <code>%s</code>, %s %" PRIu64 "%s of <code>%s</code><br>\n", side, launch->name,
           is_one ? "launch" : "the mean of", is_one ? launch->id : launch->invocations,
           is_one ? "" : " launches", file);
}

static void write_kernel(const lab_comparison *comparison, const lab_kernel *kernel, FILE *to) {
  const lab_launch *ours = kernel->ours;
  lab_html(to,
           "<details%s><summary><b class=\"name\">%s</b> <span class=\"faint\">%s, %s</span> "
           "<span class=\"poor\">%s%s%s</span></summary>\n<div class=\"table\"><p class=\"faint\">",
           comparison->kernel_count <= MAX_OPEN_KERNELS ? " open" : "",
           lab_kernel_text(comparison, kernel, 80).text, lab_shape_text(ours->launch).text,
           lab_match_phrases[ours->kind], count_flags(kernel) ? "has an impossible value" : "",
           count_flags(kernel) && kernel->pair->left_out ? "; " : "",
           kernel->pair->left_out ? "traffic is left out of this run" : "");
  write_launch(to, "Hardware", ours->partner->launch, kernel->pair->export_path);
  write_launch(to, "Model", ours->launch, kernel->pair->input);
  fputs("</p></div>\n", to);
  lab_html_table_begin(to,
                       (const char *const[]){"Metric", ">Hardware", ">Model", ">Error", "", NULL});
  for (size_t metric = 0; metric < LAB_METRICS; metric++) {
    if (!lab_value_is_shown(kernel, metric))
      continue;
    double error = lab_error_of(kernel, metric);
    begin_metric_row(to, metric);
    lab_html_cell(to, "number", lab_metric_text(metric, kernel->hardware[metric]).text);
    lab_html_cell(to, "number", lab_metric_text(metric, kernel->model[metric]).text);
    lab_html_cell(to, style_of(error), lab_error_text(metric, error, true).text);
    lab_html_cell(to, "poor", lab_flag_text(kernel, metric).text);
  }
  lab_html_table_end(to);
  fputs("</details>\n", to);
}

static void write_unmatched(const lab_comparison *comparison, FILE *to) {
  fputs("<h2>Unmatched launches</h2>\n", to);
  lab_html_table_begin(to, (const char *const[]){"Only in", ">Launch", "Kernel", "Size", NULL});
  for (size_t i = 0; i < comparison->unmatched_count; i++) {
    const lab_unmatched *alone = &comparison->unmatched[i];
    lab_html_row(to);
    lab_html_cell(to, "name", alone->is_exported ? alone->pair->export_path : alone->pair->input);
    lab_html_cell(to, "number", lab_grouped(alone->launch->launch->id).text);
    lab_html_cell(to, "name", alone->launch->launch->name);
    lab_html_cell(to, "", lab_shape_text(alone->launch->launch).text);
  }
  lab_html_table_end(to);
}

static void write_pairs(const lab_comparison *comparison, FILE *to) {
  fputs("<h2>Inputs</h2>\n", to);
  lab_html_table_begin(to, (const char *const[]){"Workload", "Export", "Model", NULL});
  for (size_t i = 0; i < comparison->pair_count; i++) {
    const lab_pair *pair = &comparison->pairs[i];
    lab_html_row(to);
    lab_html(to, "<td class=\"name\">%s", pair->input);
    for (size_t d = 0; d < pair->defines.count; d++)
      lab_html(to, " -D %s=%s", pair->defines.list[d].name, pair->defines.list[d].value);
    fputs("</td>", to);
    lab_html_cell(to, "name", pair->export_path);
    lab_html_cell(to, "", lab_model_text(pair).text);
  }
  lab_html_table_end(to);
}

bool lab_comparison_write_page(const lab_comparison *comparison, FILE *to, sl_error *error) {
  lab_html_begin(to, "The model against the hardware");
  write_introduction(comparison, to);
  write_agreement(comparison, to);
  if (!write_plots(comparison, to))
    return sl_fail_memory(error);
  fputs("<h2>Values</h2>\n", to);
  for (size_t i = 0; i < comparison->kernel_count; i++)
    write_kernel(comparison, &comparison->kernels[i], to);
  write_pairs(comparison, to);
  if (comparison->unmatched_count)
    write_unmatched(comparison, to);
  lab_html_end(to);
  return true;
}
