// The load-store unit: from instructions to requests, and from responses to registers.
#include "models/sm/sm.h"

// A request's route starts with its warp and a tag. The tag says what waits for the response: a
// first register and a count of them, or one of these.
enum { TAG_ASYNC = 1 << 8, TAG_CLOSING = 1 << 9, TAG_DRAIN = 1 << 10, TAG_COUNT_SHIFT = 11 };

enum { ID_SM_BITS = 8 }; // the low bits of an id are its SM, so ids do not depend on other SMs

static sl_warp *take_first_warp(sl_sm *sm) {
  sl_lsu *lsu = &sm->lsu;
  sl_warp *warp = &sm->warps[lsu->waiting_warps[lsu->first_waiting++ % SL_MAX_WARPS]];
  if (--lsu->waiting_count)
    sl_warp_prefetch(sm, lsu->waiting_warps[lsu->first_waiting % SL_MAX_WARPS]);
  return warp;
}

SL_NOINLINE static void answer_fence(sl_sm *sm, uint32_t tag, sl_warp *warp, uint64_t cycle) {
  if (tag & TAG_CLOSING) {
    sm->state = SL_SM_RESTING;
    sm->end_cycle = cycle;
  } else if (tag & TAG_DRAIN) {
    sl_sm_end_block(sm, warp->block);
  } else {
    sl_sm_plan(sm, warp, SL_WARP_SLEEPING, sl_max(warp->cycle, cycle));
  }
}

static void answer(sl_sm *sm, uint32_t tag, unsigned op, sl_warp *warp, uint64_t cycle,
                   uint64_t now) {
  if (SL_UNLIKELY(op == SL_OP_FENCE)) {
    answer_fence(sm, tag, warp, cycle);
    return;
  }
  sl_scoreboard *scoreboard = &sm->scoreboards[warp->number];
  sl_warp_prefetch(sm, warp->number);
  warp->answered_cycle = sl_max(warp->answered_cycle, cycle);
  bool completes = !--warp->unanswered;
  if (SL_UNLIKELY(tag & TAG_ASYNC))
    completes |= !--scoreboard->group_unanswered[tag % SL_ASYNC_GROUPS];
  for (unsigned i = 0; i < tag >> TAG_COUNT_SHIFT; i++) {
    uint32_t *ready = sl_register(scoreboard, (uint8_t)tag + i);
    if (*ready && --*ready == SL_REGISTER_PENDING) {
      *ready = (uint32_t)sl_min(cycle - sm->epoch, SL_REGISTER_PENDING - 1);
      completes = true;
    }
  }
  if (completes && warp->state == SL_WARP_WAITING)
    sl_warp_issue(sm, warp, now);
}

void sl_lsu_prefetch(void *context, sl_payload *response) {
  const sl_sm *sm = context;
  unsigned warp = response->route[0], tag = response->route[1];
  sl_prefetch(&sm->warps[warp]);
  sl_prefetch(sl_register(&sm->scoreboards[warp], (uint8_t)tag));
}

void sl_lsu_receive(sl_sm *sm, uint64_t now) {
  for (sl_payload *response; (response = sl_queue_peek(sm->below.responses, now));) {
    sl_queue_pop(sm->below.responses, now);
    unsigned tag = sl_route_pop(response);
    answer(sm, tag, response->op, &sm->warps[sl_route_pop(response)], now, now);
    sl_pool_free(&sm->sim->pool, response);
  }
}

static void start_request(sl_sm *sm, sl_op op, uint32_t tag, uint64_t now) {
  sl_payload *model = &sm->lsu.model;
  sm->lsu.tag = (uint16_t)tag;
  model->born_cycle = (uint32_t)now;
  model->op = (uint8_t)op;
  sm->lsu.sent = 0;
  sm->lsu.answered_cycle = sm->lsu.last_line_cycle = 0;
  model->hints = 0;
}

