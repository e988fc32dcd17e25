// The event kernel: picosecond time, clock domains, and processes that run only when woken.
//
// Processes of a cycle's evaluate phase talk only through queues, which show nothing of the current
// instant to their other end. They may also post requests to a process of the commit phase, which
// runs later in the same cycle and sees them all. So no result depends on the order in which
// processes were made or woken. Between the two phases come processes that share something by
// fixed priority: that priority is the order in which they were made.
//
// A process ends by saying when it is next due. It may also be run early or for no reason, and must
// then change nothing.
#pragma once

#include "tlm/pool.h"

#define SL_NEVER UINT64_MAX

enum { SL_MAX_CLOCKS = 4, SL_MAX_PARTITIONS = 128, SL_WHEEL_CYCLES = 512 };

// The phases of a cycle, in order. The first and the fourth are for mailboxes.
typedef enum sl_phase {
  SL_RECEIVE,
  SL_EVALUATE,
  SL_BY_PRIORITY,
  SL_COLLECT,
  SL_COMMIT,
  SL_PHASES
} sl_phase;

typedef struct sl_sim sl_sim;
typedef struct sl_process_group sl_process_group;
typedef struct sl_process sl_process;

// Runs a process in the cycle `now`. Returns the next cycle in which it has something to do, or
// SL_NEVER. One that is not in the future stands for the next.
typedef uint64_t sl_run_fn(void *context, uint64_t now);

// Runs the processes of a group that are due; see SL_GROUP_RUNNER.
typedef void sl_group_fn(sl_process_group *group, bool *busy, uint64_t now);

struct sl_member {
  sl_run_fn *run;
  void *context;
};

// Up to 64 processes of one phase and kind, with their timing wheel: bit i of due[c % 512] says
// that member i runs in cycle c. So waking a process twice for one cycle costs nothing more.
struct sl_process_group {
  uint64_t due[SL_WHEEL_CYCLES];
  sl_group_fn *run;
  struct sl_member members[64];
};

typedef struct sl_clock {
  uint64_t cycle; // the current one while a process of this clock runs; otherwise it may lag
  uint64_t period_ps;
  uint64_t next_cycle, next_ps;          // the first edge at which a process is due
  sl_process_group *groups, *groups_end; // in the order in which they run
  sl_sim *sim;
  bool busy[SL_WHEEL_CYCLES]; // whether any group is due
} sl_clock;

// What wakes one process: its group's wheel, its clock's summary of all wheels, and its bit.
typedef struct sl_event {
  uint64_t *due;
  bool *busy;
  uint64_t bit;
} sl_event;

struct sl_process {
  sl_event event; // set by the kernel, as is `next`
  sl_clock *clock;
  sl_run_fn *run; // one of these two is NULL
  sl_group_fn *run_group;
  void *context;
  const char *name; // a path such as "sm3.l1"
  sl_phase phase;
  sl_process *next;
};

// Fires once, at the first edge at or after `at_ps`, before any process of that edge runs. It is
// for a monitor: unlike a wake-up, it makes no edge and keeps no run going.
typedef struct sl_alarm {
  void (*fire)(void *context); // NULL: not set
  void *context;
  uint64_t at_ps;
} sl_alarm;

// One partition of a model, or all of it; see partitions.h.
struct sl_sim {
  uint64_t now_ps;
  uint64_t turn_ends_ps; // until then the clock that runs need not look at the others
  uint64_t moves;        // counts work that advances outside the queues
  sl_error error;        // the first failure; it ends the run
  sl_arena arena;
  sl_pool pool;
  sl_clock clocks[SL_MAX_CLOCKS];
  size_t clock_count;
  sl_process *processes, *last_process;
  struct sl_queue *queues, *last_queue;
  struct sl_socket *targets, *last_target; // those that are bound
  struct sl_mailbox *mailboxes;
  uint64_t first_mail_ps; // when the first message that it has sent in this quantum is due
  sl_alarm alarm;
  // Other threads write this, so it keeps apart from what a run uses.
  char apart[SL_HOST_LINE_BYTES];
  bool has_new_mail; // that it has yet to collect
};

