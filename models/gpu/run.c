// Runs a kernel, or what was sent from outside, to its end or to a deadlock.
#include "models/gpu/parts.h"

#include "tlm/stall.h"

#include <inttypes.h>
#include <math.h>

enum {
  STRETCH_CYCLES = 4096,     // between two looks at the progress
  PATIENCE_CYCLES = 1 << 18, // of the slowest clock: more than any latency that a config allows
};

// Whether the kernel is over, and nothing of it is left in the model.
static bool has_drained(const sl_gpu *gpu, uint64_t *end_cycle) {
  const sl_counters *counters = &gpu->chip.counters;
  if (!sl_dispatcher_finished(&gpu->dispatcher, end_cycle) ||
      counters->combine.acknowledged != counters->combine.stores)
    return false;
  for (uint32_t sm = 0; sm < gpu->chip.config.sm.count; sm++)
    if (gpu->crossbar.sm_ports[sm].credits != gpu->chip.config.crossbar.queue_depth)
      return false;
  for (uint32_t number = 0; number < gpu->chip.config.dram.controllers; number++)
    for (uint32_t i = 0; i < gpu->chip.config.dram.channels_per_controller; i++)
      if (gpu->controllers[number].channels[i].waiting[0] ||
          gpu->controllers[number].channels[i].waiting[1])
        return false;
  for (const sl_queue *queue = gpu->chip.sim.queues; queue; queue = queue->next)
    if (queue->count)
      return false;
  const sl_outside *outside = gpu->options.outside;
  return !outside || outside->is_idle(outside->context);
}

bool sl_gpu_is_still(const sl_gpu *gpu) {
  const sl_merge_counters *merge = &gpu->chip.counters.merge;
  return sl_sim_next_ps(&gpu->chip.sim) == SL_NEVER && merge->acknowledged == merge->stores &&
         has_drained(gpu, &(uint64_t){0});
}

static uint64_t slowest_period_ps(const sl_chip *chip) {
  return sl_max(sl_max(chip->sm_clock->period_ps, chip->l2_clock->period_ps),
                chip->dram_clock->period_ps);
}

// A kernel ends with the last of its traffic, which may come after the SMs have finished: nothing
// waits for a write to DRAM, a prefetch, or a fetch that a store has caused.
static uint64_t traffic_end_cycle(const sl_gpu *gpu) {
  const sl_chip *chip = &gpu->chip;
  uint64_t last_ps = 0;
  for (const sl_queue *queue = chip->sim.queues; queue; queue = queue->next)
    last_ps = sl_max(last_ps, sl_queue_freed_ps(queue));
  for (uint32_t slice = 0; slice < chip->config.slices; slice++)
    last_ps = sl_max(last_ps, gpu->slices[slice].busy_until * chip->l2_clock->period_ps);
  for (uint32_t number = 0; number < chip->config.dram.controllers; number++)
    for (uint32_t i = 0; i < chip->config.dram.channels_per_controller; i++)
      last_ps = sl_max(last_ps,
                       gpu->controllers[number].channels[i].data_end * chip->dram_clock->period_ps);
  return sl_divide_up(last_ps, chip->sm_clock->period_ps);
}

// When the next kernel starts. The present will not do, as it is the time of the last wake-up,
// which may have had no reason. So it is a fixed time after the last real work.
static uint64_t next_start_cycle(const sl_chip *chip, uint64_t end_cycle) {
  uint64_t start_ps =
      end_cycle * chip->sm_clock->period_ps + SL_WHEEL_CYCLES * slowest_period_ps(chip);
  return sl_divide_up(sl_max(start_ps, chip->sim.now_ps), chip->sm_clock->period_ps);
}

