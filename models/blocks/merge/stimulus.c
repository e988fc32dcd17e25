// The merge buffer's directed scenarios, random traffic and cover points.
#include "models/blocks/stimulus.h"
#include "models/blocks/contract.h"
#include "models/blocks/merge/ports.h"

#include <string.h>

typedef struct script {
  sl_stimulus *stimulus;
  sl_merge_pins idle; // the settings and `out_ready_i`
  uint32_t entries, bytes;
} script;

static script begin(sl_stimulus *stimulus, uint32_t max_stores, uint32_t max_age, uint32_t pause) {
  script self = {.stimulus = stimulus,
                 .entries = stimulus->shape.parameters[SL_MERGE_ENTRIES],
                 .bytes = stimulus->shape.parameters[SL_MERGE_ENTRY_BYTES]};
  self.idle.max_stores_i = (uint8_t)max_stores;
  self.idle.max_age_cycles_i = (uint16_t)max_age;
  self.idle.pause_cycles_i = (uint16_t)pause;
  sl_stimulus_add(stimulus, &self.idle, 1, true);
  self.idle.rst_ni = self.idle.out_ready_i = 1;
  return self;
}

static void pass_time(script *self, uint32_t cycles) {
  sl_stimulus_add(self->stimulus, &self->idle, cycles, true);
}

// A store to the bytes from `first` up to `end`, with data that no other has.
static sl_merge_pins store_of(const script *self, uint64_t address, uint32_t first, uint32_t end) {
  sl_merge_pins pins = self->idle;
  pins.in_valid_i = 1;
  pins.in_address_i = address;
  for (uint32_t byte = 0; byte < self->bytes; byte++)
    pins.in_data_i[byte] = (uint8_t)sl_mix(self->stimulus->count << 8 | byte);
  for (uint32_t byte = first; byte < end; byte++)
    pins.in_mask_i.sector[byte / SL_SECTOR_BYTES] |= UINT32_C(1) << byte % SL_SECTOR_BYTES;
  return pins;
}

static void store(script *self, uint64_t address, uint32_t first, uint32_t end) {
  sl_merge_pins pins = store_of(self, address, first, end);
  sl_stimulus_add(self->stimulus, &pins, 1, true);
}

static void load(script *self, uint64_t address) {
  sl_merge_pins pins = self->idle;
  pins.load_valid_i = 1;
  pins.load_address_i = address;
  sl_stimulus_add(self->stimulus, &pins, 1, true);
}

static void fence(script *self, uint32_t cycles) {
  sl_merge_pins pins = self->idle;
  pins.fence_i = pins.out_ready_i = 1;
  sl_stimulus_add(self->stimulus, &pins, cycles, true);
}

static void fill(script *self, uint32_t entries) {
  for (uint32_t entry = 0; entry < entries; entry++)
    store(self, (uint64_t)entry * self->bytes, entry % self->bytes, self->bytes);
}

static void each_byte(sl_stimulus *stimulus) {
  script self = begin(stimulus, 0, 0, 0);
  for (uint32_t byte = 0; byte < self.bytes; byte++) {
    store(&self, 0, byte, byte + 1);
    fence(&self, 3);
    store(&self, 0, 0, self.bytes);
    store(&self, 0, byte, byte + 1);
    fence(&self, 3);
  }
  for (uint32_t byte = 0; byte < self.bytes; byte++)
    store(&self, 0, byte, byte + 1);
  fence(&self, 3);
}

static void each_address_bit(sl_stimulus *stimulus) {
  script self = begin(stimulus, 0, 0, 0);
  for (uint64_t bit = self.bytes; bit; bit <<= 1) {
    store(&self, 0, 0, 1);
    load(&self, bit);
    store(&self, bit, 1, 2);
    fence(&self, 6);
  }
}

// Each lap starts at another slot.
static void overflow(sl_stimulus *stimulus) {
  script self = begin(stimulus, 0, 0, 0);
  for (uint32_t lap = 0; lap <= self.entries; lap++) {
    self.idle.out_ready_i = lap % 2;
    fill(&self, self.entries);
    fill(&self, self.entries + 1);
    pass_time(&self, 3);
    fence(&self, self.entries + 5);
  }
}

static void loads_and_splits(sl_stimulus *stimulus) {
  script self = begin(stimulus, 0, 0, 0);
  for (uint64_t entry = 0; entry < self.entries; entry++) {
    for (uint32_t splits = 0; splits < 2; splits++) {
      fill(&self, self.entries - splits);
      sl_merge_pins again = store_of(&self, entry * self.bytes, 0, self.bytes / 2);
      again.in_split_i = 1;
      sl_stimulus_add(stimulus, &again, splits, true);
      load(&self, entry * self.bytes);
      pass_time(&self, self.entries + 2);
      fence(&self, self.entries + 2);
    }
  }
}

