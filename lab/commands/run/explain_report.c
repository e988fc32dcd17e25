// What --explain adds to a kernel's table and JSON.
#include "lab/commands/run/report.h"

#include <inttypes.h>
#include <string.h>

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
  printf("\n  load latency in cycles: median %" PRIu64 ", 99th percentile %" PRIu64 "\n",
         lab_latency_percentile(explanation, 0.5), lab_latency_percentile(explanation, 0.99));
  lab_table table = {.omits_headings = true, .indent = 4};
  for (uint64_t start = 0; start <= longest; start = bucket_end(start)) {
    uint64_t loads = loads_in(explanation, start);
    lab_text range = lab_text_of("%4" PRIu64 " to %4" PRIu64, start, bucket_end(start) - 1);
    lab_text bar = {""};
    memset(bar.text, '#', sl_divide_up(loads * BAR_WIDTH, most));
    if (loads)
      LAB_ROW(&table, {NULL, "", LAB_TEXT(range.text)}, {NULL, "", LAB_COUNT(loads), .width = 11},
              {NULL, "", LAB_TEXT(bar.text)});
  }
  lab_table_end(&table);
}

// People see only the places where something waited.
static json_t *report_places(const lab_explanation *explanation, lab_format format) {
  lab_table table = {format, .title = "", .heading_indent = 2, .indent = 4};
  const lab_place *places = explanation->places, *end = places + explanation->place_count;
  double total = 0;
  for (const lab_place *place = places; place < end; place++)
    total += (double)place->waited_cycles;
  for (const lab_place *place = places; place < end; place++) {
    double cycles = (double)place->waited_cycles;
    if (place->waited_cycles || format == LAB_JSON)
      LAB_ROW(&table, {"place", "where they waited", LAB_TEXT(place->name), .width = 18},
              {"requests", "requests", LAB_COUNT(place->requests), .width = 11},
              {"cycles", LAB_COUNT(place->waited_cycles)},
              {NULL, "cycles each", LAB_DECIMAL(cycles / (double)place->requests, 1)},
              {NULL, "share", LAB_PERCENT(100 * cycles / total), .width = 6});
  }
  return lab_table_end_keyed(&table, "place");
}

static json_t *report_instructions(const lab_explanation *explanation, lab_format format) {
  lab_table table = {format, .title = "", .heading_indent = 2, .indent = 4};
  for (size_t i = 0; i < explanation->top_count; i++) {
    const lab_instruction *top = &explanation->top[i];
    lab_text name =
        lab_text_of("0x%-8" PRIx32 " %s", top->pc, top->l1_sectors ? sl_op_name(top->op) : "fence");
    LAB_ROW(&table, {"pc", LAB_COUNT(top->pc)},
            {NULL, "most traffic, by pc", LAB_TEXT(name.text), .width = 20},
            {"l1_sectors", "L1 sectors", LAB_COUNT(top->l1_sectors), .width = 11},
            {"l2_sectors", "L2", LAB_COUNT(top->l2_sectors), .width = 11},
            {"dram_sectors", "DRAM", LAB_COUNT(top->dram_sectors), .width = 11});
  }
  return lab_table_end(&table);
}

json_t *lab_explanation_json(const lab_report *report) {
  const lab_explanation *explanation = report->explanation;
  json_t *latencies = json_array();
  for (size_t i = 0; i < explanation->latency_count; i++) {
    const uint64_t pair[] = {explanation->latencies[i].cycles, explanation->latencies[i].loads};
    json_array_append_new(latencies, lab_json_counts(pair, 2));
  }
  json_t *object = lab_diagnosis_json(json_object(), report->diagnosis,
                                      report->simulation->model->config.sm.count);
  return LAB_JSON_ADD(object, {"load_latency_cycles", LAB_NESTED(latencies)},
                      {"waits", LAB_NESTED(report_places(explanation, LAB_JSON))},
                      {"instructions", LAB_NESTED(report_instructions(explanation, LAB_JSON))});
}

static void print_occupancy(const sl_config *config, const sl_occupancy *occupancy) {
  uint32_t usable_bytes = occupancy->l1_lines * config->memory.line_bytes;
  printf("  %u block%s on an SM at a time; %u KiB of shared memory leaves %u KiB of L1",
         occupancy->blocks_per_sm, occupancy->blocks_per_sm == 1 ? "" : "s", occupancy->shared_kib,
         (usable_bytes + occupancy->l1_reserved_bytes) / 1024);
  if (occupancy->l1_reserved_bytes)
    printf(", of which %u KiB hold lines", usable_bytes / 1024);
  putchar('\n');
}

void lab_print_explanation(const lab_report *report, const sl_kernel_result *kernel) {
  const sl_config *config = &report->simulation->model->config;
  sl_ncu_view view = {0};
  sl_ncu_view_add(&view, kernel);
  print_occupancy(config, &kernel->occupancy);
  printf("  L2 moved %.0f of %.0f GB/s; DRAM opened %s\n",
         lab_gbs(lab_l2_sectors(&view), view.seconds), sl_config_peak_l2_gbs(config),
         lab_count(kernel->counters.dram.activates, "row").text);
  lab_print_bound(&report->diagnosis->usage);
  lab_print_breakdown(&report->diagnosis->breakdown, &report->diagnosis->usage);
  print_latencies(report->explanation);
  if (!report->explanation->latency_count) // with loads, their parts say it better
    report_places(report->explanation, LAB_TABLE);
  lab_print_sms(report->diagnosis, config->sm.count);
  print_loads("slice", kernel->counters.slice_sectors, config->slices);
  print_loads("DRAM channel", kernel->counters.channel_sectors, sl_config_channels(config));
  report_instructions(report->explanation, LAB_TABLE);
}
