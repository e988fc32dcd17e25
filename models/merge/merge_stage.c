#include "models/merge/merge_stage.h"

#include <string.h>

enum { PATIENCE_CYCLES = 1 << 20 }; // of blocking transport, with a block that takes nothing

static uint64_t time_ps(const sl_merge_stage *stage) {
  return stage->cycle * stage->process.clock->period_ps;
}

static uint8_t owner_of(const sl_merge_stage *stage) {
  return stage->behind_l1 ? SL_OWNER_MERGE : SL_OWNER_COMBINE;
}

static bool has_room(sl_merge_stage *stage, uint32_t count) {
  return stage->chip->fast || sl_queue_has_room(stage->below.requests, count);
}

static void acknowledge(sl_merge_stage *stage, sl_payload *write) {
  stage->counters->acknowledged += write->stores;
  stage->writes_unanswered--;
  for (uint32_t i = 0; i < stage->fence_count; i++)
    stage->fences[i].unanswered -= (int32_t)(write->tag - stage->fences[i].writes_before) < 0;
  sl_pool_give(&stage->chip->sim.pool, write);
}

// Sends a store or a reduction, which ends here when it is acknowledged.
static void send_write(sl_merge_stage *stage, sl_payload *write) {
  if (write->op != SL_OP_REDUCTION)
    stage->counters->sectors_out += sl_sector_count(write->sectors);
  write->owner = owner_of(stage);
  write->tag = stage->writes_sent++;
  if (stage->behind_l1)
    stage->writes_unanswered++;
  else
    stage->counters->acknowledged += write->stores;
  if (!stage->chip->fast) {
    sl_queue_push(stage->below.requests, write, 0);
    return;
  }
  uint64_t ps = time_ps(stage);
  sl_transport(&stage->below, write, &ps);
  if (stage->behind_l1)
    acknowledge(stage, write);
}

static void note_opener(sl_merge_stage *stage, const sl_payload *store) {
  uint32_t at = (stage->first_opener + stage->opener_count) % SL_MERGE_MAX_ENTRIES;
  stage->openers[at] = (sl_merge_opener){stage->pins.in_address_i,
                                         store->id,
                                         store->pc,
                                         store->born_cycle,
                                         store->sm,
                                         store->warp,
                                         store->space};
  if (stage->opener_count < SL_MERGE_MAX_ENTRIES)
    stage->opener_count++;
  else
    stage->first_opener = (at + 1) % SL_MERGE_MAX_ENTRIES;
}

// Our buffer's writes leave in order, so the first opener is theirs. Another design's may not.
static sl_merge_opener take_opener(sl_merge_stage *stage, uint64_t address) {
  sl_merge_opener *first = &stage->openers[stage->first_opener];
  for (uint32_t i = 0; i < stage->opener_count; i++) {
    sl_merge_opener *opener = &stage->openers[(stage->first_opener + i) % SL_MERGE_MAX_ENTRIES];
    if (opener->address != address)
      continue;
    sl_merge_opener found = *opener;
    *opener = *first;
    stage->first_opener = (stage->first_opener + 1) % SL_MERGE_MAX_ENTRIES;
    stage->opener_count--;
    return found;
  }
  return *first;
}

