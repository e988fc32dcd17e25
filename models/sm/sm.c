// An SM's blocks and agenda.
#include "models/sm/sm.h"

void sl_sm_plan(sl_sm *sm, sl_warp *warp, sl_warp_state state, uint64_t cycle) {
  uint64_t entry = cycle * SL_MAX_WARPS + warp->number;
  uint32_t at = sm->agenda_count++;
  for (; at && sm->agenda[(at - 1) / 2] > entry; at = (at - 1) / 2)
    sm->agenda[at] = sm->agenda[(at - 1) / 2];
  sm->agenda[at] = entry;
  warp->state = state;
}

static sl_warp *take_first(sl_sm *sm) {
  uint64_t first = sm->agenda[0], moved = sm->agenda[--sm->agenda_count];
  uint32_t at = 0;
  for (uint32_t child = 1; child < sm->agenda_count; at = child, child = 2 * at + 1) {
    child += sm->agenda[child + 1] < sm->agenda[child]; // at worst `moved`, which ends the loop
    if (sm->agenda[child] >= moved)
      break;
    sm->agenda[at] = sm->agenda[child];
  }
  sm->agenda[at] = moved;
  return &sm->warps[first % SL_MAX_WARPS];
}

static uint64_t first_cycle(const sl_sm *sm) {
  return sm->agenda_count ? sm->agenda[0] / SL_MAX_WARPS : SL_NEVER;
}

static sl_warp *warps_of(const sl_sm *sm, unsigned block) {
  return &sm->warps[(size_t)block * sm->warps_per_block];
}

void sl_sm_end_block(sl_sm *sm, unsigned block) {
  sm->used_blocks &= ~(UINT64_C(1) << block);
  sl_send(sm->dispatcher, sm->process.clock->cycle, NULL, sm->number, block);
}

static void wait_for_lsu(sl_sm *sm, sl_warp *warp) {
  sl_lsu *lsu = &sm->lsu;
  bool continues = warp->cycle == warp->access_cycle;
  uint32_t place = continues ? --lsu->first_waiting : lsu->first_waiting + lsu->waiting_count;
  lsu->waiting_warps[place % SL_MAX_WARPS] = (uint8_t)warp->number;
  lsu->waiting_count++;
  warp->state = SL_WARP_HELD;
}

// The warp's instruction, or its end, takes effect.
SL_NOINLINE static void execute(sl_sm *sm, sl_warp *warp, uint64_t now) {
  sl_resident_block *resident = &sm->blocks[warp->block];
  uint32_t bit = UINT32_C(1) << (warp - warps_of(sm, warp->block));
  if (warp->next == warp->end) {
    warp->state = SL_WARP_FREE;
    resident->live_warps &= ~bit;
    if (resident->at_barrier)
      sl_barriers_review(sm, warp->block);
    if (resident->live_warps)
      return;
    if (resident->has_written && sm->chip->config.launch.drain)
      wait_for_lsu(sm, warp); // to send the block's drain
    else
      sl_sm_end_block(sm, warp->block);
    return;
  }
  sl_inst inst = sl_inst_at(warp->next);
  if (inst.kind == SL_INST_BARRIER) {
    warp->next++;
    sl_barrier_arrive(sm, warp, inst, now);
  } else if (inst.kind == SL_INST_FENCE && inst.argument == SL_FENCE_BLOCK) {
    warp->next++; // a block shares one L1, which takes its accesses in order
    warp->cycle += sm->config->fence_cycles[SL_FENCE_BLOCK];
    sl_warp_issue(sm, warp, now);
  } else {
    wait_for_lsu(sm, warp);
  }
}

// Registers hold 31 bits of a cycle, so now and then all of them are counted from the present.
SL_COLD static void start_epoch(sl_sm *sm, uint64_t now) {
  for (uint32_t warp = 0; warp < sm->config->warps; warp++)
    for (unsigned number = 0; number < SL_NO_REGISTER; number++) {
      uint32_t *ready = sl_register(&sm->scoreboards[warp], number);
      if (*ready < SL_REGISTER_PENDING)
        *ready = (uint32_t)(sl_max(sm->epoch + *ready, now) - now);
    }
  sm->epoch = now;
}

