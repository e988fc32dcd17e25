#include "bridges/testbench/shrink.h"

#include <ctype.h>
#include <string.h>

enum {
  MAX_LOOPED_CYCLES = 1 << 18,
  REPEATED_STEPS = 16,      // at the end of a stimulus, each of which is tried on its own
  MAX_POLISHED_STEPS = 256, // a longer stimulus is not worth clearing step by step
};

typedef struct shrinker {
  const sl_shrink_oracle *oracle;
  sl_stimulus best, trial;
  bool improved, stopped;
} shrinker;

typedef struct span {
  size_t first, end;
} span;

static uint8_t *pins_at(const sl_stimulus *stimulus, size_t index) {
  return (uint8_t *)sl_stimulus_at(stimulus, index)->pins;
}

// Cutting out a reset must not change the settings under a running block.
static void hold_settings(sl_stimulus *stimulus) {
  sl_byte_range range = sl_settings_of(&stimulus->shape);
  bool ends_in_reset = sl_pins_in_reset(&stimulus->shape, pins_at(stimulus, stimulus->count - 1));
  for (size_t i = 1; i < stimulus->count - ends_in_reset; i++)
    if (!sl_step_may_set_settings(&stimulus->shape, sl_stimulus_at(stimulus, i)))
      memcpy(pins_at(stimulus, i) + range.offset, pins_at(stimulus, i - 1) + range.offset,
             range.size);
}

static bool is_valid(const sl_stimulus *stimulus) {
  sl_error ignored;
  for (size_t i = 0; i < stimulus->count; i++)
    if (!sl_inputs_are_valid(&stimulus->shape, pins_at(stimulus, i), &ignored))
      return false;
  return stimulus->count;
}

// Makes the trial stimulus the best one if it fails.
static bool try_trial(shrinker *self) {
  self->stopped |= self->trial.failed;
  if (self->stopped || !is_valid(&self->trial))
    return false;
  hold_settings(&self->trial);
  sl_verdict verdict = self->oracle->play(self->oracle->context, &self->trial);
  self->stopped = verdict == SL_ORACLE_GIVES_UP;
  if (verdict != SL_STIMULUS_FAILS)
    return false;
  sl_stimulus old = self->best;
  self->best = self->trial;
  self->trial = old;
  return self->improved = true;
}

static void copy_without(shrinker *self, span cut) {
  self->trial.count = 0;
  sl_stimulus_append(&self->trial, &self->best, 0, cut.first);
  sl_stimulus_append(&self->trial, &self->best, cut.end, self->best.count);
}

static bool try_without(shrinker *self, span cut) {
  copy_without(self, cut);
  return try_trial(self);
}

// The shortest end of the stimulus that fails, or else the first loop of it that does.
static bool reproduce(shrinker *self, const sl_stimulus *recorded) {
  for (size_t kept = 1; kept < 2 * recorded->count && !self->stopped; kept *= 2) {
    self->trial.count = 0;
    sl_stimulus_append(&self->trial, recorded, recorded->count - sl_min(kept, recorded->count),
                       recorded->count);
    if (try_trial(self))
      return true;
  }
  while (!self->stopped && self->trial.count &&
         sl_stimulus_cycles(&self->trial) < MAX_LOOPED_CYCLES &&
         self->trial.count < MAX_LOOPED_CYCLES) {
    sl_stimulus_append(&self->trial, &self->trial, 0, self->trial.count);
    if (try_trial(self))
      return true;
  }
  return false;
}

static bool clear_bits(uint8_t *bytes, span bits) {
  bool changed = false;
  for (size_t bit = bits.first; bit < bits.end;) {
    bool whole = bit % 8 == 0 && bit + 8 <= bits.end;
    unsigned mask = whole ? 0xFF : 1U << bit % 8;
    changed |= (bytes[bit / 8] & mask) != 0;
    bytes[bit / 8] &= (uint8_t)~mask;
    bit += whole ? 8 : 1;
  }
  return changed;
}

static span bits_of(const sl_block_port *port) {
  return (span){8 * (size_t)port->offset, 8 * (size_t)port->offset + port->bits};
}

// For a block that is given its own earlier outputs: the steps since those inputs were last all 0,
// without them. The driver then feeds them back, so the result shows how the state came about.
static bool reproduce_from_history(shrinker *self, const sl_stimulus *recorded) {
  sl_port_list ports = sl_ports_of(&recorded->shape);
  sl_stimulus history = sl_stimulus_start(&recorded->shape);
  sl_stimulus_append(&history, recorded, 0, recorded->count);
  size_t first = history.count;
  for (bool has_state = true; has_state && first;) {
    first--;
    has_state = false;
    SL_EACH_PORT(port, ports) {
      if (port->traits & SL_PORT_FED_BACK)
        has_state |= clear_bits(pins_at(&history, first), bits_of(port));
    }
  }
  sl_stimulus_append(&self->trial, &history, first, history.count);
  sl_stimulus_free(&history);
  return self->trial.count > 1 && try_trial(self);
}

