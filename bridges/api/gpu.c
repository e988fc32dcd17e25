// A GPU's life up to its start, and its end.
#include "bridges/api/caveats.h"
#include "bridges/api/splice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const modes[] = {"timed", "fast", NULL};
static const char *const controls[] = {"all", "none", NULL};
static const char *const no_yes[] = {"no", "yes", NULL};

static const sl_param setting_keys[] = {
    {"mode", offsetof(sl_api_settings, fast), SL_PARAM_CHOICE, .choices = modes},
    {"cache_control", offsetof(sl_api_settings, warm_caches), SL_PARAM_CHOICE, .choices = controls},
    {"check_data", offsetof(sl_api_settings, check_data), SL_PARAM_CHOICE, .choices = no_yes},
    {"partial", offsetof(sl_api_settings, partial), SL_PARAM_CHOICE, .choices = no_yes},
    {"threads", offsetof(sl_api_settings, threads), SL_PARAM_WHOLE, .min = 1, .max = 1024},
};

const char *sectorlab_version(void) {
  return SECTORLAB_VERSION;
}

sectorlab_gpu *sectorlab_create(void) {
  sectorlab_gpu *gpu = calloc(1, sizeof *gpu);
  if (gpu)
    gpu->stage = SL_API_EMPTY;
  return gpu;
}

sectorlab_status sectorlab_destroy(sectorlab_gpu *gpu) {
  if (!gpu)
    return SECTORLAB_OK;
  if (gpu->stage == SL_API_CALLING_BACK)
    return sl_api_refuse(gpu, __func__, SL_API_STARTED);
  sl_gpu_destroy(gpu->model);
  sl_workload_destroy(gpu->workload);
  sl_splice_free(gpu);
  sl_warnings_clear(&gpu->warnings);
  sl_arena_free(&gpu->arena);
  sl_arena_free(&gpu->kernel_name);
  free(gpu);
  return SECTORLAB_OK;
}

static sectorlab_status load(sectorlab_gpu *gpu, const char *call, const char *name, bool is_file) {
  sectorlab_status status = sl_api_enter(gpu, call, SL_API_EMPTY, name);
  if (status)
    return status;
  sl_error error = {0};
  gpu->config_notes = (sl_gpgpusim_notes){0};
  if (is_file ? !sl_config_from_file(&gpu->config, &gpu->config_notes, name, &error)
              : !sl_config_from_preset(&gpu->config, name, &error))
    return sl_api_fail_with(gpu, &error);
  gpu->settings = (sl_api_settings){.warm_caches = gpu->config_notes.warm_caches, .threads = 1};
  gpu->stage = SL_API_LOADED;
  return SECTORLAB_OK;
}

sectorlab_status sectorlab_load_preset(sectorlab_gpu *gpu, const char *name) {
  return load(gpu, __func__, name, false);
}

sectorlab_status sectorlab_load_config(sectorlab_gpu *gpu, const char *path) {
  return load(gpu, __func__, path, true);
}

static const sl_param *find_setting(const char *key) {
  for (size_t i = 0; i < SL_COUNT(setting_keys); i++)
    if (!strcasecmp(key, setting_keys[i].key))
      return &setting_keys[i];
  return NULL;
}

sectorlab_status sectorlab_set(sectorlab_gpu *gpu, const char *key, const char *value) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_LOADED, key && value);
  if (status)
    return status;
  sl_error error = {0};
  const sl_param *setting = find_setting(key);
  bool ok = setting ? sl_param_parse(setting, &gpu->settings, value, &error)
                    : sl_config_set(&gpu->config, key, value, __func__, &error);
  return ok ? SECTORLAB_OK : sl_api_fail_with(gpu, &error);
}

