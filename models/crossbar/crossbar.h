// The crossbar between SMs and L2 slices, with translation at the SMs' ports and a bank arbiter in
// front of each slice.
//
// A port sorts its requests by slice, so that one busy slice does not hold up the others, and each
// slice's arbiter picks among the ports. Responses travel apart; those that meet at an SM are taken
// in the order of their slices. Data takes time at both ends, and the wires in between never block.
// NVIDIA's topology (GPCs, an L2 in two halves) is left out: every SM is equally far from every
// slice.
#pragma once

#include "models/blocks/bank_arbiter.h"
#include "models/chip.h"
#include "models/tlb/pages.h"
#include "models/tlb/tlb.h"

typedef struct sl_crossbar sl_crossbar;

typedef struct sl_sm_port {
  alignas(SL_HOST_LINE_BYTES) sl_crossbar *crossbar;
  uint64_t free_cycle;
  uint64_t received_bytes; // the time until which its input is busy, times its data rate
  uint16_t number;
  uint16_t credits; // how many more requests can wait for a grant
  bool has_tlb;
  bool paid_for_miss; // its first request has waited for the TLBs
  sl_socket socket;
  sl_process sender;
  sl_tlb tlb;
  sl_mapper slice_map;
} sl_sm_port;

typedef struct sl_slice_port {
  alignas(SL_HOST_LINE_BYTES) sl_crossbar *crossbar;
  sl_block *twin;       // the C twin, if that is the block or inside it
  sl_payload **waiting; // a circle for each SM; `next.ready_cycle` says since when
  uint64_t free_cycle;  // for the next response
  bool has_timers;      // the block may have work left after its last grant
  sl_socket socket;
  sl_arbiter_pins pins;
  sl_process arbiter, responder;
  sl_block *block;
} sl_slice_port;

struct sl_crossbar {
  sl_chip *chip;
  sl_sm_port *sm_ports;
  sl_slice_port *slice_ports;
  sl_transfer_times from_sm, from_slice;
  uint32_t response_bytes_per_cycle;
  sl_pages pages;
  sl_tlb shared_tlb;
};

void sl_crossbar_init(sl_crossbar *crossbar, sl_chip *chip);
void sl_crossbar_empty_tlbs(sl_crossbar *crossbar);

// The processes, and blocking transport.
sl_run_fn sl_crossbar_send, sl_crossbar_respond;
sl_run_fn sl_crossbar_arbitrate, sl_crossbar_arbitrate_twin, sl_crossbar_arbitrate_watched;
sl_team_fn sl_crossbar_send_all, sl_crossbar_arbitrate_twins, sl_crossbar_respond_all;
void sl_crossbar_transport(void *sm_port, sl_payload *request, uint64_t *time_ps);
