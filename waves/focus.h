// Chooses what the save file shows: the busiest stretch of SL_STRETCH_CYCLES, and one unit of each
// kind.
//
// A unit is a top scope such as "sm3", and its kind is that name without the number. A stretch
// scores for each lane, output and one-bit signal that moves in the busiest unit of each kind.
// Writes count extra, and only a signal's first changes count fully, so that variety beats one
// saturated link.
#pragma once

#include "waves/signal.h"

enum { SL_STRETCH_CYCLES = 24 };

typedef struct sl_unit {
  const char *name;
  size_t kind_length;
  struct sl_unit *first_of_kind; // holds `leader`, `shown` and `is_pinned` for the kind
  struct sl_unit *next;
  uint64_t stretch, score; // the last stretch in which it scored, and its score there

  struct sl_unit *leader; // the busiest unit in the last stretch in which the kind scored
  struct sl_unit *shown;
  bool is_pinned;
} sl_unit;

typedef struct sl_focus {
  sl_unit *units;
  uint64_t stretch_ps;
  uint64_t stretch, score; // the current one
  uint64_t best_stretch, best_score;
} sl_focus;

// Gives each signal its unit. Sets `arena->failed` if there is no memory.
void sl_focus_init(sl_focus *focus, sl_signal *signals, uint64_t period_ps, sl_arena *arena);

void sl_focus_count(sl_focus *focus, uint64_t time_ps, sl_signal *signal, const uint64_t *value);

// Shows each unit that `text` names, such as the "sm3" of "sm3.merge", whatever the scores are.
void sl_focus_pin(sl_focus *focus, const char *text);

// Settles the units to show: those of the best stretch, or else those that were busy last. A unit
// that a shown lane leads to is shown too, as a slice's DRAM controller is.
void sl_focus_finish(sl_focus *focus, const sl_signal *signals, bool shows_best);

static inline bool sl_focus_shows(const sl_signal *signal) {
  return signal->unit->first_of_kind->shown == signal->unit;
}
