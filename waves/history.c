#include "waves/history.h"

#include "tlm/sim.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 2, FIRST_WORDS = 4096 };

typedef union signal_word {
  sl_signal *signal;
  uint64_t word;
} signal_word;

static uint64_t *word_at(const sl_history *history, size_t offset) {
  return &history->buffer[(history->head + offset) & (history->capacity - 1)];
}

static bool grow(sl_history *history) {
  size_t capacity = sl_max(2 * history->capacity, FIRST_WORDS);
  if (capacity > SL_HISTORY_MAX_BYTES / sizeof(uint64_t))
    return false;
  uint64_t *buffer = realloc(history->buffer, capacity * sizeof *buffer);
  if (!buffer)
    return false;
  memcpy(buffer + history->capacity, buffer, history->head * sizeof *buffer); // the wrapped part
  history->buffer = buffer;
  history->capacity = capacity;
  return true;
}

sl_signal *sl_history_drop(sl_history *history, uint64_t limit_ps, uint64_t *time_ps) {
  if (!history->used || *word_at(history, 0) >= limit_ps)
    return NULL;
  *time_ps = *word_at(history, 0);
  sl_signal *signal = (signal_word){.word = *word_at(history, 1)}.signal;
  size_t words = sl_signal_words(signal);
  for (size_t i = 0; i < words; i++)
    signal->initial[i] = *word_at(history, HEADER_WORDS + i);
  signal->has_initial = true;
  history->head = (history->head + HEADER_WORDS + words) & (history->capacity - 1);
  history->used -= HEADER_WORDS + words;
  return signal;
}

void sl_history_add(sl_history *history, uint64_t time_ps, sl_signal *signal) {
  size_t words = sl_signal_words(signal);
  while (history->used + HEADER_WORDS + words > history->capacity && !grow(history)) {
    uint64_t dropped_ps = time_ps;
    bool made_room = sl_history_drop(history, SL_NEVER, &dropped_ps);
    history->whole_from_ps = dropped_ps + 1;
    if (!made_room) {
      memcpy(signal->initial, signal->latest, signal->bytes);
      signal->has_initial = true;
      return;
    }
  }
  *word_at(history, history->used++) = time_ps;
  *word_at(history, history->used++) = (signal_word){.signal = signal}.word;
  for (size_t i = 0; i < words; i++)
    *word_at(history, history->used++) = signal->latest[i];
}

void sl_history_free(sl_history *history) {
  free(history->buffer);
  *history = (sl_history){0};
}
