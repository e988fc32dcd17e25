// Drives a block on its own, with a stimulus or with random traffic. Both count cycles on `clock`,
// and stop at the block's first failure.
#pragma once

#include "models/blocks/stimulus.h"

bool sl_stimulus_play(const sl_stimulus *stimulus, sl_block *block, sl_clock *clock,
                      sl_error *error);

// Shows the last steps of a recording, outputs and all, to two monitors: the RTL's and any of the
// reference model. Both get the same pins, but for `last_rtl_pins` after a mismatch.
void sl_stimulus_show(const sl_stimulus *stimulus, const sl_any_pins *last_rtl_pins,
                      sl_block *sides[2], sl_clock *clock, sl_error *error);

sl_traffic sl_traffic_start(const sl_block_shape *shape, uint64_t seed);

// Sets the inputs on `pins` for the next cycle. The outputs there must be those of the last one.
void sl_traffic_next(sl_traffic *traffic);

// In some cycles this first evaluates the block with the opposite ready input.
bool sl_traffic_play(sl_traffic *traffic, sl_block *block, sl_clock *clock, uint64_t cycles,
                     sl_error *error);

// Moves the clock of a block that runs on its own, and the time of any sl_sim that has the clock.
void sl_clock_move(sl_clock *clock, uint64_t cycle);
