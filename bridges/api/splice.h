// All of a GPU's ports together, as the model sees them.
#pragma once

#include "bridges/api/handle.h"

// Refuses ports on links that the config lacks, and fills in `gpu->outside`.
bool sl_splice_prepare(sectorlab_gpu *gpu, const sl_config *config, sl_error *error);
void sl_splice_free(sectorlab_gpu *gpu);

// Drains, and fences behind whatever the ports have left in an L1 or a merge buffer.
bool sl_splice_settle(sectorlab_gpu *gpu, sl_error *error);

// The outcome of a call that has simulated. A failure ends the run, and the message of a failed
// check says which components hold requests.
sectorlab_status sl_api_simulated(sectorlab_gpu *gpu, bool ok, sl_error *error);
