// One cycle of a merge buffer: from a request to its pins, and back.
#include "models/merge/parts.h"

// The request's sectors that have still to go through the pins.
static unsigned sectors_left(const sl_merge_stage *stage, const sl_payload *request) {
  return (sl_merge_is_store(request) ? sl_sectors_touched(request->bytes) : request->sectors) &
         ~(unsigned)stage->done;
}

// Puts a whole line on the pins.
static void present_line(sl_merge_pins *pins, const sl_payload *request) {
  pins->fence_i = request && request->op == SL_OP_FENCE;
  pins->in_valid_i = request && sl_merge_is_store(request) && sl_sectors_touched(request->bytes);
  pins->load_valid_i = request && !sl_merge_is_store(request) && !pins->fence_i;
  if (pins->load_valid_i)
    pins->load_address_i = request->address;
  if (!pins->in_valid_i)
    return;
  pins->in_split_i = !!(request->flags & SL_FLAG_SPLIT);
  pins->in_address_i = request->address;
  pins->in_mask_i = request->bytes;
}

// Puts the request's next part on the pins, with its data, and returns the part's sectors.
static unsigned present_part(sl_merge_stage *stage, const sl_payload *request) {
  sl_merge_pins *pins = &stage->pins;
  unsigned left = request ? sectors_left(stage, request) : 0;
  present_line(pins, left || (request && request->op == SL_OP_FENCE) ? request : NULL);
  if (!left)
    return 0;
  unsigned each = sl_sector_count(stage->part_mask), first = sl_lowest_bit(left) & ~(each - 1);
  size_t offset = (size_t)first * SL_SECTOR_BYTES;
  if (!sl_merge_is_store(request)) {
    pins->load_address_i += offset;
    return (unsigned)stage->part_mask << first;
  }
  pins->in_address_i += offset;
  for (unsigned s = 0; each < SL_MAX_SECTORS && s < SL_MAX_SECTORS; s++)
    pins->in_mask_i.sector[s] = s < each ? request->bytes.sector[first + s] : 0;
  if (stage->carries_data) {
    uint8_t made[SL_MAX_LINE_BYTES];
    if (!request->data)
      sl_synthetic_bytes(request->id, made);
    memcpy(pins->in_data_i, (request->data ? request->data->bytes : made) + offset,
           (size_t)each * SL_SECTOR_BYTES);
  }
  return (unsigned)stage->part_mask << first;
}

static void count_store(sl_merge_stage *stage, const sl_payload *store, unsigned part,
                        bool merged) {
  stage->counters->stores++;
  stage->counters->sectors_in += sl_sector_count(store->sectors & part);
  if (!merged)
    return;
  stage->counters->merged++;
  stage->counters->joined_misses[store->space] += sl_sector_count(store->missed & part);
}

// Ticks the block after an evaluation, or lets it rest, and notes when it is next due.
static bool end_cycle(sl_merge_stage *stage, sl_merge_way how, sl_merge_pins *pins,
                      bool inputs_change, uint64_t now) {
  bool may_wait = (how.plain || stage->block == stage->twin) && !pins->idle_o;
  uint32_t quiet = may_wait ? sl_merge_buffer_quiet_cycles(stage->block, pins) : 0;
  stage->is_waiting = quiet;
  stage->due = inputs_change ? now + 1 : pins->idle_o ? SL_NEVER : now + sl_max(quiet, 1);
  if (pins->idle_o || quiet)
    return true;
  if (!how.plain)
    return sl_chip_tick(stage->chip, stage->block, pins);
  sl_merge_buffer_tick(stage->block, pins);
  return true;
}

