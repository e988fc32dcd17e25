// sectorlab cost: cells, flip-flops and logic depth of a block, ours beside the user's.
#include "bridges/yosys/cost.h"
#include "lab/cli/model_options.h"
#include "lab/cli/outcome.h"
#include "lab/cli/rtl_options.h"
#include "lab/cli/signals.h"
#include "lab/commands/commands.h"

#include <inttypes.h>
#include <string.h>

typedef struct cost_options {
  lab_format format;
  bool free_settings;
} cost_options;

static const lab_option report_options[] = {
    {"--free-settings", NULL, "leave the masks and limits as inputs, as in a programmable block",
     NULL, offsetof(cost_options, free_settings)},
    {"--format", "FORMAT", "table (default) or json", lab_take_table_or_json, 0},
    {0},
};

enum { OURS, YOURS, SIDES };
static const char *const side_names[SIDES] = {"ours", "yours"};

typedef struct comparison {
  const char *block;
  sl_harness harness;
  bool has[SIDES];
  sl_cost costs[SIDES];
} comparison;

static const struct figure {
  const char *label, *key;
  size_t offset;
} figures[] = {
    {"cells", "cells", offsetof(sl_cost, cells)},
    {"flip-flops", "flip_flops", offsetof(sl_cost, flip_flops)},
    {"memory bits", "memory_bits", offsetof(sl_cost, memory_bits)},
    {"logic depth", "depth_cells", offsetof(sl_cost, depth_cells)},
};

static uint64_t value_of(const sl_cost *cost, const struct figure *figure) {
  return *(const uint64_t *)((const char *)cost + figure->offset);
}

static bool compare(comparison *result, const sl_config *config, sl_block_role role,
                    const sl_rtl_source *source, sl_error *error) {
  result->block = sl_block_role_name(role);
  sl_block_placement placement;
  sl_arena arena = {0};
  bool placed = sl_block_place(&placement, role, config, &arena, error);
  sl_arena_free(&arena);
  if (!placed)
    return false;
  if (placement.missing)
    return sl_fail(error, SL_BAD_INPUT, "%s has %s", config->name, placement.missing);
  result->harness.shape = placement.site.shape;
  result->harness.pins = placement.settings;
  result->has[OURS] = !placement.site.native_map || !result->harness.ties_settings;
  result->has[YOURS] = source->files[0];
  if (!result->has[OURS] && !result->has[YOURS])
    return sl_fail(error, SL_BAD_INPUT,
                   "our %s cannot express %s of %s; give a module for it with --rtl",
                   sl_block_kind_name(placement.site.shape.kind), result->block, config->name);

  bool done = true;
  for (int side = YOURS; done && side >= OURS; side--) { // a mistake should show at once
    lab_status("synthesising %s, %s", result->block, side_names[side]);
    done = !result->has[side] || sl_cost_measure(&result->harness, side == YOURS ? source : NULL,
                                                 &result->costs[side], &lab_warnings, error);
    lab_clear_status();
    if (lab_stop_requested())
      return sl_fail(error, SL_INTERRUPTED, "interrupted");
  }
  return done;
}

static json_t *parameters_of(const sl_block_shape *shape) {
  json_t *values = json_object();
  const sl_parameter *parameters = sl_descriptor_of(shape)->parameters;
  for (size_t i = 0; parameters[i].name; i++)
    json_object_set_new(values, parameters[i].name, json_integer(shape->parameters[i]));
  return values;
}

// A number; or, of a setting wider than 32 bits, its 64-bit masks up to the last that is not 0.
static json_t *setting_of(const sl_block_port *port, const sl_any_pins *pins) {
  uint64_t words[SL_MAX_PINS_BYTES / sizeof(uint64_t)] = {0};
  memcpy(words, pins->bytes + port->offset, sl_port_bytes(port));
  if (port->bits <= 32)
    return json_integer((json_int_t)*words);
  json_t *masks = json_array();
  size_t used = SL_COUNT(words);
  while (used && !words[used - 1])
    used--;
  for (size_t i = 0; i < used; i++)
    json_array_append_new(masks, json_sprintf("0x%" PRIx64, words[i]));
  return masks;
}

static json_t *ties_of(const sl_harness *harness) {
  json_t *ties = json_object();
  sl_port_list ports = sl_ports_of(&harness->shape);
  SL_EACH_PORT(port, ports) {
    if (harness->ties_settings && port->traits & SL_PORT_SETTING)
      json_object_set_new(ties, port->name, setting_of(port, &harness->pins));
  }
  return ties;
}

static json_t *cost_as_json(const comparison *result, size_t side) {
  json_t *cost = result->has[side] ? json_object() : NULL;
  for (size_t i = 0; cost && i < SL_COUNT(figures); i++)
    LAB_JSON_ADD(cost, {figures[i].key, LAB_COUNT(value_of(&result->costs[side], &figures[i]))});
  return cost;
}

