#include "models/cache/cache_stage.h"

static inline void drain(sl_payload_list *list, sl_queue *queue, uint64_t now,
                         uint32_t extra_cycles) {
  while (list->first && sl_queue_has_room(queue, 1, now))
    sl_queue_push(queue, sl_list_take(list), now, extra_cycles);
}

static inline void drain_lists(sl_cache_stage *stage, uint64_t now, uint32_t answer_cycles) {
  drain(&stage->cache.outbox, stage->below.requests, now, 0);
  drain(&stage->cache.answers, stage->above.responses, now, answer_cycles);
}

static inline bool lists_are_empty(const sl_cache *cache) {
  return !cache->outbox.first && !cache->answers.first;
}

// What the request costs beyond the usual, given how many lines had been allocated before it.
static uint32_t allocation_cycles(const sl_cache *cache, unsigned op, uint64_t allocations) {
  uint32_t cycles = cache->config->write_allocate_cycles;
  return SL_UNLIKELY(cycles) && op == SL_OP_STORE && cache->counters.allocations != allocations
             ? cycles
             : 0;
}

// A fill, or room in a queue, wakes the stage for another try.
static void note_stall(sl_cache_stage *stage, sl_payload *request, sl_stall stall, uint64_t now) {
  sl_queue_report(stage->above.requests, stall);
  if (stage->stalled)
    return;
  stage->stalled = request;
  stage->stall = stall;
  stage->stalled_since = now;
  stage->cache.counters.stalls[sl_access_type_of(request)][stall] += request->op != SL_OP_FENCE;
}

// Where loads share a cycle, each takes its share of the lookups, or of the data rate if that is
// more. A sector that is written in part has to be read first, for its check bits.
static uint64_t busy_ticks(const sl_cache_stage *stage, const sl_payload *request) {
  if (request->op != SL_OP_LOAD) {
    bool is_partial =
        stage->partial_ticks && request->sectors & ~sl_sectors_covered(request->bytes);
    return stage->transfer[1].ticks[request->sectors] + (is_partial ? stage->partial_ticks : 0);
  }
  if (!stage->lookup_ticks)
    return stage->transfer[0].ticks[request->sectors];
  uint64_t halves[2];
  memcpy(halves, &request->bytes, sizeof halves);
  uint64_t ticks = (uint64_t)(sl_popcount(halves[0]) + sl_popcount(halves[1])) * stage->byte_ticks;
  return sl_max(ticks, stage->lookup_ticks);
}

static void prefetch_set(const sl_cache *cache, const sl_payload *request) {
  sl_tags_prefetch_set(&cache->tags, request->set);
  if (request->op == SL_OP_STORE && cache->tags.store_stamps)
    sl_prefetch(sl_tags_store_stamps(&cache->tags, request->set));
}

// Has the host fetch the line of the next request and the set of the one after, and that one's
// successor. In a long queue, what was fetched as they entered has left the host's cache again.
static void prefetch_next(const sl_cache_stage *stage) {
  const sl_payload *next = stage->above.requests->first.payload;
  if (!next)
    return;
  if (!sl_tags_has_few_ways(&stage->cache.tags))
    sl_tags_prefetch_line(&stage->cache.tags, next->set, next->address);
  if (!(next = next->next.payload))
    return;
  prefetch_set(&stage->cache, next);
  sl_prefetch(next->next.payload);
}

// Both lists are empty.
SL_NOINLINE SL_FLATTEN static void try_request(sl_cache_stage *stage, sl_payload *request,
                                               uint64_t now) {
  sl_cache *cache = &stage->cache;
  unsigned op = request->op;
  sl_access_type type = stage->stalled ? sl_access_type_of(request) : SL_GLOBAL_LOAD;
  uint64_t allocations = cache->counters.allocations;
  uint64_t free_tick = sl_tick_after(stage->free_tick, now, busy_ticks(stage, request));
  uint32_t atomic_cycles = 0;
  if (SL_UNLIKELY(request->repeats))
    atomic_cycles = (uint32_t)(request->repeats * cache->config->atomic_cycles);
  if (cache->gets_sets)
    prefetch_next(stage);
  sl_stall stall = sl_cache_access(cache, request);
  if (SL_UNLIKELY(stall != SL_ACCEPTED)) {
    note_stall(stage, request, stall, now);
    return;
  }
  if (stage->stalled && op != SL_OP_FENCE)
    cache->counters.stalled_cycles[type][stage->stall] += now - stage->stalled_since;
  stage->stalled = NULL;
  stage->free_tick = free_tick + (uint64_t)atomic_cycles * SL_CYCLE_TICKS;
  sl_queue_report(stage->above.requests, SL_ACCEPTED);
  drain_lists(stage, now, atomic_cycles + allocation_cycles(cache, op, allocations));
}

SL_FLATTEN static void prefetch_for_response(void *context, sl_payload *response) {
  const sl_cache *cache = &((sl_cache_stage *)context)->cache;
  uint32_t line = sl_cache_line_to_fill(cache, response);
  if (line == SL_NO_LINE)
    return;
  sl_prefetch(&cache->tags.lines[line]);
  sl_prefetch(sl_tags_set(&cache->tags, sl_tags_set_of(&cache->tags, line)));
}

