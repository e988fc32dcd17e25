// The load-store unit: from instructions to requests, and from responses to registers.
#include "models/sm/sm.h"

// A request's tag says what waits for it.
enum { TAG_WIDE_SHIFT = 8, TAG_ASYNC = 1 << 10, TAG_CLOSING = 1 << 11, TAG_DRAIN = 1 << 12 };

enum { ID_SM_BITS = 8 }; // the low bits of an id are its SM, so ids do not depend on other SMs

static sl_warp *take_oldest_warp(sl_sm *sm) {
  for (const uint8_t *block = sm->blocks_by_age;; block++) {
    uint64_t waiting = sm->lsu.waiting_warps & sl_low_bits(sm->warps_per_block)
                                                   << *block * sm->warps_per_block;
    if (waiting) {
      sm->lsu.waiting_warps &= ~(waiting & -waiting);
      return &sm->warps[sl_lowest_bit(waiting)];
    }
  }
}

static void answer(sl_sm *sm, uint32_t tag, unsigned op, sl_warp *warp, uint64_t cycle) {
  if (tag & TAG_CLOSING) {
    sm->state = SL_SM_RESTING;
    sm->end_cycle = cycle;
    return;
  }
  if (tag & TAG_DRAIN) {
    sl_sm_end_block(sm, warp->block);
    return;
  }
  if (op == SL_OP_FENCE) {
    sl_sm_plan(sm, warp, SL_WARP_SLEEPING, sl_max(warp->cycle, cycle));
    return;
  }
  warp->answered_cycle = sl_max(warp->answered_cycle, cycle);
  bool completes = !--warp->unanswered;
  if (tag & TAG_ASYNC) {
    completes |= !--warp->group_unanswered[tag % SL_ASYNC_GROUPS];
  } else if ((uint8_t)tag != SL_NO_REGISTER) {
    for (unsigned i = 0; i < 1U << (tag >> TAG_WIDE_SHIFT); i++) {
      uint64_t *ready = &warp->register_cycle[(uint8_t)tag + i];
      if (*ready && --*ready == SL_REGISTER_PENDING) {
        *ready = cycle;
        completes = true;
      }
    }
  }
  if (completes && warp->state == SL_WARP_WAITING)
    sl_warp_issue(sm, warp);
}

void sl_lsu_receive(sl_sm *sm) {
  uint64_t now = sm->process.clock->cycle;
  for (sl_payload *response; (response = sl_queue_peek(sm->below.responses, now));) {
    sl_queue_pop(sm->below.responses, now);
    answer(sm, response->tag, response->op, &sm->warps[response->warp], now);
    sl_pool_give(&sm->chip->sim.pool, response);
  }
}

static void start_request(sl_sm *sm, sl_op op, uint32_t tag) {
  sm->lsu.model = (sl_payload){.owner = SL_OWNER_SM,
                               .tag = tag,
                               .born_cycle = (uint32_t)sm->process.clock->cycle,
                               .sm = (uint16_t)sm->number,
                               .op = (uint8_t)op};
  sm->lsu.sent = 0;
  sm->lsu.answered_cycle = 0;
}

static void start_fence(sl_sm *sm, uint32_t tag) {
  start_request(sm, SL_OP_FENCE, tag);
  sm->lsu.lines.count = 1;
  sm->lsu.lines.lines[0] = (sl_coalesced_line){0};
}

