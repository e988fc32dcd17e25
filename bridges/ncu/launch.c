#include "bridges/ncu/launch.h"

#include "bridges/ncu/number.h"
#include "tlm/util/bits.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

double sl_ncu_first_of(const sl_ncu_launch *launch, const char *const *names) {
  for (; *names; names++) {
    const sl_ncu_metric *metric = sl_ncu_find(launch, *names);
    if (metric && metric->value > 0)
      return metric->value;
  }
  return 0;
}

static uint32_t as_count(double value) {
  return value <= UINT32_MAX ? (uint32_t)value : 0;
}

// Reads three numbers. With `are_grouped`, only a comma and a space separate them: "(1,024, 1, 1)".
static bool parse_dimensions(const char *text, bool are_grouped, uint32_t dimensions[3]) {
  uint64_t values[3] = {0};
  size_t count = 0;
  for (const char *at = text; *at; at++) {
    if (!isdigit((unsigned char)*at))
      continue;
    bool goes_on = count && (isdigit((unsigned char)at[-1]) ||
                             (are_grouped && (at[-1] != ' ' || isdigit((unsigned char)at[-2]))));
    if (!goes_on && ++count > 3)
      return false;
    values[count - 1] = values[count - 1] * 10 + (uint64_t)(*at - '0');
    if (values[count - 1] > UINT32_MAX)
      return false;
  }
  for (size_t i = 0; count == 3 && i < 3; i++)
    dimensions[i] = (uint32_t)values[i];
  return count == 3;
}

// `shape` is "grid" or "block".
static bool find_shape(const sl_ncu_launch *launch, const char *text, const char *shape,
                       uint32_t dimensions[3], uint64_t *size) {
  for (int i = 0; i < 3; i++) {
    char name[32];
    snprintf(name, sizeof name, "launch__%s_dim_%c", shape, 'x' + i);
    dimensions[i] = as_count(SL_NCU_FIRST_OF(launch, name));
  }
  if (*text && !sl_ncu_parse_count(text, size) && !parse_dimensions(text, false, dimensions) &&
      !parse_dimensions(text, true, dimensions))
    return false;
  uint64_t product = (uint64_t)dimensions[0] * dimensions[1] * dimensions[2];
  if (product)
    *size = product;
  else
    memset(dimensions, 0, 3 * sizeof *dimensions);
  return true;
}

// "8.6", or from a spreadsheet "8,6", "8.60" or "12".
static uint32_t parse_capability(const char *text) {
  sl_number number;
  if (!sl_parse_number(text, strchr(text, ',') ? SL_DECIMAL_COMMA : SL_DECIMAL_POINT, &number))
    return 0;
  double tenths = sl_number_value(&number, &(sl_unit_scale){.exponent = 1, .factor = 1});
  return tenths >= 10 && tenths < 1000 ? (uint32_t)tenths : 0;
}

double sl_ncu_reported_sm_mhz(const sl_ncu_launch *launch) {
  return SL_NCU_FIRST_OF(launch, "gpc__cycles_elapsed.avg.per_second",
                         "sm__cycles_elapsed.avg.per_second", "gpc__frequency", "SM Frequency") /
         1e6;
}

static double sm_clock_mhz(const sl_ncu_launch *launch) {
  double mhz = sl_ncu_reported_sm_mhz(launch);
  double cycles =
      SL_NCU_FIRST_OF(launch, "gpc__cycles_elapsed.avg", "sm__cycles_elapsed.avg",
                      "gpc__cycles_elapsed.max", "sm__cycles_elapsed.max", "Elapsed Cycles");
  double ns =
      SL_NCU_FIRST_OF(launch, "gpu__time_duration.sum", "gpu__time_duration.avg", "Duration");
  return mhz > 0 ? mhz : ns >= 1 ? cycles / ns * 1e3 : 0;
}

