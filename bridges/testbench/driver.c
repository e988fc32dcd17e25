#include "bridges/testbench/driver.h"

#include <string.h>

#define PICK(stimulus, ...)                                                                        \
  ((const uint32_t[]){__VA_ARGS__}[below(stimulus, SL_COUNT(((uint32_t[]){__VA_ARGS__})))])

static uint64_t any(sl_driver *self) {
  return sl_mix(self->random++);
}

static uint32_t below(sl_driver *self, uint64_t limit) {
  return (uint32_t)(any(self) % limit);
}

static bool chance(sl_driver *self, uint32_t in_256) {
  return in_256 && below(self, 256) < in_256;
}

// Random bits, each set with a chance of 2 to the power of minus `halvings`.
static uint64_t sparse(sl_driver *self, uint32_t halvings) {
  uint64_t bits = UINT64_MAX;
  while (halvings--)
    bits &= any(self);
  return bits;
}

static uint64_t address(sl_driver *self) {
  return self->address_base + self->address_step * below(self, self->address_count);
}

static void start_spell(sl_driver *self) {
  self->spell_cycles = PICK(self, 3, 10, 40, 40, 150, 150, 600);
  self->request_chance = PICK(self, 0, 8, 32, 128, 240, 256, 256);
  self->ready_chance = PICK(self, 0, 24, 128, 230, 256, 256);
  self->load_chance = PICK(self, 0, 0, 0, 4, 64);
  self->split_chance = PICK(self, 0, 0, 0, 4, 64);
  self->fence_chance = PICK(self, 0, 0, 0, 1, 16);
  self->address_count = PICK(self, 1, 2, 5, 20, 70, 500);
  // Addresses that differ in a few neighbouring bits, anywhere in the word.
  uint64_t line_bytes = sl_max(self->shape.entry_bytes, SL_SECTOR_BYTES);
  if (chance(self, 64)) {
    self->address_base = any(self) & ~(line_bytes - 1);
    self->address_step = line_bytes << (chance(self, 128) ? 0 : below(self, 57));
  }
}

static void new_store(sl_driver *self, sl_merge_pins *pins) {
  pins->in_split_i = chance(self, self->split_chance);
  pins->in_address_i = address(self);
  uint32_t sectors = self->shape.entry_bytes / SL_SECTOR_BYTES, only = below(self, sectors);
  uint32_t halvings = below(self, 4);
  bool wide = chance(self, 128);
  for (uint32_t s = 0; s < sectors; s++)
    pins->in_mask_i.sector[s] = wide || s == only ? (uint32_t)sparse(self, halvings) : 0;
  pins->in_mask_i.sector[only] |= UINT32_C(1) << below(self, SL_SECTOR_BYTES);
  for (uint32_t byte = 0; byte < self->shape.entry_bytes; byte += sizeof(uint64_t))
    memcpy(&pins->in_data_i[byte], &(uint64_t){any(self)}, sizeof(uint64_t));
}

static void next_for_merge(sl_driver *self, bool reset) {
  sl_merge_pins *pins = &self->pins.merge;
  bool live = pins->rst_ni; // the last cycle was no reset
  bool store_waits = live && pins->in_valid_i && !pins->in_ready_o;
  bool load_waits = live && pins->load_valid_i && pins->load_blocked_o;
  self->counts.idle_cycles += live && pins->idle_o;
  self->counts.served += live && pins->in_valid_i && pins->in_ready_o;
  self->counts.merged += live && pins->in_valid_i && pins->in_ready_o && pins->in_merged_o;
  self->counts.stalled += store_waits || load_waits;

  pins->rst_ni = !reset;
  if (reset) {
    pins->max_stores_i = (uint8_t)PICK(self, 0, 0, 0, 1, 2, 4, 33, 255);
    pins->max_age_cycles_i = (uint16_t)PICK(self, 0, 0, 0, 1, 2, 20, 112, 300, UINT16_MAX);
    pins->pause_cycles_i = (uint16_t)PICK(self, 0, 0, 0, 1, 2, 7, 7, 300, UINT16_MAX);
  }
  if (!store_waits && !load_waits) {
    pins->load_valid_i = chance(self, self->load_chance);
    pins->in_valid_i = !pins->load_valid_i && chance(self, self->request_chance);
    if (pins->load_valid_i)
      pins->load_address_i = address(self);
    if (pins->in_valid_i)
      new_store(self, pins);
  }
  // A fence lasts until it has passed, unless stores keep coming.
  bool fence_waits = live && pins->fence_i && !pins->empty_o;
  pins->fence_i = fence_waits ? !(pins->in_valid_i && pins->in_ready_o && chance(self, 32))
                              : chance(self, self->fence_chance);
  pins->out_ready_i = chance(self, self->ready_chance);
}

