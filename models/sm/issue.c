// Issues one warp's instructions ahead of time.
#include "models/sm/sm.h"

// How far ahead a warp books. With a booking of up to 64 cycles for each warp beyond that, the
// calendars still hold everything.
enum { HORIZON_CYCLES = 256, LONGEST_BOOKING = 64 };
_Static_assert(HORIZON_CYCLES + (SL_MAX_WARPS + 2) * LONGEST_BOOKING < SL_CALENDAR_CYCLES, "");

static inline uint64_t operands_cycle(const sl_warp *warp, sl_inst inst) {
  const uint64_t *ready = warp->register_cycle;
  uint64_t cycle = sl_max(sl_max(ready[inst.sources[0]], ready[inst.sources[1]]),
                          sl_max(ready[inst.sources[2]], ready[inst.sources[3]]));
  // A result may not be overtaken by an earlier load's.
  uint64_t results = ready[inst.result];
  if (inst.flags & SL_INST_WIDE_MASK)
    for (unsigned i = 1; i < 1U << (inst.flags & SL_INST_WIDE_MASK); i++)
      results |= ready[inst.result + i];
  return cycle | (results & SL_REGISTER_PENDING);
}

static inline void set_result(sl_warp *warp, sl_inst inst, uint64_t cycle) {
  warp->register_cycle[inst.result] = cycle;
  if (inst.flags & SL_INST_WIDE_MASK)
    for (unsigned i = 1; i < 1U << (inst.flags & SL_INST_WIDE_MASK); i++)
      warp->register_cycle[inst.result + i] = cycle;
  warp->register_cycle[SL_NO_REGISTER] = 0;
}

static bool copies_pending(sl_warp *warp, unsigned groups_allowed) {
  while (warp->open_group - warp->oldest_group > groups_allowed) {
    if (warp->group_unanswered[warp->oldest_group % SL_ASYNC_GROUPS])
      return true;
    warp->oldest_group++;
  }
  return false;
}

// What else than its operands an instruction from SL_INST_BRANCH on waits for.
static inline uint64_t other_cycle(sl_warp *warp, sl_inst inst) {
  switch (inst.kind) {
  case SL_INST_BRANCH:
    return warp->predicate_cycle;
  case SL_INST_GAP:
  case SL_INST_SHARED:
  case SL_INST_BARRIER:
  case SL_INST_ASYNC_COMMIT:
    return 0;
  case SL_INST_FENCE:
    return warp->unanswered ? SL_REGISTER_PENDING : warp->answered_cycle;
  case SL_INST_ASYNC_WAIT:
    return copies_pending(warp, inst.argument) ? SL_REGISTER_PENDING
           : inst.argument                     ? 0
                                               : warp->answered_cycle;
  default:
    return warp->access_cycle;
  }
}

// Books the units that the instruction shares with other schedulers' warps.
static inline uint64_t book_units(sl_sm *sm, sl_inst inst, uint64_t cycle) {
  if (inst.kind == SL_INST_DOUBLE)
    return sl_calendar_book_many(&sm->calendars[SL_DOUBLE_CALENDAR], cycle,
                                 sm->config->double_issue_cycles);
  if (inst.kind != SL_INST_SHARED)
    return cycle;
  uint64_t passes = sl_min(inst.argument, LONGEST_BOOKING);
  return sl_calendar_book_many(&sm->calendars[SL_LSU_CALENDAR], cycle,
                               (unsigned)sl_max(passes, sm->config->lsu_issue_cycles));
}

// The effects of an instruction that needs no present time, issued in `cycle`. Returns the first
// cycle for the next one.
static inline uint64_t complete(const sl_sm *sm, sl_warp *warp, sl_inst inst, uint64_t cycle) {
  uint64_t done = cycle + sm->latency[inst.kind];
  switch (inst.kind) {
  case SL_INST_COMPARE:
    warp->predicate_cycle = cycle + sm->config->compare_cycles;
    break;
  case SL_INST_BRANCH:
    warp->branched |= inst.argument;
    return inst.argument ? done : cycle + 1;
  case SL_INST_SHARED:
    done += sl_max(inst.argument, 1) - 1;
    break;
  case SL_INST_ASYNC_COMMIT:
    warp->open_group++;
    break;
  default:
    break;
  }
  set_result(warp, inst, done);
  return cycle + 1;
}

void sl_warp_issue(sl_sm *sm, sl_warp *warp) {
  uint64_t now = sm->process.clock->cycle, horizon = now + HORIZON_CYCLES;
  uint64_t cycle = sl_max(warp->cycle, now);
  const uint64_t *next = warp->next;
  sl_warp_state stop = SL_WARP_ISSUED;
  for (; next != warp->end; next++) {
    sl_inst inst = sl_inst_at(next);
    uint64_t ready = sl_max(cycle, operands_cycle(warp, inst));
    if (inst.kind >= SL_INST_BRANCH)
      ready = sl_max(ready, other_cycle(warp, inst));
    if (ready > horizon) {
      stop = ready & SL_REGISTER_PENDING ? SL_WARP_WAITING : SL_WARP_SLEEPING;
      cycle = stop == SL_WARP_SLEEPING ? ready : cycle;
      break;
    }
    if (inst.kind < SL_INST_COMPARE) {
      cycle = sl_calendar_book(warp->scheduler, ready);
      set_result(warp, inst, cycle++ + sm->latency[inst.kind]);
    } else if (inst.kind == SL_INST_GAP) {
      cycle = ready + *++next;
      set_result(warp, inst, cycle);
    } else {
      cycle = sl_calendar_book(warp->scheduler, book_units(sm, inst, ready));
      // A greedy scheduler stays with a warp, so a run of accesses displaces what others have
      // booked.
      if (inst.kind >= SL_INST_LOAD && ready == warp->access_cycle)
        cycle = ready;
      if (inst.kind >= SL_INST_LOAD || inst.kind == SL_INST_BARRIER || inst.kind == SL_INST_FENCE)
        break;
      cycle = complete(sm, warp, inst, cycle);
    }
  }
  if (next == warp->end) {
    stop = warp->unanswered ? SL_WARP_WAITING : SL_WARP_ISSUED;
    cycle = sl_max(cycle, warp->answered_cycle);
  }
  warp->next = next;
  warp->cycle = cycle;
  warp->state = stop;
  if (stop != SL_WARP_WAITING)
    sl_sm_plan(sm, warp, stop, cycle);
}
