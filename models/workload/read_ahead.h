// Reads any workload ahead of its user, as the workers' background job.
//
// Commands, blocks, warnings and errors come out as the source would have given them, in the same
// order, so no result depends on the thread. It reads on across launches, and rests while
// SL_READ_AHEAD_BYTES are waiting, or one block that is larger.
#pragma once

#include "models/workload/workload.h"
#include "tlm/util/workers.h"

enum { SL_READ_AHEAD_BYTES = 4 << 20 };

// Takes over `source`, and returns what stands for it: itself, if no thread is to be had.
// `should_stop` may be NULL. It is asked on the user's thread during long waits, which it can end
// with SL_INTERRUPTED. The workers outlive the result, and serve one such workload at a time.
sl_workload *sl_read_ahead(sl_workload *source, sl_workers *workers, bool (*should_stop)(void));