// The buffer's cycle `now`. The request may be NULL.
static inline sl_merge_outcome step_with(sl_merge_stage *stage, sl_merge_way how,
                                         sl_merge_pins *pins, sl_payload *request, uint64_t found,
                                         uint64_t now) {
  if (stage->is_waiting)
    sl_merge_buffer_wait(stage->twin, (uint32_t)(now - stage->cycle));
  stage->cycle = now;
  unsigned part = (1 << SL_MAX_SECTORS) - 1;
  pins->out_ready_i = sl_merge_has_room(stage, how, now);
  if (how.plain) {
    present_line(pins, request);
    sl_merge_buffer_evaluate(stage->block, pins, found);
  } else {
    part = present_part(stage, request);
    if (!sl_chip_evaluate(stage->chip, stage->block, pins))
      return SL_HELD;
  }
  bool stored = request && pins->in_valid_i && pins->in_ready_o,
       opens = stored && !pins->in_merged_o;
  bool moves_on = stored || (pins->load_valid_i && !pins->load_blocked_o);
  bool past = request && (moves_on || !(pins->in_valid_i || pins->load_valid_i));
  if (moves_on && !how.plain) {
    stage->done |= (uint8_t)part;
    past = !sectors_left(stage, request);
  }
  past = pins->fence_i ? pins->empty_o : past;
  if (stored)
    count_store(stage, request, part, pins->in_merged_o);
  if (opens && !how.plain)
    sl_merge_keep_opener(stage, sl_pool_take(&stage->chip->sim.pool, request), pins->in_address_i);
  stage->empty = pins->empty_o && !stored;
  stage->has_input = request || !pins->out_ready_i;
  if (pins->out_valid_o && pins->out_ready_i)
    sl_merge_send_entry(stage, how, pins, now);
  if (!end_cycle(stage, how, pins, moves_on, now) || !past)
    return SL_HELD;
  return opens && how.plain ? SL_OPENED : SL_PASSED;
}

// The plain twin's pins are local, so that the compiler can do away with them.
static inline sl_merge_outcome step_plain(sl_merge_stage *stage, bool blocking, sl_payload *request,
                                          uint64_t found, uint64_t now) {
  sl_merge_pins pins;
  pins.rst_ni = 1;
  pins.max_stores_i = stage->pins.max_stores_i;
  pins.max_age_cycles_i = stage->pins.max_age_cycles_i;
  pins.pause_cycles_i = stage->pins.pause_cycles_i;
  pins.in_split_i = 0;
  pins.in_address_i = pins.load_address_i = 0;
  pins.in_mask_i = (sl_byte_mask){0};
  return step_with(stage, (sl_merge_way){blocking, true}, &pins, request, found, now);
}

SL_APART SL_HOT static sl_merge_outcome step_pins(sl_merge_stage *stage, sl_payload *request,
                                                  uint64_t now) {
  return step_with(stage, (sl_merge_way){stage->chip->fast, false}, &stage->pins, request, 0, now);
}

sl_merge_outcome sl_merge_step(sl_merge_stage *stage, sl_merge_way how, sl_payload *request,
                               uint64_t now) {
  if (!how.plain)
    return step_pins(stage, request, now);
  if (!request)
    return step_plain(stage, how.blocking, NULL, 0, now);
  uint64_t found = sl_merge_buffer_find(stage->block, request->address);
  if (found || !sl_merge_is_store(request) || !sl_sectors_touched(request->bytes))
    return step_plain(stage, how.blocking, request, found, now);
  // A scattered store. The two calls are alike, but the compiler simplifies each for its own case.
  if (sl_merge_buffer_is_full(stage->block))
    return step_plain(stage, how.blocking, request, 0, now);
  return step_plain(stage, how.blocking, request, 0, now);
}

// Whether the pins can be left alone, as the buffer has nothing to do.
static inline bool rests(const sl_merge_stage *stage, sl_merge_way how, const sl_payload *request,
                         uint64_t now) {
  if (stage->due <= now || (request && sl_merge_is_store(request)))
    return false;
  if (!request)
    return stage->empty || !stage->has_input;
  return stage->empty ||
         (how.plain && !how.blocking && !stage->has_input && request->op != SL_OP_FENCE &&
          !sl_merge_buffer_find(stage->block, request->address));
}

sl_merge_outcome sl_merge_offer(sl_merge_stage *stage, sl_merge_way how, sl_payload *request,
                                uint64_t now) {
  if (rests(stage, how, request, now) || (!how.plain && !stage->block))
    return request ? SL_PASSED : SL_HELD;
  return sl_merge_step(stage, how, request, now);
}
