#include "bridges/ncu/device.h"

#include "bridges/ncu/launch.h"
#include "tlm/payload.h"
#include "tlm/util/bits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ATTRIBUTE(name) "device__attribute_" name

// What an export does not say of a generation, and its preset has no key for.
typedef struct generation {
  uint32_t version; // compute capability times ten
  const char *preset;
  uint32_t channel_bits;
  const char *ecc; // its kind, where it is on
  // For an export without the L2 clock: its ratio to the SM clock under ncu, and the least that it
  // falls to, both from public reports. A ratio of 1 follows the SM clock.
  double l2_ratio, min_l2_mhz;
} generation;

static const generation generations[] = {
    {70, "volta", 64, "side-band", 1, 0},
    {75, "turing", 16, "in-band", 1, 855},
    {80, "ampere-ga100", 64, "side-band", 0.97, 0},
    {86, "ampere", 16, "in-band", 0.96, 0},
    {89, "ada", 16, "in-band", 0.89, 0},
    {90, "hopper", 32, "side-band", 1, 0},
    {100, "blackwell", 32, "side-band", 1.06, 0},
    {120, "blackwell-rtx", 8, "in-band", 0.92, 0},
};

// Under a compute load a board runs its memory up to a tenth below the rated clock, and its SMs up
// to a quarter above theirs.
static const double MIN_MEMORY_CLOCK_SHARE = 0.9, MAX_SM_CLOCK_SHARE = 1.25;

// What is needed of a launch; 0 where it is missing.
typedef struct device {
  double l2_bytes, bus_bits;
  double sm_mhz, l2_mhz, memory_mhz; // during the launch
  double rated_sm_mhz, rated_memory_mhz;
} device;

typedef struct builder {
  sl_config *config;
  sl_error *error;
  bool ok;
} builder;

static device device_of(const sl_ncu_launch *launch) {
  return (device){
      SL_NCU_FIRST_OF(launch, ATTRIBUTE("l2_cache_size")),
      SL_NCU_FIRST_OF(launch, ATTRIBUTE("global_memory_bus_width"), ATTRIBUTE("fb_bus_width")),
      sl_ncu_reported_sm_mhz(launch),
      SL_NCU_FIRST_OF(launch, "lts__cycles_elapsed.avg.per_second") / 1e6,
      SL_NCU_FIRST_OF(launch, "dram__cycles_elapsed.avg.per_second", "DRAM Frequency") / 1e6,
      SL_NCU_FIRST_OF(launch, ATTRIBUTE("clock_rate"), ATTRIBUTE("max_gpu_frequency_khz")) / 1e3,
      SL_NCU_FIRST_OF(launch, ATTRIBUTE("memory_clock_rate"), ATTRIBUTE("max_mem_frequency_khz")) /
          1e3};
}

bool sl_ncu_check_device(const sl_ncu_launch *launch, const char *path, sl_error *error) {
  device found = device_of(launch);
  const char *missing = !launch->compute_capability              ? "compute_capability_major"
                        : !launch->sm_count                      ? "multiprocessor_count"
                        : found.l2_bytes <= 0                    ? "l2_cache_size"
                        : found.bus_bits <= 0                    ? "global_memory_bus_width"
                        : found.sm_mhz + found.rated_sm_mhz <= 0 ? "clock_rate"
                        : found.memory_mhz + found.rated_memory_mhz <= 0 ? "memory_clock_rate"
                        : !sl_ncu_find(launch, ATTRIBUTE("ecc_enabled")) ? "ecc_enabled"
                                                                         : NULL;
  return !missing ||
         sl_fail_at(error, path, 0,
                    "it lacks device attributes, such as device__attribute_%s; collect them with "
                    "`ncu --csv --page raw --set full ./app > export.csv`",
                    missing);
}

static const generation *nearest_generation(uint32_t version) {
  const generation *nearest = generations;
  while (nearest + 1 < generations + SL_COUNT(generations) &&
         2 * version > nearest[0].version + nearest[1].version)
    nearest++;
  return nearest;
}

// As in a preset, the value has a label and a source but no place, so it is not the user's.
static void set_text(builder *to, const char *key, const char *value, sl_label label,
                     const char *source) {
  to->ok = to->ok && sl_config_set(to->config, key, value, to->config->name, to->error);
  if (!to->ok)
    return;
  sl_origin *origin =
      &to->config->origins[sl_param_find(sl_config_keys, key, to->error) - sl_config_keys];
  *origin = (sl_origin){.label = label};
  snprintf(origin->source, sizeof origin->source, "%s", source);
}

static void set(builder *to, const char *key, double value, sl_label label, const char *source) {
  char text[32];
  snprintf(text, sizeof text, "%.10g", value);
  set_text(to, key, text, label, source);
}

// Without the attribute, the generation's value stays.
static void set_attribute(builder *to, const char *key, double value) {
  if (value > 0)
    set(to, key, value, SL_LABEL_MEASURED, "the export's device attributes");
}

