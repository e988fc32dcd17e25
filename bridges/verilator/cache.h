// Modules that are built at run time, and the folder that keeps them:
//
//   TOOLS/runtime/         our embedded files, and Verilator's library compiled once
//   TOOLS/REQUEST.inputs   the files that the last build of a request read, one a line
//   TOOLS/CONTENT.so       a module
//
// Each capital word is a hash. TOOLS covers both tools' versions and the embedded files; REQUEST
// the arguments and the contents of the files that they name; CONTENT the request and the contents
// of its inputs. Everything appears by renaming, so any number of processes may share the folder.
// It may be deleted whenever no build is under way, and each build prunes it.
#pragma once

#include "bridges/verilator/module.h"

// As sl_module_load, but never a module that is built in.
const sl_module *sl_cache_load(const sl_block_shape *shape, const sl_rtl_source *source,
                               const sl_rtl_options *options, sl_error *error);