typedef struct sl_sim_options {
  bool carries_data; // payloads have bytes
  bool reversed;     // run evaluate and commit processes last to first, which must change nothing
  size_t extension_bytes; // that follow the bytes of each payload; see sl_payload_extension
} sl_sim_options;

static inline uint64_t sl_period_ps(double mhz) {
  return (uint64_t)(2e6 / mhz + 1) / 2; // to the nearest
}

// A zeroed sl_sim is empty. Add clocks, processes and queues, then start it.
// Clocks of one period are one domain.
sl_clock *sl_sim_clock(sl_sim *sim, uint64_t period_ps);
void sl_process_init(sl_process *process, sl_clock *clock, sl_phase phase, const char *name,
                     sl_run_fn *run, void *context);
// The same for one of many alike, which a function from SL_GROUP_RUNNER runs together.
void sl_process_init_in_group(sl_process *process, sl_clock *clock, sl_phase phase,
                              const char *name, sl_group_fn *run_group, void *context);
bool sl_sim_start(sl_sim *sim, sl_sim_options options, sl_error *error);
void sl_sim_free(sl_sim *sim);

// Runs every edge up to and including `limit_ps`. False if a process has set `sim->error`.
bool sl_sim_run(sl_sim *sim, uint64_t limit_ps);

// Moves the present on to a time that is before the next edge at which a process is due.
void sl_sim_skip_to(sl_sim *sim, uint64_t time_ps);

// A number that grows whenever work advances, so that a watchdog can tell a livelock.
uint64_t sl_sim_progress(const sl_sim *sim);

// When the next process is due, or SL_NEVER.
uint64_t sl_sim_next_ps(const sl_sim *sim);

// Ends the run after this cycle, unless an earlier failure has.
void sl_sim_fail(sl_sim *sim, const sl_error *error);

// Wakes a process in `cycle`, from a process of the same clock. The cycle is a later one within the
// wheel's reach, or the current one for a process of a later phase.
static inline void sl_notify(sl_event event, uint64_t cycle) {
  size_t slot = cycle % SL_WHEEL_CYCLES;
  event.due[slot] |= event.bit;
  event.busy[slot] = true;
}

// The same for any cycle. Beyond the wheel's reach, the process is woken early.
static inline void sl_wake(const sl_process *process, uint64_t cycle) {
  sl_notify(process->event, sl_min(cycle, process->clock->cycle + SL_WHEEL_CYCLES - 1));
}

// Wakes a process `cycles` (at least 1) of its own edges from now, and returns that cycle.
// This one works from another clock, and from outside a run.
uint64_t sl_wake_after(const sl_process *process, uint64_t cycles);

// The last edge of `clock` that is not in the future.
static inline uint64_t sl_clock_now(const sl_clock *clock) {
  return clock->sim->now_ps / clock->period_ps;
}

// Defines `name` as the sl_group_fn for processes that do `run`, which is inlined in the loop.
// With link-time optimisation this saves about a sixth of a run.
#define SL_GROUP_RUNNER(linkage, name, run)                                                        \
  SL_FLATTEN linkage void name(sl_process_group *group, bool *busy, uint64_t now) {                \
    for (uint64_t due = group->due[now % SL_WHEEL_CYCLES]; due; due &= due - 1) {                  \
      const struct sl_member *member = &group->members[sl_lowest_bit(due)];                        \
      uint64_t next = (run)(member->context, now);                                                 \
      if (next != SL_NEVER)                                                                        \
        sl_notify((sl_event){group->due, busy, due & -due},                                        \
                  sl_min(sl_max(next, now + 1), now + SL_WHEEL_CYCLES - 1));                       \
    }                                                                                              \
  }                                                                                                \
  linkage sl_group_fn name