static void send_entry(sl_merge_stage *stage) {
  const sl_merge_pins *pins = &stage->pins;
  sl_merge_opener opener = take_opener(stage, pins->out_address_o);
  uint64_t line = pins->out_address_o & -(uint64_t)stage->chip->config.memory.line_bytes;
  unsigned first = (unsigned)(pins->out_address_o - line) / SL_SECTOR_BYTES;
  sl_payload *write =
      sl_pool_take(&stage->chip->sim.pool, &(sl_payload){.address = line,
                                                         .virtual_address = line,
                                                         .id = opener.id,
                                                         .born_cycle = opener.born_cycle,
                                                         .pc = opener.pc,
                                                         .sm = opener.sm,
                                                         .stores = pins->out_stores_o,
                                                         .warp = opener.warp,
                                                         .op = SL_OP_STORE,
                                                         .space = opener.space});
  write->bytes = first ? (sl_byte_mask){0} : pins->out_mask_o;
  for (unsigned s = first; first && s < SL_MAX_SECTORS; s++)
    write->bytes.sector[s] = pins->out_mask_o.sector[s - first];
  write->sectors = sl_sectors_touched(write->bytes);
  size_t offset = (size_t)first * SL_SECTOR_BYTES;
  if (write->data)
    memcpy(write->data->bytes + offset, pins->out_data_o, SL_MAX_LINE_BYTES - offset);
  if (write->sectors) {
    send_write(stage, write);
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

// Puts the request's next part on the pins, and returns the part's sectors.
static unsigned present(sl_merge_stage *stage, const sl_payload *request) {
  sl_merge_pins *pins = &stage->pins;
  pins->fence_i = request && request->op == SL_OP_FENCE;
  pins->in_valid_i = pins->load_valid_i = 0;
  unsigned left = request ? sectors_left(stage, request) : 0;
  if (!left)
    return 0;
  unsigned each = sl_sector_count(stage->part_mask), first = sl_lowest_bit(left) & ~(each - 1);
  size_t offset = (size_t)first * SL_SECTOR_BYTES;
  if (!is_store(request)) {
    pins->load_valid_i = 1;
    pins->load_address_i = request->address + offset;
    return (unsigned)stage->part_mask << first;
  }
  pins->in_valid_i = 1;
  pins->in_split_i = !!(request->flags & SL_FLAG_SPLIT);
  pins->in_address_i = request->address + offset;
  if (each == SL_MAX_SECTORS)
    pins->in_mask_i = request->bytes;
  else
    for (unsigned s = 0; s < each; s++)
      pins->in_mask_i.sector[s] = request->bytes.sector[first + s];
  if (stage->carries_data) {
    uint8_t made[SL_MAX_LINE_BYTES];
    if (!request->data)
      sl_synthetic_bytes(request->id, made);
    memcpy(pins->in_data_i, (request->data ? request->data->bytes : made) + offset,
           (size_t)each * SL_SECTOR_BYTES);
  }
  return (unsigned)stage->part_mask << first;
}

static void count_store(sl_merge_stage *stage, const sl_payload *store, unsigned part) {
  stage->counters->stores++;
  stage->counters->sectors_in += sl_sector_count(store->sectors & part);
  if (!stage->pins.in_merged_o) {
    note_opener(stage, store);
    return;
  }
  stage->counters->merged++;
  stage->counters->joined_misses[store->space] += sl_sector_count(store->missed & part);
}

// Ticks the block after an evaluation, or lets it rest, and notes when it is next due.
static bool end_cycle(sl_merge_stage *stage, bool inputs_change, uint64_t now) {
  const sl_merge_pins *pins = &stage->pins;
  uint32_t quiet =
      stage->is_twin && !pins->idle_o ? sl_merge_buffer_quiet_cycles(stage->block, pins) : 0;
  stage->is_waiting = quiet;
  stage->due = inputs_change ? now + 1 : pins->idle_o ? SL_NEVER : now + sl_max(quiet, 1);
  return pins->idle_o || quiet || sl_chip_tick(stage->chip, stage->block, &stage->pins);
}

// The buffer's cycle `now`. Returns whether the request, which may be NULL, has got past it.
static bool step(sl_merge_stage *stage, const sl_payload *request, uint64_t now) {
  sl_merge_pins *pins = &stage->pins;
  if (stage->is_waiting)
    sl_merge_buffer_wait(stage->block, (uint32_t)(now - stage->cycle));
  stage->cycle = now;
  unsigned part = present(stage, request);
  pins->out_ready_i = has_room(stage, 1);
  if (!sl_chip_evaluate(stage->chip, stage->block, pins))
    return false;
  bool stored = request && pins->in_valid_i && pins->in_ready_o;
  if (stored)
    count_store(stage, request, part);
  if (pins->out_valid_o && pins->out_ready_i)
    send_entry(stage);
  bool moves_on = stored || (pins->load_valid_i && !pins->load_blocked_o);
  if (moves_on)
    stage->done |= (uint8_t)part;
  bool past = request && (pins->fence_i ? pins->empty_o : !sectors_left(stage, request));
  stage->empty = pins->empty_o && !stored;
  stage->has_input = request || !pins->out_ready_i;
  return end_cycle(stage, moves_on, now) && past;
}

// The same, but the pins are left alone while there is nothing for the buffer to do.
static inline bool offer(sl_merge_stage *stage, const sl_payload *request, uint64_t now) {
  if (!stage->block)
    return request;
  if (stage->due > now &&
      (request ? stage->empty && !is_store(request) : stage->empty || !stage->has_input))
    return request;
  return step(stage, request, now);
}

// Deals with a request that has got past the buffer, and that nobody above waits for.
static void finish_posted(sl_merge_stage *stage, sl_payload *request) {
  if (is_store(request) && stage->block) {
    sl_pool_give(&stage->chip->sim.pool, request);
    return;
  }
  request->stores = is_store(request);
  stage->counters->stores += request->stores;
  stage->counters->sectors_in += request->stores ? sl_sector_count(request->sectors) : 0;
  send_write(stage, request);
}

static void take_responses(sl_merge_stage *stage, uint64_t now) {
  sl_payload *response = sl_queue_peek(stage->below.responses, now);
  if (response && response->owner == owner_of(stage)) {
    sl_queue_pop(stage->below.responses, now);
    acknowledge(stage, response);
  } else if (response && sl_queue_has_room(stage->above.responses, 1)) {
    sl_queue_pop(stage->below.responses, now);
    sl_queue_push(stage->above.responses, response, 0);
  }
}

static void answer_fences(sl_merge_stage *stage) {
  while (stage->fence_count && !stage->fences[0].unanswered &&
         sl_queue_has_room(stage->above.responses, 1)) {
    sl_queue_push(stage->above.responses, stage->fences[0].payload, 0);
    memmove(stage->fences, stage->fences + 1, --stage->fence_count * sizeof *stage->fences);
  }
}

static void pass_on(sl_merge_stage *stage, sl_payload *request, uint64_t now) {
  bool leaves = request->op != SL_OP_FENCE && !(is_store(request) && stage->block);
  if (leaves && !has_room(stage, 1))
    return;
  stage->done = 0;
  sl_queue_pop(stage->above.requests, now);
  if (request->op == SL_OP_FENCE)
    stage->fences[stage->fence_count++] =
        (sl_merge_fence){request, stage->writes_sent, stage->writes_unanswered};
  else if (sl_op_reads(request->op))
    sl_queue_push(stage->below.requests, request, 0);
  else
    finish_posted(stage, request);
}

static void run_merge(void *context) {
  sl_merge_stage *stage = context;
  uint64_t now = stage->process.clock->cycle;
  take_responses(stage, now);
  sl_payload *request = sl_queue_peek(stage->above.requests, now);
  if (offer(stage, request, now))
    pass_on(stage, request, now);
  answer_fences(stage);
  if (stage->due != SL_NEVER)
    sl_wake(&stage->process, sl_max(stage->due, now + 1));
}

// Blocking transport has no process: the buffer catches up with the requests' own times, and then
// runs until the request has got past it.
static void push_through(sl_merge_stage *stage, const sl_payload *request, uint64_t arrival) {
  sl_sim *sim = &stage->chip->sim;
  while (stage->due < arrival && sim->error.status == SL_OK)
    step(stage, NULL, stage->due);
  uint64_t now = sl_max(arrival, stage->cycle + 1), give_up = now + PATIENCE_CYCLES;
  while (!offer(stage, request, now) && sim->error.status == SL_OK)
    if (++now == give_up)
      sl_error_set(&sim->error, SL_CHECK_FAILED, "deadlock: %s has taken nothing for %d cycles",
                   stage->process.name, PATIENCE_CYCLES);
  stage->done = 0;
}

static void transport(void *context, sl_payload *request, uint64_t *ps) {
  sl_merge_stage *stage = context;
  if (stage->block && (is_store(request) || !stage->empty))
    push_through(stage, request, *ps / stage->process.clock->period_ps);
  if (sl_op_reads(request->op))
    sl_transport(&stage->below, request, ps);
  else if (request->op != SL_OP_FENCE)
    finish_posted(stage, request);
}

void sl_merge_stage_drain(sl_merge_stage *stage) {
  push_through(stage, &(sl_payload){.op = SL_OP_FENCE}, 0);
}

void sl_merge_stage_init(sl_merge_stage *stage, sl_chip *chip, bool behind_l1, unsigned number) {
  const sl_merge_config *config = behind_l1 ? &chip->config.merge : &chip->config.combine;
  sl_clock *clock = behind_l1 ? chip->sm_clock : chip->l2_clock;
  const char *name =
      sl_arena_format(&chip->sim.arena, behind_l1 ? "sm%u.merge" : "slice%u.combine", number);
  *stage = (sl_merge_stage){.chip = chip,
                            .counters = behind_l1 ? &chip->counters.merge : &chip->counters.combine,
                            .behind_l1 = behind_l1,
                            .due = SL_NEVER,
                            .empty = true,
                            .pins = {.rst_ni = 1,
                                     .max_stores_i = (uint8_t)config->max_stores,
                                     .max_age_i = (uint16_t)config->max_age_cycles,
                                     .pause_cycles_i = (uint16_t)config->pause_cycles}};
  sl_process_init(&stage->process, clock, SL_EVALUATE, name, run_merge, stage);
  stage->above = sl_socket_of(&stage->process, transport);
  stage->below = sl_socket_of(&stage->process, NULL);
  chip->sim.pool.capacity += SL_COUNT(stage->fences) + 1;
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
}
