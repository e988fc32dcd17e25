// Makes a preset follow a count that the user has changed, where it would otherwise not fit.
#include "models/gpu/config/config.h"

#include "tlm/util/bits.h"

#include <stdio.h>
#include <string.h>

static sl_origin *origin_of(sl_config *config, const void *field) {
  return &config->origins[sl_config_key_at(config, field) - sl_config_keys];
}

// Whether the count comes from elsewhere than the map. If both come from one place, they were
// meant together, and validation refuses them.
static bool was_changed(sl_config *config, const uint32_t *count, const uint32_t *map) {
  const char *count_place = origin_of(config, count)->place;
  return *count_place &&
         strncmp(count_place, origin_of(config, map)->place, strcspn(count_place, ":") + 1) != 0;
}

static void change(sl_config *config, uint32_t *field, uint32_t value, const uint32_t *count) {
  const sl_param *param = sl_config_key_at(config, field);
  char text[SL_PARAM_PRINT_BYTES];
  *field = value;
  sl_param_print(param, config, text);
  sl_origin *origin = origin_of(config, field);
  *origin = (sl_origin){.label = SL_LABEL_DERIVED};
  snprintf(origin->source, sizeof origin->source, "to fit %s = %u",
           sl_config_key_at(config, count)->key, *count);
  size_t used = strlen(config->adapted);
  snprintf(config->adapted + used, sizeof config->adapted - used, "%s%s = %.20s", used ? ", " : "",
           param->key, text);
}

static uint32_t common_divisor(uint32_t a, uint32_t b) {
  return b ? common_divisor(b, a % b) : a;
}

bool sl_config_slice_map_fits(const sl_config *config) {
  uint32_t slices = config->slices, controllers = config->dram.controllers;
  if (config->slice_map.kind == SL_MAP_RTX4090)
    return slices == 36 || slices == 48;
  return config->slice_map.kind != SL_MAP_GPGPUSIM ||
         (slices % controllers == 0 && sl_is_power_of_two(slices / controllers));
}

static void adapt_maps(sl_config *config) {
  uint32_t *slice_map = &config->slice_map.kind, *set_map = &config->l2.set_map.kind;
  if (!sl_config_slice_map_fits(config) && was_changed(config, &config->slices, slice_map)) {
    change(config, slice_map, SL_MAP_IPOLY, &config->slices);
    if (*set_map == SL_MAP_RTX4090) // it spreads only the lines of its own slices evenly
      change(config, set_map, SL_MAP_IPOLY, &config->slices);
    if (config->dram.map.kind > SL_MAP_MASKS)
      change(config, &config->dram.map.kind, SL_MAP_IPOLY, &config->slices);
  }
  if (*set_map == SL_MAP_RTX4090 && config->l2.sets != 1024 &&
      was_changed(config, &config->l2.sets, set_map))
    change(config, set_map, SL_MAP_IPOLY, &config->l2.sets);
}

// Each controller needs the same number of slices, or some channels would get more traffic than
// others, or none. So the same channels are put on fewer controllers.
static void adapt_controllers(sl_config *config) {
  sl_dram_config *dram = &config->dram;
  uint32_t channels = sl_config_channels(config);
  uint32_t controllers = common_divisor(config->slices, dram->controllers);
  if (controllers == dram->controllers || channels > SL_MAX_CHANNELS ||
      !sl_config_slice_map_fits(config))
    return;
  change(config, &dram->controllers, controllers, &config->slices);
  change(config, &dram->channels_per_controller, channels / controllers, &config->slices);
  if (dram->map.kind == SL_MAP_GPGPUSIM)
    change(config, &dram->map.kind, SL_MAP_IPOLY, &config->slices);
}

bool sl_config_settle(sl_config *config, sl_error *error) {
  if (config->has_halves && config->slices % 2 &&
      was_changed(config, &config->slices, &config->has_halves))
    change(config, &config->has_halves, false, &config->slices);
  adapt_maps(config);
  adapt_controllers(config);
  return sl_config_validate(config, error);
}
