// The command line's side of running Verilog: what modules print, and their files as inputs.
#pragma once

#include "bridges/api/rtl_settings.h"
#include "lab/cli/arguments.h"
#include "models/gpu/config/config.h"

// For a command that is about one block. The target is a zeroed sl_role_settings.
extern const lab_option lab_module_options[];

// The module that those options describe; its list of files is empty for ours. People spell
// the options BLOCK=VALUE as in `run`, so this takes that off if BLOCK is one of the `roles`.
bool lab_rtl_source_of(sl_role_settings *role, unsigned roles, sl_rtl_source *source,
                       sl_error *error);

// Sends what a module prints to standard error and its warnings to lab_warnings, and notes its
// files as inputs.
extern const sl_rtl_options lab_rtl_reporting;

// sl_module_files for all the user's modules, at the sizes of that GPU. It notes them as inputs.
bool lab_rtl_files(const sl_rtl_settings *options, const sl_config *config, sl_words *files,
                   sl_error *error);
