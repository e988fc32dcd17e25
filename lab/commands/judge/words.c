#include "lab/commands/judge/words.h"

#include <ctype.h>
#include <string.h>

// Adds a word to a line, with a space between them.
static const char *add(sl_arena *arena, const char *line, const char *word) {
  return *word ? sl_arena_format(arena, "%s%s%s", line, *line ? " " : "", word) : line;
}

static const char *quote(sl_arena *arena, const char *word) {
  const char *at = word;
  while (isalnum((unsigned char)*at) || (*at && strchr("_-./=,:+", *at)))
    at++;
  if (!*at)
    return word;
  const char *quoted = "'";
  for (; (at = strchr(word, '\'')); word = at + 1)
    quoted = sl_arena_format(arena, "%s%.*s'\\''", quoted, (int)(at - word), word);
  return sl_arena_format(arena, "%s%s'", quoted, word);
}

static const char *add_option(sl_arena *arena, const char *line, const char *name,
                              const char *value) {
  return add(arena, line, sl_arena_format(arena, "%s %s", name, quote(arena, value)));
}

static const char *add_setting(sl_arena *arena, const char *line, const lab_setting *setting) {
  return add_option(arena, line, "--set",
                    sl_arena_format(arena, "%s=%s", setting->key, setting->value));
}

const char *lab_input_words(sl_arena *arena, const lab_setup *setup, bool quoted) {
  const char *line = quoted ? quote(arena, setup->input) : setup->input;
  for (size_t i = 0; i < setup->define_count; i++)
    line = add_option(arena, line, "-D", setup->defines[i]);
  return setup->partial ? add(arena, line, "--partial") : line;
}

const char *lab_hypothesis_words(sl_arena *arena, const lab_hypothesis *hypothesis) {
  const char *line = "";
  for (size_t i = 0; i < hypothesis->settings.count; i++)
    line = add_setting(arena, line, &hypothesis->settings.list[i]);
  for (const char **word = hypothesis->rtl_words; word && *word; word += 2)
    line = add_option(arena, line, word[0], word[1]);
  return line;
}

const char *lab_run_words(sl_arena *arena, const lab_setup *setup,
                          const lab_hypothesis *hypothesis) {
  const char *line = lab_input_words(arena, setup, true);
  line = setup->gpu         ? add_option(arena, line, "--gpu", setup->gpu)
         : setup->like_path ? add_option(arena, line, "--gpu-like", setup->like_path)
                            : add_option(arena, line, "--config", setup->config_path);
  if (setup->like_path && setup->mark != SL_DECIMAL_FROM_FILE)
    line =
        add_option(arena, line, "--decimal", setup->mark == SL_DECIMAL_POINT ? "point" : "comma");
  if (setup->cache_control != LAB_CACHES_BY_CONFIG)
    line = add_option(arena, line, "--cache-control",
                      setup->cache_control == LAB_CACHES_WARM ? "none" : "all");
  for (size_t i = 0; i < setup->settings.count; i++)
    if (!hypothesis || !lab_settings_find(&hypothesis->settings, setup->settings.list[i].key))
      line = add_setting(arena, line, &setup->settings.list[i]);
  return hypothesis ? add(arena, line, lab_hypothesis_words(arena, hypothesis)) : line;
}

const char *lab_waveform_command(sl_arena *arena, const lab_hypothesis *hypothesis,
                                 const lab_observation *observation) {
  char stem[200];
  snprintf(stem, sizeof stem, "%s-%s", hypothesis->name, observation->name);
  for (char *at = stem; *at; at++)
    if (!isalnum((unsigned char)*at) && *at != '_')
      *at = '-';
  return sl_arena_format(arena, "sectorlab run %s --waves %s.fst",
                         lab_run_words(arena, observation->question.setup, hypothesis), stem);
}
