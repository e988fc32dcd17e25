#include "models/cache/data_pool.h"

// Of the set's lines that wait for no fill, the least recently used; or SL_NO_LINE.
static uint32_t victim_in(const sl_data_pool *pool, const sl_tags *tags, const uint8_t *priorities,
                          uint32_t set) {
  const uint8_t *partial_tags = sl_tags_set(tags, set)->partial_tags;
  uint32_t victim = SL_NO_LINE;
  uint64_t oldest = 0;
  for (uint32_t way = 0; way < tags->ways; way++) {
    uint32_t line = sl_tags_line(tags, set, way);
    uint64_t age = UINT64_C(1) + (pool->uses - pool->last_use[set * tags->ways + way]);
    if (priorities && priorities[line] != SL_HINT_EVICT_LAST) // above any age
      age += UINT64_C(1) << (priorities[line] == SL_HINT_EVICT_FIRST ? 34 : 33);
    if (partial_tags[way] && age > oldest && !tags->lines[line].pending) {
      victim = line;
      oldest = age;
    }
  }
  return victim;
}

uint32_t sl_data_pool_victim(sl_data_pool *pool, const sl_tags *tags, const uint8_t *priorities) {
  pool->random = sl_mix(pool->random);
  uint32_t set = (uint32_t)((pool->random >> 32) * tags->set_count >> 32), line = SL_NO_LINE;
  while ((line = victim_in(pool, tags, priorities, set)) == SL_NO_LINE)
    set = set + 1 < tags->set_count ? set + 1 : 0;
  return line;
}