// Clears bits of the pins in some steps: all of them, or else halves of them down to `finest`.
// NOLINTNEXTLINE(misc-no-recursion): it goes 11 deep at the most
static void clear(shrinker *self, span steps, span bits, size_t finest) {
  if (self->stopped)
    return;
  copy_without(self, (span){0, 0});
  bool changed = false;
  for (size_t i = steps.first; i < steps.end && i < self->trial.count; i++)
    changed |= clear_bits(pins_at(&self->trial, i), bits);
  if (!changed || try_trial(self) || bits.end - bits.first <= finest)
    return;
  size_t middle = bits.first + (bits.end - bits.first) / 2;
  clear(self, steps, (span){middle, bits.end}, finest);
  clear(self, steps, (span){bits.first, middle}, finest);
}

// Clears inputs in one step or in all, as whole ports or bit by bit.
static void clear_inputs(shrinker *self, span steps, bool by_bit) {
  sl_port_list ports = sl_ports_of(&self->best.shape);
  for (size_t p = ports.count; p--;) {
    const sl_block_port *port = &ports.at[p];
    bool in_all = steps.end - steps.first == self->best.count;
    bool keeps_settings =
        self->oracle->fixed_settings || (!in_all && sl_is_clocked(&self->best.shape));
    unsigned kept = SL_PORT_OUT | SL_PORT_RESET | SL_PORT_FED_BACK;
    if (!(port->traits & (kept | (keeps_settings ? SL_PORT_SETTING : 0))))
      clear(self, steps, bits_of(port), by_bit ? 1 : port->bits);
  }
}

// Drops the outputs, and makes one step of equal neighbours. The stimulus plays as it did.
static void join_steps(sl_stimulus *stimulus) {
  sl_port_list ports = sl_ports_of(&stimulus->shape);
  size_t kept = 0;
  for (size_t i = 0; i < stimulus->count; i++) {
    sl_step *step = sl_stimulus_at(stimulus, i),
            *last = kept ? sl_stimulus_at(stimulus, kept - 1) : NULL;
    for (size_t p = 0; p < ports.count; p++)
      if (ports.at[p].traits & SL_PORT_OUT)
        clear_bits(pins_at(stimulus, i), bits_of(&ports.at[p]));
    if (last && last->ticks && step->ticks && step->repeats <= UINT32_MAX - last->repeats &&
        memcmp(last->pins, step->pins, stimulus->step_bytes - sizeof *step) == 0)
      last->repeats += step->repeats;
    else
      memmove(sl_stimulus_at(stimulus, kept++), step, stimulus->step_bytes);
  }
  stimulus->count = kept;
}

// Tries without the evaluations that have no edge, and with an edge after the last.
static void simplify_ticks(shrinker *self) {
  self->trial.count = 0;
  bool changed = false;
  for (size_t i = 0; i < self->best.count; i++) {
    bool ticks = sl_stimulus_at(&self->best, i)->ticks;
    changed |= !ticks;
    if (ticks || i + 1 == self->best.count)
      sl_stimulus_add(&self->trial, pins_at(&self->best, i),
                      sl_stimulus_at(&self->best, i)->repeats, true);
  }
  if (changed)
    try_trial(self);
}

static bool try_repeated(shrinker *self, const void *pins, uint32_t cycles) {
  self->trial.count = 0;
  sl_stimulus_add(&self->trial, pins, cycles, true);
  return try_trial(self);
}

// A failure that needs many events, such as a counter that overflows, often comes with one step
// that is repeated.
static void repeat_one_step(shrinker *self) {
  uint32_t cycles = (uint32_t)sl_min(sl_stimulus_cycles(&self->best), UINT32_MAX);
  size_t count = self->best.count;
  bool (*intensify)(void *) = sl_descriptor_of(&self->best.shape)->stimulus->intensify;
  for (size_t back = 1; count > 1 && back <= sl_min(count, REPEATED_STEPS); back++) {
    sl_any_pins pins;
    memcpy(&pins, pins_at(&self->best, count - back), sl_pins_size(&self->best.shape));
    if (try_repeated(self, &pins, cycles) ||
        (count > REPEATED_STEPS && intensify && intensify(&pins) &&
         try_repeated(self, &pins, cycles)))
      return;
  }
}

