// The merge buffer's scenarios.
#include "models/blocks/contract.h"
#include "models/blocks/directed.h"

typedef struct script {
  sl_stimulus *tape;
  sl_merge_pins rest; // the settings and `out_ready_i`
  uint32_t entries, bytes;
} script;

static script begin(sl_stimulus *tape, uint32_t max_stores, uint32_t max_age, uint32_t pause) {
  script self = {.tape = tape, .entries = tape->shape.entries, .bytes = tape->shape.entry_bytes};
  self.rest.max_stores_i = (uint8_t)max_stores;
  self.rest.max_age_cycles_i = (uint16_t)max_age;
  self.rest.pause_cycles_i = (uint16_t)pause;
  sl_stimulus_add(tape, &self.rest, 1, true);
  self.rest.rst_ni = self.rest.out_ready_i = 1;
  return self;
}

static void pass_time(script *self, uint32_t cycles) {
  sl_stimulus_add(self->tape, &self->rest, cycles, true);
}

// A store to the bytes from `first` up to `end`, with data that no other has.
static sl_merge_pins store_of(const script *self, uint64_t address, uint32_t first, uint32_t end) {
  sl_merge_pins pins = self->rest;
  pins.in_valid_i = 1;
  pins.in_address_i = address;
  for (uint32_t byte = 0; byte < self->bytes; byte++)
    pins.in_data_i[byte] = (uint8_t)sl_mix(self->tape->count << 8 | byte);
  for (uint32_t byte = first; byte < end; byte++)
    pins.in_mask_i.sector[byte / SL_SECTOR_BYTES] |= UINT32_C(1) << byte % SL_SECTOR_BYTES;
  return pins;
}

static void store(script *self, uint64_t address, uint32_t first, uint32_t end) {
  sl_merge_pins pins = store_of(self, address, first, end);
  sl_stimulus_add(self->tape, &pins, 1, true);
}

static void load(script *self, uint64_t address) {
  sl_merge_pins pins = self->rest;
  pins.load_valid_i = 1;
  pins.load_address_i = address;
  sl_stimulus_add(self->tape, &pins, 1, true);
}

static void fence(script *self, uint32_t cycles) {
  sl_merge_pins pins = self->rest;
  pins.fence_i = pins.out_ready_i = 1;
  sl_stimulus_add(self->tape, &pins, cycles, true);
}

static void fill(script *self, uint32_t entries) {
  for (uint32_t entry = 0; entry < entries; entry++)
    store(self, (uint64_t)entry * self->bytes, entry % self->bytes, self->bytes);
}

static void each_byte(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  script self = begin(tape, 0, 0, 0);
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

static void each_address_bit(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  script self = begin(tape, 0, 0, 0);
  for (uint64_t bit = self.bytes; bit; bit <<= 1) {
    store(&self, 0, 0, 1);
    load(&self, bit);
    store(&self, bit, 1, 2);
    fence(&self, 6);
  }
}

// Each lap starts at another slot.
static void overflow(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  script self = begin(tape, 0, 0, 0);
  for (uint32_t lap = 0; lap <= self.entries; lap++) {
    self.rest.out_ready_i = lap % 2;
    fill(&self, self.entries);
    fill(&self, self.entries + 1);
    pass_time(&self, 3);
    fence(&self, self.entries + 5);
  }
}

static void loads_and_splits(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  script self = begin(tape, 0, 0, 0);
  for (uint64_t entry = 0; entry < self.entries; entry++) {
    for (uint32_t splits = 0; splits < 2; splits++) {
      fill(&self, self.entries - splits);
      sl_merge_pins again = store_of(&self, entry * self.bytes, 0, self.bytes / 2);
      again.in_split_i = 1;
      sl_stimulus_add(tape, &again, splits, true);
      load(&self, entry * self.bytes);
      pass_time(&self, self.entries + 2);
      fence(&self, self.entries + 2);
    }
  }
}

static void store_limits(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  static const uint8_t limits[] = {0, 1, 2, 3, 4, 8, 16, 32, 64, 128, 254, 255};
  for (size_t i = 0; i < SL_COUNT(limits); i++) {
    script self = begin(tape, limits[i], 0, 0);
    sl_merge_pins pins = store_of(&self, 0, 0, 4);
    sl_stimulus_add(tape, &pins, 2 * SL_MERGE_MAX_STORES + 4, true);
    fence(&self, 3);
  }
}

static void time_out(sl_stimulus *tape, uint32_t max_age, uint32_t pause) {
  script self = begin(tape, 0, max_age, pause);
  store(&self, 0, 0, 4);
  pass_time(&self, 2);
  store(&self, self.bytes, 0, 4);
  pass_time(&self, (max_age || pause ? max_age + pause : UINT16_MAX) + 5);
  fence(&self, 4);
}

static void timers(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  time_out(tape, 0, 0);
  for (uint32_t bit = 1; bit <= UINT16_MAX + 1; bit *= 2) {
    time_out(tape, (uint32_t)sl_min(bit, UINT16_MAX), 0);
    time_out(tape, 0, (uint32_t)sl_min(bit, UINT16_MAX));
  }
}

// Long enough for the contract to notice a block that never moves.
static void patience(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  const uint32_t cycles = 2 * SL_CONTRACT_TIMEOUT_CYCLES;
  script self = begin(tape, 0, 0, 0);
  fill(&self, self.entries + 1);
  pass_time(&self, cycles);
  load(&self, (uint64_t)self.entries * self.bytes);
  pass_time(&self, cycles);
  self.rest.out_ready_i = 0;
  fill(&self, 2 * self.entries + 16);
  pass_time(&self, cycles);
  fence(&self, cycles);
}

static void reset_when_full(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  for (int round = 0; round < 2; round++) {
    script self = begin(tape, 0, 100, 100);
    load(&self, 0);
    fill(&self, self.entries);
    pass_time(&self, 110 * (uint32_t)round + 5);
  }
}

const sl_scenario sl_merge_scenarios[] = {
    {"each byte", each_byte},
    {"each address bit", each_address_bit},
    {"overflow", overflow},
    {"loads and splits", loads_and_splits},
    {"store limits", store_limits},
    {"reset when full", reset_when_full},
    {"long waits", patience},
    {"timers", timers},
    {0},
};
