// The stages of a GPU, for the files of this folder.
#pragma once

#include "models/cache/cache_stage.h"
#include "models/dram/controller.h"
#include "models/gpu/check/data_check.h"
#include "models/gpu/outside.h"
#include "models/l2/hub.h"
#include "models/merge/merge_stage.h"
#include "models/mmu/mmu.h"
#include "models/sm/dispatcher.h"

// Tells a model that is stuck from one that is slow.
typedef struct sl_progress_watch {
  uint64_t progress; // sl_sim_progress when it was last read
  uint64_t blocks;   // that the dispatcher had read at the last look
  uint64_t moved_ps; // when either last grew
} sl_progress_watch;

struct sl_gpu {
  sl_chip chip;
  sl_gpu_options options;
  sl_partitions partitions;
  uint32_t memory_partitions;
  sl_clock *sm_clock; // of the chip's own sl_sim
  uint64_t l2_period_ps, dram_period_ps;

  sl_dispatcher dispatcher; // has the SMs
  sl_cache_stage *l1s;
  sl_merge_stage *merges;
  sl_mmu *mmus;
  sl_address_space space;
  sl_switch crossbar;
  sl_hub *hubs; // or NULL
  sl_cache_stage *slices;
  sl_merge_stage *combiners; // or NULL
  sl_dram_controller *controllers;
  sl_dram dram;
  sl_data_check check;
  struct sl_monitor *monitor; // NULL until someone asks for it

  // The kernel that is under way, or else the last one.
  sl_launch launch;
  sl_occupancy occupancy;
  uint64_t start_cycle, next_start_cycle;
  uint64_t flush_cycles; // of L2, which the next launch has to wait for
  sl_progress_watch watch;
};

// Host commands take no time and are in no kernel's counters, as under ncu.
bool sl_gpu_obey(sl_gpu *gpu, const sl_command *command, sl_error *error);

// Writes back what is dirty in L2, and empties it.
bool sl_gpu_flush_l2(sl_gpu *gpu, sl_error *error);

// Runs for a stretch, but not beyond `until_ps`, and says whether all work is then over. It fails
// if work is left and nothing moves. Reset `gpu->watch` before the first of a series.
bool sl_gpu_advance(sl_gpu *gpu, uint64_t until_ps, bool *has_drained, sl_error *error);

// When all work ended, or SL_NEVER if some is left. Nothing waits for a write to DRAM, a prefetch
// or a fetch that a store has caused, so that may be after the SMs have finished.
uint64_t sl_gpu_idle_from_ps(const sl_gpu *gpu);

static inline uint64_t sl_gpu_slowest_period_ps(const sl_gpu *gpu) {
  return sl_max(sl_max(gpu->sm_clock->period_ps, gpu->l2_period_ps), gpu->dram_period_ps);
}

// False, with the error, if a stage has failed.
static inline bool sl_gpu_still_runs(const sl_gpu *gpu, sl_error *error) {
  const sl_error *failure = sl_partitions_error(&gpu->partitions);
  if (failure)
    *error = *failure;
  return !failure;
}

// Divides the GPU into partitions, before its stages are made. SMs lead; the memory controllers,
// each with its slices, and the dispatcher follow.
void sl_gpu_partition(sl_gpu *gpu);

// The clock of that period in the partition of an SM, or of a controller.
sl_clock *sl_gpu_clock_at_sm(const sl_gpu *gpu, uint32_t sm, uint64_t period_ps);
sl_clock *sl_gpu_clock_at_controller(const sl_gpu *gpu, uint32_t controller, uint64_t period_ps);