// Makes the warp wait for the lines of its load or atomic, and returns their tag.
static uint32_t expect(sl_warp *warp, sl_inst inst, uint32_t lines) {
  warp->unanswered += lines;
  if (inst.flags & SL_INST_ASYNC) {
    warp->group_unanswered[warp->open_group % SL_ASYNC_GROUPS] += lines;
    return TAG_ASYNC | warp->open_group % SL_ASYNC_GROUPS;
  }
  unsigned wide = inst.flags & SL_INST_WIDE_MASK;
  for (unsigned i = 0; inst.result != SL_NO_REGISTER && i < 1U << wide; i++)
    warp->register_cycle[inst.result + i] = SL_REGISTER_PENDING + lines;
  warp->register_cycle[SL_NO_REGISTER] = 0;
  return wide << TAG_WIDE_SHIFT | inst.result;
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

static void start_access(sl_sm *sm, sl_warp *warp, sl_inst inst) {
  _Static_assert(SL_INST_REDUCTION - SL_INST_LOAD == SL_OP_REDUCTION, "both have one order");
  sl_lsu *lsu = &sm->lsu;
  const sl_config *config = &sm->chip->config;
  sl_stack_place stack = {sm->number * config->sm.warps + warp->number,
                          config->sm.count * config->sm.warps};
  sl_coalesce(&lsu->lines, warp->next, config->memory.line_bytes, stack);
  sl_op op = (sl_op)(inst.kind - SL_INST_LOAD);
  start_request(sm, op, sl_op_reads(op) ? expect(warp, inst, lsu->lines.count) : 0);
  sm->blocks[warp->block].has_written |= !sl_op_reads(op);
  lsu->model.pc = sl_access_at(warp->next).pc;
  lsu->model.space = inst.flags & SL_INST_LOCAL ? SL_SPACE_LOCAL : SL_SPACE_GLOBAL;
  lsu->model.flags = flags_of(sm, warp, inst);
}

static void take_instruction(sl_sm *sm) {
  sl_lsu *lsu = &sm->lsu;
  sl_warp *warp = take_oldest_warp(sm);
  if (warp->next == warp->end) {
    start_fence(sm, TAG_DRAIN);
    lsu->model.flags = SL_FLAG_DRAIN;
    lsu->model.warp = warp->number;
    return;
  }
  sl_inst inst = sl_inst_at(warp->next);
  uint64_t cycle = sm->process.clock->cycle;
  uint32_t busy = sm->config->lsu_issue_cycles;
  lsu->take_cycle = sl_calendar_book_many(&sm->calendars[SL_LSU_CALENDAR], cycle, busy) + busy;
  if (inst.kind == SL_INST_FENCE) {
    start_fence(sm, 0);
    warp->cycle = cycle + sm->config->fence_cycles[inst.argument];
  } else {
    start_access(sm, warp, inst);
    warp->cycle = cycle + 1;
    warp->access_cycle = cycle + sm->config->memory_issue_cycles;
  }
  lsu->model.warp = warp->number;
  warp->next += sl_inst_words(warp->next);
  if (inst.kind != SL_INST_FENCE)
    sl_warp_issue(sm, warp);
}

static sl_payload *next_request(sl_sm *sm) {
  sl_lsu *lsu = &sm->lsu;
  const sl_coalesced_line *line = &lsu->lines.lines[lsu->sent++];
  sl_payload *request = sl_pool_take(&sm->chip->sim.pool, &lsu->model);
  request->address = request->virtual_address = line->address;
  request->bytes = line->bytes;
  request->sectors = sl_sectors_touched(line->bytes);
  request->repeats = line->repeats;
  request->id = ++lsu->requests_made << ID_SM_BITS | sm->number;
  if (request->data)
    sl_synthetic_bytes(request->id, request->data->bytes);
  sm->chip->counters.requested[sl_access_type_of(&lsu->model)] += sl_sector_count(request->sectors);
  return request;
}

static void send_blocking(sl_sm *sm, sl_payload *request) {
  sl_lsu *lsu = &sm->lsu;
  const sl_clock *clock = sm->process.clock;
  lsu->free_cycle = sl_max(lsu->free_cycle, clock->cycle);
  uint64_t time_ps = lsu->free_cycle++ * clock->period_ps;
  sl_transport(&sm->below, request, &time_ps);
  sm->chip->sim.moves++;
  // There is no queue to fill, so the unit waits while a queue's worth of lines is still to go.
  uint64_t depth = sm->chip->config.l1.queue_depth;
  lsu->take_cycle = sl_max(lsu->take_cycle, sl_max(lsu->free_cycle, depth) - depth);
  if (!sl_op_reads(lsu->model.op) && lsu->model.op != SL_OP_FENCE)
    return;
  sl_pool_give(&sm->chip->sim.pool, request);
  lsu->answered_cycle = sl_max(lsu->answered_cycle, time_ps / clock->period_ps);
  answer(sm, lsu->model.tag, lsu->model.op, &sm->warps[lsu->model.warp], lsu->answered_cycle);
}

void sl_lsu_send(sl_sm *sm) {
  sl_lsu *lsu = &sm->lsu;
  for (;;) {
    while (lsu->sent < lsu->lines.count) {
      if (sm->chip->fast)
        send_blocking(sm, next_request(sm));
      else if (sl_queue_has_room(sm->below.requests, 1))
        sl_queue_push(sm->below.requests, next_request(sm), 0);
      else
        return;
    }
    if (!lsu->waiting_warps)
      return;
    if (lsu->take_cycle > sm->process.clock->cycle) {
      sl_wake(&sm->process, lsu->take_cycle);
      return;
    }
    take_instruction(sm);
  }
}

void sl_lsu_close(sl_sm *sm) {
  if (sm->lsu.sent < sm->lsu.lines.count)
    return;
  sm->state = SL_SM_CLOSING;
  start_fence(sm, TAG_CLOSING);
  sl_lsu_send(sm);
}
