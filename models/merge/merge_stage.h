// The adapter between transactions and a merge buffer's pins, with the bookkeeping of stores.
//
// Requests are taken in order, one entry-sized part a cycle. Stores go into the buffer. Anything
// else passes once no buffered store is in its way. Behind L1, the stage also takes L2's
// acknowledgements, and answers a fence when every write before it has been acknowledged.
// With no entries, stores pass as they are.
#pragma once

#include "models/blocks/merge_buffer.h"
#include "models/chip.h"

// Who opened an entry. The pins do not carry this, and the write that leaves is named after it.
typedef struct sl_merge_opener {
  uint64_t address, id;
  uint32_t pc, born_cycle;
  uint16_t sm;
  uint8_t warp, space;
} sl_merge_opener;

typedef struct sl_merge_fence {
  sl_payload *payload;
  uint32_t writes_before; // the number of the first write after it
  uint32_t unanswered;
} sl_merge_fence;

typedef struct sl_merge_stage {
  sl_process process;
  sl_chip *chip;
  sl_merge_counters *counters;
  sl_block *block; // NULL without entries
  uint64_t cycle;  // the block's next
  uint64_t due;    // the first cycle in which it does something with unchanged inputs, or SL_NEVER
  bool is_twin;    // the plain C one, which can sit out its timers
  bool is_waiting; // it does so now, from `cycle` on
  bool behind_l1;  // not in front of DRAM, where writes are posted
  bool carries_data;
  bool empty;        // as the pins last said
  bool has_input;    // something was on the pins then
  uint8_t part_mask; // the sectors of the first entry-sized part of a line
  uint8_t done;      // the first request's sectors that have been dealt with
  uint32_t writes_sent, writes_unanswered;
  uint32_t fence_count;
  uint32_t first_opener, opener_count;
  sl_socket above, below;
  sl_merge_pins pins;
  sl_merge_opener openers[SL_MERGE_MAX_ENTRIES];
  sl_merge_fence fences[SL_MAX_WARPS + 1];
} sl_merge_stage;

// `number` is that of the SM, or of the slice whose writes to DRAM it combines.
void sl_merge_stage_init(sl_merge_stage *stage, sl_chip *chip, bool behind_l1, unsigned number);

// For blocking transport: sends on all that is buffered.
void sl_merge_stage_drain(sl_merge_stage *stage);
