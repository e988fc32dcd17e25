// The comparison for scripts.
#include "lab/commands/correlate/reports.h"

#include <math.h>

static json_t *pair_of(const lab_pair *pair) {
  const lab_model *model = &pair->model;
  return json_pack("{sosososossssss}", "input", lab_json_text(pair->input), "export",
                   lab_json_text(pair->export_path), "gpu", lab_json_text(model->config.name),
                   "sm_mhz", lab_json_number(model->config.clock.sm_mhz), "sm_mhz_from",
                   pair->clock_source, "mode", model->fast ? "fast" : "timed", "cache_control",
                   model->warm_caches ? "none" : "all");
}

json_t *lab_json_dimensions(const uint32_t xyz[3]) {
  if (!xyz[0])
    return json_null();
  return json_pack("[III]", (json_int_t)xyz[0], (json_int_t)xyz[1], (json_int_t)xyz[2]);
}

static json_t *launch_of(const lab_comparison *comparison, const lab_pair *pair,
                         const sl_ncu_launch *launch) {
  return json_pack("{sosIsIsososI}", "name", lab_json_text(launch->name), "id",
                   (json_int_t)launch->id, "launches", (json_int_t)launch->invocations, "grid",
                   lab_json_dimensions(launch->grid), "block", lab_json_dimensions(launch->block),
                   "pair", (json_int_t)(pair - comparison->pairs));
}

static json_t *kernel_of(const lab_comparison *comparison, const lab_kernel *kernel) {
  json_t *metrics = json_object();
  for (size_t i = 0; i < LAB_METRICS; i++)
    if (!isnan(kernel->hardware[i]))
      json_object_set_new(metrics, lab_metrics[i].name,
                          json_pack("{sosososb}", "hardware", lab_json_number(kernel->hardware[i]),
                                    "model", lab_json_number(kernel->model[i]), "error_pct",
                                    lab_json_number(lab_error_of(kernel, i)), "impossible",
                                    lab_impossible_percent(kernel->hardware, i) > 0));
  const sl_ncu_launch *exported = kernel->ours->partner->launch;
  json_t *object = launch_of(comparison, kernel->pair, kernel->ours->launch);
  json_object_update_new(
      object, json_pack("{sosIsssbso}", "export_name", lab_json_text(exported->name), "export_id",
                        (json_int_t)exported->id, "match", lab_match_words[kernel->ours->kind],
                        "traffic_left_out", kernel->pair->left_out != NULL, "metrics", metrics));
  return object;
}

static json_t *agreement_of(const lab_comparison *comparison, size_t metric) {
  const lab_agreement *agreement = &comparison->agreement[metric];
  json_t *worst = json_array();
  for (size_t i = 0; i < LAB_WORST_KERNELS && agreement->worst[i]; i++) {
    const lab_kernel *kernel = agreement->worst[i];
    json_array_append_new(worst, json_pack("{sIsoso}", "kernel",
                                           (json_int_t)(kernel - comparison->kernels), "name",
                                           lab_json_text(kernel->ours->launch->name), "error_pct",
                                           lab_json_number(lab_error_of(kernel, metric))));
  }
  return json_pack("{sIsososososo}", "kernels", (json_int_t)agreement->kernels, "correlation",
                   lab_json_number(agreement->correlation), "mean_error_pct",
                   lab_json_number(agreement->mean_error), "weighted_error_pct",
                   lab_json_number(agreement->weighted_error), "worst_error_pct",
                   lab_json_number(agreement->worst_error), "worst_kernels", worst);
}

bool lab_comparison_print_json(const lab_comparison *comparison, sl_error *error) {
  json_t *pairs = json_array(), *kernels = json_array(), *unmatched = json_array();
  json_t *metrics = json_object();
  for (size_t i = 0; i < comparison->pair_count; i++)
    json_array_append_new(pairs, pair_of(&comparison->pairs[i]));
  for (size_t i = 0; i < comparison->kernel_count; i++)
    json_array_append_new(kernels, kernel_of(comparison, &comparison->kernels[i]));
  for (size_t i = 0; i < comparison->unmatched_count; i++) {
    const lab_unmatched *alone = &comparison->unmatched[i];
    json_t *launch = launch_of(comparison, alone->pair, alone->launch->launch);
    json_object_set_new(launch, "side", json_string(alone->is_exported ? "export" : "input"));
    json_array_append_new(unmatched, launch);
  }
  for (size_t i = 0; i < LAB_METRICS; i++)
    if (comparison->agreement[i].kernels)
      json_object_set_new(metrics, lab_metrics[i].name, agreement_of(comparison, i));
  json_t *whole =
      json_pack("{sisososososo}", "format", 1, "pairs", pairs, "kernels", kernels, "unmatched",
                unmatched, "metrics", metrics, "warnings", lab_json_warnings(&lab_warnings));
  if (comparison->failure)
    json_object_set_new(whole, "error", lab_json_text(comparison->failure));
  return lab_json_write(stdout, whole, true, error);
}
