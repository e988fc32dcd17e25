// The results of `sectorlab run`, printed kernel by kernel in one of four formats.
#pragma once

#include "bridges/ncu/view.h"
#include "lab/cli/outcome.h"
#include "lab/cli/simulation.h"
#include "lab/commands/run/diagnosis.h"
#include "lab/commands/run/explanation.h"
#include "lab/commands/run/summary.h"
#include "lab/report/kernel_rows.h"

typedef struct lab_report {
  const lab_simulation *simulation;
  const lab_explanation *explanation; // of the kernel being printed, or NULL
  const lab_diagnosis *diagnosis;     // with that, or with --follow; else NULL
  bool follows;
  uint64_t kernels;  // printed so far
  sl_ncu_view total; // of those
  sl_counters sum;
  uint64_t flushed_sectors;
  lab_breakdown breakdown; // of all kernels, at the end
  lab_summary summary;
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
json_t *lab_explanation_json(const lab_report *report);

// Its parts that come from the diagnosis. Those for JSON add to `object`, and return it.
void lab_print_bound(const sl_usage_report *usage);
void lab_print_breakdown(const lab_breakdown *breakdown, const sl_usage_report *usage); // or NULL
void lab_print_sms(const lab_diagnosis *diagnosis, uint32_t count);
json_t *lab_breakdown_json(json_t *object, const lab_breakdown *breakdown);
json_t *lab_diagnosis_json(json_t *object, const lab_diagnosis *diagnosis, uint32_t sm_count);

// What --follow adds: nothing, or null, without a journey.
void lab_print_followed(const lab_followed *followed, uint64_t period_ps);
json_t *lab_followed_json(const lab_followed *followed, uint64_t period_ps);

static inline double lab_gbs(uint64_t sectors, double seconds) {
  return seconds > 0 ? (double)sectors * SL_SECTOR_BYTES / seconds / 1e9 : 0;
}

static inline uint64_t lab_l2_sectors(const sl_ncu_view *view) {
  return view->l2_reads.sectors + view->l2_writes.sectors + view->l2_atomics.sectors +
         view->l2_reductions.sectors;
}
