// An SM's L1: the shared cache core, indexed by virtual address and not coherent with other SMs'.
// A fence for the GPU writes it back. CCTL.IVALL and the end of a kernel also empty it.
#pragma once

#include "models/cache/cache_stage.h"

extern const sl_cache_role sl_l1_role;

// The link from the load-store unit, whose two latencies make up a hit's.
sl_link sl_l1_link(const sl_config *config);

// How many places of that link's full request queue can stay free without L1 running out of work.
uint32_t sl_l1_spare_places(const sl_config *config, sl_link link);
