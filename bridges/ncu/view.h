// The model's counters under Nsight Compute's names, counted as the hardware counts them:
//
// - A read that finds its sector on the way is a hit, in L1 and in L2.
// - A write for which L2 allocates a line is a hit.
// - L2 counts local memory with global, and atomics apart from both.
// - With two halves, `srcunit_tex` has the lookups in the SM's own half, and `srcunit_ltcfabric`
//   those at a far line's home and the eviction notices, which hit. L2's totals have both.
// - An L1 store hits by the rule of `l1.store_hit`, or if it joins an open entry of the merge
//   buffer. This one is a hypothesis; the study `store-hits` has the evidence.
// - A load that bypasses L1 is an L1 miss.
// - TMA and bulk copies count in L2 only.
// - An SM's exit takes a cycle for each read request, and one for each sector of anything else.
#pragma once

#include "models/gpu/gpu.h"

typedef struct sl_ncu_lookups {
  uint64_t sectors, hits;
} sl_ncu_lookups;

typedef struct sl_ncu_view {
  sl_ncu_lookups l1_loads[SL_SPACES], l1_stores[SL_SPACES];
  sl_ncu_lookups l2_reads, l2_writes, l2_atomics, l2_reductions;
  sl_ncu_lookups fabric_reads, fabric_writes;
  uint64_t other_fabric_hits;
  uint64_t l1_atomics, l1_reductions; // sectors, which L1 only passes on
  uint64_t l1_requests[SL_ACCESS_TYPES];
  uint64_t tag_wavefronts, data_wavefronts, shared_wavefronts[SL_SHARED_OPS],
      bank_conflicts[SL_SHARED_OPS];
  uint64_t l2_read_requests, l2_write_requests;
  uint64_t dram_reads, dram_writes;
  uint64_t instructions, cycles;
  double seconds;
  bool is_fast; // so the cycles and seconds are unknown
} sl_ncu_view;

// Adds a kernel to a view that starts as zeros.
void sl_ncu_view_add(sl_ncu_view *view, const sl_kernel_result *kernel);

typedef struct sl_ncu_value {
  const char *name;
  double value;
  bool is_count; // a whole number
} sl_ncu_value;

// The basic metrics are the columns of CSV files. The others are totals.
enum { SL_NCU_VALUES = 34, SL_NCU_ALL_VALUES = 81, SL_NCU_THROUGHPUTS = 4 };

// The metrics, always in the same order. A hit rate without lookups is 0, as in ncu. A time that
// fast mode cannot know is NaN.
void sl_ncu_values(const sl_ncu_view *view, sl_ncu_value values[SL_NCU_VALUES]);
void sl_ncu_all_values(const sl_ncu_view *view, sl_ncu_value values[SL_NCU_ALL_VALUES]);

// Percentages of the GPU's peaks. ncu's are the largest over many parts of a unit, and these over
// the parts that the model has.
void sl_ncu_throughputs(const sl_ncu_view *view, const sl_config *config,
                        sl_ncu_value values[SL_NCU_THROUGHPUTS]);

// L2 write sectors over L1 global store sectors. False if there are no global stores, or if local
// ones would spoil the ratio.
bool sl_ncu_hwkeep(const sl_ncu_view *view, double *ratio);
