// The import as a whole, and its options for the clocks, the SMs and the crossbar.
#include "bridges/accelsim/config_import.h"

#include "models/workload/thread_block.h"
#include "tlm/payload.h"

#include <stdio.h>
#include <stdlib.h>

enum { PACKET_HEADER_BYTES = 8, LOCAL_CROSSBAR = 2 };

// Keys for which GPGPU-Sim has no option, with the values that match its behaviour.
static const char *const fixed[][2] = {
    {"launch.block_cycles", "1"},
    {"launch.warp_cycles", "0"},
    {"memory.placement", "linear"},
    {"sm.shared_reserved_bytes", "0"},
    {"sm.block_fence_cycles", "1"},
    {"sm.gpu_fence_cycles", "1"},
    {"sm.system_fence_cycles", "1"},
    {"l1.clean_at_lines", "0"},
    {"merge.entries", "0"},
    {"tlb.entries", "0"},
    {"crossbar.latency_cycles", "1"},
    {"l2.clean_at_lines", "0"},
    {"l2.write_allocate_cycles", "0"},
    {"l2.atomic_cycles", "0"},
    {"combine.entries", "0"},
    {"dram.channels_per_controller", "1"},
    {"dram.row_policy", "open"},
    {"dram.refresh", "off"},
    {"dram.masked_writes", "yes"},
    {"dram.timing.faw", "0"},
};

static void import_clocks(sl_import *in) {
  enum { CORE, CROSSBAR, L2, DRAM, DOMAINS };
  sl_import_fields mhz;
  sl_import_text(in, "-gpgpu_clock_domains", "500.0:2000.0:2000.0:2000.0");
  sl_import_cut(in, &mhz);
  double crossbar_mhz = 0;
  if (mhz.count < DOMAINS || !sl_parse_decimal(mhz.text[CROSSBAR], &crossbar_mhz))
    sl_import_fail(in, "expected core:crossbar:L2:DRAM, in MHz");
  sl_import_set(in, "clock.sm_mhz", mhz.text[CORE]);
  sl_import_set(in, "clock.l2_mhz", mhz.text[L2]);
  sl_import_set(in, "clock.dram_mhz", mhz.text[DRAM]);
  if (crossbar_mhz != in->config->clock.l2_mhz)
    sl_import_warn(in, "the crossbar runs on L2's clock, not at %s MHz", mhz.text[CROSSBAR]);
}

static void import_sms(sl_import *in) {
  uint64_t cores = sl_import_whole(in, "-gpgpu_n_cores_per_cluster", "3", 1, SL_MAX_SMS);
  if (cores > 1)
    sl_import_warn(in, "each SM has its own crossbar port, where a cluster's SMs would share one");
  sl_import_set_whole(in, "sm.count",
                      cores * sl_import_whole(in, "-gpgpu_n_clusters", "10", 1, SL_MAX_SMS));
  uint64_t minor = sl_import_whole(in, "-gpgpu_compute_capability_minor", "0", 0, 9);
  uint64_t major = sl_import_whole(in, "-gpgpu_compute_capability_major", "0", 0, 99);
  sl_import_set_whole(in, "sm.version", 10 * major + minor);

  sl_import_fields pipeline;
  sl_import_text(in, "-gpgpu_shader_core_pipeline", "1024:32");
  sl_import_cut(in, &pipeline);
  uint32_t threads = sl_import_number(in, pipeline.text[0], "the threads of an SM", SL_WARP_LANES,
                                      SL_MAX_WARPS * SL_WARP_LANES);
  if (strcmp(pipeline.text[1], "32") != 0)
    sl_import_fail(in, "expected threads:32, since a warp has 32 lanes");
  sl_import_set_whole(in, "sm.warps", threads / SL_WARP_LANES);
  uint32_t blocks = sl_import_whole(in, "-gpgpu_shader_cta", "32", 1, UINT32_MAX);
  sl_import_set_whole(in, "sm.blocks", sl_min(blocks, SL_MAX_WARPS));
  sl_import_set(in, "sm.registers", sl_import_text(in, "-gpgpu_shader_registers", "8192"));
  sl_import_set(in, "sm.schedulers", sl_import_text(in, "-gpgpu_num_sched_per_core", "1"));
  sl_import_set(in, "sm.shared_cycles", sl_import_text(in, "-gpgpu_smem_latency", "3"));
  sl_import_set(in, "launch.kernel_cycles",
                sl_import_text(in, "-gpgpu_kernel_launch_latency", "0"));
}

// Accel-Sim takes instruction times from its trace.config. Without one, the PTX options are used.
typedef struct unit_time {
  const char *trace_option;
  unsigned trace_field;
  const char *ptx_option;
  unsigned ptx_field;
} unit_time;

