// Random replacement, from the cache's own seeded sequence.
#include "models/cache/replacement/policy.h"

static uint32_t update(sl_tags *tags, uint32_t set, uint32_t way, sl_way_event event) {
  (void)tags, (void)set, (void)way, (void)event;
  return SL_NO_WAY;
}

static uint32_t victim(sl_tags *tags, uint32_t set) {
  uint64_t next = sl_mix(tags->random);
  for (uint32_t i = 0, ways = sl_tags_ways_in(tags, set); i < ways; i++) {
    uint32_t way = (uint32_t)((next + i) % ways);
    if (!sl_tags_is_pending(tags, set, way)) {
      tags->random = next;
      return way;
    }
  }
  return SL_NO_WAY;
}

const sl_replacement_policy sl_random_policy = {0, 0, update, victim};
