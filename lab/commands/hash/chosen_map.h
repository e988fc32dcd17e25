// The address map that the options choose, in C or Verilog, wired as it is in a GPU.
//
// An L2 set index counts within a slice, and a DRAM index within a controller. A place is an index
// together with that unit: unit * indices + index.
#pragma once

#include "bridges/api/watchdog.h"
#include "lab/cli/model_options.h"
#include "lab/cli/rtl_options.h"
#include "models/blocks/hash/maps/mapper.h"

// --map, whose target is an sl_block_role.
extern const lab_option lab_map_options[];

// What a map is called, in options, keys and reports.
typedef struct lab_map_names {
  const char *option;               // "l2-set"
  const char *kind_key, *masks_key; // "l2.set_map", "l2.set_masks"
  const char *place, *places;       // "set", "sets"
  const char *unit;                 // "slice"; NULL if an index needs none
} lab_map_names;

const lab_map_names *lab_map_names_of(sl_block_role role);

// Zeroed, it has no role yet.
typedef struct lab_map_choice {
  sl_failure_options failure;
  sl_block_role role;
  lab_model_options model;
  sl_role_settings rtl;
} lab_map_choice;

// --cosim, whose target is a lab_map_choice.
extern const lab_option lab_map_cosim_options[];

// The groups of options that fill in a lab_map_choice.
// clang-format off
#define LAB_MAP_GROUPS(choice)                       \
  {"Map", lab_map_options, &(choice).role},          \
  {"GPU", lab_gpu_options, &(choice).model},         \
  {"Verilog", lab_module_options, &(choice).rtl},    \
  {"Verilog", lab_map_cosim_options, &(choice)},     \
  {"Verilog", sl_rtl_failure_options, &(choice).failure}
// clang-format on

typedef struct lab_map {
  sl_block_role role;
  uint32_t units, indices;
  uint32_t ways; // 0 if the places are not a cache's sets
  sl_chip chip;  // has the config, and the first failure of a module
  sl_mapper own, slice;
  sl_role_settings rtl;
  sl_failure_options failure;
  sl_rtl_source source;
  sl_watchdog watchdog;
  sl_cosim *cosim;
  sl_block_factory factory;
} lab_map;

// NULL on failure.
lab_map *lab_map_open(const lab_map_choice *choice, sl_error *error);

// If `error` is the failure of a module, this first saves it as lab_failure_save does.
void lab_map_close(lab_map *map, sl_error *error);

// Of the line that holds the address, which is virtual for L1 and physical for the others.
uint32_t lab_map_index(lab_map *map, uint64_t address);
uint32_t lab_map_place(lab_map *map, uint64_t address);

// Fails if a module has broken its contract, or differed from C, in any answer so far.
bool lab_map_check(const lab_map *map, sl_error *error);

static inline uint32_t lab_map_places(const lab_map *map) {
  return map->units * map->indices;
}
