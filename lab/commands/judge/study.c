// Opens a study, and reads its sections in turn.
#include "lab/commands/judge/reader.h"

#include <string.h>
#include <unistd.h>

static bool open_text(lab_study *study, sl_error *error) {
  const sl_embedded *built_in = sl_embedded_find(lab_builtin_studies, study->name);
  if (built_in)
    return sl_text_from_memory(&study->text, built_in->file_name, built_in->bytes, built_in->size,
                               error);
  if (!strpbrk(study->name, "/.") && access(study->name, F_OK) != 0) {
    sl_error_set_at(error, study->name, 0, "no such file; the built-in studies are");
    for (built_in = lab_builtin_studies; built_in->name; built_in++)
      sl_error_append(error, " %s", built_in->name);
    return false;
  }
  const char *slash = strrchr(study->name, '/');
  if (slash)
    study->folder =
        sl_arena_format(&study->arena, "%.*s", (int)(slash + 1 - study->name), study->name);
  return sl_text_open(&study->text, study->name, error);
}

static bool allocate(lab_study *study, sl_error *error) {
  study->hypotheses = sl_arena_alloc(&study->arena, LAB_MAX_HYPOTHESES, sizeof(lab_hypothesis));
  study->observations =
      sl_arena_alloc(&study->arena, LAB_MAX_OBSERVATIONS, sizeof(lab_observation));
  return !study->arena.failed || sl_fail_memory(error);
}

// The head is checked even if no evidence uses it.
static bool read_head(lab_study *study, sl_error *error) {
  const lab_entry *about = lab_section_find(&study->head, "about");
  const lab_entry *metric = lab_section_find(&study->head, "metric");
  study->about = about ? about->value : "";
  if (metric && !strchr(metric->value, ',') &&
      !lab_quantity_parse(&(lab_quantity){0}, metric->value, error))
    return lab_study_blame(study, metric->line, error);
  return lab_study_check_keys(study, &study->head, error) &&
         lab_setup_read(study, &study->head, &(lab_setup){0}, error);
}

bool lab_study_open(lab_study *study, const char *name, bool partial, sl_error *error) {
  *study = (lab_study){.name = name, .folder = "", .partial = partial};
  if (!open_text(study, error) ||
      !lab_sections_read(&study->head, &study->text, &study->arena, error) ||
      !allocate(study, error) || !read_head(study, error))
    return false;
  for (const lab_section *section = study->head.next; section; section = section->next)
    if (!lab_study_check_keys(study, section, error) ||
        !(section->kind == LAB_HYPOTHESIS ? lab_hypotheses_read(study, section, error)
                                          : lab_evidence_read(study, section, error)))
      return false;
  if (!study->hypothesis_count)
    return sl_fail_at(error, study->text.name, sl_max(study->text.line, 1),
                      "the study has no [hypothesis NAME]; `sectorlab studies` has examples");
  return !study->arena.failed || sl_fail_memory(error);
}

void lab_study_close(lab_study *study) {
  lab_snapshot_free(&study->snapshot);
  sl_text_close(&study->text);
  sl_arena_free(&study->arena);
}
