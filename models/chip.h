// What the components of one GPU share: its config, clocks, counters, maps and blocks.
#pragma once

#include "models/counters.h"
#include "models/map/map.h"
#include "tlm/socket.h"

// Who made a payload.
enum sl_owner {
  SL_OWNER_SM = 1,
  SL_OWNER_L1,
  SL_OWNER_MERGE,
  SL_OWNER_L2,
  SL_OWNER_COMBINE,
  SL_OWNER_OUTSIDE
};

typedef struct sl_chip {
  sl_config config;
  bool fast;         // blocking transport in place of queues
  bool carries_data; // payloads, caches and memory hold bytes
  sl_sim sim;
  sl_clock *sm_clock, *l2_clock, *dram_clock;
  sl_counters counters; // of the current kernel
  sl_map maps[SL_ROLES - SL_ROLE_L1_SET];
  const sl_block_factory *factory; // or NULL
  struct sl_owned_block *blocks;
} sl_chip;

// The chip starts as zeros, with `config`, `fast`, `carries_data` and `factory` filled in.
void sl_chip_init(sl_chip *chip);
void sl_chip_free(sl_chip *chip);

// Zeroed memory that lives as long as the chip, or NULL.
static inline void *sl_chip_take(sl_chip *chip, size_t count, size_t size) {
  return sl_arena_take(&chip->sim.arena, count, size);
}

// Whether building has failed so far, for lack of memory or because a block could not be made.
static inline bool sl_chip_failed(const sl_chip *chip) {
  return chip->sim.arena.failed || chip->sim.error.status != SL_OK;
}

// The factory's block for that site, or NULL if it has none.
sl_block *sl_chip_custom_block(sl_chip *chip, const sl_block_site *site);

// A C twin that the chip owns.
sl_block *sl_chip_twin(sl_chip *chip, sl_block_shape shape);

// These two end the run, and return false, if the block fails.
static inline bool sl_chip_evaluate(sl_chip *chip, sl_block *block, void *pins) {
  return chip->sim.error.status == SL_OK && sl_block_evaluate(block, pins, &chip->sim.error);
}

static inline bool sl_chip_tick(sl_chip *chip, sl_block *block, void *pins) {
  return sl_block_tick(block, pins, &chip->sim.error);
}

// One use of a map: by table, or through the pins of a block that stands in for it.
typedef struct sl_mapper {
  const sl_map *map;
  // The last address's upper 32 bits, and their share of the hash. No address matches unless the
  // map is used by table.
  uint64_t high_half;
  uint32_t high_hash;
  struct sl_mapper_block *block; // or NULL
} sl_mapper;

void sl_mapper_init(sl_mapper *mapper, sl_chip *chip, sl_block_role role, const char *name,
                    const sl_clock *clock);
SL_APART uint32_t sl_mapper_ask(sl_mapper *mapper, uint64_t address);

static inline uint32_t sl_mapper_index(sl_mapper *mapper, uint64_t address) {
  if (SL_UNLIKELY(address >> 32 != mapper->high_half))
    return sl_mapper_ask(mapper, address);
  const sl_map *map = mapper->map;
  uint32_t hash = mapper->high_hash;
  for (unsigned byte = 0; byte < 4; byte++)
    hash ^= map->by_byte[byte][address >> 8 * byte & 0xFF];
  return sl_map_reduce(map, hash);
}

// For each mask of sectors, the cycles that they take at a data rate; at least 1.
typedef struct sl_transfer_times {
  uint8_t cycles[1 << SL_MAX_SECTORS];
} sl_transfer_times;

sl_transfer_times sl_transfer_times_at(uint32_t bytes_per_cycle);
