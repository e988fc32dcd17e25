// What the components count, in their own neutral terms. What ncu or Accel-Sim would call these
// numbers is worked out in bridges/. A counter counts on acceptance, never on a retry.
#pragma once

#include "models/config/config.h"
#include "tlm/counters.h"
#include "tlm/payload.h"

typedef enum sl_access_type {
  SL_GLOBAL_LOAD,
  SL_LOCAL_LOAD,
  SL_GLOBAL_STORE,
  SL_LOCAL_STORE,
  SL_ATOMIC,
  SL_REDUCTION,
  SL_WRITE_FETCH, // a load that the cache above sent because a store missed
  SL_PREFETCH,
  SL_ACCESS_TYPES,
} sl_access_type;

typedef enum sl_outcome {
  SL_HIT,
  SL_PENDING_HIT, // the sector is on its way
  SL_SECTOR_MISS, // the line is there, or another sector of this request has just brought it
  SL_LINE_MISS,
  SL_OUTCOMES,
} sl_outcome;

typedef enum sl_refusal {
  SL_NO_VICTIM,  // every line of the set waits for a fill
  SL_NO_MSHR,    // too many lines wait for fills
  SL_MSHR_FULL,  // too many requests wait for this line
  SL_LINE_BUSY,  // it would overtake what waits for this line
  SL_QUEUE_FULL, // what the last request caused has not left
  SL_REFUSALS,
  SL_ACCEPTED = SL_REFUSALS,
} sl_refusal;

typedef struct sl_cache_counters {
  uint64_t sectors[SL_ACCESS_TYPES][SL_OUTCOMES];
  uint64_t passed[SL_ACCESS_TYPES];
  uint64_t refusals[SL_ACCESS_TYPES][SL_REFUSALS];
  uint64_t refused_cycles[SL_ACCESS_TYPES][SL_REFUSALS];
  uint64_t write_allocated[SL_ACCESS_TYPES];
  uint64_t allocations, evictions, cleanings;
  uint64_t fetched, written_through, written_back;
} sl_cache_counters;

typedef struct sl_merge_counters {
  uint64_t stores, merged, acknowledged;
  uint64_t sectors_in, sectors_out;
  uint64_t joined_misses[SL_SPACES];
} sl_merge_counters;

typedef struct sl_counters {
  uint64_t blocks, instructions, unknown_instructions, unmodelled_instructions;
  uint64_t requested[SL_ACCESS_TYPES];
  sl_cache_counters l1, l2;
  sl_merge_counters merge, combine;
  uint64_t tlb_lookups, tlb_misses, tlb_walks;
  uint64_t snoops, arbiter_grants, arbiter_waited_cycles, arbiter_penalties;
  uint64_t dram_reads, dram_writes, dram_activates;
  uint64_t dram_read_requests, dram_refresh_stalls;
  // Not in the table, as a trace that we write has only the lanes of memory instructions.
  uint64_t thread_instructions;
  // Not in the table, as their length depends on the GPU.
  uint64_t slice_sectors[SL_MAX_SLICES], channel_sectors[SL_MAX_CHANNELS];
} sl_counters;

extern const sl_counter sl_counter_table[];

void sl_counters_add(sl_counters *sum, const sl_counters *more);

static inline sl_access_type sl_access_type_of(const sl_payload *payload) {
  static const uint8_t types[SL_OPS][SL_SPACES] = {{SL_GLOBAL_LOAD, SL_LOCAL_LOAD},
                                                   {SL_GLOBAL_STORE, SL_LOCAL_STORE},
                                                   {SL_ATOMIC, SL_ATOMIC},
                                                   {SL_REDUCTION, SL_REDUCTION},
                                                   {SL_GLOBAL_STORE, SL_LOCAL_STORE},
                                                   {SL_GLOBAL_STORE, SL_LOCAL_STORE}};
  if (SL_UNLIKELY(payload->flags & (SL_FLAG_FOR_WRITE | SL_FLAG_PREFETCH)))
    return payload->flags & SL_FLAG_PREFETCH ? SL_PREFETCH : SL_WRITE_FETCH;
  return (sl_access_type)types[payload->op][payload->space];
}

// The sectors of one access type that a cache looked up.
static inline uint64_t sl_lookups(const sl_cache_counters *cache, sl_access_type type) {
  const uint64_t *by_outcome = cache->sectors[type];
  return by_outcome[SL_HIT] + by_outcome[SL_PENDING_HIT] + by_outcome[SL_SECTOR_MISS] +
         by_outcome[SL_LINE_MISS];
}
