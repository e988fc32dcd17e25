#include "bridges/verilator/unknowns.h"

#include "bridges/testbench/monitor.h"
#include "bridges/testbench/shrink.h"
#include "models/blocks/contract.h"

#include <string.h>

enum {
  MAX_SHADOWS = 15,         // all ones, and seven random patterns each with its complement
  THOROUGH_STEPS = 2048,    // evaluations after which the random shadows are dropped
  QUICK_HISTORY_STEPS = 256 // evaluations that a quick check keeps
};

typedef struct unknowns {
  sl_monitor monitor;
  const sl_module *module;
  sl_rtl_options options;
  sl_unknowns_check check;
  sl_stimulus history; // the first evaluations, to find the cause by
  uint64_t steps;      // evaluations so far
  unsigned shadow_count;
  sl_block *shadows[MAX_SHADOWS];
  sl_power_on power_on[MAX_SHADOWS];
} unknowns;

// Evaluates a shadow with the inputs on `pins`. `*port` gets a name only if an output differs.
static bool compare(const unknowns *self, sl_block *shadow, const void *pins, sl_block_port *port,
                    sl_error *error) {
  const sl_block_shape *shape = &self->monitor.site.shape;
  size_t size = sl_pins_size(shape);
  sl_any_pins expected, actual;
  memcpy(&actual, pins, size);
  if (!sl_block_evaluate(shadow, &actual, error))
    return false;
  if (!memcmp(&actual, pins, size) ||
      (!self->check.all_outputs_matter && sl_pins_in_reset(shape, pins)))
    return true;
  memcpy(&expected, pins, size);
  void (*clear_dont_cares)(void *) = sl_descriptor_of(shape)->contract->clear_dont_cares;
  if (!self->check.all_outputs_matter && clear_dont_cares) {
    clear_dont_cares(&expected);
    clear_dont_cares(&actual);
  }
  return !memcmp(&actual, &expected, size) ||
         !sl_pins_differ(shape, SL_OUTPUT, &expected, &actual, port);
}

static bool fails_again(const unknowns *self, sl_power_on *power_on) {
  sl_clock clock = {0};
  sl_block_site site = self->monitor.site;
  site.clock = &clock;
  sl_block *shadow = sl_module_shadow(self->module, &site, &self->options, power_on);
  bool agrees = true;
  for (size_t i = 0; shadow && agrees && i < self->history.count; i++) {
    sl_step *step = sl_stimulus_at(&self->history, i);
    sl_block_port port;
    sl_error ignored;
    clock.cycle = step->cycle;
    agrees = compare(self, shadow, step->pins, &port, &ignored) &&
             (!step->ticks || sl_block_tick(shadow, step->pins, &ignored));
  }
  sl_block_destroy(shadow);
  return !agrees;
}

// Bisects the places in the module's code that make up a value, for the first one that is needed to
// make the shadow differ.
static const char *find_cause(const unknowns *self, unsigned shadow) {
  const char *cause = "it depends on the power-on state, an X or a signal that is not driven";
  uint32_t too_few = 0, enough = self->module->origin.sites + 1;
  while (self->history.count == self->steps && too_few + 1 < enough) {
    sl_power_on trial = {self->power_on[shadow].pattern, too_few + (enough - too_few) / 2, NULL};
    if (fails_again(self, &trial)) {
      enough = trial.sites;
      cause = trial.last_cause ? trial.last_cause : cause;
    } else {
      too_few = trial.sites;
    }
  }
  return cause;
}

static bool shadow_stopped(sl_error *error) {
  if (error->status == SL_CHECK_FAILED)
    sl_error_append(error, "\nWhether it does depends on the power-on state or an X.");
  return false;
}

static void keep_shadows(unknowns *self, unsigned count) {
  while (self->shadow_count > count)
    sl_block_destroy(self->shadows[--self->shadow_count]);
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  unknowns *self = (unknowns *)block;
  if (!sl_block_evaluate(self->monitor.inner, pins, error))
    return false;
  if (self->steps++ < (self->check.is_thorough ? THOROUGH_STEPS : QUICK_HISTORY_STEPS)) {
    sl_stimulus_add(&self->history, pins, 1, false);
    if (self->history.failed)
      return sl_fail_memory(error);
    sl_stimulus_at(&self->history, self->history.count - 1)->cycle =
        sl_site_cycle(&self->monitor.site);
  } else if (self->history.count) {
    sl_stimulus_free(&self->history);
    keep_shadows(self, 1);
  }
  for (unsigned i = 0; i < self->shadow_count; i++) {
    sl_block_port port = {0};
    if (!compare(self, self->shadows[i], pins, &port, error))
      return port.name ? sl_site_fail(&self->monitor.site, error, "%s" SL_IS_UNKNOWN ": %s",
                                      port.name, find_cause(self, i))
                       : shadow_stopped(error);
  }
  return true;
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  unknowns *self = (unknowns *)block;
  if (!sl_block_tick(self->monitor.inner, pins, error))
    return false;
  if (self->history.count)
    sl_stimulus_at(&self->history, self->history.count - 1)->ticks = true;
  for (unsigned i = 0; i < self->shadow_count; i++)
    if (!sl_block_tick(self->shadows[i], pins, error))
      return shadow_stopped(error);
  return true;
}

static void destroy(sl_block *block) {
  unknowns *self = (unknowns *)block;
  keep_shadows(self, 0);
  sl_stimulus_free(&self->history);
  sl_monitor_destroy(block);
}

sl_block *sl_unknowns_create(const sl_module *module, const sl_block_site *site,
                             const sl_rtl_options *options, sl_unknowns_check check,
                             sl_block *inner) {
  static const sl_block_ops ops = {evaluate, tick, destroy, NULL};
  unknowns *self = sl_monitor_create(sizeof *self, &ops, site, inner);
  if (!self)
    return NULL;
  *self = (unknowns){self->monitor, module, *options, check,
                     .history = sl_stimulus_start(&site->shape)};
  for (unsigned i = 0; i < (check.is_thorough ? MAX_SHADOWS : 1); i++) {
    self->power_on[i] = (sl_power_on){.pattern = i + 1, .sites = UINT32_MAX};
    self->shadows[self->shadow_count++] =
        sl_module_shadow(module, site, options, &self->power_on[i]);
    if (!self->shadows[i]) {
      destroy(&self->monitor.block);
      return NULL;
    }
  }
  return &self->monitor.block;
}
