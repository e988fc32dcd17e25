#include "tlm/sim.h"

#include "tlm/queue.h"
#include "tlm/util/vectors.h"

sl_clock *sl_sim_clock(sl_sim *sim, uint64_t period_ps) {
  for (size_t i = 0; i < sim->clock_count; i++)
    if (sim->clocks[i].period_ps == period_ps)
      return &sim->clocks[i];
  assert(sim->clock_count < SL_MAX_CLOCKS && period_ps > 0);
  sl_clock *clock = &sim->clocks[sim->clock_count++];
  *clock = (sl_clock){.period_ps = period_ps, .next_ps = SL_NEVER, .sim = sim};
  return clock;
}

void sl_process_init(sl_process *process, sl_clock *clock, sl_phase phase, const char *name,
                     sl_run_fn *run, void *context) {
  *process =
      (sl_process){.run = run, .context = context, .clock = clock, .name = name, .phase = phase};
  sl_sim *sim = clock->sim;
  *(sim->processes ? &sim->last_process->next : &sim->processes) = process;
  sim->last_process = process;
}

void sl_process_init_in_group(sl_process *process, sl_clock *clock, sl_phase phase,
                              const char *name, sl_group_fn *run_group, void *context) {
  sl_process_init(process, clock, phase, name, NULL, context);
  process->run_group = run_group;
}

SL_GROUP_RUNNER(static, run_mixed_group, member->run);

// Goes through the clock's processes in the order in which they run, and returns how many
// groups they make. Once the groups exist, it gives each process its place.
static size_t place_processes(sl_clock *clock) {
  size_t groups = 0;
  for (unsigned phase = 0; phase < SL_PHASES; phase++) {
    unsigned rank = 0;
    const sl_process *before = NULL;
    for (sl_process *process = clock->sim->processes; process; process = process->next) {
      if (process->clock != clock || process->phase != phase)
        continue;
      rank = before && before->run_group == process->run_group ? (rank + 1) % 64 : 0;
      groups += !rank;
      before = process;
      if (!clock->groups)
        continue;
      sl_process_group *group = &clock->groups[groups - 1];
      group->run = process->run_group ? process->run_group : run_mixed_group;
      group->members[rank] = (struct sl_member){process->run, process->context};
      process->event = (sl_event){group->due, clock->busy, UINT64_C(1) << rank};
    }
  }
  return groups;
}

static void form_groups(sl_clock *clock) {
  size_t count = place_processes(clock);
  clock->groups = sl_arena_alloc(&clock->sim->arena, count, sizeof *clock->groups);
  if (clock->groups)
    clock->groups_end = clock->groups + place_processes(clock);
}

// Turns the list of processes round, but for those that go by priority.
static void reverse_processes(sl_sim *sim) {
  sl_process *reversed = NULL, *kept = NULL, **kept_end = &kept;
  for (sl_process *process = sim->processes, *next = NULL; process; process = next) {
    next = process->next;
    if (process->phase == SL_BY_PRIORITY) {
      *kept_end = process;
      kept_end = &process->next;
    } else {
      process->next = reversed;
      reversed = process;
    }
  }
  *kept_end = reversed;
  sim->processes = kept;
}

bool sl_sim_start(sl_sim *sim, sl_sim_options options, sl_error *error) {
  sl_pool_start(&sim->pool, &sim->arena, &sim->error,
                options.carries_data ? sizeof(sl_line_data) + options.extension_bytes : 0);
  if (options.reversed)
    reverse_processes(sim);
  for (size_t i = 0; i < sim->clock_count; i++)
    form_groups(&sim->clocks[i]);
  if (sim->arena.failed)
    return sl_fail_memory(error);
  for (sl_queue *queue = sim->queues; queue; queue = queue->next)
    sl_queue_start(queue);
  return true;
}

void sl_sim_free(sl_sim *sim) {
  sl_arena_free(&sim->arena);
}

void sl_sim_fail(sl_sim *sim, const sl_error *error) {
  if (sim->error.status == SL_OK)
    sim->error = *error;
}