SL_NOINLINE static void start_fence(sl_sm *sm, uint32_t tag, unsigned warp, uint64_t now) {
  sl_lsu *lsu = &sm->lsu;
  start_request(sm, SL_OP_FENCE, tag, now);
  lsu->model.pc = 0;
  lsu->model.space = SL_SPACE_GLOBAL;
  lsu->model.flags = tag & TAG_DRAIN ? SL_FLAG_DRAIN : 0;
  lsu->model.warp = (uint8_t)warp;
  lsu->count = 1;
  lsu->lines.lines[0] = (sl_coalesced_line){0};
  lsu->requested = sm->counters.requested; // any will do, for no sectors
}

// Makes the warp wait for the lines of its load or atomic, and returns their tag.
static uint32_t expect(sl_sm *sm, sl_warp *warp, sl_inst inst, uint32_t lines) {
  sl_scoreboard *scoreboard = &sm->scoreboards[warp->number];
  warp->unanswered += lines;
  if (SL_UNLIKELY(inst.flags & SL_INST_ASYNC)) {
    scoreboard->group_unanswered[scoreboard->open_group % SL_ASYNC_GROUPS] += lines;
    return TAG_ASYNC | scoreboard->open_group % SL_ASYNC_GROUPS;
  }
  unsigned count = sl_result_count(inst.result, inst.flags & SL_INST_WIDE_MASK);
  for (unsigned i = 0; i < count; i++)
    *sl_register(scoreboard, inst.result + i) = SL_REGISTER_PENDING + lines;
  return count << TAG_COUNT_SHIFT | inst.result;
}

static uint8_t flags_of(const sl_sm *sm, sl_warp *warp, sl_inst inst) {
  if (inst.kind == SL_INST_LOAD) {
    bool always = sm->config->bypass_l1 && !(inst.flags & SL_INST_LOCAL);
    return inst.flags & SL_INST_BYPASS_L1 || always ? SL_FLAG_BYPASS_L1 : 0;
  }
  if (inst.kind != SL_INST_STORE)
    return 0;
  bool splits = sm->config->split_on_branch && warp->has_stored && warp->branched;
  warp->has_stored = true;
  warp->branched = false;
  return splits ? SL_FLAG_SPLIT : 0;
}

SL_COLD static void add_hints(sl_sm *sm, sl_inst inst) {
  static const uint16_t priorities[] = {0, SL_HINT_NO_ALLOCATE, SL_HINT_EVICT_FIRST,
                                        SL_HINT_EVICT_LAST};
  static const uint16_t fetches[] = {0, SL_HINT_FETCH_64, SL_HINT_FETCH_128,
                                     SL_HINT_FETCH_128 | SL_HINT_NEXT_LINE};
  sl_payload *model = &sm->lsu.model;
  model->hints = priorities[(inst.flags & SL_INST_PRIORITY_MASK) / SL_INST_NO_ALLOCATE];
  if (model->op == SL_OP_LOAD)
    model->hints |= fetches[(inst.flags & SL_INST_FETCH_MASK) / SL_INST_FETCH_64];
  if (inst.flags & SL_INST_BULK)
    model->hints = SL_HINT_BULK;
  if (inst.kind == SL_INST_DISCARD)
    model->hints = SL_HINT_DISCARD;
  if (inst.kind >= SL_INST_PREFETCH)
    model->flags |= SL_FLAG_PREFETCH;
  if (inst.kind == SL_INST_DISCARD || inst.flags & SL_INST_BYPASS_L1)
    model->flags |= SL_FLAG_BYPASS_L1;
  if (model->hints)
    model->flags |= SL_FLAG_HINTED;
}

// Counts the instruction's wavefronts, and returns their cycles.
static uint32_t count_wavefronts(sl_sm *sm, sl_inst inst, uint64_t now) {
  const sl_config *config = &sm->chip->config;
  sl_wavefronts waves = {1, 1};
  if (sm->lsu.count > 1)
    waves =
        sl_wavefronts_of(&sm->lsu.lines, config->memory.line_bytes, config->l1.lookups_per_cycle);
  sm->counters.data_wavefronts += waves.data;
  sm->counters.tag_wavefronts += waves.tags;
  uint32_t each = config->sm.wavefront_cycles,
           cycles = (uint32_t)sl_max((uint64_t)waves.data * each, waves.tags);
  if (inst.kind == SL_INST_LOAD)
    sm->lsu.last_line_cycle = now + cycles - each;
  return cycles;
}

