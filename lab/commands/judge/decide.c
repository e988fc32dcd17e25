// sectorlab decide: the experiment that tells a study's survivors apart.
#include "lab/cli/outcome.h"
#include "lab/cli/pool.h"
#include "lab/commands/commands.h"
#include "lab/commands/judge/search.h"
#include "lab/commands/judge/verdicts.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_BUDGET = 128, MAX_BUDGET = 1 << 16 };

// Counters that a probe's export has. The amounts allow for what a GPU counts beside a kernel.
static const struct {
  const char *metric, *tolerance;
} default_observables[] = {
    {"hwkeep", "5%"},
    {"l1_store_hits / l1_stores", "0.05"},
    {"l1_load_hits / l1_loads", "0.05"},
    {"l2_reads", "5% + 32"},
    {"dram_reads", "10% + 600"},
    {"dram_writes", "10% + 600"},
};

typedef struct decide_options {
  lab_format format;
  const char *between, *metric, *tolerance, *budget, *seed;
  size_t workers;
  lab_defines defines, varied;
  lab_model_options model;
} decide_options;

static bool take_define(void *defines, const char *value, sl_error *error) {
  return lab_define(defines, value, error);
}

static const lab_option search_options[] = {
    {"-D", "NAME=VALUE", "hold a parameter of the kernel at one value", take_define,
     offsetof(decide_options, defines)},
    {"--vary", "NAME=V1,V2,...", "try these values, in place of the kernel's own", take_define,
     offsetof(decide_options, varied)},
    {"--between", "A,B,...", "these hypotheses, in place of the survivors", NULL,
     offsetof(decide_options, between)},
    {"--metric", "METRIC", "compare this (default: the best of six that a probe exports)", NULL,
     offsetof(decide_options, metric)},
    {"--tolerance", "AMOUNT", "how well it can be measured (default with --metric: 5%)", NULL,
     offsetof(decide_options, tolerance)},
    {"--budget", "POINTS", "try at most so many (default: 128)", NULL,
     offsetof(decide_options, budget)},
    {"--seed", "N", "of the search, if it cannot try them all (default: 1)", NULL,
     offsetof(decide_options, seed)},
    {"--jobs", "N", "runs at a time (default: one a core)", lab_take_worker_count,
     offsetof(decide_options, workers)},
    {"--partial", NULL, "judge on a trace that lacks blocks or exits, and mark the result", NULL,
     offsetof(decide_options, defines.partial)},
    {0},
};

static bool fail_in(const char *option, sl_error *error) {
  return sl_fail(error, error->status, "%s: %s", option, error->message);
}

static bool add_observable(lab_search *search, const char *metric, const char *tolerance,
                           sl_error *error) {
  lab_observable *observable = &search->observables[search->observable_count++];
  observable->tolerance_text = tolerance;
  return (lab_quantity_parse(&observable->quantity, metric, error) || fail_in("--metric", error)) &&
         (lab_tolerance_parse(&observable->tolerance, tolerance, error) ||
          fail_in("--tolerance", error));
}

static bool read_limits(const decide_options *options, lab_search *search, sl_error *error) {
  if (options->budget && !sl_take_number(options->budget, 1, MAX_BUDGET, &search->budget, error))
    return fail_in("--budget", error);
  if (options->seed && !sl_take_number(options->seed, 0, UINT64_MAX, &search->seed, error))
    return fail_in("--seed", error);
  if (options->metric)
    return add_observable(search, options->metric, options->tolerance ? options->tolerance : "5%",
                          error);
  if (options->tolerance)
    return sl_fail(error, SL_BAD_INPUT, "--tolerance needs --metric");
  for (size_t i = 0; i < SL_COUNT(default_observables); i++)
    if (!add_observable(search, default_observables[i].metric, default_observables[i].tolerance,
                        error))
      return false;
  return true;
}

