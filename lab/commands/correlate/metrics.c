#include "lab/commands/correlate/metrics.h"

#include <math.h>
#include <string.h>

// clang-format off
#define L1 "l1tex__t_sectors_pipe_lsu_mem_"
#define L2 "lts__t_sectors_srcunit_tex_op_"
#define LOOKUPS(stem, what) \
  {.name = stem ".sum", .label = what "s"}, \
  {.name = stem "_lookup_hit.sum", .label = what " hits", .part_of = stem ".sum"}, \
  {.name = stem "_lookup_miss.sum", .label = what " misses", .part_of = stem ".sum", \
   .repeats = stem "_lookup_hit.sum"}
#define L1_BYTES(op, what) \
  {.name = "l1tex__t_bytes_pipe_lsu_mem_" op ".sum", .label = what " bytes", .repeats = L1 op ".sum"}
#define RATE(stem, what) .name = stem "_hit_rate.pct", .label = what " hit rate", .is_rate = true
#define SHARED(stem, what) \
  {.name = stem "_mem_shared.sum", .label = "Shared " what}, \
  {.name = stem "_mem_shared_op_ld.sum", .label = "Shared load " what}, \
  {.name = stem "_mem_shared_op_st.sum", .label = "Shared store " what}, \
  {.name = stem "_mem_shared_op_atom.sum", .label = "Shared atomic " what}

