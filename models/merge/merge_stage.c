#include "models/merge/merge_stage.h"

#include <string.h>

enum { PATIENCE_CYCLES = 1 << 20 }; // of blocking transport, with a block that takes nothing

// The stage is compiled once for each way of running. All of them behave alike.
typedef struct build {
  bool blocking; // transport, in place of queues
  bool plain;    // the block is the C twin, without data, and an entry is a line: it is inlined
} build;

static bool has_room(sl_merge_stage *stage, build how, uint64_t now) {
  return how.blocking || sl_queue_has_room(stage->below.requests, 1, now);
}

static void acknowledge(sl_merge_stage *stage, sl_payload *write) {
  stage->counters->acknowledged += write->stores;
  stage->writes_unanswered--;
  for (uint32_t i = 0; i < stage->fence_count; i++)
    stage->fences[i].unanswered -= (int32_t)(write->tag - stage->fences[i].writes_before) < 0;
  sl_pool_give(&stage->chip->sim.pool, write);
}

// Sends a store or a reduction, which ends here when it is acknowledged.
static void send_write(sl_merge_stage *stage, build how, sl_payload *write, uint64_t now) {
  if (write->op != SL_OP_REDUCTION)
    stage->counters->sectors_out += sl_sector_count(write->sectors);
  write->owner = stage->owner;
  write->tag = stage->writes_sent++;
  if (stage->behind_l1)
    stage->writes_unanswered++;
  else
    stage->counters->acknowledged += write->stores;
  if (!how.blocking) {
    sl_queue_push(stage->below.requests, write, now, 0);
    return;
  }
  uint64_t ps = stage->cycle * stage->process.clock->period_ps;
  sl_transport(&stage->below, write, &ps);
  if (stage->behind_l1)
    acknowledge(stage, write);
}

static void note_opener(sl_merge_stage *stage, sl_payload *store, uint64_t address) {
  sl_list_append(&stage->openers, store);
  store->next.ready_cycle = address;
  if (SL_UNLIKELY(stage->opener_count == SL_MERGE_MAX_ENTRIES + 1))
    sl_pool_give(&stage->chip->sim.pool, sl_list_take(&stage->openers));
  else
    stage->opener_count++;
}

// Our buffer's writes leave in order, so the first opener is theirs. Another design's may not, or
// may have none.
SL_APART static sl_payload *find_opener(sl_merge_stage *stage, uint64_t address) {
  sl_payload *found = NULL;
  for (uint32_t left = stage->opener_count; left; left--) {
    sl_payload *opener = sl_list_take(&stage->openers);
    if (!found && opener->next.ready_cycle == address)
      found = opener;
    else
      sl_list_append(&stage->openers, opener);
  }
  stage->opener_count -= found != NULL;
  return found ? found : sl_pool_take(&stage->chip->sim.pool, &(sl_payload){.sm = stage->sm});
}

static sl_payload *take_opener(sl_merge_stage *stage, build how, uint64_t address) {
  if (!how.plain && (!stage->opener_count || stage->openers.first->next.ready_cycle != address))
    return find_opener(stage, address);
  stage->opener_count--;
  return sl_list_take(&stage->openers);
}

// Moves a write that is part of a line to its place, with its data.
static void place_in_line(const sl_merge_stage *stage, const sl_merge_pins *pins,
                          sl_payload *write) {
  uint64_t line = pins->out_address_o & -(uint64_t)stage->chip->config.memory.line_bytes;
  unsigned first = (unsigned)(pins->out_address_o - line) / SL_SECTOR_BYTES;
  write->address = write->virtual_address = line;
  for (unsigned s = 0; first && s < SL_MAX_SECTORS; s++)
    write->bytes.sector[s] = s < first ? 0 : pins->out_mask_o.sector[s - first];
  size_t offset = (size_t)first * SL_SECTOR_BYTES;
  if (write->data)
    memcpy(write->data->bytes + offset, pins->out_data_o, SL_MAX_LINE_BYTES - offset);
}

