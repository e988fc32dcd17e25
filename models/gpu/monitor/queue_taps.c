// The monitor's taps on the queues, which also hear what the caches make of their requests.
#include "models/gpu/monitor/taps.h"

// For how long the transfer that has just begun holds a port that runs on this clock.
static uint64_t busy_ps(sl_queue_tap *tap, const sl_clock *clock) {
  uint64_t start = sl_max(tap->last_free_tick, sl_clock_now(clock) * SL_CYCLE_TICKS);
  tap->last_free_tick = *tap->free_tick;
  return (sl_max(tap->last_free_tick, start) - start) * clock->period_ps / SL_CYCLE_TICKS;
}

static sl_monitor_event event_at(const sl_queue_tap *tap, sl_monitor_kind kind,
                                 const sl_payload *payload) {
  return (sl_monitor_event){.kind = kind,
                            .unit = tap->unit,
                            .time_ps = tap->monitor->gpu->chip.sim.now_ps,
                            .link = tap->link,
                            .is_response = tap->is_response,
                            .queue = tap->queue,
                            .payload = payload,
                            .identity = payload};
}

// The worst outcome that the cache has counted for that type since the last call.
static unsigned take_outcome(sl_cache_tap *tap, sl_access_type type) {
  unsigned worst = SL_BYPASSED;
  for (unsigned outcome = 0; outcome < SL_OUTCOMES; outcome++) {
    uint64_t counted = tap->cache->counters.sectors[type][outcome];
    worst = counted != tap->sectors[type][outcome] ? outcome : worst;
    tap->sectors[type][outcome] = counted;
  }
  return worst;
}

static void keep_request(sl_queue_tap *tap, const sl_payload *request) {
  tap->identity = request;
  tap->taken = *request;
  if (tap->link == SL_TO_HUB) // where it counts as the SM's own
    tap->taken.flags &= (uint8_t)~SL_FLAG_FAR;
  (void)take_outcome(tap->cache, sl_access_type_of(&tap->taken));
}

static void notify(void *context, const sl_queue *queue, sl_queue_event what,
                   const sl_payload *payload) {
  sl_queue_tap *tap = context;
  const sl_clock *clock = queue->consumer->clock;
  sl_monitor_event event = event_at(tap, what == SL_PUSHED ? SL_SAW_PUSH : SL_SAW_POP, payload);
  // The fabric is booked by its sender, and any other port by the process that pops the queue.
  if (tap->free_tick && !tap->cache && (what == SL_PUSHED) == (tap->link == SL_TO_FABRIC))
    event.busy_ps = busy_ps(tap, clock);
  if (what == SL_POPPED) {
    event.pop.ready_ps =
        event.time_ps - (queue->waited_cycles - tap->waited_cycles) * clock->period_ps;
    tap->waited_cycles = queue->waited_cycles;
    if (tap->cache)
      keep_request(tap, payload);
    else if (tap->link == SL_TO_PORT && !tap->is_response)
      event.pop.translation_ps =
          tap->monitor->gpu->crossbar.inputs[tap->unit].routing.wait_cycles * clock->period_ps;
    else if (tap->link == SL_TO_DRAM && !tap->is_response)
      sl_monitor_locate(&event);
  }
  sl_monitor_tell(tap->monitor, &event);
}

static void note_verdict(void *context, unsigned verdict) {
  sl_queue_tap *tap = context;
  if (!tap->identity) // it was popped before the monitor was attached
    return;
  sl_monitor_event event =
      event_at(tap, verdict == SL_ACCEPTED ? SL_SAW_LOOKUP : SL_SAW_STALL, &tap->taken);
  event.identity = tap->identity;
  if (verdict == SL_ACCEPTED) {
    unsigned outcome = take_outcome(tap->cache, sl_access_type_of(&tap->taken));
    event.lookup.outcome = outcome;
    event.lookup.set = outcome == SL_BYPASSED
                           ? SL_UNKNOWN_SET
                           : sl_mapper_peek(&tap->cache->cache->set_map, tap->taken.address);
    event.busy_ps = tap->free_tick ? busy_ps(tap, tap->queue->consumer->clock) : 0;
  } else {
    event.stall = (sl_stall)verdict;
  }
  sl_monitor_tell(tap->monitor, &event);
}

