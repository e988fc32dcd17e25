// The results of `sectorlab run`, printed kernel by kernel in one of four formats.
#pragma once

#include "bridges/ncu/view.h"
#include "lab/cli/output.h"
#include "lab/cli/simulation.h"
#include "lab/commands/run/explanation.h"

typedef struct lab_report {
  const lab_simulation *simulation;
  const lab_explanation *explanation; // of the kernel being printed, or NULL
  uint64_t kernels;                   // printed so far
  sl_ncu_view total;                  // of those
  sl_counters sum;
  uint64_t flushed_sectors;
} lab_report;

// `begin` comes before the first kernel, and `end` after the last, even if the run has failed.
// `end` may be NULL. They fail only for lack of memory.
typedef struct lab_report_format {
  bool (*begin)(const lab_report *report, sl_error *error);
  bool (*kernel)(const lab_report *report, const sl_kernel_result *kernel, const sl_ncu_view *view,
                 sl_error *error);
  bool (*end)(const lab_report *report, const sl_error *outcome, sl_error *error);
} lab_report_format;

extern const lab_report_format lab_table_report, lab_json_report, lab_csv_report,
    lab_accelsim_report;

// The --explain part of the table.
void lab_print_explanation(const lab_report *report, const sl_kernel_result *kernel);

static inline double lab_gbs(uint64_t sectors, double seconds) {
  return seconds > 0 ? (double)sectors * SL_SECTOR_BYTES / seconds / 1e9 : 0;
}

static inline uint64_t lab_l2_sectors(const sl_ncu_view *view) {
  return view->l2_reads.sectors + view->l2_writes.sectors + view->l2_atomics.sectors +
         view->l2_reductions.sectors;
}
