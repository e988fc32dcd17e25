// What `kernels` and `studies` share: a list of the built-in files, or the text of one.
#pragma once

#include "lab/cli/output.h"
#include "tlm/util/text.h"

// Runs such a command. `noun` is what a file is called, and `describe` adds its rows to the list.
bool lab_show_builtins(lab_arguments *arguments, const sl_embedded *files, const char *noun,
                       bool (*describe)(lab_table *, const sl_embedded *, sl_error *),
                       sl_error *error);
