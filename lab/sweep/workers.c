// Runs points in child processes. A child leaves its rows and its messages in nameless files,
// and only the parent writes the journal.
#include "lab/cli/cores.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "lab/sweep/runners.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NO_ROOM = 74 };

typedef struct worker {
  pid_t process; // 0 if it is free
  size_t point;
  FILE *rows, *messages;
} worker;

typedef struct pool {
  lab_results *results;
  worker workers[LAB_MAX_JOBS];
  size_t running, failed;
  sigset_t usual_mask;
} pool;

typedef struct kernel_list {
  lab_sweep_kernel *items;
  size_t count, capacity;
  sl_arena names;
} kernel_list;

static bool add_kernel(kernel_list *list, const sl_kernel_result *kernel, sl_error *error) {
  lab_sweep_kernel *items = sl_grown(list->items, list->count, &list->capacity, sizeof *items);
  if (!items)
    return sl_fail_memory(error);
  list->items = items;
  lab_sweep_kernel *added = &items[list->count++];
  *added = (lab_sweep_kernel){.id = kernel->launch.id,
                              .name = sl_arena_format(&list->names, "%s", kernel->launch.name)};
  sl_ncu_view_add(&added->view, kernel);
  return !list->names.failed || sl_fail_memory(error);
}

// A failing block leaves files only if they are asked for, and then each point has its own.
static const char *failure_stem(const char *stem, size_t point, sl_arena *arena) {
  return !stem || !strcmp(stem, "none") ? "none"
                                        : sl_arena_format(arena, "%s-%zu", stem, point + 1);
}

static bool simulate(const lab_sweep_plan *plan, size_t point, kernel_list *list, sl_error *error) {
  lab_model model;
  sl_workload *workload = lab_plan_open_point(plan, point, &model, error);
  if (!workload)
    return false;
  lab_rtl_options rtl = plan->rtl;
  rtl.failure.stem = failure_stem(rtl.failure.stem, point, &list->names);
  lab_simulation simulation;
  sl_kernel_result kernel;
  bool going = lab_simulation_open(&simulation, &model, &rtl, NULL, error);
  while (going)
    going = lab_simulation_next(&simulation, workload, &kernel, error) &&
            add_kernel(list, &kernel, error);
  bool ok = lab_simulation_close(&simulation, error);
  sl_workload_destroy(workload);
  return ok && (list->count || sl_fail_at(error, plan->input, 0, "it launches no kernel"));
}

static _Noreturn void be_worker(const pool *self, const worker *me, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(EXIT_FAILURE);
  sigprocmask(SIG_SETMASK, &self->usual_mask, NULL);
  dup2(fileno(me->messages), STDERR_FILENO);
  const lab_sweep_plan *plan = self->results->plan;
  kernel_list list = {0};
  sl_error error = {0};
  lab_rows_write_header(me->rows, plan);
  if (simulate(plan, me->point, &list, &error)) {
    lab_rows_write_kernels(me->rows, plan, me->point, list.items, list.count);
  } else if (error.status != SL_INTERRUPTED) {
    bool is_check = error.status == SL_CHECK_FAILED;
    lab_rows_write_failure(me->rows, plan, me->point,
                           is_check ? LAB_POINT_CHECK_FAILED : LAB_POINT_FAILED, error.message);
    const char *more = strchr(error.message, '\n');
    if (more)
      fprintf(stderr, "%s\n", more + 1);
  }
  lab_die_of_signal();
  _exit(fflush(me->rows) || ferror(me->rows) ? EXIT_NO_ROOM : EXIT_SUCCESS);
}

static void release(worker *done) {
  if (done->rows)
    fclose(done->rows);
  if (done->messages)
    fclose(done->messages);
  *done = (worker){0};
}

static bool start(pool *self, size_t point, sl_error *error) {
  worker *free_worker = self->workers;
  while (free_worker->process)
    free_worker++;
  *free_worker = (worker){.point = point, .rows = tmpfile(), .messages = tmpfile()};
  fflush(NULL);
  pid_t parent = getpid(), child = free_worker->rows && free_worker->messages ? fork() : -1;
  if (child == 0)
    be_worker(self, free_worker, parent);
  if (child < 0) {
    sl_error_set(error, SL_SYSTEM, "cannot start a worker: %s; try fewer --jobs", strerror(errno));
    release(free_worker);
    return false;
  }
  free_worker->process = child;
  self->running++;
  return true;
}

