// Hands a launch's blocks to the SMs: one a cycle, round-robin among those with a free place.
// The first ones are placed while the launch's fixed cost runs, which includes the cold fetch of
// the first instructions, so their warps start together. Blocks are read from the workload as they
// are needed.
#pragma once

#include "models/sm/occupancy.h"
#include "models/sm/sm.h"

typedef struct sl_dispatcher {
  sl_process process;
  sl_chip *chip;
  sl_sm *sms;
  sl_workload *workload; // NULL once its last block has been handed out
  sl_thread_block next;
  uint32_t blocks_per_sm;
  uint32_t next_sm;
  uint64_t first_cycle;           // in which it places a block
  uint64_t held_words, max_words; // in the buffers of the blocks on all SMs
  sl_sm_counters counters;        // of the blocks that it has read
} sl_dispatcher;

// Also makes the SMs.
void sl_dispatcher_init(sl_dispatcher *dispatcher, sl_chip *chip, sl_clock *clock);
void sl_dispatcher_free(sl_dispatcher *dispatcher);

// Starts the launch that the workload has just announced, in a cycle that is not past.
void sl_dispatcher_launch(sl_dispatcher *dispatcher, sl_workload *workload,
                          const sl_occupancy *occupancy, uint64_t cycle);

// Whether every SM has finished, and if so the cycle in which the last did.
bool sl_dispatcher_finished(const sl_dispatcher *dispatcher, uint64_t *end_cycle);
