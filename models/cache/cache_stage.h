// A cache between two sockets. In timed mode it takes one response and one request a cycle, in
// order, so a refused request holds up those behind it. Its latency is that of its queues.
#pragma once

#include "models/cache/cache.h"

typedef struct sl_cache_stage {
  alignas(SL_HOST_LINE_BYTES) uint64_t busy_until;
  sl_payload *refused; // has left its queue, and waits here
  sl_socket above;
  sl_socket below;
  sl_cache cache;
  sl_transfer_times transfer;
  sl_refusal refusal; // the first reason for `refused`
  uint64_t refused_since;
  uint64_t latency_ps; // of the whole link above, for blocking transport
  sl_process process;
} sl_cache_stage;

// `number` is that of the SM or the slice.
void sl_cache_stage_init(sl_cache_stage *stage, sl_chip *chip, bool is_l2, unsigned number);
