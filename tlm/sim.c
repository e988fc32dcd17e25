#include "tlm/sim.h"

#include "tlm/queue.h"

#include <string.h>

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

// Gives each process a bit. Each phase starts a team of its own.
static void form_teams(sl_clock *clock, bool reversed) {
  sl_sim *sim = clock->sim;
  size_t count[SL_PHASES] = {0}, placed[SL_PHASES] = {0};
  for (const sl_process *process = sim->processes; process; process = process->next)
    count[process->phase] += process->clock == clock;
  size_t first_team[SL_PHASES];
  for (unsigned phase = 0; phase < SL_PHASES; phase++) {
    first_team[phase] = clock->team_count;
    clock->team_count += sl_divide_up(count[phase], 64);
  }
  clock->teams = sl_arena_take(&sim->arena, clock->team_count, sizeof *clock->teams);
  if (sim->arena.failed)
    return;
  for (sl_process *process = sim->processes; process; process = process->next) {
    if (process->clock != clock)
      continue;
    size_t rank = placed[process->phase]++;
    if (reversed && process->phase != SL_BY_PRIORITY)
      rank = count[process->phase] - 1 - rank;
    sl_team *team = &clock->teams[first_team[process->phase] + rank / 64];
    team->members[rank % 64] = (struct sl_member){process->run, process->context};
    process->bell = (sl_bell){team->due, UINT64_C(1) << rank % 64, clock->busy};
  }
}

bool sl_sim_start(sl_sim *sim, sl_sim_options options, sl_error *error) {
  sl_pool_start(&sim->pool, &sim->arena, options.carries_data);
  for (size_t i = 0; i < sim->clock_count; i++)
    form_teams(&sim->clocks[i], options.reversed);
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
  }
  return clock->cycle + cycles;
}

// The first cycle after the current one in which a process is due, or SL_NEVER.
static uint64_t next_busy_cycle(const sl_clock *clock) {
  enum { AT_ONCE = sizeof(uint64_t) / sizeof clock->busy[0], BITS = 64 / AT_ONCE };
  for (uint64_t cycle = clock->cycle + 1; cycle < clock->cycle + SL_WHEEL_CYCLES;) {
    size_t slot = cycle % SL_WHEEL_CYCLES, skipped = slot % AT_ONCE;
    uint64_t busy;
    memcpy(&busy, clock->busy + slot - skipped, sizeof busy);
    busy >>= BITS * skipped;
    if (busy)
      return cycle + sl_lowest_bit(busy) / BITS;
    cycle += AT_ONCE - skipped;
  }
  return SL_NEVER;
}

static void advance_to(sl_sim *sim, uint64_t time_ps) {
  sim->now_ps = time_ps;
  if (sim->alarm.ring && time_ps >= sim->alarm.at_ps) {
    sl_alarm alarm = sim->alarm;
    sim->alarm.ring = NULL;
    alarm.ring(alarm.context);
  }
}

// A process that returns SL_NEVER is put in the current slot, which is about to be cleared.
static inline void run_team(sl_team *team, uint16_t *busy, uint64_t due, uint64_t now) {
  do {
    uint64_t bit = due & -due;
    const struct sl_member *member = &team->members[sl_lowest_bit(due)];
    uint64_t next = member->run(member->context, now);
    uint64_t within = sl_min(sl_max(next, now + 1), now + SL_WHEEL_CYCLES - 1);
    sl_ring((sl_bell){team->due, bit, busy}, next == SL_NEVER ? now : within);
    due ^= bit;
  } while (due);
  team->due[now % SL_WHEEL_CYCLES] = 0;
}

static void run_edge(sl_clock *clock) {
  advance_to(clock->sim, clock->next_ps);
  uint64_t now = clock->cycle = clock->next_cycle;
  for (sl_team *team = clock->teams, *end = team + clock->team_count; team < end; team++)
    if (team->due[now % SL_WHEEL_CYCLES])
      run_team(team, clock->busy, team->due[now % SL_WHEEL_CYCLES], now);
  clock->busy[now % SL_WHEEL_CYCLES] = 0;
  clock->next_cycle = clock->busy[(now + 1) % SL_WHEEL_CYCLES] ? now + 1 : next_busy_cycle(clock);
  clock->next_ps = clock->next_cycle == SL_NEVER ? SL_NEVER : clock->next_cycle * clock->period_ps;
}

static size_t earliest_clock(const sl_sim *sim) {
  size_t earliest = 0;
  for (size_t i = 1; i < sim->clock_count; i++)
    if (sim->clocks[i].next_ps < sim->clocks[earliest].next_ps)
      earliest = i;
  return earliest;
}

uint64_t sl_sim_next_ps(const sl_sim *sim) {
  return sim->clock_count ? sim->clocks[earliest_clock(sim)].next_ps : SL_NEVER;
}

bool sl_sim_run(sl_sim *sim, uint64_t limit_ps) {
  while (sim->clock_count && sim->error.status == SL_OK) {
    sl_clock *clock = &sim->clocks[earliest_clock(sim)];
    if (clock->next_ps == SL_NEVER || clock->next_ps > limit_ps)
      break;
    run_edge(clock);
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
