// The report for people.
#include "lab/commands/run/report.h"

#include <inttypes.h>

enum { LONG_LIST_KERNELS = 4 }; // so many no longer fit a screen

static const char *warming(const lab_model *model) {
  static const char *const by_copy[] = {"L2 stays warm between kernels, and copies fill it",
                                        "L2 stays warm between kernels, and copies invalidate it",
                                        "L2 stays warm between kernels, and copies leave it alone"};
  return model->warm_caches ? by_copy[model->config.memory.copy]
                            : "each kernel starts with empty caches";
}

static void begin(const lab_report *report) {
  const lab_model *model = report->simulation->model;
  const sl_config *config = &model->config;
  printf("%s: %u SM%s at %g MHz, %s mode; %s\n", config->name, config->sm.count,
         config->sm.count == 1 ? "" : "s", config->clock.sm_mhz, model->fast ? "fast" : "timed",
         warming(model));
}

// A hit rate without lookups is NaN. With fixed widths, the tables of all kernels line up.
static void add_cache(lab_table *table, const char *name, sl_ncu_lookups reads,
                      sl_ncu_lookups writes, const char *note) {
  LAB_ROW(
      table, {NULL, "sectors", LAB_TEXT(name), .width = 10},
      {NULL, "read", LAB_COUNT(reads.sectors), .width = 12},
      {NULL, "hits", LAB_PERCENT(100 * (double)reads.hits / (double)reads.sectors), .width = 6},
      {NULL, "written", LAB_COUNT(writes.sectors), .width = 12},
      {NULL, "hits", LAB_PERCENT(100 * (double)writes.hits / (double)writes.sectors), .width = 6},
      {NULL, "", LAB_TEXT(note), .gap = 3});
}

static void add_dram(lab_table *table, const char *name, const uint64_t *reads, uint64_t writes,
                     const char *note) {
  const lab_cell blank = {NULL, "", LAB_TEXT("")};
  LAB_ROW(table, {NULL, "", LAB_TEXT(name)},
          reads ? (lab_cell){NULL, "", LAB_COUNT(*reads)} : blank, blank,
          {NULL, "", LAB_COUNT(writes)}, blank, {NULL, "", LAB_TEXT(note), .gap = 3});
}

static void print_view(const lab_model *model, const sl_ncu_view *view, uint64_t flushed_sectors) {
  lab_table table = {.heading_indent = 2, .indent = 2};
  const sl_ncu_lookups *loads = view->l1_loads, *stores = view->l1_stores;
  add_cache(&table, "L1", loads[SL_SPACE_GLOBAL], stores[SL_SPACE_GLOBAL], "");
  if (loads[SL_SPACE_LOCAL].sectors || stores[SL_SPACE_LOCAL].sectors)
    add_cache(&table, "L1 local", loads[SL_SPACE_LOCAL], stores[SL_SPACE_LOCAL], "");
  double keep = 0;
  add_cache(&table, "L2", view->l2_reads, view->l2_writes,
            sl_ncu_hwkeep(view, &keep) ? lab_text_of("HWKeep %.3f", keep).text : "");
  if (view->l2_atomics.sectors || view->l2_reductions.sectors)
    add_cache(&table, "L2 atomic", view->l2_atomics, view->l2_reductions, "");
  lab_text rate =
      lab_text_of("%.0f of %.0f GB/s", lab_gbs(view->dram_reads + view->dram_writes, view->seconds),
                  sl_config_peak_dram_gbs(&model->config));
  add_dram(&table, "DRAM", &view->dram_reads, view->dram_writes, model->fast ? "" : rate.text);
  if (flushed_sectors)
    add_dram(&table, "flushed", NULL, flushed_sectors, "from L2 to DRAM between kernels");
  lab_table_end(&table);
  printf("  %s warp instructions", lab_grouped(view->instructions).text);
  if (!model->fast)
    printf(" in %s cycles (%.1f us)", lab_grouped(view->cycles).text, view->seconds * 1e6);
  putchar('\n');
}

static void print_kernel(const lab_report *report, const sl_kernel_result *kernel,
                         const sl_ncu_view *view) {
  uint32_t threads = sl_launch_threads(&kernel->launch);
  printf("\nkernel %" PRIu64 ": %s, %s of %u thread%s\n", kernel->launch.id,
         lab_kernel_name(kernel->launch.name, 56).text,
         lab_count(sl_launch_blocks(&kernel->launch), "block").text, threads,
         threads == 1 ? "" : "s");
  print_view(report->simulation->model, view, kernel->flushed_sectors);
  if (report->explanation)
    lab_print_explanation(report, kernel);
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

static void end(const lab_report *report, const sl_error *outcome) {
  const lab_simulation *simulation = report->simulation;
  if (report->kernels > 1) {
    printf("\n%s %" PRIu64 " kernels\n", outcome->status == SL_OK ? "all" : "the first",
           report->kernels);
    print_view(simulation->model, &report->total, report->flushed_sectors);
    lab_print_breakdown(&report->breakdown, NULL);
  }
  if (report->kernels >= LONG_LIST_KERNELS)
    lab_summary_print(&report->summary);
  if (report->follows)
    lab_print_followed(&report->diagnosis->in_run, report->diagnosis->period_ps);
  print_cosim(simulation);
  if (simulation->model->check_data && outcome->status == SL_OK)
    printf("\ndata check passed: %s, and the final memory\n",
           lab_count(sl_gpu_loads_checked(simulation->core.gpu), "load").text);
}

const lab_report_format lab_table_report = {begin, print_kernel, end};
