#include "lab/commands/sweep/plan.h"

#include "lab/cli/outcome.h"
#include "lab/commands/sweep/modules.h"
#include "tlm/util/ini.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

static bool add_value(lab_sweep_axis *axis, const char *value, sl_error *error) {
  if (!*value)
    return sl_fail(error, SL_BAD_INPUT, "%s has an empty value", axis->key);
  if (axis->count == LAB_MAX_AXIS_VALUES)
    return sl_fail(error, SL_BAD_INPUT, "%s has more than %d values", axis->key,
                   LAB_MAX_AXIS_VALUES);
  for (const char *at = value; *at; at++)
    if (iscntrl((unsigned char)*at))
      return sl_fail(error, SL_BAD_INPUT, "a value of %s has a control character", axis->key);
  // A module may be compared with itself.
  for (size_t i = 0; axis->kind != LAB_MODULE_AXIS && i < axis->count; i++)
    if (!strcmp(axis->values[i], value))
      return sl_fail(error, SL_BAD_INPUT, "%s has the value '%.100s' twice", axis->key, value);
  axis->values[axis->count++] = value;
  return true;
}

bool lab_plan_add_axis(lab_sweep_plan *plan, const char *text, sl_error *error) {
  if (plan->axis_count == LAB_MAX_AXES)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d keys", LAB_MAX_AXES);
  char key[128];
  const char *list = sl_split_pair(text, key, sizeof key, error);
  if (!list || !sl_check_list_commas(list, error))
    return false;
  size_t size = strlen(list) + 1;
  char *copy = sl_arena_alloc(&plan->arena, size, 1);
  lab_sweep_axis *axis = &plan->axes[plan->axis_count++];
  axis->key = sl_arena_format(&plan->arena, "%s", sl_trim(key));
  axis->values = sl_arena_alloc(&plan->arena, LAB_MAX_AXIS_VALUES, sizeof *axis->values);
  if (!copy || !axis->values || plan->arena.failed)
    return sl_fail_memory(error);
  if (lab_is_module_key(axis->key) && !lab_modules_read_key(axis, &plan->arena, error))
    return false;
  memcpy(copy, list, size);
  for (char *value = copy, *next; value; value = next) {
    next = strchr(value, ',');
    if (next)
      *next++ = '\0';
    if (!add_value(axis, sl_trim(value), error))
      return false;
  }
  plan->points = plan->designs *= axis->count;
  return plan->points <= LAB_MAX_POINTS ||
         sl_fail(error, SL_BAD_INPUT, "the grid has more than %d points", LAB_MAX_POINTS);
}

size_t lab_plan_index(const lab_sweep_plan *plan, size_t point, size_t axis) {
  for (size_t later = axis + 1; later < plan->axis_count; later++)
    point /= plan->axes[later].count;
  return point % plan->axes[axis].count;
}

bool lab_plan_has_axis(const lab_sweep_plan *plan, lab_axis_kind kind) {
  for (size_t axis = 0; axis < plan->axis_count; axis++)
    if (plan->axes[axis].kind == kind)
      return true;
  return false;
}

const char *lab_plan_describe(const lab_sweep_plan *plan, size_t point, sl_arena *arena) {
  const char *text = plan->input_count > 1 ? lab_plan_input(plan, point)->name : "";
  for (size_t axis = 0; axis < plan->axis_count; axis++)
    text = sl_arena_format(arena, "%s%s%s=%s", text, *text ? ", " : "", plan->axes[axis].key,
                           lab_plan_value(plan, point, axis));
  return text;
}

sl_workload *lab_plan_open_workload(const lab_sweep_plan *plan, size_t point, sl_error *error) {
  const lab_sweep_input *input = lab_plan_input(plan, point);
  lab_defines defines = {.partial = plan->defines.partial};
  for (size_t i = 0; i < plan->defines.count; i++)
    if (!(input->skipped_defines >> i & 1))
      defines.list[defines.count++] = plan->defines.list[i];
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    if (plan->axes[axis].kind != LAB_KERNEL_AXIS || input->skipped_axes >> axis & 1)
      continue;
    if (defines.count == LAB_MAX_DEFINES) {
      sl_error_set(error, SL_BAD_INPUT, "the limit is %d parameters", LAB_MAX_DEFINES);
      return NULL;
    }
    defines.list[defines.count++] =
        (sl_define){plan->axes[axis].key, lab_plan_value(plan, point, axis)};
  }
  return lab_input_open(input->name, &defines, error);
}

bool lab_plan_model(const lab_sweep_plan *plan, size_t point, lab_model *model, sl_error *error) {
  *model = plan->model;
  for (size_t axis = 0; axis < plan->axis_count; axis++)
    if (plan->axes[axis].kind == LAB_CONFIG_AXIS &&
        !sl_config_set(&model->config, plan->axes[axis].key, lab_plan_value(plan, point, axis),
                       "--vary", error))
      return false;
  return true;
}

// A config that is valid at no point has a mistake of its own, or a key with no good value.
static bool check_config(const lab_sweep_plan *plan, sl_error *error) {
  sl_error first = {0}, later;
  lab_model model;
  for (size_t point = 0; point < plan->designs; point++) {
    sl_error *cause = point ? &later : &first;
    if (lab_plan_model(plan, point, &model, cause) && sl_config_settle(&model.config, cause))
      return true;
  }
  *error = first;
  return false;
}

