// The reference model of rtl/set_hash.sv.
#include "models/blocks/hash/ports.h"

#include <stdlib.h>

static bool evaluate(sl_block *block, void *untyped_pins, sl_error *error) {
  (void)block, (void)error;
  sl_hash_pins *pins = untyped_pins;
  uint32_t hash = 0;
  for (unsigned i = 0; i < SL_HASH_BITS; i++)
    hash |= sl_parity(pins->address_i & pins->masks_i[i]) << i;
  uint32_t quotient = pins->divisor_i > 1 ? hash / pins->divisor_i : hash;
  pins->index_o = pins->count_i > 1 ? quotient % pins->count_i : 0;
  return true;
}

sl_block *sl_set_hash_create(const sl_block_shape *shape) {
  static const sl_block_ops ops = {evaluate, sl_block_pass, sl_block_free, NULL};
  (void)shape;
  sl_block *block = malloc(sizeof *block);
  if (block)
    block->ops = &ops;
  return block;
}

typedef struct native_hash {
  sl_block block;
  sl_native_map *map;
  const void *context;
} native_hash;

static bool evaluate_native(sl_block *block, void *untyped_pins, sl_error *error) {
  (void)error;
  const native_hash *hash = (native_hash *)block;
  sl_hash_pins *pins = untyped_pins;
  pins->index_o = hash->map(hash->context, pins->address_i);
  return true;
}

sl_block *sl_native_hash_create(const sl_block_site *site) {
  static const sl_block_ops ops = {evaluate_native, sl_block_pass, sl_block_free, NULL};
  native_hash *hash = malloc(sizeof *hash);
  if (!hash)
    return NULL;
  *hash = (native_hash){{&ops}, site->native_map, site->native_context};
  return &hash->block;
}
