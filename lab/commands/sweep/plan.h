// What a sweep runs: a workload, a model, and a grid of values for some of their settings.
//
// Points are counted from 0 here and from 1 for the user. The last axis changes fastest.
#pragma once

#include "lab/cli/input.h"
#include "lab/cli/simulation.h"
#include "lab/cli/snapshot.h"

enum { LAB_MAX_AXES = 16, LAB_MAX_AXIS_VALUES = 1024, LAB_MAX_POINTS = 100000 };

typedef struct lab_sweep_axis {
  const char *key;
  const char **values;
  size_t count;
  bool is_parameter; // of the kernel file, and not a config key
} lab_sweep_axis;

typedef struct lab_sweep_plan {
  sl_arena arena;
  const char *input;
  lab_defines defines;
  lab_model model; // not settled: each point settles its own copy
  sl_rtl_settings rtl;
  lab_sweep_axis axes[LAB_MAX_AXES];
  size_t axis_count;
  size_t points;        // 1 before the first axis
  char fingerprint[17]; // of all that the results depend on
  lab_snapshot snapshot;
} lab_sweep_plan;

// Adds KEY=V1,V2,...
bool lab_plan_add_axis(lab_sweep_plan *plan, const char *text, sl_error *error);

// Once all else is filled in: checks the input and the keys. A bad value beside good ones fails
// only its own points.
bool lab_plan_complete(lab_sweep_plan *plan, sl_error *error);

// Takes the snapshot of the files, too.
bool lab_plan_take_fingerprint(lab_sweep_plan *plan, sl_error *error);

// Which of an axis's values a point has.
size_t lab_plan_index(const lab_sweep_plan *plan, size_t point, size_t axis);

static inline const char *lab_plan_value(const lab_sweep_plan *plan, size_t point, size_t axis) {
  return plan->axes[axis].values[lab_plan_index(plan, point, axis)];
}

// The model of one point, not yet settled.
bool lab_plan_model(const lab_sweep_plan *plan, size_t point, lab_model *model, sl_error *error);

// Gives the settled model and the workload of one point; NULL on failure.
sl_workload *lab_plan_open_point(const lab_sweep_plan *plan, size_t point, lab_model *model,
                                 sl_error *error);

// "l2.ways=8, size=64", without the axis `left_out`, which may be SIZE_MAX.
const char *lab_plan_describe(const lab_sweep_plan *plan, size_t point, size_t left_out,
                              sl_arena *arena);

// Part `index` of `count` takes every count-th point. Parts 0 and `count` are the same.
typedef struct lab_shard {
  size_t index, count;
} lab_shard;

static inline bool lab_shard_has(lab_shard shard, size_t point) {
  return (point + 1) % shard.count == shard.index % shard.count;
}

#define LAB_WHOLE_SWEEP ((lab_shard){1, 1})
