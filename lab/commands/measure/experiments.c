#include "lab/commands/measure/experiments.h"

#include "lab/cli/outcome.h"
#include "lab/cli/simulation.h"
#include "lab/commands/run/explanation.h"
#include "models/workload/language/kernel.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

extern const sl_embedded lab_measure_kernels[];

enum { KIB = 1 << 10, MIB = 1 << 20, MAX_PARAMETERS = 8 };

static const double MIN_PEAK_SHARE = 0.0025;

typedef struct parameter {
  const char *name; // NULL ends a list
  uint64_t value;
} parameter;

// What the last launch of an experiment did, and how much more that was than the one before.
// The difference leaves out the cost of launching, filling and draining.
typedef struct outcome {
  sl_counters counters;
  uint64_t median_cycles, cycles, added_cycles;
  uint64_t midhinge_cycles; // halfway between the quartiles
  lab_peak peaks[LAB_MAX_PEAKS];
  size_t peak_count;
  double loaded_per_second, dram_per_second; // sectors
} outcome;

static sl_workload *open_kernel(const char *name, const parameter *parameters, sl_error *error) {
  char values[MAX_PARAMETERS][24];
  sl_define defines[MAX_PARAMETERS];
  size_t count = 0;
  for (; parameters[count].name; count++) {
    snprintf(values[count], sizeof values[count], "%" PRIu64, parameters[count].value);
    defines[count] = (sl_define){parameters[count].name, values[count]};
  }
  const sl_embedded *file = sl_embedded_find(lab_measure_kernels, name);
  return sl_kernel_from_memory(file->file_name, file->bytes, file->size, defines, count, error);
}

static void find_peaks(const lab_latency *latencies, size_t count, outcome *result) {
  double loads = 0;
  for (size_t i = 0; i < count; i++)
    loads += (double)latencies[i].loads;
  result->peak_count = 0;
  for (size_t i = 0; i < count && result->peak_count < LAB_MAX_PEAKS; i++) {
    const lab_latency *at = &latencies[i];
    uint64_t before = i > 0 && at[-1].cycles + 1 == at->cycles ? at[-1].loads : 0;
    uint64_t after = i + 1 < count && at[1].cycles == at->cycles + 1 ? at[1].loads : 0;
    double share = (double)at->loads / loads;
    if (share >= MIN_PEAK_SHARE && at->loads > before && at->loads >= after)
      result->peaks[result->peak_count++] = (lab_peak){at->cycles, share};
  }
}

static double rate(uint64_t more, uint64_t less, double seconds) {
  return seconds > 0 ? ((double)more - (double)less) / seconds : 0;
}

static uint64_t data_sectors(const sl_dram_counters *dram) {
  return dram->reads + dram->writes - dram->check_sectors;
}

static void run_launches(lab_simulation *simulation, lab_explanation *explanation, outcome *result,
                         sl_error *error) {
  double seconds_before = 0;
  for (const sl_kernel_result *kernel;
       (kernel = lab_simulation_next(simulation, error)) &&
       lab_explanation_gather(explanation, &kernel->counters, error);) {
    const sl_counters *now = &kernel->counters, *before = &result->counters;
    double seconds = kernel->seconds - seconds_before;
    result->loaded_per_second =
        rate(now->sm.requested[SL_GLOBAL_LOAD], before->sm.requested[SL_GLOBAL_LOAD], seconds);
    result->dram_per_second = rate(data_sectors(&now->dram), data_sectors(&before->dram), seconds);
    result->counters = *now;
    result->added_cycles = kernel->cycles - result->cycles;
    result->cycles = kernel->cycles;
    seconds_before = kernel->seconds;
    result->median_cycles = lab_latency_percentile(explanation, 0.5);
    result->midhinge_cycles =
        (lab_latency_percentile(explanation, 0.25) + lab_latency_percentile(explanation, 0.75)) / 2;
    find_peaks(explanation->latencies, explanation->latency_count, result);
    lab_explanation_reset(explanation);
  }
}

