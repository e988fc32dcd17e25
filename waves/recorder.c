#include "waves/recorder.h"

#include <fnmatch.h>
#include <string.h>

bool sl_waves_glob_covers(const char *glob, char *path) {
  bool covers = fnmatch(glob, path, 0) == 0;
  for (char *dot = strchr(path, '.'); dot && !covers; dot = strchr(dot + 1, '.')) {
    *dot = '\0';
    covers = fnmatch(glob, path, 0) == 0;
    *dot = '.';
  }
  return covers;
}

static bool is_selected(sl_waves *waves, char *path) {
  bool selected = !waves->options.scope_count || sl_waves_glob_covers("run", path);
  for (size_t i = 0; i < waves->options.scope_count; i++)
    if (sl_waves_glob_covers(waves->options.scopes[i], path))
      selected = waves->scope_matched[i] = true;
  return selected;
}

sl_signal *sl_recorder_add(sl_waves *waves, const char *path, const sl_signal *like) {
  assert(!waves->sim);
  sl_signal model = *like;
  model.bytes = model.kind == SL_SIGNAL_TEXT    ? SL_SIGNAL_TEXT_BYTES
                : model.kind == SL_SIGNAL_LABEL ? model.bytes
                : model.kind == SL_SIGNAL_LANE  ? sizeof(sl_lane_value)
                                                : (uint32_t)sl_divide_up(model.bits, 8);
  size_t words = sl_signal_words(&model), path_bytes = strlen(path) + 1;
  sl_signal *signal =
      sl_arena_alloc(&waves->arena, 1, sizeof *signal + 2 * words * sizeof(uint64_t) + path_bytes);
  if (!signal)
    return NULL;
  *signal = model;
  signal->latest = (uint64_t *)(signal + 1);
  signal->initial = signal->latest + words;
  char *own_path = memcpy(signal->initial + words, path, path_bytes), *dot = strrchr(own_path, '.');
  if (!is_selected(waves, own_path))
    return NULL;
  signal->path = own_path;
  signal->name = dot ? dot + 1 : own_path;
  signal->index = waves->last_signal ? waves->last_signal->index + 1 : 0;
  *(waves->last_signal ? &waves->last_signal->next : &waves->dump.signals) = signal;
  waves->last_signal = signal;
  return signal;
}

sl_signal *sl_waves_declare(sl_waves *waves, const char *path, uint32_t bits,
                            const char *const *value_names) {
  assert(bits > 0);
  return sl_recorder_add(waves, path, &(sl_signal){.bits = bits, .value_names = value_names});
}

sl_signal *sl_waves_declare_level(sl_waves *waves, const char *path) {
  return sl_recorder_add(waves, path, &(sl_signal){.role = SL_SIGNAL_LEVEL, .bits = 32});
}

sl_signal *sl_waves_declare_label(sl_waves *waves, const char *path, uint32_t bytes,
                                  void (*describe)(const void *value, char *text),
                                  uint64_t pulse_ps) {
  return sl_recorder_add(
      waves, path,
      &(sl_signal){
          .kind = SL_SIGNAL_LABEL, .bytes = bytes, .pulse_ps = pulse_ps, .describe = describe});
}

uint64_t sl_recorder_time_ps(const sl_waves *waves, uint64_t from_ps, uint64_t cycles) {
  uint64_t period_ps = waves->options.period_ps;
  return cycles > (SL_NEVER - from_ps) / period_ps ? SL_NEVER : from_ps + cycles * period_ps;
}

void sl_recorder_wake(sl_waves *waves) {
  if (waves->is_awake || waves->sim->now_ps < waves->from_ps)
    return;
  waves->is_awake = true;
  for (sl_lane *lane = waves->lanes; lane; lane = lane->next) {
    sl_queue_observe(lane->queue, &lane->observer);
    if (lane->depth)
      sl_recorder_preset(lane->depth, &lane->queue->count);
  }
  if (!waves->is_armed)
    sl_dump_begin(&waves->dump, waves->from_ps);
}

void sl_waves_add_source(sl_waves *waves, sl_waves_source source) {
  assert(!waves->sim && !waves->source.advance);
  waves->source = source;
}

void sl_waves_wake_source(sl_waves *waves, uint64_t time_ps) {
  waves->sim->alarm.at_ps = sl_min(waves->sim->alarm.at_ps, time_ps);
}

void sl_recorder_catch_up(void *context) {
  sl_waves *waves = context;
  const sl_waves_source *source = &waves->source;
  sl_recorder_wake(waves);
  if (!waves->is_awake || !source->advance)
    return;
  if (!waves->source_has_begun)
    source->begin(source->context, waves->from_ps);
  waves->source_has_begun = true;
  sl_sim *sim = waves->sim;
  uint64_t next_ps = source->advance(source->context, sl_min(sim->now_ps, waves->to_ps - 1));
  sim->alarm = (sl_alarm){sl_recorder_catch_up, waves, sl_min(next_ps, waves->to_ps)};
  if (sim->now_ps < waves->to_ps)
    return;
  source->end(source->context);
  waves->source = (sl_waves_source){0};
  sim->alarm.fire = NULL;
}

