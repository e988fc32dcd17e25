// A sweep's fingerprint: a hash of the contents of its files, of its settings and of sectorlab's
// sources. No path is part of it, so a sweep is the same in another folder or on another machine.
#include "lab/commands/sweep/modules.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

extern const char lab_source_hash[]; // source_hash.cmake makes it

static void add_number(uint64_t *hash, uint64_t number) {
  *hash = XXH3_64bits_withSeed(&number, sizeof number, *hash);
}

static void add_text(uint64_t *hash, const char *text) {
  *hash = XXH3_64bits_withSeed(text, strlen(text) + 1, *hash);
}

static bool add_workload(uint64_t *hash, lab_sweep_plan *plan, sl_error *error) {
  for (size_t i = 0; i < plan->defines.count; i++) {
    add_text(hash, plan->defines.list[i].name);
    add_text(hash, plan->defines.list[i].value);
  }
  add_number(hash, plan->defines.partial);
  for (size_t i = 0; i < plan->input_count; i++) {
    const char *name = plan->inputs[i].name;
    add_text(hash, sl_embedded_find(sl_builtin_kernels, name) ? name : "");
    if (!lab_snapshot_add_workload(&plan->snapshot, name, error))
      return false;
  }
  return true;
}

// Settling depends on whether a key comes from a preset, a file or --set, so that counts too.
static void add_model(uint64_t *hash, const lab_model *model) {
  for (const sl_param *param = sl_config_keys; param->key; param++) {
    char value[SL_PARAM_PRINT_BYTES];
    sl_param_print(param, &model->config, value);
    add_text(hash, value);
    const char *place = model->config.origins[param - sl_config_keys].place;
    add_text(hash, strchr(place, ':') ? "a file" : place);
  }
  add_number(hash, model->fast);
  add_number(hash, model->check_data);
  add_number(hash, model->warm_caches);
}

static bool add_variant(uint64_t *hash, lab_sweep_plan *plan, const sl_rtl_settings *rtl,
                        bool *has_modules, sl_error *error) {
  sl_rtl_source sources[SL_ROLES];
  sl_cosim_config cosim = {0};
  if (!sl_rtl_resolve(rtl, sources, &cosim, error))
    return false;
  for (unsigned number = 0; number < SL_ROLES; number++) {
    const sl_role_settings *role = &rtl->roles[number];
    add_number(hash, cosim.roles[number].mode);
    add_text(hash, role->top ? role->top : "");
    for (const char *const *parameter = role->parameters; *parameter; parameter++)
      add_text(hash, *parameter);
    for (const char *const *file = role->files; *file; file++)
      if (!lab_snapshot_add_file(&plan->snapshot, *file, error))
        return false;
    *has_modules |= role->files[0] != NULL;
  }
  return true;
}

static bool add_rtl(uint64_t *hash, lab_sweep_plan *plan, sl_error *error) {
  bool has_modules = false;
  for (size_t i = 0; i < plan->variant_count; i++)
    if (!add_variant(hash, plan, &plan->rtl_variants[i], &has_modules, error))
      return false;
  for (size_t design = 0; has_modules && design < plan->designs; design++) {
    lab_model model;
    sl_error invalid; // which the point itself will report
    if (lab_plan_model(plan, design, &model, &invalid) &&
        sl_config_settle(&model.config, &invalid) &&
        !lab_snapshot_add_modules(&plan->snapshot, lab_modules_of(plan, design), &model.config,
                                  error))
      return false;
  }
  return true;
}

bool lab_plan_take_fingerprint(lab_sweep_plan *plan, sl_error *error) {
  plan->snapshot.hashes_contents = true;
  uint64_t *hash = &plan->snapshot.hash;
  add_text(hash, SECTORLAB_VERSION);
  add_text(hash, lab_source_hash);
  add_model(hash, &plan->model);
  add_number(hash, plan->noise_runs);
  add_number(hash, plan->costed_roles);
  for (const lab_sweep_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
    add_text(hash, axis->key);
    for (size_t i = 0; i < axis->count; i++)
      add_text(hash, axis->values[i]);
  }
  if (!add_workload(hash, plan, error) || !add_rtl(hash, plan, error))
    return false;
  // The letter keeps a spreadsheet from taking it for a number.
  snprintf(plan->fingerprint, sizeof plan->fingerprint, "s%015" PRIx64, *hash >> 4);
  return true;
}
