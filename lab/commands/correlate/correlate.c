// sectorlab correlate: the model against ncu exports, kernel by kernel.
#include "lab/cli/distinct_files.h"
#include "lab/commands/commands.h"
#include "lab/commands/correlate/pair.h"
#include "lab/commands/correlate/reports.h"

enum { MAX_PAIRS = 1024 };

// A -D, and how many inputs stood before it.
typedef struct placed_define {
  const char *text;
  size_t inputs_before;
} placed_define;

typedef struct correlate_options {
  lab_format format;
  const char *page_path;
  const lab_arguments *arguments;
  const char *exports[MAX_PAIRS];
  size_t export_count;
  placed_define defines[4 * MAX_PAIRS];
  size_t define_count;
  unsigned threads;
  bool partial;
  lab_defines aliases;
  lab_model_options model;
  sl_rtl_settings rtl;
  sl_wave_settings waves;
} correlate_options;

static bool take_export(void *target, const char *value, sl_error *error) {
  correlate_options *options = target;
  if (options->export_count == MAX_PAIRS)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d", MAX_PAIRS);
  options->exports[options->export_count++] = value;
  return true;
}

static bool take_define(void *target, const char *value, sl_error *error) {
  correlate_options *options = target;
  if (options->define_count == SL_COUNT(options->defines))
    return sl_fail(error, SL_BAD_INPUT, "the limit is %zu", SL_COUNT(options->defines));
  options->defines[options->define_count++] =
      (placed_define){value, options->arguments->operand_count};
  return true;
}

static bool take_alias(void *target, const char *value, sl_error *error) {
  return lab_define(&((correlate_options *)target)->aliases, value, error);
}

static const lab_option pair_options[] = {
    {"--ncu", "FILE", "the CSV export of the same launches; one for each INPUT", take_export, 0},
    {"--alias", "NAME=EXPORTED", "the name that a kernel has in the export", take_alias, 0},
    {"-D", "NAME=VALUE", "set a parameter of the INPUT before it, or of all if it comes first",
     take_define, 0},
    {"--partial", NULL, "run a trace that lacks blocks or exits, and mark the result", NULL,
     offsetof(correlate_options, partial)},
    {0},
};

static const lab_option output_options[] = {
    {"--report", "FILE.html", "also write a page with scatter plots", NULL,
     offsetof(correlate_options, page_path)},
    {0},
};

static bool check_options(const correlate_options *options, sl_error *error) {
  size_t inputs = options->arguments->operand_count;
  if (options->export_count != inputs)
    return sl_fail(error, SL_BAD_INPUT,
                   "correlate needs one --ncu FILE for each INPUT, and has %zu for %zu",
                   options->export_count, inputs);
  const char *waves = options->waves.waves.path;
  if (inputs > 1 && waves)
    return sl_fail(error, SL_BAD_INPUT, "--waves needs a single INPUT");
  return lab_check_distinct_from_waves("--report", options->page_path, waves, error);
}

static bool prepare_pair(const correlate_options *options, lab_comparison *comparison, size_t index,
                         sl_error *error) {
  lab_pair *pair = &comparison->pairs[index];
  pair->input = options->arguments->words[index];
  pair->defines.partial = options->partial;
  pair->threads = options->threads;
  pair->export_path = options->exports[index];
  for (size_t i = 0; i < options->define_count; i++) {
    const placed_define *define = &options->defines[i];
    if ((!define->inputs_before || define->inputs_before == index + 1) &&
        !lab_define(&pair->defines, define->text, error))
      return sl_fail(error, error->status, "-D: %s", error->message);
  }
  return lab_pair_match(comparison, pair, options->model.mark, &options->aliases, error) &&
         lab_pair_choose_gpu(pair, &options->model, error);
}

// Every pair is matched before the first is run, so that a mistake in the last costs no time.
static bool prepare(const correlate_options *options, lab_comparison *comparison, sl_error *error) {
  comparison->pairs = sl_arena_alloc(&comparison->arena, options->export_count, sizeof(lab_pair));
  if (!comparison->pairs)
    return sl_fail_memory(error);
  comparison->pair_count = options->export_count;
  size_t max_kernels = 0;
  for (size_t i = 0; i < comparison->pair_count; i++) {
    if (!prepare_pair(options, comparison, i, error))
      return false;
    max_kernels += sl_min(comparison->pairs[i].ours.count, comparison->pairs[i].exported.count);
  }
  comparison->kernels = sl_arena_alloc(&comparison->arena, max_kernels, sizeof(lab_kernel));
  return (comparison->kernels || sl_fail_memory(error)) &&
         (!options->page_path || lab_output_check(options->page_path, &sl_html_file, error));
}

// The page comes first, so that a pipe that closes early does not cost it.
static void report(const correlate_options *options, lab_comparison *comparison, sl_error *error) {
  if (error->status != SL_OK)
    comparison->failure = sl_arena_format(&comparison->arena, "%s", error->message);
  if (!lab_comparison_finish(comparison, error))
    return;
  sl_error later;
  if (options->page_path && !lab_comparison_write_page(comparison, options->page_path, &later))
    lab_keep_first_error(error, &later);
  if (options->format == LAB_TABLE)
    lab_comparison_print_table(comparison);
  else if (options->format == LAB_CSV)
    lab_comparison_print_csv(comparison);
  else
    lab_comparison_print_json(comparison);
}

static bool correlate(lab_arguments *arguments, sl_error *error) {
  correlate_options options = {.arguments = arguments};
  const lab_option_group groups[] = {{"Workload and export", pair_options, &options},
                                     {"Workload and export", lab_thread_options, &options.threads},
                                     {"GPU", lab_gpu_options, &options.model},
                                     {"Model", lab_mode_options, &options.model},
                                     {"Verilog", sl_cosim_options, &options.rtl},
                                     {"Waveform", sl_waveform_options, &options.waves},
                                     {"Output", lab_csv_format_options, &options.format},
                                     {"Output", output_options, &options},
                                     {"Output", lab_force_options, NULL},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error) || !check_options(&options, error))
    return false;
  sl_rtl_note_overrides(&options.rtl, &lab_warnings);
  lab_comparison comparison = {0};
  bool ok = prepare(&options, &comparison, error);
  for (size_t i = 0; ok && i < comparison.pair_count; i++)
    ok = lab_pair_simulate(&comparison, &comparison.pairs[i], &options.rtl, &options.waves, error);
  if (comparison.kernel_count)
    report(&options, &comparison, error);
  lab_comparison_free(&comparison);
  return error->status == SL_OK;
}

const lab_command lab_correlate_command = {
    .name = "correlate",
    .summary = "compare the model with an ncu export, kernel by kernel",
    .operands = "INPUT --ncu FILE",
    .min_operands = 1,
    .max_operands = MAX_PAIRS,
    .details =
        "INPUT is as for `sectorlab run`. Repeat INPUT --ncu FILE for a suite. The export gives\n"
        "the GPU and the SM clock, unless options do. To make one:\n"
        "  ncu --csv --page raw --clock-control base --set full ./app > counters.csv\n\n"
        "Example:\n"
        "  sectorlab correlate traces/ --ncu counters.csv --report report.html\n",
    .main = correlate,
};
