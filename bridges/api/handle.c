#include "bridges/api/handle.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

sectorlab_status sl_api_fail(sectorlab_gpu *gpu, sectorlab_status status, const char *format, ...) {
  if (gpu->stage == SL_API_FAILED)
    return status;
  char message[sizeof gpu->error.message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  sl_error_set(&gpu->error, SL_INTERRUPTED, "%s", message);
  gpu->failures++;
  return gpu->status = status;
}

sectorlab_status sl_api_fail_with(sectorlab_gpu *gpu, const sl_error *error) {
  static const sectorlab_status statuses[] = {[SL_CHECK_FAILED] = SECTORLAB_CHECK_FAILED,
                                              [SL_BAD_INPUT] = SECTORLAB_BAD_INPUT,
                                              [SL_SYSTEM] = SECTORLAB_SYSTEM,
                                              [SL_INTERRUPTED] = SECTORLAB_STOPPED};
  return sl_api_fail(gpu, statuses[error->status], "%s", error->message);
}

static const char *why_not_now(unsigned stage, unsigned allowed) {
  if (stage == SL_API_EMPTY)
    return "call sectorlab_load_preset or sectorlab_load_config first";
  if (allowed == SL_API_EMPTY)
    return "a config is loaded already";
  if (stage == SL_API_FINISHED)
    return "sectorlab_finish has ended the run";
  if (stage == SL_API_LOADED)
    return "call sectorlab_start first";
  return allowed & SL_API_STARTED ? "a callback cannot call this" : "the GPU has started already";
}

sectorlab_status sl_api_refuse(sectorlab_gpu *gpu, const char *call, unsigned stages) {
  if (gpu->stage & stages)
    return sl_api_fail(gpu, SECTORLAB_MISUSE, "%s: an argument is NULL", call);
  if (gpu->stage == SL_API_FAILED)
    return gpu->status;
  return sl_api_fail(gpu, SECTORLAB_MISUSE, "%s: %s", call, why_not_now(gpu->stage, stages));
}

uint64_t sl_api_before_callback(sectorlab_gpu *gpu, uint64_t time_ps) {
  gpu->stage = SL_API_CALLING_BACK;
  gpu->callback_ps = time_ps;
  return gpu->failures;
}

bool sl_api_after_callback(sectorlab_gpu *gpu, uint64_t failures_before, sectorlab_status status,
                           const char *whose) {
  gpu->stage = SL_API_STARTED;
  if (status == SECTORLAB_OK)
    return true;
  if (gpu->failures == failures_before || status != gpu->status) // not one of ours, passed on
    sl_api_fail(gpu, status, "a callback of %s has ended the run, with status %d", whose, status);
  sl_api_end_run(gpu);
  return false;
}

void sl_api_end_run(sectorlab_gpu *gpu) {
  gpu->stage = SL_API_FAILED;
  sl_sim_fail(sl_gpu_sim(gpu->model), &gpu->error);
}

uint64_t sectorlab_now_ps(const sectorlab_gpu *gpu) {
  if (!gpu || !gpu->model)
    return 0;
  return gpu->stage == SL_API_CALLING_BACK ? gpu->callback_ps : sl_gpu_sim(gpu->model)->now_ps;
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
  sl_warn_of_totals(&gpu->simulation.caveats, &totals);
  for (size_t i = 0, end = gpu->notes_length; ok && i < totals.count; i++)
    ok = write_note(gpu, &totals.items[i], &end);
  ok &= !totals.lost;
  sl_warnings_clear(&totals);
  return ok;
}

const char *sectorlab_notes(const sectorlab_gpu *gpu) {
  return gpu && gpu->model && gpu->notes ? gpu->notes : "";
}

const char *sectorlab_message(const sectorlab_gpu *gpu) {
  return gpu ? gpu->error.message : "the GPU is NULL, as sectorlab_create gives it without memory";
}
