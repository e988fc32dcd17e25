// sectorlab studies: the built-in studies, or the text of one.
#include "lab/commands/commands.h"
#include "lab/commands/judge/study.h"

static bool describe(const sl_embedded *file, sl_error *error) {
  sl_text text;
  sl_arena arena = {0};
  lab_section head;
  bool ok = sl_text_from_memory(&text, file->file_name, file->bytes, file->size, error) &&
            lab_sections_read(&head, &text, &arena, error);
  const lab_entry *about = ok ? lab_section_find(&head, "about") : NULL;
  if (about)
    printf("%-14s %s\n", file->name, about->value);
  sl_arena_free(&arena);
  sl_text_close(&text);
  return ok;
}

static bool studies(lab_arguments *arguments, sl_error *error) {
  if (!lab_parse_arguments(arguments, (const lab_option_group[]){{0}}, error))
    return false;
  if (!arguments->operand_count) {
    for (const sl_embedded *file = lab_builtin_studies; file->name; file++)
      if (!describe(file, error))
        return false;
    return true;
  }
  const sl_embedded *file = sl_embedded_find(lab_builtin_studies, arguments->words[0]);
  if (!file)
    return sl_fail(error, SL_BAD_INPUT,
                   "no built-in study is called '%s'; `sectorlab studies` lists them",
                   arguments->words[0]);
  fputs(file->bytes, stdout);
  return true;
}

const lab_command lab_studies_command = {
    .name = "studies",
    .summary = "list the built-in studies, or print one to start your own from",
    .operands = "[NAME]",
    .max_operands = 1,
    .details = "Example:\n"
               "  sectorlab studies store-merging > mine.study\n",
    .main = studies,
};
