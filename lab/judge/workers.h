// Numbered jobs on several cores. The workers are processes, so that a user's Verilog cannot
// disturb another run, and they leave their results in shared memory.
#pragma once

#include "tlm/error.h"

#include <stddef.h>

enum { LAB_MAX_WORKERS = 256 };

// The `take` function of --jobs. Its target is a size_t.
bool lab_take_worker_count(void *count, const char *value, sl_error *error);

// Zeroed memory that workers can write to, or NULL.
void *lab_shared_take(size_t bytes);
void lab_shared_free(void *memory, size_t bytes);

typedef struct lab_jobs {
  size_t count;
  size_t workers; // 0 is one a core; a single one is this process
  bool (*run)(void *context, size_t number, sl_error *error);
  void *context;
} lab_jobs;

// No job starts after one has failed. `error` and `*failed` are those of the lowest that did.
bool lab_jobs_run(const lab_jobs *jobs, size_t *failed, sl_error *error);
