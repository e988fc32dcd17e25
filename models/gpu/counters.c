#include "models/gpu/counters.h"

static const char *const types[SL_ACCESS_TYPES + 1] = {
    "global_load", "local_load",  "global_store", "local_store", "atomic",
    "reduction",   "write_fetch", "prefetch",     "fabric_read", "fabric_write"};
static const char *const outcomes[SL_OUTCOMES + 1] = {"hit", "pending_hit", "sector_miss",
                                                      "line_miss"};
static const char *const reasons[SL_STALLS + 1] = {"no_victim", "no_mshr", "mshr_full", "line_busy",
                                                   "queue_full"};
static const char *const shared_ops[SL_SHARED_OPS + 1] = {"load", "store", "atomic"};
static const char *const spaces[SL_SPACES + 1] = {"global", "local"};

// clang-format off
#define ARRAY(name, field, unit, rows, columns, meaning) {name, offsetof(sl_counters, field), unit, rows, columns, meaning}
#define ONE(name, field, unit, meaning) ARRAY(name, field, unit, NULL, NULL, meaning)
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name
#define CACHE(level) \
  ARRAY(#level ".sectors", level.sectors, "sectors", types, outcomes, "lookups"), \
  ARRAY(#level ".passed", level.passed, "sectors", types, NULL, "passed on without a lookup"), \
  ARRAY(#level ".refusals", level.stalls, "requests", types, reasons, "had to wait, by the first reason"), \
  ARRAY(#level ".refused_cycles", level.stalled_cycles, "cycles", types, reasons, "how long those waited"), \
  ARRAY(#level ".write_allocated", level.write_allocated, "sectors", types, NULL, "of stores that did not hit, and took a place with no fill for ECC"), \
  ONE(#level ".allocations", level.allocations, "lines", "taken for a new address"), \
  ONE(#level ".evictions", level.evictions, "lines", "of those, taken from another address"), \
  ONE(#level ".cleanings", level.cleanings, "lines", "written back and kept"), \
  ONE(#level ".fetched", level.fetched, "sectors", "asked of the next level"), \
  ONE(#level ".written_through", level.written_through, "sectors", "of stores sent on at once"), \
  ONE(#level ".written_back", level.written_back, "sectors", "dirty, and sent on later")
#define MERGE(stage) \
  ONE(#stage ".stores", stage.stores, "stores", "accepted, one for each entry-sized part"), \
  ONE(#stage ".merged", stage.merged, "stores", "of those, joined to an open entry"), \
  ONE(#stage ".acknowledged", stage.acknowledged, "stores", "whose write was completed"), \
  ONE(#stage ".sectors_in", stage.sectors_in, "sectors", "of stores that came in"), \
  ONE(#stage ".sectors_out", stage.sectors_out, "sectors", "of writes that went out")
// NOLINTEND(bugprone-macro-parentheses)

const sl_counter sl_counter_table[] = {
  ONE("sm.blocks", sm.blocks, "blocks", "run"),
  ONE("sm.instructions", sm.instructions, "instructions", "issued by warps"),
  ONE("sm.unknown_instructions", sm.unknown_instructions, "instructions", "with an unknown opcode, timed as integer ones"),
  ONE("sm.unmodelled_instructions", sm.unmodelled_instructions, "instructions", "texture and surface operations, and waits on an mbarrier or a cluster, which only take time"),
  ARRAY("sm.requested", sm.requested, "sectors", types, NULL, "asked for by the coalescer"),
  ONE("sm.bulk_sectors", sm.bulk_sectors, "sectors", "of TMA and bulk copies, which L1 does not count"),
  ONE("sm.tag_wavefronts", sm.tag_wavefronts, "wavefronts", "rounds of L1's tag lookups"),
  ONE("sm.data_wavefronts", sm.data_wavefronts, "wavefronts", "passes of global and local accesses over the banks"),
  ARRAY("sm.shared_wavefronts", sm.shared_wavefronts, "wavefronts", shared_ops, NULL, "passes of shared memory over the banks"),
  ARRAY("sm.bank_conflicts", sm.bank_conflicts, "wavefronts", shared_ops, NULL, "of those, beyond what the width of the lanes needs"),
  CACHE(l1),
  ARRAY("l1.tag_hits", l1.tag_hits, "sectors", spaces, NULL, "of stores that missed them but found their line, with `l1.store_hit = line`"),
  MERGE(merge),
  ARRAY("merge.joined_misses", merge.joined_misses, "sectors", spaces, NULL, "missed in L1, and joined an open entry"),
  ARRAY("merge.busy_hits", merge.busy_hits, "sectors", spaces, NULL, "hit in L1 while an earlier write of their line was leaving, and so count as misses"),
  ONE("tlb.lookups", mmu.lookups, "requests", "translated"),
  ONE("tlb.misses", mmu.misses, "requests", "missed the SM's TLB"),
  ONE("tlb.walks", mmu.walks, "requests", "missed the shared TLB too"),
  ONE("crossbar.snoops", mmu.snoops, "requests", "snooped, being to a managed range"),
  ONE("arbiter.grants", arbiter.grants, "requests", "granted"),
  ONE("arbiter.waited_cycles", arbiter.waited_cycles, "cycles", "that those waited for their grants"),
  ONE("arbiter.penalties", arbiter.penalties, "requests", "paid for a conflict or a retry"),
  CACHE(l2),
  ONE("fabric.eviction_notices", l2.eviction_notices, "sectors", "of evicted copies, of which their home was told"),
  MERGE(combine),
  ONE("dram.reads", dram.reads, "sectors", "read"),
  ONE("dram.writes", dram.writes, "sectors", "written"),
  ONE("dram.check_sectors", dram.check_sectors, "sectors", "of those two, the check bits of in-band ECC"),
  ONE("dram.activates", dram.activates, "commands", "rows opened"),
  ONE("dram.read_requests", dram.read_requests, "requests", "reads, of up to a line each"),
  ONE("dram.refresh_stalls", dram.refresh_stalls, "requests", "of those, held up by a refresh"),
  {0},
};
// clang-format on

static void add_words(uint64_t *sum, const uint64_t *more, size_t bytes) {
  for (size_t word = 0; word < bytes / sizeof *sum; word++)
    sum[word] += more[word];
}

void sl_counters_add(sl_counters *sum, const sl_counters *more) {
  add_words((uint64_t *)sum, (const uint64_t *)more, sizeof *sum);
}

void sl_counters_sum(sl_counters *sum, const sl_instance_counters *list, const char *name) {
  *sum = (sl_counters){0};
  for (; list; list = list->next)
    if (!name || !strcmp(name, list->name))
      add_words((uint64_t *)sum + list->offset / sizeof(uint64_t), list->values, list->bytes);
}

void sl_counters_reset(const sl_instance_counters *list) {
  for (; list; list = list->next)
    memset(list->values, 0, list->bytes);
}