static void store_limits(sl_stimulus *stimulus) {
  static const uint8_t limits[] = {0, 1, 2, 3, 4, 8, 16, 32, 64, 128, 254, 255};
  for (size_t i = 0; i < SL_COUNT(limits); i++) {
    script self = begin(stimulus, limits[i], 0, 0);
    sl_merge_pins pins = store_of(&self, 0, 0, 4);
    sl_stimulus_add(stimulus, &pins, 2 * SL_MERGE_MAX_STORES + 4, true);
    fence(&self, 3);
  }
}

static void time_out(sl_stimulus *stimulus, uint32_t max_age, uint32_t pause) {
  script self = begin(stimulus, 0, max_age, pause);
  store(&self, 0, 0, 4);
  pass_time(&self, 2);
  store(&self, self.bytes, 0, 4);
  pass_time(&self, (max_age || pause ? max_age + pause : UINT16_MAX) + 5);
  fence(&self, 4);
}

static void timers(sl_stimulus *stimulus) {
  time_out(stimulus, 0, 0);
  for (uint32_t bit = 1; bit <= UINT16_MAX + 1; bit *= 2) {
    time_out(stimulus, (uint32_t)sl_min(bit, UINT16_MAX), 0);
    time_out(stimulus, 0, (uint32_t)sl_min(bit, UINT16_MAX));
  }
}

// Long enough for the contract to notice a block that never moves.
static void long_waits(sl_stimulus *stimulus) {
  const uint32_t cycles = 2 * SL_CONTRACT_TIMEOUT_CYCLES;
  script self = begin(stimulus, 0, 0, 0);
  fill(&self, self.entries + 1);
  pass_time(&self, cycles);
  load(&self, (uint64_t)self.entries * self.bytes);
  pass_time(&self, cycles);
  self.idle.out_ready_i = 0;
  fill(&self, 2 * self.entries + 16);
  pass_time(&self, cycles);
  fence(&self, cycles);
}

static void reset_when_full(sl_stimulus *stimulus) {
  for (int round = 0; round < 2; round++) {
    script self = begin(stimulus, 0, 100, 100);
    load(&self, 0);
    fill(&self, self.entries);
    pass_time(&self, 110 * (uint32_t)round + 5);
  }
}

static const sl_scenario scenarios[] = {
    {"each byte", each_byte},
    {"each address bit", each_address_bit},
    {"overflow", overflow},
    {"loads and splits", loads_and_splits},
    {"store limits", store_limits},
    {"reset when full", reset_when_full},
    {"long waits", long_waits},
    {"timers", timers},
    {0},
};

static void new_store(sl_traffic *self, sl_merge_pins *pins) {
  uint32_t entry_bytes = self->shape.parameters[SL_MERGE_ENTRY_BYTES];
  pins->in_split_i = sl_chance(self, self->seldom_chances[1]);
  pins->in_address_i = sl_draw_address(self, entry_bytes);
  uint32_t sectors = entry_bytes / SL_SECTOR_BYTES, only = sl_draw_below(self, sectors);
  uint32_t halvings = sl_draw_below(self, 4);
  bool wide = sl_chance(self, 128);
  for (uint32_t s = 0; s < sectors; s++)
    pins->in_mask_i.sector[s] = wide || s == only ? (uint32_t)sl_draw_sparse(self, halvings) : 0;
  pins->in_mask_i.sector[only] |= UINT32_C(1) << sl_draw_below(self, SL_SECTOR_BYTES);
  for (uint32_t byte = 0; byte < entry_bytes; byte += sizeof(uint64_t))
    memcpy(&pins->in_data_i[byte], &(uint64_t){sl_draw(self)}, sizeof(uint64_t));
}

