// The adapter between transactions and a merge buffer's pins, with the bookkeeping of stores.
//
// Requests are taken in order, one entry-sized part a cycle. Stores go into the buffer. Anything
// else passes once no buffered store is in its way. Behind L1, the stage also takes L2's
// acknowledgements, and answers a fence when every write before it has been acknowledged.
// With no entries, stores pass as they are.
#pragma once

#include "models/blocks/merge_buffer.h"
#include "models/chip.h"

typedef struct sl_merge_fence {
  sl_payload *payload;
  uint32_t writes_before; // the number of the first write after it
  uint32_t unanswered;
} sl_merge_fence;

typedef struct sl_merge_stage {
  // The first cycle in which the block does something with unchanged inputs, or SL_NEVER.
  alignas(SL_HOST_LINE_BYTES) uint64_t due;
  sl_chip *chip;
  uint32_t fence_count;
  uint32_t writes_sent, writes_unanswered;
  uint8_t owner;   // of the writes that it sends
  bool is_waiting; // the bare twin sits out its timers, from `cycle` on
  bool behind_l1;  // not in front of DRAM, where writes are posted
  bool carries_data;
  bool empty;        // as the pins last said
  bool has_input;    // something was on the pins then
  uint8_t part_mask; // the sectors of the first entry-sized part of a line
  uint8_t done;      // the first request's sectors that have been dealt with
  uint16_t sm;
  sl_socket above, below;
  sl_merge_counters *counters;
  sl_block *block; // NULL without entries
  sl_block *twin;  // the C twin, if that is the block or inside it
  uint64_t cycle;  // in which the block was last evaluated
  // The stores that opened the entries. The pins do not carry who sent a store, so each becomes the
  // write that leaves. `next.ready_cycle` has its entry's address.
  sl_payload_list openers;
  uint32_t opener_count;
  bool can_be_plain;  // see sl_merge_way
  sl_block *onlooker; // that has the twin inside, or NULL
  sl_merge_pins pins;
  sl_process process;
  sl_merge_fence fences[SL_MAX_WARPS + 1];
} sl_merge_stage;

// `number` is that of the SM, or of the slice whose writes to DRAM it combines.
void sl_merge_stage_init(sl_merge_stage *stage, sl_chip *chip, bool behind_l1, unsigned number);

// For blocking transport: sends on all that is buffered.
void sl_merge_stage_drain(sl_merge_stage *stage);
