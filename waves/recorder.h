// The inside of sl_waves: decides for each change whether it is forgotten, kept as history, or
// written.
#pragma once

#include "tlm/queue.h"
#include "waves/history.h"
#include "waves/waves.h"
#include "waves/writer.h"

// The monitor of one queue; see lanes.h.
typedef struct sl_lane {
  sl_observer observer;
  sl_waves *waves;
  sl_queue *queue;
  sl_signal *popped, *depth; // NULL if filtered out
  struct sl_lane *next;
} sl_lane;

struct sl_waves {
  sl_arena arena;
  sl_waves_options options;
  sl_output_file fst_output;
  sl_output save_output;
  const char *absolute_stem; // of both files' paths
  bool *scope_matched;       // for each glob
  sl_dump dump;              // the writer thread's; call sl_writer_catch_up before using it
  char padding[64];          // keeps what the two threads write in different cache lines
  sl_writer writer;
  sl_sim *sim; // NULL until the start
  sl_signal *last_signal;
  sl_signal *kernel, *request, *failure; // the lanes of the scope "run"
  sl_lane *lanes;

  uint64_t from_ps, to_ps; // the window that is recorded; both 0 until the start
  bool is_awake;           // the time has reached `from_ps`
  bool is_armed;           // the trigger has yet to fire, so changes go to the history
  bool in_trigger_kernel;
  sl_history history;
  bool history_was_cut;
  uint64_t before_ps;
  uint64_t trigger_ps; // or SL_NEVER

  sl_waves_source source; // all zeros once it has ended
  bool source_has_begun;
  uint64_t latest_ps; // of any change

  uint64_t followed_steps, first_step_ps, last_step_ps;
};

// Adds a copy of `like` at a path. NULL if the filters leave it out or there is no memory.
sl_signal *sl_recorder_add(sl_waves *waves, const char *path, const sl_signal *like);

// The time of a cycle, counted from `from_ps`, or SL_NEVER if that overflows.
uint64_t sl_recorder_time_ps(const sl_waves *waves, uint64_t from_ps, uint64_t cycles);

// The part of sl_waves_listens that is cheap enough for every call of a block.
static inline bool sl_recorder_in_window(const sl_waves *waves) {
  return waves->to_ps && waves->sim->now_ps >= waves->from_ps && waves->sim->now_ps < waves->to_ps;
}

// On its first call inside the window, attaches to the queues and notes their depths.
void sl_recorder_wake(sl_waves *waves);

// Wakes the recorder, brings the source up to the present, and sets the alarm for its next change.
// The context is the sl_waves.
void sl_recorder_catch_up(void *context);

// Sets the value that a signal has before the window.
void sl_recorder_preset(sl_signal *signal, const void *bytes);

// Like sl_waves_set, for a caller that has checked sl_waves_listens.
void sl_recorder_change(sl_waves *waves, sl_signal *signal, const void *bytes);

// Fires the trigger: writes the history, and from now on each change.
void sl_recorder_fire(sl_waves *waves);

// Ends the window `after_cycles` after the current cycle.
void sl_recorder_count_down(sl_waves *waves);
