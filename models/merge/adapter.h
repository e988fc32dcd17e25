// The one adapter between transactions and a merge buffer's pins, whichever block is behind them.
#pragma once

#include "models/merge/merge_stage.h"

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

// Sends a store or a reduction, which ends here when it is acknowledged.
void sl_merge_send_write(sl_merge_stage *stage, sl_payload *write, uint64_t now);

// Ends a write that was sent in `epoch`.
void sl_merge_acknowledge(sl_merge_stage *stage, sl_payload *write, unsigned epoch);

static inline bool sl_merge_has_room(sl_merge_stage *stage, uint64_t now) {
  return stage->is_blocking || sl_queue_has_room(stage->below.requests, 1, now);
}
