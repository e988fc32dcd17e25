// What a sweep runs: workloads, a model, and a grid of values for some of their settings.
//
// A design is one value of each axis, and a point is a design under one workload. Both are counted
// from 0 here and from 1 for the user. The last axis changes fastest, and the workload slowest.
#pragma once

#include "lab/cli/input.h"
#include "lab/cli/simulation.h"
#include "lab/cli/snapshot.h"

enum { LAB_MAX_AXES = 16, LAB_MAX_AXIS_VALUES = 1024, LAB_MAX_POINTS = 100000 };
enum { LAB_MIN_NOISE_RUNS = 3, LAB_MAX_NOISE_RUNS = 100 };

typedef enum lab_axis_kind {
  LAB_CONFIG_AXIS,           // l2.ways
  LAB_KERNEL_AXIS,           // size, a parameter of a kernel file
  LAB_MODULE_AXIS,           // rtl.arbiter
  LAB_MODULE_PARAMETER_AXIS, // rtl.arbiter.FAIR_EVERY
} lab_axis_kind;

typedef struct lab_sweep_axis {
  const char *key;
  const char **values;
  size_t count;
  lab_axis_kind kind;
  const char *block, *parameter; // of an axis of Verilog: the parts of its key
  unsigned roles;                // likewise, as a mask; else 0
} lab_sweep_axis;

typedef struct lab_sweep_input {
  const char *name; // as typed
  // Masks of the parameters that only other inputs have.
  uint64_t skipped_defines, skipped_axes;
} lab_sweep_input;

typedef struct lab_sweep_plan {
  sl_arena arena;
  lab_sweep_input *inputs;
  size_t input_count;
  lab_defines defines;
  lab_model model;               // not settled: each point settles its own copy
  sl_rtl_settings rtl;           // what the options say
  sl_rtl_settings *rtl_variants; // that, with each combination of the axes of Verilog
  size_t variant_count;
  lab_sweep_axis axes[LAB_MAX_AXES];
  size_t axis_count;
  size_t designs, points; // 1 before the first axis
  size_t noise_runs;      // further runs of each point, with other seeds and start times
  unsigned costed_roles;  // a mask of the blocks that are synthesised
  char fingerprint[17];   // of all that the results depend on
  lab_snapshot snapshot;
} lab_sweep_plan;

// Adds KEY=V1,V2,...
bool lab_plan_add_axis(lab_sweep_plan *plan, const char *text, sl_error *error);

// Once the options are filled in: takes the inputs, and checks them and the keys. A bad value
// beside good ones fails only its own points.
bool lab_plan_complete(lab_sweep_plan *plan, char *const *inputs, size_t count, sl_error *error);

// Takes the snapshot of the files, too.
bool lab_plan_take_fingerprint(lab_sweep_plan *plan, sl_error *error);

// Which of an axis's values a point has.
size_t lab_plan_index(const lab_sweep_plan *plan, size_t point, size_t axis);

static inline const char *lab_plan_value(const lab_sweep_plan *plan, size_t point, size_t axis) {
  return plan->axes[axis].values[lab_plan_index(plan, point, axis)];
}

static inline const lab_sweep_input *lab_plan_input(const lab_sweep_plan *plan, size_t point) {
  return &plan->inputs[point / plan->designs];
}

bool lab_plan_has_axis(const lab_sweep_plan *plan, lab_axis_kind kind);

// The model of one point, not yet settled.
bool lab_plan_model(const lab_sweep_plan *plan, size_t point, lab_model *model, sl_error *error);

// NULL on failure.
sl_workload *lab_plan_open_workload(const lab_sweep_plan *plan, size_t point, sl_error *error);

// "l2.ways=8, size=64"; with several inputs, "gather, l2.ways=8, size=64".
const char *lab_plan_describe(const lab_sweep_plan *plan, size_t point, sl_arena *arena);

// Part `index` of `count` takes every count-th point. Parts 0 and `count` are the same.
typedef struct lab_shard {
  size_t index, count;
} lab_shard;

static inline bool lab_shard_has(lab_shard shard, size_t point) {
  return (point + 1) % shard.count == shard.index % shard.count;
}

#define LAB_WHOLE_SWEEP ((lab_shard){1, 1})
