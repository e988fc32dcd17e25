// An L2 slice: the shared cache core as the point of coherence. It performs atomics, acknowledges
// stores, and is what the host's copies, flushes and invalidations act on.
#pragma once

#include "models/cache/cache_stage.h"

extern const sl_cache_role sl_l2_role;

// The link from the crossbar, with the crossbar's latency on the way in and `response_cycles` of
// the slice's own on the way out. The crossbar adds the rest of that.
sl_link sl_l2_link(const sl_config *config, uint32_t response_cycles);