// DRAM's responses enter their queue long before they are due, so the host fetches what one needs
// only as the one before it is taken.
SL_NOINLINE SL_FLATTEN static void take_response(sl_cache_stage *stage, uint64_t now) {
  sl_payload *response = sl_queue_peek(stage->below.responses, now);
  sl_queue_pop(stage->below.responses, now);
  sl_payload *next = stage->below.responses->first.payload;
  if (next && !stage->below.prefetch) {
    prefetch_for_response(stage, next);
    sl_prefetch(next->next.payload);
  }
  sl_cache_respond(&stage->cache, response);
  drain_lists(stage, now, 0);
}

static uint64_t response_due(const sl_cache_stage *stage) {
  return stage->cache.answers.first ? SL_NEVER : sl_queue_due(stage->below.responses);
}

static uint64_t request_due(const sl_cache_stage *stage) {
  return stage->stalled
             ? SL_NEVER
             : sl_max(sl_queue_due(stage->above.requests), stage->free_tick / SL_CYCLE_TICKS);
}

static uint64_t run_cache(void *context, uint64_t now) {
  sl_cache_stage *stage = context;
  drain_lists(stage, now, 0);
  if (response_due(stage) <= now)
    take_response(stage, now);
  do {
    sl_payload *request = stage->stalled;
    if (request_due(stage) <= now) {
      request = sl_queue_peek(stage->above.requests, now);
      sl_queue_pop(stage->above.requests, now);
    }
    if (request && lists_are_empty(&stage->cache))
      try_request(stage, request, now);
    else if (request)
      note_stall(stage, request, SL_QUEUE_FULL, now);
  } while (request_due(stage) <= now);
  return sl_min(response_due(stage), request_due(stage));
}

SL_GROUP_RUNNER(static, run_caches, run_cache);

SL_FLATTEN static void prefetch_for_request(void *context, sl_payload *request) {
  sl_cache *cache = &((sl_cache_stage *)context)->cache;
  request->set = (uint16_t)sl_mapper_index(&cache->set_map, request->address);
  prefetch_set(cache, request);
}

// Every fetch returns at once, so no request ever stalls.
SL_FLATTEN static void transport(void *context, sl_payload *request, uint64_t *time_ps) {
  sl_cache_stage *stage = context;
  sl_cache *cache = &stage->cache;
  unsigned op = request->op;
  uint64_t allocations = cache->counters.allocations, start_ps = *time_ps;
  sl_stall stall = sl_cache_access(cache, request);
  assert(stall == SL_ACCEPTED);
  (void)stall;
  *time_ps += allocation_cycles(cache, op, allocations) * stage->process.clock->period_ps;
  for (sl_payload *sent; (sent = sl_list_take(&cache->outbox));) {
    uint64_t sent_ps = start_ps;
    bool returns = sl_op_returns(sent->op);
    sl_transport(&stage->below, sent, &sent_ps);
    if (!returns)
      continue;
    if (!(sent->flags & (SL_FLAG_FOR_WRITE | SL_FLAG_PREFETCH)) || sent == request)
      *time_ps = sl_max(*time_ps, sent_ps);
    sl_cache_respond(cache, sent);
  }
  cache->answers.first = NULL;
  *time_ps += stage->latency_ps;
}

static uint64_t idle_from_ps(const void *context) {
  const sl_cache_stage *stage = context;
  return stage->stalled
             ? SL_NEVER
             : sl_divide_up(stage->free_tick, SL_CYCLE_TICKS) * stage->process.clock->period_ps;
}

void sl_cache_stage_init(sl_cache_stage *stage, sl_chip *chip, sl_clock *clock,
                         const sl_cache_role *role, unsigned number) {
  static const sl_target_ops ops = {transport, sl_cache_stage_debug, sl_cache_stage_flush,
                                    idle_from_ps};
  sl_process_init_in_group(&stage->process, clock, SL_EVALUATE,
                           sl_chip_path(chip, role->unit, number, role->name), run_caches, stage);
  stage->above = sl_socket_of(&stage->process, &ops);
  stage->below = sl_socket_of(&stage->process, NULL);
  sl_cache_init(&stage->cache, chip, clock, role, number);
  // A hash block has to be asked in the cycle of the lookup.
  stage->cache.gets_sets = !chip->fast && stage->cache.set_map.map && !stage->cache.set_map.block;
  stage->above.prefetch = stage->cache.gets_sets ? prefetch_for_request : NULL;
  stage->below.prefetch = role->is_coherence_point ? NULL : prefetch_for_response;
  uint32_t rate = stage->cache.config->bytes_per_cycle;
  uint32_t store_rate = stage->cache.config->store_bytes_per_cycle; // 0 in L1
  stage->transfer[0] = sl_transfer_times_at(rate);
  stage->transfer[1] = sl_transfer_times_at(store_rate && store_rate < rate ? store_rate : rate);
  stage->partial_ticks = (uint32_t)(stage->cache.config->partial_store_cycles * SL_CYCLE_TICKS);
  uint32_t lookups = stage->cache.config->lookups_per_cycle;
  stage->lookup_ticks = lookups > 1 ? (uint32_t)sl_divide_up(SL_CYCLE_TICKS, lookups) : 0;
  stage->byte_ticks = (uint32_t)sl_divide_up(SL_CYCLE_TICKS, rate);
  stage->latency_ps = stage->cache.config->latency_cycles * clock->period_ps;
}
