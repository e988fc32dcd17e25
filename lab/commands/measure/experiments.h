// Microbenchmarks for the model. The config only sizes them: every figure comes from a run.
#pragma once

#include "bridges/api/rtl_settings.h"
#include "lab/cli/model_options.h"
#include "models/workload/workload.h"

enum { LAB_MAX_PEAKS = 6, LAB_MAX_SLICE_POINTS = 6, LAB_CONTENTION_POINTS = 6 };

typedef struct lab_peak {
  uint64_t cycles;
  double share;
} lab_peak;

typedef struct lab_slice_point {
  uint32_t slices;
  double loads_per_second;
} lab_slice_point;

typedef struct lab_measurements {
  uint64_t l1_cycles, l2_cycles, dram_cycles, dram_tlb_miss_cycles; // medians
  uint64_t shared_cycles, constant_cycles[3]; // the latter from the near cache, the far one and L2
  // With 1, 2, 4 and so on lanes on one word.
  uint64_t shared_atomic_cycles[LAB_CONTENTION_POINTS], global_atomic_cycles[LAB_CONTENTION_POINTS];
  double refresh_share;          // of DRAM reads
  lab_peak peaks[LAB_MAX_PEAKS]; // the commonest L2 latencies with every SM chasing, ascending
  size_t peak_count;
  double l2_gbs, dram_gbs;
  lab_slice_point by_slices[LAB_MAX_SLICE_POINTS];
  size_t slice_point_count;
} lab_measurements;

typedef struct lab_measured {
  lab_model model; // is timed, and keeps its caches warm
  sl_rtl_settings rtl;
} lab_measured;

bool lab_measure(const lab_measured *gpu, lab_measurements *found, sl_error *error);

// Three launches of one-sector loads to lines in the first `slices` slices: one that warms them,
// then a short and a long one.
sl_workload *lab_slice_workload(const sl_config *config, uint32_t slices, sl_error *error);