static void send_entry(sl_merge_stage *stage, build how, const sl_merge_pins *pins, uint64_t now) {
  sl_payload *write = take_opener(stage, how, pins->out_address_o);
  write->bytes = pins->out_mask_o;
  if (!how.plain)
    place_in_line(stage, pins, write);
  write->sectors = sl_sectors_touched(write->bytes);
  write->stores = pins->out_stores_o;
  write->op = SL_OP_STORE;
  write->flags = write->missed = write->repeats = 0;
  if (how.plain || write->sectors) {
    send_write(stage, how, write, now);
    return;
  }
  stage->counters->acknowledged += write->stores; // another design may acknowledge on its own
  sl_pool_give(&stage->chip->sim.pool, write);
}

static bool is_store(const sl_payload *request) {
  return request->op == SL_OP_STORE || request->op == SL_OP_WRITE_BACK;
}

// The request's sectors that have still to go through the pins.
static unsigned sectors_left(const sl_merge_stage *stage, const sl_payload *request) {
  return (is_store(request) ? sl_sectors_touched(request->bytes) : request->sectors) &
         ~(unsigned)stage->done;
}

// Puts a whole line on the pins.
static void present_line(sl_merge_pins *pins, const sl_payload *request) {
  pins->fence_i = request && request->op == SL_OP_FENCE;
  pins->in_valid_i = request && is_store(request) && sl_sectors_touched(request->bytes);
  pins->load_valid_i = request && !is_store(request) && !pins->fence_i;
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
  if (!is_store(request)) {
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
static bool end_cycle(sl_merge_stage *stage, build how, sl_merge_pins *pins, bool inputs_change,
                      uint64_t now) {
  bool may_wait = (how.plain || stage->is_twin) && !pins->idle_o;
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

// What has become of a request in one cycle.
typedef enum outcome {
  HELD,   // it has yet to get past the buffer
  PASSED, // it has
  OPENED, // it has, and is an entry's opener
} outcome;

// The buffer's cycle `now`. The request may be NULL.
static inline outcome step_with(sl_merge_stage *stage, build how, sl_merge_pins *pins,
                                sl_payload *request, uint64_t now) {
  if (stage->is_waiting)
    sl_merge_buffer_wait(stage->block, (uint32_t)(now - stage->cycle));
  stage->cycle = now;
  unsigned part = (1 << SL_MAX_SECTORS) - 1;
  pins->out_ready_i = has_room(stage, how, now);
  if (how.plain) {
    present_line(pins, request);
    sl_merge_buffer_evaluate(stage->block, pins);
  } else {
    part = present_part(stage, request);
    if (!sl_chip_evaluate(stage->chip, stage->block, pins))
      return HELD;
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
    note_opener(stage, sl_pool_take(&stage->chip->sim.pool, request), pins->in_address_i);
  stage->empty = pins->empty_o && !stored;
  stage->has_input = request || !pins->out_ready_i;
  if (pins->out_valid_o && pins->out_ready_i)
    send_entry(stage, how, pins, now);
  if (!end_cycle(stage, how, pins, moves_on, now) || !past)
    return HELD;
  return opens && how.plain ? OPENED : PASSED;
}

// The plain twin's pins are local, so that the compiler can do away with them.
static inline outcome step_plain(sl_merge_stage *stage, bool blocking, sl_payload *request,
                                 uint64_t now) {
  sl_merge_pins pins;
  pins.rst_ni = 1;
  pins.max_stores_i = stage->pins.max_stores_i;
  pins.max_age_i = stage->pins.max_age_i;
  pins.pause_cycles_i = stage->pins.pause_cycles_i;
  pins.in_split_i = 0;
  pins.in_address_i = pins.load_address_i = 0;
  pins.in_mask_i = (sl_byte_mask){0};
  return step_with(stage, (build){blocking, true}, &pins, request, now);
}

SL_APART SL_HOT static outcome step_pins(sl_merge_stage *stage, sl_payload *request, uint64_t now) {
  return step_with(stage, (build){stage->chip->fast, false}, &stage->pins, request, now);
}

static inline outcome step(sl_merge_stage *stage, build how, sl_payload *request, uint64_t now) {
  if (!how.plain)
    return step_pins(stage, request, now);
  if (!request)
    return step_plain(stage, how.blocking, NULL, now);
  if (is_store(request)) // the same call, which the compiler can then simplify
    return step_plain(stage, how.blocking, request, now);
  return step_plain(stage, how.blocking, request, now);
}

// The same, but the pins are left alone while there is nothing for the buffer to do.
static inline outcome offer(sl_merge_stage *stage, build how, sl_payload *request, uint64_t now) {
  bool rests = stage->due > now &&
               (request ? stage->empty && !is_store(request) : stage->empty || !stage->has_input);
  if (rests || (!how.plain && !stage->block))
    return request ? PASSED : HELD;
  return step(stage, how, request, now);
}

// Deals with a request that has got past the buffer, and that nobody above waits for.
static void finish_posted(sl_merge_stage *stage, build how, sl_payload *request, outcome result,
                          uint64_t now) {
  if (result == OPENED) {
    note_opener(stage, request, request->address);
  } else if (is_store(request) && (how.plain || stage->block)) {
    sl_pool_give(&stage->chip->sim.pool, request);
  } else {
    request->stores = is_store(request);
    stage->counters->stores += request->stores;
    stage->counters->sectors_in += request->stores ? sl_sector_count(request->sectors) : 0;
    send_write(stage, how, request, now);
  }
}

// These two return when their queue is next due. Room in another queue wakes the stage.

static uint64_t take_response(sl_merge_stage *stage, uint64_t now) {
  sl_queue *responses = stage->below.responses;
  sl_payload *response = sl_queue_peek(responses, now);
  if (response && response->owner == stage->owner) {
    sl_queue_pop(responses, now);
    acknowledge(stage, response);
  } else if (response) {
    if (!sl_queue_has_room(stage->above.responses, 1, now))
      return SL_NEVER;
    sl_queue_pop(responses, now);
    sl_queue_push(stage->above.responses, response, now, 0);
  }
  return sl_queue_due(responses);
}

static inline uint64_t take_request(sl_merge_stage *stage, build how, uint64_t now) {
  sl_queue *requests = stage->above.requests;
  sl_payload *request = sl_queue_peek(requests, now);
  outcome result = offer(stage, how, request, now);
  if (!request)
    return sl_queue_due(requests);
  bool leaves = request->op != SL_OP_FENCE && !(is_store(request) && (how.plain || stage->block));
  if (result == HELD || (leaves && !has_room(stage, how, now)))
    return SL_NEVER;
  stage->done = 0;
  sl_queue_pop(requests, now);
  if (sl_op_reads(request->op))
    sl_queue_push(stage->below.requests, request, now, 0);
  else if (SL_UNLIKELY(request->op == SL_OP_FENCE))
    stage->fences[stage->fence_count++] =
        (sl_merge_fence){request, stage->writes_sent, stage->writes_unanswered};
  else
    finish_posted(stage, how, request, result, now);
  return sl_queue_due(requests);
}

SL_APART static void answer_fences(sl_merge_stage *stage, uint64_t now) {
  while (stage->fence_count && !stage->fences[0].unanswered &&
         sl_queue_has_room(stage->above.responses, 1, now)) {
    sl_queue_push(stage->above.responses, stage->fences[0].payload, now, 0);
    memmove(stage->fences, stage->fences + 1, --stage->fence_count * sizeof *stage->fences);
  }
}

static inline uint64_t run(sl_merge_stage *stage, build how, uint64_t now) {
  uint64_t due = take_response(stage, now);
  due = sl_min(due, take_request(stage, how, now));
  if (stage->fence_count && !stage->fences[0].unanswered)
    answer_fences(stage, now);
  return sl_min(due, stage->due);
}

SL_HOT static uint64_t run_plain(void *stage, uint64_t now) {
  return run(stage, (build){.plain = true}, now);
}

SL_HOT static uint64_t run_pins(void *stage, uint64_t now) {
  return run(stage, (build){0}, now);
}

// Blocking transport has no process: the buffer catches up with the requests' own times, and then
// runs until the request has got past it.
static inline outcome push_through(sl_merge_stage *stage, build how, sl_payload *request,
                                   uint64_t arrival) {
  sl_sim *sim = &stage->chip->sim;
  while (stage->due < arrival && sim->error.status == SL_OK)
    step(stage, how, NULL, stage->due);
  uint64_t now = sl_max(arrival, stage->cycle + 1), give_up = now + PATIENCE_CYCLES;
  outcome result = HELD;
  while ((result = offer(stage, how, request, now)) == HELD && sim->error.status == SL_OK)
    if (++now == give_up)
      sl_error_set(&sim->error, SL_CHECK_FAILED, "deadlock: %s has taken nothing for %d cycles",
                   stage->process.name, PATIENCE_CYCLES);
  stage->done = 0;
  return result;
}

static inline void transport(sl_merge_stage *stage, build how, sl_payload *request, uint64_t *ps) {
  outcome result = PASSED;
  if (stage->block && (is_store(request) || !stage->empty))
    result = push_through(stage, how, request, *ps / stage->process.clock->period_ps);
  if (sl_op_reads(request->op))
    sl_transport(&stage->below, request, ps);
  else if (request->op != SL_OP_FENCE)
    finish_posted(stage, how, request, result, 0);
}

SL_HOT static void transport_plain(void *stage, sl_payload *request, uint64_t *ps) {
  transport(stage, (build){.blocking = true, .plain = true}, request, ps);
}

static void transport_pins(void *stage, sl_payload *request, uint64_t *ps) {
  transport(stage, (build){.blocking = true}, request, ps);
}

void sl_merge_stage_drain(sl_merge_stage *stage) {
  push_through(stage, (build){.blocking = true}, &(sl_payload){.op = SL_OP_FENCE}, 0);
}

void sl_merge_stage_init(sl_merge_stage *stage, sl_chip *chip, bool behind_l1, unsigned number) {
  const sl_merge_config *config = behind_l1 ? &chip->config.merge : &chip->config.combine;
  sl_clock *clock = behind_l1 ? chip->sm_clock : chip->l2_clock;
  const char *name =
      sl_arena_format(&chip->sim.arena, behind_l1 ? "sm%u.merge" : "slice%u.combine", number);
  *stage = (sl_merge_stage){.chip = chip,
                            .counters = behind_l1 ? &chip->counters.merge : &chip->counters.combine,
                            .behind_l1 = behind_l1,
                            .owner = behind_l1 ? SL_OWNER_MERGE : SL_OWNER_COMBINE,
                            .sm = behind_l1 ? (uint16_t)number : 0,
                            .due = SL_NEVER,
                            .empty = true,
                            .pins = {.rst_ni = 1,
                                     .max_stores_i = (uint8_t)config->max_stores,
                                     .max_age_i = (uint16_t)config->max_age_cycles,
                                     .pause_cycles_i = (uint16_t)config->pause_cycles}};
  sl_process_init(&stage->process, clock, SL_EVALUATE, name, run_pins, stage);
  stage->above = sl_socket_of(&stage->process, transport_pins);
  stage->below = sl_socket_of(&stage->process, NULL);
  chip->sim.pool.capacity += SL_COUNT(stage->fences) + SL_MERGE_MAX_ENTRIES + 3;
  if (!config->entries)
    return;
  uint32_t line_bytes = chip->config.memory.line_bytes;
  uint32_t entry_bytes = behind_l1 ? (uint32_t)sl_min(config->entry_bytes, line_bytes) : line_bytes;
  stage->part_mask = (uint8_t)sl_low_bits(entry_bytes / SL_SECTOR_BYTES);
  sl_block_site site = {.shape = {.kind = SL_MERGE_BUFFER,
                                  .entries = config->entries,
                                  .entry_bytes = entry_bytes,
                                  .carries_data = true},
                        .role = SL_ROLE_MERGE,
                        .name = name,
                        .clock = clock};
  stage->block = behind_l1 ? sl_chip_custom_block(chip, &site) : NULL;
  site.shape.carries_data = stage->carries_data = stage->block || chip->carries_data;
  stage->is_twin = !stage->block;
  if (stage->is_twin)
    stage->block = sl_chip_twin(chip, site.shape);
  if (stage->carries_data || entry_bytes != line_bytes)
    return;
  stage->process.run = run_plain;
  stage->above.transport = transport_plain;
}
