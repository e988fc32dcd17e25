#include "bridges/api/rtl_settings.h"

#include "bridges/verilator/inputs.h"
#include "tlm/util/text.h"

#include <string.h>

unsigned sl_roles_named(const char *block, sl_error *error) {
  const char *names[SL_ROLES + SL_BLOCK_KINDS + 1] = {0};
  unsigned roles[SL_COUNT(names)] = {0}, count = 0, index = 0;
  for (; count < SL_ROLES; count++) {
    names[count] = sl_block_role_name((sl_block_role)count);
    roles[count] = 1U << count;
  }
  for (sl_block_kind kind = 0; kind < SL_BLOCK_KINDS; kind++) {
    if (!sl_has_several_roles(kind))
      continue;
    names[count] = sl_block_word(kind);
    roles[count++] = sl_main_roles(kind);
  }
  return sl_take_choice(block, names, &index, error) ? roles[index] : 0;
}

// Splits BLOCK=VALUE.
static unsigned split_block(const char *pair, const char **value, sl_error *error) {
  char block[32];
  *value = sl_split_pair(pair, block, sizeof block, error);
  return *value ? sl_roles_named(block, error) : 0;
}

static bool take_cosim(void *target, const char *value, sl_error *error) {
  sl_rtl_settings *settings = target;
  unsigned roles = 0, mode = 0;
  if (strchr(value, '=') && !(roles = split_block(value, &value, error)))
    return false;
  if (!sl_take_choice(value, (const char *const[]){"c", "rtl", "lockstep", NULL}, &mode, error))
    return false;
  if (!roles) {
    settings->has_mode = true;
    settings->mode = (sl_cosim_mode)mode;
  }
  for (; roles; roles &= roles - 1) {
    settings->roles[sl_lowest_bit(roles)].has_mode = true;
    settings->roles[sl_lowest_bit(roles)].mode = (sl_cosim_mode)mode;
  }
  return true;
}

bool sl_add_word(const char **list, size_t max, const char *word, sl_error *error) {
  size_t used = 0;
  while (list[used])
    used++;
  if (used == max)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %zu for one block", max);
  list[used] = word;
  return true;
}

// Adds the value to a list, at `offset` in each role that the pair names.
static bool add_word(sl_rtl_settings *settings, size_t offset, const char *pair, sl_error *error) {
  const char *value = NULL;
  unsigned roles = split_block(pair, &value, error);
  for (unsigned left = roles; left; left &= left - 1) {
    const char **list = (void *)((char *)&settings->roles[sl_lowest_bit(left)] + offset);
    if (!sl_add_word(list, SL_MAX_RTL_WORDS, value, error))
      return false;
  }
  return roles;
}

bool sl_role_add_file(sl_role_settings *role, const char *path, bool is_list, sl_error *error) {
  size_t used = 0;
  while (role->files[used])
    used++;
  if (used == SL_MAX_RTL_FILES)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d for one block; a file list has none",
                   SL_MAX_RTL_FILES);
  role->files[used] = path;
  role->is_list[used] = is_list;
  return true;
}

static bool add_file(sl_rtl_settings *settings, const char *pair, bool is_list, sl_error *error) {
  const char *file = NULL;
  unsigned roles = split_block(pair, &file, error);
  if (!roles || !*file)
    return roles && sl_fail(error, SL_BAD_INPUT, "'%s' names no file", pair);
  for (unsigned left = roles; left; left &= left - 1) {
    sl_role_settings *role = &settings->roles[sl_lowest_bit(left)];
    role->is_any_hash = sl_popcount(roles) > 1;
    if (!sl_role_add_file(role, file, is_list, error))
      return false;
  }
  return true;
}

static bool take_file(void *target, const char *value, sl_error *error) {
  return add_file(target, value, false, error);
}

static bool take_list(void *target, const char *value, sl_error *error) {
  return add_file(target, value, true, error);
}

static bool take_define(void *target, const char *value, sl_error *error) {
  return add_word(target, offsetof(sl_role_settings, defines), value, error);
}

static bool take_argument(void *target, const char *value, sl_error *error) {
  return add_word(target, offsetof(sl_role_settings, verilator_arguments), value, error);
}

static bool take_include(void *target, const char *value, sl_error *error) {
  return add_word(target, offsetof(sl_role_settings, include_folders), value, error);
}

static bool take_parameter(void *target, const char *value, sl_error *error) {
  return add_word(target, offsetof(sl_role_settings, parameters), value, error);
}

static bool take_top(void *target, const char *value, sl_error *error) {
  unsigned roles = split_block(value, &value, error);
  for (unsigned left = roles; left; left &= left - 1)
    ((sl_rtl_settings *)target)->roles[sl_lowest_bit(left)].top = value;
  return roles;
}

