// A block that records the ports of the block inside it.
#include "waves/recorder.h"

#include <stdlib.h>

typedef struct recorded_port {
  sl_signal *signal;
  uint32_t offset;
} recorded_port;

typedef struct recorded_block {
  sl_block block;
  sl_block *inner;
  sl_waves *waves;
  sl_signal *clock; // or NULL
  size_t port_count;
  recorded_port ports[];
} recorded_block;

static void record(const recorded_block *self, const char *pins, sl_signal_role role) {
  for (const recorded_port *port = self->ports; port < self->ports + self->port_count; port++)
    if (port->signal->role == role)
      sl_recorder_change(self->waves, port->signal, pins + port->offset);
}

// Not inlined, so that outside the window a call is only passed on.
__attribute__((noinline)) static bool evaluate_in_window(recorded_block *self, void *pins,
                                                         sl_error *error) {

  sl_recorder_wake(self->waves);
  record(self, pins, SL_SIGNAL_INPUT); // first, in case the block never returns
  bool succeeded = sl_block_evaluate(self->inner, pins, error);
  record(self, pins, SL_SIGNAL_OUTPUT);
  return succeeded;
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  recorded_block *self = (recorded_block *)block;
  return sl_recorder_in_window(self->waves) ? evaluate_in_window(self, pins, error)
                                            : sl_block_evaluate(self->inner, pins, error);
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  recorded_block *self = (recorded_block *)block;
  if (sl_recorder_in_window(self->waves))
    sl_waves_set(self->waves, self->clock, &(uint8_t){1});
  return sl_block_tick(self->inner, pins, error);
}

static void destroy(sl_block *block) {
  sl_block_destroy(((recorded_block *)block)->inner);
  free(block);
}

static sl_signal *add_port(sl_waves *waves, const char *scope, const char *side, const char *name,
                           sl_signal model) {
  return sl_recorder_add(waves, sl_arena_format(&waves->arena, "%s.%s.%s", scope, side, name),
                         model);
}

sl_block *sl_waves_wrap(sl_waves *waves, sl_block *inner, const char *scope, const char *side,
                        const sl_port *ports, size_t port_count, const sl_clock *clock) {
  static const sl_block_ops ops = {.evaluate = evaluate, .tick = tick, .destroy = destroy};
  recorded_block *self = malloc(sizeof *self + port_count * sizeof *self->ports);
  if (!self) {
    waves->arena.failed = true;
    return inner;
  }
  *self = (recorded_block){.block = {&ops}, .inner = inner, .waves = waves};
  if (clock)
    self->clock = add_port(
        waves, scope, side, "clk_i",
        (sl_signal){.role = SL_SIGNAL_INPUT, .bits = 1, .pulse_ps = (clock->period_ps + 1) / 2});
  for (const sl_port *port = ports; port < ports + port_count; port++) {
    sl_signal model = {.role = port->direction == SL_INPUT ? SL_SIGNAL_INPUT : SL_SIGNAL_OUTPUT,
                       .bits = port->bits,
                       .value_names = port->value_names};
    sl_signal *signal = add_port(waves, scope, side, port->name, model);
    if (signal)
      self->ports[self->port_count++] = (recorded_port){signal, port->offset};
  }
  if (self->clock || self->port_count)
    return &self->block;
  free(self);
  return inner;
}
