// A workload: a stream of host commands, and for each launch a stream of thread blocks.
// Trace readers and kernel files implement it, and know nothing of caches.
#pragma once

#include "models/workload/thread_block.h"
#include "tlm/util/warnings.h"

typedef struct sl_launch {
  const char *name; // valid until the next command
  uint64_t id;
  uint32_t grid[3];
  uint32_t block[3];     // 1 to 1024 threads in all
  uint32_t shared_bytes; // of each block
  uint32_t registers;    // of each thread
  uint32_t sm_version;   // that the code was compiled for, such as 86; 0 if it is not known
} sl_launch;

typedef enum sl_command_kind {
  SL_COMMAND_END,
  SL_COMMAND_LAUNCH,
  SL_COMMAND_COPY,       // the host writes a range
  SL_COMMAND_FLUSH,      // L2 writes back what is dirty, and empties
  SL_COMMAND_INVALIDATE, // the same for a range
  SL_COMMAND_MANAGE,     // a range is managed memory from now on
} sl_command_kind;

typedef struct sl_command {
  sl_command_kind kind;
  sl_launch launch;
  uint64_t address, bytes; // a virtual range
  bool read_mostly;        // of a managed range
} sl_command;

typedef struct sl_workload sl_workload;

typedef struct sl_workload_ops {
  // Blocks of the last launch that were not read are skipped, also after one of them failed.
  bool (*next_command)(sl_workload *workload, sl_command *command, sl_error *error);
  // Replaces the contents of `block` with the launch's next block, or clears `*found`.
  bool (*next_block)(sl_workload *workload, sl_thread_block *block, bool *found, sl_error *error);
  void (*destroy)(sl_workload *workload);
  // Hands over the warnings that have arisen since the last call. NULL if there can be none.
  void (*warn)(sl_workload *workload, sl_warnings *warnings);
} sl_workload_ops;

// The start of every implementation's own struct.
struct sl_workload {
  const sl_workload_ops *ops;
  bool abandoned;       // atomic: use the two functions below
  sl_workload *wrapped; // or NULL: one that this workload calls, and that is abandoned with it
};

// Tells a call that runs on another thread that nobody wants its result. If that call may take
// long, it looks now and then, and fails with SL_INTERRUPTED.
static inline void sl_workload_abandon(sl_workload *workload) {
  for (; workload; workload = workload->wrapped)
    __atomic_store_n(&workload->abandoned, true, __ATOMIC_RELAXED);
}

static inline bool sl_workload_is_abandoned(const sl_workload *workload) {
  return __atomic_load_n(&workload->abandoned, __ATOMIC_RELAXED);
}

static inline uint32_t sl_launch_threads(const sl_launch *launch) {
  return launch->block[0] * launch->block[1] * launch->block[2];
}

static inline uint64_t sl_launch_blocks(const sl_launch *launch) {
  return (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
}

static inline void sl_workload_warn(sl_workload *workload, sl_warnings *warnings) {
  if (workload->ops->warn)
    workload->ops->warn(workload, warnings);
}

static inline void sl_workload_destroy(sl_workload *workload) {
  if (workload)
    workload->ops->destroy(workload);
}
