// How much of its peak each resource of the GPU gave to a kernel, and which of them bounds it.
#pragma once

#include "models/gpu/monitor/monitor.h"

typedef enum sl_resource {
  SL_USE_LAUNCH,
  SL_USE_ISSUE,
  SL_USE_PIPE,
  SL_USE_SHARED,
  SL_USE_L1,
  SL_USE_CROSSBAR,
  SL_USE_SLICE, // the busiest
  SL_USE_L2,    // the mean of the slices
  SL_USE_FABRIC,
  SL_USE_DRAM,
  SL_RESOURCES,
  SL_USE_LATENCY = SL_RESOURCES, // as a bound: nothing is near its peak
} sl_resource;

// The word that scripts see.
const char *sl_resource_name(sl_resource resource);

typedef struct sl_use {
  double share;     // of the kernel's time, for which the busiest unit was busy
  uint32_t unit;    // that SM, slice or channel
  const char *part; // what was busy there, such as "FP64" or "activates"
} sl_use;

typedef struct sl_usage_report {
  sl_use uses[SL_RESOURCES];
  sl_resource bound;
  double occupancy;            // the mean of the resident warps, over those that the SMs can hold
  uint64_t grants[SL_MAX_SMS]; // that the slices' arbiters gave to each SM
} sl_usage_report;

typedef struct sl_usage sl_usage;

// Destroy it once the GPU has stopped running.
sl_usage *sl_usage_create(sl_gpu *gpu, sl_error *error);
void sl_usage_destroy(sl_usage *usage);

// Reports on the kernel that has just finished, and starts afresh.
void sl_usage_take(sl_usage *usage, const sl_kernel_result *kernel, sl_usage_report *report);
