// sectorlab_set and sectorlab_get. A key is one of a config, one of the table below, or one of the
// command's options for Verilog and waveforms.
#include "bridges/api/handle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct sl_api_value {
  const sl_option *option;
  const char *text;
  const struct sl_api_value *earlier;
};

static const char *const modes[] = {"timed", "fast", NULL};
static const char *const controls[] = {"all", "none", NULL};
static const char *const no_yes[] = {"no", "yes", NULL};

static const sl_param setting_keys[] = {
    {"mode", offsetof(sl_api_settings, fast), SL_PARAM_CHOICE, .choices = modes},
    {"cache_control", offsetof(sl_api_settings, warm_caches), SL_PARAM_CHOICE, .choices = controls},
    {"check_data", offsetof(sl_api_settings, check_data), SL_PARAM_CHOICE, .choices = no_yes},
    {"partial", offsetof(sl_api_settings, partial), SL_PARAM_CHOICE, .choices = no_yes},
    {"force", offsetof(sl_api_settings, force), SL_PARAM_CHOICE, .choices = no_yes},
    {"threads", offsetof(sl_api_settings, threads), SL_PARAM_WHOLE, .min = 1, .max = 1024},
};

static const sl_param *find_setting(const char *key) {
  for (size_t i = 0; i < SL_COUNT(setting_keys); i++)
    if (!strcasecmp(key, setting_keys[i].key))
      return &setting_keys[i];
  return NULL;
}

// The option of the command that a key stands for, such as --rtl-top for rtl_top; or NULL.
// Shrinking a failure is the command's work, so --failure-files is no key.
static const sl_option *find_option(const sl_option *table, const char *key) {
  char name[32];
  snprintf(name, sizeof name, "--%s", key);
  for (char *underscore; (underscore = strchr(name, '_'));)
    *underscore = '-';
  for (const sl_option *option = table; option->name; option++)
    if (!strcasecmp(name, option->name))
      return strcmp(option->name, "--failure-files") != 0 ? option : NULL;
  return NULL;
}

// Parses into a copy of the target, so that a bad value changes nothing.
static bool set_option(sectorlab_gpu *gpu, const sl_option *option, void *target, size_t size,
                       const char *value, sl_error *error) {
  gpu->arena.failed = false;
  struct sl_api_value *kept = sl_arena_alloc(&gpu->arena, 1, sizeof *kept);
  const char *text = sl_arena_format(&gpu->arena, "%s", value);
  void *copy = gpu->arena.failed ? NULL : malloc(size);
  bool ok = copy ? sl_option_apply(option, memcpy(copy, target, size), text, error)
                 : sl_fail_memory(error);
  if (ok) {
    memcpy(target, copy, size);
    *kept = (struct sl_api_value){option, text, gpu->option_values};
    gpu->option_values = kept;
  }
  free(copy);
  return ok;
}

sectorlab_status sectorlab_set(sectorlab_gpu *gpu, const char *key, const char *value) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_LOADED, key && value);
  if (status)
    return status;
  sl_error error = {0};
  const sl_param *setting = find_setting(key);
  const sl_option *rtl = find_option(sl_cosim_options, key);
  const sl_option *waves = find_option(sl_waveform_options, key);
  bool ok = setting ? sl_param_parse(setting, &gpu->settings, value, &error)
            : rtl   ? set_option(gpu, rtl, &gpu->rtl, sizeof gpu->rtl, value, &error)
            : waves ? set_option(gpu, waves, &gpu->waves, sizeof gpu->waves, value, &error)
                    : sl_config_set(&gpu->config, key, value, __func__, &error);
  return ok ? SECTORLAB_OK : sl_api_fail_with(gpu, &error);
}

sectorlab_status sectorlab_get(sectorlab_gpu *gpu, const char *key, const char **value) {
  sectorlab_status status = sl_api_enter(gpu, __func__, ~(unsigned)SL_API_EMPTY, key && value);
  if (status)
    return status;
  const sl_option *option = find_option(sl_cosim_options, key);
  if (option || (option = find_option(sl_waveform_options, key))) {
    const struct sl_api_value *latest = gpu->option_values;
    while (latest && latest->option != option)
      latest = latest->earlier;
    *value = latest ? latest->text : "";
    return SECTORLAB_OK;
  }
  sl_error error = {0};
  const sl_param *setting = find_setting(key);
  const sl_param *param = setting ? setting : sl_param_find(sl_config_keys, key, &error);
  if (!param)
    return sl_api_fail_with(gpu, &error);
  sl_param_print(param, setting ? (void *)&gpu->settings : &gpu->config, gpu->value);
  char *comma = param->type == SL_PARAM_DECIMAL ? strchr(gpu->value, ',') : NULL;
  if (comma) // the caller's locale put it there
    *comma = '.';
  *value = gpu->value;
  return SECTORLAB_OK;
}
