#include "models/blocks/hash/maps/mapper.h"

#include <inttypes.h>

struct sl_mapper_block {
  sl_sim *sim;
  sl_block *block;
  sl_hash_pins pins;
};

void sl_mapper_init(sl_mapper *mapper, sl_chip *chip, sl_block_role role, const char *name,
                    const sl_clock *clock) {
  const sl_map *map = &chip->maps[role - SL_ROLE_L1_SET];
  sl_block_site site = {.shape = {.kind = SL_SET_HASH},
                        .role = role,
                        .name = name,
                        .clock = clock,
                        .native_map = map->native,
                        .native_context = map};
  sl_block *block = sl_chip_custom_block(chip, &site);
  *mapper = (sl_mapper){.map = map,
                        .high_half = UINT64_MAX,
                        .latency_cycles = site.shape.latency_cycles,
                        .block = block ? sl_chip_alloc(chip, 1, sizeof *mapper->block) : NULL};
  if (!mapper->block)
    return;
  *mapper->block = (struct sl_mapper_block){
      clock ? clock->sim : &chip->sim, block, {.divisor_i = map->divisor, .count_i = map->count}};
  if (!map->native)
    memcpy(mapper->block->pins.masks_i, map->masks, sizeof map->masks);
}

static uint32_t ask_block(struct sl_mapper_block *own, uint64_t address) {
  sl_hash_pins *pins = &own->pins;
  pins->address_i = address;
  if (!sl_sim_evaluate(own->sim, own->block, pins))
    return 0;
  if (pins->index_o < pins->count_i)
    return pins->index_o;
  sl_error_set(&own->sim->error, SL_CHECK_FAILED,
               "a hash gave index %" PRIu32 " of %" PRIu32 " for address 0x%" PRIx64, pins->index_o,
               pins->count_i, address);
  return 0;
}

uint32_t sl_mapper_compute(sl_mapper *mapper, uint64_t address) {
  if (mapper->block)
    return ask_block(mapper->block, address);
  if (!mapper->map->native) {
    mapper->high_half = address >> 32;
    mapper->high_hash = sl_map_hash(mapper->map, address >> 32 << 32);
  }
  return sl_map_index(mapper->map, address);
}

uint32_t sl_mapper_peek(const sl_mapper *mapper, uint64_t address) {
  if (!mapper->block)
    return sl_map_index(mapper->map, address);
  const sl_hash_pins *pins = &mapper->block->pins;
  return pins->address_i == address ? pins->index_o : UINT32_MAX;
}
