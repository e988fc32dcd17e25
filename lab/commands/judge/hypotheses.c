// A [hypothesis] section: one hypothesis, or with `vary` a grid of them.
#include "lab/commands/judge/reader.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

// The values of each setting that varies; none for the others.
typedef struct grid {
  lab_values values[SL_MAX_KEYS];
  size_t size;
} grid;

// The key rtl_top.merge is the option --rtl-top merge=VALUE, and so on.
static bool read_rtl(lab_study *study, const lab_entry *entry, sl_rtl_settings *rtl,
                     const char *words[2], sl_error *error) {
  const char *block = strchr(entry->key, '.') + 1, *value = entry->value;
  int length = (int)(block - 1 - entry->key);
  char name[32];
  snprintf(name, sizeof name, "--%.*s", length, entry->key);
  char *underscore = strchr(name, '_');
  if (underscore)
    *underscore = '-';
  const lab_option *option = sl_cosim_options;
  while (strcmp(option->name, name) != 0)
    option++;
  if (!strcmp(name, "--rtl") || !strcmp(name, "--rtl-filelist") || !strcmp(name, "--rtl-include")) {
    value = lab_study_path(study, value);
    if (access(value, R_OK) != 0)
      return sl_fail_at(error, value, 0, "cannot open it: %s", strerror(errno));
  }
  words[0] = option->name;
  words[1] = sl_arena_format(&study->arena, "%s=%s", block, value);
  return option->take(rtl, words[1], error);
}

static bool read_verilog(lab_study *study, const lab_section *section, lab_hypothesis *hypothesis,
                         sl_error *error) {
  sl_rtl_settings *rtl = NULL;
  size_t count = 0;
  for (const lab_entry *entry = section->entries; entry; entry = entry->next) {
    if (strncmp(entry->key, "rtl", 3) != 0 && strncmp(entry->key, "verilator", 9) != 0)
      continue;
    if (!rtl) {
      hypothesis->rtl = rtl = sl_arena_alloc(&study->arena, 1, sizeof *rtl);
      hypothesis->rtl_words =
          sl_arena_alloc(&study->arena, 2 * LAB_MAX_ENTRIES + 1, sizeof(char *));
    }
    if (!rtl || !hypothesis->rtl_words)
      return sl_fail_memory(error);
    rtl->failure.stem = "none"; // the waveform command leaves the files of a failure
    if (!read_rtl(study, entry, rtl, &hypothesis->rtl_words[2 * count++], error))
      return lab_study_blame(study, entry->line, error);
  }
  sl_rtl_source sources[SL_ROLES];
  return !rtl ||
         sl_rtl_resolve(rtl, sources, &(sl_cosim_config){.rtl = lab_rtl_reporting}, error) ||
         sl_fail_at(error, study->text.name, section->line,
                    "rtl_top, rtl_include, rtl_param, rtl_define and verilator_arg need rtl.BLOCK "
                    "= FILE for their block");
}

static bool read_setting(lab_study *study, const lab_entry *entry, lab_settings *settings,
                         grid *points, sl_error *error) {
  lab_setting setting = {entry->key, entry->value, entry->line};
  if (strncasecmp(entry->value, "vary ", 5) != 0)
    return lab_settings_put(settings, setting, &study->arena, error);
  lab_values *values = &points->values[settings->count];
  if (!lab_values_parse(values, entry->value + 5, &study->arena, error))
    return false;
  for (size_t i = 0; i < values->count; i++) {
    setting.value = values->list[i];
    if (!lab_settings_put(settings, setting, &study->arena, error))
      return false;
  }
  points->size = sl_min(points->size * values->count, LAB_MAX_HYPOTHESES + 1);
  return true;
}

// The last key varies fastest, and the name lists the values: NAME/16/64.
static bool add_point(lab_study *study, const lab_hypothesis *pattern, const grid *points,
                      size_t number) {
  lab_hypothesis *added = &study->hypotheses[study->hypothesis_count++];
  *added = *pattern;
  added->settings.list =
      sl_arena_alloc(&study->arena, pattern->settings.count, sizeof(lab_setting));
  size_t stride = points->size;
  for (size_t i = 0; added->settings.list && i < pattern->settings.count; i++) {
    const lab_values *values = &points->values[i];
    lab_setting *setting = &added->settings.list[i];
    *setting = pattern->settings.list[i];
    if (!values->count)
      continue;
    stride /= values->count;
    setting->value = values->list[number / sl_max(stride, 1) % values->count];
    added->name = sl_arena_format(&study->arena, "%s/%s", added->name, setting->value);
  }
  return !study->arena.failed;
}

bool lab_hypotheses_read(lab_study *study, const lab_section *section, sl_error *error) {
  const lab_entry *about = lab_section_find(section, "about");
  lab_hypothesis pattern = {
      .name = section->name, .about = about ? about->value : "", .line = section->line};
  grid points = {.size = 1};
  for (const lab_entry *entry = section->entries; entry; entry = entry->next)
    if (lab_key_is_setting(entry->key) &&
        !read_setting(study, entry, &pattern.settings, &points, error))
      return lab_study_blame(study, entry->line, error);
  if (!read_verilog(study, section, &pattern, error))
    return false;
  if (study->hypothesis_count + points.size > LAB_MAX_HYPOTHESES)
    return sl_fail_at(error, study->text.name, section->line,
                      "a study has at most %d hypotheses; vary fewer values", LAB_MAX_HYPOTHESES);
  for (size_t number = 0; number < points.size; number++)
    if (!add_point(study, &pattern, &points, number))
      return sl_fail_memory(error);
  return true;
}
