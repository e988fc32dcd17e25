// Pairs the launches of a workload with those of an export.
//
// Two launches must have the same grid and block, as far as the export gives them. Kernels of one
// name are paired first. Those that are left are paired by weaker and weaker evidence, and only
// where there is no choice: one kernel fits on each side, or equally many launches do.
#pragma once

#include "bridges/ncu/export.h"

typedef enum lab_match_kind {
  LAB_UNMATCHED,
  LAB_BY_NAME,
  LAB_BY_SIMILAR_NAME, // transpose_naive and transposeNaive, or add and vecAdd
  LAB_BY_SHAPE,        // only grid, block and order agree
} lab_match_kind;

// A launch of either side. The caller fills in the first two fields.
typedef struct lab_launch {
  const sl_ncu_launch *launch;
  const char *function; // its name, from lab_function_name
  lab_match_kind kind;
  bool has_namesake;          // ours only: another of our launches has this function and shape
  struct lab_launch *partner; // or NULL
} lab_launch;

typedef struct lab_launches {
  lab_launch *list; // in the order of their launch
  size_t count;
} lab_launches;

// Fails only for lack of memory.
bool lab_match_launches(lab_launches ours, lab_launches exported, sl_error *error);

bool lab_shapes_agree(const sl_ncu_launch *ours, const sl_ncu_launch *exported);
