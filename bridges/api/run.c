// Time and workloads.
#include "bridges/api/splice.h"

#include <inttypes.h>
#include <string.h>

#define LAST_PS (UINT64_C(1) << 56) // 20 hours; the model multiplies cycles by small numbers

uint64_t sectorlab_next_ps(const sectorlab_gpu *gpu) {
  if (gpu && gpu->stage == SL_API_CALLING_BACK)
    return gpu->callback_ps;
  return gpu && gpu->stage == SL_API_STARTED ? sl_gpu_next_ps(gpu->model) : SECTORLAB_NEVER;
}

// Runs the kernel that has begun, if there is one, through `until_ps` or to its end.
static bool step(sectorlab_gpu *gpu, uint64_t until_ps, sl_error *error) {
  sl_simulation *simulation = &gpu->simulation;
  if (!simulation->is_running)
    return true;
  bool ok = sl_simulation_step(simulation, until_ps, error);
  return simulation->is_running ||
         ((sl_api_update_notes(gpu) || !ok || sl_fail_memory(error)) && ok);
}

static sectorlab_status check_time(sectorlab_gpu *gpu, const char *call, uint64_t until_ps) {
  uint64_t now_ps = sectorlab_now_ps(gpu);
  if (until_ps >= now_ps && until_ps <= LAST_PS)
    return SECTORLAB_OK;
  return sl_api_fail(gpu, SECTORLAB_MISUSE,
                     "%s: %" PRIu64 " ps is not from now, which is %" PRIu64 " ps, to 2^56", call,
                     until_ps, now_ps);
}

sectorlab_status sectorlab_advance(sectorlab_gpu *gpu, uint64_t until_ps) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, true);
  if (status || (status = check_time(gpu, __func__, until_ps)))
    return status;
  sl_error error;
  return sl_api_simulated(
      gpu, step(gpu, until_ps, &error) && sl_gpu_run_until(gpu->model, until_ps, &error), &error);
}

sectorlab_status sectorlab_step_kernel(sectorlab_gpu *gpu, uint64_t until_ps, int *is_running) {
  if (is_running)
    *is_running = 0;
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, is_running);
  if (status || (until_ps != SECTORLAB_NEVER && (status = check_time(gpu, __func__, until_ps))))
    return status;
  sl_error error;
  bool ok = step(gpu, until_ps, &error);
  *is_running = gpu->simulation.is_running;
  if (*is_running)
    sl_sim_skip_to(sl_gpu_sim(gpu->model), until_ps);
  return sl_api_simulated(gpu, ok, &error);
}

sectorlab_status sectorlab_drain(sectorlab_gpu *gpu) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, true);
  if (status)
    return status;
  sl_error error = {0};
  return sl_api_simulated(gpu, step(gpu, SL_NEVER, &error) && sl_gpu_drain(gpu->model, &error),
                          &error);
}

sectorlab_status sectorlab_flush(sectorlab_gpu *gpu) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, true);
  if (status)
    return status;
  sl_error error = {0};
  bool ok = step(gpu, SL_NEVER, &error) && sl_splice_settle(gpu, &error) &&
            sl_gpu_flush(gpu->model, &error);
  return sl_api_simulated(gpu, ok, &error);
}

static sectorlab_status enter_between_kernels(sectorlab_gpu *gpu, const char *call, bool complete) {
  sectorlab_status status = sl_api_enter(gpu, call, SL_API_STARTED, complete);
  if (status || !gpu->simulation.is_running)
    return status;
  return sl_api_fail(gpu, SECTORLAB_BUSY, "%s: a kernel is running; step it to its end first",
                     call);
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
  sectorlab_status status = enter_between_kernels(gpu, __func__, input);
  if (status)
    return status;
  sl_error error = {0};
  sl_arena arena = {0};
  sl_workload *workload = open_with(input, defines, gpu->settings.partial, &arena, &error);
  sl_arena_free(&arena);
  if (!workload)
    return sl_api_fail_with(gpu, &error);
  sl_simulation_set_workload(&gpu->simulation, workload);
  return SECTORLAB_OK;
}

// Launches the next kernel, and with `to_its_end` also runs it.
static sectorlab_status launch(sectorlab_gpu *gpu, const char *call, const char **name,
                               bool to_its_end, sectorlab_progress *progress, void *context) {
  if (name)
    *name = NULL;
  sectorlab_status status = enter_between_kernels(gpu, call, name);
  if (status)
    return status;
  sl_simulation *simulation = &gpu->simulation;
  if (!simulation->workload)
    return sl_api_fail(gpu, SECTORLAB_MISUSE, "%s: call sectorlab_open_workload first", call);
  gpu->progress = progress;
  gpu->progress_context = context;
  sl_error error = {0};
  bool ok = sl_splice_settle(gpu, &error) && sl_simulation_begin(simulation, &error);
  bool found = simulation->is_running;
  if (!sl_api_update_notes(gpu) && ok)
    ok = sl_fail_memory(&error);
  ok = ok && (!to_its_end || step(gpu, SL_NEVER, &error));
  if (ok && found) {
    sl_arena_free(&gpu->kernel_name);
    *name = sl_arena_format(&gpu->kernel_name, "%s", simulation->kernel.launch.name);
    ok = !gpu->kernel_name.failed || sl_fail_memory(&error);
  } else if (ok) {
    sl_simulation_set_workload(simulation, NULL);
  }
  return sl_api_simulated(gpu, ok, &error);
}

sectorlab_status sectorlab_begin_kernel(sectorlab_gpu *gpu, const char **name) {
  return launch(gpu, __func__, name, false, NULL, NULL);
}

sectorlab_status sectorlab_run_kernel(sectorlab_gpu *gpu, const char **name,
                                      sectorlab_progress *progress, void *context) {
  return launch(gpu, __func__, name, true, progress, context);
}
