#include "bridges/api/wave_settings.h"

#include "tlm/util/text.h"

#include <string.h>

#define MAX_CYCLES (UINT64_C(1) << 42) // still fits a time in picoseconds

static sl_wave_settings *refine(void *target) {
  ((sl_wave_settings *)target)->refined = true;
  return target;
}

// Reads FIRST:LAST, of which either may be left out and keep its value.
static bool take_range(const char *text, uint64_t max, uint64_t *first, uint64_t *last,
                       sl_error *error) {
  char head[32] = "";
  size_t length = strcspn(text, ":");
  if (!text[length] || length >= sizeof head)
    return sl_fail(error, SL_BAD_INPUT, "expected two numbers with ':' between, not '%.100s'",
                   text);
  memcpy(head, text, length);
  const char *tail = text + length + 1;
  return (!*head || sl_take_number(head, 0, max, first, error)) &&
         (!*tail || sl_take_number(tail, *first + 1, max, last, error));
}

static bool take_window(void *target, const char *value, sl_error *error) {
  sl_waves_options *waves = &refine(target)->waves;
  return take_range(value, MAX_CYCLES, &waves->from_cycle, &waves->to_cycle, error);
}

static bool add_glob(sl_globs *list, const char *glob, sl_error *error) {
  if (list->count == SL_MAX_SCOPES)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d", SL_MAX_SCOPES);
  list->globs[list->count++] = glob;
  return true;
}

static bool take_scope(void *target, const char *value, sl_error *error) {
  return add_glob(&refine(target)->scopes, value, error);
}

static bool take_internals(void *target, const char *value, sl_error *error) {
  return add_glob(&refine(target)->internals, value, error);
}

static bool take_addresses(sl_waves_options *waves, const char *value, sl_error *error) {
  waves->last_address = UINT64_MAX;
  if (strchr(value, ':'))
    return take_range(value, UINT64_MAX - 1, &waves->first_address, &waves->last_address, error);
  bool ok = sl_take_number(value, 0, UINT64_MAX, &waves->first_address, error);
  waves->last_address = waves->first_address;
  return ok;
}

static bool take_trigger(void *target, const char *value, sl_error *error) {
  sl_wave_settings *settings = refine(target);
  sl_waves_options *waves = &settings->waves;
  settings->latency_cycles = strcmp(value, "slowest") ? 0 : UINT64_MAX;
  waves->trigger = SL_TRIGGER_FAILURE; // which also stands if no load turns out to be slow
  if (settings->latency_cycles || !strcmp(value, "failure"))
    return true;
  char kind[16];
  unsigned index = 0;
  const char *what = sl_split_pair(value, kind, sizeof kind, error);
  static const char *const kinds[] = {"address", "kernel", "request", "latency", NULL};
  if (!what || !sl_take_choice(kind, kinds, &index, error))
    return sl_fail(error, SL_BAD_INPUT,
                   "'%.100s' is not address=FIRST[:LAST], kernel=NAME, request=ID, "
                   "latency=CYCLES, slowest or failure",
                   value);
  if (!strcmp(kinds[index], "latency"))
    return sl_take_number(what, 1, MAX_CYCLES, &settings->latency_cycles, error);
  waves->trigger = (sl_trigger)(SL_TRIGGER_ADDRESS + index);
  waves->kernel = waves->trigger == SL_TRIGGER_KERNEL ? what : NULL;
  if (waves->trigger == SL_TRIGGER_ADDRESS)
    return take_addresses(waves, what, error);
  return waves->kernel || sl_take_number(what, 0, UINT64_MAX, &waves->request_id, error);
}

static bool take_before(void *target, const char *value, sl_error *error) {
  sl_wave_settings *settings = refine(target);
  settings->has_before = true;
  return sl_take_number(value, 0, MAX_CYCLES, &settings->waves.before_cycles, error);
}

static bool take_after(void *target, const char *value, sl_error *error) {
  sl_wave_settings *settings = refine(target);
  settings->has_after = true;
  return sl_take_number(value, 0, MAX_CYCLES, &settings->waves.after_cycles, error);
}

static bool take_follow(void *target, const char *value, sl_error *error) {
  sl_waves_options *waves = &refine(target)->waves;
  waves->follows = true;
  return sl_take_number(value, 0, UINT64_MAX, &waves->request_id, error);
}

const sl_option sl_waveform_options[] = {
    {"--waves", "FILE.fst", "write a waveform, and FILE.gtkw for GTKWave", NULL,
     offsetof(sl_wave_settings, waves.path)},
    {"--waves-window", "FROM:TO", "only these SM cycles, counted from the run's start", take_window,
     0},
    {"--waves-scope", "GLOB", "only these signals, such as 'sm0.*'; repeatable", take_scope, 0},
    {"--waves-internals", "GLOB", "add the RTL's own signals in these blocks, such as sm0.merge",
     take_internals, 0},
    {"--waves-trigger", "WHAT",
     "only around slowest, latency=N, address=A[:B], kernel=NAME, request=ID or failure",
     take_trigger, 0},
    {"--waves-before", "CYCLES", "how much before the trigger (default: 1000)", take_before, 0},
    {"--waves-after", "CYCLES", "how much after it (default: 1000)", take_after, 0},
    {"--waves-follow", "ID", "give one request a lane of its own", take_follow, 0},
    {0},
};

bool sl_waves_resolve(const sl_wave_settings *settings, sl_waves_options *waves, sl_error *error) {
  *waves = settings->waves;
  if (!waves->path && settings->refined)
    return sl_fail(error, SL_BAD_INPUT, "the --waves-... options need --waves FILE.fst");
  if (waves->trigger == SL_TRIGGER_NONE && (settings->has_before || settings->has_after))
    return sl_fail(error, SL_BAD_INPUT, "--waves-before and --waves-after need --waves-trigger");
  if (settings->latency_cycles)
    return sl_fail(error, SL_BAD_INPUT,
                   "a trigger on a latency takes two runs, which only `sectorlab run` makes; "
                   "its --follow slowest gives the id for a trigger on request=ID");
  waves->scopes = settings->scopes.globs;
  waves->scope_count = settings->scopes.count;
  waves->before_cycles = settings->has_before ? waves->before_cycles : SL_TRIGGER_CYCLES;
  waves->after_cycles = settings->has_after ? waves->after_cycles : SL_TRIGGER_CYCLES;
  return true;
}
