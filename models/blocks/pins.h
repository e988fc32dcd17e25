// Pins of whichever block, for code that goes by the table of ports.
#pragma once

#include "models/blocks/arbiter/ports.h"
#include "models/blocks/hash/ports.h"
#include "models/blocks/merge/ports.h"

typedef union sl_any_pins {
  sl_merge_pins merge;
  sl_hash_pins hash;
  sl_arbiter_pins arbiter;
} sl_any_pins;

static inline bool sl_pins_in_reset(sl_block_kind kind, const void *pins) {
  return (kind == SL_MERGE_BUFFER && !((const sl_merge_pins *)pins)->rst_ni) ||
         (kind == SL_BANK_ARBITER && !((const sl_arbiter_pins *)pins)->rst_ni);
}

// The `idle_o` of a clocked block.
static inline bool sl_pins_idle(sl_block_kind kind, const void *pins) {
  return kind == SL_MERGE_BUFFER ? ((const sl_merge_pins *)pins)->idle_o
                                 : ((const sl_arbiter_pins *)pins)->idle_o;
}

// Finds the first port of that direction whose value differs between two sets of pins. The data
// out of a merge buffer counts only if the shape carries data.
bool sl_pins_differ(const sl_block_shape *shape, sl_direction direction, const void *a,
                    const void *b, sl_port *port);

// Adds a port's value to the message: in hexadecimal if it is a set or has more than 32 bits.
void sl_append_port_value(sl_error *error, const sl_port *port, const void *pins);
