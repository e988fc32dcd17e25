// The merge stage between its sockets, timed and by blocking transport.
#include "models/merge/adapter.h"

enum { TIMEOUT_CYCLES = 1 << 20 }; // of blocking transport, with a block that takes nothing

const sl_merge_role sl_merge_buffer_role = {.unit = "sm",
                                            .name = "merge",
                                            .config_offset = offsetof(sl_config, merge),
                                            .counters_offset = offsetof(sl_counters, merge),
                                            .is_replaceable = true};

const sl_merge_role sl_write_combiner_role = {.unit = "slice",
                                              .name = "combine",
                                              .config_offset = offsetof(sl_config, combine),
                                              .counters_offset = offsetof(sl_counters, combine),
                                              .posts_writes = true};

// Sends on a reduction, or a store for which there is no buffer.
static void send_unbuffered(sl_merge_stage *stage, sl_payload *write, uint64_t now) {
  write->stores = sl_op_is_store(write->op);
  stage->counters.stores += write->stores;
  stage->counters.sectors_in += write->stores ? sl_sector_count(write->sectors) : 0;
  sl_merge_send_write(stage, write, now);
}

static void add_fence(sl_merge_stage *stage, sl_payload *fence) {
  uint32_t unanswered = fence->hints & SL_HINT_ONLY_SENT ? 0 : stage->writes_unanswered;
  stage->fences[stage->fence_count++] = (sl_merge_fence){fence, stage->epoch++, unanswered};
}

// These two return when their queue is next due. Room in another queue wakes the stage.

static uint64_t take_response(sl_merge_stage *stage, uint64_t now) {
  sl_queue *responses = stage->below.responses;
  sl_payload *response = sl_queue_peek(responses, now);
  if (response && !sl_op_reads(response->op)) {
    sl_queue_pop(responses, now);
    sl_merge_acknowledge(stage, response, sl_route_pop(response));
  } else if (response) {
    if (!sl_queue_has_room(stage->above.responses, 1, now))
      return SL_NEVER;
    sl_queue_pop(responses, now);
    sl_queue_push(stage->above.responses, response, now, 0);
  }
  return sl_queue_due(responses);
}

static uint64_t take_request(sl_merge_stage *stage, bool is_inlined, uint64_t now) {
  sl_queue *requests = stage->above.requests;
  sl_payload *request = sl_queue_peek(requests, now);
  sl_merge_outcome outcome = is_inlined ? sl_merge_offer_inlined(stage, request, now)
                                        : sl_merge_offer(stage, request, now);
  if (!request || outcome == SL_TAKEN)
    return sl_queue_due(requests);
  if (outcome == SL_HELD ||
      (request->op != SL_OP_FENCE && !sl_queue_has_room(stage->below.requests, 1, now)))
    return SL_NEVER;
  stage->done_sectors = 0;
  sl_queue_pop(requests, now);
  if (sl_op_reads(request->op))
    sl_queue_push(stage->below.requests, request, now, 0);
  else if (SL_UNLIKELY(request->op == SL_OP_FENCE))
    add_fence(stage, request);
  else
    send_unbuffered(stage, request, now);
  return sl_queue_due(requests);
}

SL_NOINLINE static void answer_fences(sl_merge_stage *stage, uint64_t now) {
  while (stage->fence_count && !stage->fences[0].unanswered &&
         sl_queue_has_room(stage->above.responses, 1, now)) {
    sl_queue_push(stage->above.responses, stage->fences[0].payload, now, 0);
    memmove(stage->fences, stage->fences + 1, --stage->fence_count * sizeof *stage->fences);
  }
}

static uint64_t run(sl_merge_stage *stage, bool is_inlined, uint64_t now) {
  uint64_t due = take_response(stage, now);
  due = sl_min(due, take_request(stage, is_inlined, now));
  if (stage->fence_count && !stage->fences[0].unanswered)
    answer_fences(stage, now);
  return sl_min(due, stage->due);
}

static uint64_t run_any(void *stage, uint64_t now) {
  return run(stage, false, now);
}

static uint64_t run_inlined(void *stage, uint64_t now) {
  return run(stage, true, now);
}

SL_GROUP_RUNNER(static, run_any_group, run_any);
SL_GROUP_RUNNER(static, run_inlined_group, run_inlined);

// Blocking transport has no process: the buffer catches up with the requests' own times, and
// then runs until the request has got past it.
static sl_merge_outcome push_through(sl_merge_stage *stage, sl_payload *request, uint64_t arrival) {
  sl_error *error = &stage->sim->error;
  while (stage->due < arrival && error->status == SL_OK)
    sl_merge_step(stage, NULL, stage->due);
  uint64_t now = sl_max(arrival, stage->cycle + 1), give_up = now + TIMEOUT_CYCLES;
  sl_merge_outcome outcome = SL_HELD;
  while ((outcome = sl_merge_offer(stage, request, now)) == SL_HELD && error->status == SL_OK)
    if (++now == give_up)
      sl_error_set(error, SL_CHECK_FAILED, "deadlock: %s has taken nothing for %d cycles",
                   stage->process.name, TIMEOUT_CYCLES);
  stage->done_sectors = 0;
  return outcome;
}

