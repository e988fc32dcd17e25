// The report for scripts: one object, with a line for each kernel so that it can be streamed.
#include "lab/cli/outcome.h"
#include "lab/commands/run/report.h"

static json_t *integer(uint64_t value) {
  return json_integer((json_int_t)value);
}

static bool print_field(const char *before, const char *name, json_t *value, sl_error *error) {
  printf("%s\"%s\": ", before, name);
  return lab_json_write(stdout, value, false, error);
}

static bool begin(const lab_report *report, sl_error *error) {
  const lab_model *model = report->simulation->model;
  const sl_config *config = &model->config;
  json_t *peaks = json_pack("{sfsf}", "l2", sl_config_peak_l2_gbs(config), "dram",
                            sl_config_peak_dram_gbs(config));
  bool ok =
      print_field("{", "format", json_integer(1), error) &&
      print_field(", ", "gpu", lab_json_text(config->name), error) &&
      print_field(", ", "mode", json_string(model->fast ? "fast" : "timed"), error) &&
      print_field(", ", "cache_control", json_string(model->warm_caches ? "none" : "all"), error) &&
      print_field(", ", "sm_mhz", lab_json_number(config->clock.sm_mhz), error) &&
      (!*config->gpu.notice ||
       print_field(", ", "notice", lab_json_text(config->gpu.notice), error)) &&
      print_field(", ", "peak_gbs", json_incref(peaks), error);
  json_decref(peaks);
  fputs(",\n \"kernels\": [", stdout);
  return ok;
}

static json_t *array_of(const uint64_t *values, size_t count) {
  json_t *array = json_array();
  for (size_t i = 0; i < count; i++)
    json_array_append_new(array, integer(values[i]));
  return array;
}

static json_t *dimensions(const uint32_t xyz[3]) {
  return array_of((const uint64_t[]){xyz[0], xyz[1], xyz[2]}, 3);
}

static json_t *sectors_of(const sl_counters *counters) {
  const uint64_t *requested = counters->sm.requested;
  return json_pack("{sososososo}", "global_load", integer(requested[SL_GLOBAL_LOAD]),
                   "global_store", integer(requested[SL_GLOBAL_STORE]), "local_load",
                   integer(requested[SL_LOCAL_LOAD]), "local_store",
                   integer(requested[SL_LOCAL_STORE]), "atomic",
                   integer(requested[SL_ATOMIC] + requested[SL_REDUCTION]));
}

static json_t *metrics_of(const sl_ncu_view *view) {
  sl_ncu_value values[SL_NCU_VALUES];
  sl_ncu_values(view, values);
  json_t *metrics = json_object();
  for (size_t i = 0; i < SL_NCU_VALUES; i++)
    json_object_set_new(metrics, values[i].name, lab_json_number(values[i].value));
  return metrics;
}

static void add_counter(void *object, const char *name, uint64_t value) {
  json_object_set_new(object, name, integer(value));
}

static json_t *explanation_of(const lab_explanation *explanation) {
  json_t *latencies = json_array(), *waits = json_object(), *instructions = json_array();
  for (size_t i = 0; i < explanation->latency_count; i++) {
    lab_latency latency = explanation->latencies[i];
    json_array_append_new(latencies,
                          array_of((const uint64_t[]){latency.cycles, latency.loads}, 2));
  }
  for (size_t i = 0; i < explanation->place_count; i++) {
    const lab_place *place = &explanation->places[i];
    json_object_set_new(waits, place->name,
                        json_pack("{soso}", "requests", integer(place->requests), "cycles",
                                  integer(place->waited_cycles)));
  }
  for (size_t i = 0; i < explanation->top_count; i++) {
    const lab_instruction *top = &explanation->top[i];
    json_array_append_new(instructions, json_pack("{sosososo}", "pc", integer(top->pc),
                                                  "l1_sectors", integer(top->l1_sectors),
                                                  "l2_sectors", integer(top->l2_sectors),
                                                  "dram_sectors", integer(top->dram_sectors)));
  }
  return json_pack("{sososo}", "load_latency_cycles", latencies, "waits", waits, "instructions",
                   instructions);
}

