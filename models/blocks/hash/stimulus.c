// The hash's scenarios.
#include "models/blocks/directed.h"

// The hash is 32 address bits, from `shift` up.
static sl_hash_pins plain(unsigned shift, uint32_t divisor, uint32_t count) {
  sl_hash_pins pins = {.divisor_i = divisor, .count_i = count};
  for (unsigned i = 0; i < SL_HASH_BITS; i++)
    pins.masks_i[i] = UINT64_C(1) << (shift + i);
  return pins;
}

static void ask(sl_stimulus *tape, sl_hash_pins pins, uint64_t address) {
  pins.address_i = address;
  sl_stimulus_add(tape, &pins, 1, true);
}

static void each_bit(sl_stimulus *tape, const sl_hash_pins *map) {
  for (unsigned mask = 0; mask < (map ? 1 : SL_HASH_BITS); mask++) {
    for (uint64_t bit = 1; bit; bit <<= 1) {
      sl_hash_pins pins = {.divisor_i = 1, .count_i = UINT32_MAX};
      pins.masks_i[mask] = bit;
      ask(tape, map ? *map : pins, bit);
      ask(tape, map ? *map : pins, ~bit);
    }
  }
}

static void corners(sl_stimulus *tape, const sl_hash_pins *map) {
  static const uint32_t values[] = {0, 1, 2, 3, 4, 36, 1 << 16, 1U << 31, UINT32_MAX};
  for (size_t i = 0; i < SL_COUNT(values) * (map ? 1 : SL_COUNT(values)); i++) {
    sl_hash_pins pins = plain(0, values[i / SL_COUNT(values)], values[i % SL_COUNT(values)]);
    for (size_t a = 0; a < SL_COUNT(values); a++) {
      ask(tape, map ? *map : pins, values[a]);
      ask(tape, map ? *map : pins, values[a] - UINT64_C(1));
    }
  }
}

// Up and down again, so that a hash with a memory gives two answers.
static void sweep(sl_stimulus *tape, const sl_hash_pins *map) {
  enum { LINES = 4096 };
  for (uint64_t step = 0; step < 2 * (uint64_t)LINES; step++)
    ask(tape, map ? *map : plain(7, 1, 36), 128 * (step < LINES ? step : 2 * LINES - 1 - step));
}

const sl_scenario sl_hash_scenarios[] = {
    {"each bit", each_bit},
    {"corner values", corners},
    {"lines in order", sweep},
    {0},
};
