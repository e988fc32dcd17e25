// sectorlab ncu: what an export of Nsight Compute or nvprof holds, in unscaled units.
#include "lab/commands/commands.h"
#include "lab/commands/correlate/pair.h"
#include "lab/commands/correlate/reports.h"

#include <inttypes.h>

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default), json or csv", lab_take_table_json_or_csv, 0},
    {0},
};

static void print_shape(const char *name, const uint32_t dimensions[3], uint64_t size) {
  if (dimensions[0])
    printf(", %s %ux%ux%u", name, dimensions[0], dimensions[1], dimensions[2]);
  else if (size)
    printf(", %s of %" PRIu64, name, size);
}

static void print_launch(const sl_ncu_launch *launch) {
  printf("%" PRIu64 ": %s\n  %s", launch->id, lab_shortened(launch->name, 120).text,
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
  puts("\n");
  for (size_t i = 0; i < launch->metric_count; i++) {
    const sl_ncu_metric *metric = &launch->metrics[i];
    printf("  %-66s %16.15g%s%s\n", lab_shortened(metric->name, 120).text, metric->value,
           *metric->unit ? " " : "", lab_shortened(metric->unit, 30).text);
  }
}

static void print_csv(const sl_ncu_launch *launch, size_t *rows) {
  for (size_t i = 0; i < launch->metric_count; i++) {
    printf("%" PRIu64, launch->id);
    const char *texts[] = {launch->name, launch->metrics[i].name, launch->metrics[i].unit};
    for (size_t t = 0; t < 3; t++) {
      putchar(',');
      lab_csv_text(stdout, texts[t]);
    }
    printf(",%.15g,", launch->metrics[i].value);
    if (!(*rows)++)
      lab_csv_warnings(stdout, &lab_warnings);
    putchar('\n');
  }
}

static json_t *number_or_null(double value) {
  return value > 0 ? lab_json_number(value) : json_null();
}

static json_t *launch_as_json(const sl_ncu_launch *launch) {
  json_t *metrics = json_object();
  for (size_t i = 0; i < launch->metric_count; i++) {
    json_t *name = lab_json_text(launch->metrics[i].name);
    json_object_set_new(metrics, json_string_value(name),
                        lab_json_number(launch->metrics[i].value));
    json_decref(name);
  }
  json_t *device =
      json_pack("{sosososo}", "name", *launch->device ? lab_json_text(launch->device) : json_null(),
                "compute_capability", number_or_null(launch->compute_capability), "sm_count",
                number_or_null(launch->sm_count), "sm_mhz", number_or_null(launch->sm_clock_mhz));
  return json_pack("{sosIsIsosososo}", "name", lab_json_text(launch->name), "id",
                   (json_int_t)launch->id, "invocations", (json_int_t)launch->invocations, "grid",
                   lab_json_dimensions(launch->grid), "block", lab_json_dimensions(launch->block),
                   "device", device, "metrics", metrics);
}

static bool begin_json(const sl_ncu_export *profile, sl_error *error) {
  static const char *const sources[] = {[SL_NCU_SINCE_VOLTA] = "ncu",
                                        [SL_NCU_BEFORE_VOLTA] = "ncu-before-volta",
                                        [SL_NCU_NVPROF] = "nvprof"};
  printf("{\"format\": 1, \"source\": \"%s\", \"warnings\": ", sources[profile->source]);
  bool ok = lab_json_write(stdout, lab_json_warnings(&lab_warnings), false, error);
  puts(", \"kernels\": [");
  return ok;
}

// One launch at a time, so that a large export needs little memory.
static bool print_launches(sl_ncu_export *profile, lab_format format, sl_error *error) {
  bool ok = format != LAB_JSON || begin_json(profile, error);
  if (format == LAB_CSV)
    puts("id,name,metric,unit,value,warnings");
  for (size_t i = 0, rows = 0; ok && i < profile->launch_count; i++) {
    sl_ncu_launch launch = profile->launches[i];
    if (!sl_ncu_load(profile, &launch, error))
      return false;
    if (i && format != LAB_CSV)
      putchar(format == LAB_JSON ? ',' : '\n');
    if (format == LAB_JSON)
      ok = lab_json_write(stdout, launch_as_json(&launch), true, error);
    else if (format == LAB_CSV)
      print_csv(&launch, &rows);
    else
      print_launch(&launch);
  }
  if (ok && format == LAB_JSON)
    puts("]}");
  return ok;
}

static bool ncu(lab_arguments *arguments, sl_error *error) {
  lab_format format = LAB_TABLE;
  sl_decimal_mark mark = SL_DECIMAL_FROM_FILE;
  const lab_option_group groups[] = {
      {"Input", lab_decimal_options, &mark}, {"Output", output_options, &format}, {0}};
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
