// From an SM to a slice: translate, pick the slice, and win its arbiter.
#include "models/crossbar/crossbar.h"

static bool misses_tlb(sl_sm_port *port, const sl_payload *request) {
  if (!port->tlb.capacity)
    return false;
  port->crossbar->chip->counters.tlb_lookups++;
  return !sl_tlb_look_up(&port->tlb, request->address);
}

static uint32_t miss_cycles(sl_crossbar *crossbar, const sl_payload *request) {
  sl_chip *chip = crossbar->chip;
  bool walks = !sl_tlb_look_up(&crossbar->shared_tlb, request->address);
  chip->counters.tlb_misses++;
  chip->counters.tlb_walks += walks;
  return chip->config.tlb.miss_cycles + (walks ? chip->config.tlb.walk_cycles : 0);
}

static sl_slice_port *route(sl_sm_port *port, sl_payload *request) {
  sl_crossbar *crossbar = port->crossbar;
  request->address = sl_physical_address(&crossbar->pages, request->address);
  uint32_t slice = sl_mapper_index(&port->slice_map, request->address);
  crossbar->chip->counters.slice_sectors[slice] += sl_sector_count(request->sectors);
  return &crossbar->slice_ports[slice];
}

static uint32_t snoop_cycles(sl_crossbar *crossbar, const sl_payload *request) {
  if (!crossbar->pages.managed_count || !crossbar->chip->config.memory.snoop_cycles ||
      !sl_pages_need_snoop(&crossbar->pages, request->virtual_address, sl_op_writes(request->op)))
    return 0;
  crossbar->chip->counters.snoops++;
  return crossbar->chip->config.memory.snoop_cycles;
}

void sl_crossbar_send(void *sm_port) {
  sl_sm_port *port = sm_port;
  uint64_t now = port->sender.clock->cycle;
  sl_payload *request = sl_queue_peek(port->socket.requests);
  if (!request || port->state == SL_PORT_OFFERING)
    return;
  if (port->free_cycle > now) {
    sl_wake(&port->sender, port->free_cycle);
  } else if (port->state == SL_PORT_FREE && misses_tlb(port, request)) {
    port->state = SL_PORT_MISSED;
    sl_wake(&port->crossbar->walker, now);
  } else {
    sl_slice_port *slice = route(port, request);
    port->state = SL_PORT_OFFERING;
    slice->pins.request_i[port->number / 64] |= UINT64_C(1) << port->number % 64;
    sl_wake(&slice->arbiter, now);
  }
}

void sl_crossbar_walk(void *context) {
  sl_crossbar *crossbar = context;
  for (uint32_t sm = 0; sm < crossbar->chip->config.sm.count; sm++) {
    sl_sm_port *port = &crossbar->sm_ports[sm];
    if (port->state != SL_PORT_MISSED)
      continue;
    port->state = SL_PORT_TRANSLATED;
    port->free_cycle =
        crossbar->walker.clock->cycle + miss_cycles(crossbar, sl_queue_peek(port->socket.requests));
    sl_wake(&port->sender, port->free_cycle);
  }
}

static void grant(sl_slice_port *slice, uint32_t winner, uint32_t penalty_cycles) {
  sl_crossbar *crossbar = slice->crossbar;
  uint64_t *word = &slice->pins.request_i[winner / 64 % SL_ARBITER_WORDS];
  uint64_t bit = UINT64_C(1) << winner % 64;
  if (winner >= crossbar->chip->config.sm.count || !(*word & bit) || !slice->pins.ready_i) {
    sl_error_set(&crossbar->chip->sim.error, SL_CHECK_FAILED,
                 "%s granted requester %u, which it could not", slice->arbiter.name, winner);
    return;
  }
  *word &= ~bit;
  sl_sm_port *port = &crossbar->sm_ports[winner];
  sl_payload *request = sl_queue_peek(port->socket.requests);
  port->state = SL_PORT_FREE;
  port->free_cycle = slice->arbiter.clock->cycle +
                     crossbar->from_sm.cycles[sl_op_writes(request->op) ? request->sectors : 0];
  sl_queue_pop_until(port->socket.requests, port->free_cycle);
  crossbar->chip->counters.arbiter_penalties += penalty_cycles != 0;
  sl_queue_push(slice->socket.requests, request, penalty_cycles + snoop_cycles(crossbar, request));
}

void sl_crossbar_arbitrate(void *slice_port) {
  sl_slice_port *slice = slice_port;
  sl_chip *chip = slice->crossbar->chip;
  sl_arbiter_pins *pins = &slice->pins;
  pins->ready_i = sl_queue_has_room(slice->socket.requests, 1);
  if (!sl_chip_evaluate(chip, slice->block, pins))
    return;
  bool granted = pins->grant_valid_o, idle = pins->idle_o && !granted;
  uint8_t winner = pins->grant_index_o, penalty = pins->penalty_o;
  if (idle || !sl_chip_tick(chip, slice->block, pins))
    return;
  if (granted)
    grant(slice, winner, penalty);
  if (slice->needs_ticks || pins->request_i[0] | pins->request_i[1] | pins->request_i[2])
    sl_wake_next(&slice->arbiter);
}

void sl_crossbar_transport(void *sm_port, sl_payload *request, uint64_t *time_ps) {
  sl_sm_port *port = sm_port;
  sl_crossbar *crossbar = port->crossbar;
  uint64_t cycles = 2 * (uint64_t)crossbar->chip->config.crossbar.latency_cycles;
  if (misses_tlb(port, request))
    cycles += miss_cycles(crossbar, request);
  *time_ps += (cycles + snoop_cycles(crossbar, request)) * port->sender.clock->period_ps;
  sl_transport(&route(port, request)->socket, request, time_ps);
}
