// A whole GPU: make it from a config, and run a workload through it kernel by kernel.
#pragma once

#include "models/blocks/block.h"
#include "models/dram/device.h"
#include "models/gpu/counters.h"
#include "models/sm/occupancy.h"

typedef struct sl_gpu sl_gpu;

typedef struct sl_progress {
  const sl_launch *launch;
  uint64_t blocks; // read so far
  uint64_t cycles; // of this kernel so far
} sl_progress;

// All zeros is a timed run that starts each kernel with empty caches.
typedef struct sl_gpu_options {
  bool fast;        // counters only, by blocking transport
  bool warm_caches; // L2 and the TLBs keep their contents between kernels; L1 never does
  bool check_data;
  bool reversed; // see sl_sim_options
  // With workers, even of one thread, the GPU may run in partitions, with the same results.
  // Without, it is one sl_sim that takes its edges in order, as a monitor of its queues or blocks
  // needs.
  struct sl_workers *workers;
  const sl_block_factory *factory;
  const sl_dram_log *dram_log;
  const struct sl_outside *outside; // see outside.h
  // Called as a kernel starts, with 0 cycles, and then now and again. False interrupts the run.
  bool (*progress)(void *context, const sl_progress *progress);
  void *context;
} sl_gpu_options;

typedef struct sl_kernel_result {
  sl_launch launch; // its name is valid until the workload's next command
  sl_occupancy occupancy;
  bool is_fast;    // so the two times are unknown, and 0
  uint64_t cycles; // of the SM clock
  double seconds;
  sl_counters counters;
  // What flushes, invalidations and copies made L2 write to DRAM since the kernel before. As under
  // ncu, this traffic takes no time and is in no counter.
  uint64_t flushed_sectors;
  uint64_t fabric_launch_sectors; // `fabric.launch_sectors`, which is in no counter either
} sl_kernel_result;

// Copies and settles the config, and refuses a bad one. What the options point to must outlive it.
sl_gpu *sl_gpu_create(const sl_config *config, const sl_gpu_options *options, sl_error *error);
void sl_gpu_destroy(sl_gpu *gpu);

// A kernel is begun, stepped until it is done, and finished. How it is stepped changes no result.
// After a failure of any of these, the GPU can only be destroyed.

// Carries out the workload's commands up to and including its next launch. At the workload's end it
// clears `*found`, and checks the final memory if data is checked.
bool sl_gpu_begin_kernel(sl_gpu *gpu, sl_workload *workload, bool *found, sl_error *error);

// Runs every edge up to and including `until_ps`, or until the kernel is `*done`.
bool sl_gpu_step(sl_gpu *gpu, uint64_t until_ps, bool *done, sl_error *error);

bool sl_gpu_finish_kernel(sl_gpu *gpu, sl_kernel_result *result, sl_error *error);

// All three in one.
bool sl_gpu_run_kernel(sl_gpu *gpu, sl_workload *workload, sl_kernel_result *result, bool *found,
                       sl_error *error);

// When something is next due, or SL_NEVER.
uint64_t sl_gpu_next_ps(const sl_gpu *gpu);

// Runs what is due up to and including `until_ps`, and makes that the present.
bool sl_gpu_run_until(sl_gpu *gpu, uint64_t until_ps, sl_error *error);

// It has the present time and takes a failure.
sl_sim *sl_gpu_sim(sl_gpu *gpu);
// The same, for whoever observes its queues. It has them all, as the GPU has no workers.
sl_sim *sl_gpu_sim_to_observe(sl_gpu *gpu);
const sl_clock *sl_gpu_sm_clock(const sl_gpu *gpu);

// How many loads and atomics have had their data checked.
uint64_t sl_gpu_loads_checked(const sl_gpu *gpu);
