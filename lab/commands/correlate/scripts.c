// The comparison for scripts and spreadsheets: JSON, and CSV.
#include "lab/commands/correlate/reports.h"

#include <math.h>

static const char *const match_words[] = {"unmatched", "name", "similar-name", "shape"};

static void add_launch(lab_table *table, const sl_ncu_launch *launch, ptrdiff_t pair) {
  LAB_CELLS(table, {"name", LAB_TEXT(launch->name)}, {"id", LAB_COUNT(launch->id)},
            {"launches", LAB_COUNT(launch->invocations)},
            {"grid", LAB_NESTED(lab_json_dimensions(launch->grid))},
            {"block", LAB_NESTED(lab_json_dimensions(launch->block))},
            {"pair", LAB_COUNT((size_t)pair)});
}

void lab_comparison_print_json(const lab_comparison *comparison) {
  const lab_table json = {.format = LAB_JSON};
  lab_table pairs = json, kernels = json, unmatched = json;
  for (size_t i = 0; i < comparison->pair_count; i++) {
    const lab_pair *pair = &comparison->pairs[i];
    const lab_model *model = &pair->model;
    LAB_ROW(&pairs, {"input", LAB_TEXT(pair->input)}, {"export", LAB_TEXT(pair->export_path)},
            {"gpu", LAB_TEXT(model->config.name)},
            {"sm_mhz", LAB_NUMBER(model->config.clock.sm_mhz)},
            {"sm_mhz_from", LAB_TEXT(pair->clock_source)},
            {"mode", LAB_TEXT(model->fast ? "fast" : "timed")},
            {"cache_control", LAB_TEXT(model->warm_caches ? "none" : "all")});
  }
  for (size_t i = 0; i < comparison->kernel_count; i++) {
    const lab_kernel *kernel = &comparison->kernels[i];
    const sl_ncu_launch *exported = kernel->ours->partner->launch;
    add_launch(&kernels, kernel->ours->launch, kernel->pair - comparison->pairs);
    LAB_ROW(&kernels, {"export_name", LAB_TEXT(exported->name)},
            {"export_id", LAB_COUNT(exported->id)},
            {"match", LAB_TEXT(match_words[kernel->ours->kind])},
            {"traffic_left_out", LAB_FLAG(kernel->pair->left_out)},
            {"metrics", LAB_NESTED(lab_report_values(kernel, json))});
  }
  for (size_t i = 0; i < comparison->unmatched_count; i++) {
    const lab_unmatched *alone = &comparison->unmatched[i];
    add_launch(&unmatched, alone->launch->launch, alone->pair - comparison->pairs);
    LAB_ROW(&unmatched, {"side", LAB_TEXT(alone->is_exported ? "export" : "input")});
  }
  LAB_PRINT_JSON({"pairs", LAB_NESTED(lab_table_end(&pairs))},
                 {"kernels", LAB_NESTED(lab_table_end(&kernels))},
                 {"unmatched", LAB_NESTED(lab_table_end(&unmatched))},
                 {"metrics", LAB_NESTED(lab_report_agreement(comparison, json))}, LAB_WARNINGS_CELL,
                 {"error", LAB_TEXT(comparison->failure), .is_omitted = !comparison->failure});
}

// An unmatched launch has only one side, and no kernel. The first row has the warnings.
static void add_csv_cells(lab_table *table, const lab_pair *pair, const lab_launch *ours,
                          const lab_launch *exported, const lab_kernel *kernel, size_t metric) {
  LAB_CELLS(table, {"input", LAB_TEXT(pair->input)},
            {"id", LAB_COUNT(ours ? ours->launch->id : 0), .is_missing = !ours},
            {"name", LAB_TEXT(ours ? ours->launch->name : NULL)},
            {"export", LAB_TEXT(pair->export_path)},
            {"export_id", LAB_COUNT(exported ? exported->launch->id : 0), .is_missing = !exported},
            {"export_name", LAB_TEXT(exported ? exported->launch->name : NULL)},
            {"match", LAB_TEXT(match_words[ours ? ours->kind : LAB_UNMATCHED])},
            {"metric", LAB_TEXT(kernel ? lab_metrics[metric].name : NULL)},
            {"hardware", LAB_NUMBER(kernel ? kernel->hardware[metric] : NAN)},
            {"model", LAB_NUMBER(kernel ? kernel->model[metric] : NAN)},
            {"error_pct", LAB_DECIMAL(kernel ? lab_error_of(kernel, metric) : NAN, 4)},
            {"impossible", LAB_FLAG(kernel && *lab_flag_text(kernel, metric).text),
             .is_missing = !kernel},
            {"traffic_left_out", LAB_FLAG(pair->left_out), .is_missing = !kernel},
            {"warnings", LAB_TEXT(table->rows ? "" : lab_joined_warnings(&lab_warnings))});
}

// A row for each kernel and metric, and for each unmatched launch.
void lab_comparison_print_csv(const lab_comparison *comparison) {
  lab_table table = {.format = LAB_CSV};
  add_csv_cells(&table, comparison->pairs, NULL, NULL, NULL, 0);
  lab_table_end_header(&table);
  for (size_t i = 0; i < comparison->kernel_count; i++) {
    const lab_kernel *kernel = &comparison->kernels[i];
    for (size_t metric = 0; metric < LAB_METRICS; metric++) {
      if (isnan(kernel->hardware[metric]))
        continue;
      add_csv_cells(&table, kernel->pair, kernel->ours, kernel->ours->partner, kernel, metric);
      lab_table_end_row(&table);
    }
  }
  for (size_t i = 0; i < comparison->unmatched_count; i++) {
    const lab_unmatched *alone = &comparison->unmatched[i];
    add_csv_cells(&table, alone->pair, alone->is_exported ? NULL : alone->launch,
                  alone->is_exported ? alone->launch : NULL, NULL, 0);
    lab_table_end_row(&table);
  }
  lab_table_end(&table);
}
