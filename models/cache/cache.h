// A cache without time: L1 and each L2 slice, in both modes.
//
// It takes requests from above and responses from below, and leaves what follows from them in two
// lists: `outbox` for the level below and `answers` for the one above. A way is reserved at the
// miss. Writes to the level below are posted: nothing comes back for them.
//
// L1 passes atomics, fences and bypassing loads on. L2 is where all SMs' accesses are ordered: it
// performs atomics and acknowledges stores. Banks within a cache are not modelled.
#pragma once

#include "models/cache/replacement.h"
#include "models/chip.h"

typedef struct sl_cache {
  sl_payload_list outbox, answers;
  const sl_cache_config *config;
  sl_cache_counters *counters;
  sl_pool *pool;
  uint32_t free_mshrs; // a line has an MSHR while it has pending sectors
  bool is_l2;
  bool in_run; // this and `last_miss` are the prefetcher's
  sl_mapper set_map;
  sl_tags tags;
  sl_replacer replacer;
  // Each mask of sectors, widened to the units in which sectors are fetched or written back.
  uint8_t fill_units[1 << SL_MAX_SECTORS], write_back_units[1 << SL_MAX_SECTORS];
  uint32_t line_bytes;
  uint64_t last_miss;
} sl_cache;

// `number` is that of the SM or the slice.
void sl_cache_init(sl_cache *cache, sl_chip *chip, bool is_l2, unsigned number);

// Takes the request, which is from the pool, or refuses it and changes nothing. Both lists must be
// empty.
sl_refusal sl_cache_access(sl_cache *cache, sl_payload *request);

// Takes a response from below.
void sl_cache_respond(sl_cache *cache, sl_payload *response);

// The rest is for host commands, when nothing is under way.

// Writes a line back if it is dirty, and empties its way.
void sl_cache_evict(sl_cache *cache, uint32_t line, const sl_payload *cause);

// Makes a line valid and clean, and returns it. The caller provides its data.
uint32_t sl_cache_install(sl_cache *cache, uint64_t address, unsigned sectors);

// Sets how many ways are in use. The cache is empty.
void sl_cache_resize(sl_cache *cache, uint32_t ways);
