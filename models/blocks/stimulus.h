// A stimulus for one block that can be kept, edited and played again.
//
// A tape cannot break a handshake, whatever the block answers: a request stays high until it is
// granted, and a store or a load that has to wait takes the place of those that the tape offers
// meanwhile. So steps may be cut out freely, and a tape made with one design suits any other.
#pragma once

#include "models/blocks/pins.h"

enum { SL_STIMULUS_MAX_BYTES = 64 << 20 };

typedef struct sl_step {
  uint64_t cycle;   // of a recorded step: its first
  uint32_t repeats; // at least 1
  bool ticks;       // each repeat ends a cycle; if false, the block is only evaluated
  uint64_t pins[];  // only a recorded step has outputs
} sl_step;

// New settings come with a reset that has an edge. A hash may get new ones in any step.
typedef struct sl_stimulus {
  sl_block_shape shape;
  size_t count, capacity, step_bytes;
  unsigned char *bytes;
  bool failed; // a step was left out, for lack of memory or beyond SL_STIMULUS_MAX_BYTES
} sl_stimulus;

sl_stimulus sl_stimulus_start(const sl_block_shape *shape);
void sl_stimulus_free(sl_stimulus *tape);

static inline sl_step *sl_stimulus_at(const sl_stimulus *tape, size_t index) {
  return (sl_step *)(void *)(tape->bytes + index * tape->step_bytes);
}

void sl_stimulus_add(sl_stimulus *tape, const void *pins, uint32_t repeats, bool ticks);

// Adds the steps of another tape, from `first` up to `end`.
void sl_stimulus_append(sl_stimulus *tape, const sl_stimulus *from, size_t first, size_t end);

// The cycles that it spans.
uint64_t sl_stimulus_cycles(const sl_stimulus *tape);

// The bytes of a block's pins that hold its settings.
typedef struct sl_byte_range {
  size_t first, end;
} sl_byte_range;

sl_byte_range sl_settings_of(sl_block_kind kind);

// Whether the step may bring new settings.
bool sl_step_resets(sl_block_kind kind, const sl_step *step);

// Drives a block to the tape's end, counting cycles on `clock`, or until it fails.
bool sl_stimulus_play(const sl_stimulus *tape, sl_block *block, sl_clock *clock, sl_error *error);

// Moves the clock of a block that runs on its own, and the time of the clock's sl_sim if it has
// one.
void sl_clock_move(sl_clock *clock, uint64_t cycle);
