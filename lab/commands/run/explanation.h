// Why a kernel took its time: load latencies, where requests waited, and which instructions
// caused the traffic. It only watches the queues, so it changes no result.
#pragma once

#include "models/gpu/gpu.h"
#include "tlm/queue.h"
#include "tlm/util/index.h"

enum { LAB_MAX_PLACES = 24, LAB_TOP_INSTRUCTIONS = 8 };

// The queues of one name, over all SMs or slices.
typedef struct lab_place {
  const char *name;                 // such as "l2.request"
  uint64_t requests, waited_cycles; // SM cycles beyond the queue's own latency
} lab_place;

typedef struct lab_instruction {
  uint32_t pc;
  uint8_t op;
  uint64_t l1_sectors, l2_sectors, dram_sectors; // that it sent there, or caused
} lab_instruction;

// How many loads took exactly so long.
typedef struct lab_latency {
  uint64_t cycles, loads;
} lab_latency;

typedef struct lab_explanation {
  sl_sim *sim;
  const sl_clock *clock;
  struct lab_watcher *watchers;
  sl_index by_pc, by_latency;
  bool out_of_memory;
  // What lab_explanation_gather has found for the last kernel.
  const lab_latency *latencies; // the shortest first
  size_t latency_count;
  lab_place places[LAB_MAX_PLACES]; // along the path
  size_t place_count;
  lab_instruction top[LAB_TOP_INSTRUCTIONS]; // by L2 plus DRAM sectors, then by L1 sectors
  size_t top_count;
} lab_explanation;

// For a GPU in timed mode. Destroy it once the GPU has stopped running.
lab_explanation *lab_explanation_create(sl_gpu *gpu, sl_error *error);
void lab_explanation_destroy(lab_explanation *explanation);

// Call the first before each kernel, and the second after it.
void lab_explanation_reset(lab_explanation *explanation);
bool lab_explanation_gather(lab_explanation *explanation, const sl_counters *counters,
                            sl_error *error);

// The lowest latency that this share of the gathered loads stays within; 0 without loads.
uint64_t lab_latency_percentile(const lab_explanation *explanation, double share);
