// A Verilog module with the ports of one of the blocks, and instances of it as sl_blocks.
//
// The sizes that the presets use are built in. Any other size, and any user's module, is verilated
// and compiled on first use, and kept in a cache. That takes `verilator_bin` and a C++ compiler
// ($CXX, or `c++`) on the PATH. A module is native code, and runs with the user's rights.
#pragma once

#include "bridges/verilator/shim/shim.h"
#include "models/blocks/descriptor.h"
#include "tlm/util/warnings.h"
#include "tlm/util/words.h"

// A user's module. It needs the parameters that the block's own module has.
typedef struct sl_rtl_source {
  // Verilog, C or C++ for DPI, and file lists. Each list ends with NULL; only this one is required.
  const char *const *files;
  const char *const *include_folders;
  const char *const *parameters; // each NAME=VALUE
  const char *top;               // NULL if only one module can be the top
  const char *const *defines;    // each NAME or NAME=VALUE
  const char *const *verilator_arguments;
  const char *const *library_files; // whose modules count only if they are instantiated
  const bool *is_list; // for each of `files`: it is a file list, whatever its suffix; or NULL
} sl_rtl_source;

typedef struct sl_rtl_options {
  // NULL for $SECTORLAB_CACHE, or else $XDG_CACHE_HOME/sectorlab, or else ~/.cache/sectorlab.
  const char *cache_folder;
  // If set, this gets a line when a build starts, and what modules print.
  // The text brings its own newlines.
  void (*print)(void *context, const char *text);
  void *print_context;
  sl_warnings *warnings; // if set, each load adds Verilator's warnings, even from the cache
  // If set, each load of a user's module calls this for the files that sl_module_files lists.
  void (*note_file)(void *context, const char *path);
  void *note_file_context;
  // If set, this is asked every few thousand turns while one call stays in a module's loops;
  // `first` if it is the first time in that call. False stops the module, with the error that it
  // has set.
  bool (*watchdog)(void *context, bool first, sl_error *error);
  void *watchdog_context;
  // Builds the module so that its instances list their signals. That makes them slower.
  bool shows_signals;
} sl_rtl_options;

// A loaded module. It stays loaded until the process ends, since unloading one is not safe.
typedef struct sl_shim sl_module;

// The module of that shape: the user's, or ours if `source` is NULL. NULL on failure.
const sl_module *sl_module_load(const sl_block_shape *shape, const sl_rtl_source *source,
                                const sl_rtl_options *options, sl_error *error);

// Adds each file that a user's module depends on, once: its lists and sources, what they include,
// the modules that Verilator found by name, DPI sources and their headers, and the data files that
// it reads when it starts. This loads the module, so it needs a shape at which the module builds.
bool sl_module_files(const sl_block_shape *shape, const sl_rtl_source *source,
                     const sl_rtl_options *options, sl_words *files, sl_error *error);

// An instance of a module that was loaded for the site's shape, or NULL if there is no memory.
// $fatal, $error, $stop, $finish, a failed assertion and logic that oscillates each make it fail,
// then and from then on, with SL_CHECK_FAILED.
sl_block *sl_module_instance(const sl_module *module, const sl_block_site *site,
                             const sl_rtl_options *options);

// The values that an instance gives to its power-on state and to each X.
typedef struct sl_power_on {
  unsigned pattern;       // 0: zeros; 1: ones; 2n: random; 2n + 1: the complement of that
  uint32_t sites;         // only so many get the pattern, and the others zeros
  const char *last_cause; // is set to that of the last site that does
} sl_power_on;

// An instance with other values than zeros, which leaves no trace and ignores its assertions.
// `power_on` must outlive it.
sl_block *sl_module_shadow(const sl_module *module, const sl_block_site *site,
                           const sl_rtl_options *options, sl_power_on *power_on);

// The signals inside a block that sl_module_instance has made, and their number. They last as long
// as the block.
size_t sl_module_signals(sl_block *block, const sl_shim_signal **signals);