// What serves the two queues of a link.
typedef struct servers {
  sl_cache_tap *cache;
  const uint64_t *free_ticks[2]; // of requests, and of responses
} servers;

static void tap_link(sl_monitor *monitor, sl_monitor_link link, uint32_t unit,
                     const sl_socket *target, servers served) {
  sl_queue_tap *taps = sl_chip_alloc(&monitor->gpu->chip, 2, sizeof *taps);
  for (unsigned is_response = 0; taps && is_response < 2; is_response++) {
    sl_queue_tap *tap = &taps[is_response];
    *tap =
        (sl_queue_tap){.observer = {.notify = notify, .context = tap, .note_verdict = note_verdict},
                       .monitor = monitor,
                       .queue = is_response ? target->responses : target->requests,
                       .link = link,
                       .is_response = is_response,
                       .unit = unit,
                       .free_tick = served.free_ticks[is_response],
                       .cache = is_response ? NULL : served.cache,
                       .next = monitor->queues};
    monitor->queues = tap;
  }
}

static sl_cache_tap *tap_cache(sl_monitor *monitor, const sl_cache_stage *stage) {
  sl_cache_tap *tap = sl_chip_alloc(&monitor->gpu->chip, 1, sizeof *tap);
  if (tap)
    tap->cache = &stage->cache;
  return tap;
}

static void tap_sm(sl_monitor *monitor, uint32_t sm) {
  const sl_gpu *gpu = monitor->gpu;
  const sl_cache_stage *l1 = &gpu->l1s[sm];
  const sl_switch_input *port = &gpu->crossbar.inputs[sm];
  tap_link(monitor, SL_TO_L1, sm, &l1->above, (servers){tap_cache(monitor, l1), {&l1->free_tick}});
  tap_link(monitor, SL_TO_MERGE, sm, &gpu->merges[sm].above, (servers){0});
  tap_link(monitor, SL_TO_PORT, sm, &port->socket, (servers){NULL, {&port->free_tick}});
}

static void tap_slice(sl_monitor *monitor, uint32_t slice, const sl_socket *dram) {
  const sl_gpu *gpu = monitor->gpu;
  const sl_cache_stage *l2 = &gpu->slices[slice];
  const uint64_t *output = &gpu->crossbar.outputs[slice].free_tick;
  sl_cache_tap *cache = tap_cache(monitor, l2);
  if (gpu->hubs) {
    const sl_hub *hub = &gpu->hubs[slice];
    tap_link(monitor, SL_TO_HUB, slice, &hub->above, (servers){cache, {NULL, output}});
    tap_link(monitor, SL_TO_FABRIC, slice, &hub->from_partner,
             (servers){NULL, {&hub->partner->request_free_tick, &hub->response_free_tick}});
  }
  tap_link(monitor, SL_TO_L2, slice, &l2->above,
           (servers){cache, {&l2->free_tick, gpu->hubs ? NULL : output}});
  if (gpu->combiners)
    tap_link(monitor, SL_TO_COMBINER, slice, &gpu->combiners[slice].above, (servers){0});
  tap_link(monitor, SL_TO_DRAM, slice, dram, (servers){0});
}

void sl_monitor_tap_queues(sl_monitor *monitor) {
  const sl_gpu *gpu = monitor->gpu;
  const sl_config *config = &gpu->chip.config;
  for (uint32_t sm = 0; sm < config->sm.count; sm++)
    tap_sm(monitor, sm);
  for (uint32_t number = 0, slice = 0; number < config->dram.controllers; number++)
    for (uint32_t i = 0; i < gpu->controllers[number].source_count; i++)
      tap_slice(monitor, slice++, &gpu->controllers[number].sources[i].socket);
}
