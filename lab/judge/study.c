// Opens a study, and knows which keys belong where.
#include "lab/judge/reader.h"

#include <string.h>
#include <unistd.h>

enum { HEAD = 1 << LAB_HEAD, HYPOTHESIS = 1 << LAB_HYPOTHESIS, EVIDENCE = 1 << LAB_EVIDENCE };

// One that ends with a dot is followed by a block.
static const struct {
  const char *key;
  unsigned kinds;
} keys[] = {
    {"format", HEAD},
    {"about", HEAD | HYPOTHESIS | EVIDENCE},
    {"gpu", HEAD | EVIDENCE},
    {"config", HEAD | EVIDENCE},
    {"cache_control", HEAD | EVIDENCE},
    {"metric", HEAD | EVIDENCE},
    {"source", HEAD | EVIDENCE},
    {"run", EVIDENCE},
    {"launch", EVIDENCE},
    {"range", EVIDENCE},
    {"tolerance", EVIDENCE},
    {"ncu", EVIDENCE},
    {"decimal", EVIDENCE},
    {"alias", EVIDENCE},
    {"rtl.", HYPOTHESIS},
    {"rtl_top.", HYPOTHESIS},
    {"rtl_include.", HYPOTHESIS},
    {"rtl_param.", HYPOTHESIS},
};

// The kinds of section that may have the key; 0 if it is not one of the study's own.
static unsigned kinds_with(const char *key) {
  for (size_t i = 0; i < SL_COUNT(keys); i++) {
    size_t length = strlen(keys[i].key);
    if (!strncmp(key, keys[i].key, length) && (!key[length] || key[length - 1] == '.'))
      return keys[i].kinds;
  }
  return 0;
}

bool lab_key_is_setting(const char *key) {
  return !kinds_with(key);
}

static bool fail_unknown_key(const char *key, lab_section_kind kind, sl_error *error) {
  sl_suggestion suggestion = {.word = key};
  sl_error_set(error, SL_BAD_INPUT, "unknown key '%.60s'; expected", key);
  for (size_t i = 0; i < SL_COUNT(keys); i++) {
    if (!(keys[i].kinds >> kind & 1))
      continue;
    bool takes_block = strchr(keys[i].key, '.');
    sl_error_append(error, " %s%s,", keys[i].key, takes_block ? "BLOCK" : "");
    if (!takes_block)
      sl_suggestion_offer(&suggestion, keys[i].key);
  }
  sl_error_append(error, " or a setting such as merge.entries");
  if (suggestion.best)
    sl_error_set(error, SL_BAD_INPUT, "unknown key '%.60s'; did you mean %s?", key,
                 suggestion.best);
  return false;
}

static bool check_key(const char *key, lab_section_kind kind, sl_error *error) {
  unsigned kinds = kinds_with(key);
  if (!kinds && !strchr(key, '.'))
    return fail_unknown_key(key, kind, error);
  if (!kinds)
    return sl_param_find(sl_config_keys, key, error);
  return (kinds >> kind & 1) ||
         sl_fail(error, SL_BAD_INPUT, "%.60s belongs %s", key,
                 kinds == HEAD         ? "before the first section"
                 : kinds == HYPOTHESIS ? "in a [hypothesis NAME]"
                 : kinds == EVIDENCE   ? "in an [evidence NAME]"
                                       : "in an [evidence NAME], or before the first section");
}

bool lab_study_check_keys(const lab_study *study, const lab_section *section, sl_error *error) {
  for (const lab_entry *entry = section->entries; entry; entry = entry->next)
    if (!check_key(entry->key, section->kind, error))
      return lab_study_blame(study, entry->line, error);
  return true;
}

const char *lab_study_path(lab_study *study, const char *path) {
  size_t length = strlen(path);
  if (length > 2 && strchr("\"'", *path) && path[length - 1] == *path)
    path = sl_arena_format(&study->arena, "%.*s", (int)length - 2, path + 1);
  if (*path != '/')
    path = sl_arena_format(&study->arena, "%s%s",
                           *study->folder || *path != '-' ? study->folder : "./", path);
  for (size_t i = 0; i < study->input_count; i++)
    if (!strcmp(study->inputs[i], path))
      return study->inputs[i];
  return study->inputs[study->input_count++] = path;
}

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

static bool make_room(lab_study *study, sl_error *error) {
  size_t entries = 0;
  for (const lab_section *section = &study->head; section; section = section->next)
    for (const lab_entry *entry = section->entries; entry; entry = entry->next)
      entries++;
  study->inputs = sl_arena_take(&study->arena, entries, sizeof *study->inputs);
  study->hypotheses = sl_arena_take(&study->arena, LAB_MAX_HYPOTHESES, sizeof(lab_hypothesis));
  study->observations = sl_arena_take(&study->arena, LAB_MAX_OBSERVATIONS, sizeof(lab_observation));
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

bool lab_study_open(lab_study *study, const char *name, sl_error *error) {
  *study = (lab_study){.name = name, .folder = ""};
  if (!open_text(study, error) ||
      !lab_sections_read(&study->head, &study->text, &study->arena, error) ||
      !make_room(study, error) || !read_head(study, error))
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
  sl_text_close(&study->text);
  sl_arena_free(&study->arena);
}
