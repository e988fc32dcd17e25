// The RTX 4090's L2, second-hand from Fergus Finn's "What happens when a GPU writes memory".
//
// Lines enter at age 1, and a read hit sets 0. The victim is the least recently used of age 2, and
// all lines age until there is one. A dirty victim stays, in a write-back queue that releases a
// line at every second fill.
//
// Above each way's stamp of use lie its youth, which is 2 less its age, and whether it is queued.
// So the lowest value in a set is the next victim.
#include "models/cache/replacement/policy.h"

enum { STAMP = (1 << 13) - 1, ONE_YOUTH = 1 << 13, YOUTH = 3 * ONE_YOUTH, QUEUED = 1 << 15 };

// A set's state is the count of its fills, and then an sl_stamps.
static uint16_t *fills_of(const sl_tags *tags, uint32_t set) {
  return sl_tags_policy_state(tags, set);
}

static sl_stamps *stamps_of(const sl_tags *tags, uint32_t set) {
  return (sl_stamps *)(fills_of(tags, set) + 1);
}

// Lines join the queue from the least recently used on, so that is its order too.
static uint32_t first_in_queue(const sl_tags *tags, uint32_t set) {
  const uint16_t *by_way = stamps_of(tags, set)->by_way;
  uint64_t best = UINT64_MAX; // the stamp, above the way
  for (uint32_t way = 0; way < tags->ways; way++)
    if (by_way[way] & QUEUED && !sl_tags_is_pending(tags, set, way))
      best = sl_min(best, (uint64_t)(by_way[way] & STAMP) << 32 | way);
  return (uint32_t)best;
}

static uint32_t update(sl_tags *tags, uint32_t set, uint32_t way, sl_way_event event) {
  sl_stamps *stamps = stamps_of(tags, set);
  uint16_t *own = &stamps->by_way[way];
  if (event == SL_WAY_CLEANED || event == SL_WAY_REMOVED) {
    *own = event == SL_WAY_CLEANED ? *own & (YOUTH | STAMP) : 0;
    return SL_NO_WAY;
  }
  if (event != SL_WAY_USED)
    *own = event == SL_WAY_INSERTED ? ONE_YOUTH : (*own & QUEUED) | 2 * ONE_YOUTH;
  sl_stamp(stamps, tags->ways, STAMP, way);
  bool releases = event == SL_WAY_INSERTED && ++*fills_of(tags, set) % 2 == 0;
  return releases && sl_tags_set(tags, set)->dirty_lines ? first_in_queue(tags, set) : SL_NO_WAY;
}

static void age_all(uint16_t *by_way, uint32_t ways, unsigned youth) {
  for (uint32_t way = 0; way < ways; way++)
    by_way[way] = (uint16_t)(by_way[way] - sl_min(by_way[way] & YOUTH, youth));
}

static uint32_t victim(sl_tags *tags, uint32_t set) {
  sl_stamps *stamps = stamps_of(tags, set);
  for (;;) {
    uint32_t way = sl_tags_oldest_settled(tags, set, stamps);
    if (way == SL_NO_WAY || stamps->by_way[way] & QUEUED)
      return first_in_queue(tags, set); // nothing is clean, so the queue's head has to go at once
    if (stamps->by_way[way] & YOUTH)
      age_all(stamps->by_way, tags->ways, stamps->by_way[way] & YOUTH);
    if (!sl_tags_way(tags, set, way)->dirty)
      return way;
    stamps->by_way[way] |= QUEUED;
  }
}

const sl_replacement_policy sl_three_age_policy = {sizeof(uint16_t) + sizeof(sl_stamps),
                                                   sizeof(uint16_t), update, victim};
