// What the components count, in their own neutral terms. What ncu or Accel-Sim would call these
// numbers is worked out in bridges/. A counter counts on acceptance, never on a retry.
#pragma once

#include "models/gpu/config/config.h"
#include "models/workload/thread_block.h"
#include "tlm/payload.h"
#include "tlm/util/counters.h"

typedef enum sl_access_type {
  SL_GLOBAL_LOAD,
  SL_LOCAL_LOAD,
  SL_GLOBAL_STORE,
  SL_LOCAL_STORE,
  SL_ATOMIC,
  SL_REDUCTION,
  SL_WRITE_FETCH, // a load that the cache above sent because a store missed
  SL_PREFETCH,
  SL_FABRIC_READ, // these two have come to their home from the other half of L2
  SL_FABRIC_WRITE,
  SL_ACCESS_TYPES,
} sl_access_type;

typedef enum sl_outcome {
  SL_HIT,
  SL_PENDING_HIT, // the sector is on its way
  SL_SECTOR_MISS, // the line is there, or another sector of this request has just brought it
  SL_LINE_MISS,
  SL_OUTCOMES,
} sl_outcome;

// Why a cache cannot take a request yet: what GPGPU-Sim calls a reservation fail.
typedef enum sl_stall {
  SL_NO_VICTIM,  // every line of the set waits for a fill
  SL_NO_MSHR,    // too many lines wait for fills
  SL_MSHR_FULL,  // too many requests wait for this line
  SL_LINE_BUSY,  // it would overtake what waits for this line
  SL_QUEUE_FULL, // what the last request caused has not left
  SL_STALLS,
  SL_ACCEPTED = SL_STALLS,
} sl_stall;

typedef struct sl_cache_counters {
  uint64_t sectors[SL_ACCESS_TYPES][SL_OUTCOMES];
  uint64_t passed[SL_ACCESS_TYPES];
  uint64_t requests[SL_ACCESS_TYPES]; // only in the ncu view
  uint64_t stalls[SL_ACCESS_TYPES][SL_STALLS];
  uint64_t stalled_cycles[SL_ACCESS_TYPES][SL_STALLS];
  uint64_t write_allocated[SL_ACCESS_TYPES];
  uint64_t tag_hits[SL_SPACES]; // L1 only
  uint64_t allocations, evictions, cleanings, eviction_notices;
  uint64_t fetched, written_through, written_back;
} sl_cache_counters;

typedef struct sl_merge_counters {
  uint64_t stores, merged, acknowledged;
  uint64_t sectors_in, sectors_out;
  uint64_t joined_misses[SL_SPACES], busy_hits[SL_SPACES];
} sl_merge_counters;

typedef struct sl_sm_counters {
  uint64_t blocks, instructions, unknown_instructions, unmodelled_instructions;
  uint64_t requested[SL_ACCESS_TYPES];
  uint64_t bulk_sectors, tag_wavefronts, data_wavefronts;
  uint64_t shared_wavefronts[SL_SHARED_OPS], bank_conflicts[SL_SHARED_OPS];
  uint64_t accesses[SL_ACCESS_TYPES]; // warp instructions; only in the ncu view, as its "requests"
  // Not in the table, as a trace that we write has only the lanes of memory instructions.
  uint64_t thread_instructions;
} sl_sm_counters;

typedef struct sl_mmu_counters {
  uint64_t lookups, misses, walks, snoops;
} sl_mmu_counters;

typedef struct sl_arbiter_counters {
  uint64_t grants, waited_cycles, penalties;
} sl_arbiter_counters;

typedef struct sl_dram_counters {
  uint64_t reads, writes, activates;
  uint64_t read_requests, refresh_stalls, check_sectors;
} sl_dram_counters;

// The sums over all instances of each kind of stage.
typedef struct sl_counters {
  sl_sm_counters sm;
  sl_cache_counters l1, l2;
  sl_merge_counters merge, combine;
  sl_mmu_counters mmu;
  sl_arbiter_counters arbiter;
  sl_dram_counters dram;
  // Not in the table, as their length depends on the GPU.
  uint64_t slice_sectors[SL_MAX_SLICES], channel_sectors[SL_MAX_CHANNELS];
} sl_counters;

extern const sl_counter sl_counter_table[];

void sl_counters_add(sl_counters *sum, const sl_counters *more);

// Each instance of a stage counts for itself, and lists its counters to have them summed.
typedef struct sl_instance_counters {
  const char *name; // of the instance, such as "sm3.l1"
  void *values;
  size_t offset, bytes; // of their sums in sl_counters
  struct sl_instance_counters *next;
} sl_instance_counters;

// Sums the instances of that name, or all if it is NULL.
void sl_counters_sum(sl_counters *sum, const sl_instance_counters *list, const char *name);
void sl_counters_reset(const sl_instance_counters *list);

static inline sl_access_type sl_access_type_of(const sl_payload *payload) {
  static const uint8_t types[SL_OPS][SL_SPACES] = {{SL_GLOBAL_LOAD, SL_LOCAL_LOAD},
                                                   {SL_GLOBAL_STORE, SL_LOCAL_STORE},
                                                   {SL_ATOMIC, SL_ATOMIC},
                                                   {SL_REDUCTION, SL_REDUCTION},
                                                   {SL_GLOBAL_STORE, SL_LOCAL_STORE},
                                                   {SL_GLOBAL_STORE, SL_LOCAL_STORE}};
  if (SL_UNLIKELY(payload->flags & (SL_FLAG_FOR_WRITE | SL_FLAG_PREFETCH | SL_FLAG_FAR))) {
    if (payload->flags & SL_FLAG_FAR)
      return sl_op_writes(payload->op) ? SL_FABRIC_WRITE : SL_FABRIC_READ;
    return payload->flags & SL_FLAG_PREFETCH ? SL_PREFETCH : SL_WRITE_FETCH;
  }
  return (sl_access_type)types[payload->op][payload->space];
}

// The sectors of one access type that a cache looked up.
static inline uint64_t sl_lookups(const sl_cache_counters *cache, sl_access_type type) {
  const uint64_t *by_outcome = cache->sectors[type];
  return by_outcome[SL_HIT] + by_outcome[SL_PENDING_HIT] + by_outcome[SL_SECTOR_MISS] +
         by_outcome[SL_LINE_MISS];
}
