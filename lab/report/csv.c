// The report for spreadsheets: a row for each kernel, and a column for each ncu metric.
#include "lab/report/report.h"

#include <inttypes.h>
#include <math.h>

static bool begin(const lab_report *report, sl_error *error) {
  (void)error;
  sl_ncu_value values[SL_NCU_VALUES];
  sl_ncu_values(&report->total, values);
  fputs("id,name,cycles,warp_instructions,hwkeep", stdout);
  for (size_t i = 0; i < SL_NCU_VALUES; i++)
    printf(",%s", values[i].name);
  putchar('\n');
  return true;
}

static bool print_kernel(const lab_report *report, const sl_kernel_result *kernel,
                         const sl_ncu_view *view, sl_error *error) {
  (void)report;
  (void)error;
  printf("%" PRIu64 ",", kernel->launch.id);
  lab_csv_text(stdout, kernel->launch.name);
  putchar(',');
  if (!kernel->is_fast)
    printf("%" PRIu64, kernel->cycles);
  printf(",%" PRIu64 ",", kernel->counters.instructions);
  double keep = 0;
  if (sl_ncu_hwkeep(view, &keep))
    printf("%.4f", keep);
  sl_ncu_value values[SL_NCU_VALUES];
  sl_ncu_values(view, values);
  for (size_t i = 0; i < SL_NCU_VALUES; i++)
    if (isnan(values[i].value))
      putchar(',');
    else
      printf(",%.*f", values[i].is_count ? 0 : 4, values[i].value);
  putchar('\n');
  return true;
}

const lab_report_format lab_csv_report = {begin, print_kernel, NULL};
