#include "bridges/testbench/shrink.h"

#include <ctype.h>
#include <string.h>

enum {
  MAX_LOOPED_CYCLES = 1 << 18,
  REPEATED_STEPS = 16,      // at the end of a tape, each of which is tried on its own
  MAX_POLISHED_STEPS = 256, // a longer tape is not worth clearing step by step
};

typedef struct shrinker {
  const sl_judge *judge;
  sl_stimulus best, trial;
  bool improved, stopped;
} shrinker;

typedef struct span {
  size_t first, end;
} span;

static uint8_t *pins_at(const sl_stimulus *tape, size_t index) {
  return (uint8_t *)sl_stimulus_at(tape, index)->pins;
}

// Cutting out a reset must not change the settings under a running block.
static void hold_settings(sl_stimulus *tape) {
  sl_byte_range range = sl_settings_of(tape->shape.kind);
  bool ends_in_reset = sl_pins_in_reset(tape->shape.kind, pins_at(tape, tape->count - 1));
  for (size_t i = 1; i < tape->count - ends_in_reset; i++)
    if (!sl_step_resets(tape->shape.kind, sl_stimulus_at(tape, i)))
      memcpy(pins_at(tape, i) + range.first, pins_at(tape, i - 1) + range.first,
             range.end - range.first);
}

static bool has_store_of_nothing(const sl_stimulus *tape) {
  for (size_t i = 0; tape->shape.kind == SL_MERGE_BUFFER && i < tape->count; i++) {
    const sl_merge_pins *pins = (const void *)pins_at(tape, i);
    if (pins->in_valid_i && !sl_sectors_touched(pins->in_mask_i))
      return true;
  }
  return false;
}

// Makes the trial tape the best one if it fails.
static bool try_trial(shrinker *self) {
  self->stopped |= self->trial.failed;
  if (self->stopped || !self->trial.count || has_store_of_nothing(&self->trial))
    return false;
  hold_settings(&self->trial);
  sl_verdict verdict = self->judge->play(self->judge->context, &self->trial);
  self->stopped = verdict == SL_JUDGE_GIVES_UP;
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

// The shortest end of the tape that fails, or else the first loop of it that does.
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

static span bits_of(const sl_port *port) {
  return (span){8 * (size_t)port->offset, 8 * (size_t)port->offset + port->bits};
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
  sl_port ports[SL_MAX_PORTS];
  sl_block_kind kind = self->best.shape.kind;
  sl_byte_range settings = sl_settings_of(kind);
  for (size_t p = sl_block_ports(&self->best.shape, ports); p--;) {
    const sl_port *port = &ports[p];
    bool is_setting = port->offset >= settings.first && port->offset < settings.end;
    bool in_all = steps.end - steps.first == self->best.count;
    if (port->direction == SL_OUTPUT || !strcmp(port->name, "rst_ni") ||
        (is_setting && (self->judge->fixed_settings || (!in_all && kind != SL_SET_HASH))))
      continue;
    clear(self, steps, bits_of(port), by_bit ? 1 : port->bits);
  }
}

// Drops the outputs, and makes one step of equal neighbours. The tape plays as it did.
static void join_steps(sl_stimulus *tape) {
  sl_port ports[SL_MAX_PORTS];
  size_t port_count = sl_block_ports(&tape->shape, ports), kept = 0;
  for (size_t i = 0; i < tape->count; i++) {
    sl_step *step = sl_stimulus_at(tape, i), *last = kept ? sl_stimulus_at(tape, kept - 1) : NULL;
    for (size_t p = 0; p < port_count; p++)
      if (ports[p].direction == SL_OUTPUT)
        clear_bits(pins_at(tape, i), bits_of(&ports[p]));
    if (last && last->ticks && step->ticks && step->repeats <= UINT32_MAX - last->repeats &&
        memcmp(last->pins, step->pins, tape->step_bytes - sizeof *step) == 0)
      last->repeats += step->repeats;
    else
      memmove(sl_stimulus_at(tape, kept++), step, tape->step_bytes);
  }
  tape->count = kept;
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

// A failure that takes a count of anything often comes with one step over and over. Under a fence,
// each of those stores is also an entry and a write.
static void repeat_one_step(shrinker *self) {
  uint32_t cycles = (uint32_t)sl_min(sl_stimulus_cycles(&self->best), UINT32_MAX);
  size_t count = self->best.count;
  for (size_t back = 1; count > 1 && back <= sl_min(count, REPEATED_STEPS); back++) {
    sl_any_pins pins;
    memcpy(&pins, pins_at(&self->best, count - back), sl_block_pins_size(self->best.shape.kind));
    if (try_repeated(self, &pins, cycles))
      return;
    if (self->best.shape.kind != SL_MERGE_BUFFER || !pins.merge.in_valid_i ||
        count <= REPEATED_STEPS)
      continue;
    pins.merge.fence_i = pins.merge.out_ready_i = 1;
    if (try_repeated(self, &pins, cycles))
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

bool sl_shrink(sl_stimulus *tape, const sl_judge *judge) {
  shrinker self = {judge, sl_stimulus_start(&tape->shape), sl_stimulus_start(&tape->shape), false,
                   false};
  bool fails = reproduce(&self, tape);
  while (self.improved && !self.stopped) {
    self.improved = false;
    improve(&self);
  }
  sl_stimulus_free(&self.trial);
  if (fails) {
    join_steps(&self.best);
    sl_stimulus_free(tape);
    *tape = self.best;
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
    if (!strncmp(a, SL_IS_UNKNOWN, strlen(SL_IS_UNKNOWN))) // only a short tape shows the cause
      return !strncmp(b, SL_IS_UNKNOWN, strlen(SL_IS_UNKNOWN));
    a = after_number(a);
    b = after_number(b);
    if (*a != *b || !*a)
      return *a == *b;
  }
}
