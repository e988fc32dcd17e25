#include "models/gpu/chip.h"

struct sl_owned_block {
  sl_block *block;
  struct sl_owned_block *next;
};

void sl_chip_init(sl_chip *chip) {
  for (unsigned role = SL_ROLE_L1_SET; role < SL_ROLE_L1_SET + SL_MAP_ROLES; role++)
    sl_map_init(&chip->maps[role - SL_ROLE_L1_SET], &chip->config, (sl_block_role)role);
}

void sl_chip_free(sl_chip *chip) {
  for (struct sl_owned_block *owned = chip->blocks; owned; owned = owned->next)
    sl_block_destroy(owned->block);
  sl_sim_free(&chip->sim);
}

const char *sl_chip_path(sl_chip *chip, const char *unit, unsigned number, const char *part) {
  return sl_arena_format(&chip->sim.arena, "%s%u%s%s", unit, number, *part ? "." : "", part);
}

void sl_chip_list_counters(sl_chip *chip, const char *name, void *values, size_t offset,
                           size_t bytes) {
  sl_instance_counters *listed = sl_chip_alloc(chip, 1, sizeof *listed);
  if (!listed)
    return;
  *listed = (sl_instance_counters){name, values, offset, bytes, chip->counters};
  chip->counters = listed;
}

static sl_block *own(sl_chip *chip, sl_block *block) {
  struct sl_owned_block *owned = block ? sl_chip_alloc(chip, 1, sizeof *owned) : NULL;
  if (!owned) {
    sl_block_destroy(block);
    return NULL;
  }
  *owned = (struct sl_owned_block){block, chip->blocks};
  chip->blocks = owned;
  return block;
}

sl_block *sl_chip_custom_block(sl_chip *chip, sl_block_site *site) {
  const sl_block_factory *factory = chip->factory;
  sl_block *block = NULL;
  if (!factory || sl_chip_failed(chip) ||
      (factory->fit && !factory->fit(factory->context, site, &chip->sim.error)) ||
      !factory->make(factory->context, site, &block, &chip->sim.error))
    return NULL;
  chip->has_custom_blocks |= block != NULL;
  return own(chip, block);
}

sl_block *sl_chip_reference_block(sl_chip *chip, sl_block_shape shape) {
  sl_block *block = sl_reference_create(&shape);
  chip->sim.arena.failed |= !block;
  return own(chip, block);
}