// In cycles, or 0 if the file has neither option.
static uint32_t read_unit_time(sl_import *in, unit_time time) {
  bool for_traces = sl_import_has(in, time.trace_option);
  if (!for_traces && !sl_import_has(in, time.ptx_option))
    return 0;
  sl_import_fields fields;
  sl_import_text(in, for_traces ? time.trace_option : time.ptx_option, "");
  sl_import_cut(in, &fields);
  return sl_import_number(in, fields.text[for_traces ? time.trace_field : time.ptx_field],
                          "each time", 1, 1000);
}

// Sets `key` to `halves` times half the interval of one unit, over the number of units.
static void import_pipe(sl_import *in, const char *key, const char *units_option, uint64_t halves,
                        unit_time time) {
  uint64_t units = sl_import_whole(in, units_option, "1", 0, 64),
           interval = read_unit_time(in, time);
  if (interval && units)
    sl_import_set_whole(in, key, sl_divide_up(interval * halves, 2 * units));
}

static void import_units(sl_import *in) {
#define TRACE "-trace_opcode_latency_initiation_"
  static const struct {
    const char *key;
    unit_time time;
  } latencies[] = {
      {"sm.alu_cycles", {TRACE "sp", 0, "-ptx_opcode_latency_fp", 0}},
      {"sm.multiply_cycles", {TRACE "int", 0, "-ptx_opcode_latency_int", 3}},
      {"sm.double_cycles", {TRACE "dp", 0, "-ptx_opcode_latency_dp", 0}},
      {"sm.slow_cycles", {TRACE "sfu", 0, "-ptx_opcode_latency_sfu", 0}},
  };
  for (size_t i = 0; i < SL_COUNT(latencies); i++) {
    uint32_t cycles = read_unit_time(in, latencies[i].time);
    if (cycles)
      sl_import_set_whole(in, latencies[i].key, cycles);
  }
  // The model has one FP64 unit and a pipe of each other kind for each scheduler, as fast as all
  // of GPGPU-Sim's together. There, FP16 runs on the FP32 units at twice their rate.
  uint64_t each = in->config->sm.schedulers;
  const unit_time fp = {TRACE "sp", 1, "-ptx_opcode_initiation_fp", 0};
  import_pipe(in, "sm.double_issue_cycles", "-gpgpu_num_dp_units", 2,
              (unit_time){TRACE "dp", 1, "-ptx_opcode_initiation_dp", 0});
  import_pipe(in, "sm.float_issue_cycles", "-gpgpu_num_sp_units", 2 * each, fp);
  import_pipe(in, "sm.half_issue_cycles", "-gpgpu_num_sp_units", each, fp);
  import_pipe(in, "sm.integer_issue_cycles", "-gpgpu_num_int_units", 2 * each,
              (unit_time){TRACE "int", 1, "-ptx_opcode_initiation_int", 0});
  import_pipe(in, "sm.slow_issue_cycles", "-gpgpu_num_sfu_units", 2 * each,
              (unit_time){TRACE "sfu", 1, "-ptx_opcode_initiation_sfu", 0});
  // A trace's HMMA is an eighth of m16n8k16 on Volta and half of it on Turing. PTX's is twice it.
  const char *tensor = sl_import_has(in, TRACE "spec_op_3") ? TRACE "spec_op_3" : TRACE "tensor";
  uint32_t version = in->config->sm.version;
  uint64_t halves = !sl_import_has(in, tensor) ? 1 : version < 75 ? 16 : version < 80 ? 4 : 2;
  import_pipe(in, "sm.tensor_issue_cycles", "-gpgpu_num_tensor_core_units", halves * each,
              (unit_time){tensor, 1, "-ptx_opcode_initiation_tensor", 0});
#undef TRACE
}

// A port moves one flit in a cycle, and a sector travels in a packet of its own.
static void import_crossbar(sl_import *in) {
  uint32_t flit_bytes = sl_import_whole(in, "-icnt_flit_size", "32", 2, UINT32_MAX);
  uint64_t flits = sl_divide_up(SL_SECTOR_BYTES + PACKET_HEADER_BYTES, flit_bytes);
  sl_import_set_whole(in, "crossbar.request_bytes_per_cycle", SL_SECTOR_BYTES / flits);
  sl_import_set_whole(in, "crossbar.response_bytes_per_cycle", SL_SECTOR_BYTES / flits);
  if (sl_import_whole(in, "-network_mode", "1", 1, LOCAL_CROSSBAR) == LOCAL_CROSSBAR)
    sl_import_set_depth(in, "crossbar.queue_depth",
                        sl_import_text(in, "-icnt_in_buffer_limit", "64"));
  else
    sl_import_warn(in, "a plain crossbar stands in for the BookSim network");
}

static void import_chiplets(sl_import *in) {
  if (!sl_import_has(in, "-gpgpu_n_chiplet_partition"))
    return;
  uint64_t chiplets = sl_import_whole(in, "-gpgpu_n_chiplet_partition", "1", 0, UINT32_MAX);
  sl_import_set(in, "l2.halves", chiplets > 1 ? "yes" : "no");
  if (chiplets > 2)
    sl_import_warn(in, "L2 is in two halves, and in no more parts");
  if (chiplets > 1 && sl_import_has(in, "-inter_chiplet_queue_size"))
    sl_import_set_depth(in, "fabric.entries", sl_import_text(in, "-inter_chiplet_queue_size", ""));
}

