// What a study observes: a metric or a ratio of two, and the range that it must lie in.
#pragma once

#include "lab/commands/correlate/metrics.h"

// A metric is an index into lab_metrics, or one of these.
enum { LAB_LOAD_LATENCY = LAB_METRICS, LAB_NO_METRIC };

typedef struct lab_quantity {
  char name[128]; // as it was written
  size_t numerator, denominator;
  bool is_hwkeep;
} lab_quantity;

// Takes ncu's names, our short ones, `hwkeep`, and A / B. A failure gives only the cause.
bool lab_quantity_parse(lab_quantity *quantity, const char *text, sl_error *error);

// NAN if the denominator is 0. `values` are by metric.
double lab_quantity_of(const lab_quantity *quantity, const double values[LAB_NO_METRIC]);

static inline bool lab_quantity_uses(const lab_quantity *quantity, size_t metric) {
  return quantity->numerator == metric || quantity->denominator == metric;
}

typedef struct lab_range {
  double low, high; // both included
} lab_range;

// Takes "LOW to HIGH" or one number.
bool lab_range_parse(lab_range *range, const char *text, sl_error *error);
bool lab_range_holds(lab_range range, double value);

typedef struct lab_tolerance {
  double share; // of the value; below 1
  double amount;
} lab_tolerance;

// Takes "5%", "600" or "10% + 600".
bool lab_tolerance_parse(lab_tolerance *tolerance, const char *text, sl_error *error);
lab_range lab_range_widened(lab_range range, lab_tolerance tolerance);

// "0.2539", "12,288" or "undefined"; and "0.25 to 0.26".
lab_text lab_value_text(double value);
lab_text lab_range_text(lab_range range);
