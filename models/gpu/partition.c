// Which stages share a partition. This decides only how fast the model runs.
#include "models/gpu/parts.h"

// With less lookahead than this, changing sides costs more than partitions save.
enum { MIN_QUANTUM_CYCLES = 32 };

static bool can_partition(const sl_gpu *gpu) {
  const sl_config *config = &gpu->chip.config;
  const sl_gpu_options *options = &gpu->options;
  bool needs_one_order = options->fast || gpu->chip.carries_data || options->dram_log;
  return options->workers && !needs_one_order &&
         sl_block_start_cycles(config) >= MIN_QUANTUM_CYCLES &&
         config->l2.latency_cycles + config->crossbar.latency_cycles >= MIN_QUANTUM_CYCLES;
}

// Partners in the two halves of L2 share a partition. They may be on two neighbouring controllers.
static uint32_t controllers_together(const sl_config *config) {
  return config->has_halves && config->slices / config->dram.controllers % 2 ? 2 : 1;
}

// Several for each thread, so that one that is done early can take over another's. Even a lone
// thread gains from four, as each then stays in the host's cache for its quantum. The SMs have more
// of the work, and a small kernel has all of it on the first few.
static uint64_t max_partitions(const sl_workers *workers, uint64_t for_each_thread) {
  return sl_min(sl_max(4, for_each_thread * sl_workers_threads(workers)),
                (SL_MAX_PARTITIONS - 1) / 2);
}

void sl_gpu_partition(sl_gpu *gpu) {
  const sl_config *config = &gpu->chip.config;
  sl_partitions *partitions = &gpu->partitions;
  partitions->workers = gpu->options.workers;
  if (can_partition(gpu)) {
    uint64_t groups = sl_min(max_partitions(partitions->workers, 4), config->sm.count);
    uint64_t memories = sl_min(max_partitions(partitions->workers, 3),
                               config->dram.controllers / controllers_together(config));
    if (config->tlb.entries && config->tlb.shared_entries)
      groups = 1; // the SMs meet in the shared TLB, cycle by cycle
    while (partitions->count < groups + memories) {
      sl_sim *sim = sl_chip_alloc(&gpu->chip, 1, sizeof *sim);
      if (!sim)
        break;
      partitions->all[partitions->count++] = sim;
    }
    partitions->leader_count = groups;
    gpu->memory_partitions = (uint32_t)memories;
  }
  partitions->all[partitions->count++] = &gpu->chip.sim;
}

// Without partitions both counts are 0, and these give the one sl_sim.

sl_clock *sl_gpu_clock_at_sm(const sl_gpu *gpu, uint32_t sm, uint64_t period_ps) {
  size_t number = sm * gpu->partitions.leader_count / gpu->chip.config.sm.count;
  return sl_sim_clock(gpu->partitions.all[number], period_ps);
}

sl_clock *sl_gpu_clock_at_controller(const sl_gpu *gpu, uint32_t controller, uint64_t period_ps) {
  uint32_t first = controller - controller % controllers_together(&gpu->chip.config);
  size_t number = first * gpu->memory_partitions / gpu->chip.config.dram.controllers;
  return sl_sim_clock(gpu->partitions.all[gpu->partitions.leader_count + number], period_ps);
}
