// The order in which something last happened to each way of a set, such as a use or a store.
//
// A way's stamp is the count of such events in the set when it last had one, or 0 for none. So an
// event is one store, and the oldest way is a minimum, which SSE finds for eight ways at once.
#pragma once

#include "tlm/util/vectors.h"

typedef struct sl_stamps {
  uint16_t newest;
  uint16_t by_way[]; // padded with zeros to a multiple of SL_VECTOR_HALVES ways
} sl_stamps;

// Counts the stamps from 1 again, in the same order.
SL_COLD void sl_stamps_renumber(sl_stamps *stamps, uint32_t ways, unsigned mask);

// Stamps take the low bits `mask`, which hold more than `ways`. The bits above are the caller's.
static inline void sl_stamp(sl_stamps *stamps, uint32_t ways, unsigned mask, uint32_t way) {
  if (stamps->newest == mask)
    sl_stamps_renumber(stamps, ways, mask);
  stamps->by_way[way] = (uint16_t)((stamps->by_way[way] & ~mask) | ++stamps->newest);
}

// The way with the lowest value above 0, the caller's bits included. Any way if all are 0.
static inline uint32_t sl_oldest_way(const sl_stamps *stamps, uint32_t ways) {
  uint32_t least = sl_min_above_zero(stamps->by_way);
  for (uint32_t first = SL_VECTOR_HALVES; first < ways; first += SL_VECTOR_HALVES)
    least = (uint32_t)sl_min(least, sl_min_above_zero(stamps->by_way + first) + first);
  return (uint16_t)least;
}
