// Runs a block's reference model and its RTL together, and compares them.
#pragma once

#include "models/blocks/descriptor.h"

typedef struct sl_lockstep_tally {
  uint64_t compared; // evaluations
  uint64_t mismatches;
  sl_any_pins rtl_pins; // at the last of those
} sl_lockstep_tally;

// A block that feeds both sides and compares every output at every evaluation. A mismatch fails
// with SL_CHECK_FAILED, the cycle, the instance, the port and both values. It takes over both
// sides even if it returns NULL, as it does if either is NULL or there is no memory.
sl_block *sl_lockstep_create(const sl_block_site *site, sl_block *c, sl_block *rtl,
                             sl_lockstep_tally *tally);
