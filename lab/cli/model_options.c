#include "lab/cli/model_options.h"

#include "bridges/api/caveats.h"
#include "bridges/api/inputs.h"
#include "bridges/ncu/device.h"
#include "lab/cli/outcome.h"

#include <string.h>

static bool take_setting(void *target, const char *value, sl_error *error) {
  lab_model_options *options = target;
  if (options->setting_count == LAB_MAX_SETTINGS)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d; use --config", LAB_MAX_SETTINGS);
  options->settings[options->setting_count++] = value;
  return true;
}

static bool take_mode(void *target, const char *value, sl_error *error) {
  unsigned index = 0;
  bool known = sl_take_choice(value, (const char *const[]){"timed", "fast", NULL}, &index, error);
  ((lab_model_options *)target)->fast = index;
  return known;
}

static bool take_cache_control(void *target, const char *value, sl_error *error) {
  unsigned index = 0;
  bool known = sl_take_choice(value, (const char *const[]){"all", "none", NULL}, &index, error);
  ((lab_model_options *)target)->cache_control = index ? LAB_CACHES_WARM : LAB_CACHES_EMPTY;
  return known;
}

bool lab_take_decimal(void *mark, const char *value, sl_error *error) {
  unsigned index = 0;
  bool known = sl_take_choice(value, (const char *const[]){"point", "comma", NULL}, &index, error);
  *(sl_decimal_mark *)mark = index ? SL_DECIMAL_COMMA : SL_DECIMAL_POINT;
  return known;
}

const lab_option lab_decimal_options[] = {
    {"--decimal", "point|comma", "the decimal mark, if an export leaves it open", lab_take_decimal,
     0},
    {0},
};

static bool take_mark(void *target, const char *value, sl_error *error) {
  return lab_take_decimal(&((lab_model_options *)target)->mark, value, error);
}

const lab_option lab_gpu_options[] = {
    {"--gpu", "NAME", "a preset from `sectorlab gpus` (default: " LAB_DEFAULT_GPU ")", NULL,
     offsetof(lab_model_options, gpu)},
    {"--gpu-like", "EXPORT", "the GPU that an ncu export was measured on", NULL,
     offsetof(lab_model_options, like_path)},
    {"--decimal", "point|comma", "the decimal mark, if an export leaves it open", take_mark, 0},
    {"--config", "FILE", "a config of ours, or a gpgpusim.config", NULL,
     offsetof(lab_model_options, config_path)},
    {"--set", "KEY=VALUE", "change one key; `sectorlab gpus NAME` lists them", take_setting, 0},
    {0},
};

const lab_option lab_mode_options[] = {
    {"--mode", "timed|fast", "fast gives counters only (default: timed)", take_mode, 0},
    {"--cache-control", "all|none", "all starts each kernel with empty caches (default)",
     take_cache_control, 0},
    {"--check-data", NULL, "check every load and the final memory against a shadow copy", NULL,
     offsetof(lab_model_options, check_data)},
    {0},
};

bool lab_model_set(lab_model *model, const char *setting, const char *place, sl_error *error) {
  char key[128];
  const char *value = sl_split_pair(setting, key, sizeof key, error);
  if (!value)
    return sl_fail_at(error, place, 0, "%s", error->message);
  return sl_config_set(&model->config, sl_trim(key), value + strspn(value, " "), place, error);
}

static bool read_gpu(lab_model *model, const lab_model_options *options, sl_error *error) {
  if (options->gpu && options->config_path)
    return sl_fail(error, SL_BAD_INPUT,
                   "give --gpu or --config, not both; a config can start with `base = %s`",
                   options->gpu);
  if (options->like_path && (options->gpu || options->config_path))
    return sl_fail(error, SL_BAD_INPUT, "give --gpu-like or %s, not both",
                   options->gpu ? "--gpu" : "--config");
  lab_note_input(options->config_path);
  lab_note_input(options->like_path);
  sl_config *config = &model->config;
  if (options->like_launch)
    return sl_config_like_launch(config, options->like_launch, options->like_path, &lab_warnings,
                                 error);
  if (options->like_path)
    return sl_config_like_export(config, options->like_path, options->mark, &lab_warnings, error);
  if (options->config_path)
    return sl_config_from_file(config, &model->notes, options->config_path, error);
  return sl_config_from_preset(config, options->gpu ? options->gpu : LAB_DEFAULT_GPU, error);
}

bool lab_model_read(lab_model *model, const lab_model_options *options, sl_error *error) {
  model->fast = options->fast;
  model->check_data = options->check_data;
  model->notes = (sl_gpgpusim_notes){0};
  if (!read_gpu(model, options, error))
    return false;
  model->warm_caches = options->cache_control == LAB_CACHES_BY_CONFIG
                           ? model->notes.warm_caches
                           : options->cache_control == LAB_CACHES_WARM;
  for (size_t i = 0; i < options->setting_count; i++)
    if (!lab_model_set(model, options->settings[i], "--set", error))
      return false;
  return true;
}

bool lab_model_settle(lab_model *model, sl_error *error) {
  if (!sl_config_settle(&model->config, error))
    return false;
  sl_warn_of_config(&model->config, &model->notes, &lab_warnings);
  return true;
}