SL_NOINLINE static void forget_past(sl_sm *sm, uint64_t now) {
  sl_calendar_forget(&sm->lsu_calendar, sm->calendar_word, now / 64, 0);
  for (uint32_t i = 0; i < sm->config->schedulers; i++)
    sl_calendar_forget(&sm->schedulers[i].calendar, sm->calendar_word, now / 64, sm->lost_cycles);
  sm->calendar_word = now / 64;
  if (now - sm->epoch > SL_REGISTER_PENDING / 2)
    start_epoch(sm, now);
}

static inline uint64_t run(sl_sm *sm, bool blocking, uint64_t now) {
  if (SL_UNLIKELY(sm->calendar_word != now / 64))
    forget_past(sm, now);
  if (!blocking)
    sl_lsu_receive(sm, now);
  uint64_t due = SL_NEVER;
  do {
    while (first_cycle(sm) <= now) {
      sl_warp *warp = take_first(sm);
      sl_warp_prefetch(sm, sm->agenda[0] % SL_MAX_WARPS);
      if (warp->state == SL_WARP_SLEEPING)
        sl_warp_issue(sm, warp, now);
      else if (warp->next != warp->end && sl_inst_at(warp->next).kind >= SL_INST_LOAD)
        wait_for_lsu(sm, warp);
      else
        execute(sm, warp, now);
    }
    due = sl_lsu_send(sm, blocking, now);
  } while (first_cycle(sm) <= now);
  sm->sim->moves += sm->agenda_count; // a warp that sleeps is not stuck
  if (SL_UNLIKELY(!sm->used_blocks) && sm->state == SL_SM_ENDING)
    sl_lsu_close(sm, now);
  return sl_min(sl_min(due, first_cycle(sm)), sl_queue_due(sm->below.responses));
}

static uint64_t run_timed(void *sm, uint64_t now) {
  return run(sm, false, now);
}

SL_GROUP_RUNNER(static, run_timed_group, run_timed);

static uint64_t run_blocking(void *sm, uint64_t now) {
  return run(sm, true, now);
}

SL_GROUP_RUNNER(static, run_blocking_group, run_blocking);

void sl_sm_start_block(sl_sm *sm, unsigned block, const sl_thread_block *code, uint64_t now) {
  const sl_config *config = &sm->chip->config;
  sl_resident_block *resident = &sm->blocks[block];
  sm->state = SL_SM_RUNNING;
  sm->used_blocks |= UINT64_C(1) << block;
  sm->launch_cycle = sl_max(sm->launch_cycle, now);
  if (resident->has_arrivals)
    memset(resident->barriers, 0, sizeof resident->barriers);
  resident->has_written = resident->has_arrivals = false;
  resident->live_warps = (uint32_t)sl_low_bits(sm->warps_per_block);
  for (uint32_t i = 0; i < sm->warps_per_block; i++) {
    sl_warp *warp = warps_of(sm, block) + i;
    sl_warp_span span = code->warps[i];
    warp->next = code->words + span.begin;
    warp->end = code->words + span.end;
    warp->number = (uint16_t)(warp - sm->warps);
    sl_warp_prefetch(sm, warp->number);
    warp->block = (uint16_t)block;
    warp->scheduler = (uint8_t)(warp->number % config->sm.schedulers);
    warp->has_stored = false;
    if (warp->has_groups)
      sm->scoreboards[warp->number].oldest_group = sm->scoreboards[warp->number].open_group;
    sl_sm_plan(sm, warp, SL_WARP_SLEEPING, sm->launch_cycle);
    sm->launch_cycle += config->launch.warp_cycles;
  }
  sl_wake(&sm->process, first_cycle(sm));
}

void sl_sm_end_kernel(sl_sm *sm, uint64_t now) {
  if (sm->state != SL_SM_RUNNING)
    return;
  sm->state = SL_SM_ENDING;
  sl_wake(&sm->process, now);
}

