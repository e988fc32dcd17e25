#include "lab/cli/rtl_options.h"

#include "lab/cli/outcome.h"
#include "lab/cli/output.h"

#include <ctype.h>

static bool take_own_file(void *role, const char *value, sl_error *error) {
  return sl_role_add_file(role, value, false, error);
}

static bool take_own_list(void *role, const char *value, sl_error *error) {
  return sl_role_add_file(role, value, true, error);
}

static bool take_own_word(void *list, const char *value, sl_error *error) {
  return sl_add_word(list, SL_MAX_RTL_WORDS, value, error);
}

const lab_option lab_module_options[] = {
    {"--rtl", "FILE", "use your own Verilog; repeat it for more files", take_own_file, 0},
    {"--rtl-filelist", "FILE", "take its files from a list, as a simulator's -f does",
     take_own_list, 0},
    {"--rtl-top", "NAME", "its top module", NULL, offsetof(sl_role_settings, top)},
    {"--rtl-include", "FOLDER", "a folder for its `include files", take_own_word,
     offsetof(sl_role_settings, include_folders)},
    {"--rtl-param", "NAME=VALUE", "one of its parameters", take_own_word,
     offsetof(sl_role_settings, parameters)},
    {"--rtl-define", "NAME[=VALUE]", "one of its macros", take_own_word,
     offsetof(sl_role_settings, defines)},
    {"--verilator-arg", "ARG", "a further argument for Verilator", take_own_word,
     offsetof(sl_role_settings, verilator_arguments)},
    {0},
};

// Takes BLOCK= off a value. A parameter or a macro may itself have the name of a block.
static bool drop_block_name(const char **value, bool is_pair, unsigned roles, sl_error *error) {
  char block[32];
  sl_error ignored;
  const char *rest = *value ? sl_split_pair(*value, block, sizeof block, &ignored) : NULL;
  unsigned named = rest ? sl_roles_named(block, &ignored) : 0;
  if (!named || (is_pair && !isalpha((unsigned char)*rest) && *rest != '_'))
    return true;
  *value = rest;
  return named & roles ||
         sl_fail(error, SL_BAD_INPUT, "this command does not use the block %s; leave out '%s='",
                 block, block);
}

bool lab_rtl_source_of(sl_role_settings *role, unsigned roles, sl_rtl_source *source,
                       sl_error *error) {
  const char **lists[] = {role->files, role->include_folders, role->verilator_arguments,
                          role->parameters, role->defines};
  for (size_t i = 0; i < SL_COUNT(lists); i++)
    for (const char **value = lists[i]; *value; value++)
      if (!drop_block_name(value, lists[i] == role->parameters || lists[i] == role->defines, roles,
                           error))
        return false;
  return drop_block_name(&role->top, false, roles, error) &&
         sl_rtl_source_of(role, "", &lab_rtl_reporting, source, error);
}

static void print_for_rtl(void *context, const char *text) {
  (void)context;
  lab_clear_status();
  fputs(text, stderr);
}

static void note_file(void *context, const char *path) {
  (void)context;
  lab_note_input(path);
}

const sl_rtl_options lab_rtl_reporting = {
    .print = print_for_rtl, .warnings = &lab_warnings, .note_file = note_file};

bool lab_rtl_files(const sl_rtl_settings *options, const sl_config *config, sl_words *files,
                   sl_error *error) {
  sl_rtl_source sources[SL_ROLES];
  sl_cosim_config cosim = {.rtl = lab_rtl_reporting};
  if (!sl_rtl_resolve(options, sources, &cosim, error))
    return false;
  cosim.rtl.warnings = NULL; // they belong to the runs, whose sizes may be others
  for (sl_block_role role = 0; role < SL_ROLES; role++) {
    sl_block_placement placement;
    if (cosim.roles[role].source &&
        !(sl_block_place(&placement, role, config, files->arena, error) &&
          sl_module_files(&placement.site.shape, &sources[role], &cosim.rtl, files, error)))
      return false;
  }
  for (size_t i = 0; i < files->count; i++)
    lab_note_input(files->items[i]);
  return true;
}
