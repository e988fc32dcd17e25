// Records a run as one FST file on one picosecond time axis, with a GTKWave save file beside it.
//
// Call in this order:
//
//   sl_waves_open                              before the model is built
//   sl_waves_wrap, sl_waves_declare            while it is built
//   sl_waves_start                             once it has all its queues
//   sl_waves_begin_kernel, _end_kernel, _set   while it runs
//   sl_waves_close                             before its sl_sim is freed, however the run ended
//
// The time is always `sim->now_ps`. Recording changes nothing in the model, so an error in writing
// ends only the recording, and sl_waves_close reports it.
#pragma once

#include "tlm/pins.h"
#include "tlm/sim.h"
#include "tlm/util/output_file.h"
#include "tlm/util/warnings.h"

typedef struct sl_waves sl_waves;
typedef struct sl_signal sl_signal;

// What starts the recording. A trigger fires once, inside the window; a failure fires any of them.
typedef enum sl_trigger {
  SL_TRIGGER_NONE,    // record the whole window
  SL_TRIGGER_ADDRESS, // a request for a byte from `first_address` to `last_address`
  SL_TRIGGER_KERNEL,  // the launch of `kernel`; the cycles after count from its end
  SL_TRIGGER_REQUEST, // the request `request_id`
  SL_TRIGGER_FAILURE,
} sl_trigger;

// With only `path` and `period_ps` set, everything is recorded. The strings are copied.
typedef struct sl_waves_options {
  const char *path;   // ends with ".fst"; the save file has ".gtkw" in its place
  uint64_t period_ps; // of the clock that counts the cycles here

  // What the two files may replace; borrowed. NULL is as all zeros. A waveform that may not be
  // written is an error. A save file that may not be replaced is kept, with a note in `warnings`.
  const sl_output_rules *rules;
  sl_warnings *warnings; // borrowed, or NULL
  bool is_unnamed;       // we chose `path`, and not the user

  // A recording that a failed write has cut short is dropped. Otherwise it is kept, unless it would
  // replace an older file.
  bool whole_or_nothing;

  // Changes are formatted and written by a second thread. Not for a process that goes on to fork.
  bool uses_thread;

  uint64_t from_cycle;
  uint64_t to_cycle; // the first that is left out; 0: none

  // Globs, of which one must match a signal's dotted path or a scope above it. None: all signals.
  const char *const *scopes;
  size_t scope_count;

  sl_trigger trigger;
  uint64_t before_cycles, after_cycles;
  uint64_t first_address, last_address; // virtual
  const char *kernel;                   // a glob on the name, or the launch's number

  // Shows one request in a lane of its own. If this is false, a trigger's request is shown.
  bool follows;
  uint64_t request_id;
  uint64_t marker_ps; // if not 0, where the save file marks that request
} sl_waves_options;

// What the finished file holds, for the caller to tell the user.
typedef struct sl_waves_summary {
  bool recorded;                 // false: the run never reached the window, or no trigger fired
  uint64_t from_cycle, to_cycle; // as in the options
  bool history_was_cut;          // the cycles before the trigger did not all fit in memory
  uint64_t followed_steps;       // how often the followed request entered or left a queue
} sl_waves_summary;

// Whether the glob matches a dotted path or a scope above it. `path` is changed, and restored.
bool sl_waves_glob_covers(const char *glob, char *path);

// Sets, for the whole process, what is called if an allocation fails inside libfst, which cannot
// report that. The handler must not return. Without one, the process aborts.
void sl_waves_on_no_memory(void (*handler)(void));

// Starts a draft of the waveform, or returns NULL. The files take their names in sl_waves_close.
sl_waves *sl_waves_open(const sl_waves_options *options, sl_error *error);

// Returns a block that owns `inner` and records its ports as SCOPE.SIDE.PORT at every evaluation.
// `clock` is NULL for a combinational block. The result is `inner` itself if the filters leave none
// of its ports, or if there is no memory, which sl_waves_start then reports. After sl_waves_close
// the block may only be destroyed.
sl_block *sl_waves_wrap(sl_waves *waves, sl_block *inner, const char *scope, const char *side,
                        const sl_port *ports, size_t port_count, const sl_clock *clock);

// Adds a signal at a dotted path, with the names of its values (ending with NULL) or NULL.
// Returns NULL if the filters leave it out, or if there is no memory, as above.
sl_signal *sl_waves_declare(sl_waves *waves, const char *path, uint32_t bits,
                            const char *const *value_names);

// The same for a signal that is drawn as an analogue trace, with a uint32_t for its value.
sl_signal *sl_waves_declare_level(sl_waves *waves, const char *path);

// The same for text that `describe` makes from a value of `bytes`, perhaps on another thread and
// much later. It writes at most SL_LABEL_BYTES. Unless `pulse_ps` is 0, each text lasts that long.
enum { SL_LABEL_BYTES = 256 };
sl_signal *sl_waves_declare_label(sl_waves *waves, const char *path, uint32_t bytes,
                                  void (*describe)(const void *value, char *text),
                                  uint64_t pulse_ps);

// Sets signals at times of its own, which may lie between the model's edges.
typedef struct sl_waves_source {
  void (*begin)(void *context, uint64_t from_ps); // of the window, which the time has reached
  // Makes its changes up to and including `until_ps`, and returns the time of the next. This is
  // called before the processes of an edge run.
  uint64_t (*advance)(void *context, uint64_t until_ps);
  void (*end)(void *context); // of the window
  void *context;
} sl_waves_source;

// A recording has at most one, which is added before the start.
void sl_waves_add_source(sl_waves *waves, sl_waves_source source);

// The source has a change to make at that time.
void sl_waves_wake_source(sl_waves *waves, uint64_t time_ps);

// For the source: sl_waves_set at a time. One before the last change stands for that change's.
void sl_waves_set_at(sl_waves *waves, sl_signal *signal, const void *bytes, uint64_t time_ps);

// After the start: makes the save file show each unit, such as "sm3", that `text` names.
void sl_waves_pin(sl_waves *waves, const char *text);

// Adds a lane and a depth for each queue of `sim`, and sets `sim->alarm` to the window's start.
bool sl_waves_start(sl_waves *waves, sl_sim *sim, sl_error *error);

void sl_waves_begin_kernel(sl_waves *waves, uint64_t number, const char *name);
void sl_waves_end_kernel(sl_waves *waves);

// Whether a change made now may reach the file. While this is false a caller may skip its calls of
// sl_waves_set, but must then set all its signals when it turns true.
bool sl_waves_listens(sl_waves *waves);

// Gives a declared signal, unless it is NULL, the little-endian value at `bytes`.
void sl_waves_set(sl_waves *waves, sl_signal *signal, const void *bytes);

// Finishes both files and frees `waves`, which may be NULL. If `outcome` is SL_CHECK_FAILED, the
// current cycle is marked, and the save file shows the scope that the message names. `outcome` and
// `summary` may be NULL, and `outcome` may be `error`.
bool sl_waves_close(sl_waves *waves, const sl_error *outcome, sl_waves_summary *summary,
                    sl_error *error);
