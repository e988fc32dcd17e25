// The options that say which GPU to model and how, shared by the subcommands that simulate.
#pragma once

#include "bridges/accelsim/config.h"
#include "bridges/ncu/export.h"
#include "lab/cli/arguments.h"

#define LAB_DEFAULT_GPU "rtx3060m"

enum { LAB_MAX_SETTINGS = 256 };

typedef enum lab_cache_control {
  LAB_CACHES_BY_CONFIG,
  LAB_CACHES_EMPTY,
  LAB_CACHES_WARM
} lab_cache_control;

typedef struct lab_model_options {
  const char *gpu, *config_path, *like_path;
  sl_decimal_mark mark;                   // of an export
  const sl_ncu_launch *like_launch;       // of the export at like_path, if that is read already
  const char *settings[LAB_MAX_SETTINGS]; // each KEY=VALUE
  size_t setting_count;
  bool fast, check_data;
  lab_cache_control cache_control;
} lab_model_options;

// --gpu, --gpu-like, --config and --set; and --mode, --cache-control and --check-data. The target
// of both is a zeroed lab_model_options.
extern const lab_option lab_gpu_options[], lab_mode_options[];

// --decimal alone, for a command without a GPU. Its target is a zeroed sl_decimal_mark.
extern const lab_option lab_decimal_options[];
bool lab_take_decimal(void *mark, const char *value, sl_error *error);

static inline bool lab_options_name_a_gpu(const lab_model_options *options) {
  return options->gpu || options->config_path || options->like_path;
}

// A model as the options describe it.
typedef struct lab_model {
  sl_config config;
  bool fast, check_data, warm_caches;
  sl_gpgpusim_notes notes;
} lab_model;

// Reads the preset, file or export, and applies the settings. More can follow before it is settled.
bool lab_model_read(lab_model *model, const lab_model_options *options, sl_error *error);

// Settles and validates the config, and adds what the user should know about it to lab_warnings.
bool lab_model_settle(lab_model *model, sl_error *error);

static inline bool lab_model_load(lab_model *model, const lab_model_options *options,
                                  sl_error *error) {
  return lab_model_read(model, options, error) && lab_model_settle(model, error);
}

// Applies one KEY=VALUE, without validating the whole. `place` is for messages.
bool lab_model_set(lab_model *model, const char *setting, const char *place, sl_error *error);
