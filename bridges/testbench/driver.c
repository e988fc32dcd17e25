#include "bridges/testbench/driver.h"

#include <string.h>

enum { MAX_SHOWN_STEPS = 2000 };

void sl_clock_move(sl_clock *clock, uint64_t cycle) {
  clock->cycle = cycle;
  if (clock->sim)
    clock->sim->now_ps = cycle * clock->period_ps;
}

// `last` has the pins of the cycle before, and gets those of this one. Both sets of pins start as
// zeros, so an optional port that the block has and the stimulus lacks stays 0.
static bool play_once(const sl_block_shape *shape, const sl_step *step, sl_block *block,
                      sl_any_pins *pins, sl_any_pins *last, sl_error *error) {
  const sl_stimulus_rules *rules = sl_descriptor_of(shape)->stimulus;
  memcpy(pins, step->pins, sl_pins_size(shape));
  if (rules->hold_requests && !sl_pins_in_reset(shape, last))
    rules->hold_requests(shape, pins, last);
  if (!sl_block_evaluate(block, pins, error))
    return false;
  if (step->ticks || sl_pins_idle(shape, pins)) // a GPU leaves out the edge of an idle cycle
    memcpy(last, pins, sl_pins_size(shape));
  return !step->ticks || !sl_is_clocked(shape) || sl_block_tick(block, pins, error);
}

bool sl_stimulus_play(const sl_stimulus *stimulus, sl_block *block, sl_clock *clock,
                      sl_error *error) {
  sl_any_pins pins = {0}, last = {0};
  for (size_t i = 0; i < stimulus->count; i++) {
    const sl_step *step = sl_stimulus_at(stimulus, i);
    for (uint32_t left = step->repeats; left; left--) {
      if (!play_once(&stimulus->shape, step, block, &pins, &last, error))
        return false;
      sl_clock_move(clock, clock->cycle + step->ticks);
    }
  }
  return true;
}

void sl_stimulus_show(const sl_stimulus *stimulus, const sl_any_pins *last_rtl_pins,
                      sl_block *sides[2], sl_clock *clock, sl_error *error) {
  for (size_t i = stimulus->count - sl_min(stimulus->count, MAX_SHOWN_STEPS); i < stimulus->count;
       i++) {
    sl_step *step = sl_stimulus_at(stimulus, i);
    bool is_last = i + 1 == stimulus->count;
    sl_any_pins rtl_pins;
    memcpy(&rtl_pins, is_last && last_rtl_pins ? (const void *)last_rtl_pins : step->pins,
           sl_pins_size(&stimulus->shape));
    for (uint32_t repeat = 0; repeat < step->repeats; repeat++) {
      sl_clock_move(clock, sl_max(clock->cycle, step->cycle + repeat));
      for (int side = 0; side < 2 && sides[side]; side++) {
        void *pins = side ? (void *)step->pins : &rtl_pins;
        sl_block_evaluate(sides[side], pins, error);
        if (step->ticks)
          sl_block_tick(sides[side], pins, error);
      }
    }
  }
}

sl_traffic sl_traffic_start(const sl_block_shape *shape, uint64_t seed) {
  return (sl_traffic){.shape = *shape, .random = sl_mix(seed)};
}

static void start_phase(sl_traffic *self) {
  self->phase_cycles = SL_PICK(self, 3, 10, 40, 40, 150, 150, 600);
  self->request_chance = SL_PICK(self, 0, 8, 32, 128, 240, 256, 256);
  self->ready_chance = SL_PICK(self, 0, 24, 128, 230, 256, 256);
  for (size_t i = 0; i < SL_COUNT(self->seldom_chances); i++)
    self->seldom_chances[i] = SL_PICK(self, 0, 0, 0, 4, 64);
  self->rare_chance = SL_PICK(self, 0, 0, 0, 1, 16);
  self->address_count = SL_PICK(self, 1, 2, 5, 20, 70, 500);
  if (sl_chance(self, 64)) {
    self->address_base = sl_draw(self);
    self->address_stride = UINT64_C(1) << (sl_chance(self, 128) ? 0 : sl_draw_below(self, 57));
  }
}

void sl_traffic_next(sl_traffic *traffic) {
  bool reset = traffic->cycles++ == 0;
  if (!traffic->phase_cycles) {
    start_phase(traffic);
    reset = reset || (!traffic->keeps_settings && sl_chance(traffic, 16));
  }
  traffic->phase_cycles--;
  traffic->resets += reset;
  sl_descriptor_of(&traffic->shape)->stimulus->randomise(traffic, reset);
}

bool sl_traffic_play(sl_traffic *traffic, sl_block *block, sl_clock *clock, uint64_t cycles,
                     sl_error *error) {
  sl_port_list ports = sl_ports_of(&traffic->shape);
  uint8_t *pins = traffic->pins.bytes, *ready = NULL;
  SL_EACH_PORT(port, ports) {
    if (port->traits & SL_PORT_READY)
      ready = pins + port->offset;
  }
  for (; cycles; cycles--, clock->cycle++) {
    sl_traffic_next(traffic);
    if (ready && sl_chance(traffic, 16)) {
      *ready ^= 1;
      if (!sl_block_evaluate(block, pins, error))
        return false;
      *ready ^= 1;
    }
    if (!sl_block_evaluate(block, pins, error) ||
        (sl_is_clocked(&traffic->shape) && !sl_block_tick(block, pins, error)))
      return false;
  }
  return true;
}
