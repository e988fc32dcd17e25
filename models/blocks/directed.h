// Directed stimulus: the corners of each block that random traffic reaches too seldom.
#pragma once

#include "models/blocks/stimulus.h"

typedef struct sl_scenario {
  const char *name; // NULL ends a list
  // Adds steps to an empty tape. `map` has the only settings that a hash may get, or is NULL.
  void (*write)(sl_stimulus *tape, const sl_hash_pins *map);
} sl_scenario;

extern const sl_scenario sl_merge_scenarios[], sl_hash_scenarios[], sl_arbiter_scenarios[];

static inline const sl_scenario *sl_scenarios_of(sl_block_kind kind) {
  return kind == SL_MERGE_BUFFER ? sl_merge_scenarios
         : kind == SL_SET_HASH   ? sl_hash_scenarios
                                 : sl_arbiter_scenarios;
}
