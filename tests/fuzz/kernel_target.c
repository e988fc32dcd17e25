// Kernel files: compiles one, runs its first blocks, and writes it as CUDA.
#include "bridges/cuda/probe.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

static void write_cuda(const sl_workload *kernel, const char *file) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  sl_error error = {0};
  if (!sl_probe_write(kernel, "probe.cu", out, &error))
    fuzz_check_refusal(&error, file);
  fclose(out);
  free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *file = "input.kernel";
  sl_error error = {0};
  sl_workload *kernel = sl_kernel_from_memory(file, (const char *)data, size, NULL, 0, &error);
  if (kernel)
    write_cuda(kernel, file);
  if (!kernel || !fuzz_read_workload(kernel, &error))
    fuzz_check_refusal(&error, file);
  return 0;
}
