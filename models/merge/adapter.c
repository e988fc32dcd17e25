#include "models/merge/adapter.h"

void sl_merge_acknowledge(sl_merge_stage *stage, sl_payload *write, unsigned epoch) {
  stage->counters.acknowledged += write->stores;
  stage->writes_unanswered--;
  for (uint32_t i = 0; i < stage->fence_count; i++)
    stage->fences[i].unanswered -=
        stage->fences[i].unanswered && (int16_t)(stage->fences[i].epoch - epoch) >= 0;
  sl_pool_free(&stage->sim->pool, write);
}

SL_NOINLINE static void send_blocking(sl_merge_stage *stage, sl_payload *write) {
  uint64_t time_ps = stage->cycle * stage->process.clock->period_ps;
  sl_transport(&stage->below, write, &time_ps);
  if (!stage->posts_writes)
    sl_merge_acknowledge(stage, write, stage->epoch);
}

void sl_merge_send_write(sl_merge_stage *stage, sl_payload *write, uint64_t now) {
  if (write->op != SL_OP_REDUCTION)
    stage->counters.sectors_out += sl_sector_count(write->sectors);
  write->route_length = 0; // it was posted to this stage, so nobody above waits for it
  sl_route_push(write, stage->epoch);
  if (stage->posts_writes)
    stage->counters.acknowledged += write->stores;
  else
    stage->writes_unanswered++;
  if (stage->is_blocking)
    send_blocking(stage, write);
  else
    sl_queue_push(stage->below.requests, write, now, 0);
}

// Another design may allocate more entries than it ever sends, so the list has a bound.
static void keep_allocating_store(sl_merge_stage *stage, sl_payload *store) {
  store->address = stage->pins.in_address_i;
  sl_list_append(&stage->allocating_stores, store);
  if (SL_UNLIKELY(stage->allocating_store_count == SL_MERGE_MAX_ENTRIES + 1))
    sl_pool_free(&stage->sim->pool, sl_list_take(&stage->allocating_stores));
  else
    stage->allocating_store_count++;
}

SL_NOINLINE static sl_payload *find_allocating_store(sl_merge_stage *stage, uint64_t address) {
  sl_payload *found = NULL;
  for (uint32_t left = stage->allocating_store_count; left; left--) {
    sl_payload *store = sl_list_take(&stage->allocating_stores);
    if (!found && store->address == address)
      found = store;
    else
      sl_list_append(&stage->allocating_stores, store);
  }
  stage->allocating_store_count -= found != NULL;
  return found ? found
               : sl_pool_alloc(
                     &stage->sim->pool,
                     &(sl_payload){.virtual_address = address & -(uint64_t)stage->line_bytes,
                                   .sm = stage->sm});
}

// Our buffer's writes leave in order, so the first store is theirs. Another design's may not, or
// may have none.
static sl_payload *take_allocating_store(sl_merge_stage *stage, uint64_t address) {
  if (!stage->allocating_store_count || stage->allocating_stores.first->address != address)
    return find_allocating_store(stage, address);
  stage->allocating_store_count--;
  sl_payload *store = sl_list_take(&stage->allocating_stores);
  sl_prefetch(stage->allocating_stores.first);
  return store;
}

// A write counts as on its way for as long as others press behind it.
static void note_sent(sl_merge_stage *stage, const sl_payload *write) {
  stage->sent_lines[stage->sent_count % SL_MAX_BUSY_WRITES] = write->address;
  stage->sent_count = stage->allocating_store_count ? stage->sent_count + 1 : 0;
}

