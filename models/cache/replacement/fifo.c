// First in, first out: the victim is the line that came first, however it was used since.
#include "models/cache/replacement/policy.h"

static uint32_t update(sl_tags *tags, uint32_t set, uint32_t way, sl_way_event event) {
  sl_stamps *stamps = sl_tags_policy_state(tags, set);
  if (event == SL_WAY_REMOVED)
    stamps->by_way[way] = 0;
  else if (event == SL_WAY_INSERTED)
    sl_stamp(stamps, tags->ways, UINT16_MAX, way);
  return SL_NO_WAY;
}

static uint32_t victim(sl_tags *tags, uint32_t set) {
  return sl_tags_oldest_settled(tags, set, sl_tags_policy_state(tags, set));
}

const sl_replacement_policy sl_fifo_policy = {sizeof(sl_stamps), sizeof(uint16_t), update, victim};
