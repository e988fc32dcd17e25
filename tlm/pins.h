// A block defined by its pins. One table of functions serves a C reference model, a Verilated
// module, and whatever wraps either to compare, check or record it.
//
// The pins are a plain struct that the caller owns. For each cycle it sets the inputs, calls
// sl_block_evaluate (again whenever it changes an input), reads the outputs, and calls
// sl_block_tick for the rising edge. Outputs mean nothing after a tick until the next evaluation.
// A block is made in its reset state. A clocked block's `idle_o` promises that with these inputs a
// tick would change nothing, so the caller may leave out such cycles. A combinational block is
// never ticked.
#pragma once

#include "tlm/util/error.h"

#include <stddef.h>

typedef enum sl_direction { SL_INPUT, SL_OUTPUT } sl_direction;

// One port: a little-endian integer, or array of them, in the pins. Bits above `bits` are 0.
typedef struct sl_port {
  const char *name;
  sl_direction direction;
  uint32_t offset; // in the pins, in bytes
  uint32_t bits;
  const char *const *value_names; // of an enumeration, ending with NULL; or NULL
} sl_port;

typedef struct sl_block sl_block;

// A short cut for cycles in which nothing but a block's timers would change.
typedef struct sl_block_timers {
  // After an evaluation: how many such cycles there are with these inputs, counting this one.
  uint32_t (*quiet_cycles)(sl_block *block, const void *pins);
  // Takes the place of up to that many evaluations and ticks.
  void (*skip)(sl_block *block, uint32_t cycles);
} sl_block_timers;

typedef struct sl_block_ops {
  bool (*evaluate)(sl_block *block, void *pins, sl_error *error);
  // The inputs are those of the last evaluation.
  bool (*tick)(sl_block *block, void *pins, sl_error *error);
  void (*destroy)(sl_block *block);
  const sl_block_timers *timers; // NULL for a block that has to see every cycle
} sl_block_ops;

// The start of every implementation's own struct.
struct sl_block {
  const sl_block_ops *ops;
};

static inline bool sl_block_evaluate(sl_block *block, void *pins, sl_error *error) {
  return block->ops->evaluate(block, pins, error);
}

static inline bool sl_block_tick(sl_block *block, void *pins, sl_error *error) {
  return block->ops->tick(block, pins, error);
}

static inline uint32_t sl_block_quiet_cycles(sl_block *block, const void *pins) {
  return block->ops->timers ? block->ops->timers->quiet_cycles(block, pins) : 0;
}

static inline void sl_block_destroy(sl_block *block) {
  if (block)
    block->ops->destroy(block);
}
