// Which GPU a pair is simulated on, and at which clock.
#include "bridges/ncu/device.h"
#include "lab/commands/correlate/pair.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// A clock worked out from a short kernel's cycles and duration is a few percent low.
static const double CLOCK_TOLERANCE = 0.1;

// Older drivers leave the maker out.
static const char *without_maker(const char *device) {
  return strncasecmp(device, "NVIDIA ", 7) == 0 ? device + 7 : device;
}

static bool same_device(const char *a, const char *b) {
  return strcasecmp(without_maker(a), without_maker(b)) == 0;
}

// Many exports have no device name, and then its version and SM count have to do.
static bool describes(const sl_config *preset, const sl_ncu_launch *launch) {
  if (!*preset->gpu.device)
    return false;
  if (*launch->device)
    return same_device(preset->gpu.device, launch->device);
  return preset->sm.version == launch->compute_capability && preset->sm.count == launch->sm_count;
}

// `scratch` is room for a config.
static const char *preset_for(const sl_ncu_launch *launch, sl_config *scratch) {
  sl_error ignored;
  for (const sl_embedded *preset = sl_presets; preset->name; preset++)
    if (sl_preset_is_gpu(preset) && sl_config_from_preset(scratch, preset->name, &ignored) &&
        describes(scratch, launch))
      return preset->name;
  return NULL;
}

// The longest matched launch gives the most exact clock.
static const sl_ncu_launch *longest_launch(const lab_pair *pair) {
  const sl_ncu_launch *longest = &pair->export.launches[0];
  size_t duration = lab_metric_index("gpu__time_duration.sum");
  double max_ns = -1, values[LAB_METRICS];
  for (size_t i = 0; i < pair->exported.count; i++) {
    const lab_launch *exported = &pair->exported.list[i];
    if (!exported->partner)
      continue;
    lab_metrics_of_export(exported->launch, values);
    double ns = exported->launch->sm_clock_mhz > 0 ? fmax(values[duration], 1) : 0;
    if (ns > max_ns) {
      max_ns = ns;
      longest = exported->launch;
    }
  }
  return longest;
}

static void warn_of_other_gpus(const lab_pair *pair, const sl_ncu_launch *measured) {
  const sl_config *config = &pair->model.config;
  const char *path = pair->export_path;
  uint32_t traced = pair->ours.list[0].launch->compute_capability;
  uint32_t exported = measured->compute_capability;
  if (*measured->device && *config->gpu.device &&
      !same_device(measured->device, config->gpu.device))
    sl_warn(&lab_warnings, SL_WARNING, "%s is from the GPU %s, and %s models the %s", path,
            lab_shortened(measured->device, 60).text, config->name, config->gpu.device);
  else if (measured->sm_count && measured->sm_count != config->sm.count)
    sl_warn(&lab_warnings, SL_WARNING, "%s is from a GPU with %u SMs, and %s has %u", path,
            measured->sm_count, config->name, config->sm.count);
  if (exported && config->sm.version && exported != config->sm.version)
    sl_warn(&lab_warnings, SL_WARNING, "%s is from an sm_%u GPU, and %s is sm_%u", path, exported,
            config->name, config->sm.version);
  if (traced && exported && traced != exported)
    sl_warn(&lab_warnings, SL_WARNING,
            "the trace %s was made for sm_%u, and %s is from an sm_%u GPU", pair->input, traced,
            path, exported);
}

// With `is_corrected`, the config has the launch's clock already, scaled up if it read low.
static void choose_clock(lab_pair *pair, double exported_mhz, bool is_corrected) {
  sl_config *config = &pair->model.config;
  sl_error ignored;
  const sl_param *key = sl_param_find(sl_config_keys, "clock.sm_mhz", &ignored);
  bool is_users = *config->origins[key - sl_config_keys].place;
  bool is_exported = exported_mhz >= key->min && exported_mhz <= key->max;
  pair->clock_source = is_users ? "user" : is_exported ? "export" : "preset";
  if (is_exported && !is_users && !is_corrected)
    config->clock.sm_mhz = round(exported_mhz);
  double expected_mhz = is_corrected && !is_users ? exported_mhz : config->clock.sm_mhz;
  for (size_t i = 0; i < pair->exported.count; i++) {
    const lab_launch *exported = &pair->exported.list[i];
    double mhz = exported->launch->sm_clock_mhz;
    if (exported->partner && mhz > 0 && fabs(mhz / expected_mhz - 1) > CLOCK_TOLERANCE) {
      sl_warn(&lab_warnings, SL_WARNING, "in %s, %s ran at %.0f MHz, and the model runs at %g MHz",
              pair->export_path, lab_shortened(exported->function, 60).text, mhz,
              config->clock.sm_mhz);
      return;
    }
  }
}

bool lab_pair_choose_gpu(lab_pair *pair, const lab_model_options *options, sl_error *error) {
  const sl_ncu_launch *measured = longest_launch(pair);
  lab_model_options chosen = *options;
  sl_error lacking = {0};
  if (!lab_options_name_a_gpu(options) ||
      (options->like_path && !strcmp(options->like_path, pair->export_path))) {
    if (options->like_path || sl_ncu_check_device(measured, pair->export_path, &lacking)) {
      chosen.like_path = pair->export_path;
      chosen.like_launch = measured;
    } else {
      chosen.gpu = preset_for(measured, &pair->model.config);
    }
  }
  if (!lab_model_load(&pair->model, &chosen, error))
    return false;
  if (lacking.status != SL_OK)
    sl_warn(&lab_warnings, SL_WARNING, "%s. %s %s stands in; --gpu picks another", lacking.message,
            chosen.gpu ? "The preset" : "It names no GPU that has a preset, so",
            pair->model.config.name);
  pair->like_path = chosen.like_path;
  warn_of_other_gpus(pair, measured);
  choose_clock(pair, measured->sm_clock_mhz,
               chosen.like_launch && sl_ncu_reported_sm_mhz(measured) > 0);
  return sl_config_settle(&pair->model.config, error);
}