// Destroys the workload, which is NULL if it could not be made.
static bool run(const lab_measured *gpu, sl_workload *workload, outcome *result, sl_error *error) {
  *result = (outcome){0};
  if (!workload)
    return false;
  lab_simulation simulation = {.model = &gpu->model, .rtl = &gpu->rtl, .is_monitored = true};
  lab_explanation *explanation = NULL;
  if (lab_simulation_open(&simulation, workload, error) &&
      (explanation = lab_explanation_create(simulation.core.gpu, error)))
    run_launches(&simulation, explanation, result, error);
  bool ok = lab_simulation_close(&simulation, error);
  lab_explanation_destroy(explanation);
  return ok;
}

static bool chase(const lab_measured *gpu, const parameter *parameters, outcome *result,
                  sl_error *error) {
  return run(gpu, open_kernel("latency", parameters, error), result, error);
}

static bool measure_hits(const lab_measured *gpu, lab_measurements *found, sl_error *error) {
  const sl_config *config = &gpu->model.config;
  uint64_t line = config->memory.line_bytes;
  uint64_t nodes = sl_max(1, sl_min(1024, sl_config_l2_bytes(config) / line / 2));
  outcome l1, l2, crowd;
  if (!chase(gpu, (parameter[]){{"nodes", 1}, {0}}, &l1, error) ||
      !chase(gpu,
             (parameter[]){{"nodes", nodes}, {"stride", line}, {"bypass_l1", 1}, {"warm", 1}, {0}},
             &l2, error) ||
      !chase(gpu,
             (parameter[]){{"nodes", nodes},
                           {"stride", line},
                           {"bypass_l1", 1},
                           {"warm", 1},
                           {"seed", 1},
                           {"blocks", config->sm.count},
                           {"loads", 256},
                           {0}},
             &crowd, error))
    return false;
  found->l1_cycles = l1.median_cycles;
  found->l2_cycles = l2.median_cycles;
  found->peak_count = crowd.peak_count;
  memcpy(found->peaks, crowd.peaks, sizeof found->peaks);
  return true;
}

// Each chase visits a cold ring once. The first ring lies in a few pages, so it hits in the TLB;
// the second has a page for each node.
static bool measure_misses(const lab_measured *gpu, lab_measurements *found, sl_error *error) {
  const sl_config *config = &gpu->model.config;
  uint64_t page = sl_max(config->memory.page_bytes, config->tlb.shared_page_bytes);
  outcome near, far;
  if (!chase(gpu,
             (parameter[]){{"nodes", 8192}, {"loads", 8192}, {"stride", 1152}, {"seed", 1}, {0}},
             &near, error) ||
      !chase(
          gpu,
          (parameter[]){{"nodes", 512}, {"loads", 512}, {"stride", page + 1152}, {"seed", 1}, {0}},
          &far, error))
    return false;
  // With two halves of L2, half of the loads cross the fabric, so the median could be either kind.
  found->dram_cycles = config->has_halves ? near.midhinge_cycles : near.median_cycles;
  found->dram_tlb_miss_cycles = config->has_halves ? far.midhinge_cycles : far.median_cycles;
  found->refresh_share =
      rate(near.counters.dram.refresh_stalls, 0, (double)near.counters.dram.read_requests);
  return true;
}

