// A cache without time: L1 and each L2 slice, in both modes.
//
// It takes requests from above and responses from below, and leaves what follows from them in two
// lists: `outbox` for the level below and `answers` for the one above. A way is reserved at the
// miss. Writes to the level below are posted: nothing comes back for them. L1's banks are in
// models/sm/coalescer.h.
#pragma once

#include "models/blocks/hash/maps/mapper.h"
#include "models/cache/data_pool.h"
#include "models/cache/replacement/policy.h"

// What a cache is for, apart from its geometry and policies.
typedef struct sl_cache_role {
  const char *unit, *name, *set_map_name; // parts of its paths, as in "sm3.l1" and "sm3.l1_set"
  size_t config_offset, counters_offset;  // in sl_config and sl_counters
  sl_block_role set_map, replacement;
  // All SMs' accesses are ordered here, so it performs atomics and its bytes are never out of date.
  // Any other cache passes atomics, fences and bypassing loads on.
  bool is_coherence_point;
  bool acknowledges_stores; // or else the link above it posts them
} sl_cache_role;

// A line has an MSHR while it has pending sectors. Most MSHRs hold only the load that has gone
// below as its own fetch; the others have one of these.
typedef struct sl_waiters {
  sl_payload_list requests;
  uint16_t count;
  uint16_t next_free;
} sl_waiters;

typedef struct sl_cache {
  sl_payload_list outbox, answers;
  const sl_cache_config *config;
  const sl_cache_role *role;
  const sl_replacement_policy *policy;
  sl_pool *pool;
  sl_waiters *waiters; // the first is always empty
  uint16_t free_mshrs, first_free_waiters;
  bool has_wide_lines; // their numbers take two words of a route
  bool gets_sets;      // each request comes with its `set`
  bool fills_for_ecc;
  bool has_copies; // of lines whose home is in the other half of L2
  uint32_t line_bytes;
  sl_mapper set_map;
  sl_tags tags;
  sl_data_pool data_pool;
  // Each mask of sectors, widened to the units in which sectors are fetched or written back.
  uint8_t fill_units[1 << SL_MAX_SECTORS], write_back_units[1 << SL_MAX_SECTORS];
  struct {
    uint64_t last_miss;
    bool in_run;
  } prefetcher;
  bool has_priorities;
  uint8_t *priorities; // of each line: 0, SL_HINT_EVICT_FIRST or SL_HINT_EVICT_LAST
  sl_cache_counters counters;
  struct sl_policy_block *policy_block; // if a block stands in for the replacement policy
} sl_cache;

// `number` is that of the SM or the slice.
void sl_cache_init(sl_cache *cache, sl_chip *chip, const sl_clock *clock, const sl_cache_role *role,
                   unsigned number);

// Takes the request, which is from the pool, or says why it stalls and changes nothing. Both lists
// must be empty.
sl_stall sl_cache_access(sl_cache *cache, sl_payload *request);

// Takes a response from below.
void sl_cache_respond(sl_cache *cache, sl_payload *response);

// The line that a response will fill, or SL_NO_LINE.
uint32_t sl_cache_line_to_fill(const sl_cache *cache, const sl_payload *response);

// The rest is for when nothing is under way.

// The line that holds the address, or SL_NO_LINE.
uint32_t sl_cache_find(sl_cache *cache, uint64_t address);

// Writes a line back if it is dirty, and empties its way.
void sl_cache_evict(sl_cache *cache, uint32_t line, const sl_payload *cause);

// Makes a line valid and clean, and returns it. The caller provides its data.
uint32_t sl_cache_install(sl_cache *cache, uint64_t address, unsigned sectors);

// Sets how many lines are in use: the size of the data pool, or else what the sets share as evenly
// as they can. The cache is empty.
void sl_cache_resize(sl_cache *cache, uint32_t lines);
