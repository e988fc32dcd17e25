#include "bridges/ncu/view.h"

#include <math.h>
#include <string.h>

static void add_reads(sl_ncu_lookups *to, const sl_cache_counters *cache, sl_access_type type) {
  to->sectors += sl_lookups(cache, type) + cache->passed[type];
  to->hits += cache->sectors[type][SL_HIT] + cache->sectors[type][SL_PENDING_HIT];
}

// Pending hits are among the allocating writes already, unless the cache does not allocate.
static void add_l2_writes(sl_ncu_lookups *to, const sl_cache_counters *l2, sl_access_type type) {
  to->sectors += sl_lookups(l2, type) + l2->passed[type];
  to->hits += l2->sectors[type][SL_HIT] +
              sl_max(l2->write_allocated[type], l2->sectors[type][SL_PENDING_HIT]);
}

void sl_ncu_view_add(sl_ncu_view *view, const sl_kernel_result *kernel) {
  const sl_counters *counters = &kernel->counters;
  for (unsigned space = 0; space < SL_SPACES; space++) {
    sl_access_type load = SL_GLOBAL_LOAD + space, store = SL_GLOBAL_STORE + space;
    add_reads(&view->l1_loads[space], &counters->l1, load);
    add_reads(&view->l1_stores[space], &counters->l1, store);
    view->l1_stores[space].hits += counters->merge.joined_misses[space];
    add_reads(&view->l2_reads, &counters->l2, load);
    add_l2_writes(&view->l2_writes, &counters->l2, store);
  }
  add_reads(&view->l2_reads, &counters->l2, SL_WRITE_FETCH);
  add_reads(&view->l2_atomics, &counters->l2, SL_ATOMIC);
  add_reads(&view->l2_reductions, &counters->l2, SL_REDUCTION);
  view->l1_atomics += counters->sm.requested[SL_ATOMIC];
  view->l1_reductions += counters->sm.requested[SL_REDUCTION];
  for (size_t type = 0; type < SL_ACCESS_TYPES; type++)
    view->l1_requests[type] += counters->sm.accesses[type];
  view->dram_reads += counters->dram.reads;
  view->dram_writes += counters->dram.writes;
  view->instructions += counters->sm.instructions;
  view->cycles += kernel->cycles;
  view->seconds += kernel->seconds;
  view->is_fast |= kernel->is_fast;
}

static sl_ncu_lookups sum(sl_ncu_lookups a, sl_ncu_lookups b) {
  return (sl_ncu_lookups){a.sectors + b.sectors, a.hits + b.hits};
}

static double percent(sl_ncu_lookups lookups) {
  return lookups.sectors ? 100.0 * (double)lookups.hits / (double)lookups.sectors : 0;
}

// clang-format off
#define COUNT(name, value) {name, (double)(value), true}
#define BYTES(name, sectors) COUNT(name, (sectors) * SL_SECTOR_BYTES)
#define RATE(name, lookups) {name "_hit_rate.pct", percent(lookups), false}
#define LOOKUPS(name, lookups) \
  COUNT(name ".sum", (lookups).sectors), \
  COUNT(name "_lookup_hit.sum", (lookups).hits), \
  COUNT(name "_lookup_miss.sum", (lookups).sectors - (lookups).hits)
// clang-format on

