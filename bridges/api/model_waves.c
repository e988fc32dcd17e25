#include "bridges/api/model_waves.h"

#include "bridges/api/model_labels.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLE_CYCLES = 128, LABEL_CYCLES = 8 };
enum { DRAM_GBS, L2_GBS, L1_HIT_PERCENT, L2_HIT_PERCENT, OCCUPANCY_PERCENT, LEVELS };
enum { L1, L2, CACHE_LEVELS };

// DRAM's commands are given ahead of their time, so their changes wait in a heap until it comes.
typedef struct change {
  uint64_t time_ps, number; // the latter keeps those of one time in order
  enum { COMMAND, REFRESH_BEGINS, REFRESH_ENDS } kind;
  sl_command_label label;
} change;

struct sl_model_waves {
  sl_waves *waves;
  sl_monitor *monitor;
  const sl_config *config;
  const sl_sim *sim;
  sl_listener listener;
  bool shows_caches, shows_dram;
  bool is_recording, is_in_kernel, is_short_of_memory;
  uint64_t from_ps;

  sl_signal *outcomes[CACHE_LEVELS][SL_MAX_SLICES], *stalls[CACHE_LEVELS][SL_MAX_SLICES];
  sl_signal *commands[SL_MAX_CHANNELS], *depths[SL_MAX_CHANNELS]; // by controller
  sl_signal *refreshes[SL_MAX_CHANNELS];
  uint8_t refreshes_under_way[SL_MAX_CHANNELS][SL_MAX_BANKS];
  change *heap;
  size_t count, capacity;
  uint64_t changes_made, forecast_ps;

  sl_signal *levels[LEVELS];
  sl_monitor_totals totals; // at the last sample
  uint64_t sampled_ps, sample_period_ps;

  const sl_journey *journey;
  sl_signal *journey_signal;
  size_t next_step;
};

static bool is_earlier(const change *a, const change *b) {
  return a->time_ps != b->time_ps ? a->time_ps < b->time_ps : a->number < b->number;
}

