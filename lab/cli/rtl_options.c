#include "lab/cli/rtl_options.h"

#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "tlm/util/text.h"

#include <string.h>

enum { SET_MAPS = 1 << SL_ROLE_L1_SET | 1 << SL_ROLE_L2_SET };

unsigned lab_roles_named(const char *block, sl_error *error) {
  const char *names[SL_ROLES + 2] = {[SL_ROLES] = "hash"};
  for (unsigned role = 0; role < SL_ROLES; role++)
    names[role] = sl_block_role_name((sl_block_role)role);
  unsigned index = 0;
  if (!lab_take_choice(block, names, &index, error))
    return 0;
  return index == SL_ROLES ? SET_MAPS : 1U << index;
}

// Splits BLOCK=VALUE.
static unsigned split_block(const char *pair, const char **value, sl_error *error) {
  char block[32];
  *value = lab_split_pair(pair, block, sizeof block, error);
  return *value ? lab_roles_named(block, error) : 0;
}

static bool take_cosim(void *target, const char *value, sl_error *error) {
  lab_rtl_options *options = target;
  unsigned roles = 0, mode = 0;
  if (strchr(value, '=') && !(roles = split_block(value, &value, error)))
    return false;
  if (!lab_take_choice(value, (const char *const[]){"c", "rtl", "lockstep", NULL}, &mode, error))
    return false;
  if (!roles) {
    options->has_mode = true;
    options->mode = (sl_cosim_mode)mode;
  }
  for (; roles; roles &= roles - 1) {
    options->roles[sl_lowest_bit(roles)].has_mode = true;
    options->roles[sl_lowest_bit(roles)].mode = (sl_cosim_mode)mode;
  }
  return true;
}

bool lab_add_word(const char **list, size_t most, const char *word, sl_error *error) {
  size_t used = 0;
  while (list[used])
    used++;
  if (used == most)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %zu for one block", most);
  list[used] = word;
  return true;
}

// Adds the value to a list, at `offset` in each role that the pair names.
static bool add_word(lab_rtl_options *options, size_t offset, const char *pair, sl_error *error) {
  const char *value = NULL;
  unsigned roles = split_block(pair, &value, error);
  for (unsigned left = roles; left; left &= left - 1) {
    const char **list = (void *)((char *)&options->roles[sl_lowest_bit(left)] + offset);
    if (!lab_add_word(list, LAB_MAX_RTL_WORDS, value, error))
      return false;
  }
  return roles;
}

static bool take_file(void *target, const char *value, sl_error *error) {
  const char *file = NULL;
  unsigned roles = split_block(value, &file, error);
  if (!roles || !*file)
    return roles && sl_fail(error, SL_BAD_INPUT, "'%s' names no file", value);
  for (unsigned left = roles; left; left &= left - 1)
    ((lab_rtl_options *)target)->roles[sl_lowest_bit(left)].is_any_hash = roles == SET_MAPS;
  return add_word(target, offsetof(lab_rtl_role, files), value, error);
}

static bool take_include(void *target, const char *value, sl_error *error) {
  return add_word(target, offsetof(lab_rtl_role, include_folders), value, error);
}

static bool take_parameter(void *target, const char *value, sl_error *error) {
  return add_word(target, offsetof(lab_rtl_role, parameters), value, error);
}

static bool take_top(void *target, const char *value, sl_error *error) {
  unsigned roles = split_block(value, &value, error);
  for (unsigned left = roles; left; left &= left - 1)
    ((lab_rtl_options *)target)->roles[sl_lowest_bit(left)].top = value;
  return roles;
}

bool lab_take_rtl_timeout(void *target, const char *value, sl_error *error) {
  double *seconds = &((lab_failure_options *)target)->timeout_seconds;
  return (sl_parse_decimal(value, seconds) && *seconds > 0) ||
         sl_fail(error, SL_BAD_INPUT, "'%.100s' is not a number of seconds above 0", value);
}

#define FAILURE_OPTIONS                                                                            \
  {"--rtl-timeout", "SECONDS", "when a loop in a module counts as endless (default: 2)",           \
   lab_take_rtl_timeout, 0},                                                                       \
  {                                                                                                \
    "--failure-files", "STEM", "where a failure's .replay and .fst go (BLOCK-failure), or none",   \
        NULL, offsetof(lab_failure_options, stem)                                                  \
  }

const lab_option lab_rtl_failure_options[] = {FAILURE_OPTIONS, {0}};

const lab_option lab_cosim_options[] = {
    {"--cosim", "[BLOCK=]MODE", "run all three blocks, or one, as c (default), rtl or lockstep",
     take_cosim, 0},
    {"--rtl", "BLOCK=FILE", "use your own Verilog; repeat it for more files", take_file, 0},
    {"--rtl-top", "BLOCK=NAME", "its top module", take_top, 0},
    {"--rtl-include", "BLOCK=FOLDER", "a folder for its `include files", take_include, 0},
    {"--rtl-param", "BLOCK=NAME=VALUE", "one of its parameters", take_parameter, 0},
    FAILURE_OPTIONS,
    {0},
};

