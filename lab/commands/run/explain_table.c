// What --explain adds to a kernel's table.
#include "lab/commands/run/report.h"

#include <inttypes.h>

enum { BAR_WIDTH = 40, LOADS_PER_ROW = 8 };

static void print_loads(const char *unit, const uint64_t *sectors, uint32_t count) {
  uint64_t total = 0, most = 0;
  for (uint32_t i = 0; i < count; i++) {
    total += sectors[i];
    most = sl_max(most, sectors[i]);
  }
  if (!total)
    return;
  printf("\n  sectors by %s; the busiest has %.2f times the mean", unit,
         (double)most * count / (double)total);
  for (uint32_t i = 0; i < count; i++) {
    if (i % LOADS_PER_ROW == 0)
      printf("\n  %5u:", i);
    printf(" %8" PRIu64, sectors[i]);
  }
  putchar('\n');
}

// Buckets start at each power of two and half way to the next.
static uint64_t bucket_end(uint64_t start) {
  return start < 4 ? 4 : start + (sl_is_power_of_two(start) ? start / 2 : start / 3);
}

static uint64_t loads_in(const lab_explanation *explanation, uint64_t start) {
  uint64_t loads = 0;
  for (size_t i = 0; i < explanation->latency_count; i++) {
    lab_latency latency = explanation->latencies[i];
    loads += latency.cycles >= start && latency.cycles < bucket_end(start) ? latency.loads : 0;
  }
  return loads;
}

static void print_latencies(const lab_explanation *explanation) {
  uint64_t most = 0, longest = lab_latency_percentile(explanation, 1);
  for (uint64_t start = 0; start <= longest; start = bucket_end(start))
    most = sl_max(most, loads_in(explanation, start));
  if (!most)
    return;
  uint64_t median = lab_latency_percentile(explanation, 0.5);
  uint64_t tail = lab_latency_percentile(explanation, 0.99);
  printf("\n  load latency in cycles: median %" PRIu64 ", 99th percentile %" PRIu64 "\n", median,
         tail);
  for (uint64_t start = 0; start <= longest; start = bucket_end(start)) {
    uint64_t loads = loads_in(explanation, start);
    if (!loads)
      continue;
    printf("    %4" PRIu64 " to %4" PRIu64, start, bucket_end(start) - 1);
    printf(" %12s  %.*s\n", lab_grouped(loads).text, (int)sl_divide_up(loads * BAR_WIDTH, most),
           "########################################");
  }
}

static void print_places(const lab_explanation *explanation) {
  uint64_t total = 0;
  for (size_t i = 0; i < explanation->place_count; i++)
    total += explanation->places[i].waited_cycles;
  if (!total)
    return;
  printf("\n  %-20s %12s %12s %7s\n", "where they waited", "requests", "cycles each", "share");
  for (size_t i = 0; i < explanation->place_count; i++) {
    const lab_place *place = &explanation->places[i];
    if (place->waited_cycles)
      printf("    %-18s %12s %12.1f %6.1f%%\n", place->name, lab_grouped(place->requests).text,
             (double)place->waited_cycles / (double)place->requests,
             100.0 * (double)place->waited_cycles / (double)total);
  }
}

static void print_instructions(const lab_explanation *explanation) {
  if (explanation->top_count)
    printf("\n  %-22s %12s %12s %12s\n", "most traffic, by pc", "L1 sectors", "L2", "DRAM");
  for (size_t i = 0; i < explanation->top_count; i++) {
    const lab_instruction *top = &explanation->top[i];
    printf("    0x%-8" PRIx32 " %-9s %12s %12s %12s\n", top->pc,
           top->l1_sectors ? sl_op_name(top->op) : "fence", lab_grouped(top->l1_sectors).text,
           lab_grouped(top->l2_sectors).text, lab_grouped(top->dram_sectors).text);
  }
}

void lab_print_explanation(const lab_report *report, const sl_kernel_result *kernel) {
  const sl_config *config = &report->simulation->model->config;
  sl_ncu_view view = {0};
  sl_ncu_view_add(&view, kernel);
  printf("  %u block%s on an SM at a time; %u KiB of shared memory leaves %u KiB of L1\n",
         kernel->occupancy.blocks_per_sm, kernel->occupancy.blocks_per_sm == 1 ? "" : "s",
         kernel->occupancy.shared_kib,
         kernel->occupancy.l1_ways * config->l1.sets * config->memory.line_bytes / 1024);
  printf("  L2 moved %.0f of %.0f GB/s; DRAM opened %s\n",
         lab_gbs(lab_l2_sectors(&view), view.seconds), sl_config_peak_l2_gbs(config),
         lab_count(kernel->counters.dram.activates, "row").text);
  print_loads("slice", kernel->counters.slice_sectors, config->slices);
  print_loads("DRAM channel", kernel->counters.channel_sectors, sl_config_channels(config));
  print_latencies(report->explanation);
  print_places(report->explanation);
  print_instructions(report->explanation);
}
