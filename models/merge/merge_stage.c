// The merge stage between its sockets, timed and by blocking transport.
#include "models/merge/parts.h"

enum { PATIENCE_CYCLES = 1 << 20 }; // of blocking transport, with a block that takes nothing

// Deals with a request that has got past the buffer, and that nobody above waits for.
static void finish_posted(sl_merge_stage *stage, sl_merge_way how, sl_payload *request,
                          sl_merge_outcome result, uint64_t now) {
  if (result == SL_OPENED) {
    sl_merge_keep_opener(stage, request, request->address);
  } else if (sl_merge_is_store(request) && (how.plain || stage->block)) {
    sl_pool_give(&stage->chip->sim.pool, request);
  } else {
    request->stores = sl_merge_is_store(request);
    stage->counters->stores += request->stores;
    stage->counters->sectors_in += request->stores ? sl_sector_count(request->sectors) : 0;
    sl_merge_send_write(stage, how, request, now);
  }
}

// These two return when their queue is next due. Room in another queue wakes the stage.

static uint64_t take_response(sl_merge_stage *stage, uint64_t now) {
  sl_queue *responses = stage->below.responses;
  sl_payload *response = sl_queue_peek(responses, now);
  if (response && response->owner == stage->owner) {
    sl_queue_pop(responses, now);
    sl_merge_acknowledge(stage, response);
  } else if (response) {
    if (!sl_queue_has_room(stage->above.responses, 1, now))
      return SL_NEVER;
    sl_queue_pop(responses, now);
    sl_queue_push(stage->above.responses, response, now, 0);
  }
  return sl_queue_due(responses);
}

static inline uint64_t take_request(sl_merge_stage *stage, sl_merge_way how, uint64_t now) {
  sl_queue *requests = stage->above.requests;
  sl_payload *request = sl_queue_peek(requests, now);
  sl_merge_outcome result = sl_merge_offer(stage, how, request, now);
  if (!request)
    return sl_queue_due(requests);
  bool leaves =
      request->op != SL_OP_FENCE && !(sl_merge_is_store(request) && (how.plain || stage->block));
  if (result == SL_HELD || (leaves && !sl_merge_has_room(stage, how, now)))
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

static inline uint64_t run(sl_merge_stage *stage, sl_merge_way how, uint64_t now) {
  uint64_t due = take_response(stage, now);
  due = sl_min(due, take_request(stage, how, now));
  if (stage->fence_count && !stage->fences[0].unanswered)
    answer_fences(stage, now);
  return sl_min(due, stage->due);
}

SL_HOT static uint64_t run_plain(void *stage, uint64_t now) {
  return run(stage, (sl_merge_way){.plain = true}, now);
}

static SL_TEAM_OF(run_plain_team, run_plain)

SL_HOT static uint64_t run_pins(void *stage, uint64_t now) {
  return run(stage, (sl_merge_way){0}, now);
}

// Goes round the onlooker while it does not look. Until it has done so, the twin keeps its data.
static uint64_t run_watched(void *context, uint64_t now) {
  sl_merge_stage *stage = context;
  uint64_t seen_ps = SL_NEVER;
  stage->onlooker->ops->twin_inside(stage->onlooker, &seen_ps);
  stage->block = stage->twin;
  if (seen_ps == SL_NEVER) {
    sl_process_switch(&stage->process, stage->can_be_plain ? run_plain : run_pins);
    return stage->process.run(stage, now);
  }
  uint64_t seen = sl_divide_up(seen_ps, stage->process.clock->period_ps);
  stage->block = now < seen ? stage->twin : stage->onlooker;
  uint64_t due = run_pins(stage, now);
  if (stage->is_waiting)
    stage->due = sl_min(stage->due, seen);
  return sl_min(due, stage->due);
}

// Blocking transport has no process: the buffer catches up with the requests' own times, and then
// runs until the request has got past it.
static inline sl_merge_outcome push_through(sl_merge_stage *stage, sl_merge_way how,
                                            sl_payload *request, uint64_t arrival) {
  sl_sim *sim = &stage->chip->sim;
  while (stage->due < arrival && sim->error.status == SL_OK)
    sl_merge_step(stage, how, NULL, stage->due);
  uint64_t now = sl_max(arrival, stage->cycle + 1), give_up = now + PATIENCE_CYCLES;
  sl_merge_outcome result = SL_HELD;
  while ((result = sl_merge_offer(stage, how, request, now)) == SL_HELD &&
         sim->error.status == SL_OK)
    if (++now == give_up)
      sl_error_set(&sim->error, SL_CHECK_FAILED, "deadlock: %s has taken nothing for %d cycles",
                   stage->process.name, PATIENCE_CYCLES);
  stage->done = 0;
  return result;
}

static inline void transport(sl_merge_stage *stage, sl_merge_way how, sl_payload *request,
                             uint64_t *ps) {
  sl_merge_outcome result = SL_PASSED;
  if (stage->block && (sl_merge_is_store(request) || !stage->empty))
    result = push_through(stage, how, request, *ps / stage->process.clock->period_ps);
  if (sl_op_reads(request->op))
    sl_transport(&stage->below, request, ps);
  else if (request->op != SL_OP_FENCE)
    finish_posted(stage, how, request, result, 0);
}

SL_HOT static void transport_plain(void *stage, sl_payload *request, uint64_t *ps) {
  transport(stage, (sl_merge_way){.blocking = true, .plain = true}, request, ps);
}

static void transport_pins(void *stage, sl_payload *request, uint64_t *ps) {
  transport(stage, (sl_merge_way){.blocking = true}, request, ps);
}

void sl_merge_stage_drain(sl_merge_stage *stage) {
  push_through(stage, (sl_merge_way){.blocking = true}, &(sl_payload){.op = SL_OP_FENCE}, 0);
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
                                     .max_age_cycles_i = (uint16_t)config->max_age_cycles,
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
  stage->can_be_plain = !chip->carries_data && entry_bytes == line_bytes;
  stage->block = behind_l1 ? sl_chip_custom_block(chip, &site) : NULL;
  site.shape.carries_data = stage->carries_data = stage->block || chip->carries_data;
  if (stage->block) {
    stage->twin = sl_block_twin_inside(stage->block);
    stage->onlooker = stage->twin ? stage->block : NULL;
    sl_process_switch(&stage->process, stage->twin ? run_watched : run_pins);
    return;
  }
  stage->block = stage->twin = sl_chip_twin(chip, site.shape);
  if (!stage->can_be_plain)
    return;
  sl_process_switch(&stage->process, run_plain);
  stage->process.run_team = run_plain_team;
  stage->above.transport = transport_plain;
}
