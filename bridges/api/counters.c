// Counters by name: the model's own, and then those of the ncu view.
#include "bridges/api/counters.h"

#include "bridges/ncu/view.h"

#include <string.h>

enum {
  WORDS = sizeof(sl_counters) / sizeof(uint64_t),
  METRICS = SL_NCU_ALL_VALUES + SL_NCU_THROUGHPUTS,
};

static void metrics_of(const sectorlab_gpu *gpu, const sl_ncu_view *view, sl_ncu_value *values) {
  sl_ncu_all_values(view, values);
  sl_ncu_throughputs(view, &gpu->config, values + SL_NCU_ALL_VALUES);
}

static void list_counter(void *context, const char *name, uint64_t position) {
  sectorlab_gpu *gpu = context;
  gpu->counter_offsets[gpu->own_counter_count] = (position - 1) * sizeof(uint64_t);
  gpu->counter_names[gpu->own_counter_count++] = sl_arena_format(&gpu->arena, "%s", name);
}

bool sl_api_list_counters(sectorlab_gpu *gpu) {
  uint64_t *positions = sl_arena_alloc(&gpu->arena, WORDS, sizeof *positions);
  gpu->counter_names = sl_arena_alloc(&gpu->arena, WORDS + METRICS, sizeof(const char *));
  gpu->counter_offsets = sl_arena_alloc(&gpu->arena, WORDS, sizeof *gpu->counter_offsets);
  gpu->own_counter_count = 0;
  if (gpu->arena.failed)
    return false;
  for (size_t word = 0; word < WORDS; word++)
    positions[word] = word + 1; // a counter that is 0 is not visited
  sl_counters_visit(sl_counter_table, positions, list_counter, gpu);
  sl_ncu_value values[METRICS];
  metrics_of(gpu, &(sl_ncu_view){0}, values);
  for (size_t i = 0; i < METRICS; i++)
    gpu->counter_names[gpu->own_counter_count + i] = values[i].name;
  return !gpu->arena.failed;
}

const char *sectorlab_counter_name(const sectorlab_gpu *gpu, size_t index) {
  return gpu && gpu->model && index < gpu->own_counter_count + METRICS ? gpu->counter_names[index]
                                                                       : NULL;
}

static double value_at(const sectorlab_gpu *gpu, size_t index) {
  sl_counters sum, *counters = &sum;
  sl_gpu_counters(gpu->model, NULL, &sum);
  if (index < gpu->own_counter_count) {
    uint64_t count;
    memcpy(&count, (const char *)counters + gpu->counter_offsets[index], sizeof count);
    return (double)count;
  }
  sl_ncu_view view = {0};
  sl_ncu_view_add(&view, &(sl_kernel_result){.is_fast = gpu->settings.fast,
                                             .cycles = gpu->simulation.kernel.cycles,
                                             .seconds = gpu->simulation.kernel.seconds,
                                             .counters = *counters});
  sl_ncu_value values[METRICS];
  metrics_of(gpu, &view, values);
  return values[index - gpu->own_counter_count].value;
}

static sectorlab_status fail_unknown(sectorlab_gpu *gpu, const char *name) {
  sl_suggestion suggestion = {.word = name};
  for (size_t index = 0; sectorlab_counter_name(gpu, index); index++)
    sl_suggestion_offer(&suggestion, gpu->counter_names[index]);
  if (suggestion.best)
    return sl_api_fail(gpu, SECTORLAB_BAD_INPUT, "unknown counter '%.100s'; did you mean %s?", name,
                       suggestion.best);
  return sl_api_fail(gpu, SECTORLAB_BAD_INPUT,
                     "unknown counter '%.100s'; sectorlab_counter_name lists them", name);
}

sectorlab_status sectorlab_counter(sectorlab_gpu *gpu, const char *name, double *value) {
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_READABLE, name && value);
  if (status)
    return status;
  for (size_t index = 0; sectorlab_counter_name(gpu, index); index++) {
    if (!strcmp(name, gpu->counter_names[index])) {
      *value = value_at(gpu, index);
      return SECTORLAB_OK;
    }
  }
  return fail_unknown(gpu, name);
}

sectorlab_status sectorlab_cosim_report(sectorlab_gpu *gpu, const char *block, uint64_t *instances,
                                        uint64_t *compared, uint64_t *mismatches) {
  sectorlab_status status =
      sl_api_enter(gpu, __func__, SL_API_READABLE, block && instances && compared && mismatches);
  if (status)
    return status;
  sl_error error;
  unsigned roles = sl_roles_named(block, &error);
  if (!roles)
    return sl_api_fail_with(gpu, &error);
  for (*instances = *compared = *mismatches = 0; roles; roles &= roles - 1) {
    sl_cosim_report report =
        sl_cosim_report_of(gpu->simulation.cosim, (sl_block_role)sl_lowest_bit(roles));
    *instances += report.instances;
    *compared += report.compared;
    *mismatches += report.mismatches;
  }
  return SECTORLAB_OK;
}
