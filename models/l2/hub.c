#include "models/l2/hub.h"

enum { MAX_CAUSED = 6 }; // payloads in a cycle: a fetch, and the write-backs for two copies

// Sends a payload over the fabric, behind the data of those before it.
static void cross(const sl_hub *hub, sl_queue *queue, uint64_t *free_tick, sl_payload *payload,
                  bool has_data, uint64_t now) {
  uint64_t start = sl_max(now, *free_tick / SL_CYCLE_TICKS);
  *free_tick = sl_tick_after(*free_tick, now, hub->transfer.ticks[has_data ? payload->sectors : 0]);
  sl_queue_push(queue, payload, now, start - now);
}

// A new copy may have evicted a dirty line, which the slice has to send.
static void wake_slice(const sl_hub *hub, uint64_t now) {
  if (hub->slice->cache.outbox.first)
    sl_notify(hub->slice->process.event, now + 1);
}

static void answer(sl_hub *hub, uint64_t now, uint32_t extra_cycles) {
  while (hub->copies.answers.first && sl_queue_has_room(hub->above.responses, 1, now))
    sl_queue_push(hub->above.responses, sl_list_take(&hub->copies.answers), now, extra_cycles);
}

// Each of the next four takes the first payload of a queue if it can, and returns when it is next
// due. One that is blocked is woken by room in a queue, or by a response from the partner.

static uint64_t take_partner_response(sl_hub *hub, uint64_t now) {
  sl_queue *queue = hub->to_partner.responses;
  sl_payload *response = sl_queue_peek(queue, now);
  if (response) {
    sl_queue_pop(queue, now);
    sl_copies_respond(&hub->copies, response);
    wake_slice(hub, now);
  }
  answer(hub, now, 0);
  return sl_queue_due(queue);
}

static uint64_t take_slice_response(sl_hub *hub, uint64_t now) {
  sl_queue *queue = hub->below.responses;
  sl_payload *response = sl_queue_peek(queue, now);
  if (!response)
    return sl_queue_due(queue);
  bool is_far = response->flags & SL_FLAG_FAR;
  if (!is_far && !sl_queue_has_room(hub->above.responses, 1, now))
    return SL_NEVER;
  sl_queue_pop(queue, now);
  if (is_far)
    cross(hub, hub->from_partner.responses, &hub->response_free_tick, response,
          sl_op_reads(response->op), now);
  else
    sl_queue_push(hub->above.responses, response, now, 0);
  return sl_queue_due(queue);
}

// The order in which writes enter the slice's queue is L2's order.
static uint64_t take_home_request(sl_hub *hub, sl_queue *queue, uint64_t now) {
  sl_payload *request = sl_queue_peek(queue, now);
  if (!request)
    return sl_queue_due(queue);
  if (!sl_queue_has_room(hub->below.requests, 1, now))
    return SL_NEVER;
  sl_queue_pop(queue, now);
  hub->favours_partner = queue == hub->above.requests;
  if (sl_changes_line(request)) {
    sl_copies_note_write(&hub->partner->copies, request);
    wake_slice(hub->partner, now);
  }
  sl_queue_push(hub->below.requests, request, now, 0);
  return sl_queue_due(queue);
}

static uint64_t take_sm_request(sl_hub *hub, uint64_t now) {
  sl_queue *queue = hub->above.requests;
  sl_payload *request = sl_queue_peek(queue, now);
  if (!request || !(request->flags & SL_FLAG_FAR))
    return take_home_request(hub, queue, now);
  if (!hub->copies.free || !sl_queue_has_room(hub->above.responses, 1, now))
    return SL_NEVER;
  sl_queue_pop(queue, now);
  sl_payload *sent = sl_copies_access(&hub->copies, request);
  sl_queue_report(queue, SL_ACCEPTED);
  if (sent)
    cross(hub, hub->to_partner.requests, &hub->request_free_tick, sent, sl_op_writes(sent->op),
          now);
  answer(hub, now, hub->hit_cycles);
  return sl_queue_due(queue);
}

static uint64_t run_hub(void *context, uint64_t now) {
  sl_hub *hub = context;
  bool partner_first = hub->favours_partner;
  uint64_t due = take_partner_response(hub, now);
  due = sl_min(due, take_slice_response(hub, now));
  if (partner_first)
    due = sl_min(due, take_home_request(hub, hub->from_partner.requests, now));
  due = sl_min(due, take_sm_request(hub, now));
  return partner_first ? due : sl_min(due, take_home_request(hub, hub->from_partner.requests, now));
}

SL_GROUP_RUNNER(static, run_hubs, run_hub);

static void send_write_backs(const sl_hub *hub, uint64_t time_ps) {
  for (sl_payload *write; (write = sl_list_take(&hub->slice->cache.outbox));)
    sl_transport(&hub->slice->below, write, &(uint64_t){time_ps});
}

static void transport_home(void *context, sl_payload *request, uint64_t *time_ps) {
  const sl_hub *hub = context;
  if (sl_changes_line(request)) {
    sl_copies_note_write(&hub->partner->copies, request);
    send_write_backs(hub->partner, *time_ps);
  }
  sl_transport(&hub->below, request, time_ps);
}

static void transport(void *context, sl_payload *request, uint64_t *time_ps) {
  sl_hub *hub = context;
  if (!(request->flags & SL_FLAG_FAR)) {
    transport_home(hub, request, time_ps);
    return;
  }
  sl_payload *sent = sl_copies_access(&hub->copies, request);
  *time_ps += sent ? hub->round_trip_ps : hub->slice->latency_ps;
  if (sent) {
    sl_transport(&hub->to_partner, sent, time_ps);
    sl_copies_respond(&hub->copies, sent);
    send_write_backs(hub, *time_ps);
  }
  hub->copies.answers.first = NULL;
}

// The MMU sends a debug access to its home.
static void debug(void *context, sl_payload *payload) {
  const sl_hub *hub = context;
  sl_copies_note_debug(&hub->partner->copies, payload);
  sl_debug(&hub->below, payload);
}

void sl_hub_init(sl_hub *hubs, uint32_t number, sl_chip *chip, sl_cache_stage *slice,
                 uint32_t hit_cycles) {
  static const sl_target_ops ops = {.transport = transport, .debug = debug},
                             fabric_ops = {.transport = transport_home, .debug = debug};
  sl_clock *clock = slice->process.clock;
  sl_hub *hub = &hubs[number];
  *hub = (sl_hub){.partner = &hubs[number ^ 1],
                  .slice = slice,
                  .hit_cycles = hit_cycles,
                  .round_trip_ps = 2 * clock->period_ps * chip->config.fabric.latency_cycles,
                  .transfer = sl_transfer_times_at(chip->config.fabric.bytes_per_cycle)};
  sl_process_init_in_group(&hub->process, clock, SL_BY_PRIORITY,
                           sl_chip_path(chip, "slice", number, "hub"), run_hubs, hub);
  hub->above = sl_socket_of(&hub->process, &ops);
  hub->below = hub->to_partner = sl_socket_of(&hub->process, NULL);
  hub->from_partner = sl_socket_of(&hub->process, &fabric_ops);
  hub->from_partner.name = sl_chip_path(chip, "slice", number, "fabric");
  sl_copies_init(&hub->copies, chip, &slice->cache);
  clock->sim->pool.reserve += MAX_CAUSED;
}

sl_link sl_fabric_link(const sl_config *config) {
  uint32_t entries = config->fabric.entries, cycles = config->fabric.latency_cycles;
  return (sl_link){entries, cycles, entries, cycles};
}