// Returns the cycles for which the access holds the unit.
static uint32_t start_access(sl_sm *sm, sl_warp *warp, sl_inst inst, uint64_t now) {
  _Static_assert(SL_INST_REDUCTION - SL_INST_LOAD == SL_OP_REDUCTION, "both have one order");
  sl_lsu *lsu = &sm->lsu;
  const sl_config *config = &sm->chip->config;
  sl_stack_place stack = {sm->number * config->sm.warps + warp->number,
                          config->sm.count * config->sm.warps};
  sl_coalesce(&lsu->lines, warp->next, config->memory.line_bytes, stack);
  lsu->count = lsu->lines.count;
  sl_op op = inst.kind >= SL_INST_PREFETCH ? SL_OP_LOAD : (sl_op)(inst.kind - SL_INST_LOAD);
  start_request(sm, op, sl_op_reads(op) ? expect(sm, warp, inst, lsu->count) : 0, now);
  if (!sl_op_reads(op))
    sm->blocks[warp->block].has_written = true;
  lsu->model.pc = sl_access_at(warp->next).pc;
  lsu->model.space = inst.flags & SL_INST_LOCAL ? SL_SPACE_LOCAL : SL_SPACE_GLOBAL;
  lsu->model.flags = flags_of(sm, warp, inst);
  lsu->model.warp = (uint8_t)warp->number;
  if (SL_UNLIKELY(inst.flags & SL_INST_HINT_MASK || inst.kind >= SL_INST_PREFETCH))
    add_hints(sm, inst);
  if (SL_UNLIKELY(inst.flags & SL_INST_BULK)) {
    lsu->requested = &sm->counters.bulk_sectors;
    return lsu->count;
  }
  lsu->requested = &sm->counters.requested[sl_access_type_of(&lsu->model)];
  sm->counters.accesses[sl_access_type_of(&lsu->model)] += lsu->count > 0;
  return count_wavefronts(sm, inst, now);
}

SL_COLD static uint32_t load_constant(sl_sm *sm, sl_warp *warp, sl_inst inst, uint64_t now) {
  uint32_t passes;
  uint64_t ready = now + sl_constants_load(sm, warp->next, &passes) - sm->epoch;
  for (unsigned i = 0; i < sl_result_count(inst.result, inst.flags & SL_INST_WIDE_MASK); i++)
    *sl_register(&sm->scoreboards[warp->number], inst.result + i) = (uint32_t)ready;
  return passes * sm->config->lsu_issue_cycles;
}

static void hold(sl_sm *sm, uint32_t cycles, uint64_t now) {
  uint64_t start = sl_lsu_book(sm, now, &cycles);
  sm->lsu.take_cycle = start + cycles;
}

SL_NOINLINE SL_FLATTEN static void take_instruction(sl_sm *sm, uint64_t now) {
  sl_warp *warp = take_first_warp(sm);
  if (warp->next == warp->end) {
    start_fence(sm, TAG_DRAIN, warp->number, now);
    sm->lsu.model.hints = sm->chip->config.launch.drain == SL_DRAIN_SENT ? SL_HINT_ONLY_SENT : 0;
    return;
  }
  sl_inst inst = sl_inst_at(warp->next);
  if (inst.kind == SL_INST_FENCE) {
    bool only_l1 = inst.argument == SL_FENCE_L1;
    hold(sm, 1, now);
    start_fence(sm, 0, warp->number, now);
    sm->lsu.model.hints = only_l1                         ? SL_HINT_ONLY_L1
                          : inst.flags & SL_INST_KEEPS_L1 ? SL_HINT_KEEP_L1
                                                          : 0;
    warp->cycle = now + (only_l1 ? 1 : sm->config->fence_cycles[inst.argument]);
    warp->next++;
    return;
  }
  hold(sm,
       inst.kind == SL_INST_CONSTANT ? load_constant(sm, warp, inst, now)
                                     : start_access(sm, warp, inst, now),
       now);
  warp->cycle = now + 1;
  warp->access_cycle = now + sm->config->memory_issue_cycles;
  warp->next += sl_inst_words(warp->next);
  sl_warp_issue(sm, warp, now);
}

