#include "bridges/accelsim/view.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const struct access_type {
  const char *name;
  unsigned ours; // one bit for each sl_access_type that counts as this one
  bool reads;
} access_types[] = {
    {"GLOBAL_ACC_R",
     1 << SL_GLOBAL_LOAD | 1 << SL_ATOMIC | 1 << SL_REDUCTION | 1 << SL_PREFETCH |
         1 << SL_FABRIC_READ,
     true},
    {"LOCAL_ACC_R", 1 << SL_LOCAL_LOAD, true},
    {"GLOBAL_ACC_W", 1 << SL_GLOBAL_STORE | 1 << SL_FABRIC_WRITE, false},
    {"LOCAL_ACC_W", 1 << SL_LOCAL_STORE, false},
    {"L1_WR_ALLOC_R", 1 << SL_WRITE_FETCH, true},
};

// The spelling is GPGPU-Sim's.
static const char *const reasons[SL_STALLS] = {[SL_NO_VICTIM] = "LINE_ALLOC_FAIL",
                                               [SL_NO_MSHR] = "MSHR_ENRTY_FAIL",
                                               [SL_MSHR_FULL] = "MSHR_MERGE_ENRTY_FAIL",
                                               [SL_LINE_BUSY] = "MSHR_RW_PENDING",
                                               [SL_QUEUE_FULL] = "MISS_QUEUE_FULL"};

// GPGPU-Sim retries a refused request in every cycle and counts each attempt, so its refusals are
// our refused cycles.
typedef struct tally {
  uint64_t outcomes[SL_OUTCOMES], accesses, write_allocated;
  uint64_t refusals_by_reason[SL_STALLS], refusals;
} tally;

typedef struct visitor {
  sl_accelsim_line *visit;
  void *context;
} visitor;

static tally tally_of(const sl_cache_counters *cache, unsigned types) {
  tally sum = {0};
  for (; types; types &= types - 1) {
    sl_access_type type = (sl_access_type)sl_lowest_bit(types);
    for (unsigned outcome = 0; outcome < SL_OUTCOMES; outcome++)
      sum.outcomes[outcome] += cache->sectors[type][outcome];
    for (unsigned reason = 0; reason < SL_STALLS; reason++) {
      sum.refusals_by_reason[reason] += cache->stalled_cycles[type][reason];
      sum.refusals += cache->stalled_cycles[type][reason];
    }
    sum.accesses += sl_lookups(cache, type);
    sum.write_allocated += cache->write_allocated[type];
  }
  return sum;
}

static void SL_PRINTF(3) count(visitor to, uint64_t value, const char *name_format, ...) {
  char name[128], digits[24];
  va_list arguments;
  va_start(arguments, name_format);
  vsnprintf(name, sizeof name, name_format, arguments);
  va_end(arguments);
  snprintf(digits, sizeof digits, "%" PRIu64, value);
  to.visit(to.context, name, digits);
}

static void ratio(visitor to, const char *name, uint64_t amount, double per, const char *unit) {
  char value[64];
  snprintf(value, sizeof value, "%.4f%s", per > 0 ? (double)amount / per : 0, unit);
  to.visit(to.context, name, value);
}

static void breakdown(visitor to, const char *level, const sl_cache_counters *cache,
                      const struct access_type *type) {
  tally sum = tally_of(cache, type->ours);
  const struct {
    const char *name;
    uint64_t value;
  } outcomes[] = {{"HIT", sum.outcomes[SL_HIT]},
                  {"HIT_RESERVED", sum.outcomes[SL_PENDING_HIT]},
                  {"MISS", sum.outcomes[SL_LINE_MISS]},
                  {"RESERVATION_FAIL", sum.refusals},
                  {"SECTOR_MISS", sum.outcomes[SL_SECTOR_MISS]},
                  {"MSHR_HIT", type->reads ? sum.outcomes[SL_PENDING_HIT] : 0},
                  {"WRITE_ALLOCATED", sum.write_allocated}};
  for (size_t i = 0; i < SL_COUNT(outcomes); i++)
    count(to, outcomes[i].value, "\t%s_stats_breakdown[%s][%s]", level, type->name,
          outcomes[i].name);
  if (sum.accesses)
    count(to, sum.accesses, "\t%s_stats_breakdown[%s][TOTAL_ACCESS]", level, type->name);
  for (unsigned reason = 0; reason < SL_STALLS; reason++)
    if (sum.refusals_by_reason[reason])
      count(to, sum.refusals_by_reason[reason], "\t%s_fail_stats_breakdown[%s][%s]", level,
            type->name, reasons[reason]);
}

static void cache_lines(visitor to, const char *total, const char *level,
                        const sl_cache_counters *cache) {
  tally all = tally_of(cache, (unsigned)sl_low_bits(SL_ACCESS_TYPES));
  uint64_t misses = all.outcomes[SL_LINE_MISS] + all.outcomes[SL_SECTOR_MISS];
  char miss_rate[64];
  snprintf(miss_rate, sizeof miss_rate, "%s_miss_rate", total);
  count(to, all.accesses, "%s_accesses", total);
  count(to, misses, "%s_misses", total);
  ratio(to, miss_rate, misses, (double)all.accesses, "");
  count(to, all.outcomes[SL_PENDING_HIT], "%s_pending_hits", total);
  count(to, all.refusals, "%s_reservation_fails", total);
  for (size_t i = 0; i < SL_COUNT(access_types); i++)
    breakdown(to, level, cache, &access_types[i]);
}

// What the slices were asked for, whether or not they have a cache.
static uint64_t l2_bytes(const sl_cache_counters *l2) {
  uint64_t sectors = 0;
  for (unsigned type = 0; type < SL_ACCESS_TYPES; type++)
    sectors += sl_lookups(l2, (sl_access_type)type) + l2->passed[type];
  return sectors * SL_SECTOR_BYTES;
}

void sl_accelsim_view(const sl_kernel_result *kernel, const sl_counters *sum, uint64_t sum_cycles,
                      sl_accelsim_line *visit, void *context) {
  visitor to = {visit, context};
  visit(context, "kernel_name", kernel->launch.name);
  count(to, kernel->launch.id, "kernel_launch_uid");
  bool is_timed = !kernel->is_fast;
  if (is_timed)
    count(to, kernel->cycles, "gpu_sim_cycle");
  count(to, kernel->counters.sm.thread_instructions, "gpu_sim_insn");
  if (is_timed) {
    ratio(to, "gpu_ipc", kernel->counters.sm.thread_instructions, (double)kernel->cycles, "");
    count(to, sum_cycles, "gpu_tot_sim_cycle");
  }
  count(to, sum->sm.thread_instructions, "gpu_tot_sim_insn");
  if (is_timed)
    ratio(to, "gpu_tot_ipc", sum->sm.thread_instructions, (double)sum_cycles, "");
  count(to, sum->sm.blocks, "gpu_tot_issued_cta");
  if (is_timed)
    ratio(to, "L2_BW", l2_bytes(&kernel->counters.l2), kernel->seconds * 1e9, " GB/Sec");
  cache_lines(to, "\tL1D_total_cache", "Total_core_cache", &sum->l1);
  count(to, sum->sm.instructions, "gpgpu_n_tot_w_icount");
  count(to, sum->dram.reads, "total dram reads");
  count(to, sum->dram.writes, "total dram writes");
  cache_lines(to, "L2_total_cache", "L2_cache", &sum->l2);
}
