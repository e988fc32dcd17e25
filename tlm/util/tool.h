// The one way to run another program.
#pragma once

#include "tlm/util/words.h"

typedef struct sl_tool_result {
  bool succeeded;
  char *output; // standard output and error together, without final newlines; in the arena
} sl_tool_result;

// Runs a program from the PATH, with no shell. False only if it could not run to its end.
bool sl_tool_run(const sl_words *command, sl_tool_result *result, sl_error *error);
