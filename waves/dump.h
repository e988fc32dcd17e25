// Writes changes to the FST file. It turns lane values and labels into text, returns each pulsed
// signal (a clock or a lane) to rest when its pulse ends, and updates run.cycle.
#pragma once

#include "waves/focus.h"
#include "waves/fst_file.h"

typedef struct sl_pulse {
  uint64_t end_ps; // stale if the signal has changed again since
  sl_signal *signal;
} sl_pulse;

typedef struct sl_dump {
  sl_fst_file file;
  sl_focus focus;
  sl_signal *signals;
  sl_signal *cycle;
  uint64_t period_ps;
  uint64_t next_cycle_ps;
  sl_pulse *pulses; // a heap, the earliest first
  size_t pulse_count;
  bool has_begun;
  uint64_t begin_ps;
} sl_dump;

// Needs the open file, the signals and the period.
bool sl_dump_declare(sl_dump *dump, sl_arena *arena, sl_error *error);

// Starts the time axis, with every signal at its initial value.
void sl_dump_begin(sl_dump *dump, uint64_t time_ps);

void sl_dump_change(sl_dump *dump, uint64_t time_ps, sl_signal *signal, const uint64_t *value);
void sl_dump_end(sl_dump *dump, uint64_t time_ps);

sl_lane_value sl_lane_value_of(const sl_payload *payload);

// Writes "PLACE store 0x7f00a080 0011 sm3 w7 pc 0x1a0 #12". `place` may be at most half as long as
// `text`. There is no "?COLOUR?" in front, since GTKWave would show that in the value column.
void sl_lane_describe(const sl_lane_value *value, const char *place,
                      char text[SL_SIGNAL_TEXT_BYTES]);
