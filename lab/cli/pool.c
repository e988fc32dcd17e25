// A child leaves its result in a file in memory: the job's output, then records, then the output's
// size as a size_t. A record is a byte and a string: first the error's status and message, then
// each warning's severity and text.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memfd_create
#include "lab/cli/pool.h"

#include "lab/cli/cores.h"
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "tlm/util/bits.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Not 0, with which a user's DPI code may end the process.
enum { EXIT_FINISHED = 73, EXIT_CANNOT_WRITE = 74 };
enum { MAX_MESSAGE_BYTES = 2048 };

typedef struct worker {
  pid_t process; // 0 if the worker is free
  size_t job;
  int result_file, message_file;
} worker;

typedef struct scheduler {
  const lab_pool *pool;
  worker workers[LAB_MAX_WORKERS];
  size_t running, done, failed;
  sigset_t usual_mask;
} scheduler;

bool lab_take_worker_count(void *count, const char *value, sl_error *error) {
  uint64_t number = 0;
  bool ok = sl_take_number(value, 1, LAB_MAX_WORKERS, &number, error);
  *(size_t *)count = number;
  return ok;
}

static _Noreturn void run_child(const scheduler *self, const worker *child, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  FILE *result = fdopen(child->result_file, "w");
  if (getppid() != parent || !result)
    _exit(EXIT_CANNOT_WRITE);
  sigprocmask(SIG_SETMASK, &self->usual_mask, NULL);
  if (self->pool->captures_messages)
    dup2(child->message_file, STDERR_FILENO);
  lab_warnings = (sl_warnings){0};
  sl_error error = {0};
  self->pool->run(self->pool->context, child->job, result, &error);
  lab_die_of_signal();
  if (lab_warnings.lost)
    (void)sl_fail_memory(&error);
  size_t output_bytes = (size_t)ftell(result);
  fprintf(result, "%c%s%c", (int)error.status, error.message, 0);
  for (size_t i = 0; i < lab_warnings.count; i++)
    fprintf(result, "%c%s%c", (int)lab_warnings.items[i].severity, lab_warnings.items[i].text, 0);
  fwrite(&output_bytes, sizeof output_bytes, 1, result);
  _exit(fflush(result) || ferror(result) ? EXIT_CANNOT_WRITE : EXIT_FINISHED);
}

static void release(worker *done) {
  close(done->result_file);
  close(done->message_file);
  done->process = 0;
}

static bool start(scheduler *self, size_t job, sl_error *error) {
  worker *idle = self->workers;
  while (idle->process)
    idle++;
  *idle = (worker){0, job, memfd_create("result", MFD_CLOEXEC), memfd_create("log", MFD_CLOEXEC)};
  lab_clear_status();
  fflush(NULL);
  pid_t parent = getpid();
  idle->process = idle->result_file < 0 || idle->message_file < 0 ? -1 : fork();
  if (idle->process == 0)
    run_child(self, idle, parent);
  if (idle->process < 0) {
    sl_error_set(error, SL_SYSTEM, "cannot start a worker: %s; try fewer --jobs", strerror(errno));
    release(idle);
    return false;
  }
  self->running++;
  return true;
}

// Returns the memory that the job points into; NULL if there is none.
static char *read_result(int file, lab_job *job) {
  off_t size = lseek(file, 0, SEEK_END);
  char *bytes = size > 0 ? malloc((size_t)size) : NULL;
  if (!bytes || pread(file, bytes, (size_t)size, 0) != size) {
    free(bytes);
    return NULL;
  }
  const char *end = bytes + size - sizeof job->output_bytes;
  memcpy(&job->output_bytes, end, sizeof job->output_bytes);
  job->output = bytes;
  const char *record = bytes + job->output_bytes;
  sl_error_set(&job->error, (sl_status)*record, "%s", record + 1);
  while ((record += strlen(record + 1) + 2) < end)
    sl_warn(&job->warnings, (sl_severity)*record, "%s", record + 1);
  return bytes;
}