static void set_latencies(sl_sm *sm, const sl_sm_config *config) {
  const uint32_t cycles[SL_INST_KINDS] = {
      [SL_INST_ALU] = config->alu_cycles,         [SL_INST_MULTIPLY] = config->multiply_cycles,
      [SL_INST_HALF] = config->half_cycles,       [SL_INST_SLOW] = config->slow_cycles,
      [SL_INST_SPECIAL] = config->special_cycles, [SL_INST_COMPARE] = config->alu_cycles,
      [SL_INST_DOUBLE] = config->double_cycles,   [SL_INST_BRANCH] = config->branch_cycles,
      [SL_INST_SHARED] = config->shared_cycles,   [SL_INST_INTEGER] = config->alu_cycles,
      [SL_INST_FLOAT] = config->alu_cycles,       [SL_INST_TENSOR] = config->tensor_cycles};
  for (unsigned kind = 0; kind < SL_INST_KINDS; kind++)
    sm->latency[kind] = (uint16_t)cycles[kind];
}

static void make_pipes(sl_sm *sm, sl_scheduler *scheduler, const sl_sm_config *config) {
  const uint32_t cycles[SL_INST_SPECIAL] = {[SL_INST_INTEGER] = config->integer_issue_cycles,
                                            [SL_INST_FLOAT] = config->float_issue_cycles,
                                            [SL_INST_MULTIPLY] = config->integer_issue_cycles,
                                            [SL_INST_HALF] = config->half_issue_cycles,
                                            [SL_INST_SLOW] = config->slow_issue_cycles};
  sl_pipe **pipes = scheduler->pipes;
  for (unsigned kind = 0; kind < SL_COUNT(cycles); kind++)
    if (cycles[kind] > 1) {
      scheduler->own_pipes[kind] = sl_pipe_of(cycles[kind]);
      pipes[kind] = &scheduler->own_pipes[kind];
    }
  if (config->float_issue_cycles >= config->integer_issue_cycles)
    pipes[SL_INST_MULTIPLY] = pipes[SL_INST_FLOAT];
  pipes[SL_INST_COMPARE] = pipes[SL_INST_INTEGER];
  pipes[SL_INST_DOUBLE] = &sm->double_pipe;
}

// The cycles out of 64 in which a scheduler cannot issue, spread evenly.
static uint64_t lost_cycles(uint32_t issue_percent) {
  uint64_t mask = 0, count = (64 * (100 - issue_percent) + 50) / 100;
  for (uint64_t i = 0; i < count; i++)
    mask |= UINT64_C(1) << 64 * i / count;
  return mask;
}

void sl_sm_init(sl_sm *sm, sl_chip *chip, sl_clock *clock, sl_outbox *dispatcher, uint32_t number) {
  const sl_sm_config *config = &chip->config.sm;
  sm->chip = chip;
  sm->config = config;
  sm->sim = clock->sim;
  sm->sim->pool.reserve += chip->config.l1.queue_depth + 1;
  sm->dispatcher = dispatcher;
  sm->number = number;
  sm->schedulers = sl_chip_alloc(chip, config->schedulers, sizeof *sm->schedulers);
  sm->lost_cycles = lost_cycles(config->issue_percent);
  for (uint32_t i = 0; sm->schedulers && i < config->schedulers; i++) {
    make_pipes(sm, &sm->schedulers[i], config);
    sl_calendar_forget(&sm->schedulers[i].calendar, 0, SL_CALENDAR_WORDS, sm->lost_cycles);
  }
  sm->double_pipe = sl_pipe_of(config->double_issue_cycles);
  sl_constants_init(sm);
  sm->warps = sl_chip_alloc(chip, config->warps, sizeof *sm->warps);
  sm->scoreboards = sl_chip_alloc(chip, config->warps, sizeof *sm->scoreboards);
  sm->blocks = sl_chip_alloc(chip, config->blocks, sizeof *sm->blocks);
  sm->lsu.model = (sl_payload){.sm = (uint16_t)number};
  set_latencies(sm, config);
  sl_process_init_in_group(&sm->process, clock, SL_EVALUATE, sl_chip_path(chip, "sm", number, ""),
                           chip->fast ? run_blocking_group : run_timed_group, sm);
  sm->below = sl_socket_of(&sm->process, NULL);
  sm->below.prefetch = sl_lsu_prefetch;
  sl_chip_list_counters(chip, sm->process.name, &sm->counters, offsetof(sl_counters, sm),
                        sizeof sm->counters);
}
