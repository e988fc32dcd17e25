// Evidence from an ncu export. Launches are paired as `sectorlab correlate` pairs them, and the
// counters of those that have a partner are summed on both sides.
#include "lab/cli/outcome.h"
#include "lab/commands/correlate/pair.h"
#include "lab/commands/judge/reader.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct totals {
  bool *launches;
  size_t launch_count, taken;
  double values[LAB_NO_METRIC];
} totals;

static bool sum_launches(const lab_pair *pair, uint64_t only, totals *sum, sl_arena *arena,
                         sl_error *error) {
  sum->launches = sl_arena_alloc(arena, pair->launch_count, sizeof *sum->launches);
  if (!sum->launches)
    return sl_fail_memory(error);
  for (size_t i = 0; i < pair->launch_count; i++) {
    const lab_launch *partner = pair->ours.list[pair->entry_of[i]].partner;
    if (!partner || (only && only != i + 1))
      continue;
    double values[LAB_METRICS];
    lab_metrics_of_export(partner->launch, values);
    for (size_t metric = 0; metric < LAB_METRICS; metric++)
      sum->values[metric] += values[metric];
    sum->launches[i] = true;
    sum->launch_count = i + 1;
    sum->taken++;
  }
  if (!only && sum->taken < pair->launch_count)
    sl_warn(&lab_warnings, SL_WARNING,
            "%s has %zu of the %zu launches of %s; only those are compared", pair->export_path,
            sum->taken, pair->launch_count, pair->input);
  return sum->taken ||
         sl_fail(error, SL_BAD_INPUT, "nothing in %s matches launch %" PRIu64 " of %s",
                 pair->export_path, only, pair->input);
}

static bool check_metric(const totals *sum, size_t metric, const char *path, sl_error *error) {
  if (metric == LAB_NO_METRIC)
    return true;
  if (metric == LAB_LOAD_LATENCY)
    return sl_fail(error, SL_BAD_INPUT, "an export has no load latency; give it as a range");
  const char *name = lab_metrics[metric].name;
  if (isnan(sum->values[metric]))
    return sl_fail_at(error, path, 0, "it has no %s for the matching launches", name);
  if (lab_metrics[metric].is_rate && sum->taken > 1)
    return sl_fail(error, SL_BAD_INPUT,
                   "%s cannot be summed over %zu launches; use a ratio of counts, or `launch = N`",
                   name, sum->taken);
  double percent = lab_impossible_percent(sum->values, metric);
  if (percent > 0)
    sl_warn(&lab_warnings, SL_WARNING, "%s: %s is %.1f%% of its lookups, which no model can give",
            path, name, percent);
  return true;
}

static bool observe(const totals *sum, const char *path, lab_observation *observation,
                    sl_error *error) {
  lab_question *question = &observation->question;
  if (!check_metric(sum, question->quantity.numerator, path, error) ||
      !check_metric(sum, question->quantity.denominator, path, error))
    return false;
  double value = lab_quantity_of(&question->quantity, sum->values);
  observation->measured = (lab_range){value, value};
  question->launches = sum->launches;
  question->launch_count = sum->launch_count;
  return isfinite(value) ||
         sl_fail_at(error, path, 0, "%s divides by 0 there", question->quantity.name);
}

// What the export chose is written into the setup, so that the printed commands repeat it.
static bool choose_gpu(lab_study *study, lab_comparison *comparison, lab_pair *pair,
                       lab_setup *setup, sl_error *error) {
  lab_model_options options = {.gpu = setup->gpu,
                               .config_path = setup->config_path,
                               .like_path = setup->like_path,
                               .mark = setup->mark,
                               .cache_control = setup->cache_control};
  for (size_t i = 0; i < setup->settings.count; i++)
    options.settings[options.setting_count++] = sl_arena_format(
        &comparison->arena, "%s=%s", setup->settings.list[i].key, setup->settings.list[i].value);
  if (!lab_pair_choose_gpu(pair, &options, error))
    return false;
  const sl_config *config = &pair->model.config;
  setup->like_path = pair->like_path;
  setup->gpu = setup->config_path || setup->like_path ? NULL : config->name;
  if (!lab_setup_load(study, setup, error))
    return false;
  // These are the matched launch's, where --gpu-like may take another's.
  const sl_config *loaded = &setup->model->config;
  const struct {
    const char *key;
    double mhz;
    bool is_needed;
  } clocks[] = {
      {"clock.sm_mhz", config->clock.sm_mhz, !strcmp(pair->clock_source, "export")},
      {"clock.l2_mhz", config->clock.l2_mhz, config->clock.l2_mhz != loaded->clock.l2_mhz},
      {"clock.dram_mhz", config->clock.dram_mhz, config->clock.dram_mhz != loaded->clock.dram_mhz}};
  for (size_t i = 0; i < SL_COUNT(clocks); i++) {
    lab_setting clock = {clocks[i].key, sl_arena_format(&study->arena, "%.10g", clocks[i].mhz), 0};
    if (clocks[i].is_needed && !lab_settings_find(&setup->settings, clock.key) &&
        !lab_settings_put(&setup->settings, clock, &study->arena, error))
      return false;
  }
  return true;
}

bool lab_export_read(lab_study *study, const lab_section *section, uint64_t launch,
                     lab_setup *setup, lab_observation *observations, size_t count,
                     sl_error *error) {
  const lab_entry *ncu = lab_section_find(section, "ncu");
  const lab_entry *alias = lab_section_find(section, "alias");
  lab_defines aliases = {0};
  if (alias && !lab_define(&aliases, alias->value, error))
    return lab_study_blame(study, alias->line, error);
  lab_pair *pair = sl_arena_alloc(&study->arena, 1, sizeof *pair);
  if (!pair)
    return sl_fail_memory(error);
  pair->input = setup->input;
  pair->export_path = lab_study_path(study, ncu->value);
  lab_comparison comparison = {.pairs = pair, .pair_count = 1};
  totals sum = {0};
  bool ok = lab_setup_defines(setup, &pair->defines, error) &&
            lab_pair_match(&comparison, pair, setup->mark, &aliases, error) &&
            choose_gpu(study, &comparison, pair, setup, error) &&
            sum_launches(pair, launch, &sum, &study->arena, error);
  for (size_t i = 0; ok && i < count; i++)
    ok = observe(&sum, pair->export_path, &observations[i], error);
  lab_comparison_free(&comparison);
  if (!ok && (strstr(error->message, "--decimal") || strstr(error->message, "--alias")))
    sl_error_append(error, "\nIn a study, write that option as a line: `decimal = ` or `alias = `");
  return ok || lab_study_blame(study, ncu->line, error);
}