static void describe_device(sl_ncu_launch *launch, const sl_ncu_run *rows, sl_arena *arena) {
  const char *device = rows->fields[SL_COLUMN_DEVICE], *number = strrchr(device, '(');
  if (!launch->device)
    launch->device = rows->fields[SL_COLUMN_DEVICE_NAME];
  if (!*launch->device && isalpha((unsigned char)*device)) // nvprof's "NAME (NUMBER)"
    launch->device = number ? sl_arena_format(arena, "%.*s",
                                              (int)(number - device) - (number[-1] == ' '), device)
                            : device;
  launch->compute_capability = parse_capability(rows->fields[SL_COLUMN_CAPABILITY]);
  if (!launch->compute_capability)
    launch->compute_capability =
        as_count(10 * SL_NCU_FIRST_OF(launch, "device__attribute_compute_capability_major") +
                 SL_NCU_FIRST_OF(launch, "device__attribute_compute_capability_minor"));
  launch->sm_count = as_count(SL_NCU_FIRST_OF(launch, "device__attribute_multiprocessor_count",
                                              "launch__sm_count", "# SMs"));
  launch->sm_clock_mhz = sm_clock_mhz(launch);
}

bool sl_ncu_describe_launch(sl_ncu_launch *launch, sl_ncu_export *result, sl_error *error) {
  const sl_ncu_run *rows = launch->rows;
  const char *const *fields = rows->fields;
  launch->name = fields[SL_COLUMN_KERNEL];
  if (!sl_ncu_parse_count(fields[SL_COLUMN_ID], &launch->id))
    launch->id = (uint64_t)(launch - result->launches);
  launch->invocations = 1;
  const char *invocations = fields[SL_COLUMN_INVOCATIONS];
  if (*invocations && !sl_ncu_parse_count(invocations, &launch->invocations))
    return sl_fail_at(error, result->text.name, rows->line,
                      "the number of invocations '%.40s' is not a whole number", invocations);
  launch->grid_size = as_count(SL_NCU_FIRST_OF(launch, "launch__grid_size", "Grid Size"));
  launch->block_size = as_count(SL_NCU_FIRST_OF(launch, "launch__block_size", "Block Size"));
  describe_device(launch, rows, &result->arena);
  if (!launch->compute_capability && *fields[SL_COLUMN_CAPABILITY] && !result->warnings.count)
    sl_warn(&result->warnings, SL_WARNING,
            "%s:%u: the CC '%.40s' is not a version such as 8.6, so the GPU's version is unknown",
            result->text.name, rows->line, fields[SL_COLUMN_CAPABILITY]);
  if (find_shape(launch, fields[SL_COLUMN_GRID], "grid", launch->grid, &launch->grid_size) &&
      find_shape(launch, fields[SL_COLUMN_BLOCK], "block", launch->block, &launch->block_size))
    return true;
  return sl_fail_at(error, result->text.name, rows->line,
                    "the grid size '%.40s' and block size '%.40s' should each read (X, Y, Z)",
                    fields[SL_COLUMN_GRID], fields[SL_COLUMN_BLOCK]);
}

// Since Volta, a counter's name ends with how it was rolled up: "dram__bytes_read.sum".
sl_ncu_source sl_ncu_source_of(const sl_ncu_launch *launch) {
  static const char *const units[] = {"dram__", "gpc__",  "gpu__", "lts__",
                                      "sm__",   "smsp__", "tex__"};
  if (launch->compute_capability)
    return launch->compute_capability < 70 ? SL_NCU_BEFORE_VOLTA : SL_NCU_SINCE_VOLTA;
  sl_ncu_source source = SL_NCU_SINCE_VOLTA;
  for (size_t m = 0; m < launch->metric_count; m++) {
    const char *name = launch->metrics[m].name;
    for (size_t i = 0; i < SL_COUNT(units); i++) {
      if (strncmp(name, units[i], strlen(units[i])) != 0)
        continue;
      if (strchr(name, '.'))
        return SL_NCU_SINCE_VOLTA;
      source = SL_NCU_BEFORE_VOLTA;
    }
  }
  return source;
}