// The last value given for a name, or NULL.
static const char *value_in(const lab_defines *defines, const char *name) {
  for (size_t i = defines->count; i--;)
    if (!strcmp(defines->list[i].name, name))
      return defines->list[i].value;
  return NULL;
}

static bool own_values(const sl_kernel_parameter *parameter, lab_values *values, sl_arena *arena) {
  values->list = sl_arena_alloc(arena, parameter->value_count, sizeof *values->list);
  for (size_t i = 0; values->list && i < parameter->value_count; i++) {
    size_t earlier = 0;
    while (parameter->values[earlier] != parameter->values[i])
      earlier++;
    if (earlier == i)
      values->list[values->count++] = sl_arena_format(arena, "%" PRId64, parameter->values[i]);
  }
  return !arena->failed;
}

static bool add_dimension(const decide_options *options, const sl_kernel_parameter *parameter,
                          lab_search *search, sl_error *error) {
  sl_arena *arena = &search->study->arena;
  const char *varied = value_in(&options->varied, parameter->name);
  if (value_in(&options->defines, parameter->name))
    return !varied || sl_fail(error, SL_BAD_INPUT, "%s has both -D and --vary", parameter->name);
  if (!varied && !parameter->value_count)
    return true;
  if (search->dimension_count + search->setup.define_count == LAB_MAX_DEFINES)
    return sl_fail(error, SL_BAD_INPUT, "at most %d parameters can be set or varied",
                   LAB_MAX_DEFINES);
  lab_dimension *added = &search->dimensions[search->dimension_count++];
  added->name = sl_arena_format(arena, "%s", parameter->name);
  if (varied && !lab_values_parse(&added->values, varied, arena, error))
    return fail_in("--vary", error);
  if (!varied && !own_values(parameter, &added->values, arena))
    return sl_fail_memory(error);
  const char *usual = sl_arena_format(arena, "%" PRId64, parameter->value);
  for (size_t i = 0; i < added->values.count; i++) {
    uint64_t number = 0;
    const char *value = added->values.list[i];
    if (!sl_parse_u64(value + (*value == '-'), &number))
      return sl_fail(error, SL_BAD_INPUT, "--vary: '%.60s' is not a whole number without a unit",
                     value);
    if (!strcmp(value, usual))
      added->usual = i;
  }
  return true;
}

static bool check_varied(const lab_defines *varied, const sl_kernel_parameter *parameters,
                         size_t count, sl_error *error) {
  for (size_t i = 0; i < varied->count; i++) {
    size_t found = 0;
    while (found < count && strcmp(parameters[found].name, varied->list[i].name) != 0)
      found++;
    if (found == count)
      return sl_fail(error, SL_BAD_INPUT, "--vary: the kernel has no parameter %s",
                     varied->list[i].name);
  }
  return true;
}

static bool read_kernel(const decide_options *options, const char *input, lab_search *search,
                        sl_error *error) {
  sl_arena *arena = &search->study->arena;
  lab_setup *setup = &search->setup;
  if (!sl_input_is_kernel(input))
    return sl_fail_at(error, input, 0,
                      "decide needs a .kernel file, or a name that `sectorlab kernels` lists");
  if (!lab_snapshot_add_workload(&search->study->snapshot, input, error))
    return false;
  setup->input = input;
  setup->defines = sl_arena_alloc(arena, options->defines.count, sizeof *setup->defines);
  if (!setup->defines)
    return sl_fail_memory(error);
  for (size_t i = 0; i < options->defines.count; i++)
    setup->defines[setup->define_count++] = sl_arena_format(
        arena, "%s=%s", options->defines.list[i].name, options->defines.list[i].value);
  sl_workload *kernel = lab_setup_open(setup, error);
  if (!kernel)
    return false;
  size_t count = 0;
  const sl_kernel_parameter *parameters = sl_kernel_parameters(kernel, &count);
  bool ok = check_varied(&options->varied, parameters, count, error);
  for (size_t i = 0; ok && i < count; i++)
    ok = add_dimension(options, &parameters[i], search, error);
  sl_workload_destroy(kernel);
  return ok;
}