// Sends the write that is on the pins, at its place in a line.
static void send_entry(sl_merge_stage *stage, uint64_t now) {
  const sl_merge_pins *pins = &stage->pins;
  sl_payload *write = take_allocating_store(stage, pins->out_address_o);
  size_t offset = pins->out_address_o & (stage->line_bytes - 1), first = offset / SL_SECTOR_BYTES;
  write->address = pins->out_address_o - offset;
  write->bytes = pins->out_mask_o;
  for (size_t s = 0; first && s < SL_MAX_SECTORS; s++)
    write->bytes.sector[s] = s < first ? 0 : pins->out_mask_o.sector[s - first];
  if (stage->carries_data && write->data)
    memcpy(write->data->bytes + first * SL_SECTOR_BYTES, pins->out_data_o,
           SL_MAX_LINE_BYTES - first * SL_SECTOR_BYTES);
  write->sectors = sl_sectors_touched(write->bytes);
  write->stores = pins->out_stores_o;
  write->op = SL_OP_STORE;
  write->flags = write->missed = write->repeats = 0;
  if (write->sectors) {
    if (stage->busy_writes)
      note_sent(stage, write);
    sl_merge_send_write(stage, write, now);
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

// Puts the part of the request with the first of the sectors `left` on the pins, and returns the
// sectors of that part.
static unsigned present(sl_merge_stage *stage, const sl_payload *request, unsigned left) {
  sl_merge_pins *pins = &stage->pins;
  pins->fence_i = request && request->op == SL_OP_FENCE;
  pins->in_valid_i = request && left && sl_op_is_store(request->op);
  pins->load_valid_i = left && !pins->in_valid_i;
  if (!request || !left)
    return 0;
  size_t count = sl_sector_count(stage->part_sectors), first = sl_lowest_bit(left) & -count;
  *(pins->in_valid_i ? &pins->in_address_i : &pins->load_address_i) =
      request->address + first * SL_SECTOR_BYTES;
  if (pins->in_valid_i) {
    pins->in_split_i = !!(request->flags & SL_FLAG_SPLIT);
    pins->in_mask_i = request->bytes;
    for (size_t s = 0; count < SL_MAX_SECTORS && s < SL_MAX_SECTORS; s++)
      pins->in_mask_i.sector[s] = s < count ? request->bytes.sector[first + s] : 0;
    if (stage->carries_data)
      present_data(pins, request, first, count);
  }
  return (unsigned)stage->part_sectors << first;
}

// Whether an earlier write of the store's line is still on its way out of the SM. If a write takes
// its bytes from L1 only as it leaves, the store cannot overwrite them and needs a line of its own.
// That is a hypothesis, and changes only what is counted.
SL_NOINLINE static bool finds_line_busy(const sl_merge_stage *stage, const sl_payload *store) {
  if (store->flags & SL_FLAG_BYPASS_L1)
    return false;
  const sl_payload *held = stage->allocating_stores.first;
  for (uint32_t left = stage->allocating_store_count; left; left--, held = held->next.payload)
    if (held->address == stage->pins.in_address_i)
      return true;
  for (uint32_t age = 1; age <= sl_min(stage->busy_writes, stage->sent_count); age++)
    if (stage->sent_lines[(stage->sent_count - age) % SL_MAX_BUSY_WRITES] == store->address)
      return true;
  return false;
}

// The block has taken one part of a store.
static void note_store(sl_merge_stage *stage, const sl_payload *store, unsigned part) {
  stage->counters.stores++;
  stage->counters.sectors_in += sl_sector_count(store->sectors & part);
  unsigned hit = store->sectors & part & ~(unsigned)store->missed;
  if (stage->pins.in_merged_o) {
    stage->counters.merged++;
    stage->counters.joined_misses[store->space] += sl_sector_count(store->missed & part);
  } else if (hit && stage->busy_writes && finds_line_busy(stage, store)) {
    stage->counters.busy_hits[store->space] += sl_sector_count(hit);
  }
}

static void end_store(sl_merge_stage *stage, sl_payload *store, bool allocates, uint64_t now) {
  stage->done_sectors = 0;
  if (!stage->is_blocking)
    sl_queue_pop(stage->above.requests, now);
  if (allocates)
    keep_allocating_store(stage, store);
  else
    sl_pool_free(&stage->sim->pool, store);
}

// Ticks the block after an evaluation, or lets it rest, and notes when it is next due.
static void end_cycle(sl_merge_stage *stage, bool inputs_change, uint64_t now) {
  sl_merge_pins *pins = &stage->pins;
  uint32_t quiet = pins->idle_o ? 0 : sl_block_quiet_cycles(stage->block, pins);
  stage->is_skipping = quiet;
  stage->due = inputs_change ? now + 1 : pins->idle_o ? SL_NEVER : now + sl_max(quiet, 1);
  if (!pins->idle_o && !quiet)
    (void)sl_block_tick(stage->block, pins, &stage->sim->error);
}

SL_NOINLINE SL_FLATTEN sl_merge_outcome sl_merge_step(sl_merge_stage *stage, sl_payload *request,
                                                      uint64_t now) {
  sl_merge_pins *pins = &stage->pins;
  if (stage->is_skipping)
    stage->block->ops->timers->skip(stage->block, (uint32_t)(now - stage->cycle));
  stage->cycle = now;
  bool is_store = request && sl_op_is_store(request->op);
  unsigned left = !request ? 0 : is_store ? sl_sectors_touched(request->bytes) : request->sectors;
  left &= ~(unsigned)stage->done_sectors;
  unsigned part = present(stage, request, left);
  pins->out_ready_i = sl_merge_has_room(stage, now);
  if (!sl_sim_evaluate(stage->sim, stage->block, pins))
    return SL_HELD;

  bool stored = is_store && pins->in_valid_i && pins->in_ready_o;
  bool allocates = stored && !pins->in_merged_o;
  bool part_passes = stored || (pins->load_valid_i && !pins->load_blocked_o);
  if (part_passes)
    stage->done_sectors |= (uint8_t)part;
  bool is_past =
      pins->fence_i ? pins->empty_o : request && !(left & ~(unsigned)stage->done_sectors);
  stage->is_empty = pins->empty_o && !stored;
  stage->had_input = request || !pins->out_ready_i;
  if (stored)
    note_store(stage, request, part);
  if (is_store && is_past)
    end_store(stage, request, allocates, now);
  else if (allocates)
    keep_allocating_store(stage, sl_pool_alloc(&stage->sim->pool, request));
  if (pins->out_valid_o && pins->out_ready_i)
    send_entry(stage, now);
  end_cycle(stage, part_passes, now);
  return !is_past ? SL_HELD : is_store ? SL_TAKEN : SL_PASSED;
}

sl_merge_outcome sl_merge_offer(sl_merge_stage *stage, sl_payload *request, uint64_t now) {
  bool rests = stage->due > now && (request ? stage->is_empty && !sl_op_is_store(request->op)
                                            : stage->is_empty || !stage->had_input);
  if (rests || !stage->block)
    return request ? SL_PASSED : SL_HELD;
  return sl_merge_step(stage, request, now);
}
