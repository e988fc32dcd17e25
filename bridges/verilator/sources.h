// What both Verilator and Yosys need to be told about a user's source files.
#pragma once

#include "tlm/util/words.h"

// Whether the file is C or C++, for functions that the Verilog imports through DPI.
bool sl_is_dpi_source(const char *path);

// The Verilog among the files, in their order but with each package before its users.
sl_words sl_packages_first(sl_arena *arena, const char *const *files);

// Whether any of the files imports a DPI function or task that it does not declare `pure`.
bool sl_has_impure_imports(sl_words files);

// Fails unless each is NAME=VALUE. The list ends with NULL, or is NULL.
bool sl_check_parameters(const char *const *parameters, sl_error *error);

// The length of the Verilog name that starts the text.
size_t sl_name_length(const char *text);

// The text of a file that a tool has written, or NULL.
char *sl_product_read(sl_arena *arena, const char *folder, const char *name, sl_error *error);
