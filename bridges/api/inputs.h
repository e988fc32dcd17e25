// From what a user names to a config or a workload, for both the command and the public API.
#pragma once

#include "bridges/accelsim/config.h"
#include "models/kernel/kernel.h"

// Reads a config of ours or a gpgpusim.config. `notes` starts as zeros.
bool sl_config_from_file(sl_config *config, sl_gpgpusim_notes *notes, const char *path,
                         sl_error *error);

// Whether the input is a kernel file or the name of a built-in one, and not a trace.
bool sl_input_is_kernel(const char *input);

// A built-in name wins over a file of that name, which ./NAME reaches.
sl_workload *sl_input_open(const char *input, const sl_define *defines, size_t count,
                           sl_error *error);
