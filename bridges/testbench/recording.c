// Few pins change from one step to the next. So only the newest step's pins are kept whole, and a
// ring keeps the old values of the 16-byte pieces that each step changed. Undoing the steps from
// the newest to the oldest gives the stimulus. Pins of more pieces than a step's note has bits are
// kept in groups of neighbouring pieces.
#include "bridges/testbench/recording.h"

#include "bridges/testbench/monitor.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_STEPS = 16, PIECE_BYTES = SL_PINS_ALIGNMENT, PREFETCHED_CELLS = 8, MAX_GROUPS = 31 };

typedef struct step_note {
  uint64_t cycle;
  uint32_t repeats;
  uint32_t changed : MAX_GROUPS; // a bit for each group of pieces
  bool ticks : 1;
} step_note;

// A step is a cell for each piece that it changed, the lowest first, and then one for its note.
typedef union cell {
  uint64_t piece[PIECE_BYTES / sizeof(uint64_t)];
  step_note note;
} cell;

struct sl_recording {
  sl_monitor monitor;
  cell *ring; // has room for `max_steps` that change everything
  size_t cells, next_cell;
  size_t steps, max_steps;
  size_t pieces, settings_pieces; // of the pins; and of those at their start that are all settings
  unsigned group_shift;           // a group has 2 to the power of this many pieces
  bool has_failed;
  sl_recordings *shared;
  sl_any_pins pins;
};

static size_t cell_before(const sl_recording *self, size_t index) {
  return (index ? index : self->cells) - 1;
}

static cell *add_cell(sl_recording *self) {
  cell *added = &self->ring[self->next_cell];
  self->next_cell = self->next_cell + 1 == self->cells ? 0 : self->next_cell + 1;
  sl_prefetch(added + PREFETCHED_CELLS);
  return added;
}

static bool fail(sl_recording *self) {
  self->has_failed = true;
  if (!self->shared->failed)
    self->shared->failed = self;
  return false;
}

// The ring is made at the first evaluation, when it is known how many blocks share the memory.
static bool make_ring(sl_recording *self) {
  size_t step_bytes = sl_stimulus_start(&self->monitor.site.shape).step_bytes;
  self->max_steps = sl_max(self->shared->bytes / self->shared->blocks / step_bytes, MIN_STEPS);
  self->cells = self->max_steps * (self->pieces + 1);
  self->ring = malloc((self->cells + PREFETCHED_CELLS) * sizeof(cell));
  return self->ring;
}

// Most steps keep all their pins, or at least their settings, which one memcmp finds out.
static uint32_t changed_pieces(const sl_recording *self, const char *pins) {
  const char *kept = (const char *)&self->pins;
  size_t likely_same = self->settings_pieces ? self->settings_pieces : self->pieces;
  size_t piece = memcmp(kept, pins, likely_same * PIECE_BYTES) != 0 ? 0 : likely_same;
  uint32_t changed = 0;
  for (; piece < self->pieces; piece++)
    changed |=
        (uint32_t)(memcmp(kept + piece * PIECE_BYTES, pins + piece * PIECE_BYTES, PIECE_BYTES) != 0)
        << (piece >> self->group_shift);
  return changed;
}

static void add_step(sl_recording *self, const char *pins) {
  char *kept = (char *)&self->pins;
  uint32_t changed = changed_pieces(self, pins);
  for (uint32_t left = changed; left; left &= left - 1) {
    size_t piece = (size_t)sl_lowest_bit(left) << self->group_shift;
    size_t end = sl_min(piece + ((size_t)1 << self->group_shift), self->pieces);
    do {
      memcpy(add_cell(self)->piece, kept + piece * PIECE_BYTES, PIECE_BYTES);
      memcpy(kept + piece * PIECE_BYTES, pins + piece * PIECE_BYTES, PIECE_BYTES);
    } while (++piece < end);
  }
  add_cell(self)->note = (step_note){sl_site_cycle(&self->monitor.site), 1, changed & INT32_MAX,
                                     !sl_is_clocked(&self->monitor.site.shape)};
  self->steps += self->steps < self->max_steps;
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  sl_recording *self = (sl_recording *)block;
  if (self->has_failed)
    return sl_block_evaluate(self->monitor.inner, pins, error);
  if (!self->ring && !make_ring(self))
    return sl_fail_memory(error);
  bool passed = sl_block_evaluate(self->monitor.inner, pins, error);
  add_step(self, pins);
  return passed || fail(self);
}

static void note_tick(sl_recording *self) {
  size_t newest = cell_before(self, self->next_cell);
  step_note *step = &self->ring[newest].note;
  step->ticks = true;
  if (step->changed || self->steps < 2)
    return;
  step_note *before = &self->ring[cell_before(self, newest)].note;
  if (!before->ticks || before->repeats == UINT32_MAX ||
      step->cycle > before->cycle + before->repeats)
    return;
  before->repeats++;
  self->next_cell = newest;
  self->steps--;
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  sl_recording *self = (sl_recording *)block;
  if (self->steps && !self->has_failed)
    note_tick(self);
  return sl_block_tick(self->monitor.inner, pins, error) || fail(self);
}

static void destroy(sl_block *block) {
  sl_recording *self = (sl_recording *)block;
  self->shared->blocks--;
  if (self->shared->failed == self)
    self->shared->failed = NULL;
  free(self->ring);
  sl_monitor_destroy(block);
}

sl_block *sl_recording_create(const sl_block_site *site, sl_block *inner, sl_recordings *shared) {
  static const sl_block_ops ops = {evaluate, tick, destroy, NULL};
  sl_recording *self = sl_monitor_create(sizeof *self, &ops, site, inner);
  if (!self)
    return NULL;
  sl_byte_range settings = sl_settings_of(&site->shape);
  self->pieces = sl_pins_size(&site->shape) / PIECE_BYTES;
  self->group_shift = sl_index_bits(sl_divide_up(self->pieces, MAX_GROUPS));
  self->settings_pieces = (settings.offset + settings.size) / PIECE_BYTES;
  self->shared = shared;
  shared->blocks++;
  return &self->monitor.block;
}

const sl_block_site *sl_recording_site(const sl_recording *recording) {
  return &recording->monitor.site;
}

sl_stimulus sl_recording_stimulus(const sl_recording *recording) {
  sl_stimulus stimulus = sl_stimulus_start(&recording->monitor.site.shape);
  sl_any_pins pins = recording->pins;
  for (size_t i = 0; i < recording->steps; i++)
    sl_stimulus_add(&stimulus, &pins, 1, false);

  size_t at = recording->next_cell;
  for (size_t i = stimulus.count; i--;) {
    at = cell_before(recording, at);
    step_note note = recording->ring[at].note;
    sl_step *step = sl_stimulus_at(&stimulus, i);
    *step = (sl_step){note.cycle, note.repeats, note.ticks};
    memcpy(step->pins, &pins, recording->pieces * PIECE_BYTES);
    for (size_t piece = recording->pieces; piece--;) {
      if (!(note.changed >> (piece >> recording->group_shift) & 1))
        continue;
      at = cell_before(recording, at);
      memcpy(pins.bytes + PIECE_BYTES * piece, recording->ring[at].piece, PIECE_BYTES);
    }
  }
  return stimulus;
}
