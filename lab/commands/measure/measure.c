// sectorlab measure: the model's latencies and bandwidths, found as one would on hardware.
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/commands/commands.h"
#include "lab/commands/measure/experiments.h"

#include <inttypes.h>

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default) or json", lab_take_table_or_json, 0},
    {0},
};

static void print_latency(const sl_config *config, const char *what, uint64_t cycles) {
  printf("  %-26s %7" PRIu64 " %8.1f\n", what, cycles, (double)cycles * 1e3 / config->clock.sm_mhz);
}

static void print_table(const sl_config *config, const lab_measurements *found) {
  printf("%s at %g MHz\n\n%-28s %7s %8s\n", config->name, config->clock.sm_mhz,
         "latency, by pointer chase", "cycles", "ns");
  print_latency(config, "L1 hit", found->l1_cycles);
  print_latency(config, "L2 hit", found->l2_cycles);
  print_latency(config, "DRAM", found->dram_cycles);
  if (config->tlb.entries)
    print_latency(config, "DRAM with a TLB miss", found->dram_tlb_miss_cycles);
  printf("  %.1f%% of DRAM reads met a refresh\n  with every SM chasing, L2 hits peak at",
         100 * found->refresh_share);
  for (size_t i = 0; i < found->peak_count; i++)
    printf("%s %" PRIu64 " (%.0f%%)", i ? "," : "", found->peaks[i].cycles,
           100 * found->peaks[i].share);
  printf("\n\n%-28s %7s %8s\n", "bandwidth, by streaming", "GB/s", "peak");
  printf("  %-26s %7.0f %8.0f\n", "L2, reading", found->l2_gbs, sl_config_peak_l2_gbs(config));
  printf("  %-26s %7.0f %8.0f\n", "DRAM, copying", found->dram_gbs,
         sl_config_peak_dram_gbs(config));
  printf("\n%-20s %15s\n", "L2 slices in use", "million loads/s");
  for (size_t i = 0; i < found->slice_point_count; i++)
    printf("  %-18u %15s\n", found->by_slices[i].slices,
           lab_grouped((uint64_t)(found->by_slices[i].loads_per_second / 1e6)).text);
}

static json_t *as_json(const sl_config *config, const lab_measurements *found) {
  json_t *peaks = json_array(), *by_slices = json_array();
  for (size_t i = 0; i < found->peak_count; i++)
    json_array_append_new(peaks, json_pack("{sIsf}", "cycles", (json_int_t)found->peaks[i].cycles,
                                           "share", found->peaks[i].share));
  for (size_t i = 0; i < found->slice_point_count; i++)
    json_array_append_new(by_slices,
                          json_pack("{sisf}", "slices", (int)found->by_slices[i].slices,
                                    "loads_per_second", found->by_slices[i].loads_per_second));
  return json_pack(
      "{si so s{sIsIsIsI} s{sfsf} s{sfsf} sf so so so}", "format", 1, "gpu",
      lab_json_text(config->name), "latency_cycles", "l1", (json_int_t)found->l1_cycles, "l2",
      (json_int_t)found->l2_cycles, "dram", (json_int_t)found->dram_cycles, "dram_tlb_miss",
      (json_int_t)found->dram_tlb_miss_cycles, "bandwidth_gbs", "l2", found->l2_gbs, "dram",
      found->dram_gbs, "peak_gbs", "l2", sl_config_peak_l2_gbs(config), "dram",
      sl_config_peak_dram_gbs(config), "refresh_share", found->refresh_share, "l2_latency_peaks",
      peaks, "l2_by_slices", by_slices, "warnings", lab_json_warnings(&lab_warnings));
}

static bool measure(lab_arguments *arguments, sl_error *error) {
  lab_format format = LAB_TABLE;
  lab_model_options options = {.cache_control = LAB_CACHES_WARM};
  const lab_option_group groups[] = {
      {"GPU", lab_gpu_options, &options}, {"Output", output_options, &format}, {0}};
  lab_model model;
  lab_measurements found;
  if (!lab_parse_arguments(arguments, groups, error) || !lab_model_load(&model, &options, error) ||
      !lab_measure(&model, &found, error))
    return false;
  if (format == LAB_JSON)
    return lab_json_write(stdout, as_json(&model.config, &found), true, error);
  print_table(&model.config, &found);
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