static bool take_own_file(void *role, const char *value, sl_error *error) {
  return lab_add_word(((lab_rtl_role *)role)->files, LAB_MAX_RTL_WORDS, value, error);
}

static bool take_own_include(void *role, const char *value, sl_error *error) {
  return lab_add_word(((lab_rtl_role *)role)->include_folders, LAB_MAX_RTL_WORDS, value, error);
}

static bool take_own_parameter(void *role, const char *value, sl_error *error) {
  return lab_add_word(((lab_rtl_role *)role)->parameters, LAB_MAX_RTL_WORDS, value, error);
}

const lab_option lab_module_options[] = {
    {"--rtl", "FILE", "use your own Verilog; repeat it for more files", take_own_file, 0},
    {"--rtl-top", "NAME", "its top module", NULL, offsetof(lab_rtl_role, top)},
    {"--rtl-include", "FOLDER", "a folder for its `include files", take_own_include, 0},
    {"--rtl-param", "NAME=VALUE", "one of its parameters", take_own_parameter, 0},
    {0},
};

bool lab_rtl_source_of(const lab_rtl_role *role, const char *block, sl_rtl_source *source,
                       sl_error *error) {
  *source = (sl_rtl_source){role->files, role->include_folders, role->parameters, role->top};
  for (const char *const *file = role->files; *file; file++)
    lab_note_input(*file);
  return role->files[0] || !(role->top || role->include_folders[0] || role->parameters[0]) ||
         sl_fail(error, SL_BAD_INPUT,
                 "--rtl-top, --rtl-include and --rtl-param need --rtl %s%sFILE", block,
                 *block ? "=" : "");
}

void lab_print_for_rtl(void *context, const char *text) {
  (void)context;
  lab_clear_status();
  fputs(text, stderr);
}

static void note_file(void *context, const char *path) {
  (void)context;
  lab_note_input(path);
}

const sl_rtl_options lab_rtl_reporting = {
    .print = lab_print_for_rtl, .warnings = &lab_warnings, .note_file = note_file};

void lab_rtl_note_overrides(const lab_rtl_options *options) {
  for (unsigned number = 0; number < SL_ROLES; number++) {
    const lab_rtl_role *role = &options->roles[number];
    bool asks_for_c = role->has_mode ? role->mode == SL_COSIM_C
                                     : options->has_mode && options->mode == SL_COSIM_C;
    if (asks_for_c && role->files[0])
      sl_warn(&lab_warnings, SL_NOTE,
              "%s runs as %s in spite of --cosim c; to run it in C, leave out its --rtl",
              sl_block_role_name((sl_block_role)number), role->files[0]);
  }
}

bool lab_rtl_resolve(const lab_rtl_options *options, sl_rtl_source sources[SL_ROLES],
                     sl_cosim_config *config, sl_error *error) {
  config->rtl = lab_rtl_reporting;
  for (unsigned number = 0; number < SL_ROLES; number++) {
    const lab_rtl_role *role = &options->roles[number];
    bool is_users = role->files[0];
    if (!lab_rtl_source_of(role, sl_block_role_name((sl_block_role)number), &sources[number],
                           error))
      return false;
    bool follows = is_users || (number != SL_ROLE_L2_SLICE && number != SL_ROLE_DRAM);
    sl_cosim_mode mode = role->has_mode ? role->mode : follows ? options->mode : SL_COSIM_C;
    config->roles[number] =
        (sl_cosim_choice){is_users && mode == SL_COSIM_C ? SL_COSIM_RTL : mode,
                          is_users ? &sources[number] : NULL, role->is_any_hash};
  }
  return true;
}

bool lab_rtl_files(const lab_rtl_options *options, const sl_config *config, sl_words *files,
                   sl_error *error) {
  sl_rtl_source sources[SL_ROLES];
  sl_cosim_config cosim = {0};
  if (!lab_rtl_resolve(options, sources, &cosim, error))
    return false;
  cosim.rtl.warnings = NULL; // they belong to the runs, whose sizes may be others
  for (sl_block_role role = 0; role < SL_ROLES; role++) {
    sl_block_shape shape = {.kind = sl_block_kind_of(role),
                            .entries = (uint32_t)sl_max(config->merge.entries, 1),
                            .entry_bytes = config->merge.entry_bytes,
                            .requesters = config->sm.count};
    if (cosim.roles[role].source &&
        !sl_module_files(&shape, &sources[role], &cosim.rtl, files, error))
      return false;
  }
  for (size_t i = 0; i < files->count; i++)
    lab_note_input(files->items[i]);
  return true;
}
