// sectorlab sweep: a grid of settings or designs over workloads, into one CSV and a page of plots.
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/pool.h"
#include "lab/commands/commands.h"
#include "lab/commands/sweep/comparison.h"
#include "lab/commands/sweep/page.h"
#include "lab/commands/sweep/runners.h"
#include "tlm/util/words.h"

#include <string.h>
#include <strings.h>

enum { DEFAULT_NOISE_RUNS = 5 };

typedef struct sweep_options {
  lab_sweep_plan plan;
  lab_model_options model;
  const char *path;
  const char *jobs_text, *noise_text, *fingerprint;
  uint64_t jobs;   // 0 if not given
  lab_shard shard; // its count is 0 if not given
  bool slurm, gather, omits_cost;
  size_t input_count; // of the operands, the rest being shards; at first, those before --gather
  const lab_arguments *arguments;
  sl_words words; // as they were typed
} sweep_options;

static bool take_axis(void *target, const char *value, sl_error *error) {
  return lab_plan_add_axis(&((sweep_options *)target)->plan, value, error);
}

static bool take_shard(void *target, const char *value, sl_error *error) {
  char first[24];
  size_t length = strcspn(value, "/");
  snprintf(first, sizeof first, "%.*s", (int)length, value);
  uint64_t index = 0, count = 0;
  if (!value[length] || !sl_parse_u64(first, &index) || !sl_parse_u64(value + length + 1, &count) ||
      !count || index > count)
    return sl_fail(error, SL_BAD_INPUT, "'%.100s' is not I/N with I from 1 to N, such as 2/4",
                   value);
  ((sweep_options *)target)->shard = (lab_shard){index, count};
  return true;
}

static bool take_gather(void *target, const char *value, sl_error *error) {
  (void)value;
  (void)error;
  sweep_options *options = target;
  options->gather = true;
  options->input_count = options->arguments->operand_count;
  return true;
}

static const lab_option grid_options[] = {
    {"--vary", "KEY=V1,V2,...",
     "a config key, a kernel's parameter or Verilog; repeat it for a grid", take_axis, 0},
    {"--noise-runs", "N", "further runs of each point, for the noise band (5 or 0; see below)",
     NULL, offsetof(sweep_options, noise_text)},
    {"--no-cost", NULL, "do not synthesise the blocks that vary", NULL,
     offsetof(sweep_options, omits_cost)},
    {"-o", "FILE.csv", "the results; FILE.html gets the plots", NULL,
     offsetof(sweep_options, path)},
    {"--jobs", "N", "points at a time (default: all cores); with --slurm, array tasks", NULL,
     offsetof(sweep_options, jobs_text)},
    {"--shard", "I/N", "run only every Nth point, from point I", take_shard, 0},
    {"--gather", NULL, "run nothing, and join the shards' files that follow it", take_gather, 0},
    {"--slurm", NULL, "run it as a Slurm job array, and gather the results", NULL,
     offsetof(sweep_options, slurm)},
    {"--fingerprint", "HASH", "run only if this is the sweep's, as in the column `sweep`", NULL,
     offsetof(sweep_options, fingerprint)},
    {0},
};

// The shards start at the first name with .csv in it. Failing that, they follow --gather, or else
// the first operand.
static size_t count_inputs(const sweep_options *options) {
  size_t operands = options->arguments->operand_count, before = options->input_count;
  if (!options->gather)
    return operands;
  for (size_t count = 1; count < operands; count++)
    if (strstr(options->arguments->words[count], ".csv"))
      return count;
  return before && before < operands ? before : 1;
}

// By default only a comparison of Verilog or over several workloads pays for a noise band.
static bool choose_noise_runs(sweep_options *options, sl_error *error) {
  lab_sweep_plan *plan = &options->plan;
  bool compares = plan->input_count > 1 || plan->costed_roles;
  uint64_t runs = compares && plan->designs > 1 && !plan->model.fast ? DEFAULT_NOISE_RUNS : 0;
  if (options->noise_text && (!sl_parse_u64(options->noise_text, &runs) ||
                              (runs && (runs < LAB_MIN_NOISE_RUNS || runs > LAB_MAX_NOISE_RUNS))))
    return sl_fail_at(error, "--noise-runs", 0, "'%.100s' is not 0, or a number from %d to %d",
                      options->noise_text, LAB_MIN_NOISE_RUNS, LAB_MAX_NOISE_RUNS);
  plan->noise_runs = runs;
  return !runs || !plan->model.fast ||
         sl_fail_at(error, "--noise-runs", 0, "fast mode gives no times, and so no speed-up");
}

