#include "tlm/util/workers.h"

#include "tlm/util/bits.h"
#include "tlm/util/host.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
  MAX_THREADS = 64,
  SPINS_BEFORE_YIELD = 200,
  IDLE_NS = 300000,      // after which a worker sleeps
  SHORT_BATCH_NS = 2500, // a batch has to take longer to be worth sharing
  WINDOW_NS = 2000000,   // between two looks at how much of the cores the threads have got
  MAX_LOST_NS = 2500000, // beyond a fifth of the time, before workers are dropped
  FIRST_REST_NS = 40000000,
  LAST_REST_NS = 2000000000,
};

typedef struct worker {
  // Its share of the batch: the next task in the low half, and the end in the high half. The owner
  // takes from the front, and others from the back.
  alignas(SL_HOST_LINE_BYTES) _Atomic uint64_t share;
  atomic_bool sleeps;
  alignas(SL_HOST_LINE_BYTES) sl_workers *all;
  sem_t alarm;
  pthread_t thread;
  clockid_t cpu_clock;
} worker;

struct sl_workers {
  worker threads[MAX_THREADS]; // the caller is the first
  alignas(SL_HOST_LINE_BYTES) _Atomic size_t unfinished;
  alignas(SL_HOST_LINE_BYTES) sl_tasks tasks;
  alignas(SL_HOST_LINE_BYTES) _Atomic unsigned sharing; // how many threads share batches
  atomic_bool stopping;
  alignas(SL_HOST_LINE_BYTES) pthread_mutex_t background_lock;
  sl_background_fn *background;
  void *background_context;
  atomic_bool background_changes; // so that the worker leaves the lock alone
  // The caller's.
  alignas(SL_HOST_LINE_BYTES) unsigned wanted, started, allowed;
  int64_t batch_ns;                 // a running mean of the work in a batch
  int64_t window_ns, window_cpu_ns; // the two clocks when the window began; 0 if none has
  int64_t lost_ns, rest_ns, resume_ns;
};

