// Says why a model has stopped moving.
#pragma once

#include "tlm/partitions.h"

// Adds to the message the oldest transaction still under way, where it is, and the chain of full
// queues. `cycle` is the current one of the clock that payloads' `born_cycle` counts.
void sl_describe_stall(const sl_partitions *partitions, uint64_t cycle, sl_error *error);