// The generation's carve-outs end at the device's largest. If that is larger, so is L1.
static void set_carve_outs(builder *to, double max_kib) {
  const sl_config *config = to->config;
  sl_number_list sizes = config->sm.shared_kib;
  double more_kib = max_kib - (double)sizes.values[sizes.count - 1];
  if (max_kib <= 0 || more_kib == 0)
    return;
  char list[SL_PARAM_PRINT_BYTES], *end = list;
  for (uint32_t i = 0; i < sizes.count && (double)sizes.values[i] < max_kib; i++)
    end += snprintf(end, 16, "%u, ", (unsigned)sizes.values[i]);
  snprintf(end, 32, "%.10g", max_kib);
  const char *source = "the export's shared memory of an SM";
  set_text(to, "sm.shared_kib", list, SL_LABEL_DERIVED, source);
  if (more_kib > 0)
    set(to, "l1.ways",
        config->l1.ways + ceil(more_kib * 1024 / config->l1.sets / config->memory.line_bytes),
        SL_LABEL_DERIVED, source);
}

static void set_sms(builder *to, const sl_ncu_launch *launch) {
  set_attribute(to, "sm.version", launch->compute_capability);
  set_attribute(to, "sm.count", launch->sm_count);
  set_attribute(to, "sm.warps", SL_NCU_FIRST_OF(launch, ATTRIBUTE("max_warps_per_multiprocessor")));
  set_attribute(to, "sm.blocks",
                SL_NCU_FIRST_OF(launch, ATTRIBUTE("max_blocks_per_multiprocessor"),
                                ATTRIBUTE("limits_max_cta_per_sm")));
  set_attribute(to, "sm.registers",
                SL_NCU_FIRST_OF(launch, ATTRIBUTE("max_registers_per_multiprocessor")));
  set_carve_outs(
      to, floor(SL_NCU_FIRST_OF(launch, ATTRIBUTE("max_shared_memory_per_multiprocessor")) / 1024));
}

// The attribute l2s_count often counts slices that are disabled, so the size decides.
static void set_l2(builder *to, double bytes) {
  const sl_config *config = to->config;
  double set_bytes = (double)config->l2.ways * config->memory.line_bytes;
  double slices = fmin(fmax(round(bytes / set_bytes / config->l2.sets), 1), SL_MAX_SLICES);
  double sets = fmax(round(bytes / set_bytes / slices), 1);
  set(to, "l2.slices", slices, SL_LABEL_DERIVED,
      "the export's L2 size, in the generation's slices");
  if (sets != config->l2.sets)
    set(to, "l2.sets", sets, SL_LABEL_DERIVED, "the export's L2 size");
}

// Each controller needs the same number of slices, and of channels.
static void set_channels(builder *to, double bus_channels) {
  const sl_config *config = to->config;
  uint32_t channels = (uint32_t)fmin(fmax(round(bus_channels), 1), SL_MAX_CHANNELS);
  uint32_t controllers = (uint32_t)sl_divide_up(channels, config->dram.channels_per_controller);
  while (channels % controllers || config->slices % controllers)
    controllers--;
  uint32_t each = channels / controllers;
  const char *source = "the export's bus width, shared evenly among the slices";
  set(to, "dram.controllers", controllers, SL_LABEL_DERIVED, source);
  set(to, "dram.channels_per_controller", each, SL_LABEL_DERIVED, source);
  // Ada's maps were measured on AD102, with 12 controllers and 1,024 sets.
  if (config->slice_map.kind != SL_MAP_RTX4090 ||
      (sl_config_slice_map_fits(config) && controllers == 12 && config->l2.sets == 1024))
    return;
  const char *const maps[] = {"l2.slice_map", "l2.set_map", "dram.map"};
  for (size_t i = 0; i < SL_COUNT(maps); i++)
    set_text(to, maps[i], "ipoly", SL_LABEL_ASSUMED, "no map is known for these counts");
}

// ncu divides cycles by a duration that is too long for a short launch, so all its clocks read low
// by one factor. The memory's rated clock gives that factor. If it would make the SMs too fast, the
// memory really was slow.
static void correct_low_clocks(device *found, const char *path, sl_warnings *warnings) {
  double share = found->rated_memory_mhz > 0 ? found->memory_mhz / found->rated_memory_mhz : 0;
  if (share <= 0 || share >= MIN_MEMORY_CLOCK_SHARE ||
      found->sm_mhz / share > MAX_SM_CLOCK_SHARE * found->rated_sm_mhz)
    return;
  sl_warn(warnings, SL_NOTE,
          "%s: the memory clock reads %.0f%% of its rating, as all clocks can in a short launch; "
          "they are scaled up together",
          path, 100 * share);
  found->sm_mhz /= share;
  found->l2_mhz /= share;
  found->memory_mhz /= share;
}