const lab_metric lab_metrics[] = {
  {.name = "gpc__cycles_elapsed.avg", .label = "Cycles",
   .other_names = {"gpc__cycles_elapsed.max", "Elapsed Cycles"}},
  {.name = "sm__cycles_elapsed.avg", .label = "SM cycles",
   .repeats = "gpc__cycles_elapsed.avg", .other_names = {"sm__cycles_elapsed.max"}},
  {.name = "gpu__time_duration.sum", .label = "Duration (ns)",
   .repeats = "gpc__cycles_elapsed.avg", .other_names = {"gpu__time_duration.avg", "Duration"}},
  {.name = "smsp__inst_executed.sum", .label = "Warp instructions",
   .other_names = {"sm__inst_executed.sum", "inst_executed", "Executed Instructions"}},
  LOOKUPS(L1 "global_op_ld", "L1 load"),
  LOOKUPS(L1 "global_op_st", "L1 store"),
  LOOKUPS(L1 "local_op_ld", "L1 local load"),
  LOOKUPS(L1 "local_op_st", "L1 local store"),
  {RATE("l1tex__t_sector", "L1"), .other_names = {"L1/TEX Hit Rate", "L1 Hit Rate"}},
  {RATE("l1tex__t_sector_pipe_lsu_mem_global_op_ld", "L1 load")},
  {RATE("l1tex__t_sector_pipe_lsu_mem_global_op_st", "L1 store")},
  LOOKUPS(L2 "read", "L2 read"),
  LOOKUPS(L2 "write", "L2 write"),
  {.name = L2 "atom.sum", .label = "L2 atomics"},
  {.name = L2 "red.sum", .label = "L2 reductions"},
  {RATE("lts__t_sector", "L2"), .other_names = {"L2 Hit Rate"}},
  {RATE("lts__t_sector_op_read", "L2 read")},
  {RATE("lts__t_sector_op_write", "L2 write")},
  {.name = "dram__sectors_read.sum", .label = "DRAM reads",
   .other_names = {"dram__sectors_op_read.sum"}},
  {.name = "dram__sectors_write.sum", .label = "DRAM writes",
   .other_names = {"dram__sectors_op_write.sum"}},
  {.name = "dram__bytes_read.sum", .label = "DRAM bytes read",
   .repeats = "dram__sectors_read.sum", .other_names = {"dram__bytes_op_read.sum"}},
  {.name = "dram__bytes_write.sum", .label = "DRAM bytes written",
   .repeats = "dram__sectors_write.sum", .other_names = {"dram__bytes_op_write.sum"}},
  {.name = "l1tex__t_sectors.sum", .label = "L1 sectors"},
  {.name = "l1tex__t_bytes.sum", .label = "L1 bytes", .repeats = "l1tex__t_sectors.sum"},
  L1_BYTES("global_op_ld", "L1 load"),
  L1_BYTES("global_op_st", "L1 store"),
  L1_BYTES("local_op_ld", "L1 local load"),
  L1_BYTES("local_op_st", "L1 local store"),
  {.name = L1 "global_op_atom.sum", .label = "L1 atomics"},
  {.name = L1 "global_op_red.sum", .label = "L1 reductions"},
  {.name = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", .label = "L1 load requests"},
  {.name = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", .label = "L1 store requests"},
  {.name = "l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum", .label = "L1 local load requests"},
  {.name = "l1tex__t_requests_pipe_lsu_mem_local_op_st.sum", .label = "L1 local store requests"},
  {.name = "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum", .label = "L1 atomic requests"},
  {.name = "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum", .label = "L1 reduction requests"},
  LOOKUPS("lts__t_sectors_srcunit_tex", "L2 lookup"),
  LOOKUPS("lts__t_sectors_srcunit_ltcfabric", "L2 fabric lookup"),
  LOOKUPS("lts__t_sectors", "All L2 lookup"),
  LOOKUPS("lts__t_sectors_op_read", "All L2 read"),
  LOOKUPS("lts__t_sectors_op_write", "All L2 write"),
  {.name = "lts__t_sectors_op_atom.sum", .label = "All L2 atomics"},
  {.name = "lts__t_sectors_op_red.sum", .label = "All L2 reductions"},
  {.name = "lts__t_bytes.sum", .label = "All L2 bytes", .repeats = "lts__t_sectors.sum"},
  {.name = "l1tex__t_output_wavefronts.sum", .label = "L1 tag wavefronts"},
  {.name = "l1tex__data_pipe_lsu_wavefronts.sum", .label = "L1 data wavefronts"},
  SHARED("l1tex__data_pipe_lsu_wavefronts", "wavefronts"),
  SHARED("l1tex__data_bank_conflicts_pipe_lsu", "conflicts"),
  {.name = "l1tex__m_l1tex2xbar_req_cycles_active.sum", .label = "L1 exit cycles"},
  {.name = "lts__t_requests_srcunit_tex_op_read.sum", .label = "L2 read requests"},
  {.name = "lts__t_requests_srcunit_tex_op_write.sum", .label = "L2 write requests"},
  {.name = "dram__sectors.sum", .label = "DRAM sectors"},
  {.name = "dram__bytes.sum", .label = "DRAM bytes", .repeats = "dram__sectors.sum"},
};
// clang-format on
_Static_assert(SL_COUNT(lab_metrics) == LAB_METRICS, "each metric of the ncu view has a row");

size_t lab_metric_index(const char *name) {
  size_t index = 0;
  while (index < LAB_METRICS && strcmp(lab_metrics[index].name, name) != 0)
    index++;
  assert(index < LAB_METRICS);
  return index;
}

void lab_metrics_of_model(const sl_ncu_view *view, uint64_t launches, double values[LAB_METRICS]) {
  sl_ncu_value all[LAB_METRICS];
  sl_ncu_all_values(view, all);
  for (size_t i = 0; i < LAB_METRICS; i++) {
    size_t metric = lab_metric_index(all[i].name);
    values[metric] = all[i].value / (lab_metrics[metric].is_rate ? 1 : (double)launches);
  }
}

void lab_metrics_of_export(const sl_ncu_launch *launch, double values[LAB_METRICS]) {
  for (size_t i = 0; i < LAB_METRICS; i++) {
    const lab_metric *metric = &lab_metrics[i];
    const sl_ncu_metric *found = sl_ncu_find(launch, metric->name);
    for (size_t other = 0; !found && other < SL_COUNT(metric->other_names); other++)
      found = metric->other_names[other] ? sl_ncu_find(launch, metric->other_names[other]) : NULL;
    values[i] = found && isfinite(found->value) ? found->value : NAN;
  }
}

double lab_impossible_percent(const double values[LAB_METRICS], size_t metric) {
  if (lab_metrics[metric].is_rate)
    return values[metric] > 100 ? values[metric] : 0;
  const char *part_of = isnan(values[metric]) ? NULL : lab_metrics[metric].part_of;
  double lookups = part_of ? values[lab_metric_index(part_of)] : NAN;
  if (!(values[metric] > lookups))
    return 0;
  return lookups > 0 ? 100 * values[metric] / lookups : INFINITY;
}
