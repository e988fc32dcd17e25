// The comparison as an HTML page.
#include "lab/commands/correlate/reports.h"
#include "lab/report/html/plot.h"

#include <math.h>

enum { MAX_OPEN_KERNELS = 2 };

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
  lab_html_warnings(to);
}

static void write_agreement(const lab_comparison *comparison, FILE *to) {
  lab_report_agreement(comparison, (lab_table){LAB_HTML, to, .title = "Agreement"});
  fputs("<p class=\"faint\">An error is relative to the hardware, and 100% where only the hardware "
        "has 0; for a hit rate it is in points. The weighted error is the sum of the differences "
        "over the hardware's sum. A correlation needs three kernels whose values vary. Metrics "
        "that are 0 on both sides are left out.</p>\n",
        to);
}

static void write_plot(const lab_comparison *comparison, size_t metric, FILE *to) {
  lab_scatter_point *points =
      sl_arena_alloc(&lab_scratch, comparison->kernel_count, sizeof *points);
  size_t count = 0;
  for (size_t i = 0; points && i < comparison->kernel_count; i++) {
    const lab_kernel *kernel = &comparison->kernels[i];
    double hardware = kernel->hardware[metric], model = kernel->model[metric];
    if (isnan(hardware))
      continue;
    lab_text flag = lab_flag_text(kernel, metric);
    const char *label = lab_printed(
        "%s\nhardware %s, model %s, error %s\n%s", lab_kernel_text(comparison, kernel, 80).text,
        lab_metric_text(metric, hardware).text, lab_metric_text(metric, model).text,
        lab_error_text(metric, lab_error_of(kernel, metric), true).text, flag.text);
    points[count++] = (lab_scatter_point){hardware, model, label, *flag.text};
  }
  const lab_agreement *agreement = &comparison->agreement[metric];
  const char *subtitle = lab_printed(
      isnan(agreement->correlation) ? "mean error %s" : "mean error %s, correlation %.4f",
      lab_error_text(metric, agreement->mean_error, false).text, agreement->correlation);
  lab_plot_scatter(to, &(lab_plot_titles){lab_metrics[metric].label, subtitle, "hardware", "model"},
                   points, count, LAB_GOOD_PERCENT / 100.0);
  sl_arena_free(&lab_scratch);
}

static void write_plots(const lab_comparison *comparison, FILE *to) {
  lab_html(to,
           "<h2>Kernel by kernel</h2>\n<p class=\"faint\">Each point is a kernel, and the band is "
           "%d%% either side of the hardware. A red ring is an impossible hardware value, such as "
           "more hits than lookups: ncu counts them in different replays.</p>\n"
           "<div class=\"plots\">\n",
           LAB_GOOD_PERCENT);
  for (size_t metric = 0; metric < LAB_METRICS; metric++)
    if (comparison->agreement[metric].is_shown)
      write_plot(comparison, metric, to);
  fputs("</div>\n", to);
}

static void write_launch(FILE *to, const char *side, const sl_ncu_launch *launch,
                         const char *file) {
  lab_html(to, "%s: <code>%s</code>, %s of <code>%s</code><br>\n", side, launch->name,
           lab_launch_text(launch).text, file);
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
  lab_report_values(kernel, (lab_table){LAB_HTML, .to = to});
  fputs("</details>\n", to);
}

static void write_inputs(const lab_comparison *comparison, FILE *to) {
  lab_table pairs = {LAB_HTML, to, .title = "Inputs"};
  for (size_t i = 0; i < comparison->pair_count; i++) {
    const lab_pair *pair = &comparison->pairs[i];
    const char *input = pair->input;
    for (size_t d = 0; d < pair->defines.count; d++)
      input = lab_printed("%s -D %s=%s", input, pair->defines.list[d].name,
                          pair->defines.list[d].value);
    LAB_ROW(&pairs, {NULL, "workload", LAB_TEXT(input), .style = "name"},
            {NULL, "export", LAB_TEXT(pair->export_path), .style = "name"},
            {NULL, "model", LAB_TEXT(lab_model_text(pair).text)});
  }
  lab_table_end(&pairs);
  lab_table unmatched = {LAB_HTML, to, .title = "Unmatched launches"};
  for (size_t i = 0; i < comparison->unmatched_count; i++) {
    const lab_unmatched *alone = &comparison->unmatched[i];
    const sl_ncu_launch *launch = alone->launch->launch;
    const char *file = alone->is_exported ? alone->pair->export_path : alone->pair->input;
    LAB_ROW(&unmatched, {NULL, "only in", LAB_TEXT(file), .style = "name"},
            {NULL, "launch", LAB_COUNT(launch->id)},
            {NULL, "kernel", LAB_TEXT(launch->name), .style = "name"},
            {NULL, "size", LAB_TEXT(lab_shape_text(launch).text)});
  }
  lab_table_end(&unmatched);
}

bool lab_comparison_write_page(const lab_comparison *comparison, const char *path,
                               sl_error *error) {
  sl_output_file page;
  if (!lab_page_open(&page, &(sl_output){path, &sl_html_file, false},
                     "The model against the hardware", error))
    return false;
  write_introduction(comparison, page.stream);
  write_agreement(comparison, page.stream);
  write_plots(comparison, page.stream);
  fputs("<h2>Values</h2>\n", page.stream);
  for (size_t i = 0; i < comparison->kernel_count; i++)
    write_kernel(comparison, &comparison->kernels[i], page.stream);
  write_inputs(comparison, page.stream);
  return lab_page_commit(&page, error);
}
