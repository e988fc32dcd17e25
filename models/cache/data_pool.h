// An L1 whose tags outnumber its lines of data, since shared memory has taken some of the array.
//
// All sets draw their lines from one pool. A miss in a full set replaces a line of that set, as the
// replacement policy says. A miss that finds a free tag but an empty pool takes the least recently
// used line of a set drawn at random. So hits fade as the data outgrows the pool, and a few lines
// are lost long before that. The rule is fitted to pointer chases; NVIDIA has not published one.
#pragma once

#include "models/cache/tags.h"

typedef struct sl_data_pool {
  uint32_t *last_use; // by set and then way: `uses` as it was then. NULL if the cache has no pool
  uint32_t uses;
  uint32_t lines;        // that it holds at most
  uint64_t random, seed; // each launch starts from the seed, so earlier ones do not matter
} sl_data_pool;

static inline void sl_data_pool_note_use(sl_data_pool *pool, const sl_tags *tags, uint32_t line) {
  pool->last_use[sl_tags_set_of(tags, line) * tags->ways + sl_tags_way_of(tags, line)] =
      ++pool->uses;
}

// The line that has to give its data up. Some line waits for no fill. `priorities` are the cache's,
// or NULL.
uint32_t sl_data_pool_victim(sl_data_pool *pool, const sl_tags *tags, const uint8_t *priorities);
