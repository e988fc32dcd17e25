// The merge stage's record of each write, from the store that starts it to its acknowledgement.
#pragma once

#include "models/merge/merge_stage.h"
#include "tlm/util/vectors.h"

// Keeps the store that has allocated the entry for `address`.
void sl_merge_keep_store(sl_merge_stage *stage, sl_payload *store, uint64_t address);

// Takes that store back, to become the entry's write; or makes a payload if there is none.
sl_payload *sl_merge_take_store(sl_merge_stage *stage, uint64_t address);

// Sends a store or a reduction, which ends here when it is acknowledged.
void sl_merge_send_write(sl_merge_stage *stage, sl_payload *write, uint64_t now);

// Ends a write that was sent in `epoch`.
void sl_merge_acknowledge(sl_merge_stage *stage, sl_payload *write, unsigned epoch);

// Whether an earlier write of the store's line is still on its way out of the SM: in the entry for
// `address`, or among the last that were noted as sent. If a write takes its bytes from L1 only as
// it leaves, the store cannot overwrite them and needs a line of its own. That is a hypothesis, and
// changes only what is counted.
bool sl_merge_finds_line_busy(const sl_merge_stage *stage, const sl_payload *store,
                              uint64_t address);
void sl_merge_note_sent(sl_merge_stage *stage, const sl_payload *write);
