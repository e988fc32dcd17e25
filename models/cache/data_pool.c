#include "models/cache/data_pool.h"

// Lines that were marked to be evicted first go before unmarked ones, and those before the rest.
SL_COLD static uint32_t lowest_in_rank(const sl_tags *tags, const uint8_t *priorities,
                                       uint32_t set) {
  const uint16_t *stamps = sl_tags_use_stamps(tags, set)->by_way;
  uint64_t best = UINT64_MAX; // the rank, above the stamp, above the way
  for (uint32_t way = 0; way < tags->ways; way++) {
    uint32_t line = sl_tags_line(tags, set, way);
    uint64_t rank = priorities[line] == SL_HINT_EVICT_FIRST ? 0 : priorities[line] ? 2 : 1;
    if (stamps[way] && !sl_tags_is_pending(tags, set, way))
      best = sl_min(best, (rank << 16 | stamps[way]) << 32 | way);
  }
  return (uint32_t)best;
}

// Of the set's ways that wait for no fill, the least recently used; or SL_NO_WAY.
static uint32_t victim_in(const sl_tags *tags, const uint8_t *priorities, uint32_t set) {
  if (!sl_tags_set(tags, set)->lines)
    return SL_NO_WAY;
  return priorities ? lowest_in_rank(tags, priorities, set)
                    : sl_tags_oldest_settled(tags, set, sl_tags_use_stamps(tags, set));
}

static uint32_t drawn_set(const sl_data_pool *pool, const sl_tags *tags) {
  return (uint32_t)((pool->random >> 32) * tags->set_count >> 32);
}

uint32_t sl_data_pool_victim(sl_data_pool *pool, const sl_tags *tags, const uint8_t *priorities) {
  uint32_t set = drawn_set(pool, tags), way = SL_NO_WAY;
  pool->random = sl_mix(pool->random);
  sl_prefetch(sl_tags_set(tags, drawn_set(pool, tags)));
  while ((way = victim_in(tags, priorities, set)) == SL_NO_WAY)
    set = set + 1 < tags->set_count ? set + 1 : 0;
  return sl_tags_line(tags, set, way);
}
