// A merge buffer between two sockets, with the bookkeeping of stores. Whether a store merges is
// decided by the block: models/blocks/merge/reference.c, or rtl/merge_buffer.sv.
//
// Requests are taken in order, one entry-sized part a cycle. Stores go into the buffer. Anything
// else passes once no buffered store is in its way. Behind L1, the stage also takes L2's
// acknowledgements, and answers a fence when every write before it has been acknowledged.
// With no entries, stores pass as they are.
//
//   merge_stage.c   the sockets: timed and blocking transport, and fences
//   adapter.c       one cycle of the block: from a request to its pins, and back to a write
//   writes.c        which store a write came from, and its acknowledgement
#pragma once

#include "models/blocks/merge/ports.h"
#include "models/gpu/chip.h"

typedef struct sl_merge_role {
  const char *unit, *name;               // parts of its path, as in "sm3.merge"
  size_t config_offset, counters_offset; // in sl_config and sl_counters
  bool is_replaceable;                   // by RTL, or another block from the chip's factory
  bool posts_writes;                     // the link below does, so no acknowledgement comes
} sl_merge_role;

// The merge buffer behind an L1, and the write combiner in front of DRAM.
extern const sl_merge_role sl_merge_buffer_role, sl_write_combiner_role;

// A fence that has got past the buffer, and waits for acknowledgements.
typedef struct sl_merge_fence {
  sl_payload *payload;
  uint16_t epoch;      // of the last writes before it
  uint32_t unanswered; // of the writes before it
} sl_merge_fence;

typedef struct sl_merge_stage {
  // The first cycle in which the block does something with unchanged inputs, or SL_NEVER.
  alignas(SL_HOST_LINE_BYTES) uint64_t due;
  sl_block *block; // NULL without entries
  sl_sim *sim;
  uint64_t cycle; // in which the block was last evaluated
  uint32_t fence_count;
  uint32_t writes_unanswered;
  uint16_t epoch;   // counts the fences; each write's route starts with it
  bool is_blocking; // transport, in place of queues
  bool posts_writes;
  bool carries_data;
  bool is_skipping;     // only the block's timers run, from `cycle` on
  bool is_empty;        // as the pins last said
  bool holds_request;   // one was on the pins then, and has not got past
  bool holds_store;     // and that is a store
  bool lacks_room;      // below, as of then
  uint8_t part_sectors; // the sectors of the first entry-sized part of a line
  uint8_t done_sectors; // the first request's sectors that have gone through the pins
  uint16_t sm;
  uint32_t line_bytes;
  sl_socket above, below;
  // The pins do not carry who sent a store. So the store that allocates an entry is kept, with the
  // entry's address, and becomes the write that leaves.
  sl_payload_list allocating_stores;
  uint32_t allocating_store_count;
  uint32_t busy_writes; // as in the config, if the stores come with L1's outcome; else 0
  uint32_t sent_count;
  sl_merge_counters counters;
  sl_merge_pins pins;
  uint64_t sent_lines[SL_MAX_BUSY_WRITES]; // of the last writes, as a ring
  // Counts the allocating stores by partial tag. Searching them all took 4% of a transpose.
  uint8_t kept_by_tag[256];
  sl_process process;
  sl_merge_fence fences[SL_MAX_WARPS + 1];
} sl_merge_stage;

// `number` is that of the SM or the slice.
void sl_merge_stage_init(sl_merge_stage *stage, sl_chip *chip, sl_clock *clock,
                         const sl_merge_role *role, unsigned number);
