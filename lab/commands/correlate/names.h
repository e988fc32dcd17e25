// Kernel names. A trace has them mangled, and ncu demangles them in ways that vary by version,
// so only the function's own name is compared: no namespace, template arguments or parameters.
#pragma once

#include "tlm/util/arena.h"

// "vecAdd" from "_Z6vecAddIfEvPT_S1_S1_i" and from "void ns::vecAdd<float>(float*, int)".
// A name that has no such part is returned whole.
const char *lab_function_name(sl_arena *arena, const char *name);

// Its words in lower case, with spaces around each: " vec add " from "vecAdd" and "vec_add".
const char *lab_name_words(sl_arena *arena, const char *function_name);
