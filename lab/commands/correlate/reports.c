// The words and tables that the reports of a comparison share.
#include "lab/commands/correlate/reports.h"

#include <inttypes.h>
#include <math.h>

const char *const lab_match_phrases[] = {"not matched", "matched by name",
                                         "matched by a similar name",
                                         "matched by grid, block and order alone"};

static lab_text size_text(const char *what, const uint32_t xyz[3], uint64_t size) {
  if (xyz[1] > 1 || xyz[2] > 1)
    return lab_text_of(xyz[2] > 1 ? "%s %ux%ux%u" : "%s %ux%u", what, xyz[0], xyz[1], xyz[2]);
  return size ? lab_text_of("%s %" PRIu64, what, size) : (lab_text){""};
}

lab_text lab_shape_text(const sl_ncu_launch *launch) {
  lab_text grid = size_text("grid", launch->grid, launch->grid_size);
  lab_text block = size_text("block", launch->block, launch->block_size);
  return lab_text_of("%s%s%s", grid.text, *grid.text && *block.text ? ", " : "", block.text);
}

lab_text lab_kernel_text(const lab_comparison *comparison, const lab_kernel *kernel, size_t width) {
  return lab_text_of("#%td %s", kernel - comparison->kernels + 1,
                     lab_shortened(kernel->ours->partner->function, width).text);
}

lab_text lab_model_text(const lab_pair *pair) {
  const lab_model *model = &pair->model;
  return lab_text_of("%s at %g MHz (the %s's clock), %s mode, %s caches",
                     lab_shortened(model->config.name, 30).text, model->config.clock.sm_mhz,
                     pair->clock_source, model->fast ? "fast" : "timed",
                     model->warm_caches ? "warm" : "cold");
}

lab_text lab_launch_text(const sl_ncu_launch *launch) {
  return launch->invocations == 1
             ? lab_text_of("launch %" PRIu64, launch->id)
             : lab_text_of("mean of %" PRIu64 " launches", launch->invocations);
}

lab_text lab_metric_text(size_t metric, double value) {
  if (lab_metrics[metric].is_rate)
    return lab_text_of("%.1f%%", fmin(fmax(value, -1e9), 1e9));
  return value >= 100 && value < 1e18 ? lab_grouped((uint64_t)round(value))
                                      : lab_text_of("%.3g", value);
}

lab_text lab_error_text(size_t metric, double error, bool sign) {
  if (error == 0 || isnan(error))
    return lab_text_of(error == 0 ? "0" : "-");
  return lab_text_of(fabs(error) < 1e6 ? "%s%.1f%s" : "%s%.1e%s", sign && error > 0 ? "+" : "",
                     error, lab_metrics[metric].is_rate ? " pt" : "%");
}

lab_text lab_flag_text(const lab_kernel *kernel, size_t metric) {
  double percent = lab_impossible_percent(kernel->hardware, metric);
  if (percent > 1e6)
    return (lab_text){"impossible: more than the lookups"};
  return percent > 0 ? lab_text_of("impossible: %.1f%% of the lookups", percent) : (lab_text){""};
}

static void add_metric(lab_table *table, const char *heading, size_t metric) {
  const lab_metric *its = &lab_metrics[metric];
  LAB_CELLS(table, {"metric", table->format == LAB_HTML ? "metric" : heading, LAB_TEXT(its->name),
                    .shown = its->label, .tip = its->name, .width = 22});
}

static void add_error(lab_table *table, const char *key, const char *heading, size_t metric,
                      double error, bool sign) {
  const char *style = isnan(error)                      ? "faint"
                      : fabs(error) <= LAB_GOOD_PERCENT ? "good"
                      : fabs(error) <= LAB_FAIR_PERCENT ? "fair"
                                                        : "poor";
  LAB_CELLS(table, {key, heading, LAB_NUMBER(error), .width = 9, .style = style,
                    .shown = lab_error_text(metric, error, sign).text});
}

json_t *lab_report_values(const lab_kernel *kernel, lab_table table) {
  for (size_t i = 0; i < LAB_METRICS; i++) {
    double hardware = kernel->hardware[i], model = kernel->model[i];
    if (table.format == LAB_JSON ? isnan(hardware) : !lab_value_is_shown(kernel, i))
      continue;
    add_metric(&table, "", i);
    LAB_CELLS(&table,
              {"hardware", "hardware", LAB_NUMBER(hardware), .width = 13,
               .shown = lab_metric_text(i, hardware).text},
              {"model", "model", LAB_NUMBER(model), .width = 13,
               .shown = lab_metric_text(i, model).text});
    add_error(&table, "error_pct", "error", i, lab_error_of(kernel, i), true);
    lab_text flag = lab_flag_text(kernel, i);
    if (*flag.text && table.format == LAB_TABLE)
      flag = lab_text_of("! %s", flag.text);
    LAB_ROW(&table, {"impossible", LAB_FLAG(*flag.text)},
            {NULL, "", LAB_TEXT(flag.text), .style = "poor", .gap = 3});
  }
  return lab_table_end_keyed(&table, "metric");
}

static void add_worst_kernels(lab_table *table, const lab_comparison *comparison, size_t metric) {
  const lab_kernel *const *worst = comparison->agreement[metric].worst;
  lab_table list = {.format = LAB_JSON};
  const char *names = "";
  for (size_t i = 0; i < LAB_WORST_KERNELS && worst[i]; i++) {
    LAB_ROW(&list, {"kernel", LAB_COUNT((size_t)(worst[i] - comparison->kernels))},
            {"name", LAB_TEXT(worst[i]->ours->launch->name)},
            {"error_pct", LAB_NUMBER(lab_error_of(worst[i], metric))});
    size_t width = table->format == LAB_HTML ? 28 : 18;
    names = lab_joined(names, ", ", lab_kernel_text(comparison, worst[i], width).text);
  }
  LAB_CELLS(table, {"worst_kernels", LAB_NESTED(lab_table_end(&list))},
            {NULL, "worst kernels", LAB_TEXT(names), .style = "name"});
}

json_t *lab_report_agreement(const lab_comparison *comparison, lab_table table) {
  for (size_t i = 0; i < LAB_METRICS; i++) {
    const lab_agreement *its = &comparison->agreement[i];
    if (table.format == LAB_JSON ? !its->kernels : !its->is_shown)
      continue;
    add_metric(&table, "over all kernels", i);
    LAB_CELLS(
        &table,
        {"kernels", "kernels", LAB_COUNT(its->kernels), .is_omitted = table.format == LAB_TABLE},
        {"correlation", LAB_NUMBER(its->correlation)},
        {NULL, "correlation", LAB_DECIMAL(its->correlation, 4)});
    add_error(&table, "mean_error_pct", "mean error", i, its->mean_error, false);
    add_error(&table, "weighted_error_pct", "weighted", i, its->weighted_error, false);
    add_error(&table, "worst_error_pct", "worst", i, its->worst_error, false);
    add_worst_kernels(&table, comparison, i);
    lab_table_end_row(&table);
  }
  return lab_table_end_keyed(&table, "metric");
}
