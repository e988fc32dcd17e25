// The package and the primitives of rtl/, which our modules and users' copies of them include.
#pragma once

#include "tlm/util/arena.h"

// Makes an include folder of them, laid out like rtl/. Our modules are left out, so that a
// tool never takes one of them for a file that the user has forgotten to name.
bool sl_rtl_library_write(sl_arena *arena, const char *folder, sl_error *error);
