// Threads that help the caller with many short batches of tasks, and do one job in the background
// whenever they have nothing else to do.
//
// They must never make a run slower. So the caller takes tasks too, and takes over any that no
// worker has begun; it keeps batches that are too short to share for itself; and it does with fewer
// workers for a while when other programs need the cores. Workers take no signals, are started only
// when first needed, and must be left alone by a forked child.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct sl_workers sl_workers;

// `threads` counts the caller's, and may be 1. NULL if there is no memory.
sl_workers *sl_workers_create(unsigned threads);
void sl_workers_destroy(sl_workers *self);

unsigned sl_workers_threads(const sl_workers *self);

// The tasks numbered from `first` up to `end`, which do not depend on each other. A task stays with
// one thread from batch to batch as far as the load allows, so that its data stays in that core.
typedef struct sl_tasks {
  void (*run)(void *context, size_t number);
  void *context;
  size_t first;
  size_t shared_end; // the tasks from here on run on the caller's thread
  size_t end;
} sl_tasks;

// Returns when all are done.
void sl_workers_run(sl_workers *self, const sl_tasks *tasks);

// Does one small step of a job, and returns whether there was one. With `only_if_urgent`, tasks may
// be waiting.
typedef bool sl_background_fn(void *context, bool only_if_urgent);

// Gives the first worker its job, or NULL for none, once any step of the last has ended. False if
// there is no thread for it.
bool sl_workers_set_background(sl_workers *self, sl_background_fn *step, void *context);

// Says that the job has steps again.
void sl_workers_wake_background(sl_workers *self);
