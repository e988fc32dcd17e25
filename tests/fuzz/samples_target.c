// The labelled addresses that `sectorlab hash recover` reads.
#include "lab/commands/hash/samples.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *file = fuzz_write("input.csv", data, size);
  sl_error error = {0};
  lab_samples samples;
  sl_warnings notes = {0};
  if (!lab_samples_read(&samples, file, 0, &notes, &error))
    fuzz_check_refusal(&error, file);
  for (size_t i = 0; i < samples.count; i++)
    fuzz_require(samples.list[i].line && samples.list[i].group < samples.groups,
                 "sample %zu has no line or no group", i);
  free(samples.list);
  sl_warnings_clear(&notes);
  return 0;
}