// A workload that opens at no point has a mistake of its own, or lacks a parameter.
static bool check_workload(const lab_sweep_plan *plan, size_t input, sl_error *error) {
  sl_error first = {0}, later;
  size_t designs = lab_plan_has_axis(plan, LAB_KERNEL_AXIS) ? plan->designs : 1;
  for (size_t design = 0; design < designs; design++) {
    sl_workload *workload =
        lab_plan_open_workload(plan, input * plan->designs + design, design ? &later : &first);
    if (workload) {
      sl_workload_destroy(workload);
      return true;
    }
  }
  *error = first;
  const char *name = plan->inputs[input].name;
  if (input && first.status == SL_BAD_INPUT && !sl_input_is_kernel(name) && access(name, F_OK) != 0)
    sl_error_set(error, SL_BAD_INPUT,
                 "%s\nIf the unexpected '%s' is a value: values are joined by commas alone",
                 first.message, name);
  return false;
}

// Notes the parameters that the input lacks. A kernel file that does not open gets them all.
static void find_skipped(const lab_sweep_plan *plan, lab_sweep_input *input) {
  bool is_kernel = sl_input_is_kernel(input->name);
  sl_workload *kernel =
      is_kernel ? sl_input_open(input->name, NULL, 0, false, &(sl_error){0}) : NULL;
  if (is_kernel && !kernel)
    return;
  size_t count = 0;
  const sl_kernel_parameter *parameters = kernel ? sl_kernel_parameters(kernel, &count) : NULL;
  input->skipped_defines = input->skipped_axes = UINT64_MAX;
  for (size_t own = 0; own < count; own++) {
    for (size_t i = 0; i < plan->defines.count; i++)
      input->skipped_defines ^= (uint64_t)!strcmp(plan->defines.list[i].name, parameters[own].name)
                                << i;
    for (size_t i = 0; i < plan->axis_count; i++)
      input->skipped_axes ^= (uint64_t)!strcmp(plan->axes[i].key, parameters[own].name) << i;
  }
  if (kernel)
    sl_workload_destroy(kernel);
}

// Each parameter goes to the inputs that have it. If none has it, all get it, and report it.
static void share_parameters(lab_sweep_plan *plan) {
  uint64_t unknown_defines = UINT64_MAX, unknown_axes = UINT64_MAX;
  for (lab_sweep_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
    find_skipped(plan, input);
    unknown_defines &= input->skipped_defines;
    unknown_axes &= input->skipped_axes;
  }
  for (lab_sweep_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
    input->skipped_defines &= ~unknown_defines;
    input->skipped_axes &= ~unknown_axes;
  }
}

static bool take_inputs(lab_sweep_plan *plan, char *const *names, size_t count, sl_error *error) {
  if (count > LAB_MAX_POINTS / plan->designs)
    return sl_fail(error, SL_BAD_INPUT, "the grid has more than %d points over these inputs",
                   LAB_MAX_POINTS);
  if (!(plan->inputs = sl_arena_alloc(&plan->arena, count, sizeof *plan->inputs)))
    return sl_fail_memory(error);
  plan->input_count = count;
  plan->points = plan->designs * count;
  for (size_t i = 0; i < count; i++) {
    plan->inputs[i].name = names[i];
    for (size_t earlier = 0; earlier < i; earlier++)
      if (!strcmp(names[earlier], names[i]))
        return sl_fail_at(error, names[i], 0, "this input is given twice");
  }
  return true;
}

static bool check_keys(lab_sweep_plan *plan, sl_error *error) {
  bool has_kernel = false;
  for (size_t i = 0; i < plan->input_count; i++)
    has_kernel |= sl_input_is_kernel(plan->inputs[i].name);
  for (size_t i = 0; i < plan->axis_count; i++) {
    lab_sweep_axis *axis = &plan->axes[i];
    if (!strchr(axis->key, '.') && has_kernel)
      axis->kind = LAB_KERNEL_AXIS;
    if (axis->kind == LAB_CONFIG_AXIS) {
      const sl_param *param = sl_param_find(sl_config_keys, axis->key, error);
      if (!param)
        return sl_fail_at(error, "--vary", 0, "%s", error->message);
      axis->key = param->key; // as the config spells it
    }
    for (size_t define = 0; define < plan->defines.count; define++)
      if (!strcmp(plan->defines.list[define].name, axis->key))
        sl_warn(&lab_warnings, SL_NOTE, "--vary %s takes the place of -D %s", axis->key, axis->key);
    for (size_t earlier = 0; earlier < i; earlier++)
      if (!strcmp(plan->axes[earlier].key, axis->key))
        return sl_fail_at(error, "--vary", 0, "%s is given twice", axis->key);
  }
  return true;
}

bool lab_plan_complete(lab_sweep_plan *plan, char *const *inputs, size_t count, sl_error *error) {
  if (!take_inputs(plan, inputs, count, error) || !check_keys(plan, error) ||
      !lab_modules_complete(plan, error) || !check_config(plan, error))
    return false;
  if (count > 1)
    share_parameters(plan);
  for (size_t input = 0; input < count; input++)
    if (!check_workload(plan, input, error))
      return false;
  return true;
}