uint64_t sl_wake_after(const sl_process *process, uint64_t cycles) {
  sl_clock *clock = process->clock;
  clock->cycle = sl_clock_now(clock);
  sl_wake(process, clock->cycle + cycles);
  uint64_t first = clock->cycle + sl_min(cycles, SL_WHEEL_CYCLES - 1);
  if (first * clock->period_ps < clock->next_ps) {
    clock->next_cycle = first;
    clock->next_ps = first * clock->period_ps;
    clock->sim->turn_ends_ps = sl_min(clock->sim->turn_ends_ps, clock->next_ps);
  }
  return clock->cycle + cycles;
}

// The first cycle after `now` in which a process is due, or SL_NEVER.
static inline uint64_t next_busy_cycle(const sl_clock *clock, uint64_t now) {
  enum { NEAR_CYCLES = 4 };
  for (uint64_t cycle = now + 1; cycle <= now + NEAR_CYCLES; cycle++)
    if (clock->busy[cycle % SL_WHEEL_CYCLES])
      return cycle;
  const uint8_t *slots = (const uint8_t *)clock->busy;
  uint64_t first = now - now % SL_VECTOR_BYTES;
  unsigned busy = sl_bytes_equal_to(slots + first % SL_WHEEL_CYCLES, true) & ~0U << (now - first);
  while (!busy) {
    first += SL_VECTOR_BYTES;
    if (first >= now + SL_WHEEL_CYCLES)
      return SL_NEVER;
    busy = sl_bytes_equal_to(slots + first % SL_WHEEL_CYCLES, true);
  }
  return first + sl_lowest_bit(busy);
}

SL_COLD static void fire_alarm(sl_sim *sim) {
  sl_alarm alarm = sim->alarm;
  sim->alarm.fire = NULL;
  alarm.fire(alarm.context);
}

// Runs the clock's next edge, and those that follow before `sim->turn_ends_ps`.
SL_NOINLINE static void take_turn(sl_sim *sim, sl_clock *clock) {
  uint64_t now = clock->next_cycle, now_ps = clock->next_ps;
  do {
    sim->now_ps = now_ps;
    clock->cycle = now;
    if (sim->alarm.fire && now_ps >= sim->alarm.at_ps)
      fire_alarm(sim);
    for (sl_process_group *group = clock->groups; group < clock->groups_end; group++) {
      if (!group->due[now % SL_WHEEL_CYCLES])
        continue;
      group->run(group, clock->busy, now);
      group->due[now % SL_WHEEL_CYCLES] = 0;
    }
    clock->busy[now % SL_WHEEL_CYCLES] = false;
    now = next_busy_cycle(clock, now);
    now_ps = now == SL_NEVER ? SL_NEVER : now * clock->period_ps;
  } while (now_ps < sim->turn_ends_ps && sim->error.status == SL_OK);
  clock->next_cycle = now;
  clock->next_ps = now_ps;
}

uint64_t sl_sim_next_ps(const sl_sim *sim) {
  uint64_t next_ps = SL_NEVER;
  for (size_t i = 0; i < sim->clock_count; i++)
    next_ps = sl_min(next_ps, sim->clocks[i].next_ps);
  return sl_max(next_ps, sim->now_ps); // a clock does not note its next edge during its turn
}

bool sl_sim_run(sl_sim *sim, uint64_t limit_ps) {
  uint64_t end_ps = sl_min(limit_ps, SL_NEVER - 1) + 1;
  while (sim->clock_count && sim->error.status == SL_OK) {
    sl_clock *earliest = sim->clocks;
    uint64_t turn_ends_ps = end_ps;
    for (sl_clock *clock = earliest + 1; clock < sim->clocks + sim->clock_count; clock++) {
      turn_ends_ps = sl_min(turn_ends_ps, sl_max(clock->next_ps, earliest->next_ps));
      earliest = clock->next_ps < earliest->next_ps ? clock : earliest;
    }
    if (earliest->next_ps >= end_ps)
      break;
    sim->turn_ends_ps = turn_ends_ps;
    take_turn(sim, earliest);
  }
  return sim->error.status == SL_OK;
}

void sl_sim_skip_to(sl_sim *sim, uint64_t time_ps) {
  assert(time_ps >= sim->now_ps && time_ps < sl_sim_next_ps(sim));
  sim->now_ps = time_ps;
}

uint64_t sl_sim_progress(const sl_sim *sim) {
  uint64_t progress = sim->moves;
  for (const sl_queue *queue = sim->queues; queue; queue = queue->next)
    progress += queue->freed_cycle + queue->freed_ps;
  return progress;
}
