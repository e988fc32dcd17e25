#include "lab/cli/builtins.h"

bool lab_show_builtins(lab_arguments *arguments, const sl_embedded *files, const char *noun,
                       bool (*describe)(lab_table *, const sl_embedded *, sl_error *),
                       sl_error *error) {
  if (!lab_parse_arguments(arguments, (const lab_option_group[]){{0}}, error))
    return false;
  if (!arguments->operand_count) {
    lab_table table = {.omits_headings = true};
    while (files->name && describe(&table, files, error))
      files++;
    lab_table_end(&table);
    return !files->name;
  }
  const sl_embedded *file = sl_embedded_find(files, arguments->words[0]);
  if (!file)
    return sl_fail(error, SL_BAD_INPUT, "no built-in %s is called '%s'; `sectorlab %s` lists them",
                   noun, arguments->words[0], arguments->command->name);
  fputs(file->bytes, stdout);
  return true;
}