static sl_payload *next_request(sl_sm *sm) {
  sl_lsu *lsu = &sm->lsu;
  const sl_coalesced_line *line = &lsu->lines.lines[lsu->sent++];
  const sl_payload *model = &lsu->model;
  sl_payload *request = sl_pool_alloc(&sm->sim->pool, model);
  uint8_t sectors = sl_sectors_touched(line->bytes);
  *lsu->requested += sl_sector_count(sectors);
  request->address = request->virtual_address = line->address;
  request->bytes = line->bytes;
  request->id = ++lsu->requests_made << ID_SM_BITS | sm->number;
  request->repeats = line->repeats;
  request->sectors = sectors;
  sl_route_push(request, model->warp);
  sl_route_push(request, lsu->tag);
  if (SL_UNLIKELY(sm->sim->pool.data_bytes))
    sl_synthetic_bytes(request->id, request->data->bytes);
  return request;
}

static void send_blocking(sl_sm *sm, sl_payload *request, uint64_t now) {
  sl_lsu *lsu = &sm->lsu;
  uint64_t period_ps = sm->process.clock->period_ps;
  lsu->free_cycle = sl_max(lsu->free_cycle, now);
  uint64_t time_ps = lsu->free_cycle++ * period_ps;
  sl_transport(&sm->below, request, &time_ps);
  sm->sim->moves++;
  // There is no queue to fill, so the unit waits while a queue's worth of lines is still to go.
  uint64_t depth = sm->chip->config.l1.queue_depth;
  lsu->take_cycle = sl_max(lsu->take_cycle, sl_max(lsu->free_cycle, depth) - depth);
  if (!sl_op_returns(lsu->model.op))
    return;
  sl_pool_free(&sm->sim->pool, request);
  lsu->answered_cycle = sl_max(lsu->answered_cycle, time_ps / period_ps);
  answer(sm, lsu->tag, lsu->model.op, &sm->warps[lsu->model.warp], lsu->answered_cycle, now);
}

// While L1 has enough to do, it makes no difference when lines join its queue, except for an
// instruction's last. So they go in batches, which saves a fifth of an SM's work on a transpose.
static uint64_t wait_for_room(sl_sm *sm) {
  sl_queue_wake_for(sm->below.requests,
                    (uint32_t)sl_min(sm->lsu.count - sm->lsu.sent, sm->lsu.batch_lines));
  return SL_NEVER;
}

uint64_t sl_lsu_send(sl_sm *sm, bool blocking, uint64_t now) {
  sl_lsu *lsu = &sm->lsu;
  for (;;) {
    while (lsu->sent < lsu->count) {
      uint64_t delay = lsu->sent + 1 == lsu->count ? sl_max(lsu->last_line_cycle, now) - now : 0;
      if (blocking)
        send_blocking(sm, next_request(sm), now);
      else if (sl_queue_has_room(sm->below.requests, 1, now))
        sl_queue_push(sm->below.requests, next_request(sm), now, delay);
      else
        return wait_for_room(sm);
    }
    uint64_t due = lsu->waiting_count ? lsu->take_cycle : SL_NEVER;
    if (due > now)
      return due;
    take_instruction(sm, now);
  }
}

void sl_lsu_close(sl_sm *sm, uint64_t now) {
  if (sm->lsu.sent < sm->lsu.count)
    return;
  sm->state = SL_SM_CLOSING;
  sl_constants_clear(sm);
  start_fence(sm, TAG_CLOSING, 0, now);
  sl_lsu_send(sm, sm->chip->fast, now);
}
