// The one adapter between transactions and a merge buffer's pins, whichever block is behind them.
#pragma once

#include "models/merge/writes.h"

// What has become of a request in one cycle.
typedef enum sl_merge_outcome {
  SL_HELD,   // it has yet to get past the buffer
  SL_PASSED, // it has, and is still the caller's
  SL_TAKEN,  // the buffer has all of this store, which has left its queue and ended
} sl_merge_outcome;

// The block's cycle `now`, with the request on its pins. The request may be NULL.
sl_merge_outcome sl_merge_step(sl_merge_stage *stage, sl_payload *request, uint64_t now);

// The same, but the pins are left alone while there is nothing for the block to do.
sl_merge_outcome sl_merge_offer(sl_merge_stage *stage, sl_payload *request, uint64_t now);

// A variant of sl_merge_offer for the usual case: timed transport, and the reference model without
// data, whose entries are whole lines. It is the same code, compiled with that model inlined and
// its pins in registers, and needs a third fewer instructions.
sl_merge_outcome sl_merge_offer_inlined(sl_merge_stage *stage, sl_payload *request, uint64_t now);