static void next_for_arbiter(sl_driver *self, bool reset) {
  sl_arbiter_pins *pins = &self->pins.arbiter;
  bool live = pins->rst_ni, granted = live && pins->grant_valid_o;
  if (granted && pins->grant_index_o < self->shape.requesters)
    pins->request_i[pins->grant_index_o / 64] &= ~(UINT64_C(1) << pins->grant_index_o % 64);
  if (!live)
    memset(pins->request_i, 0, sizeof pins->request_i);
  self->counts.idle_cycles += live && pins->idle_o;
  self->counts.served += granted;
  self->counts.penalised += granted && pins->penalty_cycles_o;
  static const uint64_t nobody[SL_ARBITER_WORDS];
  self->counts.stalled += memcmp(pins->request_i, nobody, sizeof nobody) != 0;

  pins->rst_ni = !reset;
  if (reset) {
    pins->policy_i = (uint8_t)PICK(self, SL_ROUND_ROBIN, SL_FIXED_PRIORITY, SL_OLDEST_FIRST);
    pins->busy_cycles_i = (uint8_t)PICK(self, 0, 0, 0, 0, 0, 1, 1, 3, 255);
    pins->conflict_window_cycles_i = (uint8_t)PICK(self, 0, 0, 1, 4, 128, 255);
    pins->conflict_cycles_i = (uint8_t)below(self, 256);
    pins->retry_cycles_i = (uint8_t)(chance(self, 128) ? below(self, 256) : 0);
  }
  // Single requests at the spell's rate, and in some spells whole crowds.
  if (chance(self, self->request_chance)) {
    uint32_t requester = below(self, self->shape.requesters);
    pins->request_i[requester / 64] |= UINT64_C(1) << requester % 64;
  }
  if (chance(self, self->fence_chance))
    for (uint32_t first = 0; first < self->shape.requesters; first += 64)
      pins->request_i[first / 64] |=
          sparse(self, below(self, 6)) & sl_low_bits(self->shape.requesters - first);
  pins->ready_i = chance(self, self->ready_chance);
}

static void next_for_hash(sl_driver *self, bool reset) {
  sl_hash_pins *pins = &self->pins.hash;
  if (reset && self->map) {
    *pins = *self->map;
  } else if (reset) {
    uint32_t used = PICK(self, 0, 1, 5, 12, SL_HASH_BITS, SL_HASH_BITS), shift = below(self, 12);
    uint32_t halvings = below(self, 5);
    for (uint32_t i = 0; i < SL_HASH_BITS; i++)
      pins->masks_i[i] = i >= used  ? 0
                         : halvings ? sparse(self, halvings)
                                    : UINT64_C(1) << (shift + i);
    pins->divisor_i = chance(self, 32) ? (uint32_t)any(self) : PICK(self, 0, 1, 1, 1, 2, 24, 36);
    pins->count_i = chance(self, 64) ? (uint32_t)any(self) : PICK(self, 0, 1, 2, 3, 36, 64, 144);
  }
  pins->address_i = chance(self, self->request_chance) ? any(self) : address(self);
  self->counts.served++;
}

sl_driver sl_driver_start(const sl_block_shape *shape, uint64_t seed) {
  sl_driver stimulus;
  memset(&stimulus, 0, sizeof stimulus); // every member of the union
  stimulus.shape = *shape;
  stimulus.random = sl_mix(seed);
  stimulus.address_step = SL_MAX_LINE_BYTES;
  return stimulus;
}

void sl_driver_next(sl_driver *stimulus) {
  bool reset = stimulus->counts.cycles++ == 0;
  if (!stimulus->spell_cycles) {
    start_spell(stimulus);
    reset = reset || (!stimulus->keeps_settings && chance(stimulus, 16));
  }
  stimulus->spell_cycles--;
  stimulus->counts.resets += reset;
  if (stimulus->shape.kind == SL_MERGE_BUFFER)
    next_for_merge(stimulus, reset);
  else if (stimulus->shape.kind == SL_BANK_ARBITER)
    next_for_arbiter(stimulus, reset);
  else
    next_for_hash(stimulus, reset);
}

static bool try_opposite_ready(sl_driver *self, sl_block *block, sl_error *error) {
  bool is_merge = self->shape.kind == SL_MERGE_BUFFER;
  uint8_t *ready = is_merge ? &self->pins.merge.out_ready_i : &self->pins.arbiter.ready_i;
  *ready ^= 1;
  if (!sl_block_evaluate(block, &self->pins, error))
    return false;
  *ready ^= 1;
  return true;
}

bool sl_driver_run(sl_driver *stimulus, sl_block *block, sl_clock *clock, uint64_t cycles,
                   sl_error *error) {
  bool clocked = stimulus->shape.kind != SL_SET_HASH;
  for (; cycles; cycles--, clock->cycle++) {
    sl_driver_next(stimulus);
    if (clocked && chance(stimulus, 16) && !try_opposite_ready(stimulus, block, error))
      return false;
    if (!sl_block_evaluate(block, &stimulus->pins, error) ||
        (clocked && !sl_block_tick(block, &stimulus->pins, error)))
      return false;
  }
  return true;
}
