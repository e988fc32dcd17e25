#include "bridges/testbench/checker.h"

#include "bridges/testbench/monitor.h"

#include <string.h>

typedef struct checker {
  sl_monitor monitor;
  bool passed;           // the last evaluation
  bool was_idle;         // at the last tick
  sl_any_pins idle_pins; // as they were then
  max_align_t state[];   // of the rules
} checker;

// The rule that all clocked blocks share: after an idle tick, the same inputs give the same
// outputs.
static bool check_idle(const checker *self, const void *pins, sl_error *error) {
  const sl_block_shape *shape = &self->monitor.site.shape;
  sl_block_port port;
  if (!self->was_idle || memcmp(pins, &self->idle_pins, sl_pins_size(shape)) == 0 ||
      sl_pins_differ(shape, SL_INPUT, pins, &self->idle_pins, &port) ||
      !sl_pins_differ(shape, SL_OUTPUT, pins, &self->idle_pins, &port))
    return true;
  return sl_broken(&self->monitor.site, error, "idle_o was high, yet %s changed while no input did",
                   port.name);
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  checker *self = (checker *)block;
  const sl_block_site *site = &self->monitor.site;
  self->passed = sl_block_evaluate(self->monitor.inner, pins, error);
  if (self->passed && !sl_pins_in_reset(&site->shape, pins))
    self->passed =
        sl_descriptor_of(&site->shape)->contract->check(self->state, site, pins, error) &&
        check_idle(self, pins, error);
  return self->passed;
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  checker *self = (checker *)block;
  const sl_block_shape *shape = &self->monitor.site.shape;
  const sl_contract_rules *rules = sl_descriptor_of(shape)->contract;
  if (sl_pins_in_reset(shape, pins)) {
    memset(self->state, 0, rules->state_size - rules->scratch_size);
    self->was_idle = false;
  } else if (self->passed) {
    if (rules->advance)
      rules->advance(self->state, pins);
    self->was_idle = sl_pins_idle(shape, pins);
    if (self->was_idle)
      memcpy(&self->idle_pins, pins, sl_pins_size(shape));
  }
  return sl_block_tick(self->monitor.inner, pins, error);
}

sl_block *sl_contract_create(const sl_block_site *site, sl_block *inner) {
  static const sl_block_ops ops = {evaluate, tick, sl_monitor_destroy, NULL};
  size_t state_size = sl_descriptor_of(&site->shape)->contract->state_size;
  return sl_monitor_create(sizeof(checker) + state_size, &ops, site, inner);
}