static void transport(void *context, sl_payload *request, uint64_t *time_ps) {
  sl_merge_stage *stage = context;
  sl_merge_outcome outcome = SL_PASSED;
  if (stage->block && (sl_op_is_store(request->op) || !stage->is_empty))
    outcome = push_through(stage, request, *time_ps / stage->process.clock->period_ps);
  if (outcome != SL_TAKEN && sl_op_reads(request->op))
    sl_transport(&stage->below, request, time_ps);
  else if (outcome == SL_PASSED && request->op != SL_OP_FENCE)
    send_unbuffered(stage, request, 0);
}

static void debug(void *context, sl_payload *payload) {
  sl_debug(&((sl_merge_stage *)context)->below, payload);
}

// No fence comes as far as a write combiner, and with blocking transport nothing else moves it on.
static void flush(void *context, const sl_flush *what) {
  sl_merge_stage *stage = context;
  if (what->parts & SL_FLUSH_POSTED_WRITES && stage->posts_writes)
    push_through(stage, &(sl_payload){.op = SL_OP_FENCE}, 0);
}

// Stores behind an L1 may wait for a fence for ever, so they are not work that is under way.
static uint64_t idle_from_ps(const void *context) {
  const sl_merge_stage *stage = context;
  return stage->posts_writes && stage->allocating_store_count ? SL_NEVER : 0;
}

// Returns whether the adapter's inlined variant can drive it.
static bool add_block(sl_merge_stage *stage, sl_chip *chip, const sl_merge_role *role,
                      const sl_merge_config *config, const char *name, const sl_clock *clock) {
  uint32_t entry_bytes = stage->line_bytes;
  if (config->entry_bytes)
    entry_bytes = (uint32_t)sl_min(config->entry_bytes, entry_bytes);
  stage->part_sectors = (uint8_t)sl_low_bits(entry_bytes / SL_SECTOR_BYTES);
  sl_block_site site = {.shape = {.kind = SL_MERGE_BUFFER,
                                  .parameters = {config->entries, entry_bytes},
                                  .carries_data = true},
                        .role = SL_ROLE_MERGE,
                        .name = name,
                        .clock = clock};
  stage->block = role->is_replaceable ? sl_chip_custom_block(chip, &site) : NULL;
  site.shape.carries_data = stage->carries_data = stage->block || chip->carries_data;
  if (!stage->block)
    stage->block = sl_chip_reference_block(chip, site.shape);
  return !stage->carries_data && entry_bytes == stage->line_bytes;
}

void sl_merge_stage_init(sl_merge_stage *stage, sl_chip *chip, sl_clock *clock,
                         const sl_merge_role *role, unsigned number) {
  static const sl_target_ops ops = {transport, debug, flush, idle_from_ps};
  const sl_merge_config *config = (const void *)((const char *)&chip->config + role->config_offset);
  *stage = (sl_merge_stage){.sim = clock->sim,
                            .is_blocking = chip->fast,
                            .posts_writes = role->posts_writes,
                            .sm = role->posts_writes ? 0 : (uint16_t)number,
                            .line_bytes = chip->config.memory.line_bytes,
                            .due = SL_NEVER,
                            .is_empty = true,
                            .pins = {.rst_ni = 1,
                                     .max_stores_i = (uint8_t)config->max_stores,
                                     .max_age_cycles_i = (uint16_t)config->max_age_cycles,
                                     .pause_cycles_i = (uint16_t)config->pause_cycles}};
  // An absent L1 counts no hits, and what one that writes back sends are not the stores it counted.
  if (chip->config.l1.kind != SL_CACHE_NONE && chip->config.l1.write == SL_WRITE_THROUGH)
    stage->busy_writes = config->busy_writes;
  const char *name = sl_chip_path(chip, role->unit, number, role->name);
  bool is_inlined = config->entries && add_block(stage, chip, role, config, name, clock);
  sl_process_init_in_group(&stage->process, clock, SL_EVALUATE, name,
                           is_inlined ? run_inlined_group : run_any_group, stage);
  stage->above = sl_socket_of(&stage->process, &ops);
  stage->below = sl_socket_of(&stage->process, NULL);
  sl_chip_list_counters(chip, name, &stage->counters, role->counters_offset,
                        sizeof stage->counters);
  stage->sim->pool.reserve += SL_MERGE_MAX_ENTRIES + 2;
}
