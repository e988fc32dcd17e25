// An N x M switch, with a bank arbiter in front of each output. The crossbar is one.
//
// An input sorts its requests into a virtual output queue for each output, so that one busy output
// does not hold up the others, and each output's arbiter picks among the inputs. Responses travel
// apart; those that meet at an input are taken in the order of their outputs. Data takes time at
// both ends, and the wires in between never block. Every input is equally far from every output.
//
// Inputs and outputs may lie in different partitions, so they meet only by mail. A request reaches
// its arbiter at once, and the latency on the way there is that of the link behind the output.
// Responses come back with `return_cycles`, and so do credits: an input spends one on each cycle
// that a request takes at its port, and gets them back for the grant. So the buffers hold fewer
// stores than loads. An input also keeps a place for each response in its queue.
#pragma once

#include "models/blocks/arbiter/ports.h"
#include "models/gpu/chip.h"

// Where a request goes, and what it costs to find that out.
typedef struct sl_routing {
  uint64_t address; // that the request has beyond the switch
  uint32_t output;
  uint32_t wait_cycles; // for which the input is blocked first
} sl_routing;

// What stands in front of an input and routes its requests.
typedef struct sl_router_ops {
  sl_routing (*route)(void *router, sl_payload *request);
  sl_routing (*look_up)(void *router, uint64_t address); // the same for debug transport
  void (*flush)(void *router, const sl_flush *flush);    // may be NULL
} sl_router_ops;

typedef struct sl_switch_config {
  uint32_t inputs, outputs;
  uint32_t latency_cycles; // each way, for blocking transport
  uint32_t return_cycles;  // from an output to an input's queue; at least 1
  uint32_t
      queue_depth; // requests of one input that can wait for a grant, while it sends at full rate
  uint32_t request_bytes_per_cycle, response_bytes_per_cycle; // at an input
  uint32_t output_bytes_per_cycle;                            // of responses
  sl_arbiter_config arbiter;
  const sl_router_ops *router;
  bool translates; // the router changes addresses, so responses get their virtual ones back
} sl_switch_config;

typedef struct sl_switch sl_switch;

typedef struct sl_switch_input {
  alignas(SL_HOST_LINE_BYTES) sl_switch *owner;
  uint64_t free_tick;      // for the next request
  uint64_t received_bytes; // the cycle until which responses keep it busy, times its data rate
  uint16_t number;
  int16_t credits; // the last request may have overdrawn them
  uint32_t unanswered;
  sl_outbox **to_outputs;
  bool is_routed; // the first request has been, as follows, and waits for the router
  sl_routing routing;
  void *router;
  sl_socket socket;
  sl_process sender;
} sl_switch_input;

typedef struct sl_switch_output {
  alignas(SL_HOST_LINE_BYTES) sl_switch *owner;
  sl_block *arbiter;
  sl_payload_list *waiting; // for each input; `next.ready_cycle` is the arrival
  uint64_t free_tick;       // for the next response
  sl_outbox **to_inputs;
  sl_arbiter_counters counters;
  uint64_t sectors; // that it has passed on
  sl_socket socket;
  sl_arbiter_pins pins;
  sl_process granter, responder;
} sl_switch_output;

struct sl_switch {
  sl_switch_input *inputs;
  sl_switch_output *outputs;
  sl_transfer_times request_times, response_times;
  sl_switch_config config;
  int16_t credits;                // that an input starts with
  sl_mail_kind requests, returns; // the latter has a response, or NULL for `from` credits
};

// The time that a request takes at an input.
static inline uint32_t sl_switch_request_ticks(const sl_switch *self, const sl_payload *request) {
  return self->request_times.ticks[sl_op_writes(request->op) ? request->sectors : 0];
}

// The caller then makes each input and each output, in the order of their numbers. That is their
// priority where they meet in one cycle.
void sl_switch_init(sl_switch *self, sl_chip *chip, const sl_switch_config *config);
void sl_switch_input_init(sl_switch *self, uint32_t number, sl_clock *clock, const char *name,
                          void *router);
// `unit` is the start of the output's paths, such as "slice".
void sl_switch_output_init(sl_switch *self, uint32_t number, sl_clock *clock, sl_chip *chip,
                           const char *unit);

// Call once all inputs and outputs are made.
void sl_switch_connect(sl_switch *self, sl_chip *chip);

// Has an output drive the optional ports of its arbiter, which has that shape.
void sl_switch_describe_requests(sl_switch_output *output, sl_chip *chip,
                                 const sl_block_shape *shape);

// The processes and what receives the mail, in requests.c, arbitration.c and responses.c.
sl_group_fn sl_switch_run_senders, sl_switch_receive_requests;
sl_group_fn sl_switch_run_granters, sl_switch_run_inlined_granters;
sl_group_fn sl_switch_run_responders, sl_switch_receive_returns;
