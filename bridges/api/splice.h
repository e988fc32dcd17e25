// All of a GPU's ports together, as the model sees them.
#pragma once

#include "bridges/api/handle.h"

// Refuses ports on links that the config lacks, and fills in `gpu->outside`.
bool sl_splice_prepare(sectorlab_gpu *gpu, const sl_config *config, sl_error *error);
void sl_splice_free(sectorlab_gpu *gpu);

// Drains, and fences behind whatever the ports have left in an L1 or a merge buffer.
bool sl_splice_settle(sectorlab_gpu *gpu, sl_error *error);

// Adds to a deadlock's message which components hold requests.
void sl_splice_describe(const sectorlab_gpu *gpu, sl_error *error);
