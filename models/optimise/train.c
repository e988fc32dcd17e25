// Runs a little of every usual kind of work, so that the compiler learns which way branches go.
// The build runs this program; it is not a part of the library.
#include "models/gpu/gpu.h"
#include "models/workload/language/kernel.h"
#include "tlm/util/workers.h"

#include <stdio.h>
#include <stdlib.h>

static const struct training {
  const char *kernel, *size, *gpu;
} trainings[] = {
    {"add", "200000", "a4000"},  {"add", "100000", "rtx4090"}, {"add", "100000", "h100"},
    {"gather", "32768", "l40"},  {"gather", "16384", "t4"},    {"transpose", "256", "rtx3070"},
    {"transpose", "128", "l40"}, {"stencil", "256", "a100"},   {"matmul", "128", "a40"},
};

static bool run_kernels(sl_gpu *gpu, const struct training *training, sl_error *error) {
  const sl_embedded *file = sl_embedded_find(sl_builtin_kernels, training->kernel);
  sl_workload *workload = sl_kernel_from_memory(file->name, file->bytes, file->size,
                                                &(sl_define){"size", training->size}, 1, error);
  if (!workload)
    return false;
  sl_kernel_result result;
  bool ok = true;
  for (bool found = true; ok && found;)
    ok = sl_gpu_run_kernel(gpu, workload, &result, &found, error);
  sl_workload_destroy(workload);
  return ok;
}

static bool train(const struct training *training, sl_workers *workers, sl_error *error) {
  sl_config config;
  if (!sl_config_from_preset(&config, training->gpu, error))
    return false;
  sl_gpu *gpu = sl_gpu_create(&config, &(sl_gpu_options){.workers = workers}, error);
  bool ok = gpu && run_kernels(gpu, training, error);
  sl_gpu_destroy(gpu);
  return ok;
}

int main(void) {
  sl_error error = {0};
  sl_workers *workers = sl_workers_create(1); // so that every build counts the same
  bool ok = workers || sl_fail_memory(&error);
  for (size_t i = 0; ok && i < SL_COUNT(trainings); i++)
    ok = train(&trainings[i], workers, &error);
  sl_workers_destroy(workers);
  if (!ok)
    fprintf(stderr, "%s\n", error.message);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
