// A finished comparison in each of its forms, and the words that they share.
#pragma once

#include "lab/commands/correlate/comparison.h"

void lab_comparison_print_table(const lab_comparison *comparison);
void lab_comparison_print_csv(const lab_comparison *comparison);
bool lab_comparison_print_json(const lab_comparison *comparison, sl_error *error);
bool lab_comparison_write_page(const lab_comparison *comparison, FILE *to, sl_error *error);

// [x, y, z], or null if an export does not say.
json_t *lab_json_dimensions(const uint32_t xyz[3]);

// By lab_match_kind: for scripts, and for people.
extern const char *const lab_match_words[], *const lab_match_phrases[];

// "grid 8x8, block 16x16"; empty if an export does not say.
lab_text lab_shape_text(const sl_ncu_launch *launch);

// "#3 vecAdd": its number in the reports, from 1, and its function.
lab_text lab_kernel_text(const lab_comparison *comparison, const lab_kernel *kernel, size_t width);

// "a4000 at 732 MHz (the export's clock), timed mode, cold caches"
lab_text lab_model_text(const lab_pair *pair);

// "+3.1%" or "-0.5 pt"; without `sign`, no plus. NAN is a dash.
lab_text lab_error_text(size_t metric, double error, bool sign);
lab_text lab_correlation_text(double correlation);

// "impossible: 111.7% of the lookups" for an impossible value; else empty.
lab_text lab_flag_text(const lab_kernel *kernel, size_t metric);
