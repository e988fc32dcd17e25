// A GPU's life up to its start, and its end.
#include "bridges/api/counters.h"
#include "bridges/api/splice.h"

#include <stdlib.h>

const char *sectorlab_version(void) {
  return SECTORLAB_VERSION;
}

sectorlab_gpu *sectorlab_create(void) {
  sectorlab_gpu *gpu = calloc(1, sizeof *gpu);
  if (gpu)
    gpu->stage = SL_API_EMPTY;
  return gpu;
}

// A check that has ended the run is marked in the waveform.
static bool close_waves(sectorlab_gpu *gpu, sl_error *error) {
  gpu->error.status = gpu->stage != SL_API_FAILED             ? SL_OK
                      : gpu->status == SECTORLAB_CHECK_FAILED ? SL_CHECK_FAILED
                                                              : SL_INTERRUPTED;
  return sl_simulation_close_waves(&gpu->simulation, &gpu->error, error);
}

sectorlab_status sectorlab_finish(sectorlab_gpu *gpu) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED | SL_API_FAILED, true);
  if (status)
    return status;
  sl_error error;
  bool ok = close_waves(gpu, &error) && (sl_api_update_notes(gpu) || sl_fail_memory(&error));
  if (gpu->stage == SL_API_FAILED) {
    if (!ok)
      sl_error_append(&gpu->error, "\n%s", error.message);
    return gpu->status;
  }
  gpu->stage = SL_API_FINISHED;
  return ok ? SECTORLAB_OK : sl_api_fail_with(gpu, &error);
}

sectorlab_status sectorlab_destroy(sectorlab_gpu *gpu) {
  if (!gpu)
    return SECTORLAB_OK;
  if (gpu->stage == SL_API_CALLING_BACK)
    return sl_api_refuse(gpu, __func__, SL_API_STARTED);
  if (gpu->stage & (SL_API_STARTED | SL_API_FAILED))
    close_waves(gpu, &(sl_error){0});
  sl_simulation_close(&gpu->simulation);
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

sectorlab_status sectorlab_on_print(sectorlab_gpu *gpu, sectorlab_print *print, void *context) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_LOADED, true);
  if (!status)
    gpu->modules = (sl_rtl_options){.print = print, .print_context = context};
  return status;
}

static bool note_progress(void *context, const sl_progress *progress) {
  sectorlab_gpu *gpu = context;
  (void)progress;
  if (!gpu->progress || gpu->stage == SL_API_FAILED)
    return gpu->stage != SL_API_FAILED;
  uint64_t failures = sl_api_before_callback(gpu, sl_gpu_sim(gpu->model)->now_ps);
  sectorlab_status status = gpu->progress(gpu->progress_context, gpu);
  return sl_api_after_callback(gpu, failures, status, "sectorlab_run_kernel");
}

static bool build(sectorlab_gpu *gpu, sl_error *error) {
  if (!sl_config_settle(&gpu->config, error) || !sl_splice_prepare(gpu, &gpu->config, error))
    return false;
  gpu->arena.failed = false;
  gpu->notes = NULL; // an earlier start may have failed
  gpu->notes_length = gpu->notes_capacity = gpu->warnings_noted = 0;
  sl_warnings_clear(&gpu->warnings);
  sl_warn_of_config(&gpu->config, &gpu->config_notes, &gpu->warnings);
  sl_rtl_note_overrides(&gpu->rtl, &gpu->warnings);
  gpu->output_rules.force = gpu->settings.force;
  sl_simulation_options options = {.config = &gpu->config,
                                   .warnings = &gpu->warnings,
                                   .fast = gpu->settings.fast,
                                   .warm_caches = gpu->settings.warm_caches,
                                   .check_data = gpu->settings.check_data,
                                   .threads = gpu->settings.threads,
                                   .rtl = &gpu->rtl,
                                   .modules = gpu->modules,
                                   .waves = &gpu->waves,
                                   .output_rules = &gpu->output_rules,
                                   .outside = gpu->ports ? &gpu->outside : NULL,
                                   .progress = note_progress,
                                   .context = gpu};
  return (sl_api_list_counters(gpu) || sl_fail_memory(error)) &&
         sl_simulation_open(&gpu->simulation, &options, NULL, error) &&
         (sl_api_update_notes(gpu) || sl_fail_memory(error));
}

sectorlab_status sectorlab_start(sectorlab_gpu *gpu) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_LOADED, true);
  if (status)
    return status;
  sl_config *unsettled = malloc(sizeof *unsettled); // too large for a coroutine's stack
  if (!unsettled)
    return sl_api_fail(gpu, SECTORLAB_SYSTEM, "out of memory");
  *unsettled = gpu->config;
  sl_error error = {0};
  if (build(gpu, &error)) {
    gpu->model = gpu->simulation.gpu;
    gpu->stage = SL_API_STARTED;
  } else {
    sl_simulation_close(&gpu->simulation);
    gpu->config = *unsettled;
  }
  free(unsettled);
  return gpu->model ? SECTORLAB_OK : sl_api_fail_with(gpu, &error);
}
