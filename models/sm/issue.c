// Issues one warp's instructions ahead of time.
#include "models/sm/sm.h"

// How far ahead a warp books. With a booking of up to 64 cycles for each warp beyond that, the
// calendars still hold everything.
enum { HORIZON_CYCLES = 256 };
_Static_assert(HORIZON_CYCLES + (SL_MAX_WARPS + 2) * SL_LONGEST_BOOKING_CYCLES < SL_CALENDAR_CYCLES,
               "");
_Static_assert(HORIZON_CYCLES + SL_MAX_WARPS < SL_PIPE_SLOTS, "");

enum { AHEAD_WORDS = 16 }; // of code, that the host is told to fetch

// A warp as it is issued, in local variables.
typedef struct issuing {
  sl_sm *sm;
  sl_warp *warp;
  sl_scoreboard *scoreboard;
  sl_scheduler *scheduler;
  uint64_t epoch;
} issuing;

// A result may not be overtaken by an earlier load's.
static inline bool result_is_pending(issuing at, const sl_inst *inst) {
  uint32_t all = *sl_register(at.scoreboard, inst->result);
  if (inst->flags & SL_INST_WIDE_MASK)
    for (unsigned i = sl_result_count(inst->result, inst->flags & SL_INST_WIDE_MASK); i-- > 1;)
      all |= *sl_register(at.scoreboard, inst->result + i);
  return all & SL_REGISTER_PENDING;
}

// When the instruction's registers are ready, or SL_NEVER if one waits for memory.
static inline uint64_t operands_cycle(issuing at, const sl_inst *inst) {
  uint64_t ready = 0;
  for (unsigned i = 0; i < SL_INST_SOURCES; i++)
    ready = sl_max(ready, *sl_register(at.scoreboard, inst->sources[i]));
  if (at.warp->unanswered && (ready & SL_REGISTER_PENDING || result_is_pending(at, inst)))
    return SL_NEVER;
  return at.epoch + ready;
}

static inline void set_result(issuing at, const sl_inst *inst, uint64_t cycle) {
  unsigned first = inst->result, wide = inst->flags & SL_INST_WIDE_MASK;
  uint32_t ready = (uint32_t)(cycle - at.epoch);
  *sl_register(at.scoreboard, first) = ready;
  if (wide && first != SL_NO_REGISTER) {
    *sl_register(at.scoreboard, first + 1) = ready;
    for (unsigned i = 2; wide > 1 && i < sl_result_count(first, wide); i++)
      *sl_register(at.scoreboard, first + i) = ready;
  }
  *sl_register(at.scoreboard, SL_NO_REGISTER) = 0;
}

SL_NOINLINE static bool copies_pending(sl_scoreboard *scoreboard, unsigned groups_allowed) {
  while (scoreboard->open_group - scoreboard->oldest_group > groups_allowed) {
    if (scoreboard->group_unanswered[scoreboard->oldest_group % SL_ASYNC_GROUPS])
      return true;
    scoreboard->oldest_group++;
  }
  return false;
}

// What else than its operands an instruction from SL_INST_BRANCH on waits for.
static inline uint64_t other_cycle(issuing at, const sl_inst *inst) {
  const sl_warp *warp = at.warp;
  if (inst->kind >= SL_INST_LOAD)
    return warp->access_cycle;
  if (inst->kind == SL_INST_BRANCH)
    return warp->predicate_cycle;
  if (inst->kind == SL_INST_TENSOR)
    return at.scheduler->tensor_cycle / SL_MMA_UNITS;
  if (inst->kind == SL_INST_FENCE)
    return warp->unanswered ? SL_NEVER : warp->answered_cycle;
  if (inst->kind != SL_INST_ASYNC_WAIT)
    return 0;
  if (copies_pending(at.scoreboard, inst->argument))
    return SL_NEVER;
  return inst->argument ? 0 : warp->answered_cycle;
}

static inline uint64_t book_pipe(issuing at, unsigned kind, uint64_t cycle) {
  sl_pipe *pipe = at.scheduler->pipes[kind];
  return pipe ? sl_pipe_book(pipe, cycle) : cycle;
}

// Issues an access to shared memory, and returns its cycle.
static inline uint64_t issue_shared(issuing at, const sl_inst *inst, uint64_t ready) {
  sl_sm *sm = at.sm;
  sl_shared_op op = sl_shared_op_of(*inst);
  uint32_t each =
      op == SL_SHARED_ATOMIC ? sm->config->shared_atomic_cycles : sm->config->wavefront_cycles;
  uint32_t passes = inst->argument, cycles = passes * each;
  uint32_t latency = sm->latency[SL_INST_SHARED] + (passes ? cycles - each : 0);
  sm->counters.shared_wavefronts[op] += passes;
  if (passes > 1)
    sm->counters.bank_conflicts[op] += passes - sl_min(passes, sl_shared_words_of(*inst));
  uint64_t cycle = sl_calendar_book(&at.scheduler->calendar, sl_lsu_book(sm, ready, &cycles));
  set_result(at, inst, cycle + latency);
  return cycle;
}

