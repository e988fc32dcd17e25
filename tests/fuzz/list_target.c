// Kernel lists, in a folder with a few kernel files.
#include "bridges/accelsim/trace.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>

static void write_kernels(void) {
  static const char text[] = "-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n"
                             "-accelsim tracer version = 5\n#traces format\n"
                             "#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = 1\n"
                             "0000 ffffffff 0 EXIT 0 0\n#END_TB\n";
  static const char *const names[] = {"kernel-1.traceg", "kernel-2.traceg.xz", "k\xC3\xA9 3.trace"};
  static bool written;
  for (size_t i = 0; !written && i < SL_COUNT(names); i++)
    fuzz_write(names[i], text, sizeof text - 1);
  written = true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  write_kernels();
  uint8_t *text = malloc(size + 1);
  for (size_t i = 0; i < size; i++) // no name leads out of the folder
    text[i] = data[i] == '/' ? '_' : data[i];
  const char *file = fuzz_write("kernelslist.g", text, size);
  free(text);
  sl_error error = {0};
  sl_workload *trace = sl_trace_open(file, &error);
  // A list that names itself is refused as a kernel file, under the same name.
  if (!trace || !fuzz_read_workload(trace, &error))
    fuzz_check_refusal(&error, file);
  return 0;
}
