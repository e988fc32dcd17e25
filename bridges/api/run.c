// Time and workloads.
#include "bridges/api/splice.h"
#include "models/workload/read_ahead.h"

#include <inttypes.h>
#include <string.h>

#define LAST_PS (UINT64_C(1) << 56) // 20 hours; the model multiplies cycles by small numbers

uint64_t sectorlab_now_ps(const sectorlab_gpu *gpu) {
  if (!gpu || !gpu->model)
    return 0;
  return gpu->stage == SL_API_CALLING_BACK ? gpu->callback_ps : sl_gpu_sim(gpu->model)->now_ps;
}

uint64_t sectorlab_next_ps(const sectorlab_gpu *gpu) {
  if (gpu && gpu->stage == SL_API_CALLING_BACK)
    return gpu->callback_ps;
  return gpu && gpu->stage == SL_API_STARTED ? sl_sim_next_ps(sl_gpu_sim(gpu->model))
                                             : SECTORLAB_NEVER;
}

sectorlab_status sectorlab_advance(sectorlab_gpu *gpu, uint64_t until_ps) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, true);
  if (status)
    return status;
  sl_sim *sim = sl_gpu_sim(gpu->model);
  if (until_ps < sim->now_ps || until_ps > LAST_PS)
    return sl_api_fail(gpu, SECTORLAB_MISUSE,
                       "%s: %" PRIu64 " ps is not from now, which is %" PRIu64 " ps, to 2^56",
                       __func__, until_ps, sim->now_ps);
  bool ok = sl_sim_run(sim, until_ps);
  if (ok)
    sl_sim_skip_to(sim, until_ps);
  return sl_api_simulated(gpu, ok, &sim->error);
}

sectorlab_status sectorlab_drain(sectorlab_gpu *gpu) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, true);
  sl_error error = {0};
  return status ? status : sl_api_simulated(gpu, sl_gpu_drain(gpu->model, &error), &error);
}

sectorlab_status sectorlab_flush(sectorlab_gpu *gpu) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, true);
  if (status)
    return status;
  sl_error error = {0};
  return sl_api_simulated(gpu, sl_splice_settle(gpu, &error) && sl_gpu_flush(gpu->model, &error),
                          &error);
}

static sl_workload *open_with(const char *input, const char *const *pairs, bool partial,
                              sl_arena *arena, sl_error *error) {
  size_t count = 0;
  while (pairs && pairs[count])
    count++;
  sl_define *defines = sl_arena_alloc(arena, count + 1, sizeof *defines);
  for (size_t i = 0; defines && i < count; i++) {
    int length = (int)strcspn(pairs[i], "=");
    if (!length || !pairs[i][length]) {
      sl_error_set(error, SL_BAD_INPUT, "expected NAME=VALUE, not '%.100s'", pairs[i]);
      return NULL;
    }
    defines[i] =
        (sl_define){sl_arena_format(arena, "%.*s", length, pairs[i]), pairs[i] + length + 1};
  }
  if (!arena->failed)
    return sl_input_open(input, defines, count, partial, error);
  (void)sl_fail_memory(error);
  return NULL;
}

sectorlab_status sectorlab_open_workload(sectorlab_gpu *gpu, const char *input,
                                         const char *const *defines) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, input);
  if (status)
    return status;
  sl_error error = {0};
  sl_arena arena = {0};
  sl_workload *workload = open_with(input, defines, gpu->settings.partial, &arena, &error);
  sl_arena_free(&arena);
  if (!workload)
    return sl_api_fail_with(gpu, &error);
  sl_workload_destroy(gpu->workload);
  gpu->workload = gpu->settings.threads > 1 ? sl_read_ahead(workload, NULL) : workload;
  return SECTORLAB_OK;
}

sectorlab_status sectorlab_run_kernel(sectorlab_gpu *gpu, const char **name,
                                      sectorlab_progress *progress, void *context) {
  if (name)
    *name = NULL;
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, name);
  if (status)
    return status;
  if (!gpu->workload)
    return sl_api_fail(gpu, SECTORLAB_MISUSE, "%s: call sectorlab_open_workload first", __func__);
  gpu->progress = progress;
  gpu->progress_context = context;
  sl_error error = {0};
  sl_kernel_result result;
  bool found = false;
  bool ok = sl_splice_settle(gpu, &error) &&
            sl_gpu_run_kernel(gpu->model, gpu->workload, &result, &found, &error);
  sl_workload_warn(gpu->workload, &gpu->warnings);
  if (ok && found)
    sl_warn_of_kernel(&gpu->caveats, &gpu->config, &result, &gpu->warnings);
  if (!sl_api_update_notes(gpu) && ok)
    ok = sl_fail_memory(&error);
  if (ok && found) {
    sl_arena_free(&gpu->kernel_name);
    *name = sl_arena_format(&gpu->kernel_name, "%s", result.launch.name);
    ok = !gpu->kernel_name.failed || sl_fail_memory(&error);
    gpu->kernel_cycles = result.cycles;
    gpu->kernel_seconds = result.seconds;
  } else if (ok) {
    sl_workload_destroy(gpu->workload);
    gpu->workload = NULL;
  }
  return sl_api_simulated(gpu, ok, &error);
}
