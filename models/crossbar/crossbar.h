// The crossbar between SMs and L2 slices, with translation at the SMs' ports and a bank arbiter in
// front of each slice.
//
// A port offers its first request to one slice and waits for the grant. Responses travel apart,
// and an SM takes them round-robin. Data takes time at both ends; the wires in between never
// block. NVIDIA's topology (GPCs, an L2 in two halves) is left out: every SM is equally far from
// every slice.
#pragma once

#include "models/blocks/bank_arbiter.h"
#include "models/chip.h"
#include "models/tlb/pages.h"
#include "models/tlb/tlb.h"

enum { SL_SLICE_WORDS = SL_MAX_SLICES / 64 };

typedef struct sl_crossbar sl_crossbar;

typedef enum sl_port_state {
  SL_PORT_FREE,       // may look at its next request from `free_cycle` on
  SL_PORT_MISSED,     // waits for the shared TLB
  SL_PORT_TRANSLATED, // may offer its request from `free_cycle` on
  SL_PORT_OFFERING,
} sl_port_state;

typedef struct sl_sm_port {
  sl_process sender, receiver;
  sl_socket socket;
  sl_crossbar *crossbar;
  uint32_t number;
  sl_port_state state;
  uint64_t free_cycle;
  sl_mapper slice_map;
  sl_tlb tlb;
  uint64_t offers[SL_SLICE_WORDS]; // the slices that have a response for this SM
  uint32_t last_slice;
  uint64_t received_bytes; // the time until which its input is busy, times its data rate
} sl_sm_port;

typedef struct sl_slice_port {
  sl_process arbiter, responder;
  sl_socket socket;
  sl_crossbar *crossbar;
  uint32_t number;
  bool offering;
  bool needs_ticks; // the block may have work left after its last grant
  uint64_t free_cycle;
  sl_block *block;
  sl_arbiter_pins pins;
} sl_slice_port;

struct sl_crossbar {
  sl_chip *chip;
  sl_pages pages;
  sl_process walker; // serves the ports' TLB misses, in the order of the ports
  sl_tlb shared_tlb;
  sl_transfer_times from_sm, from_slice;
  sl_sm_port *sm_ports;
  sl_slice_port *slice_ports;
};

void sl_crossbar_init(sl_crossbar *crossbar, sl_chip *chip);
void sl_crossbar_empty_tlbs(sl_crossbar *crossbar);

// The processes of requests.c and responses.c, and blocking transport.
void sl_crossbar_send(void *sm_port);
void sl_crossbar_walk(void *crossbar);
void sl_crossbar_arbitrate(void *slice_port);
void sl_crossbar_respond(void *slice_port);
void sl_crossbar_receive(void *sm_port);
void sl_crossbar_transport(void *sm_port, sl_payload *request, uint64_t *time_ps);
