// For MAP_ANONYMOUS.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "lab/judge/workers.h"

#include "lab/cli/arguments.h"
#include "lab/cli/cores.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "tlm/bits.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POLL_NS = 2000000, POLLS_PER_STATUS = 100 };

typedef struct worker {
  size_t job; // the last that it took
  bool has_finished;
  sl_error error;
} worker;

typedef struct board {
  atomic_size_t next;
  atomic_bool stop;
  worker workers[LAB_MAX_WORKERS];
} board;

bool lab_take_worker_count(void *count, const char *value, sl_error *error) {
  uint64_t number = 0;
  bool ok = lab_take_number(value, 1, LAB_MAX_WORKERS, &number, error);
  *(size_t *)count = number;
  return ok;
}

void *lab_shared_take(size_t bytes) {
  void *memory =
      mmap(NULL, sl_max(bytes, 1), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory; // NOLINT(performance-no-int-to-ptr)
}

void lab_shared_free(void *memory, size_t bytes) {
  if (memory)
    munmap(memory, sl_max(bytes, 1));
}

static void show_progress(const lab_jobs *jobs, const board *shared) {
  lab_status("run %s of %s", lab_grouped(sl_min(shared->next, jobs->count)).text,
             lab_grouped(jobs->count).text);
}

// `parent` is 0 in the main process. A worker whose parent is gone stops.
static void work(const lab_jobs *jobs, board *shared, worker *self, pid_t parent) {
  while (!shared->stop && !lab_stop_requested() && (!parent || getppid() == parent) &&
         (self->job = shared->next++) < jobs->count) {
    if (!parent)
      show_progress(jobs, shared);
    if (!jobs->run(jobs->context, self->job, &self->error))
      shared->stop = true;
  }
  self->has_finished = true;
}

// Whether the worker has ended.
static bool collect(pid_t child, board *shared, worker *its) {
  int status = 0;
  if (waitpid(child, &status, WNOHANG) == 0)
    return false;
  if (!its->has_finished) {
    shared->stop = true;
    sl_error_set(&its->error, SL_SYSTEM, "the run ended its process: %s",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
  }
  return true;
}

static void wait_for(const lab_jobs *jobs, board *shared, pid_t *children, size_t count) {
  bool told_to_stop = false;
  for (size_t left = count, polls = 1; left; polls++) {
    nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    bool stops_now = !told_to_stop && lab_stop_requested();
    told_to_stop = told_to_stop || stops_now;
    for (size_t i = 0; i < count; i++) {
      if (children[i] && collect(children[i], shared, &shared->workers[i])) {
        children[i] = 0;
        left--;
      } else if (children[i] && stops_now) {
        kill(children[i], SIGTERM);
      }
    }
    if (polls % POLLS_PER_STATUS == 0)
      show_progress(jobs, shared);
  }
}

// Returns how many could be started.
static size_t start(const lab_jobs *jobs, board *shared, pid_t *children, size_t count) {
  pid_t parent = getpid();
  fflush(NULL);
  for (size_t i = 0; i < count; i++) {
    children[i] = fork();
    if (children[i] < 0)
      return i;
    if (children[i] == 0) {
      work(jobs, shared, &shared->workers[i], parent);
      _exit(0);
    }
  }
  return count;
}

bool lab_jobs_run(const lab_jobs *jobs, size_t *failed, sl_error *error) {
  *failed = jobs->count;
  board *shared = lab_shared_take(sizeof *shared);
  if (!shared)
    return sl_fail_memory(error);
  lab_catch_signals();
  pid_t children[LAB_MAX_WORKERS];
  size_t wanted = sl_min(sl_min(jobs->workers ? jobs->workers : lab_core_count(), LAB_MAX_WORKERS),
                         jobs->count);
  size_t started = wanted > 1 ? start(jobs, shared, children, wanted) : 0;
  if (started)
    wait_for(jobs, shared, children, started);
  else
    work(jobs, shared, &shared->workers[0], 0);
  lab_clear_status();
  const worker *first = NULL;
  for (const worker *each = shared->workers; each < shared->workers + sl_max(started, 1); each++)
    if (each->error.status != SL_OK && (!first || each->job < first->job))
      first = each;
  bool is_cut = shared->next < jobs->count; // with no failure: the workers had a signal
  if (first) {
    *failed = first->job;
    *error = first->error;
  }
  lab_shared_free(shared, sizeof *shared);
  if (lab_stop_requested())
    return sl_fail(error, SL_INTERRUPTED, "interrupted");
  if (first ? error->status == SL_INTERRUPTED : is_cut)
    return sl_fail(error, SL_SYSTEM, "a worker was stopped by a signal");
  return !first;
}
