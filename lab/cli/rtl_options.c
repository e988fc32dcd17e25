#include "lab/cli/rtl_options.h"

#include "lab/cli/outcome.h"
#include "lab/cli/output.h"

static bool take_own_file(void *role, const char *value, sl_error *error) {
  return sl_add_word(((sl_role_settings *)role)->files, SL_MAX_RTL_WORDS, value, error);
}

static bool take_own_include(void *role, const char *value, sl_error *error) {
  return sl_add_word(((sl_role_settings *)role)->include_folders, SL_MAX_RTL_WORDS, value, error);
}

static bool take_own_parameter(void *role, const char *value, sl_error *error) {
  return sl_add_word(((sl_role_settings *)role)->parameters, SL_MAX_RTL_WORDS, value, error);
}

const lab_option lab_module_options[] = {
    {"--rtl", "FILE", "use your own Verilog; repeat it for more files", take_own_file, 0},
    {"--rtl-top", "NAME", "its top module", NULL, offsetof(sl_role_settings, top)},
    {"--rtl-include", "FOLDER", "a folder for its `include files", take_own_include, 0},
    {"--rtl-param", "NAME=VALUE", "one of its parameters", take_own_parameter, 0},
    {0},
};

bool lab_rtl_source_of(const sl_role_settings *role, sl_rtl_source *source, sl_error *error) {
  return sl_rtl_source_of(role, "", &lab_rtl_reporting, source, error);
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
