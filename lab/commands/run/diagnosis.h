// Gathers the loads' journeys and the use of each resource, for --explain and --follow.
#pragma once

#include "models/gpu/monitor/journeys.h"
#include "models/gpu/monitor/usage.h"
#include "tlm/util/index.h"

// The mean latency of some loads, in SM cycles, by place: the fixed part, and then the wait.
typedef struct lab_parts {
  uint64_t loads;
  double cycles[SL_PLACES][2];
} lab_parts;

typedef struct lab_breakdown {
  lab_parts all, slowest; // the slowest 1%, and at least one load
} lab_breakdown;

// Which request to follow. All zeros is none.
typedef struct lab_quarry {
  uint64_t id;
  // Or else the first load to have taken so many cycles; with UINT64_MAX, the slowest.
  uint64_t latency_cycles;
  uint64_t from_cycle, to_cycle; // between which that load is issued; the latter is 0 for no end
} lab_quarry;

typedef struct lab_followed {
  sl_journey journey; // without an id if there is none
  uint64_t kernel;
} lab_followed;

typedef struct lab_sm_loads {
  uint64_t loads, cycles;
} lab_sm_loads;

typedef struct lab_diagnosis {
  // Of the kernel that lab_diagnosis_gather has seen last.
  lab_breakdown breakdown;
  sl_usage_report usage;
  lab_sm_loads sms[SL_MAX_SMS];
  lab_followed in_kernel;

  lab_followed in_run;
  uint64_t period_ps;

  lab_quarry quarry;
  const sl_journey *write;
  sl_journeys *journeys;
  sl_usage *usage_monitor;                  // NULL unless it explains
  sl_index kernel_latencies, run_latencies; // the parts of the loads of each latency
  bool is_short_of_memory;
} lab_diagnosis;

// For a GPU in timed mode. Unless it `explains`, it only follows. Destroy it once the GPU has
// stopped running.
lab_diagnosis *lab_diagnosis_create(sl_gpu *gpu, bool explains, lab_quarry quarry, sl_error *error);
void lab_diagnosis_destroy(lab_diagnosis *diagnosis);

// Call the first after each kernel, and the second before the next.
bool lab_diagnosis_gather(lab_diagnosis *diagnosis, const sl_kernel_result *kernel,
                          sl_error *error);
void lab_diagnosis_reset(lab_diagnosis *diagnosis);

// Over all kernels. Call it once, after the last.
lab_breakdown lab_diagnosis_total(lab_diagnosis *diagnosis);

static inline double lab_parts_sum(const lab_parts *parts, bool of_waits) {
  double sum = 0;
  for (sl_place place = 0; place < SL_PLACES; place++)
    sum += parts->cycles[place][of_waits];
  return sum;
}