static void set_clocks(builder *to, const generation *family, const device *found) {
  const sl_config *config = to->config;
  double sm_mhz = round(found->sm_mhz > 0 ? found->sm_mhz : found->rated_sm_mhz);
  set(to, "clock.sm_mhz", sm_mhz, SL_LABEL_MEASURED,
      found->sm_mhz > 0 ? "the export's SM clock" : "the export's rated SM clock");
  double usual_l2_mhz = round(fmax(family->l2_ratio * sm_mhz, family->min_l2_mhz));
  // A rated SM clock is only a stand-in for the launch's own, which L2 must then follow.
  if (found->l2_mhz > 0)
    set(to, "clock.l2_mhz", round(found->l2_mhz), SL_LABEL_MEASURED, "the export's L2 clock");
  else if (found->sm_mhz > 0 && usual_l2_mhz != sm_mhz)
    set(to, "clock.l2_mhz", usual_l2_mhz, SL_LABEL_ESTIMATED,
        "the generation's L2 clock at this SM clock, in public ncu reports");
  // Whatever the kind of memory, a pin carries two bits in each of ncu's memory clocks.
  double memory_mhz = found->memory_mhz > 0 ? found->memory_mhz : found->rated_memory_mhz;
  double sectors_per_us = memory_mhz * 2 * found->bus_bits / 8 / SL_SECTOR_BYTES;
  set(to, "clock.dram_mhz",
      round(100 * sectors_per_us * config->dram.timing.burst / sl_config_channels(config)) / 100,
      SL_LABEL_DERIVED, "the export's memory clock and bus width; timings stay in clocks");
}

// Boards with ECC keep their memory at its rated clock, though in a short launch it may read a few
// percent low while the SM clock does not.
static void correct_memory_clock(device *found, bool has_ecc) {
  if (has_ecc && found->memory_mhz >= MIN_MEMORY_CLOCK_SHARE * found->rated_memory_mhz)
    found->memory_mhz = fmax(found->memory_mhz, found->rated_memory_mhz);
}

bool sl_config_like_launch(sl_config *config, const sl_ncu_launch *launch, const char *path,
                           sl_warnings *warnings, sl_error *error) {
  uint32_t version = launch->compute_capability;
  const generation *family = nearest_generation(version);
  if (!sl_ncu_check_device(launch, path, error) ||
      !sl_config_from_base(config, path, family->preset, error))
    return false;
  if (version != family->version)
    sl_warn(warnings, SL_WARNING,
            "%s: no generation is known for compute capability %u.%u, so the nearest stands in: "
            "%s (%u.%u)",
            path, version / 10, version % 10, family->preset, family->version / 10,
            family->version % 10);
  snprintf(config->gpu.description, sizeof config->gpu.description,
           "the GPU of an ncu export, on the generation %s", family->preset);
  sl_error too_long; // the name then stays empty
  (void)sl_config_set(config, "gpu.device", launch->device, "", &too_long);
  builder to = {config, error, true};
  device found = device_of(launch);
  bool has_ecc = SL_NCU_FIRST_OF(launch, ATTRIBUTE("ecc_enabled")) > 0;
  correct_low_clocks(&found, path, warnings);
  correct_memory_clock(&found, has_ecc);
  set_sms(&to, launch);
  set_l2(&to, found.l2_bytes);
  set_channels(&to, found.bus_bits / family->channel_bits);
  set_clocks(&to, family, &found);
  set_text(&to, "dram.ecc", has_ecc ? family->ecc : "none", SL_LABEL_MEASURED,
           "the export's device attributes");
  return to.ok;
}

// Sets `best` to the launch whose clocks read least low, and loads it.
static bool choose_launch(sl_ncu_export *file, sl_ncu_launch *best, sl_warnings *warnings,
                          sl_error *error) {
  *best = file->launches[0];
  double best_mhz = -1;
  for (size_t i = 0; i < file->launch_count; i++) {
    sl_ncu_launch launch = file->launches[i];
    sl_error incomplete;
    if (!sl_ncu_load(file, &launch, error))
      return false;
    if (!sl_ncu_check_device(&launch, "", &incomplete))
      continue;
    if (best_mhz >= 0 && (launch.compute_capability != best->compute_capability ||
                          launch.sm_count != best->sm_count)) {
      sl_warn(warnings, SL_WARNING, "%s has launches of different GPUs; the first is modelled",
              file->text.name);
    } else if (sl_ncu_reported_sm_mhz(&launch) > best_mhz) {
      best_mhz = sl_ncu_reported_sm_mhz(&launch);
      *best = launch;
    }
  }
  return sl_ncu_load(file, best, error);
}

bool sl_config_like_export(sl_config *config, const char *path, sl_decimal_mark mark,
                           sl_warnings *warnings, sl_error *error) {
  sl_ncu_export file;
  if (!sl_ncu_open(&file, path, mark, error))
    return false;
  sl_warnings_add_all(warnings, &file.warnings);
  sl_ncu_launch launch;
  bool ok = choose_launch(&file, &launch, warnings, error) &&
            sl_config_like_launch(config, &launch, path, warnings, error);
  if (ok && sl_ncu_reported_sm_mhz(&launch) <= 0)
    sl_warn(warnings, SL_NOTE,
            "%s lacks gpc__cycles_elapsed.avg.per_second, so the SMs get their rated %g MHz; ncu "
            "runs them slower by default",
            path, config->clock.sm_mhz);
  sl_ncu_free(&file);
  return ok;
}
