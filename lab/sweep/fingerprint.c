// A sweep's fingerprint: a hash of the contents of its files and of its settings, but of no path,
// so that a sweep is still the same one in another folder or on another machine.
#include "bridges/accelsim/kernel_list.h"
#include "lab/sweep/plan.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void add_number(uint64_t *hash, uint64_t number) {
  *hash = sl_mix(*hash ^ number);
}

static void add_bytes(uint64_t *hash, const char *bytes, size_t size) {
  for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, sl_min(sizeof word, size - at));
    add_number(hash, word);
  }
  add_number(hash, size);
}

static void add_text(uint64_t *hash, const char *text) {
  add_bytes(hash, text, strlen(text));
}

static bool add_file(uint64_t *hash, const char *path, sl_error *error) {
  FILE *file = fopen(path, "rb");
  char chunk[1 << 16];
  for (size_t size; file && (size = fread(chunk, 1, sizeof chunk, file));)
    add_bytes(hash, chunk, size);
  bool ok =
      (file && !ferror(file)) || sl_fail_at(error, path, 0, "cannot read it: %s", strerror(errno));
  if (file)
    fclose(file);
  return ok;
}

static bool add_trace(uint64_t *hash, const char *path, sl_error *error) {
  sl_kernel_list list = {0};
  sl_command command;
  bool ok = sl_kernel_list_open(&list, path, error);
  while (ok && (ok = sl_kernel_list_next(&list, &command, error)) &&
         command.kind != SL_COMMAND_END) {
    add_number(hash, command.address);
    add_number(hash, command.bytes);
    ok = command.kind != SL_COMMAND_LAUNCH || add_file(hash, list.kernel_path, error);
  }
  sl_kernel_list_close(&list);
  return ok;
}

static bool add_workload(uint64_t *hash, const lab_sweep_plan *plan, sl_error *error) {
  for (size_t i = 0; i < plan->defines.count; i++) {
    add_text(hash, plan->defines.list[i].name);
    add_text(hash, plan->defines.list[i].value);
  }
  const sl_embedded *built_in = sl_embedded_find(sl_builtin_kernels, plan->input);
  if (!built_in)
    return (sl_input_is_kernel(plan->input) ? add_file : add_trace)(hash, plan->input, error);
  add_bytes(hash, built_in->bytes, built_in->size);
  return true;
}

static void add_model(uint64_t *hash, const lab_model *model) {
  for (const sl_param *param = sl_config_keys; param->key; param++) {
    char value[SL_PARAM_PRINT_BYTES];
    sl_param_print(param, &model->config, value);
    add_text(hash, value);
  }
  add_number(hash, model->fast);
  add_number(hash, model->check_data);
  add_number(hash, model->warm_caches);
}

// Files that the Verilog includes are not seen.
static bool add_rtl(uint64_t *hash, const lab_rtl_options *options, sl_error *error) {
  sl_rtl_source sources[SL_ROLES];
  sl_cosim_config cosim = {0};
  if (!lab_rtl_resolve(options, sources, &cosim, error))
    return false;
  for (unsigned number = 0; number < SL_ROLES; number++) {
    const lab_rtl_role *role = &options->roles[number];
    add_number(hash, cosim.roles[number].mode);
    add_text(hash, role->top ? role->top : "");
    for (const char *const *parameter = role->parameters; *parameter; parameter++)
      add_text(hash, *parameter);
    for (const char *const *file = role->files; *file; file++)
      if (!add_file(hash, *file, error))
        return false;
  }
  return true;
}

bool lab_plan_take_fingerprint(lab_sweep_plan *plan, sl_error *error) {
  uint64_t hash = 0;
  add_text(&hash, SECTORLAB_VERSION);
  add_model(&hash, &plan->model);
  for (const lab_sweep_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
    add_text(&hash, axis->key);
    for (size_t i = 0; i < axis->count; i++)
      add_text(&hash, axis->values[i]);
  }
  if (!add_workload(&hash, plan, error) || !add_rtl(&hash, &plan->rtl, error))
    return false;
  // The letter keeps a spreadsheet from taking it for a number.
  snprintf(plan->fingerprint, sizeof plan->fingerprint, "s%015" PRIx64, hash >> 4);
  return true;
}
