// sectorlab ncu: what an export of Nsight Compute or nvprof holds, in unscaled units.
#include "lab/commands/commands.h"
#include "lab/commands/correlate/pair.h"

#include <inttypes.h>

static void print_shape(const char *name, const uint32_t dimensions[3], uint64_t size) {
  if (dimensions[0])
    printf(", %s %ux%ux%u", name, dimensions[0], dimensions[1], dimensions[2]);
  else if (size)
    printf(", %s of %" PRIu64, name, size);
}

// People read the unit after the value. In CSV, the first row has the warnings.
static void add_metric(lab_table *table, const sl_ncu_launch *launch, const sl_ncu_metric *metric) {
  bool has_warnings = table->format == LAB_CSV && !table->rows;
  LAB_CELLS(table, {"id", LAB_COUNT(launch->id)}, {"name", LAB_TEXT(launch->name)},
            {"metric", "", LAB_TEXT(metric->name), .width = 66}, {"unit", LAB_TEXT(metric->unit)},
            {"value", "", LAB_NUMBER(metric->value), .width = 15},
            {NULL, "", LAB_TEXT(metric->unit), .gap = 1},
            {"warnings", LAB_TEXT(has_warnings ? lab_joined_warnings(&lab_warnings) : "")});
}

static void print_launch(const sl_ncu_launch *launch, const char *before) {
  printf("%s%" PRIu64 ": %s\n  %s", before, launch->id, lab_shortened(launch->name, 120).text,
         lab_shortened(*launch->device ? launch->device : "unnamed GPU", 60).text);
  if (launch->compute_capability)
    printf(", sm_%u", launch->compute_capability);
  if (launch->sm_count)
    printf(", %u SMs", launch->sm_count);
  if (launch->sm_clock_mhz > 0)
    printf(", %.0f MHz", launch->sm_clock_mhz);
  print_shape("grid", launch->grid, launch->grid_size);
  print_shape("block", launch->block, launch->block_size);
  if (launch->invocations > 1)
    printf(", average of %" PRIu64 " launches", launch->invocations);
  putchar('\n');
  lab_table table = {.title = "", .omits_headings = true, .indent = 2};
  for (size_t i = 0; i < launch->metric_count; i++) {
    add_metric(&table, launch, &launch->metrics[i]);
    lab_table_end_row(&table);
  }
  lab_table_end(&table);
}

static json_t *launch_as_json(const sl_ncu_launch *launch) {
  json_t *metrics = json_object();
  for (size_t i = 0; i < launch->metric_count; i++)
    LAB_JSON_ADD(metrics, {launch->metrics[i].name, LAB_NUMBER(launch->metrics[i].value)});
  json_t *device = LAB_OBJECT(
      {"name", LAB_TEXT(launch->device), .is_missing = !*launch->device},
      {"compute_capability", LAB_COUNT(launch->compute_capability),
       .is_missing = !launch->compute_capability},
      {"sm_count", LAB_COUNT(launch->sm_count), .is_missing = !launch->sm_count},
      {"sm_mhz", LAB_NUMBER(launch->sm_clock_mhz), .is_missing = launch->sm_clock_mhz <= 0});
  return LAB_OBJECT({"name", LAB_TEXT(launch->name)}, {"id", LAB_COUNT(launch->id)},
                    {"invocations", LAB_COUNT(launch->invocations)},
                    {"grid", LAB_NESTED(lab_json_dimensions(launch->grid))},
                    {"block", LAB_NESTED(lab_json_dimensions(launch->block))},
                    {"device", LAB_NESTED(device)}, {"metrics", LAB_NESTED(metrics)});
}

// One launch at a time, so that a large export needs little memory.
static bool print_launches(sl_ncu_export *profile, lab_format format, sl_error *error) {
  static const char *const sources[] = {[SL_NCU_SINCE_VOLTA] = "ncu",
                                        [SL_NCU_BEFORE_VOLTA] = "ncu-before-volta",
                                        [SL_NCU_NVPROF] = "nvprof"};
  lab_table csv = {.format = LAB_CSV};
  if (format == LAB_JSON) {
    json_t *head = LAB_OBJECT({"format", LAB_COUNT(1)},
                              {"source", LAB_TEXT(sources[profile->source])}, LAB_WARNINGS_CELL);
    lab_json_print("{", head, JSON_EMBED, ", \"kernels\": [\n");
  } else if (format == LAB_CSV) {
    add_metric(&csv, &(sl_ncu_launch){0}, &(sl_ncu_metric){0});
    lab_table_end_header(&csv);
  }
  for (size_t i = 0; i < profile->launch_count; i++) {
    sl_ncu_launch launch = profile->launches[i];
    if (!sl_ncu_load(profile, &launch, error))
      break;
    if (format == LAB_JSON)
      lab_json_print(i ? "," : "", launch_as_json(&launch), JSON_INDENT(2), "\n");
    else if (format == LAB_TABLE)
      print_launch(&launch, i ? "\n" : "");
    for (size_t m = 0; format == LAB_CSV && m < launch.metric_count; m++) {
      add_metric(&csv, &launch, &launch.metrics[m]);
      lab_table_end_row(&csv);
    }
  }
  lab_table_end(&csv);
  if (format == LAB_JSON && error->status == SL_OK && !lab_scratch.failed)
    puts("]}");
  return error->status == SL_OK;
}

static bool ncu(lab_arguments *arguments, sl_error *error) {
  lab_format format = LAB_TABLE;
  sl_decimal_mark mark = SL_DECIMAL_FROM_FILE;
  const lab_option_group groups[] = {
      {"Input", lab_decimal_options, &mark}, {"Output", lab_csv_format_options, &format}, {0}};
  sl_ncu_export profile;
  if (!lab_parse_arguments(arguments, groups, error) ||
      !sl_ncu_open(&profile, arguments->words[0], mark, error))
    return false;
  sl_warnings_add_all(&lab_warnings, &profile.warnings);
  if (profile.source != SL_NCU_SINCE_VOLTA)
    sl_warn(&lab_warnings, SL_NOTE,
            "this export is from %s, so its metrics have no counterpart in the model",
            profile.source == SL_NCU_NVPROF ? "nvprof" : "a GPU before Volta");
  bool ok = print_launches(&profile, format, error);
  sl_ncu_free(&profile);
  return ok;
}

const lab_command lab_ncu_command = {
    .name = "ncu",
    .summary = "show the launches and metrics of an Nsight Compute export",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .details =
        "FILE is CSV from ncu or nvprof: wide, long or a summary (which gives its Average), also\n"
        "as a spreadsheet saves it, with numbers in any locale. Values are shown unscaled: in\n"
        "bytes, in nanoseconds, and per second. Those that are not one number are left out.\n\n"
        "Example:\n"
        "  ncu --csv --page raw --set full ./app > app.csv\n"
        "  sectorlab ncu app.csv --format json\n",
    .main = ncu,
};
