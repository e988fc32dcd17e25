// The options that put RTL in a block's place: --cosim and --rtl.
#pragma once

#include "bridges/verilator/cosim.h"
#include "lab/cli/arguments.h"

enum { LAB_MAX_RTL_WORDS = 32 };

// What the options say about one role. The lists end with NULL.
typedef struct lab_rtl_role {
  bool has_mode;
  sl_cosim_mode mode;
  const char *files[LAB_MAX_RTL_WORDS + 1];
  const char *include_folders[LAB_MAX_RTL_WORDS + 1];
  const char *parameters[LAB_MAX_RTL_WORDS + 1];
  const char *top;
} lab_rtl_role;

typedef struct lab_rtl_options {
  sl_cosim_mode mode; // of all three blocks, unless a role has its own
  lab_rtl_role roles[SL_ROLES];
} lab_rtl_options;

// Their target is a zeroed lab_rtl_options.
extern const lab_option lab_cosim_options[];

// The roles that a BLOCK names, as a mask; 0 on failure.
unsigned lab_roles_named(const char *block, sl_error *error);

// Fills in the config's roles, which then point into `sources` and `options`.
bool lab_rtl_resolve(const lab_rtl_options *options, sl_rtl_source sources[SL_ROLES],
                     sl_cosim_config *config, sl_error *error);
