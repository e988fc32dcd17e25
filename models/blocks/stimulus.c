#include "models/blocks/stimulus.h"

#include <stdlib.h>
#include <string.h>

sl_stimulus sl_stimulus_start(const sl_block_shape *shape) {
  return (sl_stimulus){.shape = *shape,
                       .step_bytes = sizeof(sl_step) + sl_block_pins_size(shape->kind)};
}

void sl_stimulus_free(sl_stimulus *tape) {
  free(tape->bytes);
  *tape = sl_stimulus_start(&tape->shape);
}

static bool make_room(sl_stimulus *tape, size_t steps) {
  size_t needed = tape->count + steps, most = SL_STIMULUS_MAX_BYTES / tape->step_bytes;
  if (needed <= tape->capacity)
    return true;
  size_t capacity = sl_min(sl_max(needed, 2 * tape->capacity), most);
  unsigned char *bytes = needed <= most ? realloc(tape->bytes, capacity * tape->step_bytes) : NULL;
  if (!bytes) {
    tape->failed = true;
    return false;
  }
  tape->bytes = bytes;
  tape->capacity = capacity;
  return true;
}

void sl_stimulus_add(sl_stimulus *tape, const void *pins, uint32_t repeats, bool ticks) {
  if (!repeats || !make_room(tape, 1))
    return;
  sl_step *step = sl_stimulus_at(tape, tape->count++);
  *step = (sl_step){.repeats = repeats, .ticks = ticks};
  memcpy(step->pins, pins, sl_block_pins_size(tape->shape.kind));
}

void sl_stimulus_append(sl_stimulus *tape, const sl_stimulus *from, size_t first, size_t end) {
  if (first >= end || !make_room(tape, end - first))
    return;
  memcpy(sl_stimulus_at(tape, tape->count), sl_stimulus_at(from, first),
         (end - first) * tape->step_bytes);
  tape->count += end - first;
}

uint64_t sl_stimulus_cycles(const sl_stimulus *tape) {
  uint64_t cycles = 0;
  for (size_t i = 0; i < tape->count; i++) {
    const sl_step *step = sl_stimulus_at(tape, i);
    cycles += step->ticks ? step->repeats : i + 1 == tape->count;
  }
  return cycles;
}

sl_byte_range sl_settings_of(sl_block_kind kind) {
  static const sl_byte_range ranges[] = {
      [SL_MERGE_BUFFER] = {offsetof(sl_merge_pins, max_stores_i),
                           offsetof(sl_merge_pins, in_valid_i)},
      [SL_SET_HASH] = {offsetof(sl_hash_pins, masks_i), offsetof(sl_hash_pins, address_i)},
      [SL_BANK_ARBITER] = {offsetof(sl_arbiter_pins, policy_i),
                           offsetof(sl_arbiter_pins, retry_cycles_i) + 1},
  };
  return ranges[kind];
}

bool sl_step_resets(sl_block_kind kind, const sl_step *step) {
  return kind == SL_SET_HASH || (step->ticks && sl_pins_in_reset(kind, step->pins));
}

static void hold_store_or_load(sl_merge_pins *pins, const sl_merge_pins *last) {
  if (last->in_valid_i && !last->in_ready_o) {
    pins->in_valid_i = 1;
    pins->in_split_i = last->in_split_i;
    pins->in_address_i = last->in_address_i;
    pins->in_mask_i = last->in_mask_i;
    memcpy(pins->in_data_i, last->in_data_i, sizeof pins->in_data_i);
    pins->load_valid_i = 0;
  } else if (last->load_valid_i && last->load_blocked_o) {
    pins->load_valid_i = 1;
    pins->load_address_i = last->load_address_i;
    pins->in_valid_i = 0;
  }
}

static void hold_requests(sl_arbiter_pins *pins, const sl_arbiter_pins *last) {
  for (unsigned w = 0; w < SL_ARBITER_WORDS; w++) {
    bool granted = last->grant_valid_o && last->grant_index_o / 64 == w;
    pins->request_i[w] |= last->request_i[w] & ~((uint64_t)granted << last->grant_index_o % 64);
  }
}

void sl_clock_move(sl_clock *clock, uint64_t cycle) {
  clock->cycle = cycle;
  if (clock->sim)
    clock->sim->now_ps = cycle * clock->period_ps;
}

// `last` has the pins of the cycle before, and gets those of this one.
static bool play_once(sl_block_kind kind, const sl_step *step, sl_block *block, sl_any_pins *last,
                      sl_error *error) {
  sl_any_pins pins;
  size_t size = sl_block_pins_size(kind);
  memcpy(&pins, step->pins, size);
  if (kind == SL_SET_HASH)
    return sl_block_evaluate(block, &pins, error);
  if (kind == SL_MERGE_BUFFER && last->merge.rst_ni)
    hold_store_or_load(&pins.merge, &last->merge);
  if (kind == SL_BANK_ARBITER && last->arbiter.rst_ni)
    hold_requests(&pins.arbiter, &last->arbiter);
  if (!sl_block_evaluate(block, &pins, error))
    return false;
  if (step->ticks || sl_pins_idle(kind, &pins)) // a GPU leaves out the edge of an idle cycle
    memcpy(last, &pins, size);
  return !step->ticks || sl_block_tick(block, &pins, error);
}

bool sl_stimulus_play(const sl_stimulus *tape, sl_block *block, sl_clock *clock, sl_error *error) {
  sl_any_pins last;
  memset(&last, 0, sizeof last);
  for (size_t i = 0; i < tape->count; i++) {
    const sl_step *step = sl_stimulus_at(tape, i);
    for (uint32_t left = step->repeats; left; left--) {
      if (!play_once(tape->shape.kind, step, block, &last, error))
        return false;
      sl_clock_move(clock, clock->cycle + step->ticks);
    }
  }
  return true;
}
