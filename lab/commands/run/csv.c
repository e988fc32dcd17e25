// The report for spreadsheets: a row for each kernel, and a column for each ncu metric.
#include "lab/cli/outcome.h"
#include "lab/commands/run/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Each row ends with the warnings of the whole run, so the rows wait here, each with a NUL after
// it.
static struct {
  FILE *stream;
  char *bytes;
  size_t size;
} rows;

static bool begin(const lab_report *report, sl_error *error) {
  sl_ncu_value values[SL_NCU_VALUES];
  sl_ncu_values(&report->total, values);
  fputs("id,name,cycles,warp_instructions,hwkeep", stdout);
  for (size_t i = 0; i < SL_NCU_VALUES; i++)
    printf(",%s", values[i].name);
  puts(",flushed_sectors,warnings");
  rows.stream = open_memstream(&rows.bytes, &rows.size);
  return rows.stream || sl_fail_memory(error);
}

static void add_number(double value, int decimals) {
  fputc(',', rows.stream);
  if (!isnan(value))
    fprintf(rows.stream, "%.*f", decimals, value);
}

static bool add_kernel(const lab_report *report, const sl_kernel_result *kernel,
                       const sl_ncu_view *view, sl_error *error) {
  (void)report;
  fprintf(rows.stream, "%" PRIu64 ",", kernel->launch.id);
  lab_csv_text(rows.stream, kernel->launch.name);
  add_number(kernel->is_fast ? NAN : (double)kernel->cycles, 0);
  add_number((double)kernel->counters.sm.instructions, 0);
  double keep = 0;
  add_number(sl_ncu_hwkeep(view, &keep) ? keep : NAN, 4);
  sl_ncu_value values[SL_NCU_VALUES];
  sl_ncu_values(view, values);
  for (size_t i = 0; i < SL_NCU_VALUES; i++)
    add_number(values[i].value, values[i].is_count ? 0 : 4);
  add_number((double)kernel->flushed_sectors, 0);
  return (fputc('\0', rows.stream) != EOF && !ferror(rows.stream)) || sl_fail_memory(error);
}

static bool end(const lab_report *report, const sl_error *outcome, sl_error *error) {
  (void)report, (void)outcome;
  bool is_whole = !ferror(rows.stream);
  is_whole &= !fclose(rows.stream) && rows.bytes;
  for (size_t at = 0; is_whole && at < rows.size; at += strlen(rows.bytes + at) + 1) {
    printf("%s,", rows.bytes + at);
    lab_csv_warnings(stdout, &lab_warnings);
    putchar('\n');
  }
  free(rows.bytes);
  return is_whole || sl_fail_memory(error);
}

const lab_report_format lab_csv_report = {begin, add_kernel, end};
