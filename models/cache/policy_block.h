// The adapter for the replacement block: a replacement policy that asks a block's pins.
#pragma once

#include "models/cache/cache.h"

// If the chip's factory has a block for this cache, makes it the cache's policy. Otherwise the
// cache keeps its policy in C, and pays nothing. Call it before the tags are made.
void sl_policy_block_init(sl_cache *cache, sl_chip *chip, const sl_clock *clock, unsigned number);
