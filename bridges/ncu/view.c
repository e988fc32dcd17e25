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
    view->l1_stores[space].hits += counters->l1.tag_hits[space] +
                                   counters->merge.joined_misses[space] -
                                   counters->merge.busy_hits[space];
    add_reads(&view->l2_reads, &counters->l2, load);
    add_l2_writes(&view->l2_writes, &counters->l2, store);
    view->l2_read_requests += counters->l2.requests[load];
    view->l2_write_requests += counters->l2.requests[store];
  }
  for (unsigned op = 0; op < SL_SHARED_OPS; op++) {
    view->shared_wavefronts[op] += counters->sm.shared_wavefronts[op];
    view->bank_conflicts[op] += counters->sm.bank_conflicts[op];
  }
  view->tag_wavefronts += counters->sm.tag_wavefronts;
  view->data_wavefronts += counters->sm.data_wavefronts;
  view->l2_read_requests += counters->l2.requests[SL_WRITE_FETCH];
  add_reads(&view->l2_reads, &counters->l2, SL_WRITE_FETCH);
  add_reads(&view->fabric_reads, &counters->l2, SL_FABRIC_READ);
  add_l2_writes(&view->fabric_writes, &counters->l2, SL_FABRIC_WRITE);
  view->other_fabric_hits += counters->l2.eviction_notices + kernel->fabric_launch_sectors;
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

static uint64_t of_all_ops(const uint64_t by_op[SL_SHARED_OPS]) {
  return by_op[SL_SHARED_LOAD] + by_op[SL_SHARED_STORE] + by_op[SL_SHARED_ATOMIC];
}

static sl_ncu_lookups all_of_l2(const sl_ncu_view *view) {
  return sum(sum(view->l2_reads, view->l2_writes), sum(view->l2_atomics, view->l2_reductions));
}

static uint64_t exit_cycles(const sl_ncu_view *view) {
  return view->l2_read_requests + all_of_l2(view).sectors - view->l2_reads.sectors;
}

// clang-format off
#define COUNT(name, value) {name, (double)(value), true}
#define BYTES(name, sectors) COUNT(name, (sectors) * SL_SECTOR_BYTES)
#define RATE(name, lookups) {name "_hit_rate.pct", percent(lookups), false}
#define SHARED(name, by_op) \
  COUNT(name "_mem_shared.sum", of_all_ops(by_op)), \
  COUNT(name "_mem_shared_op_ld.sum", (by_op)[SL_SHARED_LOAD]), \
  COUNT(name "_mem_shared_op_st.sum", (by_op)[SL_SHARED_STORE]), \
  COUNT(name "_mem_shared_op_atom.sum", (by_op)[SL_SHARED_ATOMIC])
#define SHARE(unit, share) {unit "__throughput.avg.pct_of_peak_sustained_elapsed", 100 * (share), false}
#define LOOKUPS(name, lookups) \
  COUNT(name ".sum", (lookups).sectors), \
  COUNT(name "_lookup_hit.sum", (lookups).hits), \
  COUNT(name "_lookup_miss.sum", (lookups).sectors - (lookups).hits)
// clang-format on