sectorlab_status sectorlab_get(sectorlab_gpu *gpu, const char *key, const char **value) {
  sectorlab_status status = sl_api_enter(gpu, __func__, ~(unsigned)SL_API_EMPTY, key && value);
  if (status)
    return status;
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

static bool note_progress(void *context, const sl_progress *progress) {
  sectorlab_gpu *gpu = context;
  if (!progress->cycles) {
    gpu->kernel_cycles = 0;
    gpu->kernel_seconds = 0;
  }
  if (!gpu->progress || gpu->stage == SL_API_FAILED)
    return gpu->stage != SL_API_FAILED;
  uint64_t failures = sl_api_before_callback(gpu, sl_gpu_sim(gpu->model)->now_ps);
  sectorlab_status status = gpu->progress(gpu->progress_context, gpu);
  return sl_api_after_callback(gpu, failures, status, "sectorlab_run_kernel");
}

// Writes the warning's line at `*end` of the notes. A text that was given out stays in the arena.
static bool write_note(sectorlab_gpu *gpu, const sl_warning *warning, size_t *end) {
  size_t needed = *end + strlen(warning->text) + sizeof "warning: \n";
  if (needed > gpu->notes_capacity) {
    char *larger = sl_arena_alloc(&gpu->arena, 2 * needed, 1);
    if (!larger)
      return false;
    gpu->notes = *end ? memcpy(larger, gpu->notes, *end) : larger;
    gpu->notes_capacity = 2 * needed;
  }
  *end += (size_t)snprintf(gpu->notes + *end, gpu->notes_capacity - *end, "%s: %s\n",
                           sl_severity_name(warning->severity), warning->text);
  return true;
}

bool sl_api_update_notes(sectorlab_gpu *gpu) {
  bool ok = !gpu->warnings.lost;
  while (ok && gpu->warnings_noted < gpu->warnings.count)
    ok = write_note(gpu, &gpu->warnings.items[gpu->warnings_noted++], &gpu->notes_length);
  sl_warnings totals = {0};
  sl_warn_of_run(&gpu->caveats, NULL, &totals);
  for (size_t i = 0, end = gpu->notes_length; ok && i < totals.count; i++)
    ok = write_note(gpu, &totals.items[i], &end);
  ok &= !totals.lost;
  sl_warnings_clear(&totals);
  return ok;
}

static bool build(sectorlab_gpu *gpu, sl_config *config, sl_error *error) {
  *config = gpu->config;
  if (!sl_config_settle(config, error) || !sl_splice_prepare(gpu, config, error))
    return false;
  gpu->arena.failed = false;
  gpu->notes = NULL; // an earlier start may have failed
  gpu->notes_length = gpu->notes_capacity = gpu->warnings_noted = 0;
  sl_warnings_clear(&gpu->warnings);
  sl_warn_of_config(config, &gpu->config_notes, &gpu->warnings);
  if (!sl_api_update_notes(gpu) || !sl_api_list_counters(gpu))
    return sl_fail_memory(error);
  sl_gpu_options options = {.fast = gpu->settings.fast,
                            .warm_caches = gpu->settings.warm_caches,
                            .check_data = gpu->settings.check_data,
                            .outside = gpu->ports ? &gpu->outside : NULL,
                            .progress = note_progress,
                            .context = gpu};
  gpu->model = sl_gpu_create(config, &options, error);
  return gpu->model;
}

sectorlab_status sectorlab_start(sectorlab_gpu *gpu) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_LOADED, true);
  if (status)
    return status;
  sl_error error = {0};
  sl_config *settled = malloc(sizeof *settled); // too large for a coroutine's stack
  if (settled ? build(gpu, settled, &error) : sl_fail_memory(&error)) {
    gpu->config = *settled;
    gpu->stage = SL_API_STARTED;
  }
  free(settled);
  return gpu->model ? SECTORLAB_OK : sl_api_fail_with(gpu, &error);
}

const char *sectorlab_notes(const sectorlab_gpu *gpu) {
  return gpu && gpu->model && gpu->notes ? gpu->notes : "";
}
