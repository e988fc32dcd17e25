// Functional coverage: counts the cycles that hit each of a block's cover points.
#pragma once

#include "models/blocks/stimulus.h"

// Their names, ending with NULL.
static inline const char *const *sl_cover_point_names(sl_block_kind kind) {
  return sl_descriptors[kind]->stimulus->cover_points;
}

// A monitor that adds to `counts`.
sl_block *sl_coverage_create(const sl_block_site *site, sl_block *inner,
                             uint64_t counts[SL_MAX_COVER_POINTS]);
