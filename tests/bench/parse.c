// Reads and validates a whole trace on one thread, simulates nothing, and prints how many warp
// instructions it has.
#include "bridges/accelsim/trace.h"

#include <inttypes.h>
#include <stdio.h>

static bool drain(sl_workload *workload, sl_thread_block *block, uint64_t *instructions,
                  sl_error *error) {
  for (;;) {
    sl_command command;
    if (!workload->ops->next_command(workload, &command, error))
      return false;
    if (command.kind == SL_COMMAND_END)
      return true;
    for (bool found = command.kind == SL_COMMAND_LAUNCH; found;) {
      if (!workload->ops->next_block(workload, block, &found, error))
        return false;
      *instructions += found ? block->instructions : 0;
    }
  }
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: parse TRACE\n", stderr);
    return 2;
  }
  sl_error error = {0};
  sl_thread_block block = {0};
  uint64_t instructions = 0;
  sl_workload *workload = sl_trace_open(argv[1], &error);
  bool drained = workload && drain(workload, &block, &instructions, &error);
  sl_thread_block_free(&block);
  sl_workload_destroy(workload);
  if (drained)
    printf("%" PRIu64 "\n", instructions);
  else
    fprintf(stderr, "parse: %s\n", error.message);
  return drained ? 0 : 2;
}
