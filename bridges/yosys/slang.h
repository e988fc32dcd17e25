// read_slang, Yosys's front end for the whole of SystemVerilog.
#pragma once

#include "bridges/yosys/workspace.h"

// Sets `*command` to read_slang with its options, or to NULL if this Yosys has none. The files and
// the include folders are to follow, and the top is the harness.
bool sl_slang_find(const sl_workspace *workspace, const char **command, sl_error *error);

// After a run of that command: its errors, a line each, or "". `harness` is the alias of that file.
// A port of the wrong width there counts as an error, and so does an unknown parameter.
const char *sl_slang_errors(const sl_workspace *workspace, const char *harness);
