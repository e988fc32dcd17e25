// The CSV of a sweep, as a file to resume from or, if its size is odd, as the journal.
#include "lab/commands/sweep/results.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static lab_sweep_plan plan = {.input_count = 1, .designs = 1, .points = 1, .fingerprint = "s0"};
  sl_error error = {0};
  if (!plan.axis_count)
    fuzz_require(lab_plan_add_axis(&plan, "l2.ways=0,4,8", &error), "%s", error.message);
  remove("input.csv");
  remove("input.csv.partial");
  const char *file = fuzz_write(size % 2 ? "input.csv.partial" : "input.csv", data, size);
  lab_results results;
  if (!lab_results_open(&results, &plan, "input.csv", (char *[]){NULL}, &error))
    fuzz_check_refusal(&error, file);
  lab_results_close(&results);
  return 0;
}
