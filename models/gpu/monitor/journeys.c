// Turns the monitor's events into the steps of each payload that is under way.
#include "models/gpu/monitor/steps.h"
#include "tlm/util/index.h"

#include <stdlib.h>

// A payload under way. Payloads are reused, and so are these.
typedef struct track {
  sl_journey journey;
  bool is_returning; // it has been in a queue of responses
  bool has_missed;   // and waits in that cache for another payload to come back
  bool is_stalled;
  uint8_t stall, columns;
  sl_dram_place place;
  uint64_t translation_ps; // its port's total as it entered the queue
} track;

// The caches that a fetch comes back to.
enum { FILLS_L1, FILLS_HUB, FILLS_L2, FILLED_KINDS, FILLS_NOTHING = FILLED_KINDS };

struct sl_journeys {
  sl_listener listener;
  const sl_config *config;
  const sl_clock *sm_clock;
  void (*on_end)(void *context, const sl_journey *journey);
  void *context;
  sl_index tracks; // by the payload's address
  track write;     // the one that is followed
  uint64_t write_id;
  sl_journey last_fills[FILLED_KINDS][SL_MAX_SLICES]; // by SM or slice
  uint64_t translation_ps[SL_MAX_SMS];                // for which TLB misses have blocked each port
  sl_bank_history *banks;
  bool is_short_of_memory;
};

_Static_assert(SL_MAX_SMS <= SL_MAX_SLICES, "last_fills has a place for each");

// Where a payload's time goes around one queue.
typedef struct queue_places {
  sl_place before;  // it waits there until it is pushed
  sl_place latency; // the queue's own
  sl_place delay;   // that the producer adds
  sl_place after;   // it waits there until it is popped
} queue_places;

// The slice's latency is on the way back, where it lengthens the quantum; see topology.c.
static queue_places places_of(const sl_journeys *self, const sl_monitor_event *event) {
  static const queue_places table[SL_MONITOR_LINKS][2] = {
      [SL_TO_L1] = {{SL_AT_LSU, SL_AT_L1, SL_AT_L1, SL_AT_L1},
                    {SL_AT_L1, SL_AT_L1, SL_AT_L1, SL_AT_L1}},
      [SL_TO_MERGE] = {{SL_AT_L1, SL_AT_MERGE, SL_AT_MERGE, SL_AT_MERGE},
                       {SL_AT_MERGE, SL_AT_MERGE, SL_AT_MERGE, SL_AT_L1}},
      [SL_TO_PORT] = {{SL_AT_MERGE, SL_AT_CROSSBAR, SL_AT_CROSSBAR, SL_AT_CROSSBAR},
                      {SL_AT_CROSSBAR, SL_AT_CROSSBAR, SL_AT_CROSSBAR, SL_AT_CROSSBAR}},
      [SL_TO_HUB] = {{SL_AT_ARBITER, SL_AT_CROSSBAR, SL_AT_ARBITER, SL_AT_L2},
                     {SL_AT_L2, SL_AT_L2, SL_AT_L2, SL_AT_L2}},
      [SL_TO_FABRIC] = {{SL_AT_FABRIC, SL_AT_FABRIC, SL_AT_FABRIC, SL_AT_L2},
                        {SL_AT_FABRIC, SL_AT_FABRIC, SL_AT_FABRIC, SL_AT_FABRIC}},
      [SL_TO_L2] = {{SL_AT_L2, SL_AT_L2, SL_AT_L2, SL_AT_L2},
                    {SL_AT_L2, SL_AT_L2, SL_AT_L2, SL_AT_L2}},
      [SL_TO_COMBINER] = {{SL_AT_L2, SL_AT_L2, SL_AT_L2, SL_AT_L2},
                          {SL_AT_L2, SL_AT_L2, SL_AT_L2, SL_AT_L2}},
      [SL_TO_DRAM] = {{SL_AT_L2, SL_AT_DRAM, SL_AT_DRAM, SL_AT_DRAM},
                      {SL_AT_DRAM, SL_AT_DRAM, SL_AT_DRAM, SL_AT_L2}}};
  bool is_behind_crossbar = event->link == SL_TO_L2 && !self->config->has_halves;
  queue_places places = table[is_behind_crossbar ? SL_TO_HUB : event->link][event->is_response];
  if (event->link == SL_TO_HUB && !event->is_response && event->payload->flags & SL_FLAG_FAR)
    places.after = SL_AT_FABRIC; // for an entry
  return places;
}

