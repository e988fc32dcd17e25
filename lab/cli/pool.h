// The process pool: numbered jobs on several cores. Each job runs in a child process of its own, so
// that a crash, or a user's Verilog, disturbs no other.
#pragma once

#include "tlm/util/warnings.h"

#include <stdio.h>

enum { LAB_MAX_WORKERS = 256 };

// What a finished job has sent to the parent. It lasts for the call of `collect`.
typedef struct lab_job {
  size_t number;
  sl_error error;       // SL_OK after a success
  bool crashed;         // the process ended before the job did; `error` says how
  sl_warnings warnings; // the job's lab_warnings, which start empty and are not printed
  const char *output;
  size_t output_bytes;
  const char *messages; // the end of the job's standard error, if that is captured
} lab_job;

typedef struct lab_pool {
  size_t job_count;
  size_t workers;   // jobs at a time; 0 is one a core
  const char *noun; // what the status line calls a job
  bool captures_messages;
  bool lets_jobs_end; // after a signal it waits for running jobs, so that they can clean up
  void *context;
  // In the parent, before a job would start. False skips the job. May be NULL.
  bool (*is_wanted)(void *context, size_t number);
  // In the child. A failure is left in `error`.
  void (*run)(void *context, size_t number, FILE *output, sl_error *error);
  // In the parent, in the order in which jobs finish. False ends the pool with that error.
  // May be NULL.
  bool (*collect)(void *context, lab_job *job, sl_error *error);
} lab_pool;

// Fails with SL_INTERRUPTED after a signal. No child outlives the call, or the parent.
bool lab_pool_run(const lab_pool *pool, sl_error *error);

// The `take` function of --jobs. Its target is a size_t.
bool lab_take_worker_count(void *count, const char *value, sl_error *error);