static bool print_kernel(const lab_report *report, const sl_kernel_result *kernel,
                         const sl_ncu_view *view, sl_error *error) {
  const sl_config *config = &report->simulation->model->config;
  json_t *counters = json_object();
  sl_counters_visit(sl_counter_table, &kernel->counters, add_counter, counters);
  double keep = 0;
  const struct {
    const char *name;
    json_t *value;
  } fields[] = {
      {"name", lab_json_text(kernel->launch.name)},
      {"id", integer(kernel->launch.id)},
      {"grid", dimensions(kernel->launch.grid)},
      {"block", dimensions(kernel->launch.block)},
      {"cycles", kernel->is_fast ? json_null() : integer(kernel->cycles)},
      {"warp_instructions", integer(kernel->counters.sm.instructions)},
      {"sectors", sectors_of(&kernel->counters)},
      {"hwkeep", sl_ncu_hwkeep(view, &keep) ? json_real(keep) : json_null()},
      {"achieved_gbs",
       report->simulation->model->fast
           ? json_null()
           : json_pack("{sfsf}", "l2", lab_gbs(lab_l2_sectors(view), view->seconds), "dram",
                       lab_gbs(view->dram_reads + view->dram_writes, view->seconds))},
      {"flushed_sectors", integer(kernel->flushed_sectors)},
      {"slice_sectors", array_of(kernel->counters.slice_sectors, config->slices)},
      {"channel_sectors", array_of(kernel->counters.channel_sectors, sl_config_channels(config))},
      {"ncu", metrics_of(view)},
      {"counters", counters},
  };
  json_t *object = json_object();
  int failures = 0;
  for (size_t i = 0; i < SL_COUNT(fields); i++)
    failures |= json_object_set_new(object, fields[i].name, fields[i].value);
  if (report->explanation)
    failures |= json_object_set_new(object, "explain", explanation_of(report->explanation));
  fputs(report->kernels > 1 ? ",\n  " : "\n  ", stdout);
  return lab_json_write(stdout, object, false, error) && (!failures || sl_fail_memory(error));
}

static json_t *cosim_of(const lab_simulation *simulation, sl_block_role first,
                        sl_block_role second) {
  sl_cosim_report a = sl_cosim_report_of(simulation->core.cosim, first), b = {0};
  if (second != first)
    b = sl_cosim_report_of(simulation->core.cosim, second);
  return json_pack("{sssososb}", "mode", sl_cosim_mode_name(a.mode > b.mode ? a.mode : b.mode),
                   "compared", integer(a.compared + b.compared), "mismatches",
                   integer(a.mismatches + b.mismatches), "stayed_in_c",
                   a.stayed_in_c || b.stayed_in_c);
}

static bool end(const lab_report *report, const sl_error *outcome, sl_error *error) {
  const lab_simulation *simulation = report->simulation;
  json_t *cosim = json_object();
  for (sl_block_role role = 0; role < SL_ROLES; role++) {
    if (role == SL_ROLE_L1_SET)
      json_object_set_new(cosim, "hash", cosim_of(simulation, SL_ROLE_L1_SET, SL_ROLE_L2_SET));
    json_object_set_new(cosim, sl_block_role_name(role), cosim_of(simulation, role, role));
  }
  bool ok = print_field("],\n ", "cosim", cosim, error) &&
            print_field(",\n ", "warnings", lab_json_warnings(&lab_warnings), error) &&
            (!simulation->model->check_data ||
             print_field(",\n ", "loads_checked",
                         integer(sl_gpu_loads_checked(simulation->core.gpu)), error)) &&
            (outcome->status == SL_OK ||
             print_field(",\n ", "error", lab_json_text(outcome->message), error));
  puts("}");
  return ok;
}

const lab_report_format lab_json_report = {begin, print_kernel, end};
