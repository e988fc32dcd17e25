// What a block's tests are written with: directed stimulus, random traffic and cover points.
// bridges/testbench/driver.h drives a block with them.
#pragma once

#include "models/blocks/descriptor.h"

enum { SL_STIMULUS_MAX_BYTES = 64 << 20, SL_MAX_COVER_POINTS = 24 };

typedef struct sl_step {
  uint64_t cycle;   // of a recorded step: its first
  uint32_t repeats; // at least 1
  bool ticks;       // each repeat ends a cycle; if false, the block is only evaluated
  uint64_t pins[];  // only a recorded step has outputs
} sl_step;

// A list of steps, which can be kept, edited and played again. It cannot break a handshake,
// whatever the block answers, since the driver holds each request until it is served. So steps may
// be cut out freely, and a stimulus made with one design suits any other.
//
// A clocked block gets new settings only in a reset that has an edge; any other in any step.
typedef struct sl_stimulus {
  sl_block_shape shape;
  const void *fixed_settings; // pins with the only settings that a scenario may use, or NULL
  size_t count, capacity, step_bytes;
  unsigned char *bytes;
  bool failed; // a step was left out, for lack of memory or beyond SL_STIMULUS_MAX_BYTES
} sl_stimulus;

sl_stimulus sl_stimulus_start(const sl_block_shape *shape);
void sl_stimulus_free(sl_stimulus *stimulus);
void sl_stimulus_add(sl_stimulus *stimulus, const void *pins, uint32_t repeats, bool ticks);

// Gives the stimulus one more of its block's optional ports, which is 0 in the steps so far.
void sl_stimulus_add_port(sl_stimulus *stimulus, unsigned optional_port);

// Adds the steps of another stimulus, from `first` up to `end`.
void sl_stimulus_append(sl_stimulus *stimulus, const sl_stimulus *from, size_t first, size_t end);

// The cycles that it spans.
uint64_t sl_stimulus_cycles(const sl_stimulus *stimulus);

static inline sl_step *sl_stimulus_at(const sl_stimulus *stimulus, size_t index) {
  return (sl_step *)(void *)(stimulus->bytes + index * stimulus->step_bytes);
}

static inline bool sl_step_may_set_settings(const sl_block_shape *shape, const sl_step *step) {
  return !sl_is_clocked(shape) || (step->ticks && sl_pins_in_reset(shape, step->pins));
}

// Seeded random traffic, which keeps every rule that a block may assume. It comes in phases of
// differing character, from silence to saturation; now and then a reset brings new settings.
typedef struct sl_traffic {
  sl_any_pins pins;
  sl_block_shape shape;
  bool keeps_settings;        // only the first cycle is a reset
  const void *fixed_settings; // as in sl_stimulus
  uint64_t cycles, resets;    // so far
  uint64_t random;
  uint32_t phase_cycles; // that are left
  // The phase's chances in 256 for each cycle: of a request, of a ready, and of rarer events.
  uint32_t request_chance, ready_chance, seldom_chances[2], rare_chance;
  uint32_t address_count;
  uint64_t address_base, address_stride; // the stride is in lines, and 0 before it is first drawn
} sl_traffic;

static inline uint64_t sl_draw(sl_traffic *traffic) {
  return sl_mix(traffic->random++);
}

static inline uint32_t sl_draw_below(sl_traffic *traffic, uint64_t limit) {
  return (uint32_t)(sl_draw(traffic) % limit);
}

static inline bool sl_chance(sl_traffic *traffic, uint32_t in_256) {
  return in_256 && sl_draw_below(traffic, 256) < in_256;
}

#define SL_PICK(traffic, ...)                                                                      \
  ((const uint32_t[]){__VA_ARGS__}[sl_draw_below(traffic, SL_COUNT(((uint32_t[]){__VA_ARGS__})))])

// Random bits, each set with a chance of 2 to the power of minus `halvings`.
uint64_t sl_draw_sparse(sl_traffic *traffic, uint32_t halvings);

// One of the phase's addresses, which differ in a few neighbouring bits anywhere in the word.
uint64_t sl_draw_address(sl_traffic *traffic, uint64_t line_bytes);

// Directed stimulus for a corner that random traffic reaches too seldom.
typedef struct sl_scenario {
  const char *name; // NULL ends a list
  void (*write)(sl_stimulus *empty);
} sl_scenario;

// A list of cover points is a macro that calls X(name, condition) for each. These are the Xs.
#define SL_COVER_NAME(name, condition) name,
#define SL_COVER_COUNT(name, condition) *counts++ += (condition) != 0;

typedef struct sl_stimulus_rules {
  const sl_scenario *scenarios;
  // Sets the inputs on `traffic->pins` for the next cycle. The outputs are those of the last one.
  void (*randomise)(sl_traffic *traffic, bool reset);
  const char *cover_points[SL_MAX_COVER_POINTS + 1];
  // Counts the cover points that one cycle hits.
  void (*cover)(const sl_block_shape *shape, const void *pins, uint64_t *counts);

  // The rest may be left out.
  // Keeps the handshakes: what had to wait in the `last` cycle takes the place of what `pins`
  // offer. It also fills in the SL_PORT_FED_BACK inputs, if they are all 0. Before the first step
  // of a combinational block, `last` is all 0.
  void (*hold_requests)(const sl_block_shape *shape, void *pins, const void *last);
  // Fails with a bare cause unless the inputs are ones that a block may assume.
  bool (*check_inputs)(const sl_block_shape *shape, const void *pins, sl_error *error);
  // For shrinking: makes a step do the most in each cycle if it is repeated. False if it cannot.
  bool (*intensify)(void *pins);
} sl_stimulus_rules;

static inline bool sl_inputs_are_valid(const sl_block_shape *shape, const void *pins,
                                       sl_error *error) {
  const sl_stimulus_rules *rules = sl_descriptor_of(shape)->stimulus;
  return !rules->check_inputs || rules->check_inputs(shape, pins, error);
}
