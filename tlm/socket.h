// Initiator and target sockets: all that one stage knows of another.
//
// From TLM-2.0 come the sockets, one generic payload that returns as its own response, blocking
// transport with a time annotation, and debug transport. Timed transport is not TLM-2.0's
// non-blocking interface: it is cycle-based, over two bounded queues that never block each other.
// Their pushes and pops stand for the four phases of the base protocol:
//
//   BEGIN_REQ   the initiator pushes on `requests`     END_REQ   the target pops it
//   BEGIN_RESP  the target pushes on `responses`       END_RESP  the initiator pops it
//
// A link may post its writes: they end with END_REQ, and the target keeps the payload. There are no
// backward calls, and there is no direct memory interface. bridges/systemc has the real protocol.
#pragma once

#include "tlm/queue.h"

enum sl_flush_part {
  SL_FLUSH_POSTED_WRITES = 1 << 0, // blocking transport sends on those that wait in a buffer
  SL_FLUSH_LINES = 1 << 1,         // the point of coherence writes back and forgets its lines
  SL_FLUSH_TRANSLATIONS = 1 << 2,
};

typedef struct sl_flush {
  unsigned parts; // sl_flush_part
  // Whether the line at a physical address is to go. NULL for all of them.
  bool (*covers)(const void *context, uint64_t address);
  const void *context;
} sl_flush;

// What a target does besides serving its queues. A failure goes to the sl_sim's error.
typedef struct sl_target_ops {
  // Blocking transport: serves `payload` as if it arrived at `*time_ps`, and moves that on to when
  // it would be answered. The payload is the caller's again afterwards, unless the link posts it.
  void (*transport)(void *context, sl_payload *payload, uint64_t *time_ps);
  // Debug transport, for when nothing is under way. It takes no time and is in no counter. A load
  // gets the bytes of the point of coherence, and a store changes every copy on its way. The
  // payload stays the caller's.
  void (*debug)(void *context, sl_payload *payload);
  // For this target alone, when nothing is under way. May be NULL.
  void (*flush)(void *context, const sl_flush *flush);
  // When this target's last work ends, or SL_NEVER if it still holds some. May be NULL.
  uint64_t (*idle_from_ps)(const void *context);
} sl_target_ops;

typedef struct sl_socket {
  sl_queue *requests, *responses; // set by binding; the rest by the component before it
  const sl_target_ops *ops;       // the target's; binding copies these two to the initiator
  void *context;
  const char *name; // of a target: the path that names the link, such as "sm3.l1"
  const sl_process *request_process, *response_process; // which run this end of each queue
  sl_prefetch_fn *prefetch;                             // for what comes to this end, or NULL
  struct sl_socket *next;                               // in `sim->targets`
} sl_socket;

typedef struct sl_link {
  uint32_t request_depth, request_cycles;
  uint32_t response_depth, response_cycles;
} sl_link;

// A socket whose two queues are served by one process. An initiator passes no `ops`.
sl_socket sl_socket_of(const sl_process *process, const sl_target_ops *ops);

// Joins two sockets with the queues NAME.request and NAME.response.
void sl_bind(sl_socket *initiator, sl_socket *target, sl_link link);

static inline void sl_transport(const sl_socket *initiator, sl_payload *payload,
                                uint64_t *time_ps) {
  initiator->ops->transport(initiator->context, payload, time_ps);
}

static inline void sl_debug(const sl_socket *initiator, sl_payload *payload) {
  initiator->ops->debug(initiator->context, payload);
}

// Flushes every target, in the order in which they were bound.
void sl_sim_flush(sl_sim *sim, const sl_flush *flush);

// When the last work of any queue or target ends, or SL_NEVER if one still holds some.
uint64_t sl_sim_idle_from_ps(const sl_sim *sim);
