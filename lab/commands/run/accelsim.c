// The report for Accel-Sim's scripts: its lines after each kernel, and its sign of a finished run.
#include "bridges/accelsim/view.h"
#include "lab/commands/run/report.h"

static void begin(const lab_report *report) {
  (void)report;
  // The scripts label their results with the build that this line names.
  puts("Accel-Sim format [build sectorlab-" SECTORLAB_VERSION "]");
}

static void print_line(void *context, const char *name, const char *value) {
  (void)context;
  printf("%s = %s\n", name, value);
}

static void print_kernel(const lab_report *report, const sl_kernel_result *kernel,
                         const sl_ncu_view *view) {
  (void)view;
  putchar('\n');
  sl_accelsim_view(kernel, &report->sum, report->total.cycles, print_line, NULL);
}

static void end(const lab_report *report, const sl_error *outcome) {
  (void)report;
  if (outcome->status == SL_OK)
    puts("\n" SL_ACCELSIM_EXIT_LINE);
}

const lab_report_format lab_accelsim_report = {begin, print_kernel, end};
