// sectorlab gpus: the presets, or one GPU's values with their labels and sources.
#include "lab/cli/model_options.h"
#include "lab/cli/outcome.h"
#include "lab/commands/commands.h"

#include <string.h>

static const lab_option like_options[] = {
    {"--like", "EXPORT", "the same as --gpu-like", NULL, offsetof(lab_model_options, like_path)},
    {0},
};

static uint64_t l2_kib(const sl_config *config) {
  return sl_config_l2_bytes(config) >> 10;
}

static bool list_presets(lab_format format, sl_error *error) {
  lab_table table = {.format = format};
  sl_config config;
  for (const sl_embedded *preset = sl_presets; preset->name && error->status == SL_OK; preset++)
    if (sl_preset_is_gpu(preset) && sl_config_from_preset(&config, preset->name, error))
      LAB_ROW(&table, {"name", "name", LAB_TEXT(config.name)},
              {NULL, "SMs", LAB_COUNT(config.sm.count)},
              {NULL, "MHz", LAB_DECIMAL(config.clock.sm_mhz, 0)},
              {NULL, "L2 MiB", LAB_NUMBER((double)l2_kib(&config) / 1024)},
              {NULL, "DRAM GB/s", LAB_DECIMAL(sl_config_peak_dram_gbs(&config), 0)},
              {"description", "", LAB_TEXT(config.gpu.description)});
  json_t *list = lab_table_end(&table);
  if (format == LAB_JSON && error->status == SL_OK)
    LAB_PRINT_JSON({"gpus", LAB_NESTED(json_incref(list))}, LAB_WARNINGS_CELL);
  json_decref(list);
  return error->status == SL_OK;
}

static const char *quote_for(const char *value) {
  return !strpbrk(value, "#\"'") ? "" : strchr(value, '"') ? "'" : "\"";
}

// The table is itself a config file.
static void print_values(const sl_config *config) {
  printf("# %s: L2 peaks at %.0f GB/s and DRAM at %.0f GB/s. Pass a copy of this with --config.\n"
         "format = 1\n",
         lab_shortened(config->name, 100).text, sl_config_peak_l2_gbs(config),
         sl_config_peak_dram_gbs(config));
  for (const sl_param *param = sl_config_keys; param->key; param++) {
    const sl_origin *origin = &config->origins[param - sl_config_keys];
    char value[SL_PARAM_PRINT_BYTES];
    sl_param_print(param, config, value);
    if (param == sl_config_keys ||
        strncmp(param->key, param[-1].key, strcspn(param->key, ".") + 1) != 0)
      putchar('\n');
    const char *quote = quote_for(value);
    int width = printf("%s =%s%s%s%s", param->key, *value ? " " : "", quote, value, quote);
    if (param->type != SL_PARAM_TEXT)
      printf("%*s # %s%s%s", width < 40 ? 40 - width : 0, "", sl_label_names[origin->label],
             *origin->source ? ": " : "", origin->source);
    putchar('\n');
  }
}

static void print_json(const sl_config *config) {
  lab_table keys = {.format = LAB_JSON};
  for (const sl_param *param = sl_config_keys; param->key; param++) {
    const sl_origin *origin = &config->origins[param - sl_config_keys];
    char text[SL_PARAM_PRINT_BYTES];
    sl_param_print(param, config, text);
    double number = 0;
    bool is_number = param->type <= SL_PARAM_DECIMAL && sl_parse_decimal(text, &number);
    LAB_ROW(&keys, {"key", LAB_TEXT(param->key)},
            {"value", LAB_NUMBER(number), .is_omitted = !is_number},
            {"value", LAB_TEXT(text), .is_omitted = is_number},
            {"label", LAB_TEXT(sl_label_names[origin->label])},
            {"source", LAB_TEXT(origin->source)}, {"meaning", LAB_TEXT(param->meaning)});
  }
  LAB_PRINT_JSON({"gpu", LAB_TEXT(config->name)},
                 {"keys", LAB_NESTED(lab_table_end_keyed(&keys, "key"))}, LAB_WARNINGS_CELL);
}

static bool gpus(lab_arguments *arguments, sl_error *error) {
  lab_format format = LAB_TABLE;
  lab_model_options options = {0};
  const lab_option_group groups[] = {{"GPU", lab_gpu_options, &options},
                                     {"GPU", like_options, &options},
                                     {"Output", lab_format_options, &format},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  if (arguments->operand_count && (options.gpu || options.like_path))
    return sl_fail(error, SL_BAD_INPUT, "give NAME or %s, not both",
                   options.gpu ? "--gpu" : "--like");
  options.gpu = arguments->operand_count ? arguments->words[0] : options.gpu;
  if (!lab_options_name_a_gpu(&options) && !options.setting_count)
    return list_presets(format, error);
  lab_model model;
  if (!lab_model_load(&model, &options, error))
    return false;
  if (model.warm_caches && format == LAB_TABLE)
    puts("# The original keeps L2 warm between kernels: add --cache-control none.");
  (format == LAB_JSON ? print_json : print_values)(&model.config);
  return true;
}

const lab_command lab_gpus_command = {
    .name = "gpus",
    .summary = "list the presets, or show one GPU's values and their sources",
    .operands = "[NAME]",
    .max_operands = 1,
    .details =
        "Each value has a label: measured, second-hand, derived (from measurements), fitted,\n"
        "estimated, unverified, assumed (nothing is known) or set (by you).\n\n"
        "Examples:\n"
        "  sectorlab gpus --like export.csv\n"
        "  sectorlab gpus a4000 --set l2.ways=8 > mine.gpu\n",
    .main = gpus,
};
