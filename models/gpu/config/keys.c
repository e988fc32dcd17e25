// The table of configuration keys. A cycle is one of the clock that the part runs on.
#include "models/gpu/config/config.h"

#include "models/blocks/merge/ports.h"
#include "models/cache/replacement/policies.h"
#include "models/dram/policies.h"

#define WORD(symbol, word) word,

// The words of each choice, in the order of its enumeration.
static const char *const no_yes[] = {"no", "yes", NULL};
static const char *const drains[] = {"no", "yes", "sent", NULL};
static const char *const kinds[] = {"sectored", "lines", "none", NULL};
static const char *const writes[] = {"through", "back", "evict", "local-back", NULL};
static const char *const misses[] = {"no-allocate", "allocate", "fetch", "lazy", NULL};
static const char *const store_hits[] = {"sector", "line", NULL};
static const char *const replacements[] = {SL_REPLACEMENT_POLICIES(WORD) NULL};
static const char *const plain_maps[] = {"linear", "xor", "ipoly", "masks", NULL};
static const char *const set_maps[] = {"linear", "xor", "ipoly", "masks", "rtx4090", NULL};
static const char *const maps[] = {"linear", "xor", "ipoly", "masks", "rtx4090", "gpgpusim", NULL};
static const char *const copies[] = {"fill", "invalidate", "ignore", NULL};
static const char *const placements[] = {"linear", "random", NULL};
static const char *const policies[] = {"round-robin", "fixed", "oldest", NULL};
static const char *const schedulers[] = {SL_DRAM_SCHEDULERS(WORD) NULL};
static const char *const row_policies[] = {SL_ROW_POLICIES(WORD) NULL};
static const char *const refreshes[] = {"off", "channel", "bank", NULL};
static const char *const eccs[] = {"none", "in-band", "side-band", NULL};
static const char *const slice_hashes[] = {"none", "xor", "ipoly", "random", "ipoly-modulo", NULL};
static const char *const bank_hashes[] = {"none", "xor", "ipoly", NULL};

// clang-format off
#define KEY(key, field, ...) {key, offsetof(sl_config, field), __VA_ARGS__}
#define WHOLE(key, field, min, max, ...) KEY(key, field, SL_PARAM_WHOLE, min, max, NULL, __VA_ARGS__)
#define DECIMAL(key, field, min, max, ...) KEY(key, field, SL_PARAM_DECIMAL, min, max, NULL, __VA_ARGS__)
#define CHOICE(key, field, words, ...) KEY(key, field, SL_PARAM_CHOICE, 0, 0, words, __VA_ARGS__)
#define LIST(key, field, max, ...) KEY(key, field, SL_PARAM_LIST, 0, max, NULL, __VA_ARGS__)
#define MASKS(key, field, meaning) KEY(key, field, SL_PARAM_MASKS, 0, 0, NULL, "", meaning)
#define TEXT(key, field, meaning) KEY(key, field, SL_PARAM_TEXT, 0, 0, NULL, "", meaning)
#define TIMING(name, min, ...) WHOLE("dram.timing." #name, dram.timing.name, min, 10000, __VA_ARGS__)

