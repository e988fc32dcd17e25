// Functional coverage: counts the situations that a block has been in, as seen on its pins.
#pragma once

#include "models/blocks/pins.h"

enum { SL_MAX_COVER_POINTS = 24 };

// Their names, ending with NULL.
const char *const *sl_cover_point_names(sl_block_kind kind);

// A block that behaves as `inner`, and adds each cycle to the `counts` of the situations that it is
// in. It takes over `inner` even if it returns NULL, as it does if that is NULL or there is no
// memory.
sl_block *sl_coverage_create(const sl_block_shape *shape, sl_block *inner,
                             uint64_t counts[SL_MAX_COVER_POINTS]);
