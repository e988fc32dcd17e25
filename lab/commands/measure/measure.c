// sectorlab measure: the model's latencies and bandwidths, found as one would on hardware.
#include "lab/cli/outcome.h"
#include "lab/commands/commands.h"
#include "lab/commands/measure/experiments.h"

#include <inttypes.h>

static void add_latency(lab_table *table, const sl_config *config, const char *what,
                        uint64_t cycles) {
  LAB_ROW(table, {NULL, "latency, by pointer chase", LAB_TEXT(what), .width = 26},
          {NULL, "cycles", LAB_COUNT(cycles)},
          {NULL, "ns", LAB_DECIMAL((double)cycles * 1e3 / config->clock.sm_mhz, 1), .width = 7});
}

static void add_bandwidth(lab_table *table, const char *what, double gbs, double peak_gbs) {
  LAB_ROW(table, {NULL, "bandwidth, by streaming", LAB_TEXT(what), .width = 26},
          {NULL, "GB/s", LAB_DECIMAL(gbs, 0), .width = 6},
          {NULL, "peak", LAB_DECIMAL(peak_gbs, 0), .width = 7});
}

static json_t *report_slices(const lab_measurements *found, lab_format format) {
  lab_table table = {format, .title = "", .indent = 2};
  for (size_t i = 0; i < found->slice_point_count; i++) {
    lab_slice_point point = found->by_slices[i];
    LAB_ROW(&table, {"slices", "L2 slices in use", LAB_COUNT(point.slices)},
            {"loads_per_second", LAB_DECIMAL(point.loads_per_second, 0)},
            {NULL, "million loads/s", LAB_COUNT((uint64_t)(point.loads_per_second / 1e6)),
             .width = 18});
  }
  return lab_table_end(&table);
}

static json_t *report_atomics(const lab_measurements *found, lab_format format) {
  lab_table table = {format, .title = "", .indent = 2};
  for (size_t i = 0; i < LAB_CONTENTION_POINTS; i++)
    LAB_ROW(&table, {"lanes", "lanes of an atomic on a word", LAB_COUNT(UINT64_C(1) << i)},
            {"shared_cycles", "shared, cycles", LAB_COUNT(found->shared_atomic_cycles[i])},
            {"global_cycles", "global, cycles", LAB_COUNT(found->global_atomic_cycles[i])});
  return lab_table_end(&table);
}

static void print_table(const sl_config *config, const lab_measurements *found) {
  printf("%s at %g MHz\n", config->name, config->clock.sm_mhz);
  lab_table latencies = {.title = "", .indent = 2}, bandwidths = latencies;
  add_latency(&latencies, config, "shared memory", found->shared_cycles);
  add_latency(&latencies, config, "constant, near cache", found->constant_cycles[0]);
  add_latency(&latencies, config, "constant, far cache", found->constant_cycles[1]);
  add_latency(&latencies, config, "constant, from L2", found->constant_cycles[2]);
  add_latency(&latencies, config, "L1 hit", found->l1_cycles);
  add_latency(&latencies, config, "L2 hit", found->l2_cycles);
  add_latency(&latencies, config, "DRAM", found->dram_cycles);
  if (config->tlb.entries)
    add_latency(&latencies, config, "DRAM with a TLB miss", found->dram_tlb_miss_cycles);
  lab_table_end(&latencies);
  printf("  %.1f%% of DRAM reads met a refresh\n  with every SM chasing, L2 hits peak at",
         100 * found->refresh_share);
  for (size_t i = 0; i < found->peak_count; i++)
    printf("%s %" PRIu64 " (%.0f%%)", i ? "," : "", found->peaks[i].cycles,
           100 * found->peaks[i].share);
  putchar('\n');
  add_bandwidth(&bandwidths, "L2, reading", found->l2_gbs, sl_config_peak_l2_gbs(config));
  add_bandwidth(&bandwidths, "DRAM, copying", found->dram_gbs, sl_config_peak_dram_gbs(config));
  lab_table_end(&bandwidths);
  report_slices(found, LAB_TABLE);
  report_atomics(found, LAB_TABLE);
}

static void print_json(const sl_config *config, const lab_measurements *found) {
  lab_table peaks = {.format = LAB_JSON};
  for (size_t i = 0; i < found->peak_count; i++)
    LAB_ROW(&peaks, {"cycles", LAB_COUNT(found->peaks[i].cycles)},
            {"share", LAB_DECIMAL(found->peaks[i].share, 0)});
  json_t *latencies =
      LAB_OBJECT({"l1", LAB_COUNT(found->l1_cycles)}, {"l2", LAB_COUNT(found->l2_cycles)},
                 {"dram", LAB_COUNT(found->dram_cycles)},
                 {"dram_tlb_miss", LAB_COUNT(found->dram_tlb_miss_cycles)},
                 {"shared", LAB_COUNT(found->shared_cycles)},
                 {"constant_near", LAB_COUNT(found->constant_cycles[0])},
                 {"constant_far", LAB_COUNT(found->constant_cycles[1])},
                 {"constant_l2", LAB_COUNT(found->constant_cycles[2])});
  json_t *achieved = json_pack("{sfsf}", "l2", found->l2_gbs, "dram", found->dram_gbs);
  json_t *peak = json_pack("{sfsf}", "l2", sl_config_peak_l2_gbs(config), "dram",
                           sl_config_peak_dram_gbs(config));
  LAB_PRINT_JSON({"gpu", LAB_TEXT(config->name)}, {"latency_cycles", LAB_NESTED(latencies)},
                 {"bandwidth_gbs", LAB_NESTED(achieved)}, {"peak_gbs", LAB_NESTED(peak)},
                 {"refresh_share", LAB_DECIMAL(found->refresh_share, 0)},
                 {"l2_latency_peaks", LAB_NESTED(lab_table_end(&peaks))},
                 {"l2_by_slices", LAB_NESTED(report_slices(found, LAB_JSON))},
                 {"atomics", LAB_NESTED(report_atomics(found, LAB_JSON))}, LAB_WARNINGS_CELL);
}

static bool measure(lab_arguments *arguments, sl_error *error) {
  lab_format format = LAB_TABLE;
  lab_model_options options = {.cache_control = LAB_CACHES_WARM};
  lab_measured gpu = {0};
  const lab_option_group groups[] = {{"GPU", lab_gpu_options, &options},
                                     {"Verilog", sl_cosim_options, &gpu.rtl},
                                     {"Output", lab_format_options, &format},
                                     {0}};
  lab_measurements found;
  if (!lab_parse_arguments(arguments, groups, error) ||
      !lab_model_load(&gpu.model, &options, error) || !lab_measure(&gpu, &found, error))
    return false;
  (format == LAB_JSON ? print_json : print_table)(&gpu.model.config, &found);
  return true;
}

const lab_command lab_measure_command = {
    .name = "measure",
    .summary = "find a GPU's latencies and bandwidths by running microbenchmarks through the model",
    .operands = "",
    .details = "Example:\n"
               "  sectorlab measure --gpu rtx4090\n",
    .main = measure,
};
