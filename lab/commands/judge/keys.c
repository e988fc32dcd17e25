// Which keys belong in which kind of section.
#include "lab/commands/judge/reader.h"

#include <string.h>

enum { HEAD = 1 << LAB_HEAD, HYPOTHESIS = 1 << LAB_HYPOTHESIS, EVIDENCE = 1 << LAB_EVIDENCE };

// A key that ends with a dot is followed by a block.
static const struct {
  const char *key;
  unsigned kinds;
} keys[] = {
    {"format", HEAD},
    {"about", HEAD | HYPOTHESIS | EVIDENCE},
    {"gpu", HEAD | EVIDENCE},
    {"config", HEAD | EVIDENCE},
    {"gpu_like", HEAD | EVIDENCE},
    {"cache_control", HEAD | EVIDENCE},
    {"metric", HEAD | EVIDENCE},
    {"source", HEAD | EVIDENCE},
    {"run", EVIDENCE},
    {"launch", EVIDENCE},
    {"range", EVIDENCE},
    {"tolerance", EVIDENCE},
    {"ncu", EVIDENCE},
    {"decimal", HEAD | EVIDENCE},
    {"alias", EVIDENCE},
    {"rtl.", HYPOTHESIS},
    {"rtl_filelist.", HYPOTHESIS},
    {"rtl_top.", HYPOTHESIS},
    {"rtl_include.", HYPOTHESIS},
    {"rtl_param.", HYPOTHESIS},
    {"rtl_define.", HYPOTHESIS},
    {"verilator_arg.", HYPOTHESIS},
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
