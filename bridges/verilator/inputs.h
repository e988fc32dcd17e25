// From a module as its user gives it, with file lists and Verilator's arguments, to the plain
// files, folders and macros that both Verilator and Yosys are told of.
#pragma once

#include "bridges/verilator/module.h"

typedef struct sl_rtl_inputs {
  // Without lists, and with each file once. -y folders are among the include folders, since
  // Verilator looks for both modules and includes in all of them.
  sl_rtl_source source;
  sl_words suffixes;  // of the files that hold a module of their name in such a folder
  sl_words lists;     // each file list that was read
  sl_words variables; // NAME=VALUE for each environment variable that they use
} sl_rtl_inputs;

// Reads the file lists. Options override what the lists say. `warnings` may be NULL.
bool sl_rtl_inputs_read(sl_rtl_inputs *inputs, sl_arena *arena, const sl_rtl_source *given,
                        sl_warnings *warnings, sl_error *error);

// Mixes all into `hash` that bears on the module and is neither a path nor in a source file.
uint64_t sl_rtl_inputs_hash(const sl_rtl_inputs *inputs, uint64_t hash);

typedef struct sl_rtl_name {
  char text[1024];
} sl_rtl_name;

// What messages call a module: "TOP in FILE", or its first file or list if no top is found.
sl_rtl_name sl_rtl_name_of(const sl_rtl_source *given);
