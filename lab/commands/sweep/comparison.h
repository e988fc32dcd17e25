// A sweep as a comparison of designs: each one's speed-ups, cost and verdict, as a table and plots.
#pragma once

#include "lab/commands/sweep/results.h"

// Not if the sweep has nothing to compare, or seems only to scale its one workload.
bool lab_is_comparison(const lab_results *results);

void lab_comparison_print(const lab_results *results);
void lab_comparison_write_html(FILE *to, const lab_results *results);

// A value as a plot has room for it: of a module, without its folder if that leaves it distinct.
const char *lab_short_value(const lab_sweep_axis *axis, size_t index);

// "mine.sv, DEPTH=4, l2.ways=8", without the axis `left_out`, which may be SIZE_MAX.
const char *lab_design_name(const lab_sweep_plan *plan, size_t design, size_t left_out);
