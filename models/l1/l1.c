#include "models/l1/l1.h"

const sl_cache_role sl_l1_role = {.unit = "sm",
                                  .name = "l1",
                                  .set_map_name = "l1_set",
                                  .config_offset = offsetof(sl_config, l1),
                                  .counters_offset = offsetof(sl_counters, l1),
                                  .set_map = SL_ROLE_L1_SET,
                                  .replacement = SL_ROLE_L1_REPLACEMENT};

sl_link sl_l1_link(const sl_config *config) {
  uint32_t depth = config->l1.queue_depth, latency = config->l1.latency_cycles - 1;
  // A queue has one place for each cycle of its latency, and each lookup of a cycle needs one.
  return (sl_link){depth, 1, depth + (config->l1.lookups_per_cycle - 1) * latency, latency};
}
