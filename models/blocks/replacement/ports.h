// The ports of rtl/replacement_policy.sv and its reference model: which line leaves a set.
//
// The block is combinational. The cache keeps each set's state beside its tags, hands it in with an
// event, and stores what comes out. What the bits mean is up to the design; they start as zeros.
#pragma once

#include "models/blocks/ports.h"

enum { SL_REPLACEMENT_WAYS }; // its parameter
enum { SL_REPLACEMENT_MAX_WAYS = 64, SL_REPLACEMENT_STATE_WORDS = 16 };

// The values of `policy_i`.
typedef enum sl_replacement_choice {
  SL_REPLACE_LRU,
  SL_REPLACE_FIFO,
  SL_REPLACE_RANDOM,
  SL_REPLACE_THREE_AGE,
  SL_REPLACE_CHOICES,
} sl_replacement_choice;

// The values of `event_i`. All but the last happen to `way_i`.
typedef enum sl_replacement_event {
  SL_EVENT_USE,      // a request has found the line's tag, and is no read hit
  SL_EVENT_READ_HIT, // a load has found some of its sectors
  SL_EVENT_INSERT,   // the way gets a new line, in the place of any that it held
  SL_EVENT_CLEAN,    // the line is written back
  SL_EVENT_REMOVE,   // the way is emptied
  SL_EVENT_EVICT,    // the cache asks for a victim; some way is evictable
  SL_REPLACEMENT_EVENTS,
} sl_replacement_event;

typedef uint64_t sl_replacement_state[SL_REPLACEMENT_STATE_WORDS];

// clang-format off
#define SL_REPLACEMENT_PORTS(X) \
  X(uint8_t, policy_i, 4, SL_PORT_SETTING, .value_names = policy_names) \
  X(uint8_t, event_i, 3, SL_PORT_IN, .value_names = event_names) \
  X(uint8_t, way_i, 8, SL_PORT_IN) /* 0 for an eviction */ \
  X(uint8_t, random_way_i, 8, SL_PORT_IN) /* drawn anew after each eviction */ \
  /* The ways that held a line before the event; and of those, the ones that wait for no fill, */ \
  /* and the dirty ones. A line that is inserted or removed is in neither. */ \
  X(uint64_t, valid_i, shape->parameters[SL_REPLACEMENT_WAYS], SL_PORT_FED_BACK | SL_PORT_HEX) \
  X(uint64_t, evictable_i, shape->parameters[SL_REPLACEMENT_WAYS], SL_PORT_IN | SL_PORT_HEX) \
  X(uint64_t, dirty_i, shape->parameters[SL_REPLACEMENT_WAYS], SL_PORT_IN | SL_PORT_HEX) \
  X(sl_replacement_state, state_i, 64 * SL_REPLACEMENT_STATE_WORDS, SL_PORT_FED_BACK) \
  /* The way that leaves; or, with `clean_o` at an insertion, one to write back and keep. Else 0. */ \
  X(uint8_t, victim_o, 8, SL_PORT_OUT) \
  X(uint8_t, clean_o, 1, SL_PORT_OUT) \
  X(sl_replacement_state, state_o, 64 * SL_REPLACEMENT_STATE_WORDS, SL_PORT_OUT)
// clang-format on

SL_DEFINE_PINS(sl_replacement_pins, SL_REPLACEMENT_PORTS);

// The ways that hold a line after the event on the pins.
static inline uint64_t sl_replacement_valid_after(const sl_replacement_pins *pins) {
  uint64_t own = UINT64_C(1) << pins->way_i;
  return pins->event_i == SL_EVENT_INSERT   ? pins->valid_i | own
         : pins->event_i == SL_EVENT_REMOVE ? pins->valid_i & ~own
                                            : pins->valid_i;
}

sl_block *sl_replacement_policy_create(const sl_block_shape *shape);