void sl_ncu_all_values(const sl_ncu_view *view, sl_ncu_value values[SL_NCU_ALL_VALUES]) {
  const sl_ncu_lookups *loads = view->l1_loads, *stores = view->l1_stores;
  double cycles = view->is_fast ? NAN : (double)view->cycles;
  sl_ncu_lookups l1 = sum(sum(loads[0], loads[1]), sum(stores[0], stores[1]));
  sl_ncu_lookups l2 =
      sum(sum(view->l2_reads, view->l2_writes), sum(view->l2_atomics, view->l2_reductions));
  uint64_t l1_sectors = l1.sectors + view->l1_atomics + view->l1_reductions;
  const sl_ncu_value all[] = {
      LOOKUPS("l1tex__t_sectors_pipe_lsu_mem_global_op_ld", loads[SL_SPACE_GLOBAL]),
      LOOKUPS("l1tex__t_sectors_pipe_lsu_mem_global_op_st", stores[SL_SPACE_GLOBAL]),
      LOOKUPS("l1tex__t_sectors_pipe_lsu_mem_local_op_ld", loads[SL_SPACE_LOCAL]),
      LOOKUPS("l1tex__t_sectors_pipe_lsu_mem_local_op_st", stores[SL_SPACE_LOCAL]),
      RATE("l1tex__t_sector", l1),
      RATE("l1tex__t_sector_pipe_lsu_mem_global_op_ld", loads[SL_SPACE_GLOBAL]),
      RATE("l1tex__t_sector_pipe_lsu_mem_global_op_st", stores[SL_SPACE_GLOBAL]),
      LOOKUPS("lts__t_sectors_srcunit_tex_op_read", view->l2_reads),
      LOOKUPS("lts__t_sectors_srcunit_tex_op_write", view->l2_writes),
      COUNT("lts__t_sectors_srcunit_tex_op_atom.sum", view->l2_atomics.sectors),
      COUNT("lts__t_sectors_srcunit_tex_op_red.sum", view->l2_reductions.sectors),
      RATE("lts__t_sector", l2),
      RATE("lts__t_sector_op_read", view->l2_reads),
      RATE("lts__t_sector_op_write", view->l2_writes),
      COUNT("dram__sectors_read.sum", view->dram_reads),
      COUNT("dram__sectors_write.sum", view->dram_writes),
      BYTES("dram__bytes_read.sum", view->dram_reads),
      BYTES("dram__bytes_write.sum", view->dram_writes),
      COUNT("smsp__inst_executed.sum", view->instructions),
      COUNT("sm__cycles_elapsed.avg", cycles),
      COUNT("gpc__cycles_elapsed.avg", cycles),
      {"gpu__time_duration.sum", view->is_fast ? NAN : view->seconds * 1e9, false},
      // The totals. In the model, all of L2's lookups come from an L1.
      COUNT("l1tex__t_sectors.sum", l1_sectors),
      BYTES("l1tex__t_bytes.sum", l1_sectors),
      BYTES("l1tex__t_bytes_pipe_lsu_mem_global_op_ld.sum", loads[SL_SPACE_GLOBAL].sectors),
      BYTES("l1tex__t_bytes_pipe_lsu_mem_global_op_st.sum", stores[SL_SPACE_GLOBAL].sectors),
      BYTES("l1tex__t_bytes_pipe_lsu_mem_local_op_ld.sum", loads[SL_SPACE_LOCAL].sectors),
      BYTES("l1tex__t_bytes_pipe_lsu_mem_local_op_st.sum", stores[SL_SPACE_LOCAL].sectors),
      COUNT("l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum", view->l1_atomics),
      COUNT("l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum", view->l1_reductions),
      COUNT("l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", view->l1_requests[SL_GLOBAL_LOAD]),
      COUNT("l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", view->l1_requests[SL_GLOBAL_STORE]),
      COUNT("l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum", view->l1_requests[SL_LOCAL_LOAD]),
      COUNT("l1tex__t_requests_pipe_lsu_mem_local_op_st.sum", view->l1_requests[SL_LOCAL_STORE]),
      COUNT("l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum", view->l1_requests[SL_ATOMIC]),
      COUNT("l1tex__t_requests_pipe_lsu_mem_global_op_red.sum", view->l1_requests[SL_REDUCTION]),
      LOOKUPS("lts__t_sectors", l2),
      LOOKUPS("lts__t_sectors_srcunit_tex", l2),
      LOOKUPS("lts__t_sectors_op_read", view->l2_reads),
      LOOKUPS("lts__t_sectors_op_write", view->l2_writes),
      COUNT("lts__t_sectors_op_atom.sum", view->l2_atomics.sectors),
      COUNT("lts__t_sectors_op_red.sum", view->l2_reductions.sectors),
      BYTES("lts__t_bytes.sum", l2.sectors),
      COUNT("dram__sectors.sum", view->dram_reads + view->dram_writes),
      BYTES("dram__bytes.sum", view->dram_reads + view->dram_writes),
  };
  _Static_assert(SL_COUNT(all) == SL_NCU_ALL_VALUES, "the header has the count");
  memcpy(values, all, sizeof all);
}

void sl_ncu_values(const sl_ncu_view *view, sl_ncu_value values[SL_NCU_VALUES]) {
  sl_ncu_value all[SL_NCU_ALL_VALUES];
  sl_ncu_all_values(view, all);
  memcpy(values, all, SL_NCU_VALUES * sizeof *all);
}

bool sl_ncu_hwkeep(const sl_ncu_view *view, double *ratio) {
  uint64_t stores = view->l1_stores[SL_SPACE_GLOBAL].sectors;
  *ratio = stores ? (double)view->l2_writes.sectors / (double)stores : 0;
  return stores && !view->l1_stores[SL_SPACE_LOCAL].sectors;
}