static void add_step(sl_journeys *self, track *own, sl_journey_step step) {
  self->is_short_of_memory |= !sl_journey_add(&own->journey, step);
}

static void add(sl_journeys *self, track *own, const sl_monitor_event *event, sl_place place,
                sl_step_kind kind, uint64_t end_ps) {
  uint32_t unit = place <= SL_AT_CROSSBAR ? event->payload->sm : event->unit;
  add_step(self, own,
           (sl_journey_step){.end_ps = end_ps,
                             .unit = place < SL_AT_DRAM ? (uint16_t)unit : 0,
                             .place = (uint8_t)place,
                             .kind = (uint8_t)kind});
}

static void begin(track *own, const sl_payload *payload, uint64_t start_ps) {
  *own = (track){.journey = {.id = payload->id,
                             .address = payload->virtual_address,
                             .pc = payload->pc,
                             .sm = payload->sm,
                             .warp = payload->warp,
                             .op = payload->op,
                             .space = payload->space,
                             .sectors = payload->sectors,
                             .start_ps = start_ps,
                             .steps = own->journey.steps,
                             .capacity = own->journey.capacity}};
}

static uint64_t issue_ps(const sl_journeys *self, const sl_payload *payload) {
  uint64_t now = sl_clock_now(self->sm_clock);
  return (now - ((uint32_t)now - payload->born_cycle)) * self->sm_clock->period_ps;
}

// A write is copied and merged on its way, so it is known by its id. What it causes behind L2, such
// as a write-back, is not part of its journey.
static track *track_of_write(sl_journeys *self, const sl_monitor_event *event) {
  const sl_payload *payload = event->payload;
  track *own = &self->write;
  if (!payload->id || payload->id != self->write_id || event->link > SL_TO_L2)
    return NULL;
  if (!own->journey.id && event->link == SL_TO_L1)
    begin(own, payload, issue_ps(self, payload));
  return own->journey.id && payload->op == own->journey.op ? own : NULL;
}

static track *track_of(sl_journeys *self, const sl_monitor_event *event) {
  const sl_payload *payload = event->payload;
  if (!sl_op_returns(payload->op))
    return track_of_write(self, event);
  track *own = sl_index_add(&self->tracks, (uintptr_t)event->identity);
  self->is_short_of_memory |= !own;
  bool is_sent = event->kind == SL_SAW_PUSH && !event->is_response;
  if (own && is_sent && event->link == SL_TO_L1)
    begin(own, payload, issue_ps(self, payload));
  else if (own && (own->journey.id != payload->id || (is_sent && own->is_returning)))
    begin(own, payload, event->time_ps); // a fetch that a cache has made
  return own;
}

// The cache has answered the request because of the last response that it took.
static void take_over_fill(sl_journeys *self, track *own, const sl_monitor_event *event) {
  unsigned kind = event->link == SL_TO_L1    ? FILLS_L1
                  : event->link == SL_TO_HUB ? FILLS_HUB
                                             : FILLS_L2;
  const sl_journey *fill = &self->last_fills[kind][event->unit];
  if (fill->address != own->journey.address)
    return;
  add(self, own, event, places_of(self, event).before, SL_STEP_WAIT, fill->start_ps);
  for (size_t i = 0; i < fill->count; i++) {
    sl_journey_step step = fill->steps[i];
    bool is_other = fill->id != own->journey.id;
    step.is_borrowed |= is_other;
    if (!is_other || step.kind != SL_STEP_LOOKUP || step.end_ps > sl_journey_end_ps(&own->journey))
      add_step(self, own, step);
  }
}

