// The GPU, the files and the settings of a run.
#include "lab/commands/judge/reader.h"

#include <string.h>

// Each config is read once. It stays unsettled, so that a run settles it as `sectorlab run` would.
typedef struct lab_loaded_model {
  const char *gpu, *config_path, *like_path;
  sl_decimal_mark mark;
  lab_cache_control cache_control;
  lab_model model;
  struct lab_loaded_model *next;
} lab_loaded_model;

const char *lab_study_path(lab_study *study, const char *path) {
  size_t length = strlen(path);
  if (length > 2 && strchr("\"'", *path) && path[length - 1] == *path)
    path = sl_arena_format(&study->arena, "%.*s", (int)length - 2, path + 1);
  if (*path != '/')
    path = sl_arena_format(&study->arena, "%s%s",
                           *study->folder || *path != '-' ? study->folder : "./", path);
  study->arena.failed |= !lab_snapshot_add_file(&study->snapshot, path, &(sl_error){0});
  return path;
}

const lab_setting *lab_settings_find(const lab_settings *settings, const char *key) {
  for (size_t i = 0; i < settings->count; i++)
    if (!strcmp(settings->list[i].key, key))
      return &settings->list[i];
  return NULL;
}

bool lab_settings_put(lab_settings *settings, lab_setting setting, sl_arena *arena,
                      sl_error *error) {
  sl_config scratch;
  const sl_param *param = sl_param_find(sl_config_keys, setting.key, error);
  if (!param || !sl_param_parse(param, &scratch, setting.value, error))
    return false;
  if (!settings->list && !(settings->list = sl_arena_alloc(arena, SL_MAX_KEYS, sizeof setting)))
    return sl_fail_memory(error);
  setting.key = param->key;
  const lab_setting *old = lab_settings_find(settings, setting.key);
  settings->list[old ? (size_t)(old - settings->list) : settings->count++] = setting;
  return true;
}

static bool same_text(const char *a, const char *b) {
  return a && b ? !strcmp(a, b) : a == b;
}

bool lab_setup_load(lab_study *study, lab_setup *setup, sl_error *error) {
  lab_loaded_model *loaded = study->models;
  while (loaded && !(same_text(loaded->gpu, setup->gpu) &&
                     same_text(loaded->config_path, setup->config_path) &&
                     same_text(loaded->like_path, setup->like_path) &&
                     loaded->mark == setup->mark && loaded->cache_control == setup->cache_control))
    loaded = loaded->next;
  if (!loaded) {
    lab_model_options options = {.gpu = setup->gpu,
                                 .config_path = setup->config_path,
                                 .like_path = setup->like_path,
                                 .mark = setup->mark,
                                 .cache_control = setup->cache_control};
    loaded = sl_arena_alloc(&study->arena, 1, sizeof *loaded);
    if (!loaded)
      return sl_fail_memory(error);
    *loaded = (lab_loaded_model){setup->gpu,  setup->config_path,   setup->like_path,
                                 setup->mark, setup->cache_control, .next = study->models};
    if (!lab_model_read(&loaded->model, &options, error))
      return false;
    sl_config settled = loaded->model.config;
    if (!sl_config_settle(&settled, error))
      return false;
    study->models = loaded;
  }
  setup->model = &loaded->model;
  setup->gpu = setup->config_path || setup->like_path ? NULL : loaded->model.config.name;
  return true;
}

static bool read_gpu(lab_study *study, const lab_section *section, lab_setup *setup,
                     sl_error *error) {
  const lab_entry *gpu = lab_section_find(section, "gpu");
  const lab_entry *config = lab_section_find(section, "config");
  const lab_entry *like = lab_section_find(section, "gpu_like");
  const lab_entry *caches = lab_section_find(section, "cache_control");
  const lab_entry *decimal = lab_section_find(section, "decimal");
  if (decimal && !lab_take_decimal(&setup->mark, decimal->value, error))
    return lab_study_blame(study, decimal->line, error);
  if (gpu && config)
    return sl_fail_at(error, study->text.name, sl_max(gpu->line, config->line),
                      "give gpu or config, not both");
  if (like && (gpu || config))
    return sl_fail_at(error, study->text.name, like->line, "give gpu_like or %s, not both",
                      gpu ? "gpu" : "config");
  if (caches) {
    unsigned index = 0;
    if (!sl_take_choice(caches->value, (const char *const[]){"all", "none", NULL}, &index, error))
      return lab_study_blame(study, caches->line, error);
    setup->cache_control = index ? LAB_CACHES_WARM : LAB_CACHES_EMPTY;
  }
  const lab_entry *given = gpu ? gpu : config ? config : like;
  if (!given)
    return true;
  setup->gpu = gpu ? gpu->value : NULL;
  setup->config_path = config ? lab_study_path(study, config->value) : NULL;
  setup->like_path = like ? lab_study_path(study, like->value) : NULL;
  return lab_setup_load(study, setup, error) || lab_study_blame(study, given->line, error);
}

bool lab_setup_read(lab_study *study, const lab_section *section, lab_setup *setup,
                    sl_error *error) {
  for (const lab_entry *entry = section->entries; entry; entry = entry->next) {
    if (!lab_key_is_setting(entry->key))
      continue;
    if (!strncmp(entry->value, "vary ", 5))
      return sl_fail_at(error, study->text.name, entry->line, "only a hypothesis can vary a key");
    if (!lab_settings_put(&setup->settings, (lab_setting){entry->key, entry->value, entry->line},
                          &study->arena, error))
      return lab_study_blame(study, entry->line, error);
  }
  return read_gpu(study, section, setup, error);
}

bool lab_study_setup(lab_study *study, const lab_model_options *options, lab_setup *setup,
                     sl_error *error) {
  *setup = (lab_setup){0};
  if (!lab_setup_read(study, &study->head, setup, error))
    return false;
  if (lab_options_name_a_gpu(options)) {
    setup->gpu = options->gpu;
    setup->config_path = options->config_path;
    setup->like_path = options->like_path;
    setup->mark = options->mark;
  }
  for (size_t i = 0; i < options->setting_count; i++) {
    char key[128];
    const char *value = sl_split_pair(options->settings[i], key, sizeof key, error);
    if (!value ||
        !lab_settings_put(&setup->settings, (lab_setting){key, value, 0}, &study->arena, error))
      return sl_fail_at(error, "--set", 0, "%s", error->message);
  }
  return lab_setup_load(study, setup, error);
}

bool lab_setup_defines(const lab_setup *setup, lab_defines *defines, sl_error *error) {
  defines->count = 0;
  defines->partial = setup->partial;
  for (size_t i = 0; i < setup->define_count; i++)
    if (!lab_define(defines, setup->defines[i], error))
      return sl_fail(error, error->status, "-D: %s", error->message);
  return true;
}

sl_workload *lab_setup_open(const lab_setup *setup, sl_error *error) {
  lab_defines defines;
  return lab_setup_defines(setup, &defines, error) ? lab_input_open(setup->input, &defines, error)
                                                   : NULL;
}
