// An L1 whose tags outnumber its lines of data, since shared memory has taken some of the array.
//
// All sets draw their lines from one pool. A miss in a full set replaces a line of that set, as the
// replacement policy says. A miss that finds a free tag but an empty pool takes the least recently
// used line of a set drawn at random. So hits fade as the data outgrows the pool, and a few lines
// are lost long before that. The rule is fitted to pointer chases; NVIDIA has not published one.
#pragma once

#include "models/cache/replacement/policy.h"

typedef struct sl_data_pool {
  uint32_t lines;        // that it holds at most
  uint64_t random, seed; // each launch starts from the seed, so earlier ones do not matter
} sl_data_pool;

static inline void sl_data_pool_note(const sl_tags *tags, uint32_t set, uint32_t way,
                                     sl_way_event event) {
  if (event <= SL_WAY_USED)
    sl_stamp(sl_tags_use_stamps(tags, set), tags->ways, UINT16_MAX, way);
  else if (event == SL_WAY_REMOVED)
    sl_tags_use_stamps(tags, set)->by_way[way] = 0;
}

// The line that has to give its data up. Some line waits for no fill. `priorities` are the cache's,
// or NULL.
uint32_t sl_data_pool_victim(sl_data_pool *pool, const sl_tags *tags, const uint8_t *priorities);
