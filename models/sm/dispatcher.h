// Hands a launch's blocks to the SMs: at a fixed rate, round-robin among those with a free place.
// Blocks are read from the workload as they are needed. A launch starts with cold misses, for which
// the load-store units wait a fixed time, so the first blocks' accesses start together.
//
// It meets the SMs only by mail: a block takes `launch.block_cycles` to reach its SM.
#pragma once

#include "models/sm/occupancy.h"
#include "models/sm/sm.h"

// What the dispatcher knows of one SM.
typedef struct sl_sm_places {
  uint64_t used;           // mask
  sl_thread_block *blocks; // for each place, the code that the SM reads
  sl_outbox *outbox;
} sl_sm_places;

typedef struct sl_dispatcher {
  sl_process process;
  sl_chip *chip;
  sl_sm *sms;
  sl_sm_places *places;
  sl_mail_kind starts, ends;
  sl_workload *workload; // NULL once its last block has been handed out
  sl_thread_block next;
  uint32_t blocks_per_sm;
  uint32_t next_sm, free_places;
  uint64_t start_cycle;            // of the launch's first warp
  uint64_t free_tick, block_ticks; // when it can place the next block, and the time of each
  uint64_t held_words, max_words;  // in the buffers of the blocks on all SMs
  sl_sm_counters counters;         // of the blocks that it has read
  // If not NULL, it is told as a block takes a place on an SM, and with NULL as the block ends.
  void (*observe)(void *context, uint32_t sm, uint32_t place, const sl_thread_block *block);
  void *observer;
} sl_dispatcher;

// The SM cycles from the dispatcher's choice of an SM to the start of the block there.
uint32_t sl_block_start_cycles(const sl_config *config);

void sl_dispatcher_init(sl_dispatcher *dispatcher, sl_chip *chip, sl_clock *clock);
// Makes each SM, in the order of their numbers.
void sl_dispatcher_add_sm(sl_dispatcher *dispatcher, sl_clock *clock, uint32_t number);
void sl_dispatcher_free(sl_dispatcher *dispatcher);

// Starts the launch that the workload has just announced, in a cycle that is not past.
void sl_dispatcher_launch(sl_dispatcher *dispatcher, sl_workload *workload,
                          const sl_occupancy *occupancy, uint64_t cycle);

// Whether every SM has finished, and if so the cycle in which the last did.
bool sl_dispatcher_finished(const sl_dispatcher *dispatcher, uint64_t *end_cycle);
