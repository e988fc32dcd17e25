#include "lab/commands/sweep/modules.h"

#include "bridges/verilator/sources.h"
#include "lab/cli/outcome.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char PREFIX[] = "rtl.";

enum { MAX_VARIANTS = 256 }; // each takes a build

bool lab_is_module_key(const char *key) {
  return !strncasecmp(key, PREFIX, strlen(PREFIX));
}

static const sl_block_descriptor *descriptor_of(const lab_sweep_axis *axis) {
  return sl_descriptors[sl_block_kind_of((sl_block_role)sl_lowest_bit(axis->roles))];
}

bool lab_modules_read_key(lab_sweep_axis *axis, sl_arena *arena, sl_error *error) {
  const char *rest = axis->key + strlen(PREFIX), *dot = strrchr(rest, '.');
  bool has_parameter =
      dot && dot[1] && !dot[1 + sl_name_length(dot + 1)] && !sl_roles_named(rest, &(sl_error){0});
  axis->kind = has_parameter ? LAB_MODULE_PARAMETER_AXIS : LAB_MODULE_AXIS;
  axis->parameter = has_parameter ? dot + 1 : NULL;
  axis->block = has_parameter ? sl_arena_format(arena, "%.*s", (int)(dot - rest), rest) : rest;
  if (!(axis->roles = sl_roles_named(axis->block, error)))
    return sl_fail(error, SL_BAD_INPUT, "%s: %s", axis->key, error->message);
  for (const sl_parameter *own = descriptor_of(axis)->parameters; has_parameter && own->name; own++)
    if (!strcmp(own->name, axis->parameter))
      return sl_fail(error, SL_BAD_INPUT,
                     "%s follows from the GPU, so vary its config key, such as merge.entries or "
                     "sm.count",
                     own->name);
  return true;
}

// As if the user had typed `OPTION BLOCK=VALUE`.
static bool apply(lab_sweep_plan *plan, sl_rtl_settings *rtl, const char *option,
                  const lab_sweep_axis *axis, const char *value, sl_error *error) {
  const sl_option *found = sl_cosim_options;
  while (strcmp(found->name, option) != 0)
    found++;
  const char *pair = sl_arena_format(&plan->arena, "%s=%s", axis->block, value);
  return plan->arena.failed ? sl_fail_memory(error) : sl_option_apply(found, rtl, pair, error);
}

static bool add_file(lab_sweep_plan *plan, sl_rtl_settings *rtl, const lab_sweep_axis *axis,
                     const char *path, sl_error *error) {
  if (access(path, R_OK) != 0)
    return sl_fail_at(error, path, 0, "cannot read it: %s; %s takes c, rtl or files",
                      strerror(errno), axis->key);
  return apply(plan, rtl, "--rtl", axis, path, error);
}

static bool is_users(const sl_role_settings *role) {
  return role->files[0];
}

static void use_mode(sl_rtl_settings *rtl, unsigned roles, bool is_verilog) {
  for (; roles; roles &= roles - 1) {
    sl_role_settings *role = &rtl->roles[sl_lowest_bit(roles)];
    if (is_verilog && is_users(role))
      continue;
    sl_cosim_mode asked = role->has_mode ? role->mode : rtl->mode;
    sl_cosim_mode verilog = asked == SL_COSIM_LOCKSTEP ? asked : SL_COSIM_RTL;
    *role = (sl_role_settings){.has_mode = true, .mode = is_verilog ? verilog : SL_COSIM_C};
  }
}

// Spaces separate the files of one module, unless the whole value names a file.
static bool set_module(lab_sweep_plan *plan, sl_rtl_settings *rtl, const lab_sweep_axis *axis,
                       const char *value, sl_error *error) {
  if (!strcasecmp(value, "c") || !strcasecmp(value, "rtl")) {
    use_mode(rtl, axis->roles, !strcasecmp(value, "rtl"));
    return true;
  }
  if (access(value, F_OK) == 0)
    return add_file(plan, rtl, axis, value, error);
  for (size_t length; (length = strcspn(value, " ")); value += length + strspn(value + length, " "))
    if (!add_file(plan, rtl, axis, sl_arena_format(&plan->arena, "%.*s", (int)length, value),
                  error))
      return false;
  return true;
}

static bool has_users_module(const sl_rtl_settings *rtl, unsigned roles) {
  for (; roles; roles &= roles - 1)
    if (is_users(&rtl->roles[sl_lowest_bit(roles)]))
      return true;
  return false;
}

// The value takes the place of any that --rtl-param gives.
static bool set_parameter(lab_sweep_plan *plan, sl_rtl_settings *rtl, const lab_sweep_axis *axis,
                          const char *value, sl_error *error) {
  const char *pair = sl_arena_format(&plan->arena, "%s=%s", axis->parameter, value);
  for (unsigned roles = axis->roles; roles; roles &= roles - 1) {
    sl_role_settings *role = &rtl->roles[sl_lowest_bit(roles)];
    bool is_given = false;
    for (const char **given = role->parameters; *given; given++)
      if (!strncmp(*given, pair, strlen(axis->parameter) + 1)) {
        *given = pair;
        is_given = true;
      }
    if (!is_given && is_users(role) &&
        !sl_add_word(role->parameters, SL_MAX_RTL_WORDS, pair, error))
      return false;
  }
  return true;
}

