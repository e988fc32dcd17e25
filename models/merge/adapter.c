#include "models/merge/adapter.h"

enum { ALL_SECTORS = (1 << SL_MAX_SECTORS) - 1 };

// One cycle of the block. It is passed by value, so that what a variant knows of it is constant.
typedef struct cycle {
  sl_merge_stage *stage;
  sl_merge_pins *pins;
  sl_payload *request; // or NULL
  bool is_store, is_fence;
  bool is_retry;   // of a store that the block has refused
  bool is_inlined; // see sl_merge_offer_inlined
  unsigned left;   // the request's sectors that have yet to go through the pins
  uint64_t now;
} cycle;

static cycle cycle_of(sl_merge_stage *stage, sl_payload *request, uint64_t now) {
  cycle at = {stage, &stage->pins, request, .now = now};
  if (!request)
    return at;
  at.is_store = sl_op_is_store(request->op);
  at.is_fence = request->op == SL_OP_FENCE;
  at.left = at.is_store ? sl_sectors_touched(request->bytes) : request->sectors;
  at.left &= ~(unsigned)stage->done_sectors;
  return at;
}

// Sends the write that is on the pins, at its place in a line.
static void send_entry(cycle at) {
  sl_merge_stage *stage = at.stage;
  const sl_merge_pins *pins = at.pins;
  sl_payload *write = sl_merge_take_store(stage, pins->out_address_o);
  size_t offset = at.is_inlined ? 0 : pins->out_address_o & (stage->line_bytes - 1);
  size_t first = offset / SL_SECTOR_BYTES;
  write->address = pins->out_address_o - offset;
  write->bytes = pins->out_mask_o;
  for (size_t s = 0; first && s < SL_MAX_SECTORS; s++)
    write->bytes.sector[s] = s < first ? 0 : pins->out_mask_o.sector[s - first];
  if (!at.is_inlined && stage->carries_data && write->data)
    memcpy(write->data->bytes + first * SL_SECTOR_BYTES, pins->out_data_o,
           SL_MAX_LINE_BYTES - first * SL_SECTOR_BYTES);
  write->sectors = sl_sectors_touched(write->bytes);
  write->stores = pins->out_stores_o;
  write->op = SL_OP_STORE;
  write->flags = write->missed = write->repeats = 0;
  if (write->sectors) {
    if (stage->busy_writes)
      sl_merge_note_sent(stage, write);
    sl_merge_send_write(stage, write, at.now);
    return;
  }
  stage->counters.acknowledged += write->stores; // another design may acknowledge on its own
  sl_pool_free(&stage->sim->pool, write);
}

SL_NOINLINE static void present_data(sl_merge_pins *pins, const sl_payload *store, size_t first,
                                     size_t count) {
  uint8_t made[SL_MAX_LINE_BYTES];
  if (!store->data)
    sl_synthetic_bytes(store->id, made);
  memcpy(pins->in_data_i, (store->data ? store->data->bytes : made) + first * SL_SECTOR_BYTES,
         count * SL_SECTOR_BYTES);
}

// Puts the request's next part on the pins, and returns the sectors of that part.
static unsigned present(cycle at) {
  sl_merge_pins *pins = at.pins;
  pins->fence_i = at.is_fence;
  pins->in_valid_i = at.left && at.is_store;
  pins->load_valid_i = at.left && !at.is_store;
  if (!at.left)
    return 0;
  size_t count = at.is_inlined ? SL_MAX_SECTORS : sl_sector_count(at.stage->part_sectors);
  size_t first = at.is_inlined ? 0 : sl_lowest_bit(at.left) & -count;
  uint64_t address = at.request->address + first * SL_SECTOR_BYTES;
  if (at.is_store) {
    pins->in_address_i = address;
    pins->in_split_i = !!(at.request->flags & SL_FLAG_SPLIT);
    pins->in_mask_i = at.request->bytes;
    for (size_t s = 0; count < SL_MAX_SECTORS && s < SL_MAX_SECTORS; s++)
      pins->in_mask_i.sector[s] = s < count ? at.request->bytes.sector[first + s] : 0;
    if (!at.is_inlined && at.stage->carries_data)
      present_data(pins, at.request, first, count);
  } else {
    pins->load_address_i = address;
  }
  return ((1U << count) - 1) << first;
}

// The block has taken one part of a store, which may be the last.
static void take_part(cycle at, unsigned part, bool is_last) {
  sl_merge_stage *stage = at.stage;
  sl_payload *store = at.request;
  uint64_t address = at.pins->in_address_i;
  stage->counters.stores++;
  stage->counters.sectors_in += sl_sector_count(store->sectors & part);
  if (at.pins->in_merged_o) {
    stage->counters.merged++;
    stage->counters.joined_misses[store->space] += sl_sector_count(store->missed & part);
    if (is_last)
      sl_pool_free(&stage->sim->pool, store);
    return;
  }
  unsigned hit = store->sectors & part & ~(unsigned)store->missed;
  if (hit && stage->busy_writes && sl_merge_finds_line_busy(stage, store, address))
    stage->counters.busy_hits[store->space] += sl_sector_count(hit);
  sl_merge_keep_store(stage, is_last ? store : sl_pool_alloc(&stage->sim->pool, store), address);
}

