// How many blocks of a launch an SM holds, and what that leaves of L1.
#pragma once

#include "models/gpu/config/config.h"
#include "models/workload/workload.h"

typedef struct sl_occupancy {
  uint32_t warps_per_block;
  uint32_t blocks_per_sm;
  uint32_t shared_kib;        // the carve-out
  uint32_t l1_lines;          // at least one for each set, unless the sets share a data pool
  uint32_t l1_reserved_bytes; // that the carve-out leaves, but that hold no lines
} sl_occupancy;

// Fails if not even one block fits.
bool sl_occupancy_of(const sl_config *config, const sl_launch *launch, sl_occupancy *occupancy,
                     sl_error *error);