static bool note_crash(lab_results *results, const worker *done, int status, sl_error *error) {
  char cause[80];
  if (WIFSIGNALED(status))
    snprintf(cause, sizeof cause, "ended by signal %d (%s)", WTERMSIG(status),
             strsignal(WTERMSIG(status)));
  else
    snprintf(cause, sizeof cause, "ended with exit status %d", WEXITSTATUS(status));
  rewind(done->rows);
  if (ftruncate(fileno(done->rows), 0))
    return sl_fail(error, SL_SYSTEM, "cannot reuse a temporary file: %s", strerror(errno));
  lab_rows_write_header(done->rows, results->plan);
  lab_rows_write_failure(done->rows, results->plan, done->point, LAB_POINT_CRASHED, cause);
  return lab_results_add_stream(results, done->rows, "a temporary file", error);
}

// Shows the end of what the worker printed, such as a failed assertion. The cause is in its row.
static void tell_of_failure(lab_results *results, const worker *done) {
  char last[2048];
  if (fseek(done->messages, 1 - (long)sizeof last, SEEK_END))
    (void)fseek(done->messages, 0, SEEK_SET);
  last[fread(last, 1, sizeof last - 1, done->messages)] = '\0';
  size_t length = strlen(last);
  last[length - (length && last[length - 1] == '\n')] = '\0';
  if (*last)
    lab_say("note", "point %zu (%s) has printed:\n%s", done->point + 1,
            lab_plan_describe(results->plan, done->point, SIZE_MAX, &results->arena), last);
}

static bool collect(lab_results *results, const worker *done, int status, sl_error *error) {
  const lab_point *point = &results->points[done->point];
  if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_ROOM)
    return sl_fail(error, SL_SYSTEM, "cannot write a temporary file; is " P_tmpdir " full?");
  if (!lab_results_add_stream(results, done->rows, "a temporary file", error))
    return false;
  if (point->status == LAB_POINT_MISSING && lab_stop_requested())
    return true;
  if (point->status == LAB_POINT_MISSING && !note_crash(results, done, status, error))
    return false;
  if (point->status != LAB_POINT_OK)
    tell_of_failure(results, done);
  return true;
}

// Takes the results of the workers that have ended, and counts them off `*left`.
static bool reap(pool *self, size_t *left, sl_error *error) {
  bool ok = true;
  for (worker *at = self->workers; ok && at < self->workers + LAB_MAX_JOBS; at++) {
    int status = 0;
    if (!at->process || waitpid(at->process, &status, WNOHANG) == 0)
      continue;
    ok = collect(self->results, at, status, error);
    self->failed += self->results->points[at->point].status != LAB_POINT_OK;
    release(at);
    self->running--;
    --*left;
  }
  return ok;
}

static void end_workers(pool *self) {
  for (worker *at = self->workers; at < self->workers + LAB_MAX_JOBS; at++) {
    if (at->process) {
      kill(at->process, SIGKILL);
      waitpid(at->process, NULL, 0);
      release(at);
    }
  }
}

bool lab_sweep_run_here(lab_results *results, lab_shard shard, size_t jobs, sl_error *error) {
  static const struct timespec patience = {.tv_nsec = 200000000}; // between looks at the stop flag
  pool self = {.results = results};
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  signal(SIGCHLD, SIG_DFL); // a caller may have left it ignored
  sigprocmask(SIG_BLOCK, &child_ended, &self.usual_mask);
  lab_catch_signals();
  jobs = jobs ? jobs : sl_min(lab_core_count(), LAB_MAX_JOBS);
  size_t all = lab_results_count(results, shard, LAB_POINT_MISSING), left = all, next = 0;
  bool ok = true;
  while (ok && left && !lab_stop_requested()) {
    lab_clear_status();
    for (; ok && self.running < jobs && next < results->plan->points; next++)
      if (lab_shard_has(shard, next) && results->points[next].status == LAB_POINT_MISSING)
        ok = start(&self, next, error);
    lab_status("%zu of %zu points done, %zu failed", all - left, all, self.failed);
    if (ok)
      sigtimedwait(&child_ended, NULL, &patience);
    ok = ok && reap(&self, &left, error);
  }
  lab_clear_status();
  end_workers(&self);
  sigprocmask(SIG_SETMASK, &self.usual_mask, NULL);
  if (!ok || !lab_stop_requested())
    return ok;
  lab_say("note", "interrupted; the same command goes on from here");
  return sl_fail(error, SL_INTERRUPTED, "interrupted");
}