static void keep_fill(sl_journeys *self, const track *own, const sl_monitor_event *event) {
  sl_monitor_link below_l2 = self->config->combine.entries ? SL_TO_COMBINER : SL_TO_DRAM;
  unsigned kind = event->link == SL_TO_MERGE    ? FILLS_L1
                  : event->link == SL_TO_FABRIC ? FILLS_HUB
                  : event->link == below_l2     ? FILLS_L2
                                                : FILLS_NOTHING;
  uint32_t unit = event->unit ^ (kind == FILLS_HUB); // the fabric's link is named for the home
  if (kind != FILLS_NOTHING && sl_op_reads(own->journey.op))
    self->is_short_of_memory |= !sl_journey_copy(&self->last_fills[kind][unit], &own->journey);
}

static sl_bank_history *bank_at(const sl_journeys *self, sl_dram_place place) {
  return &self->banks[place.channel * self->config->dram.banks + place.bank];
}

// The way back from a slice has the rest of L2's latency, and then the crossbar's.
static void add_return(sl_journeys *self, track *own, const sl_monitor_event *event) {
  const sl_journey *journey = &own->journey;
  if (!journey->count)
    return;
  sl_journey_step step = {.unit = journey->steps[journey->count - 1].unit, .place = SL_AT_L2};
  uint32_t cycles = self->config->crossbar.latency_cycles;
  step.end_ps =
      event->time_ps -
      sl_min(event->time_ps, (sl_max(cycles, 1) - 1) * event->queue->producer->clock->period_ps);
  add_step(self, own, step);
  add(self, own, event, SL_AT_CROSSBAR, SL_STEP_FIXED, event->time_ps);
}

static void on_push(sl_journeys *self, track *own, const sl_monitor_event *event) {
  if (event->is_response && own->has_missed)
    take_over_fill(self, own, event);
  else if (event->is_response && event->link == SL_TO_PORT)
    add_return(self, own, event);
  if (event->is_response && event->link == SL_TO_DRAM && own->columns)
    self->is_short_of_memory |= !sl_journey_add_dram(&own->journey, self->config, own->place,
                                                     own->columns, bank_at(self, own->place));
  else
    add(self, own, event, places_of(self, event).before, SL_STEP_WAIT, event->time_ps);
  own->has_missed = false;
  own->is_returning = event->is_response;
  if (event->link == SL_TO_PORT)
    own->translation_ps = self->translation_ps[event->unit];
}

static void on_pop(sl_journeys *self, track *own, const sl_monitor_event *event) {
  queue_places places = places_of(self, event);
  uint64_t period_ps = event->queue->consumer->clock->period_ps, ready_ps = event->pop.ready_ps;
  uint64_t pushed_ps = sl_journey_end_ps(&own->journey);
  // These two delays stand for the time of DRAM's data, and of a hit in a hub.
  bool has_fixed_delay =
      event->is_response && (event->link == SL_TO_DRAM || event->link == SL_TO_HUB);
  uint64_t fixed_ps = (pushed_ps / period_ps + event->queue->latency_cycles) * period_ps;
  sl_journey_cut(&own->journey, ready_ps);
  add(self, own, event, places.latency, SL_STEP_FIXED,
      has_fixed_delay ? ready_ps : sl_min(fixed_ps, ready_ps));
  add(self, own, event, places.delay, SL_STEP_WAIT, ready_ps);
  if (event->link == SL_TO_PORT && !event->is_response) // its own TLB miss, and those ahead of it
    add(self, own, event, SL_AT_TLB, SL_STEP_WAIT,
        sl_min(event->time_ps, ready_ps + self->translation_ps[event->unit] - own->translation_ps));
  add(self, own, event, places.after, SL_STEP_WAIT, event->time_ps);
  if (!event->is_response) {
    own->place = event->pop.place;
    own->columns = (uint8_t)sl_sector_count(event->pop.read_sectors);
  } else if (event->link == SL_TO_L1) {
    self->on_end(self->context, &own->journey);
  } else {
    keep_fill(self, own, event);
  }
}

