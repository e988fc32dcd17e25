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
  sl_process sender;
  sl_crossbar *crossbar;
  uint64_t free_cycle;
  uint64_t received_bytes; // the time until which its input is busy, times its data rate
  uint32_t number;
  uint32_t sorted;    // requests that wait for a grant
  bool paid_for_miss; // its first request has waited for the TLBs
  sl_tlb tlb;
  sl_socket socket;
  sl_mapper slice_map;
} sl_sm_port;

typedef struct sl_slice_port {
  sl_process arbiter;
  sl_arbiter_pins pins;
  sl_crossbar *crossbar;
  sl_block *block;
  sl_payload_list *waiting; // by SM; `next_ready_cycle` says since when
  bool needs_ticks;         // the block may have work left after its last grant
  uint64_t free_cycle;      // for the next response
  sl_socket socket;
  sl_process responder;
} sl_slice_port;

struct sl_crossbar {
  sl_chip *chip;
  sl_sm_port *sm_ports;
  sl_slice_port *slice_ports;
  sl_transfer_times from_sm, from_slice;
  sl_tlb shared_tlb;
  sl_pages pages;
};

void sl_crossbar_init(sl_crossbar *crossbar, sl_chip *chip);
void sl_crossbar_empty_tlbs(sl_crossbar *crossbar);

// The processes, and blocking transport.
void sl_crossbar_send(void *sm_port);
void sl_crossbar_arbitrate(void *slice_port);
void sl_crossbar_respond(void *slice_port);
void sl_crossbar_transport(void *sm_port, sl_payload *request, uint64_t *time_ps);
