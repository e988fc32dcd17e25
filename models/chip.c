#include "models/chip.h"

#include <inttypes.h>
#include <string.h>

struct sl_owned_block {
  sl_block *block;
  struct sl_owned_block *next;
};

struct sl_mapper_block {
  sl_chip *chip;
  sl_block *block;
  sl_hash_pins pins;
};

static sl_clock *clock_at(sl_chip *chip, double mhz) {
  return sl_sim_clock(&chip->sim, sl_period_ps(mhz));
}

void sl_chip_init(sl_chip *chip) {
  const sl_config *config = &chip->config;
  chip->sm_clock = clock_at(chip, config->clock.sm_mhz);
  chip->l2_clock = clock_at(chip, sl_config_l2_mhz(config));
  chip->dram_clock = clock_at(chip, config->clock.dram_mhz);
  for (unsigned role = SL_ROLE_L1_SET; role < SL_ROLES; role++)
    sl_map_init(&chip->maps[role - SL_ROLE_L1_SET], config, (sl_block_role)role);
}

void sl_chip_free(sl_chip *chip) {
  for (struct sl_owned_block *owned = chip->blocks; owned; owned = owned->next)
    sl_block_destroy(owned->block);
  sl_sim_free(&chip->sim);
}

static sl_block *own(sl_chip *chip, sl_block *block) {
  struct sl_owned_block *owned = block ? sl_chip_take(chip, 1, sizeof *owned) : NULL;
  if (!owned) {
    sl_block_destroy(block);
    return NULL;
  }
  *owned = (struct sl_owned_block){block, chip->blocks};
  chip->blocks = owned;
  return block;
}

sl_block *sl_chip_custom_block(sl_chip *chip, const sl_block_site *site) {
  sl_block *block = NULL;
  if (!chip->factory || sl_chip_failed(chip) ||
      !chip->factory->make(chip->factory->context, site, &block, &chip->sim.error))
    return NULL;
  return own(chip, block);
}

sl_block *sl_chip_twin(sl_chip *chip, sl_block_shape shape) {
  sl_block *twin = sl_twin_create(&shape);
  chip->sim.arena.failed |= !twin;
  return own(chip, twin);
}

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
                        .block = block ? sl_chip_take(chip, 1, sizeof *mapper->block) : NULL};
  if (!mapper->block)
    return;
  *mapper->block =
      (struct sl_mapper_block){chip, block, {.divisor_i = map->divisor, .count_i = map->count}};
  if (!map->native)
    memcpy(mapper->block->pins.masks_i, map->masks, sizeof map->masks);
}

static uint32_t ask_block(struct sl_mapper_block *own, uint64_t address) {
  sl_hash_pins *pins = &own->pins;
  pins->address_i = address;
  if (!sl_chip_evaluate(own->chip, own->block, pins))
    return 0;
  if (pins->index_o < pins->count_i)
    return pins->index_o;
  sl_error_set(&own->chip->sim.error, SL_CHECK_FAILED,
               "a hash gave index %" PRIu32 " of %" PRIu32 " for address 0x%" PRIx64, pins->index_o,
               pins->count_i, address);
  return 0;
}

uint32_t sl_mapper_ask(sl_mapper *mapper, uint64_t address) {
  if (mapper->block)
    return ask_block(mapper->block, address);
  if (!mapper->map->native) {
    mapper->high_half = address >> 32;
    mapper->high_hash = sl_map_hash(mapper->map, address >> 32 << 32);
  }
  return sl_map_index(mapper->map, address);
}

sl_transfer_times sl_transfer_times_at(uint32_t bytes_per_cycle) {
  sl_transfer_times times;
  for (unsigned sectors = 0; sectors < SL_COUNT(times.cycles); sectors++) {
    unsigned bytes = sl_sector_count(sectors) * SL_SECTOR_BYTES;
    times.cycles[sectors] = (uint8_t)sl_max(1, sl_divide_up(bytes, bytes_per_cycle));
  }
  return times;
}
