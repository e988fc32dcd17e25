#include "lab/commands/sweep/plan.h"

#include "lab/cli/outcome.h"
#include "tlm/util/ini.h"

#include <ctype.h>
#include <string.h>

static bool add_value(lab_sweep_axis *axis, const char *value, sl_error *error) {
  if (!*value)
    return sl_fail(error, SL_BAD_INPUT, "%s has an empty value", axis->key);
  if (axis->count == LAB_MAX_AXIS_VALUES)
    return sl_fail(error, SL_BAD_INPUT, "%s has more than %d values", axis->key,
                   LAB_MAX_AXIS_VALUES);
  for (const char *at = value; *at; at++)
    if (iscntrl((unsigned char)*at))
      return sl_fail(error, SL_BAD_INPUT, "a value of %s has a control character", axis->key);
  for (size_t i = 0; i < axis->count; i++)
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
  memcpy(copy, list, size);
  for (char *value = copy, *next; value; value = next) {
    next = strchr(value, ',');
    if (next)
      *next++ = '\0';
    if (!add_value(axis, sl_trim(value), error))
      return false;
  }
  plan->points *= axis->count;
  return plan->points <= LAB_MAX_POINTS ||
         sl_fail(error, SL_BAD_INPUT, "the grid has more than %d points", LAB_MAX_POINTS);
}

size_t lab_plan_index(const lab_sweep_plan *plan, size_t point, size_t axis) {
  for (size_t later = axis + 1; later < plan->axis_count; later++)
    point /= plan->axes[later].count;
  return point % plan->axes[axis].count;
}

const char *lab_plan_describe(const lab_sweep_plan *plan, size_t point, size_t left_out,
                              sl_arena *arena) {
  const char *text = "";
  for (size_t axis = 0; axis < plan->axis_count; axis++)
    if (axis != left_out)
      text = sl_arena_format(arena, "%s%s%s=%s", text, *text ? ", " : "", plan->axes[axis].key,
                             lab_plan_value(plan, point, axis));
  return text;
}

static sl_workload *open_workload(const lab_sweep_plan *plan, size_t point, sl_error *error) {
  lab_defines defines = plan->defines; // its list still points to the plan's names
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    if (!plan->axes[axis].is_parameter)
      continue;
    if (defines.count == LAB_MAX_DEFINES) {
      sl_error_set(error, SL_BAD_INPUT, "the limit is %d parameters", LAB_MAX_DEFINES);
      return NULL;
    }
    defines.list[defines.count++] =
        (sl_define){plan->axes[axis].key, lab_plan_value(plan, point, axis)};
  }
  return lab_input_open(plan->input, &defines, error);
}

bool lab_plan_model(const lab_sweep_plan *plan, size_t point, lab_model *model, sl_error *error) {
  *model = plan->model;
  for (size_t axis = 0; axis < plan->axis_count; axis++)
    if (!plan->axes[axis].is_parameter &&
        !sl_config_set(&model->config, plan->axes[axis].key, lab_plan_value(plan, point, axis),
                       "--vary", error))
      return false;
  return true;
}

sl_workload *lab_plan_open_point(const lab_sweep_plan *plan, size_t point, lab_model *model,
                                 sl_error *error) {
  return lab_plan_model(plan, point, model, error) && lab_model_settle(model, error)
             ? open_workload(plan, point, error)
             : NULL;
}

// A config that is valid at no point has a mistake of its own, or a key with no good value.
static bool check_config(const lab_sweep_plan *plan, sl_error *error) {
  sl_error first = {0}, later;
  lab_model model;
  for (size_t point = 0; point < plan->points; point++) {
    sl_error *cause = point ? &later : &first;
    if (lab_plan_model(plan, point, &model, cause) && sl_config_settle(&model.config, cause))
      return true;
  }
  *error = first;
  return false;
}

// A workload that opens at no point has a mistake of its own, or lacks a parameter.
static bool check_workload(const lab_sweep_plan *plan, bool has_parameters, sl_error *error) {
  sl_error first = {0}, later;
  for (size_t point = 0; point < (has_parameters ? plan->points : 1); point++) {
    sl_workload *workload = open_workload(plan, point, point ? &later : &first);
    if (workload) {
      sl_workload_destroy(workload);
      return true;
    }
  }
  *error = first;
  return false;
}

bool lab_plan_complete(lab_sweep_plan *plan, sl_error *error) {
  bool has_parameters = false;
  for (size_t i = 0; i < plan->axis_count; i++) {
    lab_sweep_axis *axis = &plan->axes[i];
    axis->is_parameter = !strchr(axis->key, '.') && sl_input_is_kernel(plan->input);
    has_parameters |= axis->is_parameter;
    if (!axis->is_parameter) {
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
  return check_config(plan, error) && check_workload(plan, has_parameters, error);
}
