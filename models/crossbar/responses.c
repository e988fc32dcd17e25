// From a slice back to an SM.
#include "models/crossbar/crossbar.h"

void sl_crossbar_respond(void *slice_port) {
  sl_slice_port *slice = slice_port;
  uint64_t now = slice->responder.clock->cycle;
  const sl_payload *response = sl_queue_peek(slice->socket.responses);
  if (!response || slice->offering)
    return;
  if (slice->free_cycle > now) {
    sl_wake(&slice->responder, slice->free_cycle);
    return;
  }
  sl_sm_port *port = &slice->crossbar->sm_ports[response->sm];
  slice->offering = true;
  port->offers[slice->number / 64] |= UINT64_C(1) << slice->number % 64;
  sl_wake(&port->receiver, now);
}

// The first offering slice from `from` on, or SL_MAX_SLICES.
static uint32_t first_offer(const sl_sm_port *port, uint32_t from) {
  for (; from < SL_MAX_SLICES; from = (from | 63) + 1) {
    uint64_t offers = port->offers[from / 64] >> from % 64;
    if (offers)
      return from + sl_lowest_bit(offers);
  }
  return SL_MAX_SLICES;
}

static bool has_offers(const sl_sm_port *port) {
  uint64_t any = 0;
  for (unsigned word = 0; word < SL_SLICE_WORDS; word++)
    any |= port->offers[word];
  return any;
}

void sl_crossbar_receive(void *sm_port) {
  sl_sm_port *port = sm_port;
  if (!has_offers(port) || !sl_queue_has_room(port->socket.responses, 1))
    return;
  uint32_t winner = first_offer(port, port->last_slice + 1);
  port->last_slice = winner = winner < SL_MAX_SLICES ? winner : first_offer(port, 0);
  port->offers[winner / 64] &= ~(UINT64_C(1) << winner % 64);

  const sl_crossbar *crossbar = port->crossbar;
  sl_slice_port *slice = &crossbar->slice_ports[winner];
  sl_payload *response = sl_queue_peek(slice->socket.responses);
  unsigned carried = sl_op_reads(response->op) ? response->sectors : 0;
  uint64_t now = port->receiver.clock->cycle;
  uint64_t rate = crossbar->chip->config.crossbar.response_bytes_per_cycle;
  uint64_t backlog_bytes = sl_max(port->received_bytes, now * rate) - now * rate;
  port->received_bytes =
      now * rate + backlog_bytes + (uint64_t)sl_sector_count(carried) * SL_SECTOR_BYTES;
  slice->offering = false;
  slice->free_cycle = now + crossbar->from_slice.cycles[carried];
  sl_queue_pop_until(slice->socket.responses, slice->free_cycle);
  response->address = response->virtual_address;
  sl_queue_push(port->socket.responses, response, backlog_bytes / rate);
  if (has_offers(port))
    sl_wake_next(&port->receiver);
}
