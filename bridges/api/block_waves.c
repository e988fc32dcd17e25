#include "bridges/api/block_waves.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct internal {
  sl_signal *signal;
  const void *bytes;
} internal;

// A module's instance, whose signals are recorded as they are when its logic has settled.
typedef struct open_module {
  sl_block block;
  sl_block *inner;
  sl_waves *waves;
  size_t count;
  internal internals[];
} open_module;

static bool record_internals(const open_module *self, bool passed) {
  if (sl_waves_listens(self->waves))
    for (const internal *one = self->internals; one < self->internals + self->count; one++)
      sl_waves_set(self->waves, one->signal, one->bytes);
  return passed;
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  const open_module *self = (open_module *)block;
  return record_internals(self, sl_block_evaluate(self->inner, pins, error));
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  return sl_block_tick(((open_module *)block)->inner, pins, error);
}

static void destroy(sl_block *block) {
  sl_block_destroy(((open_module *)block)->inner);
  free(block);
}

static sl_block *with_internals(sl_waves *waves, const sl_block_site *site, sl_block *instance) {
  static const sl_block_ops ops = {evaluate, tick, destroy, NULL};
  const sl_shim_signal *signals = NULL;
  size_t count = sl_module_signals(instance, &signals);
  if (!count)
    return instance;
  open_module *self = malloc(sizeof *self + count * sizeof *self->internals);
  if (!self) {
    sl_block_destroy(instance);
    return NULL;
  }
  *self = (open_module){{&ops}, instance, waves, 0};
  for (size_t i = 0; i < count; i++) {
    char path[1024];
    snprintf(path, sizeof path, "%s.rtl.%s", site->name, signals[i].path);
    sl_signal *signal = sl_waves_declare(waves, path, signals[i].bits, NULL);
    if (signal)
      self->internals[self->count++] = (internal){signal, signals[i].bytes};
  }
  return &self->block;
}

sl_block *sl_block_waves_wrap(sl_waves *waves, const sl_block_site *site, const char *side,
                              sl_block *inner) {
  sl_port ports[SL_MAX_PORTS];
  size_t count = sl_block_ports(&site->shape, ports);
  return sl_waves_wrap(waves, inner, site->name, side, ports, count,
                       sl_is_clocked(&site->shape) ? site->clock : NULL);
}

static sl_block *watch(void *context, const sl_block_site *site, const char *side,
                       sl_block *inner) {
  sl_waves *waves = ((sl_block_waves *)context)->waves;
  if (!strcmp(side, "rtl"))
    inner = with_internals(waves, site, inner);
  return inner ? sl_block_waves_wrap(waves, site, side, inner) : NULL;
}

static bool wants_signals(void *context, const sl_block_site *site) {
  sl_block_waves *self = context;
  char path[256];
  snprintf(path, sizeof path, "%s.rtl", site->name);
  bool wanted = false;
  for (size_t i = 0; self->internals && i < self->internals->count; i++)
    if (sl_waves_glob_covers(self->internals->globs[i], path))
      wanted = self->matched[i] = true;
  return wanted;
}

void sl_block_waves_watch(sl_block_waves *recorder, sl_cosim_config *config) {
  config->watch = watch;
  config->wants_signals = wants_signals;
  config->watch_context = recorder;
}

bool sl_block_waves_check(const sl_block_waves *recorder, sl_error *error) {
  for (size_t i = 0; recorder->internals && i < recorder->internals->count; i++)
    if (!recorder->matched[i])
      return sl_fail(error, SL_BAD_INPUT,
                     "--waves-internals: '%.100s' matches no block that runs in RTL. A block is "
                     "named like sm0.merge or slice3.arbiter, and needs --cosim or --rtl",
                     recorder->internals->globs[i]);
  return true;
}
