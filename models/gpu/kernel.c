// A kernel's begin, step and finish.
#include "models/gpu/parts.h"

#include <inttypes.h>
#include <math.h>

static bool report_progress(const sl_gpu *gpu, uint64_t cycles, sl_error *error) {
  sl_progress progress = {&gpu->launch, gpu->dispatcher.counters.blocks, cycles};
  return !gpu->options.progress || gpu->options.progress(gpu->options.context, &progress) ||
         sl_fail(error, SL_INTERRUPTED, "interrupted");
}

static bool launch(sl_gpu *gpu, sl_workload *workload, sl_error *error) {
  if (!sl_occupancy_of(&gpu->chip.config, &gpu->launch, &gpu->occupancy, error) ||
      (!gpu->options.warm_caches && !sl_gpu_flush(gpu, error)))
    return false;
  for (uint32_t sm = 0; sm < gpu->chip.config.sm.count; sm++)
    sl_cache_resize(&gpu->l1s[sm].cache, gpu->occupancy.l1_lines);
  sl_counters_reset(gpu->chip.counters);
  if (!report_progress(gpu, 0, error))
    return false;
  uint64_t now_ps = gpu->chip.sim.now_ps;
  gpu->start_cycle = sl_max(gpu->next_start_cycle, sl_divide_up(now_ps, gpu->sm_clock->period_ps));
  gpu->watch = (sl_progress_watch){.moved_ps = now_ps};
  uint64_t flush_cycles = gpu->flush_cycles * gpu->l2_period_ps / gpu->sm_clock->period_ps;
  gpu->flush_cycles = 0;
  sl_dispatcher_launch(&gpu->dispatcher, workload, &gpu->occupancy,
                       gpu->start_cycle + flush_cycles);
  return true;
}

static bool check_final_memory(sl_gpu *gpu, sl_error *error) {
  return !gpu->options.check_data || (sl_gpu_flush_l2(gpu, error) &&
                                      sl_shadow_compare(&gpu->check.shadow, &gpu->dram.memory,
                                                        gpu->chip.config.memory.line_bytes, error));
}

bool sl_gpu_begin_kernel(sl_gpu *gpu, sl_workload *workload, bool *found, sl_error *error) {
  for (;;) {
    sl_command command;
    if (!workload->ops->next_command(workload, &command, error))
      return false;
    *found = command.kind != SL_COMMAND_END;
    if (!*found)
      return check_final_memory(gpu, error);
    if (command.kind == SL_COMMAND_LAUNCH) {
      gpu->launch = command.launch;
      return launch(gpu, workload, error);
    }
    if (!sl_gpu_obey(gpu, &command, error))
      return false;
  }
}

bool sl_gpu_step(sl_gpu *gpu, uint64_t until_ps, bool *done, sl_error *error) {
  do {
    if (!sl_gpu_advance(gpu, until_ps, done, error))
      return false;
    uint64_t cycles = sl_max(sl_clock_now(gpu->sm_clock), gpu->start_cycle + 1) - gpu->start_cycle;
    if (!*done && !report_progress(gpu, cycles, error))
      return false;
  } while (!*done && sl_partitions_next_ps(&gpu->partitions) <= until_ps);
  return true;
}

static bool check_stores(sl_gpu *gpu, const sl_merge_counters *merge, sl_error *error) {
  if (merge->acknowledged != merge->stores && !gpu->options.outside) // which may store at any time
    return sl_fail(error, SL_CHECK_FAILED,
                   "the merge buffers took %" PRIu64 " stores and acknowledged %" PRIu64,
                   merge->stores, merge->acknowledged);
  return !gpu->options.check_data || sl_shadow_end_kernel(&gpu->check.shadow, error);
}

// Periods are whole picoseconds, so a clock may run slightly fast against the SMs'. A saturated
// DRAM or L2 would then seem to beat its peak by that rounding. These are the cycles at the peak.
static uint64_t cycles_at_peak(const sl_config *config, const sl_counters *counters) {
  double l2_sectors = 0, dram_sectors = (double)(counters->dram.reads + counters->dram.writes);
  for (uint32_t slice = 0; slice < config->slices; slice++)
    l2_sectors += (double)counters->slice_sectors[slice];
  double ns = SL_SECTOR_BYTES * fmax(l2_sectors / sl_config_peak_l2_gbs(config),
                                     dram_sectors / sl_config_peak_dram_gbs(config));
  return (uint64_t)ceil(ns * config->clock.sm_mhz / 1e3);
}

bool sl_gpu_finish_kernel(sl_gpu *gpu, sl_kernel_result *result, sl_error *error) {
  const sl_config *config = &gpu->chip.config;
  uint64_t period_ps = gpu->sm_clock->period_ps, idle_from_ps = sl_gpu_idle_from_ps(gpu);
  assert(idle_from_ps != SL_NEVER);
  uint64_t end_cycle = sl_divide_up(idle_from_ps, period_ps);
  // The present will not do for the next start, as it is the time of the last wake-up, which may
  // have had no reason. So that is a fixed time after the last real work.
  gpu->next_start_cycle =
      end_cycle + sl_divide_up(SL_WHEEL_CYCLES * sl_gpu_slowest_period_ps(gpu), period_ps);
  *result = (sl_kernel_result){
      .launch = gpu->launch, .occupancy = gpu->occupancy, .is_fast = gpu->chip.fast};
  result->fabric_launch_sectors = config->has_halves ? config->fabric.launch_sectors : 0;
  sl_gpu_counters(gpu, NULL, &result->counters);
  if (!result->is_fast)
    result->cycles =
        sl_max(end_cycle - gpu->start_cycle, cycles_at_peak(config, &result->counters));
  result->seconds = (double)result->cycles / config->clock.sm_mhz / 1e6;
  for (uint32_t slice = 0; slice < config->slices; slice++) {
    result->flushed_sectors += gpu->slices[slice].flushed_sectors;
    gpu->slices[slice].flushed_sectors = 0;
  }
  return check_stores(gpu, &result->counters.merge, error);
}

bool sl_gpu_run_kernel(sl_gpu *gpu, sl_workload *workload, sl_kernel_result *result, bool *found,
                       sl_error *error) {
  bool done = false;
  return sl_gpu_begin_kernel(gpu, workload, found, error) &&
         (!*found ||
          (sl_gpu_step(gpu, SL_NEVER, &done, error) && sl_gpu_finish_kernel(gpu, result, error)));
}