// Prints the members of an object as NAME=VALUE, and releases it.
static void print_pairs(json_t *pairs) {
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(pairs, name, value) {
    if (json_is_array(value))
      printf(" %s=(%zu masks)", name, json_array_size(value));
    else
      printf(" %s=%" JSON_INTEGER_FORMAT, name, json_integer_value(value));
  }
  json_decref(pairs);
}

static void print_table(const comparison *result, const char *gpu) {
  printf("%s of %s", result->block, lab_shortened(gpu, 60).text);
  fputs(*sl_shape_size(&result->harness.shape).text ? ":" : "", stdout);
  print_pairs(parameters_of(&result->harness.shape));
  fputs(result->harness.ties_settings ? "\ntied:" : "\nthe settings are inputs", stdout);
  print_pairs(ties_of(&result->harness));
  putchar('\n');
  lab_table table = {.title = "", .indent = 2};
  for (const struct figure *figure = figures; figure < figures + SL_COUNT(figures); figure++) {
    uint64_t ours = value_of(&result->costs[OURS], figure),
             yours = value_of(&result->costs[YOURS], figure);
    LAB_ROW(&table, {NULL, "", LAB_TEXT(figure->label)},
            {NULL, "ours", LAB_COUNT(ours), .width = 9, .is_omitted = !result->has[OURS]},
            {NULL, "yours", LAB_COUNT(yours), .width = 9, .is_omitted = !result->has[YOURS]},
            {NULL, "yours/ours", LAB_DECIMAL((double)yours / (double)sl_max(ours, 1), 2),
             .shown = ours ? NULL : "", .is_omitted = !result->has[OURS] || !result->has[YOURS]});
  }
  lab_table_end(&table);
  putchar('\n');
}

static void report(const comparison *results, size_t count, const char *gpu, lab_format format) {
  const char *tool = results->costs[results->has[OURS] ? OURS : YOURS].tool;
  if (format == LAB_TABLE) {
    for (size_t i = 0; i < count; i++)
      print_table(&results[i], gpu);
    printf("Generic gates from %s, with no cell library or timing.\n", tool);
    return;
  }
  lab_table blocks = {.format = LAB_JSON};
  for (const comparison *result = results; result < results + count; result++)
    LAB_ROW(&blocks, {"block", LAB_TEXT(result->block)},
            {"parameters", LAB_NESTED(parameters_of(&result->harness.shape))},
            {"tied", LAB_NESTED(ties_of(&result->harness))},
            {"ours", LAB_NESTED(cost_as_json(result, OURS))},
            {"yours", LAB_NESTED(cost_as_json(result, YOURS))});
  LAB_PRINT_JSON({"gpu", LAB_TEXT(gpu)}, {"tool", LAB_TEXT(tool)},
                 {"blocks", LAB_NESTED(lab_table_end(&blocks))}, LAB_WARNINGS_CELL);
}

static bool cost(lab_arguments *arguments, sl_error *error) {
  cost_options options = {0};
  sl_role_settings module = {0};
  lab_model_options model_options = {0};
  const lab_option_group groups[] = {{"Verilog", lab_module_options, &module},
                                     {"GPU", lab_gpu_options, &model_options},
                                     {"Output", report_options, &options},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  sl_rtl_source source;
  lab_model model;
  unsigned roles = sl_roles_named(arguments->words[0], error);
  if (!roles || !lab_rtl_source_of(&module, roles, &source, error) ||
      !lab_model_load(&model, &model_options, error))
    return false;

  lab_catch_signals();
  comparison results[SL_ROLES] = {0};
  size_t count = 0;
  for (; roles; roles &= roles - 1, count++) {
    results[count].harness.ties_settings = !options.free_settings;
    if (!compare(&results[count], &model.config, (sl_block_role)sl_lowest_bit(roles), &source,
                 error))
      return false;
  }
  report(results, count, model.config.name, options.format);
  return true;
}

const lab_command lab_cost_command = {
    .name = "cost",
    .summary = "count a block's cells, flip-flops and logic depth with Yosys",
    .operands = "BLOCK",
    .min_operands = 1,
    .max_operands = 1,
    .details =
        "BLOCK is one of:" SL_BLOCK_WORDS "; or one role of a block, such as hash.l2-slice.\n"
        "It gets the GPU's size, and its masks and limits are tied to the GPU's values. Cells are\n"
        "inverters, two-input gates and two-way multiplexers. Large arrays are left as RAM, and\n"
        "count only as memory bits.\n\n"
        "Example:\n"
        "  sectorlab cost arbiter --gpu a4000 --rtl my_arbiter.sv\n",
    .main = cost,
};