const sl_param sl_config_keys[] = {
  TEXT("gpu.description", gpu.description, "what this GPU is"),
  TEXT("gpu.device", gpu.device, "the device name that ncu reports"),
  TEXT("gpu.notice", gpu.notice, "a warning that every run prints"),

  DECIMAL("clock.sm_mhz", clock.sm_mhz, 1, 100000, "1500", "clock of the SMs, L1 and merge buffers; reported cycles are these"),
  DECIMAL("clock.l2_mhz", clock.l2_mhz, 0, 100000, "0", "clock of the TLBs, crossbar and L2; 0 follows the SM clock"),
  DECIMAL("clock.dram_mhz", clock.dram_mhz, 1, 100000, "1750", "DRAM command clock"),

  WHOLE("launch.kernel_cycles", launch.kernel_cycles, 0, 1000000, "2000", "from a launch to its first warps; counted in its cycles"),
  WHOLE("launch.block_cycles", launch.block_cycles, 1, 100000, "100", "from a free place on an SM to its next block's first warp, on L2's clock"),
  WHOLE("launch.warp_cycles", launch.warp_cycles, 0, 1000, "1", "between the starts of two warps on one SM"),
  WHOLE("launch.jitter_cycles", launch.jitter_cycles, 0, 100000, "0", "each SM starts a kernel up to this much later, at random; a sweep measures its noise with this"),
  DECIMAL("launch.dispatch_cycles", launch.dispatch_cycles, 1, 1000, "1", "between the starts of two blocks anywhere on the GPU"),
  WHOLE("launch.first_access_ns", launch.first_access_ns, 0, 2000, "0", "from a launch's first warps until SMs take accesses: the cold misses for its parameters, code and pages"),
  CHOICE("launch.drain", launch.drain, drains, "no", "a block that has stored empties the merge buffer, and keeps its place until the SM's stores so far are acknowledged, or only `sent`"),

  WHOLE("memory.line_bytes", memory.line_bytes, 32, 128, "128", "line size of both caches: 32, 64 or 128; a sector is always 32"),
  WHOLE("memory.page_bytes", memory.page_bytes, 4096, 1 << 30, "2097152", "page size"),
  CHOICE("memory.placement", memory.placement, placements, "linear", "pages lie at their virtual address, or are shuffled"),
  WHOLE("memory.seed", memory.seed, 0, UINT32_MAX, "1", "seed of random placement, random replacement and launch jitter"),
  CHOICE("memory.copy", memory.copy, copies, "fill", "what a copy from the host does to those lines in L2"),
  WHOLE("memory.snoop_cycles", memory.snoop_cycles, 0, 10000, "0", "added to an L2 access to a managed range; for a read-mostly one, only to writes"),

  WHOLE("sm.count", sm.count, 1, SL_MAX_SMS, "48", "SMs"),
  WHOLE("sm.version", sm.version, 0, 1000, "0", "compute capability times ten, to warn of a trace from another GPU; 0 if unknown"),
  WHOLE("sm.warps", sm.warps, 1, SL_MAX_WARPS, "48", "resident warps of an SM"),
  WHOLE("sm.blocks", sm.blocks, 1, SL_MAX_WARPS, "16", "resident blocks of an SM"),
  WHOLE("sm.registers", sm.registers, 256, 1 << 24, "65536", "registers of an SM, given to warps in units of 256"),
  WHOLE("sm.schedulers", sm.schedulers, 1, SL_MAX_SCHEDULERS, "4", "warp schedulers, each issuing one instruction a cycle"),
  WHOLE("sm.issue_percent", sm.issue_percent, 25, 100, "100", "share of the cycles in which a scheduler can issue; the rest stands for register-bank conflicts and instruction fetch"),
  LIST("sm.shared_kib", sm.shared_kib, 65536, "0, 8, 16, 32, 64, 100", "sizes that shared memory can have, ascending; a launch takes the first that fits"),
  WHOLE("sm.shared_reserved_bytes", sm.shared_reserved_bytes, 0, 65536, "0", "shared memory that the driver adds to each block"),
  WHOLE("sm.alu_cycles", sm.alu_cycles, 1, 1000, "4", "latency of integer and FP32 instructions"),
  WHOLE("sm.multiply_cycles", sm.multiply_cycles, 1, 1000, "5", "latency of IMAD"),
  WHOLE("sm.half_cycles", sm.half_cycles, 1, 1000, "6", "latency of FP16"),
  WHOLE("sm.slow_cycles", sm.slow_cycles, 1, 1000, "15", "latency of MUFU, POPC and conversions"),
  WHOLE("sm.special_cycles", sm.special_cycles, 1, 1000, "26", "latency of S2R, shuffles and constants from the near cache"),
  WHOLE("sm.compare_cycles", sm.compare_cycles, 1, 1000, "12", "from a comparison to the next branch or exit"),
  WHOLE("sm.branch_cycles", sm.branch_cycles, 1, 1000, "6", "from a taken branch to the next instruction"),
  WHOLE("sm.double_cycles", sm.double_cycles, 1, 1000, "50", "latency of FP64"),
  WHOLE("sm.double_issue_cycles", sm.double_issue_cycles, 1, 64, "16", "time that a warp holds the SM's one FP64 unit"),
  WHOLE("sm.integer_issue_cycles", sm.integer_issue_cycles, 1, 64, "2", "time that a warp holds its scheduler's integer pipe: 32 over the pipe's lanes"),
  WHOLE("sm.float_issue_cycles", sm.float_issue_cycles, 1, 64, "1", "the same for FP32; IMAD shares that pipe, unless it is wider than the integer one"),
  WHOLE("sm.half_issue_cycles", sm.half_issue_cycles, 1, 64, "2", "the same for pairs of FP16"),
  WHOLE("sm.slow_issue_cycles", sm.slow_issue_cycles, 1, 64, "8", "the same for MUFU, POPC and conversions"),
  WHOLE("sm.tensor_issue_cycles", sm.tensor_issue_cycles, 1, 8000, "16", "the same for a 16 x 8 x 16 product of FP16; other shapes and types take their share"),
  WHOLE("sm.tensor_cycles", sm.tensor_cycles, 1, 1000, "17", "latency of a tensor instruction, beyond its time in the pipe"),
  WHOLE("sm.shared_cycles", sm.shared_cycles, 1, 1000, "19", "latency of shared memory without conflicts"),
  WHOLE("sm.wavefront_cycles", sm.wavefront_cycles, 1, 2, "1", "time of one pass over the 32 banks that shared memory and L1 have in common"),
  WHOLE("sm.shared_atomic_cycles", sm.shared_atomic_cycles, 1, 2, "2", "the same for an atomic in shared memory, where each lane on a bank takes a pass"),
  WHOLE("sm.barrier_cycles", sm.barrier_cycles, 1, 1000, "20", "from the last arrival at a barrier to the next instructions"),
  WHOLE("sm.lsu_issue_cycles", sm.lsu_issue_cycles, 1, 64, "2", "least time that a memory instruction holds the load-store unit"),
  WHOLE("sm.memory_issue_cycles", sm.memory_issue_cycles, 1, 1000, "4", "least time between two global or local accesses of one warp"),
  WHOLE("sm.block_fence_cycles", sm.fence_cycles[0], 1, 100000, "3", "least cost of a fence for the block"),
  WHOLE("sm.gpu_fence_cycles", sm.fence_cycles[1], 1, 100000, "250", "least cost of a fence for the GPU"),
  WHOLE("sm.system_fence_cycles", sm.fence_cycles[2], 1, 100000, "1500", "least cost of a fence for the system"),

  WHOLE("constant.near_bytes", sm.constant.near_bytes, 256, 65536, "2048", "an SM's first cache of constants, with 4 ways of 64 bytes"),
  WHOLE("constant.far_bytes", sm.constant.far_bytes, 256, 1 << 20, "47104", "its second"),
  WHOLE("constant.far_cycles", sm.constant.far_cycles, 1, 10000, "92", "latency of a constant from the second"),
  WHOLE("constant.miss_cycles", sm.constant.miss_cycles, 1, 10000, "215", "latency of one from L2, which counts no traffic for it"),

  CHOICE("l1.kind", l1.kind, kinds, "sectored", "fills and writes back by sector, by whole lines, or is absent"),
  WHOLE("l1.sets", l1.sets, 1, 65536, "64", "sets"),
  WHOLE("l1.ways", l1.ways, 1, 4096, "16", "ways, before the carve-out"),
  CHOICE("l1.carve_out", sm.carve_out, no_yes, "yes", "shared memory takes its size out of the ways"),
  WHOLE("l1.carve_out_blocks", l1.carve_out_blocks, 0, SL_MAX_WARPS, "0", "the driver sizes shared memory as if `sm.blocks` were at least this, so lowering that key gives L1 nothing"),
  WHOLE("l1.reserved_bytes", l1.reserved_bytes, 0, 1 << 20, "0", "what else is taken out of L1, in whole lines"),
  CHOICE("l1.data_pool", l1.has_data_pool, no_yes, "no", "those two take lines of data and leave the tags; a miss that finds a tag but no line takes the least recently used line of a random set"),
  CHOICE("l1.set_map", l1.set_map.kind, plain_maps, "ipoly", "from virtual address to set"),
  MASKS("l1.set_masks", l1.set_map.masks, "for the map `masks`: the address bits whose parity gives each hash bit, lowest first"),
  WHOLE("l1.fill_bytes", l1.fill_bytes, 32, 128, "32", "a miss fetches aligned runs of this size"),
  WHOLE("l1.write_back_bytes", l1.write_back_bytes, 32, 128, "32", "a write-back moves aligned runs of this size, with byte enables"),
  CHOICE("l1.write", l1.write, writes, "through", "what a store that hits does; `local-back` is `back` for local memory and `evict` for global"),
  CHOICE("l1.write_miss", l1.write_miss, misses, "lazy", "a store that misses is passed on; is passed on and fetches; fetches unless it covers the sector; or is kept by byte mask until a load needs the rest"),
  CHOICE("l1.store_hit", l1.store_hit, store_hits, "sector", "what a store has to find to count as a hit in ncu's metrics: its sector, or its line's tag"),
  CHOICE("l1.skip_small_stores", l1.skips_small_stores, no_yes, "no", "under `lazy`, a store to only part of one sector takes no new line"),
  CHOICE("l1.replacement", l1.replacement, replacements, "lru", "which line leaves"),
  WHOLE("l1.clean_at_lines", l1.clean_at_lines, 0, 4096, "0", "a store to a set with this many dirty lines first cleans the one least recently stored to; 0, or more than the ways, is off"),
  CHOICE("l1.bypass_global", sm.bypass_l1, no_yes, "no", "every global load bypasses L1"),
  WHOLE("l1.prefetch_distance_bytes", l1.prefetch_bytes, 0, 65536, "0", "at the start of a run of sequential misses, L2 is asked once for the line this far ahead; 0 is off"),
  WHOLE("l1.mshrs", l1.mshrs, 1, 4096, "384", "lines with a fetch under way"),
  WHOLE("l1.mshr_requests", l1.mshr_requests, 1, 4096, "48", "requests that can wait for one line"),
  WHOLE("l1.latency_cycles", l1.latency_cycles, 3, 10000, "33", "from a load that hits to its use"),
  WHOLE("l1.bytes_per_cycle", l1.bytes_per_cycle, 1, 128, "128", "data rate"),
  WHOLE("l1.lookups_per_cycle", l1.lookups_per_cycle, 1, 4, "4", "banks of tags, each of which looks up one line of a load in a cycle; a store takes at least a cycle a line"),
  WHOLE("l1.queue_depth", l1.queue_depth, 1, 4096, "16", "depth of the queues into and out of L1"),

  WHOLE("merge.entries", merge.entries, 0, SL_MERGE_MAX_ENTRIES, "0", "entries of each SM's merge buffer; 0 turns it off"),
  WHOLE("merge.entry_bytes", merge.entry_bytes, 32, 128, "128", "size of an entry, or of a line if that is less"),
  WHOLE("merge.max_stores", merge.max_stores, 0, SL_MERGE_MAX_STORES, "0", "an entry closes at this many stores; 0 is 255"),
  WHOLE("merge.max_age_cycles", merge.max_age_cycles, 0, UINT16_MAX, "0", "an entry closes at this age; 0 is off"),
  WHOLE("merge.pause_cycles", merge.pause_cycles, 0, UINT16_MAX, "0", "after this long without a store, the oldest entry closes each cycle; 0 is off"),
  WHOLE("merge.busy_writes", merge.busy_writes, 0, SL_MAX_BUSY_WRITES, "0", "a store that does not merge counts as an L1 miss if a write of its line is still in the buffer, or among the last so many to leave it since it was empty; 0 is off"),
  CHOICE("merge.split_on_branch", sm.split_on_branch, no_yes, "no", "a store does not merge if its warp has taken a branch since its last store"),

  WHOLE("tlb.entries", tlb.entries, 0, 1024, "0", "pages in each SM's TLB, fully associative and LRU; 0 makes translation free"),
  WHOLE("tlb.miss_cycles", tlb.miss_cycles, 1, 100000, "11", "cost of missing it, during which the SM's port waits"),
  WHOLE("tlb.shared_entries", tlb.shared_entries, 0, 65536, "0", "entries of the second level, which all SMs share; 0 never misses"),
  WHOLE("tlb.shared_page_bytes", tlb.shared_page_bytes, 4096, 1 << 30, "33554432", "what one of those covers"),
  WHOLE("tlb.walk_cycles", tlb.walk_cycles, 0, 100000, "0", "further cost of missing the second level"),

  WHOLE("crossbar.latency_cycles", crossbar.latency_cycles, 1, 10000, "40", "latency each way"),
  WHOLE("crossbar.request_bytes_per_cycle", crossbar.request_bytes_per_cycle, 1, 128, "32", "data rate out of an SM"),
  WHOLE("crossbar.response_bytes_per_cycle", crossbar.response_bytes_per_cycle, 1, 128, "64", "data rate into an SM"),
  WHOLE("crossbar.queue_depth", crossbar.queue_depth, 1, 4096, "16", "requests that queue for an SM's port, and as many cycles' worth that wait for their slices, beyond those that a credit takes to return"),
  WHOLE("crossbar.response_queue_depth", crossbar.response_depth, 1, 4096, "512", "requests of an SM that may await their responses, beyond one for each cycle of a round trip to L2"),

  CHOICE("arbiter.policy", arbiter.policy, policies, "round-robin", "which SM a slice serves next"),
  WHOLE("arbiter.busy_cycles", arbiter.busy_cycles, 0, 255, "0", "pause after each grant"),
  WHOLE("arbiter.conflict_window_cycles", arbiter.conflict_window_cycles, 0, 255, "0", "a grant this soon after the slice's last is a conflict; 0 is off"),
  WHOLE("arbiter.conflict_cycles", arbiter.conflict_cycles, 0, 255, "0", "latency that a conflict adds"),
  WHOLE("arbiter.retry_cycles", arbiter.retry_cycles, 0, 255, "0", "latency added instead to a request that lost to another; 0 is off"),

  CHOICE("l2.kind", l2.kind, kinds, "sectored", "as for L1"),
  WHOLE("l2.slices", slices, 1, SL_MAX_SLICES, "32", "slices, also called banks or sub-partitions"),
  WHOLE("l2.sets", l2.sets, 1, 65536, "64", "sets of a slice"),
  WHOLE("l2.ways", l2.ways, 1, 4096, "16", "ways"),
  CHOICE("l2.slice_map", slice_map.kind, maps, "ipoly", "from physical address to slice"),
  MASKS("l2.slice_masks", slice_map.masks, "as `l1.set_masks`"),
  CHOICE("l2.set_map", l2.set_map.kind, set_maps, "ipoly", "from physical address to set"),
  MASKS("l2.set_masks", l2.set_map.masks, "as `l1.set_masks`"),
  WHOLE("l2.fill_bytes", l2.fill_bytes, 32, 128, "32", "as for L1"),
  WHOLE("l2.write_back_bytes", l2.write_back_bytes, 32, 128, "32", "as for L1"),
  CHOICE("l2.write", l2.write, writes, "back", "as for L1"),
  CHOICE("l2.write_miss", l2.write_miss, misses, "lazy", "as for L1"),
  CHOICE("l2.replacement", l2.replacement, replacements, "lru", "as for L1"),
  WHOLE("l2.clean_at_lines", l2.clean_at_lines, 0, 4096, "0", "as for L1"),
  CHOICE("l2.spare_partial_lines", l2.spares_partial_lines, no_yes, "no", "that cleaning passes over a line with a partly written sector"),
  WHOLE("l2.mshrs", l2.mshrs, 1, 4096, "192", "as for L1"),
  WHOLE("l2.mshr_requests", l2.mshr_requests, 1, 4096, "64", "as for L1"),
  WHOLE("l2.latency_cycles", l2.latency_cycles, 1, 10000, "130", "a slice's own share of the latency"),
  WHOLE("l2.write_allocate_cycles", l2.write_allocate_cycles, 0, 10000, "0", "added to the acknowledgement of a store that allocates a line"),
  DECIMAL("l2.atomic_cycles", l2.atomic_cycles, 0, 1000, "1", "time that a slice spends on each further lane of an atomic on one word, before it answers"),
  WHOLE("l2.bytes_per_cycle", l2.bytes_per_cycle, 1, 128, "32", "data rate of a slice"),
  WHOLE("l2.store_bytes_per_cycle", l2.store_bytes_per_cycle, 1, 128, "128", "its rate for stores and atomics, if that is lower"),
  DECIMAL("l2.partial_store_cycles", l2.partial_store_cycles, 0, 1000, "0", "what a store or an atomic adds to its time in a slice if it writes only part of a sector"),
  CHOICE("l2.ecc_fill", l2.ecc_fill, no_yes, "yes", "with ECC, a store to part of an absent sector misses and fills it; if not, DRAM reads the sector when it is written back"),
  WHOLE("l2.upper_missing_ways", upper_slices.missing_ways, 0, 4095, "0", "ways that each of the upper half of the slices lacks"),
  WHOLE("l2.upper_extra_cycles", upper_slices.extra_cycles, 0, 10000, "0", "added to the latency of those slices"),
  WHOLE("l2.flush_cycles", flush_cycles, 0, 1000000, "0", "time of a workload's `flush`, which the next launch waits for"),
  WHOLE("l2.queue_depth", l2.queue_depth, 1, 4096, "16", "depth of the queues into and out of a slice"),
  CHOICE("l2.halves", has_halves, no_yes, "no", "the even and the odd slices are two halves, each with half of the SMs and with copies of the other's lines"),

  WHOLE("fabric.latency_cycles", fabric.latency_cycles, 1, 10000, "80", "latency each way between the halves of L2"),
  WHOLE("fabric.bytes_per_cycle", fabric.bytes_per_cycle, 1, 128, "32", "data rate of a slice's requests to the other half, and of its responses"),
  WHOLE("fabric.entries", fabric.entries, 1, 4096, "256", "requests of a slice that may await their responses from the other half"),
  CHOICE("fabric.eviction_notices", fabric.eviction_notices, no_yes, "no", "a slice tells the home of each copy that it evicts; this is counted, and takes no time"),
  WHOLE("fabric.launch_sectors", fabric.launch_sectors, 0, 1000000, "0", "hits across the fabric that ncu counts in any launch, beyond those of its loads and stores; they take no time"),

  WHOLE("combine.entries", combine.entries, 0, SL_MERGE_MAX_ENTRIES, "0", "lines in a buffer that combines each slice's writes to DRAM; 0 is off"),
  WHOLE("combine.max_stores", combine.max_stores, 0, SL_MERGE_MAX_STORES, "8", "an entry closes at this many writes; 0 is 255"),
  WHOLE("combine.max_age_cycles", combine.max_age_cycles, 1, UINT16_MAX, "16", "an entry closes at this age"),

  WHOLE("dram.controllers", dram.controllers, 1, SL_MAX_CHANNELS, "16", "controllers; each serves as many neighbouring slices"),
  WHOLE("dram.channels_per_controller", dram.channels_per_controller, 1, SL_MAX_CHANNELS, "1", "channels of each"),
  WHOLE("dram.banks", dram.banks, 1, SL_MAX_BANKS, "16", "banks of a channel"),
  WHOLE("dram.bank_groups", dram.bank_groups, 1, 16, "4", "groups that they form"),
  WHOLE("dram.row_bytes", dram.row_bytes, 128, 65536, "2048", "size of a row"),
  CHOICE("dram.map", dram.map.kind, maps, "ipoly", "from physical address divided by the controller count to channel and bank"),
  MASKS("dram.masks", dram.map.masks, "as `l1.set_masks`"),
  CHOICE("dram.scheduler", dram.scheduler, schedulers, "fr-fcfs", "row hits first and writes in runs, or strictly in the order of arrival"),
  CHOICE("dram.row_policy", dram.row_policy, row_policies, "open", "a row stays open, or closes once nothing waits for it"),
  CHOICE("dram.refresh", dram.refresh, refreshes, "bank", "what one refresh stalls"),
  CHOICE("dram.masked_writes", dram.masked_writes, no_yes, "yes", "if not, writing part of a sector also reads it"),
  CHOICE("dram.ecc", dram.ecc, eccs, "none", "check bits lie among the data, as on GDDR, or have pins of their own, as on HBM; the first moves a sector of them for each 256 bytes, and with either, writing part of a sector also reads it"),
  WHOLE("dram.queue_depth", dram.queue_depth, 1, 1024, "64", "reads that a channel can choose from, and as many writes"),
  WHOLE("dram.write_high_percent", dram.write_high_percent, 1, 100, "75", "writes start to drain when their queue is this full, or no read waits"),
  WHOLE("dram.write_low_percent", dram.write_low_percent, 0, 99, "25", "and give way to reads again at this level"),
  WHOLE("dram.row_hit_limit", dram.row_hit_limit, 0, 1000000, "32", "how often row hits may overtake a bank's oldest request"),
  DECIMAL("dram.latency_ns", dram.latency_ns, 0, 5000, "140", "fixed latency of a read, besides its commands"),
  TIMING(burst, 1, "2", "clocks on the data bus for one sector"),
  TIMING(cl, 1, "24", "read to data"),
  TIMING(cwl, 1, "6", "write to data"),
  TIMING(rcd_read, 1, "27", "activate to read"),
  TIMING(rcd_write, 1, "16", "activate to write"),
  TIMING(rp, 1, "27", "precharge to activate"),
  TIMING(ras, 1, "53", "activate to precharge"),
  TIMING(rc, 1, "79", "activate to activate in a bank"),
  TIMING(wr, 0, "27", "end of write data to precharge"),
  TIMING(rtp, 0, "4", "read to precharge"),
  TIMING(ccd_short, 1, "2", "column to column in another group"),
  TIMING(ccd_long, 0, "4", "column to column in one group"),
  TIMING(rrd_short, 1, "8", "activate to activate in another group"),
  TIMING(rrd_long, 0, "8", "activate to activate in one group"),
  TIMING(wtr_short, 0, "9", "end of write data to read in another group"),
  TIMING(wtr_long, 0, "11", "end of write data to read in one group"),
  TIMING(rtw, 0, "0", "read to write, if that is longer than it takes the bus to turn round"),
  TIMING(faw, 0, "29", "window that holds at most four activates"),
  TIMING(rfc, 1, "106", "length of a refresh"),
  TIMING(rrefd, 0, "0", "refresh of one bank to activate or refresh of another; 0 is no rule"),
  WHOLE("dram.timing.refi", dram.timing.refi, 1, 1000000, "3333", "time between two refreshes of a bank"),

  WHOLE("gpgpusim.channel_shift", gpgpusim.channel_shift, 5, 32, "8", "for the maps `gpgpusim`: controllers alternate at this address bit (`dramid@`)"),
  LIST("gpgpusim.bank_bits", gpgpusim.bank_bits, 63, "7, 12, 13, 14", "the bits marked B, lowest first"),
  LIST("gpgpusim.row_bits", gpgpusim.row_bits, 63, "15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27", "the bits marked R, lowest first"),
  CHOICE("gpgpusim.slice_hash", gpgpusim.slice_hash, slice_hashes, "none", "`gpgpu_memory_partition_indexing`"),
  CHOICE("gpgpusim.bank_hash", gpgpusim.bank_hash, bank_hashes, "none", "`dram_bnk_indexing_policy`"),
  CHOICE("gpgpusim.groups_from_high_bits", gpgpusim.groups_from_high_bits, no_yes, "no", "`dram_bnkgrp_indexing_policy` is 0"),
  {0},
};
// clang-format on

_Static_assert(SL_COUNT(sl_config_keys) <= SL_MAX_KEYS, "each key needs an origin");