static bool choose_named(const char *list, const lab_study *study, lab_hypothesis *chosen,
                         size_t *count, sl_arena *arena, sl_error *error) {
  lab_values names;
  if (!lab_values_parse(&names, list, arena, error))
    return false;
  for (size_t i = 0; i < names.count; i++) {
    size_t found = 0;
    while (found < study->hypothesis_count &&
           strcmp(study->hypotheses[found].name, names.list[i]) != 0)
      found++;
    if (found == study->hypothesis_count)
      return sl_fail(error, SL_BAD_INPUT, "%s has no hypothesis '%.60s'", study->name,
                     names.list[i]);
    chosen[(*count)++] = study->hypotheses[found];
  }
  return *count > 1 || sl_fail(error, SL_BAD_INPUT, "name at least two hypotheses");
}

static bool choose_hypotheses(const decide_options *options, lab_search *search, sl_error *error) {
  lab_study *study = search->study;
  lab_hypothesis *chosen = sl_arena_alloc(&study->arena, study->hypothesis_count, sizeof *chosen);
  if (!chosen)
    return sl_fail_memory(error);
  search->hypotheses = chosen;
  if (options->between)
    return choose_named(options->between, study, chosen, &search->hypothesis_count, &study->arena,
                        error) ||
           fail_in("--between", error);
  lab_verdicts verdicts;
  if (!lab_judge(&verdicts, study, options->workers, error) ||
      !lab_verdicts_check(&verdicts, error))
    return false;
  for (size_t i = 0; i < study->hypothesis_count; i++) {
    search->left_out |= lab_verdict_left_out(&verdicts, i) != NULL;
    if (lab_survives(&verdicts, i))
      chosen[search->hypothesis_count++] = study->hypotheses[i];
  }
  return true;
}

static bool report(const lab_search *search, lab_format format, sl_error *error) {
  lab_run_warnings_report(&search->study->warnings, search->study->run_count, "run");
  if (search->left_out)
    sl_warn(&lab_warnings, SL_LEFT_OUT, "which hypotheses survive " LAB_LEFT_OUT_TEXT);
  return lab_snapshot_check(&search->study->snapshot, error) &&
         (format == LAB_JSON ? lab_decision_print_json : lab_decision_print_table)(search, error);
}

static bool decide(lab_arguments *arguments, sl_error *error) {
  decide_options options = {0};
  const lab_option_group groups[] = {
      {"Search", search_options, &options},
      {"GPU, in place of the study's", lab_gpu_options, &options.model},
      {"Output", lab_format_options, &options.format},
      {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  lab_study study;
  lab_search search = {
      .study = &study, .budget = DEFAULT_BUDGET, .seed = 1, .workers = options.workers};
  bool ok = lab_study_open(&study, arguments->words[0], options.defines.partial, error) &&
            read_limits(&options, &search, error) &&
            lab_study_setup(&study, &options.model, &search.setup, error) &&
            read_kernel(&options, arguments->words[1], &search, error) &&
            choose_hypotheses(&options, &search, error) &&
            (search.hypothesis_count < 2 || lab_search_run(&search, error)) &&
            report(&search, options.format, error);
  lab_study_close(&study);
  return ok;
}

const lab_command lab_decide_command = {
    .name = "decide",
    .summary = "find the experiment that tells a study's survivors apart",
    .operands = "STUDY KERNEL",
    .min_operands = 2,
    .max_operands = 2,
    .details =
        "It judges the study, and searches the `vary` values of the kernel's parameters for the\n"
        "point at which the survivors' predictions differ most. It prints those, the command that\n"
        "makes the probe, and the lines that take the probe's export back into the study.\n\n"
        "Example:\n"
        "  sectorlab decide store-merging probe_merge\n",
    .main = decide,
};
