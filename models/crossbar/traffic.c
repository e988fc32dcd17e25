// A request is translated, sorted by slice and granted; its response finds its way back.
#include "models/crossbar/crossbar.h"

SL_APART static bool misses_tlb(sl_sm_port *port, const sl_payload *request) {
  port->crossbar->chip->counters.tlb_lookups++;
  return !sl_tlb_look_up(&port->tlb, request->address);
}

SL_APART static uint32_t miss_cycles(sl_crossbar *crossbar, const sl_payload *request) {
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

static uint64_t send_due(const sl_sm_port *port) {
  return port->credits ? sl_max(sl_queue_due(port->socket.requests), port->free_cycle) : SL_NEVER;
}

uint64_t sl_crossbar_send(void *sm_port, uint64_t now) {
  sl_sm_port *port = sm_port;
  if (send_due(port) > now)
    return send_due(port);
  sl_crossbar *crossbar = port->crossbar;
  sl_payload *request = sl_queue_peek(port->socket.requests, now);
  if (port->has_tlb && !port->paid_for_miss && misses_tlb(port, request)) {
    port->paid_for_miss = true;
    port->free_cycle = now + miss_cycles(crossbar, request);
    if (port->free_cycle > now)
      return port->free_cycle;
  }
  port->paid_for_miss = false;
  port->free_cycle =
      now + crossbar->from_sm.cycles[sl_op_writes(request->op) ? request->sectors : 0];
  sl_queue_pop(port->socket.requests, now);
  sl_slice_port *slice = route(port, request);
  sl_circle_append(&slice->waiting[port->number], request);
  request->next.ready_cycle = now;
  port->credits--;
  slice->pins.request_i[port->number / 64] |= UINT64_C(1) << port->number % 64;
  sl_ring(slice->arbiter.bell, now);
  return send_due(port);
}

SL_RARE static void fail_grant(const sl_slice_port *slice, uint32_t winner) {
  sl_error_set(&slice->crossbar->chip->sim.error, SL_CHECK_FAILED,
               "%s granted requester %u, which it could not", slice->arbiter.name, winner);
}

static void grant(sl_slice_port *slice, uint32_t winner, uint32_t penalty_cycles, uint64_t now) {
  sl_crossbar *crossbar = slice->crossbar;
  sl_counters *counters = &crossbar->chip->counters;
  sl_payload *request = sl_circle_take(&slice->waiting[winner]);
  slice->pins.request_i[winner / 64] ^= (uint64_t)!slice->waiting[winner] << winner % 64;
  sl_sm_port *port = &crossbar->sm_ports[winner];
  if (!port->credits++)
    sl_ring(port->sender.bell, now + 1);
  counters->arbiter_grants++;
  counters->arbiter_waited_cycles += now - request->next.ready_cycle;
  if (SL_UNLIKELY(penalty_cycles))
    counters->arbiter_penalties++;
  sl_queue_push(slice->socket.requests, request, now,
                penalty_cycles + snoop_cycles(crossbar, request));
}

// One cycle of an arbiter. It is compiled twice, so that the C twin can be inlined.
static inline uint64_t arbitrate(sl_slice_port *slice, bool is_twin, uint64_t now) {
  sl_chip *chip = slice->crossbar->chip;
  sl_arbiter_pins *pins = &slice->pins;
  bool ready = sl_queue_has_room(slice->socket.requests, 1, now);
  pins->ready_i = ready;
  if (!(is_twin ? sl_bank_arbiter_evaluate(slice->twin, pins, NULL)
                : sl_chip_evaluate(chip, slice->block, pins)))
    return SL_NEVER;
  bool granted = pins->grant_valid_o, idle = pins->idle_o && !granted;
  uint8_t winner = pins->grant_index_o, penalty = pins->penalty_cycles_o;
  if (idle || !(is_twin ? sl_bank_arbiter_tick(slice->twin, pins, NULL)
                        : sl_chip_tick(chip, slice->block, pins)))
    return SL_NEVER;
  if (granted && !is_twin && (winner >= chip->config.sm.count || !slice->waiting[winner] || !ready))
    fail_grant(slice, winner);
  else if (granted)
    grant(slice, winner, penalty, now);
  uint64_t requests =
      pins->request_i[0] | pins->request_i[1] | pins->request_i[2] | pins->request_i[3];
  return requests || slice->has_timers || !is_twin ? now + 1 : SL_NEVER;
}

SL_HOT uint64_t sl_crossbar_arbitrate_twin(void *slice_port, uint64_t now) {
  return arbitrate(slice_port, true, now);
}

SL_HOT uint64_t sl_crossbar_arbitrate(void *slice_port, uint64_t now) {
  return arbitrate(slice_port, false, now);
}

uint64_t sl_crossbar_arbitrate_watched(void *slice_port, uint64_t now) {
  sl_slice_port *slice = slice_port;
  uint64_t seen_ps = SL_NEVER;
  slice->block->ops->twin_inside(slice->block, &seen_ps);
  if (seen_ps == SL_NEVER)
    sl_process_switch(&slice->arbiter, sl_crossbar_arbitrate_twin);
  // The cycle before is the block's too, so that it settles in sight.
  bool is_seen = (now + 1) * slice->arbiter.clock->period_ps >= seen_ps;
  return is_seen ? sl_crossbar_arbitrate(slice, now) : sl_crossbar_arbitrate_twin(slice, now);
}

static uint64_t respond_due(const sl_slice_port *slice) {
  return sl_max(sl_queue_due(slice->socket.responses), slice->free_cycle);
}

uint64_t sl_crossbar_respond(void *slice_port, uint64_t now) {
  sl_slice_port *slice = slice_port;
  if (respond_due(slice) > now)
    return respond_due(slice);
  const sl_crossbar *crossbar = slice->crossbar;
  sl_payload *response = sl_queue_peek(slice->socket.responses, now);
  sl_sm_port *port = &crossbar->sm_ports[response->sm];
  // All slices feed the port's queue, and it can wake only one producer, so they ask again.
  if (!sl_queue_has_room(port->socket.responses, 1, now))
    return now + 1;
  unsigned carried = sl_op_reads(response->op) ? response->sectors : 0;
  uint32_t rate = crossbar->response_bytes_per_cycle;
  uint64_t busy_bytes = sl_max(port->received_bytes, now * rate);
  port->received_bytes = busy_bytes + (uint64_t)sl_sector_count(carried) * SL_SECTOR_BYTES;
  slice->free_cycle = now + crossbar->from_slice.cycles[carried];
  sl_queue_pop(slice->socket.responses, now);
  if (crossbar->pages.shuffled)
    response->address = response->virtual_address;
  sl_queue_push(port->socket.responses, response, now, (uint32_t)(busy_bytes - now * rate) / rate);
  return respond_due(slice);
}

SL_TEAM_OF(sl_crossbar_send_all, sl_crossbar_send)
SL_TEAM_OF(sl_crossbar_arbitrate_twins, sl_crossbar_arbitrate_twin)
SL_TEAM_OF(sl_crossbar_respond_all, sl_crossbar_respond)

SL_HOT void sl_crossbar_transport(void *sm_port, sl_payload *request, uint64_t *time_ps) {
  sl_sm_port *port = sm_port;
  sl_crossbar *crossbar = port->crossbar;
  uint64_t cycles = 2 * (uint64_t)crossbar->chip->config.crossbar.latency_cycles;
  if (port->has_tlb && misses_tlb(port, request))
    cycles += miss_cycles(crossbar, request);
  *time_ps += (cycles + snoop_cycles(crossbar, request)) * port->sender.clock->period_ps;
  sl_transport(&route(port, request)->socket, request, time_ps);
}
