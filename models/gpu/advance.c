// Moves a GPU's time on until its work is over, and tells a deadlock.
#include "models/gpu/parts.h"

#include "tlm/stall.h"

#include <inttypes.h>

enum {
  STRETCH_CYCLES = 4096, // between two looks at the progress
  SHORT_STRETCH_CYCLES = SL_WHEEL_CYCLES / 4,
  TIMEOUT_CYCLES = 1 << 18, // of the slowest clock: more than any latency that a config allows
};

uint64_t sl_gpu_idle_from_ps(const sl_gpu *gpu) {
  uint64_t end_cycle = 0;
  if (!sl_dispatcher_finished(&gpu->dispatcher, &end_cycle))
    return SL_NEVER;
  return sl_max(end_cycle * gpu->sm_clock->period_ps, sl_partitions_idle_from_ps(&gpu->partitions));
}

bool sl_gpu_is_still(const sl_gpu *gpu) {
  for (uint32_t sm = 0; sm < gpu->chip.config.sm.count; sm++)
    if (!gpu->merges[sm].is_empty && gpu->merges[sm].allocating_store_count)
      return false;
  return sl_partitions_next_ps(&gpu->partitions) == SL_NEVER &&
         sl_gpu_idle_from_ps(gpu) != SL_NEVER;
}

static uint64_t timeout_ps(const sl_gpu *gpu) {
  return TIMEOUT_CYCLES * sl_gpu_slowest_period_ps(gpu) +
         gpu->chip.config.dram.timing.refi * gpu->dram_period_ps;
}

static bool fail_deadlock(const sl_gpu *gpu, uint64_t since_ps, sl_error *error) {
  sl_error_set(error, SL_CHECK_FAILED, "deadlock: nothing has moved since cycle %" PRIu64,
               since_ps / gpu->sm_clock->period_ps);
  sl_describe_stall(&gpu->partitions, sl_clock_now(gpu->sm_clock), error);
  return false;
}

// Whether work has advanced since the last look. With partitions, a new thread block shows that
// without a look at every queue in other cores' caches.
static bool has_moved(sl_progress_watch *watch, const sl_gpu *gpu) {
  sl_progress_watch before = *watch;
  if (gpu->partitions.count > 1)
    watch->blocks = gpu->dispatcher.counters.blocks;
  if (watch->blocks == before.blocks)
    watch->progress = sl_partitions_progress(&gpu->partitions);
  bool moved = watch->blocks != before.blocks || watch->progress != before.progress;
  if (moved)
    watch->moved_ps = gpu->chip.sim.now_ps;
  return moved;
}

// A block that never says that it is idle keeps the model awake, so a quiet stretch ends the work
// too. That has to be noticed before the next kernel is to start, SL_WHEEL_CYCLES after the end.
static uint64_t stretch_ps(const sl_gpu *gpu) {
  return (gpu->chip.has_custom_blocks ? SHORT_STRETCH_CYCLES : STRETCH_CYCLES) *
         gpu->sm_clock->period_ps;
}

bool sl_gpu_advance(sl_gpu *gpu, uint64_t until_ps, bool *has_drained, sl_error *error) {
  sl_partitions *all = &gpu->partitions;
  uint64_t next_ps = sl_partitions_next_ps(all);
  if (next_ps != SL_NEVER)
    sl_partitions_run(all, sl_min(until_ps, next_ps + stretch_ps(gpu)));
  bool is_asleep = sl_partitions_next_ps(all) == SL_NEVER;
  if (is_asleep && gpu->chip.fast)
    sl_partitions_flush(all, &(sl_flush){.parts = SL_FLUSH_POSTED_WRITES});
  if (!sl_gpu_still_runs(gpu, error))
    return false;
  is_asleep = sl_partitions_next_ps(all) == SL_NEVER;
  bool is_quiet = !has_moved(&gpu->watch, gpu);
  *has_drained = (is_asleep || is_quiet) && sl_gpu_idle_from_ps(gpu) != SL_NEVER;
  if (!*has_drained && (is_asleep || gpu->chip.sim.now_ps - gpu->watch.moved_ps > timeout_ps(gpu)))
    return fail_deadlock(gpu, gpu->watch.moved_ps, error);
  return true;
}

uint64_t sl_gpu_next_ps(const sl_gpu *gpu) {
  return sl_partitions_next_ps(&gpu->partitions);
}

bool sl_gpu_run_until(sl_gpu *gpu, uint64_t until_ps, sl_error *error) {
  sl_partitions_run(&gpu->partitions, until_ps);
  if (!sl_gpu_still_runs(gpu, error))
    return false;
  sl_sim_skip_to(&gpu->chip.sim, until_ps);
  return true;
}

bool sl_gpu_drain(sl_gpu *gpu, sl_error *error) {
  gpu->watch = (sl_progress_watch){.moved_ps = gpu->chip.sim.now_ps};
  for (bool has_drained = false; !has_drained;)
    if (!sl_gpu_advance(gpu, SL_NEVER, &has_drained, error))
      return false;
  return true;
}

bool sl_gpu_wait(sl_gpu *gpu, const bool *done, sl_error *error) {
  sl_sim *sim = sl_gpu_sim(gpu);
  for (sl_progress_watch watch = {.moved_ps = sim->now_ps}; !*done;) {
    if (sl_sim_next_ps(sim) == SL_NEVER)
      return fail_deadlock(gpu, sim->now_ps, error);
    if (!sl_sim_run(sim, sl_sim_next_ps(sim)))
      return sl_gpu_still_runs(gpu, error);
    if (sim->now_ps - watch.moved_ps > timeout_ps(gpu) && !has_moved(&watch, gpu))
      return fail_deadlock(gpu, watch.moved_ps, error);
  }
  return true;
}
