// A request is translated, sorted by slice and granted; its response finds its way back.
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
  sl_crossbar *crossbar = port->crossbar;
  uint64_t now = port->sender.clock->cycle;
  sl_payload *request = sl_queue_peek(port->socket.requests, now);
  if (!request || port->sorted == crossbar->chip->config.crossbar.queue_depth)
    return;
  if (port->free_cycle <= now && !port->paid_for_miss && misses_tlb(port, request)) {
    port->paid_for_miss = true;
    port->free_cycle = now + miss_cycles(crossbar, request);
  }
  if (port->free_cycle > now) {
    sl_wake(&port->sender, port->free_cycle);
    return;
  }
  port->paid_for_miss = false;
  port->free_cycle =
      now + crossbar->from_sm.cycles[sl_op_writes(request->op) ? request->sectors : 0];
  sl_queue_pop_until(port->socket.requests, now, port->free_cycle);
  sl_slice_port *slice = route(port, request);
  sl_list_append(&slice->waiting[port->number], request);
  request->next_ready_cycle = now;
  port->sorted++;
  slice->pins.request_i[port->number / 64] |= UINT64_C(1) << port->number % 64;
  sl_wake_within_wheel(&slice->arbiter, now);
}

static void grant(sl_slice_port *slice, uint32_t winner, uint32_t penalty_cycles) {
  sl_crossbar *crossbar = slice->crossbar;
  sl_chip *chip = crossbar->chip;
  if (winner >= chip->config.sm.count || !slice->waiting[winner].first || !slice->pins.ready_i) {
    sl_error_set(&chip->sim.error, SL_CHECK_FAILED, "%s granted requester %u, which it could not",
                 slice->arbiter.name, winner);
    return;
  }
  sl_payload *request = sl_list_take(&slice->waiting[winner]);
  if (!request->next)
    slice->pins.request_i[winner / 64] &= ~(UINT64_C(1) << winner % 64);
  sl_sm_port *port = &crossbar->sm_ports[winner];
  if (port->sorted-- == chip->config.crossbar.queue_depth)
    sl_wake_next(&port->sender);
  chip->counters.arbiter_grants++;
  chip->counters.arbiter_waited_cycles += slice->arbiter.clock->cycle - request->next_ready_cycle;
  chip->counters.arbiter_penalties += penalty_cycles != 0;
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

void sl_crossbar_respond(void *slice_port) {
  sl_slice_port *slice = slice_port;
  const sl_crossbar *crossbar = slice->crossbar;
  uint64_t now = slice->responder.clock->cycle;
  sl_payload *response = sl_queue_peek(slice->socket.responses, now);
  if (!response)
    return;
  sl_sm_port *port = &crossbar->sm_ports[response->sm];
  // All slices feed the port's queue, and it can wake only one producer, so they ask again.
  if (slice->free_cycle > now || !sl_queue_has_room(port->socket.responses, 1)) {
    sl_wake(&slice->responder, sl_max(slice->free_cycle, now + 1));
    return;
  }
  unsigned carried = sl_op_reads(response->op) ? response->sectors : 0;
  uint64_t rate = crossbar->chip->config.crossbar.response_bytes_per_cycle;
  uint64_t backlog_bytes = sl_max(port->received_bytes, now * rate) - now * rate;
  port->received_bytes =
      now * rate + backlog_bytes + (uint64_t)sl_sector_count(carried) * SL_SECTOR_BYTES;
  slice->free_cycle = now + crossbar->from_slice.cycles[carried];
  sl_queue_pop_until(slice->socket.responses, now, slice->free_cycle);
  if (crossbar->pages.shuffled)
    response->address = response->virtual_address;
  sl_queue_push(port->socket.responses, response, backlog_bytes ? backlog_bytes / rate : 0);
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