// Periods are whole picoseconds, so a clock may run slightly fast against the SMs'. A saturated
// DRAM or L2 would then seem to beat its peak by that rounding. These are the cycles at the peak.
static uint64_t cycles_at_peak(const sl_chip *chip) {
  const sl_counters *counters = &chip->counters;
  double l2_sectors = 0, dram_sectors = (double)(counters->dram_reads + counters->dram_writes);
  for (uint32_t slice = 0; slice < chip->config.slices; slice++)
    l2_sectors += (double)counters->slice_sectors[slice];
  double ns = SL_SECTOR_BYTES * fmax(l2_sectors / sl_config_peak_l2_gbs(&chip->config),
                                     dram_sectors / sl_config_peak_dram_gbs(&chip->config));
  return (uint64_t)ceil(ns * chip->config.clock.sm_mhz / 1e3);
}

static uint64_t patience_ps(const sl_chip *chip) {
  const sl_dram_timing *timing = &chip->config.dram.timing;
  return PATIENCE_CYCLES * slowest_period_ps(chip) +
         (uint64_t)timing->refi * chip->dram_clock->period_ps;
}

static bool fail_deadlock(const sl_gpu *gpu, uint64_t since_ps, sl_error *error) {
  const sl_clock *clock = gpu->chip.sm_clock;
  sl_error_set(error, SL_CHECK_FAILED, "deadlock: nothing has moved since cycle %" PRIu64,
               since_ps / clock->period_ps);
  sl_describe_stall(&gpu->chip.sim, sl_clock_now(clock), error);
  return false;
}

static bool report(const sl_gpu *gpu, const sl_launch *launch, uint64_t cycles, sl_error *error) {
  sl_progress progress = {launch, gpu->chip.counters.blocks, cycles};
  return !gpu->options.progress || gpu->options.progress(gpu->options.context, &progress) ||
         sl_fail(error, SL_INTERRUPTED, "interrupted");
}

static void drain_combiners(sl_gpu *gpu) {
  for (uint32_t slice = 0; gpu->combiners && slice < gpu->chip.config.slices; slice++)
    sl_merge_stage_drain(&gpu->combiners[slice]);
}

static bool run_until(sl_sim *sim, uint64_t limit_ps, sl_error *error) {
  if (sl_sim_run(sim, limit_ps))
    return true;
  *error = sim->error;
  return false;
}

// A block that never says that it is idle keeps the model awake, so a quiet stretch ends it too.
static bool simulate(sl_gpu *gpu, const sl_launch *launch, uint64_t start_cycle,
                     uint64_t *end_cycle, sl_error *error) {
  sl_sim *sim = &gpu->chip.sim;
  const sl_clock *clock = gpu->chip.sm_clock;
  for (uint64_t moved_ps = sim->now_ps, progress = 0;;) {
    uint64_t before = progress;
    if (!run_until(sim, sl_sim_next_ps(sim) + STRETCH_CYCLES * clock->period_ps, error))
      return false;
    if (gpu->chip.fast && sl_sim_next_ps(sim) == SL_NEVER)
      drain_combiners(gpu);
    progress = sl_sim_progress(sim);
    bool asleep = sl_sim_next_ps(sim) == SL_NEVER, quiet = progress == before;
    moved_ps = quiet ? moved_ps : sim->now_ps;
    if ((asleep || quiet) && has_drained(gpu, end_cycle))
      return run_until(sim, 0, error); // draining may have failed
    if (asleep || sim->now_ps - moved_ps > patience_ps(&gpu->chip))
      return fail_deadlock(gpu, moved_ps, error);
    if (launch &&
        !report(gpu, launch, sl_max(sl_clock_now(clock), start_cycle + 1) - start_cycle, error))
      return false;
  }
}

bool sl_gpu_drain(sl_gpu *gpu, sl_error *error) {
  return simulate(gpu, NULL, 0, &(uint64_t){0}, error);
}

