// The report for people.
#include "lab/commands/run/report.h"

#include <inttypes.h>

static const char *warming(const lab_model *model) {
  static const char *const by_copy[] = {"L2 stays warm between kernels, and copies fill it",
                                        "L2 stays warm between kernels, and copies invalidate it",
                                        "L2 stays warm between kernels, and copies leave it alone"};
  return model->warm_caches ? by_copy[model->config.memory.copy]
                            : "each kernel starts with empty caches";
}

static bool begin(const lab_report *report, sl_error *error) {
  (void)error;
  const lab_model *model = report->simulation->model;
  const sl_config *config = &model->config;
  printf("%s: %u SM%s at %g MHz, %s mode; %s\n", config->name, config->sm.count,
         config->sm.count == 1 ? "" : "s", config->clock.sm_mhz, model->fast ? "fast" : "timed",
         warming(model));
  return true;
}

static void print_lookups(sl_ncu_lookups lookups) {
  printf(" %13s", lab_grouped(lookups.sectors).text);
  if (lookups.sectors)
    printf(" %6.1f%%", 100.0 * (double)lookups.hits / (double)lookups.sectors);
  else
    printf(" %7s", "-");
}

static void print_level(const char *name, sl_ncu_lookups reads, sl_ncu_lookups writes) {
  printf("  %-10s", name);
  print_lookups(reads);
  print_lookups(writes);
}

static void print_view(const lab_model *model, const sl_ncu_view *view, uint64_t flushed_sectors) {
  printf("  %-10s %13s %7s %13s %7s\n", "sectors", "read", "hits", "written", "hits");
  print_level("L1", view->l1_loads[SL_SPACE_GLOBAL], view->l1_stores[SL_SPACE_GLOBAL]);
  if (view->l1_loads[SL_SPACE_LOCAL].sectors || view->l1_stores[SL_SPACE_LOCAL].sectors) {
    putchar('\n');
    print_level("L1 local", view->l1_loads[SL_SPACE_LOCAL], view->l1_stores[SL_SPACE_LOCAL]);
  }
  putchar('\n');
  print_level("L2", view->l2_reads, view->l2_writes);
  double keep = 0;
  if (sl_ncu_hwkeep(view, &keep))
    printf("   HWKeep %.3f", keep);
  if (view->l2_atomics.sectors || view->l2_reductions.sectors) {
    putchar('\n');
    print_level("L2 atomic", view->l2_atomics, view->l2_reductions);
  }
  printf("\n  %-10s %13s %7s %13s", "DRAM", lab_grouped(view->dram_reads).text, "",
         lab_grouped(view->dram_writes).text);
  if (!model->fast)
    printf(" %7s   %.0f of %.0f GB/s", "",
           lab_gbs(view->dram_reads + view->dram_writes, view->seconds),
           sl_config_peak_dram_gbs(&model->config));
  if (flushed_sectors)
    printf("\n  %-10s %13s %7s %13s %7s   from L2 to DRAM between kernels", "flushed", "", "",
           lab_grouped(flushed_sectors).text, "");
  printf("\n  %s warp instructions", lab_grouped(view->instructions).text);
  if (!model->fast)
    printf(" in %s cycles (%.1f us)", lab_grouped(view->cycles).text, view->seconds * 1e6);
  putchar('\n');
}

static bool print_kernel(const lab_report *report, const sl_kernel_result *kernel,
                         const sl_ncu_view *view, sl_error *error) {
  (void)error;
  uint64_t blocks = sl_launch_blocks(&kernel->launch);
  uint32_t threads = sl_launch_threads(&kernel->launch);
  printf("\nkernel %" PRIu64 ": %s, %s block%s of %u thread%s\n", kernel->launch.id,
         lab_shortened(kernel->launch.name, 44).text, lab_grouped(blocks).text,
         blocks == 1 ? "" : "s", threads, threads == 1 ? "" : "s");
  print_view(report->simulation->model, view, kernel->flushed_sectors);
  if (report->explanation)
    lab_print_explanation(report, kernel);
  return true;
}

static void print_cosim(const lab_simulation *simulation) {
  const char *gap = "\n";
  for (unsigned role = 0; role < SL_ROLES; role++) {
    sl_cosim_report block = sl_cosim_report_of(simulation->core.cosim, (sl_block_role)role);
    if (!block.instances)
      continue;
    printf("%s%-13s %3" PRIu64 " in %s", gap, sl_block_role_name((sl_block_role)role),
           block.instances,
           block.mode == SL_COSIM_RTL ? "RTL, with the contract checked" : "lockstep");
    if (block.mode == SL_COSIM_LOCKSTEP)
      printf(": %s compared, %" PRIu64 " mismatch%s", lab_count(block.compared, "evaluation").text,
             block.mismatches, block.mismatches == 1 ? "" : "es");
    putchar('\n');
    gap = "";
  }
}

static bool end(const lab_report *report, const sl_error *outcome, sl_error *error) {
  (void)error;
  const lab_simulation *simulation = report->simulation;
  if (report->kernels > 1) {
    printf("\n%s %" PRIu64 " kernels\n", outcome->status == SL_OK ? "all" : "the first",
           report->kernels);
    print_view(simulation->model, &report->total, report->flushed_sectors);
  }
  print_cosim(simulation);
  if (simulation->model->check_data && outcome->status == SL_OK)
    printf("\ndata check passed: %s, and the final memory\n",
           lab_count(sl_gpu_loads_checked(simulation->core.gpu), "load").text);
  return true;
}

const lab_report_format lab_table_report = {begin, print_kernel, end};
