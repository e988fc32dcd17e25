// What the files of the merge stage share.
#pragma once

#include "models/merge/merge_stage.h"

// The stage is compiled once for each way of running. All of them behave alike.
typedef struct sl_merge_way {
  bool blocking; // transport, in place of queues
  bool plain;    // the block is the C twin, without data, and an entry is a line: it is inlined
} sl_merge_way;

// What has become of a request in one cycle.
typedef enum sl_merge_outcome {
  SL_HELD,   // it has yet to get past the buffer
  SL_PASSED, // it has
  SL_OPENED, // it has, and is to be kept as its entry's opener
} sl_merge_outcome;

static inline bool sl_merge_is_store(const sl_payload *request) {
  return request->op == SL_OP_STORE || request->op == SL_OP_WRITE_BACK;
}

static inline bool sl_merge_has_room(sl_merge_stage *stage, sl_merge_way how, uint64_t now) {
  return how.blocking || sl_queue_has_room(stage->below.requests, 1, now);
}

// The buffer's cycle `now`, with the request on its pins. The request may be NULL.
sl_merge_outcome sl_merge_step(sl_merge_stage *stage, sl_merge_way how, sl_payload *request,
                               uint64_t now);

// The same, but the pins are left alone while there is nothing for the buffer to do.
sl_merge_outcome sl_merge_offer(sl_merge_stage *stage, sl_merge_way how, sl_payload *request,
                                uint64_t now);

// Keeps the store that has opened the entry at `address`.
void sl_merge_keep_opener(sl_merge_stage *stage, sl_payload *store, uint64_t address);

// Sends the write that is on the pins.
void sl_merge_send_entry(sl_merge_stage *stage, sl_merge_way how, const sl_merge_pins *pins,
                         uint64_t now);

// Sends a store or a reduction, which ends here when it is acknowledged.
void sl_merge_send_write(sl_merge_stage *stage, sl_merge_way how, sl_payload *write, uint64_t now);
void sl_merge_acknowledge(sl_merge_stage *stage, sl_payload *write);
