// The report for scripts: one object, with a line for each kernel so that it can be streamed.
#include "lab/commands/run/report.h"
#include "tlm/util/demangle.h"

#include <inttypes.h>
#include <stdlib.h>

static json_t *rates_of(double l2_gbs, double dram_gbs) {
  return LAB_OBJECT({"l2", LAB_DECIMAL(l2_gbs, 0)}, {"dram", LAB_DECIMAL(dram_gbs, 0)});
}

static void begin(const lab_report *report) {
  const lab_model *model = report->simulation->model;
  const sl_config *config = &model->config;
  json_t *peaks = rates_of(sl_config_peak_l2_gbs(config), sl_config_peak_dram_gbs(config));
  json_t *head =
      LAB_OBJECT({"format", LAB_COUNT(1)}, {"gpu", LAB_TEXT(config->name)},
                 {"mode", LAB_TEXT(model->fast ? "fast" : "timed")},
                 {"cache_control", LAB_TEXT(model->warm_caches ? "none" : "all")},
                 {"sm_mhz", LAB_NUMBER(config->clock.sm_mhz)},
                 {"notice", LAB_TEXT(config->gpu.notice), .is_omitted = !*config->gpu.notice},
                 {"peak_gbs", LAB_NESTED(peaks)});
  lab_json_print("{", head, JSON_EMBED, ",\n \"kernels\": [");
}

static json_t *sectors_of(const uint64_t *requested) {
  return LAB_OBJECT({"global_load", LAB_COUNT(requested[SL_GLOBAL_LOAD])},
                    {"global_store", LAB_COUNT(requested[SL_GLOBAL_STORE])},
                    {"local_load", LAB_COUNT(requested[SL_LOCAL_LOAD])},
                    {"local_store", LAB_COUNT(requested[SL_LOCAL_STORE])},
                    {"atomic", LAB_COUNT(requested[SL_ATOMIC] + requested[SL_REDUCTION])});
}

static void add_counter(void *object, const char *name, uint64_t value) {
  LAB_JSON_ADD(object, {name, LAB_COUNT(value)});
}

static void print_kernel(const lab_report *report, const sl_kernel_result *kernel,
                         const sl_ncu_view *view) {
  const sl_config *config = &report->simulation->model->config;
  const sl_counters *counted = &kernel->counters;
  json_t *counters = json_object(), *metrics = json_object();
  sl_counters_visit(sl_counter_table, counted, add_counter, counters);
  sl_ncu_value values[SL_NCU_ALL_VALUES + SL_NCU_THROUGHPUTS];
  sl_ncu_all_values(view, values);
  sl_ncu_throughputs(view, config, values + SL_NCU_ALL_VALUES);
  for (size_t i = 0; i < SL_COUNT(values); i++)
    LAB_JSON_ADD(metrics, {values[i].name, LAB_NUMBER(values[i].value)});
  double keep = 0;
  bool has_keep = sl_ncu_hwkeep(view, &keep);
  json_t *rates = rates_of(lab_gbs(lab_l2_sectors(view), view->seconds),
                           lab_gbs(view->dram_reads + view->dram_writes, view->seconds));
  char *demangled = sl_demangle(kernel->launch.name);
  json_t *object = LAB_OBJECT(
      {"name", LAB_TEXT(kernel->launch.name)}, {"id", LAB_COUNT(kernel->launch.id)},
      {"demangled_name", LAB_TEXT(demangled ? demangled : kernel->launch.name)},
      {"grid", LAB_NESTED(lab_json_dimensions(kernel->launch.grid))},
      {"block", LAB_NESTED(lab_json_dimensions(kernel->launch.block))},
      {"cycles", LAB_COUNT(kernel->cycles), .is_missing = kernel->is_fast},
      {"warp_instructions", LAB_COUNT(counted->sm.instructions)},
      {"sectors", LAB_NESTED(sectors_of(counted->sm.requested))},
      {"hwkeep", LAB_DECIMAL(keep, 0), .is_missing = !has_keep},
      {"achieved_gbs", LAB_NESTED(rates), .is_missing = kernel->is_fast},
      {"flushed_sectors", LAB_COUNT(kernel->flushed_sectors)},
      {"slice_sectors", LAB_NESTED(lab_json_counts(counted->slice_sectors, config->slices))},
      {"channel_sectors",
       LAB_NESTED(lab_json_counts(counted->channel_sectors, sl_config_channels(config)))},
      {"ncu", LAB_NESTED(metrics)}, {"counters", LAB_NESTED(counters)});
  if (report->explanation)
    LAB_JSON_ADD(object, {"explain", LAB_NESTED(lab_explanation_json(report))});
  if (report->follows)
    LAB_JSON_ADD(object, {"follow", LAB_NESTED(lab_followed_json(&report->diagnosis->in_kernel,
                                                                 report->diagnosis->period_ps))});
  free(demangled);
  lab_json_print(report->kernels > 1 ? ",\n  " : "\n  ", object, 0, "");
}

static json_t *cosim_of(const lab_simulation *simulation, sl_block_role first,
                        sl_block_role second) {
  sl_cosim_report a = sl_cosim_report_of(simulation->core.cosim, first), b = {0};
  if (second != first)
    b = sl_cosim_report_of(simulation->core.cosim, second);
  return LAB_OBJECT({"mode", LAB_TEXT(sl_cosim_mode_name(a.mode > b.mode ? a.mode : b.mode))},
                    {"compared", LAB_COUNT(a.compared + b.compared)},
                    {"mismatches", LAB_COUNT(a.mismatches + b.mismatches)},
                    {"stayed_in_c", LAB_FLAG(a.stayed_in_c || b.stayed_in_c)});
}

static void end(const lab_report *report, const sl_error *outcome) {
  const lab_simulation *simulation = report->simulation;
  json_t *cosim = json_object();
  for (sl_block_role role = 0; role < SL_ROLES; role++) {
    if (role == SL_ROLE_L1_SET)
      json_object_set_new(cosim, "hash", cosim_of(simulation, SL_ROLE_L1_SET, SL_ROLE_L2_SET));
    if (role == SL_ROLE_L1_REPLACEMENT)
      json_object_set_new(cosim, "replacement", cosim_of(simulation, role, SL_ROLE_L2_REPLACEMENT));
    json_object_set_new(cosim, sl_block_role_name(role), cosim_of(simulation, role, role));
  }
  lab_json_print("],\n ", LAB_OBJECT({"cosim", LAB_NESTED(cosim)}), JSON_EMBED, ",\n ");
  if (report->explanation)
    lab_json_print("\"explain\": ", lab_breakdown_json(json_object(), &report->breakdown), 0,
                   ",\n ");
  if (report->follows)
    lab_json_print(
        "\"follow\": ", lab_followed_json(&report->diagnosis->in_run, report->diagnosis->period_ps),
        JSON_ENCODE_ANY, ",\n ");
  lab_json_print("", LAB_OBJECT(LAB_WARNINGS_CELL), JSON_EMBED, "");
  if (simulation->model->check_data)
    printf(",\n \"loads_checked\": %" PRIu64, sl_gpu_loads_checked(simulation->core.gpu));
  if (outcome->status != SL_OK)
    lab_json_print(",\n ", LAB_OBJECT({"error", LAB_TEXT(outcome->message)}), JSON_EMBED, "");
  puts("}");
}

const lab_report_format lab_json_report = {begin, print_kernel, end};
