#include "waves/lanes.h"

#include "waves/recorder.h"

#include <stdio.h>

static bool touches(const sl_payload *payload, uint64_t first, uint64_t last) {
  uint64_t line = payload->virtual_address;
  if (last < line || first >= line + SL_MAX_LINE_BYTES)
    return false;
  uint64_t end = sl_min(last - line, SL_MAX_LINE_BYTES - 1);
  for (uint64_t byte = sl_max(first, line) - line; byte <= end; byte++)
    if (payload->bytes.sector[byte / SL_SECTOR_BYTES] >> byte % SL_SECTOR_BYTES & 1)
      return true;
  return false;
}

static bool fires(const sl_waves_options *options, const sl_payload *payload) {
  if (options->trigger == SL_TRIGGER_ADDRESS)
    return touches(payload, options->first_address, options->last_address);
  return options->trigger == SL_TRIGGER_REQUEST && payload->id == options->request_id;
}

static void fire(sl_waves *waves, const sl_payload *payload) {
  sl_recorder_fire(waves);
  sl_recorder_count_down(waves);
  if (!waves->options.follows) {
    waves->options.follows = true;
    waves->options.request_id = payload->id;
  }
}

// Shows where the followed request is: in the queue, or in the process that has popped it.
static void follow(sl_waves *waves, const sl_queue *queue, sl_queue_event event,
                   const sl_payload *payload) {
  char place[SL_SIGNAL_TEXT_BYTES / 2], text[SL_SIGNAL_TEXT_BYTES] = "";
  snprintf(place, sizeof place, "%s: ", event == SL_PUSHED ? queue->name : queue->consumer->name);
  sl_lane_value value = sl_lane_value_of(payload);
  sl_lane_describe(&value, place, text);
  sl_recorder_change(waves, waves->request, text);
  sl_waves_pin(waves, place);
  if (!waves->followed_steps++)
    waves->first_step_ps = waves->sim->now_ps;
  waves->last_step_ps = waves->sim->now_ps;
}

static void notify(void *context, const sl_queue *queue, sl_queue_event event,
                   const sl_payload *payload) {
  sl_lane *lane = context;
  sl_waves *waves = lane->waves;
  if (!sl_recorder_in_window(waves)) {
    sl_queue_unobserve(lane->queue, &lane->observer);
    return;
  }
  if (waves->is_armed && fires(&waves->options, payload))
    fire(waves, payload);
  if (lane->depth)
    sl_recorder_change(waves, lane->depth, &queue->count);
  if (lane->popped && event == SL_POPPED) {
    sl_lane_value value = sl_lane_value_of(payload);
    sl_recorder_change(waves, lane->popped, &value);
  }
  if (waves->options.follows && payload->id == waves->options.request_id)
    follow(waves, queue, event, payload);
}

void sl_lanes_declare(sl_waves *waves, sl_sim *sim) {
  const sl_waves_options *options = &waves->options;
  bool watches_all = options->follows || options->trigger == SL_TRIGGER_ADDRESS ||
                     options->trigger == SL_TRIGGER_REQUEST;
  for (sl_queue *queue = sim->queues; queue; queue = queue->next) {
    uint64_t pulse_ps = SL_LANE_CYCLES * queue->consumer->clock->period_ps;
    sl_signal *popped = sl_recorder_add(waves, queue->name,
                                        &(sl_signal){.kind = SL_SIGNAL_LANE,
                                                     .pulse_ps = pulse_ps,
                                                     .consumer = queue->consumer->name});
    sl_signal *depth = sl_recorder_add(
        waves, sl_arena_format(&waves->arena, "%s_depth", queue->name),
        &(sl_signal){.role = SL_SIGNAL_COUNT,
                     .bits = (uint32_t)sl_max(2, sl_index_bits((uint64_t)queue->capacity + 1))});
    sl_lane *lane =
        popped || depth || watches_all ? sl_arena_alloc(&waves->arena, 1, sizeof *lane) : NULL;
    if (!lane)
      continue;
    *lane = (sl_lane){.observer = {.notify = notify, .context = lane},
                      .waves = waves,
                      .queue = queue,
                      .popped = popped,
                      .depth = depth,
                      .next = waves->lanes};
    waves->lanes = lane;
  }
}

void sl_lanes_detach(sl_waves *waves) {
  for (sl_lane *lane = waves->lanes; lane; lane = lane->next)
    sl_queue_unobserve(lane->queue, &lane->observer);
}
