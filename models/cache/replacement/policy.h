// A replacement policy chooses which line leaves a set. It keeps its own state in each set, which
// starts as zeros and is found by sl_tags_policy_state.
#pragma once

#include "models/cache/replacement/policies.h"
#include "models/cache/tags.h"

typedef enum sl_way_event {
  SL_WAY_INSERTED, // it holds a new line
  SL_WAY_READ_HIT, // a load has found some of its sectors
  SL_WAY_USED,     // any other request has found its tag
  SL_WAY_CLEANED,  // it was written back
  SL_WAY_REMOVED,  // it is empty again
} sl_way_event;

typedef struct sl_replacement_policy {
  size_t set_bytes, way_bytes; // of its state: so many for a set, and then so many for each way
  // After an insertion it may return a dirty way to write back and keep. Otherwise SL_NO_WAY.
  uint32_t (*update)(sl_tags *tags, uint32_t set, uint32_t way, sl_way_event event);
  // The way to evict from a full set; never one whose line has pending sectors. If all have, it
  // returns SL_NO_WAY and changes nothing, since the request is tried again.
  uint32_t (*victim)(sl_tags *tags, uint32_t set);
} sl_replacement_policy;

#define SL_DECLARE_POLICY(name, word) extern const sl_replacement_policy sl_##name##_policy;
SL_REPLACEMENT_POLICIES(SL_DECLARE_POLICY)
#undef SL_DECLARE_POLICY
