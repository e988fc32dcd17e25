// Which blocks run as Verilog, as the user says it: --cosim, --rtl and their kin, which are also
// keys of the C API.
#pragma once

#include "bridges/verilator/cosim.h"
#include "tlm/util/options.h"

enum { SL_MAX_RTL_FILES = 1024, SL_MAX_RTL_WORDS = 128 }; // in options; a file list has no limit

// What the options say about one role. The lists end with NULL.
typedef struct sl_role_settings {
  bool has_mode;
  bool is_any_hash; // its files were given as `hash`, not for this one map
  sl_cosim_mode mode;
  const char *files[SL_MAX_RTL_FILES + 1]; // and file lists, in the order of the options
  bool is_list[SL_MAX_RTL_FILES];
  const char *include_folders[SL_MAX_RTL_WORDS + 1];
  const char *parameters[SL_MAX_RTL_WORDS + 1];
  const char *defines[SL_MAX_RTL_WORDS + 1];
  const char *verilator_arguments[SL_MAX_RTL_WORDS + 1];
  const char *top;
} sl_role_settings;

// What happens when a module fails.
typedef struct sl_failure_options {
  const char *stem;       // of the files that it leaves; "none" for none, NULL for the default
  double timeout_seconds; // 0 for the default
  // The command sets these.
  bool shows_internals;   // in its waveform
  bool any_hash_settings; // a hash must work with all, so shrinking may change them
} sl_failure_options;

typedef struct sl_rtl_settings {
  sl_failure_options failure; // first, so that both tables of options can take it
  bool has_mode;
  sl_cosim_mode mode; // of the roles that are not opt-in, unless one has its own
  sl_role_settings roles[SL_ROLES];
} sl_rtl_settings;

// The target of the first is a zeroed sl_rtl_settings. That of the second, which has only the
// options about a failure, is a zeroed sl_failure_options.
extern const sl_option sl_cosim_options[], sl_rtl_failure_options[];

// The `take` function of --rtl-timeout, whose target is, or starts with, an sl_failure_options.
bool sl_take_rtl_timeout(void *target, const char *value, sl_error *error);

// Adds a word to a list that ends with NULL and has room for `max` words.
bool sl_add_word(const char **list, size_t max, const char *word, sl_error *error);

// Adds a source, or a file list. One with a suffix such as .f counts as a list anyway.
bool sl_role_add_file(sl_role_settings *role, const char *path, bool is_list, sl_error *error);

// The roles that a BLOCK names, as a mask; 0 on failure.
unsigned sl_roles_named(const char *block, sl_error *error);

// The module that the settings describe; its list of files is empty for ours. Each file goes to the
// `note_file` of `modules`. `block` is for the message, and is empty if the options name no block.
bool sl_rtl_source_of(const sl_role_settings *role, const char *block,
                      const sl_rtl_options *modules, sl_rtl_source *source, sl_error *error);

// Adds a note wherever --rtl overrides --cosim c.
void sl_rtl_note_overrides(const sl_rtl_settings *settings, sl_warnings *warnings);

// Fills in the roles of a config whose `rtl` is set. They then point into `sources` and `settings`.
bool sl_rtl_resolve(const sl_rtl_settings *settings, sl_rtl_source sources[SL_ROLES],
                    sl_cosim_config *config, sl_error *error);
