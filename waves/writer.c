#include "waves/writer.h"

#include "tlm/util/host.h"

#include <stdlib.h>
#include <string.h>

// A change's header word: bit 0 says that a time follows, bits 1 to 31 are the signal's index, and
// bits 32 to 63 hold the value if it fits.
enum { HAS_NEW_TIME = 1, SMALL_BYTES = sizeof(uint32_t) };

static void write_batch(sl_dump *dump, sl_signal *const *by_index, const sl_batch *batch) {
  uint64_t time_ps = 0;
  for (const uint64_t *word = batch->words; word < batch->words + batch->used;) {
    uint64_t header = *word++, small = header >> 32;
    sl_signal *signal = by_index[(uint32_t)header >> 1];
    if (header & HAS_NEW_TIME)
      time_ps = *word++;
    bool is_small = signal->bytes <= SMALL_BYTES;
    sl_dump_change(dump, time_ps, signal, is_small ? &small : word);
    word += is_small ? 0 : sl_signal_words(signal);
  }
}

static void *work(void *context) {
  sl_writer *writer = context;
  pthread_mutex_lock(&writer->lock);
  while (writer->first || !writer->stopping) {
    sl_batch *batch = writer->first;
    if (!batch) {
      pthread_cond_wait(&writer->changed, &writer->lock);
      continue;
    }
    pthread_mutex_unlock(&writer->lock);
    write_batch(writer->dump, writer->by_index, batch);
    pthread_mutex_lock(&writer->lock);
    writer->first = batch->next;
    batch->next = writer->spare;
    writer->spare = batch;
    pthread_cond_broadcast(&writer->changed);
  }
  pthread_mutex_unlock(&writer->lock);
  return NULL;
}

static bool start_thread(sl_writer *writer) {
  writer->has_thread = sl_host_start_thread(&writer->thread, work, writer);
  return writer->has_thread;
}

static void fill_next(sl_writer *writer, sl_batch *batch) {
  writer->filling = batch;
  writer->time_ps = 0;
  batch->next = NULL;
  batch->used = 0;
}

// Writes the batch on the caller's thread. The writer thread, if there is one, must be idle.
static void write_directly(sl_writer *writer) {
  write_batch(writer->dump, writer->by_index, writer->filling);
  fill_next(writer, writer->filling);
}

static void submit_batch(sl_writer *writer) {
  if (!writer->has_thread && !start_thread(writer)) {
    write_directly(writer);
    return;
  }
  pthread_mutex_lock(&writer->lock);
  *(writer->first ? &writer->last->next : &writer->first) = writer->filling;
  writer->last = writer->filling;
  pthread_cond_broadcast(&writer->changed);
  bool may_add = !writer->spare && writer->batch_count < SL_WRITER_MAX_BYTES / sizeof(sl_batch);
  sl_batch *next = may_add ? malloc(sizeof *next) : NULL;
  writer->batch_count += next != NULL;
  if (!next) {
    while (!writer->spare)
      pthread_cond_wait(&writer->changed, &writer->lock);
    next = writer->spare;
    writer->spare = next->next;
  }
  pthread_mutex_unlock(&writer->lock);
  fill_next(writer, next);
}

void sl_writer_use_thread(sl_writer *writer, sl_arena *arena) {
  size_t count = 0;
  for (const sl_signal *signal = writer->dump->signals; signal; signal = signal->next, count++)
    if (sl_signal_words(signal) + 2 > SL_WRITER_BATCH_WORDS)
      return;
  writer->by_index = sl_arena_alloc(arena, count, sizeof(sl_signal *));
  sl_batch *batch = writer->by_index ? malloc(sizeof *batch) : NULL;
  if (!batch)
    return;
  for (sl_signal *signal = writer->dump->signals; signal; signal = signal->next)
    writer->by_index[signal->index] = signal;
  pthread_mutex_init(&writer->lock, NULL);
  pthread_cond_init(&writer->changed, NULL);
  writer->batch_count = 1;
  fill_next(writer, batch);
}

void sl_writer_change(sl_writer *writer, uint64_t time_ps, sl_signal *signal,
                      const uint64_t *value) {
  if (!writer->filling) {
    sl_dump_change(writer->dump, time_ps, signal, value);
    return;
  }
  bool is_small = signal->bytes <= SMALL_BYTES;
  size_t value_words = is_small ? 0 : sl_signal_words(signal);
  if (writer->filling->used + 2 + value_words > SL_WRITER_BATCH_WORDS)
    submit_batch(writer);
  sl_batch *batch = writer->filling;
  uint64_t *word = batch->words + batch->used;
  bool has_new_time = time_ps != writer->time_ps;
  *word++ = (is_small ? *value << 32 : 0) | signal->index << 1 | has_new_time;
  *word = writer->time_ps = time_ps;
  word += has_new_time;
  if (value_words)
    memcpy(word, value, value_words * sizeof *word);
  batch->used = (size_t)(word - batch->words) + value_words;
}

void sl_writer_catch_up(sl_writer *writer) {
  if (!writer->filling)
    return;
  pthread_mutex_lock(&writer->lock);
  while (writer->first)
    pthread_cond_wait(&writer->changed, &writer->lock);
  pthread_mutex_unlock(&writer->lock);
  write_directly(writer);
}

void sl_writer_stop(sl_writer *writer) {
  if (!writer->filling)
    return;
  sl_writer_catch_up(writer);
  if (writer->has_thread) {
    pthread_mutex_lock(&writer->lock);
    writer->stopping = true;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    pthread_join(writer->thread, NULL);
  }
  pthread_cond_destroy(&writer->changed);
  pthread_mutex_destroy(&writer->lock);
  writer->filling->next = writer->spare;
  for (sl_batch *batch = writer->filling, *next; batch; batch = next) {
    next = batch->next;
    free(batch);
  }
  *writer = (sl_writer){.dump = writer->dump};
}