static size_t variant_of(const lab_sweep_plan *plan, size_t point) {
  size_t variant = 0;
  for (size_t i = 0; i < plan->axis_count; i++)
    if (plan->axes[i].roles)
      variant = variant * plan->axes[i].count + lab_plan_index(plan, point, i);
  return variant;
}

const sl_rtl_settings *lab_modules_of(const lab_sweep_plan *plan, size_t point) {
  return &plan->rtl_variants[variant_of(plan, point)];
}

bool lab_modules_ignore(const lab_sweep_plan *plan, size_t point, size_t axis) {
  return plan->axes[axis].kind == LAB_MODULE_PARAMETER_AXIS &&
         !has_users_module(lab_modules_of(plan, point), plan->axes[axis].roles);
}

// Modules come first, since they decide where a parameter applies.
static bool add_variant(lab_sweep_plan *plan, size_t point, sl_error *error) {
  sl_rtl_settings *rtl = &plan->rtl_variants[plan->variant_count++];
  *rtl = plan->rtl;
  for (size_t i = 0; i < plan->axis_count; i++)
    if (plan->axes[i].kind == LAB_MODULE_AXIS &&
        !set_module(plan, rtl, &plan->axes[i], lab_plan_value(plan, point, i), error))
      return false;
  for (size_t i = 0; i < plan->axis_count; i++)
    if (plan->axes[i].kind == LAB_MODULE_PARAMETER_AXIS &&
        !set_parameter(plan, rtl, &plan->axes[i], lab_plan_value(plan, point, i), error))
      return false;
  return true;
}

static bool check_overlap(const lab_sweep_axis *one, const lab_sweep_axis *other, sl_error *error) {
  return !(one->roles & other->roles) || one->kind != other->kind ||
         (one->parameter && strcmp(one->parameter, other->parameter) != 0) ||
         sl_fail_at(error, "--vary", 0, "%s and %s vary the same block", one->key, other->key);
}

static bool check_parameter(const lab_sweep_plan *plan, const lab_sweep_axis *axis,
                            sl_error *error) {
  for (size_t i = 0; i < plan->variant_count; i++)
    if (has_users_module(&plan->rtl_variants[i], axis->roles))
      return true;
  return sl_fail_at(error, "--vary", 0,
                    "%s needs your module: --rtl %s=FILE, or --vary rtl.%s=FILE", axis->key,
                    axis->block, axis->block);
}

bool lab_modules_complete(lab_sweep_plan *plan, sl_error *error) {
  const lab_sweep_axis *end = plan->axes + plan->axis_count;
  size_t variants = 1;
  for (const lab_sweep_axis *axis = plan->axes; axis < end; axis++) {
    variants *= axis->roles ? axis->count : 1;
    plan->costed_roles |= axis->roles;
    for (const lab_sweep_axis *earlier = plan->axes; earlier < axis; earlier++)
      if (!check_overlap(earlier, axis, error))
        return false;
  }
  if (variants > MAX_VARIANTS)
    return sl_fail_at(error, "--vary", 0, "the limit is %d variants of Verilog", MAX_VARIANTS);
  if (!(plan->rtl_variants = sl_arena_alloc(&plan->arena, variants, sizeof *plan->rtl_variants)))
    return sl_fail_memory(error);
  for (size_t design = 0; design < plan->designs; design++) // variants first appear in their order
    if (variant_of(plan, design) == plan->variant_count && !add_variant(plan, design, error))
      return false;
  for (const lab_sweep_axis *axis = plan->axes; axis < end; axis++)
    if (axis->parameter && !check_parameter(plan, axis, error))
      return false;
  return !plan->arena.failed || sl_fail_memory(error);
}

static bool add_cost(sl_block_role role, const sl_cosim_choice *choice, const sl_config *config,
                     sl_cost *total, sl_error *error) {
  sl_block_placement placement;
  if (!sl_block_place(&placement, role, config, &lab_scratch, error))
    return false;
  if (placement.missing) // so it costs nothing
    return true;
  if (placement.site.native_map && (!choice->source || choice->needs_masks))
    return sl_fail(error, SL_BAD_INPUT, "%s of %s is a C function, with no Verilog",
                   sl_block_role_name(role), config->name);
  sl_harness harness = {
      .shape = placement.site.shape, .ties_settings = true, .pins = placement.settings};
  sl_cost cost;
  if (!sl_cost_measure(&harness, choice->source, &cost, &lab_warnings, error))
    return false;
  total->cells += cost.cells;
  total->depth_cells = sl_max(total->depth_cells, cost.depth_cells);
  return true;
}

bool lab_modules_cost(const lab_sweep_plan *plan, size_t point, const sl_config *config,
                      sl_cost *cost) {
  sl_rtl_source sources[SL_ROLES];
  sl_cosim_config cosim = {0};
  sl_error error = {0};
  *cost = (sl_cost){0};
  bool ok = sl_rtl_resolve(lab_modules_of(plan, point), sources, &cosim, &error);
  for (unsigned roles = plan->costed_roles; ok && roles; roles &= roles - 1) {
    sl_block_role role = (sl_block_role)sl_lowest_bit(roles);
    ok = add_cost(role, &cosim.roles[role], config, cost, &error);
  }
  if (!ok)
    sl_warn(&lab_warnings, SL_NOTE, "there are no cells or logic depth: %s", error.message);
  return ok;
}
