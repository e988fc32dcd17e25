// The adapter for the hash block: one use of an address map, by table or through the pins of a
// block that stands in for it.
#pragma once

#include "models/gpu/chip.h"

typedef struct sl_mapper {
  const sl_map *map;
  // The hash is linear, and the upper 32 bits of an address seldom change. These are the last such
  // bits and their share of the hash. No address matches unless the map is used by table.
  uint64_t high_half;
  uint32_t high_hash;
  uint32_t latency_cycles; // of a pipelined block, which the topology adds to the link in front
  struct sl_mapper_block *block; // or NULL
} sl_mapper;

// `clock` is NULL for a map that is used outside a GPU.
void sl_mapper_init(sl_mapper *mapper, sl_chip *chip, sl_block_role role, const char *name,
                    const sl_clock *clock);

// The index, for a monitor, which must not run a block. UINT32_MAX if there is a block, and it was
// last asked for another address.
uint32_t sl_mapper_peek(const sl_mapper *mapper, uint64_t address);

// sl_mapper_index without its short cut.
SL_NOINLINE uint32_t sl_mapper_compute(sl_mapper *mapper, uint64_t address);

static inline uint32_t sl_mapper_index(sl_mapper *mapper, uint64_t address) {
  if (SL_UNLIKELY(address >> 32 != mapper->high_half))
    return sl_mapper_compute(mapper, address);
  const sl_map *map = mapper->map;
  uint32_t hash = mapper->high_hash;
  for (unsigned byte = 0; byte < 4; byte++)
    hash ^= map->by_byte[byte][address >> 8 * byte & 0xFF];
  return sl_map_reduce(map, hash);
}
