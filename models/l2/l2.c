#include "models/l2/l2.h"

const sl_cache_role sl_l2_role = {.unit = "slice",
                                  .name = "l2",
                                  .set_map_name = "l2_set",
                                  .config_offset = offsetof(sl_config, l2),
                                  .counters_offset = offsetof(sl_counters, l2),
                                  .set_map = SL_ROLE_L2_SET,
                                  .replacement = SL_ROLE_L2_REPLACEMENT,
                                  .is_coherence_point = true,
                                  .acknowledges_stores = true};

sl_link sl_l2_link(const sl_config *config, uint32_t response_cycles) {
  uint32_t depth = config->l2.queue_depth;
  return (sl_link){depth, config->crossbar.latency_cycles,
                   depth + config->l2.latency_cycles - response_cycles, response_cycles};
}
