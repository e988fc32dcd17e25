// Passes changes to the dump, directly or through a writer thread.
//
// Formatting and compressing a change takes longer than simulating it. So the model only appends
// its changes to batches, which the thread writes in order. The model waits only if the batches
// reach SL_WRITER_MAX_BYTES. The file is the same either way. The thread starts with the first full
// batch.
#pragma once

#include "waves/dump.h"

#include <pthread.h>

enum { SL_WRITER_BATCH_WORDS = 1 << 15, SL_WRITER_MAX_BYTES = 48 << 20 };

// A change is a header word, the time if it is new, and the value unless the header holds it.
typedef struct sl_batch {
  struct sl_batch *next;
  size_t used;
  uint64_t words[SL_WRITER_BATCH_WORDS];
} sl_batch;

// With only `dump` set, a writer passes each change on at once.
typedef struct sl_writer {
  sl_dump *dump;
  sl_signal **by_index;
  sl_batch *filling; // NULL if changes are passed on at once
  uint64_t time_ps;  // of the last change in it
  size_t batch_count;
  bool has_thread;
  pthread_t thread;

  pthread_mutex_t lock; // guards the fields below
  pthread_cond_t changed;
  sl_batch *first, *last; // full batches; the first stays listed while it is written
  sl_batch *spare;
  bool stopping;
} sl_writer;

// Call once the dump has all its signals. Without memory or a thread, changes are passed directly.
void sl_writer_use_thread(sl_writer *writer, sl_arena *arena);

void sl_writer_change(sl_writer *writer, uint64_t time_ps, sl_signal *signal,
                      const uint64_t *value);

// Waits until the dump has had every change. Until the next one, the caller may use the dump.
void sl_writer_catch_up(sl_writer *writer);

// Like sl_writer_catch_up, but also ends the thread and frees the batches.
void sl_writer_stop(sl_writer *writer);
