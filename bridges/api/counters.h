// The names of a GPU's counters.
#pragma once

#include "bridges/api/handle.h"

// Fills in `counter_names`. False if there is no memory.
bool sl_api_list_counters(sectorlab_gpu *gpu);
