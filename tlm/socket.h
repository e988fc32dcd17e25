// Initiator and target sockets, after TLM-2.0.
//
// Timed transport has the four phases of the base protocol, on two queues that never block each
// other:
//
//   BEGIN_REQ   the initiator pushes on `requests`     END_REQ   the target pops it
//   BEGIN_RESP  the target pushes on `responses`       END_RESP  the initiator pops it
//
// A link may post its writes: they end with END_REQ, and the target keeps the payload.
//
// Blocking transport is one call that does the whole transaction and adds up its delay.
#pragma once

#include "tlm/queue.h"

// Serves `payload` as if it arrived at `*time_ps`, and moves that on to when it would be answered.
// The payload is the caller's again afterwards, unless the link posts it: then the target keeps it.
typedef void sl_transport_fn(void *context, sl_payload *payload, uint64_t *time_ps);

typedef struct sl_socket {
  sl_queue *requests, *responses; // set by binding; the rest by the component before it
  sl_transport_fn *transport;     // the target's; binding copies it to the initiator
  void *context;
  const char *name; // of a target: the path that names the link, such as "sm3.l1"
  const sl_process *request_process, *response_process; // which run this end of each queue
} sl_socket;

typedef struct sl_link {
  uint32_t request_depth, request_cycles;
  uint32_t response_depth, response_cycles;
} sl_link;

// A socket whose two queues are served by one process. An initiator passes no `transport`.
sl_socket sl_socket_of(const sl_process *process, sl_transport_fn *transport);

// Joins two sockets with the queues NAME.request and NAME.response.
void sl_bind(sl_socket *initiator, sl_socket *target, sl_link link);

static inline void sl_transport(const sl_socket *initiator, sl_payload *payload,
                                uint64_t *time_ps) {
  initiator->transport(initiator->context, payload, time_ps);
}