static bool check_options(sweep_options *options, const lab_arguments *arguments, sl_error *error) {
  if (!options->plan.axis_count || !options->path)
    return sl_fail(error, SL_BAD_INPUT, "sweep needs --vary KEY=V1,V2,... and -o FILE.csv");
  if (options->slurm + options->gather + (options->shard.count > 0) > 1)
    return sl_fail(error, SL_BAD_INPUT, "give only one of --shard, --gather and --slurm");
  if (options->gather && arguments->operand_count == 1)
    return sl_fail(error, SL_BAD_INPUT, "--gather needs the shards' files after INPUT");
  options->input_count = count_inputs(options);
  uint64_t max = options->slurm ? LAB_MAX_POINTS : LAB_MAX_WORKERS;
  return !options->jobs_text || sl_take_number(options->jobs_text, 1, max, &options->jobs, error) ||
         sl_fail_at(error, "--jobs", 0, "%s", error->message);
}

// A Slurm task's words. The job script's own -o and --jobs override these.
static const char *const *task_options(sweep_options *options) {
  sl_words kept = {.arena = &options->plan.arena};
  const char *const *inputs = (const char *const *)options->arguments->words, *const *next = inputs;
  for (size_t i = 0; i < options->words.count; i++) {
    const char *word = options->words.items[i];
    if (word == *next)
      next++;
    else if (strcmp(word, "--") != 0 && strcmp(word, "--slurm") != 0)
      sl_words_add(&kept, word);
  }
  sl_words_add_all(&kept, "--fingerprint", options->plan.fingerprint, "--");
  sl_words_add_list(&kept, inputs);
  return kept.items;
}

static bool gather(lab_results *results, char *const *paths, sl_error *error) {
  for (; *paths; paths++)
    if (!lab_results_add_file(results, *paths, error))
      return false;
  size_t missing = lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING), first = 0;
  while (missing && results->points[first].status != LAB_POINT_MISSING)
    first++;
  return !missing ||
         sl_fail(error, SL_BAD_INPUT,
                 "the shards lack %zu of the %zu points, such as point %zu (%s). The others are "
                 "kept: gather more%s",
                 missing, results->plan->points, first + 1,
                 lab_plan_describe(results->plan, first, &results->arena),
                 results->layout.is_release_1
                     ? ", which only sectorlab 0.1.0 can run"
                     : ", or run the rest by leaving out --gather and its files");
}

static bool run_points(sweep_options *options, const lab_arguments *arguments, lab_results *results,
                       sl_error *error) {
  if (options->gather)
    return gather(results, arguments->words + options->input_count, error);
  size_t done = lab_results_count(results, options->shard, LAB_POINT_OK);
  if (done)
    lab_say("note", "an earlier run has done %zu of the points", done);
  if (options->slurm)
    return lab_sweep_run_on_slurm(results, task_options(options), options->jobs, error);
  lab_results_forget_failures(results, options->shard);
  return lab_sweep_run_here(results, options->shard, options->jobs, error);
}

static const char *page_path_for(const char *path, sl_arena *arena) {
  size_t length = strlen(path);
  bool has_suffix = length > 4 && !strcasecmp(path + length - 4, ".csv");
  return sl_arena_format(arena, "%.*s.html", (int)(has_suffix ? length - 4 : length), path);
}

static bool report_failures(lab_results *results, lab_shard shard, sl_error *error) {
  size_t failed = 0, first = 0;
  for (size_t i = results->plan->points; i--;) {
    if (lab_shard_has(shard, i) && results->points[i].status != LAB_POINT_OK) {
      failed++;
      first = i;
    }
  }
  bool is_check = lab_results_count(results, shard, LAB_POINT_CHECK_FAILED);
  return !failed ||
         sl_fail(error, is_check ? SL_CHECK_FAILED : SL_BAD_INPUT, "%s failed, %sat %s: %s",
                 lab_count(failed, "point").text, failed == 1 ? "" : "the first ",
                 lab_plan_describe(results->plan, first, &results->arena),
                 results->points[first].cause);
}

// Only a whole sweep is plotted, so a shard needs no page unless it completes the sweep.
static bool check_page(const lab_results *results, lab_shard shard, const sl_output *page,
                       sl_error *error) {
  return lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING) >
             lab_results_count(results, shard, LAB_POINT_MISSING) ||
         sl_output_check(page, &lab_output_rules, error);
}