static bool measure_streams(const lab_measured *gpu, lab_measurements *found, sl_error *error) {
  const sl_config *config = &gpu->model.config;
  uint64_t held =
      sl_max(sl_min(sl_config_l2_bytes(config) / 2, (uint64_t)8 * MIB) / 512 * 512, 512);
  uint64_t warm = sl_divide_up(sl_config_l2_bytes(config) / 2, MIB) * MIB;
  uint64_t stretch = (uint64_t)config->sm.count * 96 * KIB; // a full wave of blocks
  const parameter from_l2[] = {{"sms", config->sm.count}, {"bytes", held}, {0}};
  const parameter from_dram[] = {{"warm_bytes", warm}, {"bytes", stretch}, {0}};
  outcome l2, dram;
  if (!run(gpu, open_kernel("l2_stream", from_l2, error), &l2, error) ||
      !run(gpu, open_kernel("dram_stream", from_dram, error), &dram, error))
    return false;
  // Two launches do not start and end quite alike, so their difference could pass the peak.
  found->l2_gbs = fmin(l2.loaded_per_second * SL_SECTOR_BYTES / 1e9, sl_config_peak_l2_gbs(config));
  found->dram_gbs =
      fmin(dram.dram_per_second * SL_SECTOR_BYTES / 1e9, sl_config_peak_dram_gbs(config));
  return true;
}

static bool measure_slices(const lab_measured *gpu, lab_measurements *found, sl_error *error) {
  if (gpu->rtl.roles[SL_ROLE_L2_SLICE].files[0]) {
    sl_warn(
        &lab_warnings, SL_NOTE,
        "the rate by slices in use is left out: its lines are chosen by the GPU's own slice map");
    return true;
  }
  uint32_t all = gpu->model.config.slices, last = 0;
  const uint32_t counts[LAB_MAX_SLICE_POINTS] = {1, 2, 4, all / 4, all / 2, all};
  for (size_t i = 0; i < SL_COUNT(counts); i++) {
    bool splits_partners = gpu->model.config.has_halves && counts[i] % 2;
    if (counts[i] <= last || counts[i] > all || splits_partners)
      continue;
    last = counts[i];
    outcome loads;
    if (!run(gpu, lab_slice_workload(&gpu->model.config, last, error), &loads, error))
      return false;
    found->by_slices[found->slice_point_count++] = (lab_slice_point){last, loads.loaded_per_second};
  }
  return true;
}

enum { SHARED_LOAD, CONSTANT_LOAD, SHARED_ATOMIC, GLOBAL_ATOMIC }; // as in sm_latency.kernel

static bool time_chain(const lab_measured *gpu, uint64_t what, parameter size, uint64_t *cycles,
                       sl_error *error) {
  enum { ADDED_ACCESSES = 512 };
  outcome chain;
  bool ok = run(gpu, open_kernel("sm_latency", (parameter[]){{"what", what}, size, {0}}, error),
                &chain, error);
  *cycles = (chain.added_cycles + ADDED_ACCESSES / 2) / ADDED_ACCESSES;
  return ok;
}

static bool measure_sm(const lab_measured *gpu, lab_measurements *found, sl_error *error) {
  const uint64_t all = (uint64_t)64 * KIB,
                 far = sl_min(gpu->model.config.sm.constant.far_bytes, all);
  const uint64_t bytes[] = {64, far / 256 * 256, all};
  bool ok = time_chain(gpu, SHARED_LOAD, (parameter){0}, &found->shared_cycles, error);
  for (size_t i = 0; ok && i < SL_COUNT(bytes); i++)
    ok = time_chain(gpu, CONSTANT_LOAD, (parameter){"bytes", bytes[i]}, &found->constant_cycles[i],
                    error);
  for (size_t i = 0; ok && i < LAB_CONTENTION_POINTS; i++) {
    parameter lanes = {"lanes", UINT64_C(1) << i};
    ok = time_chain(gpu, SHARED_ATOMIC, lanes, &found->shared_atomic_cycles[i], error) &&
         time_chain(gpu, GLOBAL_ATOMIC, lanes, &found->global_atomic_cycles[i], error);
  }
  return ok;
}

bool lab_measure(const lab_measured *gpu, lab_measurements *found, sl_error *error) {
  *found = (lab_measurements){0};
  return measure_hits(gpu, found, error) && measure_misses(gpu, found, error) &&
         measure_streams(gpu, found, error) && measure_slices(gpu, found, error) &&
         measure_sm(gpu, found, error);
}