// Holds the pipe from `ready` on, and returns when an instruction issued in `cycle` leaves it.
static inline uint64_t book_tensor_pipe(issuing at, const sl_inst *inst, uint64_t ready,
                                        uint64_t cycle) {
  uint64_t work = (inst->argument + UINT64_C(1)) * at.sm->config->tensor_issue_cycles;
  at.scheduler->tensor_cycle = sl_max(at.scheduler->tensor_cycle, ready * SL_MMA_UNITS) + work;
  return cycle + sl_divide_up(work, SL_MMA_UNITS);
}

// The effects of an instruction that needs no present time, issued in `cycle`. Returns the first
// cycle for the next one.
static inline uint64_t complete(issuing at, const sl_inst *inst, uint64_t cycle) {
  uint64_t done = cycle + at.sm->latency[inst->kind];
  if (inst->kind == SL_INST_COMPARE) {
    at.warp->predicate_cycle = cycle + at.sm->config->compare_cycles;
  } else if (inst->kind == SL_INST_BRANCH) {
    at.warp->branched |= inst->argument;
    return inst->argument ? done : cycle + 1;
  } else if (inst->kind == SL_INST_ASYNC_COMMIT) {
    at.warp->has_groups = true;
    at.scoreboard->open_group++;
  }
  set_result(at, inst, done);
  return cycle + 1;
}

SL_FLATTEN void sl_warp_issue(sl_sm *sm, sl_warp *warp, uint64_t now) {
  issuing at = {sm, warp, &sm->scoreboards[warp->number], &sm->schedulers[warp->scheduler],
                sm->epoch};
  sl_calendar *scheduler = &at.scheduler->calendar;
  uint64_t horizon = now + HORIZON_CYCLES, cycle = sl_max(warp->cycle, now);
  const uint64_t *next = warp->next, *end = warp->end;
  sl_warp_state stop = SL_WARP_ISSUED;
  for (; next != end; next++) {
    const sl_inst *inst = (const sl_inst *)(const void *)next;
    sl_prefetch(next + AHEAD_WORDS);
    unsigned kind = inst->kind;
    uint64_t ready = sl_max(cycle, operands_cycle(at, inst));
    if (kind < SL_INST_COMPARE && ready <= horizon) {
      cycle = sl_calendar_book(scheduler, book_pipe(at, kind, ready));
      set_result(at, inst, cycle++ + sm->latency[kind]);
      continue;
    }
    if (kind == SL_INST_SHARED && ready <= horizon) {
      cycle = issue_shared(at, inst, ready) + 1;
      continue;
    }
    if (kind >= SL_INST_BRANCH)
      ready = sl_max(ready, other_cycle(at, inst));
    // Two kinds go in order of time. Tensor instructions vary too much in length for a calendar,
    // and a few warps that booked FP64 ahead would starve the rest of the SM.
    if (ready > (kind == SL_INST_TENSOR || kind == SL_INST_DOUBLE ? now : horizon)) {
      stop = ready == SL_NEVER ? SL_WARP_WAITING : SL_WARP_SLEEPING;
      cycle = stop == SL_WARP_SLEEPING ? ready : cycle;
      break;
    }
    if (kind == SL_INST_GAP) {
      set_result(at, inst, ready);
      cycle = ready + *++next;
      continue;
    }
    cycle = sl_calendar_book(scheduler, kind < SL_INST_BRANCH ? book_pipe(at, kind, ready) : ready);
    if (kind == SL_INST_TENSOR) {
      set_result(at, inst, book_tensor_pipe(at, inst, ready, cycle++) + sm->latency[kind]);
      continue;
    }
    // A greedy scheduler stays with a warp, so a run of accesses displaces what others have booked.
    if (kind >= SL_INST_LOAD && ready == warp->access_cycle)
      cycle = ready;
    if (kind >= SL_INST_LOAD || kind == SL_INST_BARRIER || kind == SL_INST_FENCE)
      break;
    cycle = complete(at, inst, cycle);
  }
  if (next == end) {
    stop = warp->unanswered ? SL_WARP_WAITING : SL_WARP_ISSUED;
    cycle = sl_max(cycle, warp->answered_cycle);
  }
  warp->next = next;
  warp->cycle = cycle;
  warp->state = stop;
  if (stop != SL_WARP_WAITING)
    sl_sm_plan(sm, warp, stop, cycle);
}