static bool finish(lab_results *results, lab_shard shard, const sl_output *page, sl_error *error) {
  size_t points = results->plan->points;
  size_t missing = lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING);
  lab_results_warn(results);
  if (!lab_results_commit(results, error) ||
      (!missing && !lab_sweep_write_page(results, page, error)))
    return false;
  if (!missing && lab_is_comparison(results))
    lab_comparison_print(results);
  if (missing)
    printf("%s has %zu of the %zu points\n", results->path, points - missing, points);
  else
    printf("%s has %s, plotted in %s\n", results->path, lab_count(points, "point").text,
           page->name);
  return report_failures(results, shard, error);
}

static bool run_sweep(sweep_options *options, const lab_arguments *arguments, sl_error *error) {
  lab_sweep_plan *plan = &options->plan;
  if (!options->shard.count)
    options->shard = LAB_WHOLE_SWEEP;
  sl_rtl_note_overrides(&plan->rtl, &lab_warnings);
  if (!lab_model_read(&plan->model, &options->model, error) ||
      !lab_plan_complete(plan, arguments->words, options->input_count, error) ||
      !choose_noise_runs(options, error))
    return false;
  plan->costed_roles = options->omits_cost ? 0 : plan->costed_roles;
  if (!lab_plan_take_fingerprint(plan, error))
    return false;
  // It is read once here, but again by each Slurm task.
  const char *config =
      options->model.like_path ? options->model.like_path : options->model.config_path;
  if (options->slurm && config && !lab_snapshot_add_file(&plan->snapshot, config, error))
    return false;
  if (options->fingerprint && strcmp(options->fingerprint, plan->fingerprint) != 0)
    return sl_fail(error, SL_BAD_INPUT,
                   "the sweep's fingerprint is %s, not %s: its input, settings, values or build of "
                   "sectorlab differ",
                   plan->fingerprint, options->fingerprint);
  if (!strncmp(options->path, "/dev/", 5) && strncmp(options->path, "/dev/shm/", 9) != 0)
    return sl_fail_at(error, options->path, 0,
                      "-o needs an ordinary file, as a journal and a plot go beside it");
  sl_output page = {page_path_for(options->path, &plan->arena), &sl_html_file, .is_unnamed = true};
  if (plan->arena.failed)
    return sl_fail_memory(error);
  lab_results results;
  bool ok = lab_results_open(&results, plan, options->path, arguments->words + options->input_count,
                             error) &&
            check_page(&results, options->shard, &page, error) &&
            run_points(options, arguments, &results, error) &&
            finish(&results, options->shard, &page, error);
  lab_results_close(&results);
  return ok;
}

static bool sweep(lab_arguments *arguments, sl_error *error) {
  sweep_options options = {.plan = {.designs = 1, .points = 1},
                           .arguments = arguments,
                           .words.arena = &options.plan.arena};
  sl_words_add_list(&options.words, (const char *const *)arguments->words);
  const lab_option_group groups[] = {{"Sweep", grid_options, &options},
                                     {"Workload", lab_define_options, &options.plan.defines},
                                     {"GPU", lab_gpu_options, &options.model},
                                     {"Model", lab_mode_options, &options.model},
                                     {"Verilog", sl_cosim_options, &options.plan.rtl},
                                     {"Files", lab_force_options, NULL},
                                     {0}};
  bool ok = lab_parse_arguments(arguments, groups, error) &&
            check_options(&options, arguments, error) && run_sweep(&options, arguments, error);
  lab_snapshot_free(&options.plan.snapshot);
  sl_arena_free(&options.plan.arena);
  return ok;
}

const lab_command lab_sweep_command = {
    .name = "sweep",
    .summary = "compare settings or designs over workloads, in one CSV and in plots",
    .operands = "INPUT... --vary KEY=V1,V2,... -o FILE.csv",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .details =
        "INPUT is as for `sectorlab run`. After an interruption, the same command goes on where\n"
        "it stopped, and tries failed points again. sbatch takes its usual settings from the\n"
        "environment, such as SBATCH_PARTITION and SBATCH_TIMELIMIT.\n\n"
        "The key rtl.BLOCK takes c, rtl (our Verilog) or your files, and rtl.BLOCK.PARAMETER the\n"
        "values of one of their parameters. Speed-ups are over the first value of every key. With\n"
        "such a key or several inputs, each point runs 5 more times with other seeds and start\n"
        "times, to tell a difference from noise.\n\n"
        "Example:\n"
        "  sectorlab sweep transpose_naive --vary merge.entries=0,4,16,64 --vary size=64,128 \\\n"
        "    -o merge.csv\n",
    .main = sweep,
};
