#include "lab/cli/outcome.h"

static void print_warning(const sl_warning *warning) {
  lab_say(sl_severity_name(warning->severity), "%s", warning->text);
}

sl_warnings lab_warnings = {.on_new = print_warning};
sl_output_rules lab_output_rules;

json_t *lab_json_warnings(const sl_warnings *warnings) {
  json_t *list = json_array();
  for (size_t i = 0; i < warnings->count; i++)
    json_array_append_new(list, lab_json_text(warnings->items[i].text));
  return list;
}

const char *lab_joined_warnings(const sl_warnings *warnings) {
  const char *field = "";
  for (size_t i = 0; i < warnings->count; i++)
    field = lab_joined(field, " | ", warnings->items[i].text);
  return field;
}

static bool take_force(void *target, const char *value, sl_error *error) {
  (void)target, (void)value, (void)error;
  return lab_output_rules.force = true;
}

const lab_option lab_force_options[] = {
    {"--force", NULL, "replace files that you have written or edited", take_force, 0},
    {0},
};

bool lab_output_check(const char *name, const sl_file_kind *kind, sl_error *error) {
  return sl_output_check(&(sl_output){name, kind, false}, &lab_output_rules, error);
}

bool lab_output_open(sl_output_file *file, const char *name, const sl_file_kind *kind,
                     sl_error *error) {
  return sl_output_open(file, &(sl_output){name, kind, false}, &lab_output_rules, error);
}
