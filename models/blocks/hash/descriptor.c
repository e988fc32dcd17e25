#include "models/blocks/hash/maps/map.h"
#include "models/blocks/stimulus.h"

#include <string.h>

SL_DEFINE_LIST_PORTS(sl_hash_pins, SL_HASH_PORTS)

static void place(sl_block_placement *placement, const sl_config *config, sl_arena *arena) {
  sl_map *map = sl_arena_alloc(arena, 1, sizeof *map);
  if (!map)
    return;
  sl_map_init(map, config, placement->site.role);
  placement->site.native_map = map->native;
  placement->site.native_context = map;
  sl_hash_pins *pins = (void *)&placement->settings;
  pins->divisor_i = map->divisor;
  pins->count_i = map->count;
  if (!map->native)
    memcpy(pins->masks_i, map->masks, sizeof map->masks);
}

// An address that is not in the replay gets 0.
static uint32_t replayed_map(const void *stimulus, uint64_t address) {
  for (size_t i = 0; i < ((const sl_stimulus *)stimulus)->count; i++) {
    const sl_hash_pins *pins = (const void *)sl_stimulus_at(stimulus, i)->pins;
    if (pins->address_i == address)
      return pins->index_o;
  }
  return 0;
}

const sl_block_descriptor sl_hash_descriptor = {
    .module = "set_hash",
    .roles = {{.name = "hash.l1-set", .absence = "l1.kind is none"},
              {.name = "hash.l2-slice", .absence = "l2.kind is none", .is_opt_in = true},
              {.name = "hash.l2-set", .absence = "l2.kind is none"},
              {.name = "hash.dram", .absence = "l2.kind is none", .is_opt_in = true}},
    .built_in_sizes = {""},
    .our_sizes = {""},
    .users_sizes = {""},
    SL_COMBINATIONAL(sl_hash_pins),
    .may_be_pipelined = true,
    .create_reference = sl_set_hash_create,
    .create_native = sl_native_hash_create,
    .replayed_map = replayed_map,
    .place = place,
    .contract = &sl_hash_contract,
    .stimulus = &sl_hash_stimulus,
};
