// Presets and config files, which share one format:
//
//   base = a4000                       starts from a preset
//   [l2]                               a prefix for the keys below
//   slices = 24   # measured: source   a comment that starts with a label is the value's origin
//   gpu.description = "GPU #2"         any value may be quoted
#include "models/gpu/config/config.h"

#include "tlm/payload.h"
#include "tlm/util/ini.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *const sl_label_names[SL_LABELS] = {"assumed", "measured",  "second-hand", "derived",
                                               "fitted",  "estimated", "unverified",  "set"};

typedef struct reader {
  sl_config *config;
  sl_text *text;
  bool is_preset;
  bool has_base;
  bool has_values; // some key other than `format` and `base` has been read
  char section[64];
  uint64_t line_of[SL_MAX_KEYS]; // where this file has set each key, or 0
} reader;

static bool read_preset(sl_config *config, const char *name, sl_error *error);

void sl_config_init(sl_config *config, const char *name) {
  memset(config, 0, sizeof *config);
  snprintf(config->name, sizeof config->name, "%s", name);
  for (const sl_param *param = sl_config_keys; param->key; param++) {
    sl_error error;
    bool valid = sl_param_parse(param, config, param->initial, &error);
    assert(valid);
    (void)valid;
  }
}

const sl_param *sl_config_key_at(const sl_config *config, const void *field) {
  const sl_param *param = sl_config_keys;
  while ((const char *)config + param->offset != field)
    param++;
  return param;
}

static sl_origin *set(sl_config *config, const char *key, const char *value, sl_error *error) {
  const sl_param *param = sl_param_find(sl_config_keys, key, error);
  if (!param || !sl_param_parse(param, config, value, error))
    return NULL;
  sl_origin *origin = &config->origins[param - sl_config_keys];
  *origin = (sl_origin){.label = SL_LABEL_SET};
  return origin;
}

bool sl_config_set(sl_config *config, const char *key, const char *value, const char *place,
                   sl_error *error) {
  sl_origin *origin = set(config, key, value, error);
  if (!origin)
    return sl_fail_at(error, place, 0, "%s", error->message);
  snprintf(origin->place, sizeof origin->place, "%s", place);
  return true;
}

static void read_origin(sl_origin *origin, char *comment) {
  char *colon = strchr(comment, ':');
  if (colon)
    *colon = '\0';
  for (int label = 0; label < SL_LABELS; label++) {
    if (strcasecmp(sl_trim(comment), sl_label_names[label]) != 0)
      continue;
    origin->label = (sl_label)label;
    snprintf(origin->source, sizeof origin->source, "%s", colon ? sl_trim(colon + 1) : "");
  }
}

static bool read_value(reader *in, const char *name, const char *value, char *comment,
                       sl_error *error) {
  char key[192];
  snprintf(key, sizeof key, "%s%s%s", in->section, *in->section ? "." : "", name);
  if (!strcasecmp(key, "format"))
    return sl_check_format(value, error);
  if (!strcasecmp(key, "base")) {
    if (in->has_values || in->has_base)
      return sl_fail(error, SL_BAD_INPUT, "`base` must come before the other keys, and only once");
    in->has_base = true;
    return read_preset(in->config, value, error);
  }
  sl_origin *origin = set(in->config, key, value, error);
  if (!origin)
    return false;
  uint64_t *line = &in->line_of[origin - in->config->origins];
  if (*line)
    return sl_fail(error, SL_BAD_INPUT, "%s was already set on line %" PRIu64, key, *line);
  *line = in->text->line;
  in->has_values = true;
  if (!in->is_preset)
    snprintf(origin->place, sizeof origin->place, "%.130s:%" PRIu64, in->text->name, *line);
  if (comment)
    read_origin(origin, comment);
  return true;
}

static bool read_line(reader *in, char *line, sl_error *error) {
  sl_ini_line parts = sl_ini_split(line, SL_COMMENTS_ANYWHERE);
  if (parts.kind == SL_INI_ENTRY)
    return read_value(in, parts.name, parts.value, parts.comment, error);
  if (parts.kind == SL_INI_OTHER || parts.length >= sizeof in->section)
    return sl_fail(error, SL_BAD_INPUT, "expected KEY = VALUE or [SECTION], not '%.60s'",
                   parts.name);
  if (parts.kind == SL_INI_SECTION)
    snprintf(in->section, sizeof in->section, "%s", parts.name);
  return true;
}

static bool read_lines(sl_config *config, sl_text *text, bool is_preset, sl_error *error) {
  reader in = {.config = config, .text = text, .is_preset = is_preset};
  for (char *line; (line = sl_text_line(text));)
    if (!read_line(&in, line, error))
      return error->status == SL_BAD_INPUT &&
             sl_fail_at(error, text->name, text->line, "%s", error->message);
  return in.has_values || in.has_base || sl_fail_at(error, text->name, 0, "it sets no key");
}

bool sl_preset_is_gpu(const sl_embedded *preset) {
  return strstr(preset->bytes, "gpu.description") != NULL;
}

static bool fail_unknown_gpu(const char *name, sl_error *error) {
  sl_error_set(error, SL_BAD_INPUT, "unknown GPU '%.100s'; the presets are", name);
  for (const sl_embedded *preset = sl_presets; preset->name; preset++)
    if (sl_preset_is_gpu(preset))
      sl_error_append(error, " %s", preset->name);
  sl_error_append(error, "; --gpu-like makes any other from its ncu export");
  return false;
}

static const sl_embedded *find_preset(const char *name) {
  for (const sl_embedded *preset = sl_presets; preset->name; preset++)
    if (!strcasecmp(preset->name, name))
      return preset;
  return NULL;
}

static bool read_preset(sl_config *config, const char *name, sl_error *error) {
  const sl_embedded *preset = find_preset(name);
  if (!preset)
    return fail_unknown_gpu(name, error);
  sl_text text;
  bool ok = sl_text_from_memory(&text, preset->file_name, preset->bytes, preset->size, error) &&
            read_lines(config, &text, true, error);
  sl_text_close(&text);
  return ok;
}

bool sl_config_from_base(sl_config *config, const char *name, const char *base, sl_error *error) {
  sl_config_init(config, name);
  return read_preset(config, base, error);
}

bool sl_config_from_preset(sl_config *config, const char *name, sl_error *error) {
  const sl_embedded *preset = find_preset(name);
  if (!preset || !sl_preset_is_gpu(preset))
    return fail_unknown_gpu(name, error);
  return sl_config_from_base(config, preset->name, name, error);
}

bool sl_config_from_text(sl_config *config, sl_text *text, sl_error *error) {
  sl_config_init(config, text->name);
  return read_lines(config, text, false, error);
}

double sl_config_peak_dram_gbs(const sl_config *config) {
  double sectors_per_clock = (double)sl_config_channels(config) / config->dram.timing.burst;
  return sectors_per_clock * SL_SECTOR_BYTES * config->clock.dram_mhz / 1e3;
}

double sl_config_peak_l2_gbs(const sl_config *config) {
  return (double)config->slices * config->l2.bytes_per_cycle * sl_config_l2_mhz(config) / 1e3;
}