// Brings the block up to the cycle, and evaluates it. False if the run has failed.
static bool evaluate(cycle at) {
  sl_merge_stage *stage = at.stage;
  uint32_t skipped = (uint32_t)(at.now - stage->cycle);
  stage->cycle = at.now;
  if (at.is_inlined) {
    if (stage->is_skipping)
      sl_merge_buffer_skip(stage->block, skipped);
    sl_merge_buffer_evaluate(stage->block, at.pins, false, at.is_retry);
    return true;
  }
  if (stage->is_skipping)
    stage->block->ops->timers->skip(stage->block, skipped);
  return sl_sim_evaluate(stage->sim, stage->block, at.pins);
}

// Ticks the block after an evaluation, or lets it rest, and returns when it is next due with the
// same inputs.
static uint64_t tick(cycle at) {
  sl_merge_stage *stage = at.stage;
  stage->is_skipping = false;
  if (at.pins->idle_o)
    return SL_NEVER;
  uint32_t quiet = at.is_inlined ? sl_merge_buffer_quiet_cycles(stage->block, at.pins)
                                 : sl_block_quiet_cycles(stage->block, at.pins);
  if (quiet)
    stage->is_skipping = true;
  else if (at.is_inlined)
    sl_merge_buffer_tick(stage->block, at.pins, false);
  else
    (void)sl_block_tick(stage->block, at.pins, &stage->sim->error);
  return at.now + sl_max(quiet, 1);
}

static sl_merge_outcome step(cycle at) {
  sl_merge_stage *stage = at.stage;
  sl_merge_pins *pins = at.pins;
  unsigned part = present(at);
  bool is_timed = at.is_inlined || !stage->is_blocking;
  pins->out_ready_i = !is_timed || sl_queue_has_room(stage->below.requests, 1, at.now);
  if (!evaluate(at))
    return SL_HELD;

  bool stored = at.is_store && pins->in_valid_i && pins->in_ready_o;
  bool part_passes = stored || (pins->load_valid_i && !pins->load_blocked_o);
  bool is_last = at.is_inlined || !(at.left & ~part);
  bool is_past = at.is_fence ? pins->empty_o
                 : at.left   ? part_passes && is_last
                             : at.request != NULL;
  if (at.is_store && is_past) {
    stage->done_sectors = 0;
    if (is_timed)
      sl_queue_pop(stage->above.requests, at.now);
  } else if (part_passes) {
    stage->done_sectors |= (uint8_t)part;
  }
  if (stored)
    take_part(at, part, is_last);
  else if (at.is_store && is_past)
    sl_pool_free(&stage->sim->pool, at.request); // it has no bytes
  if (pins->out_valid_o && pins->out_ready_i)
    send_entry(at);

  stage->is_empty = pins->empty_o && !stored;
  stage->holds_request = at.request && !is_past;
  stage->holds_store = at.is_store && !is_past;
  stage->lacks_room = !pins->out_ready_i;
  // Any other block has to see a load leave its pins. To the reference model that means nothing.
  bool inputs_change = at.is_inlined ? stored : part_passes;
  uint64_t due = tick(at);
  stage->due = inputs_change ? at.now + 1 : due;
  return !is_past ? SL_HELD : at.is_store ? SL_TAKEN : SL_PASSED;
}

SL_NOINLINE SL_FLATTEN sl_merge_outcome sl_merge_step(sl_merge_stage *stage, sl_payload *request,
                                                      uint64_t now) {
  return step(cycle_of(stage, request, now));
}

// Whether the block need not see this cycle, since it has nothing to do with a request or without.
static bool rests(const sl_merge_stage *stage, const sl_payload *request, uint64_t now) {
  if (stage->due <= now)
    return false;
  return request ? stage->is_empty && !sl_op_is_store(request->op)
                 : stage->is_empty || (!stage->holds_request && !stage->lacks_room);
}

// Whether its inputs are those with which it last came to a stop for lack of room below. Resting
// then saves a tenth of the stage's work when L2 holds stores up.
static bool stays_blocked(const sl_merge_stage *stage, const sl_payload *request, uint64_t now) {
  return stage->lacks_room && stage->due > now && stage->holds_request == (request != NULL) &&
         !sl_queue_has_room(stage->below.requests, 1, now);
}

sl_merge_outcome sl_merge_offer(sl_merge_stage *stage, sl_payload *request, uint64_t now) {
  if (rests(stage, request, now) || !stage->block)
    return request ? SL_PASSED : SL_HELD;
  return sl_merge_step(stage, request, now);
}

// Each of the usual inputs gets a step of its own, without the others' branches. The one for a
// retry saves a further tenth of the stage's work on a transpose.
sl_merge_outcome sl_merge_offer_inlined(sl_merge_stage *stage, sl_payload *request, uint64_t now) {
  if (rests(stage, request, now))
    return request ? SL_PASSED : SL_HELD;
  if (stays_blocked(stage, request, now))
    return SL_HELD;
  sl_merge_pins pins = {.rst_ni = 1,
                        .max_stores_i = stage->pins.max_stores_i,
                        .max_age_cycles_i = stage->pins.max_age_cycles_i,
                        .pause_cycles_i = stage->pins.pause_cycles_i};
  if (!request)
    return step((cycle){stage, &pins, .is_inlined = true, .now = now});
  if (stage->holds_store)
    return step((cycle){stage, &pins, request, .is_store = true, .is_retry = true,
                        .is_inlined = true, .left = ALL_SECTORS, .now = now});
  cycle any = cycle_of(stage, request, now);
  if (!any.left || any.is_fence)
    return sl_merge_step(stage, request, now);
  if (any.is_store)
    return step((cycle){stage, &pins, request, .is_store = true, .is_inlined = true,
                        .left = any.left, .now = now});
  return step((cycle){stage, &pins, request, .is_inlined = true, .left = any.left, .now = now});
}
