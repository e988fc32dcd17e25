// A cache between two sockets. In timed mode it takes one response and one request (or a few loads)
// a cycle, in order, so a stalled request holds up those behind it. Its latency is that of its
// queues.
#pragma once

#include "models/cache/cache.h"

typedef struct sl_cache_stage {
  alignas(SL_HOST_LINE_BYTES) uint64_t free_tick; // for the next request
  sl_payload *stalled;                            // has left its queue, and waits here
  sl_socket above;
  sl_socket below;
  uint32_t byte_ticks, lookup_ticks; // of a load, if several can go in a cycle; else 0
  uint32_t partial_ticks;            // added by a write to part of a sector
  sl_cache cache;
  sl_transfer_times transfer[2]; // of loads, and of all else
  sl_stall stall;                // the first reason for `stalled`
  uint64_t stalled_since;
  uint64_t latency_ps;      // of the whole link above, for blocking transport
  uint64_t flushed_sectors; // written back for the host
  sl_process process;
} sl_cache_stage;

// `number` is that of the SM or the slice.
void sl_cache_stage_init(sl_cache_stage *stage, sl_chip *chip, sl_clock *clock,
                         const sl_cache_role *role, unsigned number);

// Two of its socket's operations, in debug.c.
void sl_cache_stage_debug(void *context, sl_payload *payload);
void sl_cache_stage_flush(void *context, const sl_flush *flush);
