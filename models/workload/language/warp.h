// Runs a launch's steps for one warp, all lanes at a time, and writes the instructions it issues.
//
// Both sides of a condition run one after the other under their lane masks, and lanes join again
// at its end. Memory holds no data: only buffers with `holds` or `from` give values.
#pragma once

#include "models/workload/language/program.h"

// What the active lanes of an address have in common, so that each further access through it
// costs no pass over the lanes.
typedef struct sl_address_shape {
  uint32_t lanes; // for which this holds; 0 if it is stale
  bool is_strided;
  uint8_t passes, passes_key; // over the banks of shared memory, and for which width and offset
  int64_t first, stride, least, most;
  uint64_t differing_bits; // its lowest bit is the lowest in which any lane differs from the first
} sl_address_shape;

typedef struct sl_slot {
  int64_t lanes[SL_WARP_LANES];
  sl_address_shape shape;
  bool is_affine; // all lanes are known to rise or fall by even steps, which may be 0
} sl_slot;

typedef struct sl_kernel_warp {
  const char *file;
  const sl_kernel_command *launch;
  sl_slot *slots, *contents_slots;
  uint16_t thread_ids[3][SL_MAX_BLOCK_WARPS * SL_WARP_LANES];
  sl_thread_block *block;
  sl_error *error;
  unsigned index;         // in the block
  uint32_t active, alive; // lanes
} sl_kernel_warp;

void sl_kernel_warp_prepare(sl_kernel_warp *warp, const sl_kernel_command *launch);

// Adds warp `warp->index` to `warp->block`, whose position is set.
bool sl_kernel_warp_run(sl_kernel_warp *warp);

// The rest is shared by warp.c, warp_arithmetic.c and warp_access.c.

// Gives false, with the step's line and the lane's thread in the error.
bool sl_kernel_warp_fail(const sl_kernel_warp *warp, const sl_step *step, unsigned lane,
                         const char *format, ...) SL_PRINTF(4);
bool sl_kernel_warp_evaluate(const sl_kernel_warp *warp, const sl_step *step, sl_slot *slots);
uint32_t sl_kernel_warp_lanes_where(const sl_kernel_warp *warp, sl_operand condition);
bool sl_kernel_warp_access(sl_kernel_warp *warp, const sl_step *step); // or a chase
bool sl_kernel_warp_cursor(sl_kernel_warp *warp, const sl_step *step);

// The shape of all lanes at even steps. The last does not overflow.
static inline sl_address_shape sl_even_shape(int64_t first, int64_t stride) {
  int64_t last = first + stride * (SL_WARP_LANES - 1);
  return (sl_address_shape){.lanes = UINT32_MAX,
                            .is_strided = true,
                            .first = first,
                            .stride = stride,
                            .least = stride < 0 ? last : first,
                            .most = stride < 0 ? first : last,
                            .differing_bits = (uint64_t)stride};
}

// Makes a slot affine. Its last lane does not overflow.
void sl_slot_fill(sl_slot *slot, int64_t first, int64_t stride);

// For whoever writes a slot's lanes in any other way. Returns them.
static inline int64_t *sl_slot_changed(sl_slot *slot) {
  slot->shape.lanes = 0;
  slot->is_affine = false;
  return slot->lanes;
}

#define SL_EACH_LANE(lane, mask)                                                                   \
  for (uint32_t rest_ = (mask), (lane); rest_ && ((lane) = sl_lowest_bit(rest_), true);            \
       rest_ &= rest_ - 1)

static inline int64_t sl_operand_in(const sl_slot *slots, sl_operand operand, unsigned lane) {
  return operand.slot ? slots[operand.slot].lanes[lane] : operand.constant;
}
