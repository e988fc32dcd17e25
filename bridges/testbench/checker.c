// The wrapper that applies a block's rules, and the one rule that all clocked blocks share.
#include "bridges/testbench/checker.h"

#include "models/blocks/contract.h"
#include "models/blocks/pins.h"

#include <stdlib.h>
#include <string.h>

typedef struct contract {
  sl_block block;
  sl_block_site site;
  sl_block *inner;
  const sl_contract_rules *rules;
  bool passed;           // the last evaluation
  bool was_idle;         // at the last tick
  sl_any_pins idle_pins; // as they were then
  uint64_t state[];
} contract;

// After an idle tick, the same inputs must give the same outputs.
static bool check_idle(const contract *self, const void *pins, sl_error *error) {
  const sl_block_shape *shape = &self->site.shape;
  sl_port port;
  if (!self->was_idle || memcmp(pins, &self->idle_pins, sl_block_pins_size(shape->kind)) == 0 ||
      sl_pins_differ(shape, SL_INPUT, pins, &self->idle_pins, &port) ||
      !sl_pins_differ(shape, SL_OUTPUT, pins, &self->idle_pins, &port))
    return true;
  return sl_broken(&self->site, error, "idle_o was high, yet %s changed while no input did",
                   port.name);
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  contract *self = (contract *)block;
  self->passed = sl_block_evaluate(self->inner, pins, error);
  if (self->passed && !sl_pins_in_reset(self->site.shape.kind, pins))
    self->passed =
        self->rules->check(self->state, &self->site, pins, error) && check_idle(self, pins, error);
  return self->passed;
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  contract *self = (contract *)block;
  if (sl_pins_in_reset(self->site.shape.kind, pins)) {
    memset(self->state, 0, self->rules->state_size - self->rules->scratch_size);
    self->was_idle = false;
  } else if (self->passed && self->rules->advance) {
    self->rules->advance(self->state, &self->site, pins);
    self->was_idle = sl_pins_idle(self->site.shape.kind, pins);
    if (self->was_idle)
      memcpy(&self->idle_pins, pins, sl_block_pins_size(self->site.shape.kind));
  }
  return sl_block_tick(self->inner, pins, error);
}

static void destroy(sl_block *block) {
  sl_block_destroy(((contract *)block)->inner);
  free(block);
}

sl_block *sl_contract_create(const sl_block_site *site, sl_block *inner) {
  static const sl_block_ops ops = {evaluate, tick, destroy, NULL};
  static const sl_contract_rules *const rules_by_kind[] = {
      [SL_MERGE_BUFFER] = &sl_merge_rules,
      [SL_SET_HASH] = &sl_hash_rules,
      [SL_BANK_ARBITER] = &sl_arbiter_rules,
  };
  const sl_contract_rules *rules = rules_by_kind[site->shape.kind];
  contract *self = inner ? calloc(1, sizeof *self + rules->state_size) : NULL;
  if (!self) {
    sl_block_destroy(inner);
    return NULL;
  }
  self->block.ops = &ops;
  self->site = *site;
  self->inner = inner;
  self->rules = rules;
  return &self->block;
}
