// The latest changes, kept in memory until a trigger says that they are wanted.
//
// A change that is dropped becomes its signal's initial value, so the initial values and the
// history together always give every signal's value.
#pragma once

#include "waves/signal.h"

enum { SL_HISTORY_MAX_BYTES = 64 << 20 };

// Zeroed, it is empty.
typedef struct sl_history {
  uint64_t *buffer;            // circular; each change is a time, a signal and a value
  size_t capacity, head, used; // in words; the capacity is a power of two
  uint64_t whole_from_ps;      // changes before this were dropped for lack of room
} sl_history;

// Adds the signal's latest value.
void sl_history_add(sl_history *history, uint64_t time_ps, sl_signal *signal);

// Drops the oldest change if it is from before `limit_ps`, and returns its signal; or else NULL.
sl_signal *sl_history_drop(sl_history *history, uint64_t limit_ps, uint64_t *time_ps);

void sl_history_free(sl_history *history);