bool sl_waves_listens(sl_waves *waves) {
  if (!sl_recorder_in_window(waves))
    return false;
  sl_recorder_wake(waves);
  return true;
}

void sl_recorder_preset(sl_signal *signal, const void *bytes) {
  memcpy(signal->latest, bytes, signal->bytes);
  memcpy(signal->initial, bytes, signal->bytes);
  signal->has_latest = signal->has_initial = true;
}

// Drops the history from before `time_ps`.
static void forget_before(sl_waves *waves, uint64_t time_ps) {
  uint64_t dropped_ps;
  while (sl_history_drop(&waves->history, time_ps, &dropped_ps))
    continue;
}

// The earliest time that a trigger now would ask for.
static uint64_t wanted_from_ps(const sl_waves *waves) {
  uint64_t now_ps = waves->sim->now_ps;
  return now_ps - sl_min(now_ps - waves->from_ps, waves->before_ps);
}

// Stores the value, and returns whether it is a change. A value of up to 8 bytes, as most are, is
// compared without a call of memcmp.
static bool update_latest(sl_signal *signal, const void *bytes) {
  if (signal->bytes > sizeof(uint64_t)) {
    bool is_new = signal->pulse_ps || memcmp(signal->latest, bytes, signal->bytes) != 0;
    memcpy(signal->latest, bytes, signal->bytes);
    return is_new;
  }
  uint64_t value = 0;
  for (uint32_t i = signal->bytes; i--;)
    value = value << 8 | ((const uint8_t *)bytes)[i];
  bool is_new = signal->pulse_ps || value != *signal->latest;
  *signal->latest = value;
  return is_new;
}

static void change_at(sl_waves *waves, sl_signal *signal, const void *bytes, uint64_t time_ps) {
  bool is_new = update_latest(signal, bytes);
  if (!signal->has_latest)
    is_new = signal->has_latest = true;
  if (!is_new)
    return;
  waves->latest_ps = time_ps = sl_max(time_ps, waves->latest_ps);
  if (waves->is_armed) {
    forget_before(waves, wanted_from_ps(waves));
    sl_history_add(&waves->history, time_ps, signal);
  } else {
    sl_writer_change(&waves->writer, time_ps, signal, signal->latest);
  }
}

void sl_recorder_change(sl_waves *waves, sl_signal *signal, const void *bytes) {
  change_at(waves, signal, bytes, waves->sim->now_ps);
}

void sl_waves_set_at(sl_waves *waves, sl_signal *signal, const void *bytes, uint64_t time_ps) {
  if (signal && time_ps < waves->to_ps)
    change_at(waves, signal, bytes, sl_max(time_ps, waves->from_ps));
}

void sl_waves_set(sl_waves *waves, sl_signal *signal, const void *bytes) {
  if (!signal)
    return;
  if (sl_waves_listens(waves))
    sl_recorder_change(waves, signal, bytes);
  else if (!waves->sim || waves->sim->now_ps < waves->from_ps)
    sl_recorder_preset(signal, bytes);
}

void sl_recorder_fire(sl_waves *waves) {
  uint64_t now_ps = waves->sim->now_ps;
  waves->from_ps = sl_min(waves->from_ps, now_ps); // SL_NEVER for a trigger without history
  sl_recorder_wake(waves);
  uint64_t begin_ps = wanted_from_ps(waves);
  waves->history_was_cut = waves->history.whole_from_ps > begin_ps;
  if (waves->history_was_cut) {
    uint64_t cycle = sl_divide_up(waves->history.whole_from_ps, waves->options.period_ps);
    begin_ps = sl_min(sl_recorder_time_ps(waves, 0, cycle), now_ps);
  }
  forget_before(waves, begin_ps);
  sl_dump_begin(&waves->dump, begin_ps);
  uint64_t time_ps;
  for (sl_signal *signal; (signal = sl_history_drop(&waves->history, SL_NEVER, &time_ps));)
    sl_writer_change(&waves->writer, time_ps, signal, signal->initial);
  sl_history_free(&waves->history);
  waves->is_armed = false;
  waves->latest_ps = sl_max(waves->latest_ps, begin_ps);
  waves->trigger_ps = now_ps;
}

void sl_waves_pin(sl_waves *waves, const char *text) {
  sl_writer_catch_up(&waves->writer);
  sl_focus_pin(&waves->dump.focus, text);
}

void sl_recorder_count_down(sl_waves *waves) {
  uint64_t now_ps = waves->sim->now_ps, period_ps = waves->options.period_ps;
  uint64_t next_cycle_ps = now_ps - now_ps % period_ps + period_ps;
  waves->to_ps =
      sl_min(waves->to_ps, sl_recorder_time_ps(waves, next_cycle_ps, waves->options.after_cycles));
}
