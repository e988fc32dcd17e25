// The options that put RTL in a block's place: --cosim and --rtl.
#pragma once

#include "bridges/verilator/cosim.h"
#include "lab/cli/arguments.h"
#include "models/gpu/config/config.h"

enum { LAB_MAX_RTL_WORDS = 32 };

// What the options say about one role. The lists end with NULL.
typedef struct lab_rtl_role {
  bool has_mode;
  bool is_any_hash; // its files were given as `hash`, not for this one map
  sl_cosim_mode mode;
  const char *files[LAB_MAX_RTL_WORDS + 1];
  const char *include_folders[LAB_MAX_RTL_WORDS + 1];
  const char *parameters[LAB_MAX_RTL_WORDS + 1];
  const char *top;
} lab_rtl_role;

// What happens when a module fails.
typedef struct lab_failure_options {
  const char *stem;       // of the files that it leaves; "none" for none, NULL for the default
  double timeout_seconds; // 0 for the default
  // The command sets these.
  bool shows_internals;   // in its waveform
  bool any_hash_settings; // a hash must work with all, so shrinking may change them
} lab_failure_options;

typedef struct lab_rtl_options {
  lab_failure_options failure; // first, so that both tables of options can take it
  bool has_mode;
  sl_cosim_mode mode; // of all three blocks, unless a role has its own
  lab_rtl_role roles[SL_ROLES];
} lab_rtl_options;

// Their target is a zeroed lab_rtl_options.
extern const lab_option lab_cosim_options[];

// For a command that is about one block. The target of the first is a zeroed lab_rtl_role, and that
// of the second a zeroed lab_failure_options.
extern const lab_option lab_module_options[], lab_rtl_failure_options[];

// The `take` function of --rtl-timeout, whose target is, or starts with, a lab_failure_options.
bool lab_take_rtl_timeout(void *target, const char *value, sl_error *error);

// Adds a word to a list that ends with NULL and has room for `most` words.
bool lab_add_word(const char **list, size_t most, const char *word, sl_error *error);

// The module that the options describe; its list of files is empty for ours. `block` is for the
// message, and is empty if the options name no block.
bool lab_rtl_source_of(const lab_rtl_role *role, const char *block, sl_rtl_source *source,
                       sl_error *error);

// The `print` of sl_rtl_options that writes to standard error.
void lab_print_for_rtl(void *context, const char *text);

// Options with that `print`, by which a module's warnings go to lab_warnings and its files are
// noted as inputs.
extern const sl_rtl_options lab_rtl_reporting;

// The roles that a BLOCK names, as a mask; 0 on failure.
unsigned lab_roles_named(const char *block, sl_error *error);

// Tells the user where --rtl overrides --cosim c. Call it once, after parsing.
void lab_rtl_note_overrides(const lab_rtl_options *options);

// Fills in the config's roles, which then point into `sources` and `options`.
bool lab_rtl_resolve(const lab_rtl_options *options, sl_rtl_source sources[SL_ROLES],
                     sl_cosim_config *config, sl_error *error);

// sl_module_files for all the user's modules, at the sizes of that GPU. It notes them as inputs.
bool lab_rtl_files(const lab_rtl_options *options, const sl_config *config, sl_words *files,
                   sl_error *error);