bool sl_gpu_wait(sl_gpu *gpu, const bool *done, sl_error *error) {
  sl_sim *sim = &gpu->chip.sim;
  for (uint64_t looked_ps = sim->now_ps, progress = 0; !*done;) {
    if (sl_sim_next_ps(sim) == SL_NEVER)
      return fail_deadlock(gpu, sim->now_ps, error);
    if (!run_until(sim, sl_sim_next_ps(sim), error))
      return false;
    if (sim->now_ps - looked_ps <= patience_ps(&gpu->chip))
      continue;
    if (sl_sim_progress(sim) == progress)
      return fail_deadlock(gpu, looked_ps, error);
    looked_ps = sim->now_ps;
    progress = sl_sim_progress(sim);
  }
  return true;
}

static bool prepare(sl_gpu *gpu, const sl_occupancy *occupancy, sl_error *error) {
  if (!gpu->options.warm_caches && !sl_gpu_flush(gpu, error))
    return false;
  for (uint32_t sm = 0; sm < gpu->chip.config.sm.count; sm++)
    sl_cache_resize(&gpu->l1s[sm].cache, occupancy->l1_ways);
  gpu->chip.counters = (sl_counters){0};
  return true;
}

static bool check_stores(sl_gpu *gpu, sl_error *error) {
  const sl_merge_counters *merge = &gpu->chip.counters.merge;
  if (merge->acknowledged != merge->stores && !gpu->options.outside) // which may store at any time
    return sl_fail(error, SL_CHECK_FAILED,
                   "the merge buffers took %" PRIu64 " stores and acknowledged %" PRIu64,
                   merge->stores, merge->acknowledged);
  return !gpu->options.check_data || sl_shadow_end_kernel(&gpu->check.shadow, error);
}

static bool run_launch(sl_gpu *gpu, sl_workload *workload, sl_kernel_result *result,
                       sl_error *error) {
  if (!sl_occupancy_of(&gpu->chip.config, &result->launch, &result->occupancy, error) ||
      !prepare(gpu, &result->occupancy, error) || !report(gpu, &result->launch, 0, error))
    return false;
  uint64_t now = sl_divide_up(gpu->chip.sim.now_ps, gpu->chip.sm_clock->period_ps);
  uint64_t start_cycle = sl_max(gpu->start_cycle, now), end_cycle = 0;
  sl_dispatcher_launch(&gpu->dispatcher, workload, &result->occupancy, start_cycle);
  if (!simulate(gpu, &result->launch, start_cycle, &end_cycle, error) || !check_stores(gpu, error))
    return false;
  end_cycle = sl_max(end_cycle, traffic_end_cycle(gpu));
  gpu->start_cycle = next_start_cycle(&gpu->chip, end_cycle);
  result->is_fast = gpu->chip.fast;
  result->cycles =
      result->is_fast ? 0 : sl_max(end_cycle - start_cycle, cycles_at_peak(&gpu->chip));
  result->seconds = (double)result->cycles / gpu->chip.config.clock.sm_mhz / 1e6;
  result->counters = gpu->chip.counters;
  result->flushed_sectors = gpu->flushed_sectors;
  gpu->flushed_sectors = 0;
  return true;
}

static bool check_final_memory(sl_gpu *gpu, sl_error *error) {
  return !gpu->options.check_data || (sl_gpu_flush_l2(gpu, error) &&
                                      sl_shadow_compare(&gpu->check.shadow, &gpu->dram.memory,
                                                        gpu->chip.config.memory.line_bytes, error));
}

bool sl_gpu_run_kernel(sl_gpu *gpu, sl_workload *workload, sl_kernel_result *result, bool *found,
                       sl_error *error) {
  for (;;) {
    sl_command command;
    if (!workload->ops->next_command(workload, &command, error))
      return false;
    *found = command.kind != SL_COMMAND_END;
    if (!*found)
      return check_final_memory(gpu, error);
    if (command.kind == SL_COMMAND_LAUNCH) {
      result->launch = command.launch;
      return run_launch(gpu, workload, result, error);
    }
    if (!sl_gpu_obey(gpu, &command, error))
      return false;
  }
}