static void randomise(sl_traffic *self, bool reset) {
  sl_merge_pins *pins = (void *)&self->pins;
  bool live = pins->rst_ni; // the last cycle was no reset
  bool store_waits = live && pins->in_valid_i && !pins->in_ready_o;
  bool load_waits = live && pins->load_valid_i && pins->load_blocked_o;

  pins->rst_ni = !reset;
  if (reset) {
    pins->max_stores_i = (uint8_t)SL_PICK(self, 0, 0, 0, 1, 2, 4, 33, 255);
    pins->max_age_cycles_i = (uint16_t)SL_PICK(self, 0, 0, 0, 1, 2, 20, 112, 300, UINT16_MAX);
    pins->pause_cycles_i = (uint16_t)SL_PICK(self, 0, 0, 0, 1, 2, 7, 7, 300, UINT16_MAX);
  }
  if (!store_waits && !load_waits) {
    pins->load_valid_i = sl_chance(self, self->seldom_chances[0]);
    pins->in_valid_i = !pins->load_valid_i && sl_chance(self, self->request_chance);
    if (pins->load_valid_i)
      pins->load_address_i = sl_draw_address(self, self->shape.parameters[SL_MERGE_ENTRY_BYTES]);
    if (pins->in_valid_i)
      new_store(self, pins);
  }
  // A fence lasts until it has passed, unless stores keep coming.
  bool fence_waits = live && pins->fence_i && !pins->empty_o;
  pins->fence_i = fence_waits ? !(pins->in_valid_i && pins->in_ready_o && sl_chance(self, 32))
                              : sl_chance(self, self->rare_chance);
  pins->out_ready_i = sl_chance(self, self->ready_chance);
}

// clang-format off
#define COVER_POINTS(X) \
  X("store takes a new entry", stores && !pins->in_merged_o) \
  X("store joins an entry", stores && pins->in_merged_o) \
  X("store with in_split_i", stores && pins->in_split_i) \
  X("store waits", live && pins->in_valid_i && !pins->in_ready_o) \
  X("store during a fence", stores && pins->fence_i) \
  X("store enters as a write leaves", stores && writes) \
  X("load passes other stores", loads && !pins->load_blocked_o && !pins->empty_o) \
  X("load waits", loads && pins->load_blocked_o) \
  X("fence waits", live && pins->fence_i && !pins->empty_o) \
  X("fence passes", live && pins->fence_i && pins->empty_o) \
  X("write leaves", writes) \
  X("write waits", live && pins->out_valid_o && !pins->out_ready_i) \
  X("write of several stores", writes && pins->out_stores_o > 1) \
  X("write of 255 stores", writes && pins->out_stores_o == SL_MERGE_MAX_STORES) \
  X("write of every byte", writes && sl_sectors_covered(pins->out_mask_o) == all_sectors) \
  X("idle while holding stores", live && pins->idle_o && !pins->empty_o) \
  X("reset while holding stores", !live && !pins->empty_o)
// clang-format on

static void cover(const sl_block_shape *shape, const void *untyped_pins, uint64_t *counts) {
  const sl_merge_pins *pins = untyped_pins;
  bool live = pins->rst_ni, stores = live && pins->in_valid_i && pins->in_ready_o;
  bool loads = live && pins->load_valid_i, writes = live && pins->out_valid_o && pins->out_ready_i;
  uint64_t all_sectors = sl_low_bits(shape->parameters[SL_MERGE_ENTRY_BYTES] / SL_SECTOR_BYTES);
  COVER_POINTS(SL_COVER_COUNT)
}

static void hold_requests(const sl_block_shape *shape, void *untyped_pins,
                          const void *untyped_last) {
  (void)shape;
  sl_merge_pins *pins = untyped_pins;
  const sl_merge_pins *last = untyped_last;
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

static bool check_inputs(const sl_block_shape *shape, const void *untyped_pins, sl_error *error) {
  const sl_merge_pins *pins = untyped_pins;
  uint32_t entry_bytes = shape->parameters[SL_MERGE_ENTRY_BYTES];
  if (pins->in_valid_i && pins->load_valid_i)
    return sl_fail(error, SL_BAD_INPUT, "a store and a load may not come in one cycle");
  if (pins->in_valid_i && !sl_sectors_touched(pins->in_mask_i))
    return sl_fail(error, SL_BAD_INPUT, "a store needs a byte in in_mask_i");
  return !((pins->in_address_i | pins->load_address_i) % entry_bytes) ||
         sl_fail(error, SL_BAD_INPUT, "an address is not a multiple of %u", entry_bytes);
}

// Under a fence, each store is also an entry and a write.
static bool intensify(void *untyped_pins) {
  sl_merge_pins *pins = untyped_pins;
  pins->fence_i = pins->out_ready_i = 1;
  return pins->in_valid_i;
}

const sl_stimulus_rules sl_merge_stimulus = {
    .scenarios = scenarios,
    .randomise = randomise,
    .cover_points = {COVER_POINTS(SL_COVER_NAME)},
    .cover = cover,
    .hold_requests = hold_requests,
    .check_inputs = check_inputs,
    .intensify = intensify,
};