void sl_ncu_all_values(const sl_ncu_view *view, sl_ncu_value values[SL_NCU_ALL_VALUES]) {
  const sl_ncu_lookups *loads = view->l1_loads, *stores = view->l1_stores;
  double cycles = view->is_fast ? NAN : (double)view->cycles;
  sl_ncu_lookups l1 = sum(sum(loads[0], loads[1]), sum(stores[0], stores[1]));
  sl_ncu_lookups l2 = all_of_l2(view);
  sl_ncu_lookups fabric = sum(sum(view->fabric_reads, view->fabric_writes),
                              (sl_ncu_lookups){view->other_fabric_hits, view->other_fabric_hits});
  sl_ncu_lookups lts = sum(l2, fabric), reads = sum(view->l2_reads, view->fabric_reads),
                 writes = sum(view->l2_writes, view->fabric_writes);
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
      RATE("lts__t_sector", lts),
      RATE("lts__t_sector_op_read", reads),
      RATE("lts__t_sector_op_write", writes),
      COUNT("dram__sectors_read.sum", view->dram_reads),
      COUNT("dram__sectors_write.sum", view->dram_writes),
      BYTES("dram__bytes_read.sum", view->dram_reads),
      BYTES("dram__bytes_write.sum", view->dram_writes),
      COUNT("smsp__inst_executed.sum", view->instructions),
      COUNT("sm__cycles_elapsed.avg", cycles),
      COUNT("gpc__cycles_elapsed.avg", cycles),
      {"gpu__time_duration.sum", view->is_fast ? NAN : view->seconds * 1e9, false},
      // The totals. In the model, all of L2's lookups come from an L1 or over the fabric.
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
      LOOKUPS("lts__t_sectors", lts),
      LOOKUPS("lts__t_sectors_srcunit_tex", l2),
      LOOKUPS("lts__t_sectors_srcunit_ltcfabric", fabric),
      LOOKUPS("lts__t_sectors_op_read", reads),
      LOOKUPS("lts__t_sectors_op_write", writes),
      COUNT("lts__t_sectors_op_atom.sum", view->l2_atomics.sectors),
      COUNT("lts__t_sectors_op_red.sum", view->l2_reductions.sectors),
      BYTES("lts__t_bytes.sum", lts.sectors),
      COUNT("dram__sectors.sum", view->dram_reads + view->dram_writes),
      BYTES("dram__bytes.sum", view->dram_reads + view->dram_writes),
      COUNT("l1tex__t_output_wavefronts.sum", view->tag_wavefronts),
      COUNT("l1tex__data_pipe_lsu_wavefronts.sum",
            view->data_wavefronts + of_all_ops(view->shared_wavefronts)),
      SHARED("l1tex__data_pipe_lsu_wavefronts", view->shared_wavefronts),
      SHARED("l1tex__data_bank_conflicts_pipe_lsu", view->bank_conflicts),
      COUNT("l1tex__m_l1tex2xbar_req_cycles_active.sum", exit_cycles(view)),
      COUNT("lts__t_requests_srcunit_tex_op_read.sum", view->l2_read_requests),
      COUNT("lts__t_requests_srcunit_tex_op_write.sum", view->l2_write_requests),
  };
  _Static_assert(SL_COUNT(all) == SL_NCU_ALL_VALUES, "the header has the count");
  memcpy(values, all, sizeof all);
}

void sl_ncu_values(const sl_ncu_view *view, sl_ncu_value values[SL_NCU_VALUES]) {
  sl_ncu_value all[SL_NCU_ALL_VALUES];
  sl_ncu_all_values(view, all);
  memcpy(values, all, SL_NCU_VALUES * sizeof *all);
}

void sl_ncu_throughputs(const sl_ncu_view *view, const sl_config *config,
                        sl_ncu_value values[SL_NCU_THROUGHPUTS]) {
  double sm_cycles = view->is_fast ? NAN : (double)view->cycles * config->sm.count;
  double gbs_a_sector = view->is_fast ? NAN : SL_SECTOR_BYTES / view->seconds / 1e9;
  uint64_t bank_cycles =
      (view->data_wavefronts + of_all_ops(view->shared_wavefronts)) * config->sm.wavefront_cycles;
  double exit = (double)exit_cycles(view) *
                fmin(1, (double)SL_SECTOR_BYTES / config->crossbar.request_bytes_per_cycle) *
                fmin(1, config->clock.sm_mhz / sl_config_l2_mhz(config));
  const sl_ncu_value all[SL_NCU_THROUGHPUTS] = {
      SHARE("sm", (double)view->instructions / config->sm.schedulers / sm_cycles),
      SHARE("l1tex", fmax((double)sl_max(bank_cycles, view->tag_wavefronts), exit) / sm_cycles),
      SHARE("lts", (double)all_of_l2(view).sectors * gbs_a_sector / sl_config_peak_l2_gbs(config)),
      SHARE("dram", (double)(view->dram_reads + view->dram_writes) * gbs_a_sector /
                        sl_config_peak_dram_gbs(config)),
  };
  memcpy(values, all, sizeof all);
}

bool sl_ncu_hwkeep(const sl_ncu_view *view, double *ratio) {
  uint64_t stores = view->l1_stores[SL_SPACE_GLOBAL].sectors;
  *ratio = stores ? (double)view->l2_writes.sectors / (double)stores : 0;
  return stores && !view->l1_stores[SL_SPACE_LOCAL].sectors;
}
