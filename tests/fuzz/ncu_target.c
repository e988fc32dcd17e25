// Exports of ncu and nvprof. The size chooses the decimal mark.
#include "bridges/ncu/export.h"
#include "tests/fuzz/harness.h"

#include <math.h>

static void check_launch(const sl_ncu_launch *launch) {
  for (size_t i = 0; i < launch->metric_count; i++) {
    const sl_ncu_metric *metric = &launch->metrics[i];
    fuzz_require(isfinite(metric->value), "%s is %g", metric->name, metric->value);
    fuzz_require(sl_ncu_find(launch, metric->name) == metric, "%s is not found", metric->name);
  }
  fuzz_require(isfinite(launch->sm_clock_mhz), "the clock is %g", launch->sm_clock_mhz);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *file = fuzz_write("input.csv", data, size);
  sl_error error = {0};
  sl_ncu_export export;
  if (!sl_ncu_read(&export, file, (sl_decimal_mark)(size % 3), &error)) {
    fuzz_check_refusal(&error, file);
    return 0;
  }
  fuzz_require(export.launch_count, "an export has no launch");
  for (size_t i = 0; i < export.launch_count; i++)
    check_launch(&export.launches[i]);
  sl_ncu_free(&export);
  return 0;
}