static void read_messages(int file, char text[MAX_MESSAGE_BYTES]) {
  off_t start = lseek(file, 0, SEEK_END) - (MAX_MESSAGE_BYTES - 1);
  ssize_t size = pread(file, text, MAX_MESSAGE_BYTES - 1, start > 0 ? start : 0);
  text[size > 0 ? size - (text[size - 1] == '\n') : 0] = '\0';
}

static bool collect(scheduler *self, const worker *done, int status, sl_error *error) {
  int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  char messages[MAX_MESSAGE_BYTES];
  lab_job job = {.number = done->job, .crashed = code != EXIT_FINISHED, .messages = messages};
  if (job.crashed && lab_stop_requested())
    return true;
  if (code == EXIT_CANNOT_WRITE)
    return sl_fail(error, SL_SYSTEM,
                   "a worker cannot write its result: it is out of memory, or over `ulimit -f`");
  if (WIFSIGNALED(status))
    sl_error_set(&job.error, SL_SYSTEM, "ended by signal %d (%s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
  else if (job.crashed)
    sl_error_set(&job.error, SL_SYSTEM, "ended with exit status %d", code);
  read_messages(done->message_file, messages);
  char *bytes = job.crashed ? NULL : read_result(done->result_file, &job);
  self->done++;
  self->failed += job.error.status != SL_OK;
  bool ok = (job.crashed || bytes) && !job.warnings.lost
                ? (!self->pool->collect || self->pool->collect(self->pool->context, &job, error))
                : sl_fail_memory(error);
  sl_warnings_clear(&job.warnings);
  free(bytes);
  return ok;
}

// Collects the jobs that have ended, or with `kills` ends them all.
static bool reap(scheduler *self, bool kills, sl_error *error) {
  bool ok = true;
  for (worker *each = self->workers; ok && each < self->workers + LAB_MAX_WORKERS; each++) {
    int status = 0;
    if (each->process && kills && !self->pool->lets_jobs_end)
      kill(each->process, SIGKILL);
    if (!each->process || waitpid(each->process, &status, kills ? 0 : WNOHANG) == 0)
      continue;
    ok = kills || collect(self, each, status, error);
    release(each);
    self->running--;
  }
  return ok;
}

static bool is_wanted(const lab_pool *pool, size_t job) {
  return !pool->is_wanted || pool->is_wanted(pool->context, job);
}

bool lab_pool_run(const lab_pool *pool, sl_error *error) {
  static const struct timespec timeout = {.tv_nsec = 200000000}; // to notice a request to stop
  scheduler self = {.pool = pool};
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  signal(SIGCHLD, SIG_DFL); // a caller may have left it ignored
  sigprocmask(SIG_BLOCK, &child_ended, &self.usual_mask);
  lab_catch_signals();
  size_t workers = sl_min(pool->workers ? pool->workers : lab_core_count(), LAB_MAX_WORKERS);
  size_t wanted = 0, next = 0;
  for (size_t job = 0; job < pool->job_count; job++)
    wanted += is_wanted(pool, job);
  bool ok = true;
  while (ok && !lab_stop_requested()) {
    for (; ok && self.running < workers && next < pool->job_count; next++)
      ok = !is_wanted(pool, next) || start(&self, next, error);
    if (!ok || !self.running)
      break;
    lab_status("%zu of %s done, %zu failed", self.done, lab_count(wanted, pool->noun).text,
               self.failed);
    sigtimedwait(&child_ended, NULL, &timeout);
    ok = reap(&self, false, error);
  }
  lab_clear_status();
  reap(&self, true, error);
  sigprocmask(SIG_SETMASK, &self.usual_mask, NULL);
  return ok && (!lab_stop_requested() || sl_fail(error, SL_INTERRUPTED, "interrupted"));
}
