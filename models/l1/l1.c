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

// A place that is freed in one cycle is filled in the next, and then has the link's latency.
uint32_t sl_l1_spare_places(const sl_config *config, sl_link link) {
  uint32_t capacity = link.request_depth + link.request_cycles;
  uint32_t in_use = config->l1.lookups_per_cycle * (link.request_cycles + 1);
  return capacity > in_use ? capacity - in_use : 0;
}
