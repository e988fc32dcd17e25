// sectorlab studies: the built-in studies, or the text of one.
#include "lab/cli/builtins.h"
#include "lab/commands/commands.h"
#include "lab/commands/judge/study.h"

static bool describe(lab_table *table, const sl_embedded *file, sl_error *error) {
  sl_text text;
  sl_arena arena = {0};
  lab_section head;
  bool ok = sl_text_from_memory(&text, file->file_name, file->bytes, file->size, error) &&
            lab_sections_read(&head, &text, &arena, error);
  const lab_entry *about = ok ? lab_section_find(&head, "about") : NULL;
  if (about)
    LAB_ROW(table, {NULL, "", LAB_TEXT(file->name)}, {NULL, "", LAB_TEXT(about->value)});
  sl_arena_free(&arena);
  sl_text_close(&text);
  return ok;
}

static bool studies(lab_arguments *arguments, sl_error *error) {
  return lab_show_builtins(arguments, lab_builtin_studies, "study", describe, error);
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
