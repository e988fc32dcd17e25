// The comparison for spreadsheets: a row for each kernel and metric, and each unmatched launch.
#include "lab/commands/correlate/reports.h"

#include <inttypes.h>
#include <math.h>

static void print_launch(const lab_launch *launch) {
  if (launch)
    printf(",%" PRIu64 ",", launch->launch->id);
  else
    fputs(",,", stdout);
  lab_csv_text(stdout, launch ? launch->launch->name : "");
}

static void print_launches(const lab_pair *pair, const lab_launch *ours,
                           const lab_launch *exported) {
  lab_csv_text(stdout, pair->input);
  print_launch(ours);
  putchar(',');
  lab_csv_text(stdout, pair->export_path);
  print_launch(exported);
  printf(",%s", lab_match_words[ours ? ours->kind : LAB_UNMATCHED]);
}

// Ends a row. The first has the warnings.
static void end_row(size_t *rows) {
  if (!(*rows)++)
    lab_csv_warnings(stdout, &lab_warnings);
  putchar('\n');
}

void lab_comparison_print_csv(const lab_comparison *comparison) {
  puts("input,id,name,export,export_id,export_name,match,metric,hardware,model,error_pct,"
       "impossible,traffic_left_out,warnings");
  size_t rows = 0;
  for (size_t i = 0; i < comparison->kernel_count; i++) {
    const lab_kernel *kernel = &comparison->kernels[i];
    for (size_t metric = 0; metric < LAB_METRICS; metric++) {
      if (isnan(kernel->hardware[metric]))
        continue;
      print_launches(kernel->pair, kernel->ours, kernel->ours->partner);
      printf(",%s,%.15g,%.15g,%.4f,%d,%d,", lab_metrics[metric].name, kernel->hardware[metric],
             kernel->model[metric], lab_error_of(kernel, metric),
             lab_impossible_percent(kernel->hardware, metric) > 0, kernel->pair->left_out != NULL);
      end_row(&rows);
    }
  }
  for (size_t i = 0; i < comparison->unmatched_count; i++) {
    const lab_unmatched *alone = &comparison->unmatched[i];
    print_launches(alone->pair, alone->is_exported ? NULL : alone->launch,
                   alone->is_exported ? alone->launch : NULL);
    fputs(",,,,,,,", stdout);
    end_row(&rows);
  }
}
