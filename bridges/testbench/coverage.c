#include "bridges/testbench/coverage.h"

#include "bridges/testbench/monitor.h"

typedef struct coverage {
  sl_monitor monitor;
  uint64_t *counts;
} coverage;

static void count(const coverage *self, const void *pins) {
  const sl_block_shape *shape = &self->monitor.site.shape;
  sl_descriptor_of(shape)->stimulus->cover(shape, pins, self->counts);
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  const coverage *self = (coverage *)block;
  bool passed = sl_block_evaluate(self->monitor.inner, pins, error);
  if (passed && !sl_is_clocked(&self->monitor.site.shape))
    count(self, pins);
  return passed;
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  count((coverage *)block, pins);
  return sl_block_tick(((sl_monitor *)block)->inner, pins, error);
}

sl_block *sl_coverage_create(const sl_block_site *site, sl_block *inner,
                             uint64_t counts[SL_MAX_COVER_POINTS]) {
  static const sl_block_ops ops = {evaluate, tick, sl_monitor_destroy, NULL};
  coverage *self = sl_monitor_create(sizeof *self, &ops, site, inner);
  if (self)
    self->counts = counts;
  return (sl_block *)self;
}
