// A finished comparison in each of its forms, and the tables and words that they share.
#pragma once

#include "lab/commands/correlate/comparison.h"

void lab_comparison_print_table(const lab_comparison *comparison);
void lab_comparison_print_csv(const lab_comparison *comparison);
void lab_comparison_print_json(const lab_comparison *comparison);
bool lab_comparison_write_page(const lab_comparison *comparison, const char *path, sl_error *error);

// Each fills and ends a table, as lab_table_end does: a kernel's values, and the agreement.
json_t *lab_report_values(const lab_kernel *kernel, lab_table table);
json_t *lab_report_agreement(const lab_comparison *comparison, lab_table table);

enum { LAB_GOOD_PERCENT = 10, LAB_FAIR_PERCENT = 30 }; // errors, as a page colours them

// By lab_match_kind, for people.
extern const char *const lab_match_phrases[];

// "grid 8x8, block 16x16"; empty if an export does not say.
lab_text lab_shape_text(const sl_ncu_launch *launch);

// "#3 vecAdd": its number in the reports, from 1, and its function.
lab_text lab_kernel_text(const lab_comparison *comparison, const lab_kernel *kernel, size_t width);

// "a4000 at 732 MHz (the export's clock), timed mode, cold caches"
lab_text lab_model_text(const lab_pair *pair);

// "launch 3" or "mean of 5 launches"
lab_text lab_launch_text(const sl_ncu_launch *launch);

// "12,288", "0.5" or "97.3%".
lab_text lab_metric_text(size_t metric, double value);

// "+3.1%" or "-0.5 pt"; without `sign`, no plus. NAN is a dash.
lab_text lab_error_text(size_t metric, double error, bool sign);

// "impossible: 111.7% of the lookups" for an impossible value; else empty.
lab_text lab_flag_text(const lab_kernel *kernel, size_t metric);
