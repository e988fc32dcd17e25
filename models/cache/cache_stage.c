#include "models/cache/cache_stage.h"

static void drain_lists(sl_cache_stage *stage, uint32_t answer_cycles) {
  sl_cache *cache = &stage->cache;
  while (cache->outbox.first && sl_queue_has_room(stage->below.requests, 1))
    sl_queue_push(stage->below.requests, sl_list_take(&cache->outbox), 0);
  while (cache->answers.first && sl_queue_has_room(stage->above.responses, 1))
    sl_queue_push(stage->above.responses, sl_list_take(&cache->answers), answer_cycles);
}

static inline bool lists_are_empty(const sl_cache *cache) {
  return !cache->outbox.first && !cache->answers.first;
}

static void note_refusal(sl_cache_stage *stage, sl_access_type type, sl_refusal refusal) {
  uint64_t now = stage->process.clock->cycle;
  if (!stage->refused) {
    stage->cache.counters->refusals[type][refusal]++;
    stage->refusal = refusal;
    stage->refused_since = now;
  } else if (refusal == SL_ACCEPTED) {
    stage->cache.counters->refused_cycles[type][stage->refusal] += now - stage->refused_since;
  }
}

// What the request costs beyond the usual, given how many lines had been allocated before it.
static uint32_t allocation_cycles(const sl_cache *cache, unsigned op, uint64_t allocations) {
  return op == SL_OP_STORE && cache->counters->allocations != allocations
             ? cache->config->write_allocate_cycles
             : 0;
}

static void try_request(sl_cache_stage *stage, sl_payload *request, uint64_t now) {
  sl_cache *cache = &stage->cache;
  unsigned op = request->op;
  sl_access_type type = sl_access_type_of(request);
  uint64_t allocations = cache->counters->allocations;
  uint32_t cycles =
      stage->transfer.cycles[request->sectors] + request->repeats * cache->config->atomic_cycles;
  if (!stage->refused)
    sl_queue_pop_until(stage->above.requests, now, now + cycles);
  sl_refusal refusal = lists_are_empty(cache) ? sl_cache_access(cache, request) : SL_QUEUE_FULL;
  if ((refusal != SL_ACCEPTED || stage->refused) && op != SL_OP_FENCE)
    note_refusal(stage, type, refusal);
  if (stage->refused && refusal == SL_ACCEPTED)
    sl_wake(&stage->process, now + cycles); // for the request behind it
  stage->refused = refusal == SL_ACCEPTED ? NULL : request;
  if (stage->refused)
    return; // a fill, or room in a queue, wakes the stage
  stage->busy_until = now + cycles;
  drain_lists(stage, allocation_cycles(cache, op, allocations));
}

static void run_cache(void *context) {
  sl_cache_stage *stage = context;
  sl_cache *cache = &stage->cache;
  uint64_t now = stage->process.clock->cycle;
  if (!lists_are_empty(cache))
    drain_lists(stage, 0);
  sl_payload *response = sl_queue_peek(stage->below.responses, now);
  if (response && !cache->answers.first) {
    sl_queue_pop(stage->below.responses, now);
    sl_cache_respond(cache, response);
    drain_lists(stage, 0);
  }
  sl_payload *request = stage->refused ? stage->refused : sl_queue_peek(stage->above.requests, now);
  if (request && stage->busy_until > now)
    sl_wake(&stage->process, stage->busy_until);
  else if (request)
    try_request(stage, request, now);
}

// Every fetch returns at once, so no request is ever refused.
static void transport(void *context, sl_payload *request, uint64_t *time_ps) {
  sl_cache_stage *stage = context;
  sl_cache *cache = &stage->cache;
  unsigned op = request->op;
  uint64_t allocations = cache->counters->allocations, start_ps = *time_ps;
  sl_refusal refusal = sl_cache_access(cache, request);
  assert(refusal == SL_ACCEPTED);
  (void)refusal;
  *time_ps += allocation_cycles(cache, op, allocations) * stage->process.clock->period_ps;
  for (sl_payload *sent; (sent = sl_list_take(&cache->outbox));) {
    uint64_t sent_ps = start_ps;
    bool returns = sl_op_reads(sent->op) || sent->op == SL_OP_FENCE;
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

void sl_cache_stage_init(sl_cache_stage *stage, sl_chip *chip, bool is_l2, unsigned number) {
  sl_clock *clock = is_l2 ? chip->l2_clock : chip->sm_clock;
  sl_process_init(&stage->process, clock, SL_EVALUATE,
                  sl_arena_format(&chip->sim.arena, is_l2 ? "slice%u.l2" : "sm%u.l1", number),
                  run_cache, stage);
  stage->above = sl_socket_of(&stage->process, transport);
  stage->below = sl_socket_of(&stage->process, NULL);
  chip->sim.pool.capacity++;
  sl_cache_init(&stage->cache, chip, is_l2, number);
  stage->transfer = sl_transfer_times_at(stage->cache.config->bytes_per_cycle);
  stage->latency_ps = stage->cache.config->latency_cycles * clock->period_ps;
}