// Drops the steps after the one that fails.
static void drop_end(shrinker *self) {
  for (size_t too_few = 0; too_few + 1 < self->best.count && !self->stopped;) {
    size_t kept = too_few + (self->best.count - too_few) / 2;
    if (!try_without(self, (span){kept, self->best.count}))
      too_few = kept;
  }
}

static void drop_steps(shrinker *self) {
  for (size_t size = self->best.count / 2; size; size /= 2)
    for (size_t first = 0; first < self->best.count && !self->stopped;)
      if (!try_without(self, (span){first, sl_min(first + size, self->best.count)}))
        first += size;
}

static void shorten_repeats(shrinker *self) {
  for (size_t i = 0; i < self->best.count; i++) {
    uint32_t too_few = 0, repeats = 1;
    while (!self->stopped && too_few + 1 < sl_stimulus_at(&self->best, i)->repeats) {
      copy_without(self, (span){0, 0});
      if (self->trial.failed)
        return;
      sl_stimulus_at(&self->trial, i)->repeats = repeats;
      if (!try_trial(self))
        too_few = repeats;
      repeats = too_few + (sl_stimulus_at(&self->best, i)->repeats - too_few) / 2;
    }
  }
}

// The driver mends a step that cannot follow from those before it. For a block that is fed its own
// state this gives each step as it is then played, so that a replay says what happens.
static void spell_out(shrinker *self) {
  const sl_block_shape *shape = &self->best.shape;
  const sl_stimulus_rules *rules = sl_descriptor_of(shape)->stimulus;
  if (sl_is_clocked(shape) || !rules->hold_requests ||
      sl_stimulus_cycles(&self->best) > MAX_POLISHED_STEPS)
    return;
  sl_port_list ports = sl_ports_of(shape);
  sl_any_pins pins, last = {0};
  self->trial.count = 0;
  for (size_t i = 0; i < self->best.count; i++) {
    const uint8_t *given = pins_at(&self->best, i);
    for (uint32_t left = sl_stimulus_at(&self->best, i)->repeats; left; left--) {
      rules->hold_requests(shape, memcpy(&pins, given, sl_pins_size(shape)), &last);
      memcpy(&last, &pins, sl_pins_size(shape));
      SL_EACH_PORT(port, ports) {
        if (port->traits & SL_PORT_FED_BACK)
          memcpy(pins.bytes + port->offset, given + port->offset, sl_port_bytes(port));
      }
      sl_stimulus_add(&self->trial, &pins, 1, true);
    }
  }
  try_trial(self);
}

static void improve(shrinker *self) {
  drop_end(self);
  simplify_ticks(self);
  clear_inputs(self, (span){0, self->best.count}, false);
  join_steps(&self->best);
  repeat_one_step(self);
  drop_steps(self);
  shorten_repeats(self);
  clear_inputs(self, (span){0, self->best.count}, true);
  for (size_t i = 0; self->best.count <= MAX_POLISHED_STEPS && i < self->best.count; i++)
    clear_inputs(self, (span){i, i + 1}, true);
  join_steps(&self->best);
}

bool sl_shrink(sl_stimulus *stimulus, const sl_shrink_oracle *oracle) {
  shrinker self = {oracle, sl_stimulus_start(&stimulus->shape), sl_stimulus_start(&stimulus->shape),
                   false, false};
  bool fails = reproduce_from_history(&self, stimulus) || reproduce(&self, stimulus);
  while (self.improved && !self.stopped) {
    self.improved = false;
    improve(&self);
  }
  if (fails)
    spell_out(&self);
  sl_stimulus_free(&self.trial);
  if (fails) {
    join_steps(&self.best);
    sl_stimulus_free(stimulus);
    *stimulus = self.best;
  }
  return fails;
}

static const char *after_number(const char *text) {
  if (isdigit((unsigned char)*text))
    while (isalnum((unsigned char)*text))
      text++;
  return text;
}

bool sl_same_failure(const char *a, const char *b) {
  a = strstr(a, ": ");
  b = strstr(b, ": ");
  if (!a || !b)
    return false;
  for (;; a++, b++) {
    // In a module's own message the numbers tell one $fatal or assertion from another.
    if (!strncmp(a, "the module stopped", strlen("the module stopped")))
      return strncmp(a, b, strcspn(a, "\n")) == 0;
    if (!strncmp(a, SL_IS_UNKNOWN, strlen(SL_IS_UNKNOWN))) // only a short stimulus shows the cause
      return !strncmp(b, SL_IS_UNKNOWN, strlen(SL_IS_UNKNOWN));
    a = after_number(a);
    b = after_number(b);
    if (*a != *b || !*a)
      return *a == *b;
  }
}
