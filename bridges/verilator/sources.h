// What we need to know about a user's source files before or besides Verilator.
#pragma once

#include "tlm/util/words.h"

// Whether the file is C or C++, for functions that the Verilog imports through DPI.
bool sl_is_dpi_source(const char *path);

// The Verilog among the files, in their order but with each package before its users.
sl_words sl_packages_first(sl_arena *arena, const char *const *files);

// Whether any of the files imports a DPI function or task that it does not declare `pure`.
bool sl_has_impure_imports(sl_words files);
