// From what a user names to a config or a workload, for both the command and the public API.
#pragma once

#include "bridges/accelsim/config.h"
#include "models/workload/language/kernel.h"
#include "models/workload/selection.h"

// Reads a config of ours or a gpgpusim.config. `notes` starts as zeros.
bool sl_config_from_file(sl_config *config, sl_gpgpusim_notes *notes, const char *path,
                         sl_error *error);

// Whether the input is a kernel file or the name of a built-in one, and not a trace.
bool sl_input_is_kernel(const char *input);

// A built-in name wins over a file of that name, which ./NAME reaches. With `partial`, a trace that
// is cut gives what it has, and a warning.
sl_workload *sl_input_open(const char *input, const sl_define *defines, size_t count, bool partial,
                           sl_error *error);

// Takes over a workload that was opened from `input`, and returns one with only the selected
// launches, or NULL. See sl_select_launches.
sl_workload *sl_input_select(sl_workload *workload, const char *input,
                             const sl_selection *selection, sl_error *error);

typedef bool sl_file_visitor(void *context, const char *path, sl_error *error);

// Visits every file that the input depends on: none for a built-in kernel, a kernel file, or a
// trace's list and then each of its kernel files. Fails only if `visit` does. What is missing or
// damaged is passed over, for the run to report when it comes to it.
bool sl_input_visit_files(const char *input, sl_file_visitor *visit, void *context,
                          sl_error *error);
