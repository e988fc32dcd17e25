// The scale of one axis of a plot, with round numbers for its ticks.
#pragma once

#include "lab/cli/output.h"

// It starts at 0, at a round number below its values, or on a logarithmic scale at a power of ten.
typedef struct lab_axis {
  bool is_logarithmic;
  bool has_zero;  // logarithmic only: the lowest tick stands for 0
  double first;   // the lowest tick, or its exponent
  double step;    // between ticks, or between their exponents
  unsigned steps; // there is one more tick
} lab_axis;

lab_axis lab_axis_linear(double most);
lab_axis lab_axis_between(double least, double most); // neither is negative
lab_axis lab_axis_logarithmic(double min_positive, double most, bool has_zero);

// From 0 at the lowest tick to 1 at the highest; values beyond them are held there.
double lab_axis_place(const lab_axis *axis, double value);

// Such as "250k".
lab_text lab_axis_label(const lab_axis *axis, unsigned tick);