bool sl_take_rtl_timeout(void *target, const char *value, sl_error *error) {
  double *seconds = &((sl_failure_options *)target)->timeout_seconds;
  return (sl_parse_decimal(value, seconds) && *seconds > 0) ||
         sl_fail(error, SL_BAD_INPUT, "'%.100s' is not a number of seconds above 0", value);
}

#define FAILURE_OPTIONS                                                                            \
  {"--rtl-timeout", "SECONDS", "when a loop in a module counts as endless (default: 2)",           \
   sl_take_rtl_timeout, 0},                                                                        \
  {                                                                                                \
    "--failure-files", "STEM", "where a failure's .replay and .fst go (BLOCK-failure), or none",   \
        NULL, offsetof(sl_failure_options, stem)                                                   \
  }

const sl_option sl_rtl_failure_options[] = {FAILURE_OPTIONS, {0}};

const sl_option sl_cosim_options[] = {
    {"--cosim", "[BLOCK=]MODE",
     "c (default), rtl or lockstep; for merge, arbiter and hash, or BLOCK", take_cosim, 0},
    {"--rtl", "BLOCK=FILE", "use your own Verilog; repeat it for more files", take_file, 0},
    {"--rtl-filelist", "BLOCK=FILE", "take its files from a list, as a simulator's -f does",
     take_list, 0},
    {"--rtl-top", "BLOCK=NAME", "its top module", take_top, 0},
    {"--rtl-include", "BLOCK=FOLDER", "a folder for its `include files", take_include, 0},
    {"--rtl-param", "BLOCK=NAME=VALUE", "one of its parameters", take_parameter, 0},
    {"--rtl-define", "BLOCK=NAME[=VALUE]", "one of its macros", take_define, 0},
    {"--verilator-arg", "BLOCK=ARG", "a further argument for Verilator", take_argument, 0},
    FAILURE_OPTIONS,
    {0},
};

bool sl_rtl_source_of(const sl_role_settings *role, const char *block,
                      const sl_rtl_options *modules, sl_rtl_source *source, sl_error *error) {
  *source = (sl_rtl_source){.files = role->files,
                            .include_folders = role->include_folders,
                            .parameters = role->parameters,
                            .top = role->top,
                            .defines = role->defines,
                            .verilator_arguments = role->verilator_arguments,
                            .is_list = role->is_list};
  for (const char *const *file = role->files; modules->note_file && *file; file++)
    modules->note_file(modules->note_file_context, *file);
  bool has_details = role->top || role->include_folders[0] || role->parameters[0] ||
                     role->defines[0] || role->verilator_arguments[0];
  return role->files[0] || !has_details ||
         sl_fail(error, SL_BAD_INPUT,
                 "--rtl-top, --rtl-include, --rtl-param, --rtl-define and --verilator-arg need "
                 "--rtl %s%sFILE or --rtl-filelist",
                 block, *block ? "=" : "");
}

void sl_rtl_note_overrides(const sl_rtl_settings *settings, sl_warnings *warnings) {
  for (unsigned number = 0; number < SL_ROLES; number++) {
    const sl_role_settings *role = &settings->roles[number];
    bool asks_for_c = role->has_mode ? role->mode == SL_COSIM_C
                                     : settings->has_mode && settings->mode == SL_COSIM_C;
    sl_rtl_source source;
    if (asks_for_c && role->files[0] &&
        sl_rtl_source_of(role, "", &(sl_rtl_options){0}, &source, &(sl_error){0}))
      sl_warn(warnings, SL_NOTE,
              "%s runs as %s in spite of --cosim c; to run it in C, leave out its --rtl",
              sl_block_role_name((sl_block_role)number), sl_rtl_name_of(&source).text);
  }
}

bool sl_rtl_resolve(const sl_rtl_settings *settings, sl_rtl_source sources[SL_ROLES],
                    sl_cosim_config *config, sl_error *error) {
  for (unsigned number = 0; number < SL_ROLES; number++) {
    const sl_role_settings *role = &settings->roles[number];
    bool is_users = role->files[0];
    if (!sl_rtl_source_of(role, sl_block_role_name((sl_block_role)number), &config->rtl,
                          &sources[number], error))
      return false;
    bool follows = is_users || !sl_role_descriptor_of((sl_block_role)number)->is_opt_in;
    sl_cosim_mode mode = role->has_mode ? role->mode : follows ? settings->mode : SL_COSIM_C;
    config->roles[number] =
        (sl_cosim_choice){is_users && mode == SL_COSIM_C ? SL_COSIM_RTL : mode,
                          is_users ? &sources[number] : NULL, role->is_any_hash};
  }
  return true;
}
