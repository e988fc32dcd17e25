// The ports of rtl/set_hash.sv and its reference model. The block is combinational:
//
//   hash bit i = parity(address AND mask i)        index = (hash / divisor) mod count
//
// The divisor lets two maps share one hash: the slice takes the remainder by the slice count, and
// the set takes the quotient. That fills every set evenly, whatever the two counts are.
#pragma once

#include "models/blocks/ports.h"

enum { SL_HASH_BITS = 32 };

enum { SL_MAP_ROLES = SL_ROLE_DRAM - SL_ROLE_L1_SET + 1 }; // from SL_ROLE_L1_SET on

typedef uint64_t sl_hash_masks[SL_HASH_BITS];

// clang-format off
#define SL_HASH_PORTS(X) \
  X(sl_hash_masks, masks_i, 64 * SL_HASH_BITS, SL_PORT_SETTING) /* all 0 under a native map */ \
  X(uint32_t, divisor_i, 32, SL_PORT_SETTING) /* 0 is taken as 1 */ \
  X(uint32_t, count_i, 32, SL_PORT_SETTING) /* 0 is taken as 1 */ \
  X(uint64_t, address_i, 64, SL_PORT_IN) \
  X(uint32_t, index_o, 32, SL_PORT_OUT)
// clang-format on

SL_DEFINE_PINS(sl_hash_pins, SL_HASH_PORTS);

sl_block *sl_set_hash_create(const sl_block_shape *shape);

// A block with these pins whose index is that of the site's native map.
sl_block *sl_native_hash_create(const sl_block_site *site);
