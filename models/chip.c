#include "models/chip.h"

#include <inttypes.h>
#include <string.h>

struct sl_owned_block {
  sl_block *block;
  struct sl_owned_block *next;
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
  *mapper = (sl_mapper){.map = map, .block = sl_chip_custom_block(chip, &site), .chip = chip};
  mapper->by_table = !mapper->block && !map->native;
  mapper->reduces_by_mask = sl_is_power_of_two(map->divisor) && sl_is_power_of_two(map->count);
  mapper->shift = sl_lowest_bit(map->divisor);
  mapper->mask = map->count - 1;
  mapper->pins = mapper->block ? sl_chip_take(chip, 1, sizeof *mapper->pins) : NULL;
  if (!mapper->pins)
    return;
  if (!map->native)
    memcpy(mapper->pins->masks_i, map->masks, sizeof map->masks);
  mapper->pins->divisor_i = map->divisor;
  mapper->pins->count_i = map->count;
}

static uint32_t ask_block(const sl_mapper *mapper, uint64_t address) {
  sl_hash_pins *pins = mapper->pins;
  pins->address_i = address;
  if (!sl_chip_evaluate(mapper->chip, mapper->block, pins))
    return 0;
  if (pins->index_o < pins->count_i)
    return pins->index_o;
  sl_error_set(&mapper->chip->sim.error, SL_CHECK_FAILED,
               "a hash gave index %" PRIu32 " of %" PRIu32 " for address 0x%" PRIx64, pins->index_o,
               pins->count_i, address);
  return 0;
}

uint32_t sl_mapper_ask(sl_mapper *mapper, uint64_t address) {
  if (mapper->by_table) {
    mapper->high_half = (uint32_t)(address >> 32);
    mapper->high_hash = sl_map_hash(mapper->map, address >> 32 << 32);
  }
  return mapper->block ? ask_block(mapper, address) : sl_map_index(mapper->map, address);
}

sl_transfer_times sl_transfer_times_at(uint32_t bytes_per_cycle) {
  sl_transfer_times times;
  for (unsigned sectors = 0; sectors < SL_COUNT(times.cycles); sectors++) {
    unsigned bytes = sl_sector_count(sectors) * SL_SECTOR_BYTES;
    times.cycles[sectors] = (uint8_t)sl_max(1, sl_divide_up(bytes, bytes_per_cycle));
  }
  return times;
}