static void on_verdict(sl_journeys *self, track *own, const sl_monitor_event *event) {
  sl_journey_step step = {.end_ps = event->time_ps,
                          .unit = (uint16_t)event->unit,
                          .place = event->link == SL_TO_L1 ? SL_AT_L1 : SL_AT_L2,
                          .kind = SL_STEP_STALL,
                          .note = own->stall};
  if (own->is_stalled)
    add_step(self, own, step);
  own->is_stalled = event->kind == SL_SAW_STALL;
  if (own->is_stalled) {
    own->stall = (uint8_t)event->stall;
    return;
  }
  step.kind = SL_STEP_LOOKUP;
  step.note = (uint8_t)event->lookup.outcome;
  step.where = event->lookup.set;
  add_step(self, own, step);
  own->has_missed = sl_op_reads(own->journey.op) && step.note != SL_HIT && step.note != SL_BYPASSED;
}

static void notify(void *context, const sl_monitor_event *event) {
  sl_journeys *self = context;
  if (event->kind == SL_SAW_COMMAND && !event->dram.is_forecast)
    sl_bank_history_note(bank_at(self, event->dram.place), event);
  if (event->kind == SL_SAW_POP && event->link == SL_TO_PORT)
    self->translation_ps[event->unit] += event->pop.translation_ps;
  track *own = event->payload ? track_of(self, event) : NULL;
  if (own && event->kind == SL_SAW_PUSH)
    on_push(self, own, event);
  else if (own && event->kind == SL_SAW_POP)
    on_pop(self, own, event);
  else if (own)
    on_verdict(self, own, event);
}

sl_journeys *sl_journeys_create(sl_gpu *gpu, void (*on_end)(void *context, const sl_journey *),
                                void *context, sl_error *error) {
  sl_monitor *monitor = sl_gpu_monitor(gpu, error);
  if (!monitor)
    return NULL;
  const sl_config *config = sl_monitor_config(monitor);
  sl_journeys *self = calloc(1, sizeof *self);
  sl_bank_history *banks =
      calloc((size_t)sl_config_channels(config) * config->dram.banks, sizeof *banks);
  if (!self || !banks) {
    free(self);
    free(banks);
    (void)sl_fail_memory(error);
    return NULL;
  }
  self->listener = (sl_listener){.notify = notify, .context = self};
  self->config = config;
  self->sm_clock = sl_gpu_sm_clock(gpu);
  self->on_end = on_end;
  self->context = context;
  self->tracks.record_bytes = sizeof(track);
  self->banks = banks;
  sl_monitor_add(monitor, &self->listener);
  return self;
}

void sl_journeys_destroy(sl_journeys *journeys) {
  if (!journeys)
    return;
  for (size_t i = 0; i < journeys->tracks.count; i++)
    sl_journey_free(&((track *)sl_index_record(&journeys->tracks, i))->journey);
  for (size_t kind = 0; kind < FILLED_KINDS; kind++)
    for (size_t unit = 0; unit < SL_MAX_SLICES; unit++)
      sl_journey_free(&journeys->last_fills[kind][unit]);
  sl_journey_free(&journeys->write.journey);
  sl_index_free(&journeys->tracks);
  free(journeys->banks);
  free(journeys);
}

const sl_journey *sl_journeys_follow_write(sl_journeys *journeys, uint64_t id) {
  journeys->write_id = id;
  return &journeys->write.journey;
}

bool sl_journeys_check(const sl_journeys *journeys, sl_error *error) {
  return !journeys->is_short_of_memory || sl_fail_memory(error);
}