static void plan(sl_model_waves *self, change planned) {
  change *heap = sl_grown(self->heap, self->count, &self->capacity, sizeof *heap);
  self->is_short_of_memory |= !heap;
  if (!heap)
    return;
  self->heap = heap;
  planned.number = self->changes_made++;
  size_t at = self->count++;
  for (; at && is_earlier(&planned, &heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = planned;
  sl_waves_wake_source(self->waves, planned.time_ps);
}

static change take_first(sl_model_waves *self) {
  change *heap = self->heap, first = heap[0], last = heap[--self->count];
  size_t at = 0;
  for (size_t child = 1; child < self->count; at = child, child = 2 * at + 1) {
    child += child + 1 < self->count && is_earlier(&heap[child + 1], &heap[child]);
    if (!is_earlier(&heap[child], &last))
      break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return first;
}

static void plan_command(sl_model_waves *self, const sl_monitor_event *event) {
  sl_dram_place place = event->dram.place;
  sl_command_label label = {place.row, (uint16_t)place.channel, (uint16_t)place.bank,
                            event->dram.command};
  if (event->dram.is_for_refresh != event->dram.is_forecast)
    return; // it has been forecast
  if (event->dram.command == SL_REFRESH) {
    if (self->config->dram.refresh == SL_REFRESH_CHANNEL && place.bank)
      return;
    if (self->config->dram.refresh == SL_REFRESH_CHANNEL)
      label.bank = SL_ALL_BANKS;
    plan(self, (change){event->time_ps, .kind = REFRESH_BEGINS, .label = label});
    plan(self, (change){event->dram.end_ps, .kind = REFRESH_ENDS, .label = label});
  }
  if (event->time_ps >= self->from_ps)
    plan(self, (change){event->time_ps, .kind = COMMAND, .label = label});
}

static void show_depth(sl_model_waves *self, uint32_t controller, uint64_t time_ps) {
  uint32_t depth = sl_monitor_dram_depth(self->monitor, controller);
  sl_waves_set_at(self->waves, self->depths[controller], &depth, time_ps);
}

static void make_change(sl_model_waves *self, change due) {
  uint32_t channel = due.label.channel;
  uint32_t controller = channel / self->config->dram.channels_per_controller;
  if (due.kind == COMMAND) {
    sl_waves_set_at(self->waves, self->commands[controller], &due.label, due.time_ps);
    show_depth(self, controller, due.time_ps);
    return;
  }
  uint8_t *under_way = self->refreshes_under_way[channel];
  bool is_for_all = due.label.bank == SL_ALL_BANKS;
  uint8_t *own = &under_way[is_for_all ? 0 : due.label.bank];
  *own = (uint8_t)(due.kind == REFRESH_BEGINS ? *own + 1 : *own - 1);
  uint64_t banks = 0;
  for (uint32_t bank = 0; bank < self->config->dram.banks; bank++)
    banks |= (uint64_t)(under_way[bank] > 0) << bank;
  banks = is_for_all && banks ? UINT64_MAX : banks;
  sl_waves_set_at(self->waves, self->refreshes[channel], &banks, due.time_ps);
}

static void notify(void *context, const sl_monitor_event *event) {
  sl_model_waves *self = context;
  unsigned level = event->link == SL_TO_L1 ? L1 : L2;
  if (event->kind == SL_SAW_COMMAND && self->shows_dram) {
    plan_command(self, event);
  } else if (event->kind == SL_SAW_POP && event->link == SL_TO_DRAM && !event->is_response) {
    show_depth(self, event->pop.place.channel / self->config->dram.channels_per_controller,
               event->time_ps);
  } else if (event->kind == SL_SAW_STALL || event->kind == SL_SAW_LOOKUP) {
    uint8_t stall = (uint8_t)(event->kind == SL_SAW_STALL ? event->stall : SL_ACCEPTED);
    if (event->link != SL_TO_HUB)
      sl_waves_set_at(self->waves, self->stalls[level][event->unit], &stall, event->time_ps);
    if (stall == SL_ACCEPTED && event->payload->op != SL_OP_FENCE)
      sl_waves_set_at(self->waves, self->outcomes[level][event->unit],
                      &(sl_lookup_label){event->lookup.outcome, event->lookup.set}, event->time_ps);
  }
}

static void show_level(sl_model_waves *self, unsigned level, uint64_t amount, uint64_t whole,
                       uint64_t time_ps) {
  if (whole) // a hit rate stands while nothing is looked up
    sl_waves_set_at(self->waves, self->levels[level],
                    &(uint32_t){(uint32_t)((amount + whole / 2) / whole)}, time_ps);
}

// A rate is that since the last sample.
static void sample(sl_model_waves *self, uint64_t time_ps) {
  const uint64_t gb_ps = SL_SECTOR_BYTES * UINT64_C(1000); // a sector a picosecond, in GB/s
  sl_monitor_totals before = self->totals;
  sl_monitor_totals now = sl_monitor_sample(self->monitor);
  uint64_t span_ps = sl_max(time_ps - self->sampled_ps, self->sample_period_ps);
  uint64_t l2_sectors = now.l2_sectors - before.l2_sectors;
  show_level(self, DRAM_GBS, gb_ps * (now.dram_sectors - before.dram_sectors), span_ps, time_ps);
  show_level(self, L2_GBS, gb_ps * l2_sectors, span_ps, time_ps);
  show_level(self, L1_HIT_PERCENT, 100 * (now.l1_hits - before.l1_hits),
             now.l1_sectors - before.l1_sectors, time_ps);
  show_level(self, L2_HIT_PERCENT, 100 * (now.l2_hits - before.l2_hits), l2_sectors, time_ps);
  show_level(self, OCCUPANCY_PERCENT, 100 * now.resident_warps,
             (uint64_t)self->config->sm.count * self->config->sm.warps, time_ps);
  self->totals = now;
  self->sampled_ps = time_ps;
}

// A load that waits for another's fetch passes no queue of the slice or the controller to blame, so
// the save file has to be told of them. The deepest of each kind is named last, and wins.
static void pin_journey(const sl_model_waves *self) {
  for (size_t i = 0; self->journey && i < self->journey->count; i++) {
    const sl_journey_step *step = &self->journey->steps[i];
    char unit[32] = "";
    if (step->is_located)
      snprintf(unit, sizeof unit, "controller%u",
               step->unit / self->config->dram.channels_per_controller);
    else if (step->place == SL_AT_L2 && (step->kind == SL_STEP_LOOKUP || step->is_borrowed))
      snprintf(unit, sizeof unit, "slice%u", step->unit);
    sl_waves_pin(self->waves, unit);
  }
}

// After the last step comes a blank.
static uint64_t next_step_ps(const sl_model_waves *self) {
  const sl_journey *journey = self->journey;
  if (!journey || self->next_step > journey->count)
    return SL_NEVER;
  return self->next_step ? journey->steps[self->next_step - 1].end_ps : journey->start_ps;
}

static void show_step(sl_model_waves *self, uint64_t time_ps) {
  sl_journey_step step;
  memset(&step, 0, sizeof step);
  if (self->next_step++ < self->journey->count)
    memcpy(&step, &self->journey->steps[self->next_step - 1], sizeof step);
  if (step.kind != SL_STEP_LOOKUP)
    sl_waves_set_at(self->waves, self->journey_signal, &step, time_ps);
}

static uint64_t advance(void *context, uint64_t until_ps) {
  sl_model_waves *self = context;
  for (;;) {
    uint64_t change_ps = self->count ? self->heap[0].time_ps : SL_NEVER;
    uint64_t sample_ps = self->sampled_ps + self->sample_period_ps, step_ps = next_step_ps(self);
    uint64_t next_ps = sl_min(sl_min(change_ps, self->forecast_ps), sl_min(sample_ps, step_ps));
    if (next_ps > until_ps)
      return next_ps;
    if (next_ps == self->forecast_ps)
      self->forecast_ps = sl_monitor_forecast(self->monitor, next_ps);
    else if (next_ps == change_ps)
      make_change(self, take_first(self));
    else if (next_ps == step_ps)
      show_step(self, step_ps);
    else
      sample(self, sample_ps);
  }
}

static void begin(void *context, uint64_t from_ps) {
  sl_model_waves *self = context;
  self->is_recording = true;
  self->from_ps = self->sampled_ps = from_ps;
  self->forecast_ps = self->shows_dram ? 0 : SL_NEVER;
  if (self->shows_caches || self->shows_dram)
    sl_monitor_add(self->monitor, &self->listener);
  if (self->shows_dram)
    sl_monitor_recall_refreshes(self->monitor, from_ps);
  self->totals = sl_monitor_sample(self->monitor);
  sample(self, from_ps);
  for (uint32_t controller = 0; controller < self->config->dram.controllers; controller++)
    show_depth(self, controller, from_ps);
}

// The last writes are commanded after the model's last edge.
static void end(void *context) {
  sl_model_waves *self = context;
  uint64_t last_ps = 0;
  for (size_t i = 0; !self->is_in_kernel && i < self->count; i++)
    if (self->heap[i].kind == COMMAND && self->heap[i].label.command == SL_WRITE)
      last_ps = sl_max(last_ps, self->heap[i].time_ps);
  (void)advance(self, last_ps);
  pin_journey(self);
  self->is_recording = false;
  sl_monitor_remove(self->monitor, &self->listener);
}

void sl_model_waves_begin_kernel(sl_model_waves *self) {
  self->is_in_kernel = true;
  self->totals = (sl_monitor_totals){0}; // as the counters have just been
}

void sl_model_waves_end_kernel(sl_model_waves *self) {
  if (self->is_recording)
    sample(self, self->sim->now_ps);
  self->is_in_kernel = false;
}

typedef struct path {
  char text[64];
} path;

static path path_of(const char *unit, uint32_t number, const char *rest) {
  path made;
  snprintf(made.text, sizeof made.text, "%s%u.%.40s", unit, number, rest);
  return made;
}

static void declare_cache(sl_model_waves *self, unsigned level, uint32_t number, double mhz) {
  const char *unit = level == L1 ? "sm" : "slice";
  sl_signal *stall = sl_waves_declare_label(
      self->waves, path_of(unit, number, level == L1 ? "l1.stall" : "l2.stall").text, 1,
      sl_describe_cache_stall, 0);
  sl_signal *outcome = sl_waves_declare_label(
      self->waves, path_of(unit, number, level == L1 ? "l1.outcome" : "l2.outcome").text,
      sizeof(sl_lookup_label), sl_describe_lookup, LABEL_CYCLES * sl_period_ps(mhz));
  sl_waves_set(self->waves, stall, &(uint8_t){SL_ACCEPTED});
  self->stalls[level][number] = stall;
  self->outcomes[level][number] = outcome;
  self->shows_caches |= stall || outcome;
}

static void declare_controller(sl_model_waves *self, uint32_t number) {
  const sl_config *config = self->config;
  self->depths[number] =
      sl_waves_declare(self->waves, path_of("controller", number, "queue_depth").text, 32, NULL);
  self->commands[number] = sl_waves_declare_label(
      self->waves, path_of("controller", number, "command").text, sizeof(sl_command_label),
      sl_describe_command, config->dram.timing.rcd_read * sl_period_ps(config->clock.dram_mhz) + 1);
  sl_waves_set(self->waves, self->depths[number], &(uint32_t){0});
  self->shows_dram |= self->depths[number] || self->commands[number];
  for (uint32_t i = 0; i < config->dram.channels_per_controller; i++) {
    uint32_t channel = number * config->dram.channels_per_controller + i;
    self->refreshes[channel] = sl_waves_declare_label(
        self->waves,
        path_of("controller", number, path_of("channel", channel, "refresh").text).text,
        sizeof(uint64_t), sl_describe_refresh, 0);
    self->shows_dram |= self->refreshes[channel] != NULL;
  }
}

static void declare(sl_model_waves *self) {
  static const char *const levels[LEVELS] = {"run.dram_gbs", "run.l2_gbs", "run.l1_hit_percent",
                                             "run.l2_hit_percent", "run.occupancy_percent"};
  const sl_config *config = self->config;
  if (self->journey)
    self->journey_signal = sl_waves_declare_label(self->waves, "run.journey",
                                                  sizeof(sl_journey_step), sl_describe_step, 0);
  for (unsigned level = 0; level < LEVELS; level++) {
    self->levels[level] = sl_waves_declare_level(self->waves, levels[level]);
    sl_waves_set(self->waves, self->levels[level], &(uint32_t){0});
  }
  for (uint32_t sm = 0; sm < config->sm.count; sm++)
    declare_cache(self, L1, sm, config->clock.sm_mhz);
  for (uint32_t slice = 0; slice < config->slices; slice++)
    declare_cache(self, L2, slice, sl_config_l2_mhz(config));
  for (uint32_t number = 0; number < config->dram.controllers; number++)
    declare_controller(self, number);
}

sl_model_waves *sl_model_waves_create(sl_waves *waves, sl_gpu *gpu, const sl_journey *journey,
                                      sl_error *error) {
  sl_monitor *monitor = sl_gpu_monitor(gpu, error);
  if (!monitor)
    return NULL;
  sl_model_waves *self = calloc(1, sizeof *self);
  if (!self) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  self->waves = waves;
  self->monitor = monitor;
  self->config = sl_monitor_config(monitor);
  self->sim = sl_gpu_sim(gpu);
  self->listener = (sl_listener){.notify = notify, .context = self};
  self->sample_period_ps = SAMPLE_CYCLES * sl_gpu_sm_clock(gpu)->period_ps;
  self->journey = journey;
  declare(self);
  sl_waves_add_source(waves, (sl_waves_source){begin, advance, end, self});
  return self;
}

void sl_model_waves_destroy(sl_model_waves *self) {
  if (self)
    free(self->heap);
  free(self);
}

bool sl_model_waves_check(const sl_model_waves *self, sl_error *error) {
  return !self->is_short_of_memory || sl_fail_memory(error);
}
