#include "models/blocks/stimulus.h"

#include <stdlib.h>
#include <string.h>

sl_stimulus sl_stimulus_start(const sl_block_shape *shape) {
  return (sl_stimulus){.shape = *shape, .step_bytes = sizeof(sl_step) + sl_pins_size(shape)};
}

void sl_stimulus_free(sl_stimulus *stimulus) {
  free(stimulus->bytes);
  *stimulus = sl_stimulus_start(&stimulus->shape);
}

static bool make_room(sl_stimulus *stimulus, size_t steps) {
  size_t needed = stimulus->count + steps, max_steps = SL_STIMULUS_MAX_BYTES / stimulus->step_bytes;
  if (needed <= stimulus->capacity)
    return true;
  size_t capacity = sl_min(sl_max(needed, 2 * stimulus->capacity), max_steps);
  unsigned char *bytes =
      needed <= max_steps ? realloc(stimulus->bytes, capacity * stimulus->step_bytes) : NULL;
  if (!bytes) {
    stimulus->failed = true;
    return false;
  }
  stimulus->bytes = bytes;
  stimulus->capacity = capacity;
  return true;
}

void sl_stimulus_add(sl_stimulus *stimulus, const void *pins, uint32_t repeats, bool ticks) {
  if (!repeats || !make_room(stimulus, 1))
    return;
  sl_step *step = sl_stimulus_at(stimulus, stimulus->count++);
  *step = (sl_step){.repeats = repeats, .ticks = ticks};
  memcpy(step->pins, pins, sl_pins_size(&stimulus->shape));
}

void sl_stimulus_add_port(sl_stimulus *stimulus, unsigned optional_port) {
  sl_block_shape shape = stimulus->shape;
  shape.optional_ports |= (uint8_t)(1U << optional_port);
  sl_stimulus wider = sl_stimulus_start(&shape);
  if (make_room(&wider, stimulus->count))
    for (; wider.count < stimulus->count; wider.count++)
      memcpy(memset(sl_stimulus_at(&wider, wider.count), 0, wider.step_bytes),
             sl_stimulus_at(stimulus, wider.count), stimulus->step_bytes);
  sl_stimulus_free(stimulus);
  *stimulus = wider;
}

void sl_stimulus_append(sl_stimulus *stimulus, const sl_stimulus *from, size_t first, size_t end) {
  if (first >= end || !make_room(stimulus, end - first))
    return;
  memcpy(sl_stimulus_at(stimulus, stimulus->count), sl_stimulus_at(from, first),
         (end - first) * stimulus->step_bytes);
  stimulus->count += end - first;
}

uint64_t sl_stimulus_cycles(const sl_stimulus *stimulus) {
  uint64_t cycles = 0;
  for (size_t i = 0; i < stimulus->count; i++) {
    const sl_step *step = sl_stimulus_at(stimulus, i);
    cycles += step->ticks ? step->repeats : i + 1 == stimulus->count;
  }
  return cycles;
}

uint64_t sl_draw_sparse(sl_traffic *traffic, uint32_t halvings) {
  uint64_t bits = UINT64_MAX;
  while (halvings--)
    bits &= sl_draw(traffic);
  return bits;
}

uint64_t sl_draw_address(sl_traffic *traffic, uint64_t line_bytes) {
  uint64_t step =
      traffic->address_stride ? traffic->address_stride * line_bytes : SL_MAX_LINE_BYTES;
  return (traffic->address_base & -line_bytes) +
         step * sl_draw_below(traffic, traffic->address_count);
}
