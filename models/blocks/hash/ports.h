// The pins of rtl/set_hash.sv and its C twin. The block is combinational:
//
//   hash bit i = parity(address AND mask i)        index = (hash / divisor) mod count
//
// The divisor lets two maps share one hash: the slice takes the remainder by the slice count, and
// the set takes the quotient. That fills every set evenly, whatever the two counts are.
#pragma once

#include "models/blocks/block.h"

enum { SL_HASH_BITS = 32 };

typedef struct sl_hash_pins {
  uint64_t masks_i[SL_HASH_BITS];
  uint32_t divisor_i; // 0 is taken as 1
  uint32_t count_i;   // 0 is taken as 1
  uint64_t address_i;
  uint32_t index_o;
} sl_hash_pins;

sl_block *sl_set_hash_create(const sl_block_shape *shape);

// A block with these pins whose index is that of the site's native map.
sl_block *sl_native_hash_create(const sl_block_site *site);
