// Seeded random stimulus for a block on its own.
//
// It keeps every rule that a block may assume. Traffic comes in spells of differing character, from
// silence to saturation, with back-pressure; now and then a reset brings new settings.
#pragma once

#include "models/blocks/pins.h"

// What the stimulus has met so far.
typedef struct sl_driver_counts {
  uint64_t cycles, idle_cycles, resets;
  uint64_t served;    // stores accepted, requests granted or addresses mapped
  uint64_t stalled;   // cycles in which a store, a load or a request had to wait
  uint64_t merged;    // stores that joined an entry
  uint64_t penalised; // grants with a penalty
} sl_driver_counts;

typedef struct sl_driver {
  sl_any_pins pins;
  sl_driver_counts counts;
  sl_block_shape shape;
  bool keeps_settings;     // only the first cycle is a reset
  const sl_hash_pins *map; // if set, the only settings that a hash gets
  uint64_t random;
  uint32_t spell_cycles; // that are left
  // The spell: chances in 256 for each cycle, and where its addresses lie.
  uint32_t request_chance, ready_chance, load_chance, split_chance, fence_chance;
  uint32_t address_count;
  uint64_t address_base, address_step;
} sl_driver;

sl_driver sl_driver_start(const sl_block_shape *shape, uint64_t seed);

// Sets the inputs on `pins` for the next cycle. The outputs there must be those of the last one.
void sl_driver_next(sl_driver *stimulus);

// Drives a block for so many cycles, counting them on `clock`, or until it fails. In some cycles
// it first evaluates the block with the opposite ready input.
bool sl_driver_run(sl_driver *stimulus, sl_block *block, sl_clock *clock, uint64_t cycles,
                   sl_error *error);
