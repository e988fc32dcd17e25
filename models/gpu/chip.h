// What the stages of one GPU share while it is built and run: its config, its address maps, its
// simulation kernel, and the lists of their counters and blocks.
#pragma once

#include "models/blocks/hash/maps/map.h"
#include "models/gpu/counters.h"
#include "tlm/partitions.h"

typedef struct sl_chip {
  sl_config config;
  bool fast;         // blocking transport in place of queues
  bool carries_data; // payloads, caches and memory hold bytes
  sl_sim sim;        // the last partition, or the only one; its arena holds the stages
  sl_map maps[SL_MAP_ROLES];
  sl_instance_counters *counters;  // of the current kernel
  const sl_block_factory *factory; // or NULL
  bool has_custom_blocks;          // from it
  struct sl_owned_block *blocks;
} sl_chip;

// The chip starts as zeros, with `config`, `fast`, `carries_data` and `factory` filled in.
void sl_chip_init(sl_chip *chip);
void sl_chip_free(sl_chip *chip);

// Zeroed memory that lives as long as the chip, or NULL.
static inline void *sl_chip_alloc(sl_chip *chip, size_t count, size_t size) {
  return sl_arena_alloc(&chip->sim.arena, count, size);
}

// A path such as "sm3.l1", from "sm", 3 and "l1".
const char *sl_chip_path(sl_chip *chip, const char *unit, unsigned number, const char *part);

// Whether building has failed so far, for lack of memory or because a block could not be made.
static inline bool sl_chip_failed(const sl_chip *chip) {
  return chip->sim.arena.failed || chip->sim.error.status != SL_OK;
}

// Lists an instance's counters, whose sums lie at `offset` in sl_counters.
void sl_chip_list_counters(sl_chip *chip, const char *name, void *values, size_t offset,
                           size_t bytes);

// The factory's block for that site, or NULL if it has none. The chip owns it. The site's shape
// gets the block's optional ports and latency.
sl_block *sl_chip_custom_block(sl_chip *chip, sl_block_site *site);

// A reference model that the chip owns.
sl_block *sl_chip_reference_block(sl_chip *chip, sl_block_shape shape);

// Evaluates a block, unless the run has failed. False, with the run ended, if the block fails.
static inline bool sl_sim_evaluate(sl_sim *sim, sl_block *block, void *pins) {
  return sim->error.status == SL_OK && sl_block_evaluate(block, pins, &sim->error);
}