static void import_host(sl_import *in) {
  if (!sl_import_flag(in, "-gpgpu_flush_l1_cache", "0"))
    sl_import_warn(in, "L1 is emptied after each kernel all the same");
  in->notes->warm_caches = !sl_import_flag(in, "-gpgpu_flush_l2_cache", "0");
  sl_import_set(in, "memory.copy",
                sl_import_flag(in, "-gpgpu_perf_sim_memcpy", "1") ? "fill" : "ignore");
}

// Options that change the memory path in ways that the model lacks, unless their value is in the
// harmless range.
static void warn_of_unmodelled(sl_import *in) {
  static const struct {
    const char *name;
    uint64_t harmless_min, harmless_max;
    const char *difference;
  } options[] = {
      {"-gpgpu_lrc_enabled", 0, 0,
       "there is no L2 request coalescer, so reads of one sector by several SMs all reach L2"},
      {"-gpgpu_simple_dram_model", 0, 0,
       "DRAM has banks, rows and the timings of -gpgpu_dram_timing_opt, not a fixed latency and "
       "bandwidth"},
      {"-gpgpu_perfect_mem", 0, 0, "memory is not perfect: L2 and DRAM take their time"},
      {"-l2_ideal", 0, 0, "L2 is not ideal: it can miss"},
      {"-dram_elimnate_rw_turnaround", 0, 0, "DRAM still waits between reads and writes"},
      {"-gpgpu_perfect_inst_const_cache", 1, 1,
       "instructions and constants cause no traffic to L2"},
      {"-gpgpu_coalesce_arch", 40, UINT64_MAX,
       "accesses are coalesced into 32-byte sectors, as on Maxwell and later"},
      {"-gpgpu_shmem_warp_parts", 1, 1, "a warp's accesses are not split into that many parts"},
      {"-gpgpu_shmem_num_banks", 32, 32, "shared memory has 32 banks"},
      {"-gpgpu_l1_banks_hashing_function", 0, 0, "L1's banks have the model's own hash"},
      {"-gpgpu_mem_unit_ports", 1, 1, "an SM has one load-store port"},
      {"-icnt_subnets", 2, 2, "requests and responses have one network each"},
  };
  for (size_t i = 0; i < SL_COUNT(options); i++) {
    if (!sl_import_has(in, options[i].name))
      continue;
    uint64_t value = 1; // of a flag without a value
    const char *text = sl_import_text(in, options[i].name, "");
    if ((*text && !sl_parse_u64(text, &value)) || value < options[i].harmless_min ||
        value > options[i].harmless_max)
      sl_import_warn(in, "not modelled; %s", options[i].difference);
  }
}

static void list_ignored(const sl_import *in, sl_gpgpusim_notes *notes) {
  size_t used = 0;
  for (const sl_import_option *option = in->options; option < in->options + in->count; option++) {
    if (option->used)
      continue;
    notes->ignored_count++;
    if (used + 1 + strlen(option->name) < sizeof notes->ignored)
      used += (size_t)snprintf(notes->ignored + used, sizeof notes->ignored - used, "%s%s",
                               used ? " " : "", option->name);
  }
}

// Refuses a file that describes its GPU elsewhere, which would otherwise run on defaults alone.
static bool is_complete(sl_import *in) {
  if (sl_import_has(in, "-config")) {
    sl_import_text(in, "-config", "");
    sl_import_fail(in, "other files are not read; paste that one in here");
    return false;
  }
  for (size_t i = 0; i < in->count; i++)
    if (strstr(in->options[i].name, "-gpgpu_"))
      return true;
  return sl_fail_at(in->error, in->file, 0,
                    "it has no -gpgpu_ option; append a trace.config to its gpgpusim.config");
}

static bool import(sl_import *in) {
  for (size_t i = 0; i < SL_COUNT(fixed); i++)
    sl_import_set(in, fixed[i][0], fixed[i][1]);
  import_clocks(in);
  import_sms(in);
  import_units(in);
  sl_import_caches(in);
  import_crossbar(in);
  sl_import_dram(in);
  import_chiplets(in);
  import_host(in);
  warn_of_unmodelled(in);
  list_ignored(in, in->notes);
  return !in->failed;
}

bool sl_config_from_gpgpusim(sl_config *config, sl_gpgpusim_notes *notes, sl_text *text,
                             sl_error *error) {
  sl_config_init(config, text->name);
  memset(notes, 0, sizeof *notes);
  sl_import *in = calloc(1, sizeof *in);
  if (!in)
    return sl_fail_memory(error);
  in->config = config;
  in->notes = notes;
  in->file = text->name;
  in->error = error;
  bool ok = sl_import_split(in, text) && is_complete(in) && import(in);
  free(in);
  return ok;
}
