// sectorlab gpus: the presets, or one GPU's values with their labels and sources.
#include "lab/cli/model_options.h"
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/commands/commands.h"

#include <string.h>

static const lab_option like_options[] = {
    {"--like", "EXPORT", "the same as --gpu-like", NULL, offsetof(lab_model_options, like_path)},
    {0},
};

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default) or json", lab_take_table_or_json, 0},
    {0},
};

static uint64_t l2_kib(const sl_config *config) {
  return (uint64_t)config->slices * config->l2.sets * config->l2.ways * config->memory.line_bytes >>
         10;
}

static bool list_presets(lab_format format, sl_error *error) {
  json_t *list = json_array();
  if (format == LAB_TABLE)
    printf("%-12s %4s %5s %7s %9s\n", "name", "SMs", "MHz", "L2 MiB", "DRAM GB/s");
  for (const sl_embedded *preset = sl_presets; preset->name; preset++) {
    sl_config config;
    if (!sl_preset_is_gpu(preset))
      continue;
    if (!sl_config_from_preset(&config, preset->name, error))
      break;
    json_array_append_new(
        list, json_pack("{ssss}", "name", config.name, "description", config.gpu.description));
    if (format == LAB_TABLE)
      printf("%-12s %4u %5.0f %7g %9.0f  %s\n", config.name, config.sm.count, config.clock.sm_mhz,
             (double)l2_kib(&config) / 1024, sl_config_peak_dram_gbs(&config),
             config.gpu.description);
  }
  if (format == LAB_JSON && error->status == SL_OK)
    return lab_json_write(stdout, json_pack("{si so s[]}", "format", 1, "gpus", list, "warnings"),
                          true, error);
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

static json_t *values_as_json(const sl_config *config) {
  json_t *keys = json_object();
  for (const sl_param *param = sl_config_keys; param->key; param++) {
    const sl_origin *origin = &config->origins[param - sl_config_keys];
    char text[SL_PARAM_PRINT_BYTES];
    sl_param_print(param, config, text);
    double number = 0;
    bool is_number = param->type <= SL_PARAM_DECIMAL && sl_parse_decimal(text, &number);
    json_object_set_new(keys, param->key,
                        json_pack("{sosssoss}", "value",
                                  is_number ? lab_json_number(number) : lab_json_text(text),
                                  "label", sl_label_names[origin->label], "source",
                                  lab_json_text(origin->source), "meaning", param->meaning));
  }
  return json_pack("{si so so so}", "format", 1, "gpu", lab_json_text(config->name), "keys", keys,
                   "warnings", lab_json_warnings(&lab_warnings));
}

static bool gpus(lab_arguments *arguments, sl_error *error) {
  lab_format format = LAB_TABLE;
  lab_model_options options = {0};
  const lab_option_group groups[] = {{"GPU", lab_gpu_options, &options},
                                     {"GPU", like_options, &options},
                                     {"Output", output_options, &format},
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
  if (format == LAB_JSON)
    return lab_json_write(stdout, values_as_json(&model.config), true, error);
  if (model.warm_caches)
    puts("# The original keeps L2 warm between kernels: add --cache-control none.");
  print_values(&model.config);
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
