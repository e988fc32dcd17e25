// A block that records the ports of the block inside it.
#include "waves/recorder.h"

#include <stdlib.h>
#include <string.h>

typedef struct recorded_port {
  sl_signal *signal;
  uint32_t offset, bytes;
} recorded_port;

typedef struct recorded_block {
  sl_block block;
  sl_block *inner;
  sl_waves *waves;
  sl_signal *clock; // or NULL
  uint64_t period_ps;
  char *last_pins; // the recorded ports' last values
  size_t pins_size;
  bool has_last_pins;
  bool has_run; // before the window
  size_t input_count, port_count;
  recorded_port ports[]; // the inputs first
} recorded_block;

// Compares with the last pins first, since most ports do not change from one call to the next.
static void record(recorded_block *self, const char *pins, size_t first, size_t end) {
  for (const recorded_port *port = self->ports + first; port < self->ports + end; port++) {
    const char *now = pins + port->offset;
    char *last = self->last_pins + port->offset;
    if (self->has_last_pins && *now == *last &&
        (port->bytes == 1 || !memcmp(now, last, port->bytes)))
      continue;
    memcpy(last, now, port->bytes);
    sl_recorder_change(self->waves, port->signal, now);
  }
}

static bool is_as_before(const recorded_block *self, const void *pins) {
  return self->has_last_pins && memcmp(pins, self->last_pins, self->pins_size) == 0;
}

// Not inlined, so that outside the window a call is only passed on.
SL_NOINLINE static bool evaluate_in_window(recorded_block *self, void *pins, sl_error *error) {
  sl_recorder_wake(self->waves);
  if (!is_as_before(self, pins)) // the inputs first, in case the block never returns
    record(self, pins, 0, self->input_count);
  bool succeeded = sl_block_evaluate(self->inner, pins, error);
  if (!is_as_before(self, pins))
    record(self, pins, self->input_count, self->port_count);
  self->has_last_pins = true;
  return succeeded;
}

// Ports are 0 until a block first runs. If that is before the window, their values are not known.
SL_COLD static void forget_ports(recorded_block *self) {
  self->has_run = true;
  for (size_t i = 0; !self->waves->is_awake && i < self->port_count; i++)
    self->ports[i].signal->has_initial = self->ports[i].signal->has_latest = false;
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  recorded_block *self = (recorded_block *)block;
  if (sl_recorder_in_window(self->waves))
    return evaluate_in_window(self, pins, error);
  if (!self->has_run)
    forget_ports(self);
  return sl_block_evaluate(self->inner, pins, error);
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

// Inside the window every edge is shown, so the inner block skips cycles only outside it.
static uint32_t quiet_cycles(sl_block *block, const void *pins) {
  const recorded_block *self = (recorded_block *)block;
  const sl_waves *waves = self->waves;
  if (!waves->sim || sl_recorder_in_window(waves))
    return 0;
  uint64_t now_ps = waves->sim->now_ps;
  uint64_t unseen_ps = now_ps < waves->from_ps ? waves->from_ps - now_ps : SL_NEVER;
  return (uint32_t)sl_min(sl_block_quiet_cycles(self->inner, pins), unseen_ps / self->period_ps);
}

static void skip(sl_block *block, uint32_t cycles) {
  sl_block *inner = ((recorded_block *)block)->inner;
  inner->ops->timers->skip(inner, cycles);
}

static sl_signal *add_port(sl_waves *waves, const char *scope, const char *side, const char *name,
                           const sl_signal *like) {
  return sl_recorder_add(waves, sl_arena_format(&waves->arena, "%s.%s.%s", scope, side, name),
                         like);
}

static void insert(recorded_block *self, recorded_port port) {
  size_t at = port.signal->role == SL_SIGNAL_INPUT ? self->input_count++ : self->port_count;
  memmove(self->ports + at + 1, self->ports + at, (self->port_count++ - at) * sizeof port);
  self->ports[at] = port;
}

sl_block *sl_waves_wrap(sl_waves *waves, sl_block *inner, const char *scope, const char *side,
                        const sl_port *ports, size_t port_count, const sl_clock *clock) {
  static const sl_block_timers timers = {quiet_cycles, skip};
  static const sl_block_ops ops = {evaluate, tick, destroy, &timers};
  size_t pins_size = 0, head_size = sizeof(recorded_block) + port_count * sizeof(recorded_port);
  for (const sl_port *port = ports; port < ports + port_count; port++)
    pins_size = sl_max(pins_size, port->offset + sl_divide_up(port->bits, 8));
  recorded_block *self = calloc(1, head_size + pins_size);
  if (!self) {
    waves->arena.failed = true;
    return inner;
  }
  *self = (recorded_block){.block = {&ops},
                           .inner = inner,
                           .waves = waves,
                           .period_ps = clock ? clock->period_ps : 1,
                           .last_pins = (char *)self + head_size,
                           .pins_size = pins_size};
  if (clock)
    self->clock = add_port(
        waves, scope, side, "clk_i",
        &(sl_signal){.role = SL_SIGNAL_INPUT, .bits = 1, .pulse_ps = (clock->period_ps + 1) / 2});
  for (const sl_port *port = ports; port < ports + port_count; port++) {
    sl_signal model = {.role = port->direction == SL_INPUT ? SL_SIGNAL_INPUT : SL_SIGNAL_OUTPUT,
                       .bits = port->bits,
                       .value_names = port->value_names};
    sl_signal *signal = add_port(waves, scope, side, port->name, &model);
    if (!signal)
      continue;
    signal->has_initial = signal->has_latest = true;
    insert(self, (recorded_port){signal, port->offset, signal->bytes});
  }
  if (self->clock || self->port_count)
    return &self->block;
  free(self);
  return inner;
}
