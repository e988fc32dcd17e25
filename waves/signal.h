// One signal of a recording. Its value is kept as plain words, and becomes text only in the file.
#pragma once

#include "tlm/payload.h"
#include "tlm/util/arena.h"

enum {
  SL_SIGNAL_TEXT_BYTES = 512, // longer text is cut
  SL_LANE_CYCLES = 8,         // how long a lane shows a payload if no other follows
};

typedef enum sl_signal_kind {
  SL_SIGNAL_BITS,  // a little-endian integer
  SL_SIGNAL_TEXT,  // SL_SIGNAL_TEXT_BYTES, with a NUL
  SL_SIGNAL_LANE,  // an sl_lane_value
  SL_SIGNAL_LABEL, // `bytes` of any meaning, which `describe` turns into text
} sl_signal_kind;

typedef enum sl_signal_role {
  SL_SIGNAL_OTHER,
  SL_SIGNAL_COUNT, // read in decimal
  SL_SIGNAL_LEVEL, // the same, and drawn as an analogue trace
  SL_SIGNAL_INPUT,
  SL_SIGNAL_OUTPUT,
} sl_signal_role;

// What a lane says about a payload.
typedef struct sl_lane_value {
  uint64_t address, id;
  uint32_t pc;
  uint16_t sm;
  uint8_t warp, op, space, sectors;
} sl_lane_value;

// The recorder and the dump may run on two threads, so what each uses has its own cache lines.
typedef struct sl_signal {
  sl_signal_kind kind;
  sl_signal_role role;
  uint32_t bits;
  uint32_t bytes;    // of a value
  uint64_t pulse_ps; // if not 0, the signal goes back to 0 or blank this long after each change
  size_t index;      // in the order of declaration

  // Used by the recorder: the last value, and the value where the file or the history starts.
  uint64_t *latest, *initial;
  bool has_latest, has_initial;

  // Used by the dump.
  __attribute__((aligned(64))) uint64_t pulse_end_ps; // 0 while no pulse is under way
  uint32_t handle;

  // Used by the focus.
  struct sl_unit *unit;
  uint64_t stretch;
  uint32_t writes_in_stretch, others_in_stretch;

  const char *path;
  const char *name; // the last part of the path
  const char *const *value_names;
  void (*describe)(const void *value, char *text);
  const char *consumer; // of a lane: the path of the process that pops its queue
  struct sl_signal *next;
} sl_signal;

static inline size_t sl_signal_words(const sl_signal *signal) {
  return sl_divide_up(signal->bytes, sizeof(uint64_t));
}

// The length of the path without the name and its dot.
static inline size_t sl_signal_scope_length(const sl_signal *signal) {
  return signal->name == signal->path ? 0 : (size_t)(signal->name - signal->path) - 1;
}
