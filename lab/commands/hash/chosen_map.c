#include "lab/commands/hash/chosen_map.h"

#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "lab/simulation/failure.h"
#include "models/blocks/hash/maps/map.h"

#include <stdlib.h>

enum { RECORDING_BYTES = 16 << 20 };

static const lab_map_names names[SL_ROLES] = {
    [SL_ROLE_L1_SET] = {"l1-set", "l1.set_map", "l1.set_masks", "set", "sets", NULL},
    [SL_ROLE_L2_SLICE] = {"l2-slice", "l2.slice_map", "l2.slice_masks", "slice", "slices", NULL},
    [SL_ROLE_L2_SET] = {"l2-set", "l2.set_map", "l2.set_masks", "set", "sets", "slice"},
    [SL_ROLE_DRAM] = {"dram", "dram.map", "dram.masks", "bank", "banks", "controller"},
};

const lab_map_names *lab_map_names_of(sl_block_role role) {
  return &names[role];
}

static bool take_map(void *role, const char *value, sl_error *error) {
  const char *words[SL_ROLES + 1] = {0};
  for (unsigned i = SL_ROLE_L1_SET; i < SL_ROLE_L1_SET + SL_MAP_ROLES; i++)
    words[i] = names[i].option;
  unsigned index = 0;
  bool known = sl_take_choice(value, words + SL_ROLE_L1_SET, &index, error);
  *(sl_block_role *)role = (sl_block_role)(SL_ROLE_L1_SET + index);
  return known;
}

const lab_option lab_map_options[] = {
    {"--map", "MAP", "l1-set, l2-slice, l2-set or dram", take_map, 0},
    {0},
};

static bool take_cosim(void *target, const char *value, sl_error *error) {
  sl_role_settings *rtl = &((lab_map_choice *)target)->rtl;
  unsigned mode = 0;
  rtl->has_mode =
      sl_take_choice(value, (const char *const[]){"c", "rtl", "lockstep", NULL}, &mode, error);
  rtl->mode = (sl_cosim_mode)mode;
  return rtl->has_mode;
}

const lab_option lab_map_cosim_options[] = {
    {"--cosim", "MODE", "run the map as c (default), rtl or lockstep", take_cosim, 0},
    {0},
};

static bool open_cosim(lab_map *map, sl_error *error) {
  if (!lab_rtl_source_of(&map->rtl, 1U << map->role, &map->source, error))
    return false;
  bool is_users = map->rtl.files[0];
  sl_rtl_settings options = {0};
  options.roles[map->role] = map->rtl;
  sl_rtl_note_overrides(&options, &lab_warnings);
  sl_cosim_config config = {.rtl = lab_rtl_reporting,
                            .recording_bytes =
                                lab_failure_files_wanted(&map->failure) ? RECORDING_BYTES : 0};
  config.roles[map->role] =
      (sl_cosim_choice){is_users && map->rtl.mode == SL_COSIM_C ? SL_COSIM_RTL : map->rtl.mode,
                        is_users ? &map->source : NULL, false};
  sl_watchdog_guard(&map->watchdog, map->failure.timeout_seconds, lab_stop_requested, &config.rtl);
  map->cosim = sl_cosim_create(&config, error);
  map->factory = sl_cosim_factory(map->cosim);
  return map->cosim;
}

static void connect(lab_map *map, sl_mapper *mapper, sl_block_role role) {
  const char *name = sl_block_role_name(role);
  sl_mapper_init(mapper, &map->chip, role, name, NULL);
  if (sl_cosim_report_of(map->cosim, role).stayed_in_c)
    sl_warn(&lab_warnings, SL_NOTE, "%s stays in C, since set_hash cannot express it", name);
}

static bool build(lab_map *map, const lab_map_choice *choice, sl_error *error) {
  lab_model model;
  if (!lab_model_load(&model, &choice->model, error) || !open_cosim(map, error))
    return false;
  const sl_config *config = &model.config;
  map->chip.config = *config;
  map->chip.factory = &map->factory;
  sl_chip_init(&map->chip);
  connect(map, &map->own, map->role);
  if (names[map->role].unit)
    connect(map, &map->slice, SL_ROLE_L2_SLICE);
  map->indices = map->own.map->count;
  map->units = map->role == SL_ROLE_L2_SET ? config->slices
               : map->role == SL_ROLE_DRAM ? config->dram.controllers
                                           : 1;
  map->ways = map->role == SL_ROLE_L1_SET   ? config->l1.ways
              : map->role == SL_ROLE_L2_SET ? config->l2.ways
                                            : 0;
  return lab_map_check(map, error);
}

lab_map *lab_map_open(const lab_map_choice *choice, sl_error *error) {
  if (choice->role < SL_ROLE_L1_SET) {
    sl_error_set(error, SL_BAD_INPUT, "give --map l1-set, l2-slice, l2-set or dram");
    return NULL;
  }
  lab_map *map = calloc(1, sizeof *map);
  if (!map) {
    sl_error_set(error, SL_SYSTEM, "out of memory");
    return NULL;
  }
  map->role = choice->role;
  map->rtl = choice->rtl;
  map->failure = choice->failure;
  if (build(map, choice, error))
    return map;
  lab_map_close(map, error);
  return NULL;
}

void lab_map_close(lab_map *map, sl_error *error) {
  if (!map)
    return;
  if (map->cosim)
    lab_failure_save(map->cosim, &map->failure, error);
  sl_chip_free(&map->chip);
  sl_cosim_destroy(map->cosim);
  free(map);
}

static uint64_t line_of(const lab_map *map, uint64_t address) {
  return address & -(uint64_t)map->chip.config.memory.line_bytes;
}

uint32_t lab_map_index(lab_map *map, uint64_t address) {
  uint64_t line = line_of(map, address);
  return sl_mapper_index(
      &map->own, map->role == SL_ROLE_DRAM ? sl_dram_map_input(&map->chip.config, line) : line);
}

uint32_t lab_map_place(lab_map *map, uint64_t address) {
  uint32_t unit = map->units > 1 ? sl_mapper_index(&map->slice, line_of(map, address)) : 0;
  if (map->role == SL_ROLE_DRAM)
    unit /= map->chip.config.slices / map->units; // neighbouring slices share a controller
  return unit * map->indices + lab_map_index(map, address);
}

bool lab_map_check(const lab_map *map, sl_error *error) {
  if (map->chip.sim.error.status == SL_OK)
    return !map->chip.sim.arena.failed || sl_fail_memory(error);
  *error = map->chip.sim.error;
  return false;
}
