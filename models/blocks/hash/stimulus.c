// The hash's directed scenarios, random traffic and cover points.
#include "models/blocks/stimulus.h"
#include "models/blocks/hash/ports.h"

// The hash is 32 address bits, from `shift` up.
static sl_hash_pins plain(unsigned shift, uint32_t divisor, uint32_t count) {
  sl_hash_pins pins = {.divisor_i = divisor, .count_i = count};
  for (unsigned i = 0; i < SL_HASH_BITS; i++)
    pins.masks_i[i] = UINT64_C(1) << (shift + i);
  return pins;
}

static void ask(sl_stimulus *stimulus, sl_hash_pins pins, uint64_t address) {
  if (stimulus->fixed_settings)
    pins = *(const sl_hash_pins *)stimulus->fixed_settings;
  pins.address_i = address;
  sl_stimulus_add(stimulus, &pins, 1, true);
}

static void each_bit(sl_stimulus *stimulus) {
  for (unsigned mask = 0; mask < (stimulus->fixed_settings ? 1 : SL_HASH_BITS); mask++) {
    for (uint64_t bit = 1; bit; bit <<= 1) {
      sl_hash_pins pins = {.divisor_i = 1, .count_i = UINT32_MAX};
      pins.masks_i[mask] = bit;
      ask(stimulus, pins, bit);
      ask(stimulus, pins, ~bit);
    }
  }
}

static void corners(sl_stimulus *stimulus) {
  static const uint32_t values[] = {0, 1, 2, 3, 4, 36, 1 << 16, 1U << 31, UINT32_MAX};
  for (size_t i = 0; i < SL_COUNT(values) * (stimulus->fixed_settings ? 1 : SL_COUNT(values));
       i++) {
    sl_hash_pins pins = plain(0, values[i / SL_COUNT(values)], values[i % SL_COUNT(values)]);
    for (size_t a = 0; a < SL_COUNT(values); a++) {
      ask(stimulus, pins, values[a]);
      ask(stimulus, pins, values[a] - UINT64_C(1));
    }
  }
}

// Up and down again, so that a hash with a memory gives two answers.
static void sweep(sl_stimulus *stimulus) {
  enum { LINES = 4096 };
  for (uint64_t step = 0; step < 2 * (uint64_t)LINES; step++)
    ask(stimulus, plain(7, 1, 36), 128 * (step < LINES ? step : 2 * LINES - 1 - step));
}

static const sl_scenario scenarios[] = {
    {"each bit", each_bit},
    {"corner values", corners},
    {"lines in order", sweep},
    {0},
};

static void randomise(sl_traffic *self, bool reset) {
  sl_hash_pins *pins = (void *)&self->pins;
  if (reset && self->fixed_settings) {
    *pins = *(const sl_hash_pins *)self->fixed_settings;
  } else if (reset) {
    uint32_t used = SL_PICK(self, 0, 1, 5, 12, SL_HASH_BITS, SL_HASH_BITS),
             shift = sl_draw_below(self, 12);
    uint32_t halvings = sl_draw_below(self, 5);
    for (uint32_t i = 0; i < SL_HASH_BITS; i++)
      pins->masks_i[i] = i >= used  ? 0
                         : halvings ? sl_draw_sparse(self, halvings)
                                    : UINT64_C(1) << (shift + i);
    pins->divisor_i =
        sl_chance(self, 32) ? (uint32_t)sl_draw(self) : SL_PICK(self, 0, 1, 1, 1, 2, 24, 36);
    pins->count_i =
        sl_chance(self, 64) ? (uint32_t)sl_draw(self) : SL_PICK(self, 0, 1, 2, 3, 36, 64, 144);
  }
  pins->address_i = sl_chance(self, self->request_chance) ? sl_draw(self)
                                                          : sl_draw_address(self, SL_SECTOR_BYTES);
}

// clang-format off
#define COVER_POINTS(X) \
  X("count of 0 or 1", pins->count_i <= 1) \
  X("count is a power of two", pins->count_i > 1 && sl_is_power_of_two(pins->count_i)) \
  X("count is no power of two", pins->count_i > 1 && !sl_is_power_of_two(pins->count_i)) \
  X("divisor above 1", pins->divisor_i > 1) \
  X("first index", pins->count_i > 1 && pins->index_o == 0) \
  X("last index", pins->count_i > 1 && pins->index_o == pins->count_i - 1) \
  X("address beyond 32 bits", pins->address_i > UINT32_MAX)
// clang-format on

static void cover(const sl_block_shape *shape, const void *untyped_pins, uint64_t *counts) {
  const sl_hash_pins *pins = untyped_pins;
  (void)shape;
  COVER_POINTS(SL_COVER_COUNT)
}

const sl_stimulus_rules sl_hash_stimulus = {
    .scenarios = scenarios,
    .randomise = randomise,
    .cover_points = {COVER_POINTS(SL_COVER_NAME)},
    .cover = cover,
};
