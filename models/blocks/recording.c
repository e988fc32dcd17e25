#include "models/blocks/recording.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_STEPS = 16 };

struct sl_recording {
  sl_block block;
  sl_block *inner;
  sl_recordings *shared;
  sl_block_site site;
  sl_tape ring; // `count` is how many steps are kept
  size_t next;  // where the next one goes
  bool has_failed;
};

// The step that came `age` steps before the next, from 1.
static sl_step *earlier(const sl_recording *self, size_t age) {
  return sl_tape_at(&self->ring, self->next - age + (age > self->next ? self->ring.capacity : 0));
}

static bool fail(sl_recording *self) {
  self->has_failed = true;
  if (!self->shared->failed)
    self->shared->failed = self;
  return false;
}

// This waits for the first evaluation, when it is known how many blocks share the memory.
static bool make_ring(sl_recording *self) {
  sl_tape *ring = &self->ring;
  size_t steps = self->shared->bytes / self->shared->blocks / ring->step_bytes;
  ring->capacity = sl_max(steps, FEWEST_STEPS);
  ring->bytes = malloc(ring->capacity * ring->step_bytes);
  return ring->bytes;
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  sl_recording *self = (sl_recording *)block;
  sl_tape *ring = &self->ring;
  if (self->has_failed)
    return sl_block_evaluate(self->inner, pins, error);
  if (!ring->bytes && !make_ring(self))
    return sl_fail_memory(error);
  bool passed = sl_block_evaluate(self->inner, pins, error);
  sl_step *step = sl_tape_at(ring, self->next);
  *step = (sl_step){sl_site_cycle(&self->site), 1, ring->shape.kind == SL_SET_HASH};
  memcpy(step->pins, pins, ring->step_bytes - sizeof *step);
  self->next = self->next + 1 == ring->capacity ? 0 : self->next + 1;
  ring->count += ring->count < ring->capacity;
  return passed || fail(self);
}

static void note_tick(sl_recording *self) {
  sl_step *step = earlier(self, 1), *before = self->ring.count > 1 ? earlier(self, 2) : NULL;
  step->ticks = true;
  if (!before || !before->ticks || before->repeats == UINT32_MAX ||
      step->cycle > before->cycle + before->repeats ||
      memcmp(step->pins, before->pins, self->ring.step_bytes - sizeof *step) != 0)
    return;
  before->repeats++;
  self->next = (self->next ? self->next : self->ring.capacity) - 1;
  self->ring.count--;
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  sl_recording *self = (sl_recording *)block;
  if (self->ring.count && !self->has_failed)
    note_tick(self);
  return sl_block_tick(self->inner, pins, error) || fail(self);
}

static void destroy(sl_block *block) {
  sl_recording *self = (sl_recording *)block;
  self->shared->blocks--;
  if (self->shared->failed == self)
    self->shared->failed = NULL;
  sl_block_destroy(self->inner);
  sl_tape_free(&self->ring);
  free(self);
}

sl_block *sl_recording_create(const sl_block_site *site, sl_block *inner, sl_recordings *shared) {
  static const sl_block_ops ops = {evaluate, tick, destroy};
  sl_recording *self = inner ? malloc(sizeof *self) : NULL;
  if (!self) {
    sl_block_destroy(inner);
    return NULL;
  }
  *self = (sl_recording){{&ops}, inner, shared, *site, sl_tape_start(&site->shape), 0, false};
  shared->blocks++;
  return &self->block;
}

const sl_block_site *sl_recording_site(const sl_recording *recording) {
  return &recording->site;
}

sl_tape sl_recording_tape(const sl_recording *recording) {
  const sl_tape *ring = &recording->ring;
  sl_tape tape = sl_tape_start(&ring->shape);
  size_t recent = sl_min(ring->count, recording->next);
  sl_tape_append(&tape, ring, ring->capacity - (ring->count - recent), ring->capacity);
  sl_tape_append(&tape, ring, recording->next - recent, recording->next);
  return tape;
}