static int64_t read_ns(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void relax(unsigned spins) {
  if (spins > SPINS_BEFORE_YIELD)
    sched_yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

static bool take_task(worker *from, bool is_own, size_t *number) {
  uint64_t share = atomic_load_explicit(&from->share, memory_order_relaxed);
  while ((uint32_t)share < share >> 32) {
    *number = is_own ? (uint32_t)share : (share >> 32) - 1;
    if (atomic_compare_exchange_weak(&from->share, &share,
                                     is_own ? share + 1 : share - (UINT64_C(1) << 32)))
      return true;
  }
  return false;
}

// Does the thread's own share, and then what is left of the others'. Returns whether there was any.
static bool do_tasks(sl_workers *self, unsigned own, unsigned sharing) {
  size_t done = 0;
  for (unsigned i = 0; i < sharing; i++)
    for (size_t number; take_task(&self->threads[(own + i) % sharing], !i, &number); done++)
      self->tasks.run(self->tasks.context, number);
  if (done)
    self->unfinished -= done;
  return done;
}

static bool do_background(sl_workers *self, bool only_if_urgent) {
  if (self->background_changes)
    return false;
  pthread_mutex_lock(&self->background_lock);
  bool did = self->background && self->background(self->background_context, only_if_urgent);
  pthread_mutex_unlock(&self->background_lock);
  return did;
}

// A step that became possible before the worker said that it sleeps has woken nobody, so it looks
// once more. Whoever clears `sleeps` first decides whether the alarm is posted.
static void go_to_sleep(worker *own, bool has_background) {
  atomic_exchange(&own->sleeps, true);
  bool stays_awake =
      has_background && do_background(own->all, false) && atomic_exchange(&own->sleeps, false);
  if (!stays_awake)
    sem_wait(&own->alarm);
}

static void *work(void *context) {
  worker *own = context;
  sl_workers *self = own->all;
  unsigned number = (unsigned)(own - self->threads), spins = 0;
  for (int64_t idle_from_ns = 0; !self->stopping;) {
    unsigned sharing = self->sharing;
    bool shares = number < sharing, has_background = number == 1;
    if ((has_background && do_background(self, shares)) ||
        (shares && do_tasks(self, number, sharing)) ||
        (has_background && do_background(self, false))) {
      spins = 0;
      continue;
    }
    if (++spins == SPINS_BEFORE_YIELD)
      idle_from_ns = read_ns(CLOCK_MONOTONIC);
    if (shares &&
        (spins <= SPINS_BEFORE_YIELD || read_ns(CLOCK_MONOTONIC) < idle_from_ns + IDLE_NS)) {
      relax(spins);
      continue;
    }
    go_to_sleep(own, has_background);
    spins = 0;
  }
  return NULL;
}

static void wake(worker *sleeper) {
  if (atomic_exchange(&sleeper->sleeps, false))
    sem_post(&sleeper->alarm);
}

// Returns how many threads there are, up to `count`: fewer if the system has no more.
static unsigned start_threads(sl_workers *self, unsigned count) {
  while (self->started < sl_min(count, self->wanted)) {
    worker *added = &self->threads[self->started];
    added->all = self;
    sem_init(&added->alarm, 0, 0);
    if (sl_host_start_thread(&added->thread, work, added)) {
      pthread_getcpuclockid(added->thread, &added->cpu_clock);
      self->started++;
    } else {
      self->wanted = self->started;
    }
  }
  return (unsigned)sl_min(count, self->started);
}

// Threads that share batches never rest, so any time that they are not given went to another
// program. A batch then waits for a thread that is off its core, which costs more than it saves.
static void watch_cores(sl_workers *self, unsigned sharing, int64_t now_ns) {
  if (self->window_ns && now_ns - self->window_ns < WINDOW_NS)
    return;
  int64_t cpu_ns = read_ns(CLOCK_THREAD_CPUTIME_ID), wall_ns = now_ns - self->window_ns;
  for (unsigned i = 1; i < sharing; i++)
    cpu_ns += read_ns(self->threads[i].cpu_clock);
  if (self->window_ns)
    self->lost_ns += sharing * wall_ns - (cpu_ns - self->window_cpu_ns) - wall_ns / 5;
  self->window_ns = now_ns;
  self->window_cpu_ns = cpu_ns;
  if (self->lost_ns < -MAX_LOST_NS) {
    self->lost_ns = -MAX_LOST_NS;
    self->rest_ns = FIRST_REST_NS;
  } else if (self->lost_ns > MAX_LOST_NS) {
    self->allowed = sharing / 2;
    self->lost_ns = 0;
    self->resume_ns = now_ns + self->rest_ns;
    self->rest_ns = (int64_t)sl_min(2 * (uint64_t)self->rest_ns, LAST_REST_NS);
  }
}

// How many threads are to share the next batch.
static unsigned choose_sharing(sl_workers *self, int64_t now_ns) {
  if (now_ns >= self->resume_ns)
    self->allowed = self->wanted;
  unsigned before = atomic_load_explicit(&self->sharing, memory_order_relaxed);
  unsigned worthwhile = (unsigned)sl_min((uint64_t)self->batch_ns / SHORT_BATCH_NS, self->allowed);
  // Going back and forth would cost more than either, so the work has to change by much.
  bool stays = before <= self->allowed && worthwhile + 1 >= before && worthwhile < 2 * before &&
               (worthwhile < self->allowed || before == self->allowed);
  unsigned sharing = stays ? before : start_threads(self, (unsigned)sl_max(worthwhile, 1));
  if (sharing != before) {
    self->sharing = sharing;
    self->window_ns = 0;
  }
  if (sharing > 1)
    watch_cores(self, sharing, now_ns);
  return sharing;
}

static void share_out(sl_workers *self, const sl_tasks *tasks, unsigned sharing) {
  size_t count = tasks->shared_end - tasks->first;
  self->tasks = *tasks;
  atomic_store_explicit(&self->unfinished, count, memory_order_relaxed);
  for (size_t i = sharing; i--;) {
    uint64_t first = tasks->first + count * i / sharing;
    uint64_t end = tasks->first + count * (i + 1) / sharing;
    atomic_store_explicit(&self->threads[i].share, end << 32 | first, memory_order_release);
    if (self->threads[i].sleeps) // one that is missed costs only its help with this batch
      wake(&self->threads[i]);
  }
}

void sl_workers_run(sl_workers *self, const sl_tasks *tasks) {
  bool may_share = self->wanted > 1;
  int64_t start_ns = may_share ? read_ns(CLOCK_MONOTONIC) : 0;
  unsigned sharing = may_share ? choose_sharing(self, start_ns) : 1;
  if (sharing > 1)
    share_out(self, tasks, sharing);
  for (size_t number = sharing > 1 ? tasks->shared_end : tasks->first; number < tasks->end;
       number++)
    tasks->run(tasks->context, number);
  if (sharing > 1)
    do_tasks(self, 0, sharing);
  if (may_share)
    self->batch_ns += ((read_ns(CLOCK_MONOTONIC) - start_ns) * sharing - self->batch_ns) / 16;
  for (unsigned spins = 0; sharing > 1 && self->unfinished; spins++)
    relax(spins);
}

bool sl_workers_set_background(sl_workers *self, sl_background_fn *step, void *context) {
  if (start_threads(self, 2) < 2)
    return false;
  self->background_changes = true;
  pthread_mutex_lock(&self->background_lock);
  self->background = step;
  self->background_context = context;
  pthread_mutex_unlock(&self->background_lock);
  self->background_changes = false;
  sl_workers_wake_background(self);
  return true;
}

void sl_workers_wake_background(sl_workers *self) {
  wake(&self->threads[1]);
}

unsigned sl_workers_threads(const sl_workers *self) {
  return self->wanted;
}

sl_workers *sl_workers_create(unsigned threads) {
  sl_workers *self = aligned_alloc(alignof(sl_workers), sizeof *self);
  if (!self)
    return NULL;
  *self = (sl_workers){.sharing = 1,
                       .wanted = (unsigned)sl_min(threads, MAX_THREADS),
                       .started = 1,
                       .rest_ns = FIRST_REST_NS};
  pthread_mutex_init(&self->background_lock, NULL);
  return self;
}

void sl_workers_destroy(sl_workers *self) {
  if (!self)
    return;
  self->stopping = true;
  for (unsigned i = 1; i < self->started; i++) {
    sem_post(&self->threads[i].alarm);
    pthread_join(self->threads[i].thread, NULL);
    sem_destroy(&self->threads[i].alarm);
  }
  pthread_mutex_destroy(&self->background_lock);
  free(self);
}
