// Few pins change from one step to the next. So only the newest step's pins are kept whole, and
// each step notes what the pieces that it changed held before. A tape is then made from the end.
#include "bridges/testbench/recording.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_STEPS = 16, PIECE_BYTES = 16, PREFETCHED_CELLS = 8 };

typedef struct step_note {
  uint64_t cycle;
  uint32_t repeats;
  uint32_t changed : 31; // a bit for each piece of the pins
  bool ticks : 1;
} step_note;

// A step is a cell for each piece that it changed, the lowest first, and then one for its note.
typedef union cell {
  uint64_t piece[PIECE_BYTES / sizeof(uint64_t)];
  step_note note;
} cell;

_Static_assert(sizeof(sl_any_pins) / PIECE_BYTES < 31, "`changed` has a bit for each piece");

struct sl_recording {
  sl_block block;
  sl_block *inner;
  cell *ring; // has room for `max_steps` that change everything
  size_t cells, next_cell;
  size_t steps, max_steps;
  size_t pins_size;
  bool has_failed;
  sl_block_site site;
  sl_recordings *shared;
  sl_any_pins pins;
};

// The last piece may overlap the one before it.
static size_t piece_offset(const sl_recording *self, unsigned piece) {
  return sl_min((size_t)piece * PIECE_BYTES, self->pins_size - PIECE_BYTES);
}

static size_t cell_before(const sl_recording *self, size_t index) {
  return (index ? index : self->cells) - 1;
}

static cell *add_cell(sl_recording *self) {
  cell *added = &self->ring[self->next_cell];
  self->next_cell = self->next_cell + 1 == self->cells ? 0 : self->next_cell + 1;
  __builtin_prefetch(added + PREFETCHED_CELLS, 1);
  return added;
}

static bool fail(sl_recording *self) {
  self->has_failed = true;
  if (!self->shared->failed)
    self->shared->failed = self;
  return false;
}

// This waits for the first evaluation, when it is known how many blocks share the memory.
static bool make_ring(sl_recording *self) {
  size_t step_bytes = sl_stimulus_start(&self->site.shape).step_bytes;
  self->max_steps = sl_max(self->shared->bytes / self->shared->blocks / step_bytes, FEWEST_STEPS);
  self->cells = self->max_steps * (sl_divide_up(self->pins_size, PIECE_BYTES) + 1);
  self->ring = malloc((self->cells + PREFETCHED_CELLS) * sizeof(cell));
  return self->ring;
}

static uint32_t differs(const char *a, const char *b) {
#ifdef __SSE2__
  __m128i same = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(const void *)a),
                                _mm_loadu_si128((const __m128i *)(const void *)b));
  return _mm_movemask_epi8(same) != 0xFFFF;
#else
  return memcmp(a, b, PIECE_BYTES) != 0;
#endif
}

static inline uint32_t differences(const char *a, const char *b, size_t size) {
  size_t last = size - PIECE_BYTES, pieces = sl_divide_up(last, PIECE_BYTES);
  uint32_t changed = differs(a + last, b + last) << pieces;
#pragma GCC unroll 32
  for (size_t piece = 0; piece < pieces; piece++)
    changed |= differs(a + piece * PIECE_BYTES, b + piece * PIECE_BYTES) << piece;
  return changed;
}

// Constant sizes make straight code. Mostly a hash keeps its masks, and a merge buffer all its
// pins.
static uint32_t changed_pieces(const sl_recording *self, const char *pins) {
  enum { MASKS = offsetof(sl_hash_pins, divisor_i) };
  const char *kept = (const char *)&self->pins;
  if (self->site.shape.kind == SL_BANK_ARBITER)
    return differences(kept, pins, sizeof(sl_arbiter_pins));
  if (self->site.shape.kind == SL_MERGE_BUFFER)
    return memcmp(kept, pins, sizeof(sl_merge_pins)) != 0
               ? differences(kept, pins, sizeof(sl_merge_pins))
               : 0;
  return (memcmp(kept, pins, MASKS) != 0 ? differences(kept, pins, MASKS) : 0) |
         differences(kept + MASKS, pins + MASKS, sizeof(sl_hash_pins) - MASKS)
             << MASKS / PIECE_BYTES;
}

static void add_step(sl_recording *self, const char *pins) {
  char *kept = (char *)&self->pins;
  uint32_t changed = changed_pieces(self, pins);
  for (uint32_t left = changed; left; left &= left - 1) {
    size_t offset = piece_offset(self, sl_lowest_bit(left));
    memcpy(add_cell(self)->piece, kept + offset, PIECE_BYTES);
    memcpy(kept + offset, pins + offset, PIECE_BYTES);
  }
  add_cell(self)->note = (step_note){sl_site_cycle(&self->site), 1, changed & INT32_MAX,
                                     self->site.shape.kind == SL_SET_HASH};
  self->steps += self->steps < self->max_steps;
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  sl_recording *self = (sl_recording *)block;
  if (self->has_failed)
    return sl_block_evaluate(self->inner, pins, error);
  if (!self->ring && !make_ring(self))
    return sl_fail_memory(error);
  bool passed = sl_block_evaluate(self->inner, pins, error);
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
  return sl_block_tick(self->inner, pins, error) || fail(self);
}

static void destroy(sl_block *block) {
  sl_recording *self = (sl_recording *)block;
  self->shared->blocks--;
  if (self->shared->failed == self)
    self->shared->failed = NULL;
  sl_block_destroy(self->inner);
  free(self->ring);
  free(self);
}

sl_block *sl_recording_create(const sl_block_site *site, sl_block *inner, sl_recordings *shared) {
  static const sl_block_ops ops = {evaluate, tick, destroy, NULL};
  sl_recording *self = inner ? malloc(sizeof *self) : NULL;
  if (!self) {
    sl_block_destroy(inner);
    return NULL;
  }
  *self = (sl_recording){.block = {&ops},
                         .inner = inner,
                         .pins_size = sl_block_pins_size(site->shape.kind),
                         .site = *site,
                         .shared = shared};
  memset(&self->pins, 0, sizeof self->pins);
  shared->blocks++;
  return &self->block;
}

const sl_block_site *sl_recording_site(const sl_recording *recording) {
  return &recording->site;
}

sl_stimulus sl_recording_stimulus(const sl_recording *recording) {
  sl_stimulus tape = sl_stimulus_start(&recording->site.shape);
  sl_any_pins pins;
  memcpy(&pins, &recording->pins, sizeof pins);
  for (size_t i = 0; i < recording->steps; i++)
    sl_stimulus_add(&tape, &pins, 1, false);

  size_t at = recording->next_cell;
  for (size_t i = tape.count; i--;) {
    at = cell_before(recording, at);
    step_note note = recording->ring[at].note;
    sl_step *step = sl_stimulus_at(&tape, i);
    *step = (sl_step){note.cycle, note.repeats, note.ticks};
    memcpy(step->pins, &pins, recording->pins_size);
    for (unsigned piece = 31; piece--;) {
      if (!(note.changed >> piece & 1))
        continue;
      at = cell_before(recording, at);
      memcpy((char *)&pins + piece_offset(recording, piece), recording->ring[at].piece,
             PIECE_BYTES);
    }
  }
  return tape;
}
