// sectorlab hash analyze: a map's balance and conflicts, by stride or on a workload.
#include "lab/cli/input.h"
#include "lab/cli/outcome.h"
#include "lab/cli/watched.h"
#include "lab/commands/hash/actions.h"
#include "lab/commands/hash/analysis.h"

#include <stdio.h>

enum { MAX_STRIDES = 1024 };

typedef struct analyze_options {
  lab_format format;
  const char *page_path;
  uint64_t strides[MAX_STRIDES];
  size_t stride_count;
  uint64_t base, lines;
  lab_defines defines;
  lab_map_choice choice;
} analyze_options;

static bool take_strides(void *target, const char *value, sl_error *error) {
  analyze_options *options = target;
  do {
    char word[64];
    size_t length = strcspn(value, ",");
    snprintf(word, sizeof word, "%.*s", (int)sl_min(length, sizeof word), value);
    if (options->stride_count == MAX_STRIDES)
      return sl_fail(error, SL_BAD_INPUT, "the limit is %d", MAX_STRIDES);
    if (!sl_take_number(sl_trim(word), 1, UINT64_C(1) << 48,
                        &options->strides[options->stride_count++], error))
      return false;
    value += length;
  } while (*value++);
  return true;
}

static bool take_base(void *target, const char *value, sl_error *error) {
  return sl_take_number(value, 0, UINT64_MAX, &((analyze_options *)target)->base, error);
}

static bool take_lines(void *target, const char *value, sl_error *error) {
  return sl_take_number(value, 1, LAB_MAX_PATTERN_LINES, &((analyze_options *)target)->lines,
                        error);
}

static const lab_option stride_options[] = {
    {"--stride", "BYTES,...", "the strides (default: from a line to 1 MiB)", take_strides, 0},
    {"--base", "ADDRESS", "where each starts (default: 0)", take_base, 0},
    {"--lines", "N", "how many lines each has (default: what fills the map)", take_lines, 0},
    {0},
};

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default) or json", lab_take_table_or_json, 0},
    {"--report", "FILE.html", "also write a page with heat maps", NULL,
     offsetof(analyze_options, page_path)},
    {0},
};

static bool check_options(const analyze_options *options, const char *input, sl_error *error) {
  if (input && (options->stride_count || options->base || options->lines))
    return sl_fail(error, SL_BAD_INPUT, "give an INPUT, or --stride, --base and --lines; not both");
  if (!input && options->defines.count)
    return sl_fail(error, SL_BAD_INPUT, "-D needs a kernel file as INPUT");
  if (!input && options->defines.partial)
    return sl_fail(error, SL_BAD_INPUT, "--partial needs a trace as INPUT");
  return true;
}

// Call once all inputs have been noted.
static bool check_page(const analyze_options *options, sl_error *error) {
  return !options->page_path || lab_output_check(options->page_path, &sl_html_file, error);
}

// The powers of two; then multiples of three, which suit no count of 24 or 36, and padded rows.
static void choose_strides(analyze_options *options, uint64_t line_bytes) {
  static const uint64_t others[] = {384, 1152, 3072, 36864, 4096 + 128, 65536 + 128};
  for (uint64_t stride = line_bytes; stride <= 1 << 20; stride *= 2)
    options->strides[options->stride_count++] = stride;
  for (size_t i = 0; i < SL_COUNT(others); i++)
    options->strides[options->stride_count++] = others[i];
}

static bool gather(analyze_options *options, lab_analysis *analysis, sl_error *error) {
  if (analysis->input) {
    sl_workload *workload = lab_input_open(analysis->input, &options->defines, error);
    lab_watched watched;
    bool ok = workload && check_page(options, error) &&
              lab_analyze_workload(analysis, lab_watch(&watched, workload), error);
    sl_workload_destroy(workload);
    return ok;
  }
  if (!check_page(options, error))
    return false;
  if (!options->stride_count)
    choose_strides(options, analysis->map->chip.config.memory.line_bytes);
  for (size_t i = 0; i < options->stride_count; i++)
    if (!lab_analyze_stride(analysis, options->base, options->strides[i], options->lines, error))
      return false;
  return lab_analyze_random(analysis, options->base, options->lines, error);
}

static void report(const analyze_options *options, const lab_analysis *analysis, sl_error *error) {
  sl_error own = {0};
  if (error->status != SL_OK) // a page or JSON file must show that it is incomplete
    sl_warn(&lab_warnings, SL_LEFT_OUT, "the analysis stopped early, and has only the first %s",
            lab_count(analysis->count, "kernel").text);
  if (options->page_path && !lab_analysis_write_page(analysis, options->page_path, &own))
    lab_keep_first_error(error, &own);
  if (options->format == LAB_TABLE)
    lab_analysis_print_table(analysis);
  else
    lab_analysis_print_json(analysis);
}

static bool analyze(lab_arguments *arguments, sl_error *error) {
  analyze_options options = {0};
  const lab_option_group groups[] = {LAB_MAP_GROUPS(options.choice),
                                     {"Strides", stride_options, &options},
                                     {"Workload", lab_define_options, &options.defines},
                                     {"Output", output_options, &options},
                                     {"Output", lab_force_options, NULL},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error) ||
      !check_options(&options, arguments->words[0], error))
    return false;
  lab_analysis analysis = {.map = lab_map_open(&options.choice, error),
                           .input = arguments->words[0]};
  // The kernels before a damaged one are still reported.
  if (analysis.map && (gather(&options, &analysis, error) || (analysis.input && analysis.count)))
    report(&options, &analysis, error);
  lab_analysis_free(&analysis);
  lab_map_close(analysis.map, error);
  return error->status == SL_OK;
}

const lab_command lab_hash_analyze_command = {
    .name = "hash analyze",
    .summary = "show a map's balance and conflicts, by stride or on a workload",
    .operands = "[INPUT] --map MAP",
    .max_operands = 1,
    .details = "INPUT is as for `sectorlab run`. Without one, it tries strides.\n\n"
               "Examples:\n"
               "  sectorlab hash analyze --map l1-set --set l1.set_map=xor\n"
               "  sectorlab hash analyze transpose_naive --map l2-set --report sets.html\n",
    .main = analyze,
};
