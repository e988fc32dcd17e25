// The results of `sectorlab run`, printed kernel by kernel in one of four formats.
#pragma once

#include "bridges/ncu/view.h"
#include "lab/cli/outcome.h"
#include "lab/cli/simulation.h"
#include "lab/commands/run/explanation.h"
#include "lab/report/kernel_rows.h"

typedef struct lab_report {
  const lab_simulation *simulation;
  const lab_explanation *explanation; // of the kernel being printed, or NULL
  uint64_t kernels;                   // printed so far
  sl_ncu_view total;                  // of those
  sl_counters sum;
  uint64_t flushed_sectors;
  lab_kernel_rows rows; // for CSV, which is printed at the end
} lab_report;

// `begin` comes before the first kernel, and `end` after the last, even if the run has failed.
// `begin` may be NULL. Without `kernel`, the kernels are kept in `rows`.
typedef struct lab_report_format {
  void (*begin)(const lab_report *report);
  void (*kernel)(const lab_report *report, const sl_kernel_result *kernel, const sl_ncu_view *view);
  void (*end)(const lab_report *report, const sl_error *outcome);
} lab_report_format;

extern const lab_report_format lab_table_report, lab_json_report, lab_csv_report,
    lab_accelsim_report;

// What --explain adds to a kernel's report.
void lab_print_explanation(const lab_report *report, const sl_kernel_result *kernel);
json_t *lab_explanation_json(const lab_explanation *explanation);

static inline double lab_gbs(uint64_t sectors, double seconds) {
  return seconds > 0 ? (double)sectors * SL_SECTOR_BYTES / seconds / 1e9 : 0;
}

static inline uint64_t lab_l2_sectors(const sl_ncu_view *view) {
  return view->l2_reads.sectors + view->l2_writes.sectors + view->l2_atomics.sectors +
         view->l2_reductions.sectors;
}
