// All that the rest of the program knows about one kind of block. docs/internals/extending.md is
// the guide.
#pragma once

#include "models/blocks/ports.h"

struct sl_config;

typedef struct sl_parameter {
  const char *name; // in Verilog; NULL ends a list
  uint32_t min, max;
  bool is_power_of_two;
  bool larger_serves; // a module with a larger value behaves alike, and can stand in
} sl_parameter;

typedef struct sl_role_descriptor {
  const char *name;    // the block's word; or WORD.PLACE if the block has several roles
  const char *absence; // what it means if a GPU has no such block
  bool is_opt_in;      // a plain `--cosim MODE` does not cover it; see also sl_main_roles
} sl_role_descriptor;

// A block as a GPU has it in one role.
typedef struct sl_block_placement {
  sl_block_site site;   // without a name or a clock
  sl_any_pins settings; // the other pins are 0
  // NULL; or "no ...; try ..." if the config turns the block off. The shape is valid even so.
  const char *missing;
} sl_block_placement;

enum { SL_MAX_BLOCK_ROLES = 4, SL_MAX_LISTED_SIZES = 8, SL_MAX_LATENCY_CYCLES = 64 };

// A list of sizes ends with NULL. The only size of a block without parameters is "".
typedef struct sl_block_descriptor {
  const char *module;                           // in rtl/, and any starter in rtl/templates/
  sl_role_descriptor roles[SL_MAX_BLOCK_ROLES]; // in the registry's order
  sl_parameter parameters[SL_MAX_PARAMETERS + 1];
  const char *size_form;                           // completes "the size '9' is not ..."
  const char *built_in_sizes[SL_MAX_LISTED_SIZES]; // CMake Verilates these into the program
  // At which `verify` tests our module, and a user's. Each size that is not built in costs a build.
  const char *our_sizes[SL_MAX_LISTED_SIZES], *users_sizes[SL_MAX_LISTED_SIZES];

  sl_port_list (*list_ports)(const sl_block_shape *shape);
  size_t pins_size; // without the optional ports
  // Only for a block with SL_PORT_OPTIONAL ports: the size of the pins of a shape that has some.
  size_t (*wide_pins_size)(const sl_block_shape *shape);
  // A module for this combinational block may have `clk_i`, `rst_ni` and a parameter LATENCY. The
  // bridge runs its clock within each evaluation, and the GPU adds the latency to the path.
  bool may_be_pipelined;
  bool is_clocked;
  size_t reset_offset, idle_offset; // of `rst_ni` and `idle_o`, if it is clocked

  sl_block *(*create_reference)(const sl_block_shape *shape);
  // Only for a block whose sites may have a native map: a block that computes that map; and a map
  // that gives the answers on the pins of a replay, whose sl_stimulus is the context.
  sl_block *(*create_native)(const sl_block_site *site);
  sl_native_map *replayed_map;
  // Fills in the parameters, the settings and any native map, for `placement->site.role`.
  void (*place)(sl_block_placement *placement, const struct sl_config *config, sl_arena *arena);

  const struct sl_contract_rules *contract;
  const struct sl_stimulus_rules *stimulus;
} sl_block_descriptor;

// The members that follow from the struct of pins. SL_DEFINE_LIST_PORTS comes before.
#define SL_COMBINATIONAL(pins) .list_ports = list_ports, .pins_size = sizeof(pins)
#define SL_CLOCKED(pins)                                                                           \
  SL_COMBINATIONAL(pins), .is_clocked = true, .reset_offset = offsetof(pins, rst_ni),              \
                          .idle_offset = offsetof(pins, idle_o)

// What each block's folder defines.
#define SL_DECLARE_BLOCK(word, ...)                                                                \
  extern const sl_block_descriptor sl_##word##_descriptor;                                         \
  extern const struct sl_contract_rules sl_##word##_contract;                                      \
  extern const struct sl_stimulus_rules sl_##word##_stimulus;
SL_BLOCKS(SL_DECLARE_BLOCK)
extern const sl_block_descriptor *const sl_descriptors[SL_BLOCK_KINDS];

static inline const sl_block_descriptor *sl_descriptor_of(const sl_block_shape *shape) {
  return sl_descriptors[shape->kind];
}

const sl_role_descriptor *sl_role_descriptor_of(sl_block_role role);

static inline bool sl_has_several_roles(sl_block_kind kind) {
  return sl_descriptors[kind]->roles[1].name;
}

// The config is valid. It and the arena must outlive the placement.
bool sl_block_place(sl_block_placement *placement, sl_block_role role,
                    const struct sl_config *config, sl_arena *arena, sl_error *error);

static inline bool sl_is_clocked(const sl_block_shape *shape) {
  return sl_descriptor_of(shape)->is_clocked;
}

static inline size_t sl_pins_size(const sl_block_shape *shape) {
  const sl_block_descriptor *block = sl_descriptor_of(shape);
  return shape->optional_ports && block->wide_pins_size ? block->wide_pins_size(shape)
                                                        : block->pins_size;
}

static inline bool sl_pins_in_reset(const sl_block_shape *shape, const void *pins) {
  return sl_is_clocked(shape) && !((const uint8_t *)pins)[sl_descriptor_of(shape)->reset_offset];
}

static inline bool sl_pins_idle(const sl_block_shape *shape, const void *pins) {
  return sl_is_clocked(shape) && ((const uint8_t *)pins)[sl_descriptor_of(shape)->idle_offset];
}
