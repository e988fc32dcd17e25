// The metrics that are compared: those of the model's ncu view, and how an export may spell them.
#pragma once

#include "bridges/ncu/export.h"
#include "bridges/ncu/view.h"
#include "lab/cli/output.h"

typedef struct lab_metric {
  const char *name;    // ncu's
  const char *label;   // for people
  bool is_rate;        // in percent; else it is a count
  const char *repeats; // a metric that says the same, so that people need not see both; or NULL
  const char *part_of; // the lookups that hits or misses are part of; or NULL
  const char *other_names[3];
} lab_metric;

enum { LAB_METRICS = SL_NCU_ALL_VALUES };
extern const lab_metric lab_metrics[];

// The index of a metric that exists.
size_t lab_metric_index(const char *name);

// Both are in the order of lab_metrics. What a side lacks is NAN.
void lab_metrics_of_model(const sl_ncu_view *view, uint64_t launches, double values[LAB_METRICS]);
void lab_metrics_of_export(const sl_ncu_launch *launch, double values[LAB_METRICS]);

// A rate over 100%, or hits or misses that exceed their lookups: their share in percent, which
// may be infinite. Else 0. ncu gives such values, as it counts them in different replays.
double lab_impossible_percent(const double values[LAB_METRICS], size_t metric);
