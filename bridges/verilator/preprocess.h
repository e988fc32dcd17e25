// Enough of Verilog's preprocessor to see which names a file declares and uses.
#pragma once

#include "bridges/verilator/module.h"
#include "tlm/util/index.h"

// Macros last from one file to the next, as they do in Verilator.
typedef struct sl_preprocessor {
  sl_arena *arena;
  const char *const *folders;
  sl_index macros; // from sl_name_key to the text, which is NULL after `undef
} sl_preprocessor;

sl_preprocessor sl_preprocessor_start(sl_arena *arena, const sl_rtl_source *source,
                                      const char *tool);
void sl_preprocessor_free(sl_preprocessor *self);

// The file's code with its includes, and without comments, strings and what `ifdef leaves out. A
// macro gives its text, but its arguments stay where they are. Whatever is wrong with the file is
// left for the real tool to report. Sets `*defines_macros` if the file defines one with a text.
const char *sl_preprocess(sl_preprocessor *self, const char *path, bool *defines_macros);

// For the Verilog name that starts the text.
uint64_t sl_name_key(const char *text);
