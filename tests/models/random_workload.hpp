// Seeded kernels in which every SM races over a few lines with every kind of access.
#pragma once

#include "tests/models/model.hpp"

#include <iterator>

class RandomWorkload {
public:
  // With one block of one warp, `serial` makes each access wait for the one before. `hinted` adds
  // cache hints, prefetches, discards, bulk copies, fences in halves and numbered barriers.
  static Workload make(uint64_t seed, uint32_t blocks, bool serial = false, bool hinted = false) {
    static const sl_workload_ops ops = {
        [](sl_workload *self, sl_command *command, sl_error *) {
          *command = of(self).next_command();
          return true;
        },
        [](sl_workload *self, sl_thread_block *block, bool *found, sl_error *error) {
          *found = of(self).blocks_left_-- > 0;
          return of(self).fill(block, error);
        },
        [](sl_workload *self) { delete &of(self); }};
    auto *made = new RandomWorkload;
    made->workload_.ops = &ops;
    made->random_ = seed;
    made->blocks_ = blocks;
    made->serial_ = serial;
    made->hinted_ = hinted;
    made->span_ = uint64_t(256) << made->below(8);
    return {&made->workload_, sl_workload_destroy};
  }

private:
  static constexpr uint64_t base = 0x7f00001ff000; // so that it crosses a page

  static RandomWorkload &of(sl_workload *self) { return *reinterpret_cast<RandomWorkload *>(self); }
  uint64_t below(uint64_t bound) { return sl_random(&random_) % bound; }

  sl_command next_command() {
    if (++commands_ > 5)
      return {SL_COMMAND_END};
    if (commands_ % 2 == 0)
      return {.kind = sl_command_kind(SL_COMMAND_COPY + below(4)),
              .address = base + below(span_),
              .bytes = below(span_)};
    blocks_left_ = blocks_;
    warps_ = serial_ ? 1 : uint32_t(1 + below(4));
    return {SL_COMMAND_LAUNCH,
            {"random",
             commands_,
             {blocks_, 1, 1},
             {32 * warps_, 1, 1},
             uint32_t(below(2) * 20000),
             16}};
  }

  void add_hints(sl_inst &inst) {
    if (inst.kind < SL_INST_ATOMIC)
      inst.flags |= below(4) * SL_INST_NO_ALLOCATE | below(4) * SL_INST_FETCH_64;
    if (inst.flags & (SL_INST_LOCAL | SL_INST_ASYNC) || inst.kind == SL_INST_ATOMIC || below(2))
      return;
    inst.result = SL_NO_REGISTER;
    inst.flags = below(2) ? SL_INST_BULK : inst.flags & SL_INST_BYPASS_L1;
    if (inst.kind == SL_INST_LOAD && below(2))
      inst.kind = inst.flags || below(4) ? SL_INST_PREFETCH : SL_INST_DISCARD;
  }

  void add_access(sl_thread_block *block, sl_inst inst) {
    static const uint8_t kinds[] = {SL_INST_LOAD,   SL_INST_LOAD,     SL_INST_LOAD,
                                    SL_INST_STORE,  SL_INST_STORE,    SL_INST_STORE,
                                    SL_INST_ATOMIC, SL_INST_REDUCTION};
    inst.kind = kinds[below(std::size(kinds))];
    inst.argument = uint8_t(1 << below(5));
    inst.flags = inst.kind < SL_INST_ATOMIC && !below(5) ? SL_INST_LOCAL : 0;
    if (inst.kind == SL_INST_LOAD && !inst.flags)
      inst.flags = !below(5) ? SL_INST_BYPASS_L1 : !below(9) && !serial_ ? SL_INST_ASYNC : 0;
    if (hinted_ && below(2))
      add_hints(inst);
    uint32_t lanes = serial_    ? 1
                     : below(2) ? UINT32_MAX
                                : uint32_t(sl_random(&random_) & sl_random(&random_)) | 1;
    uint64_t addresses[32], first = below(span_), stride = below(3) * inst.argument;
    bool scattered = !below(4);
    for (uint64_t lane = 0; lane < 32; lane++) {
      uint64_t offset =
          (scattered ? below(span_) : first + lane * stride) / inst.argument * inst.argument;
      if (inst.kind == SL_INST_DISCARD) // the check gives up on those lines, so spare the others
        offset %= 128;
      addresses[lane] = inst.flags & SL_INST_LOCAL ? offset % 16 : base + offset;
    }
    sl_thread_block_add_listed(block, inst, {uint32_t(16 * below(8)), lanes}, addresses);
  }

  void add_instruction(sl_thread_block *block) {
    sl_inst inst{SL_INST_ALU, 0, 0, uint8_t(below(6)), {uint8_t(below(12)), 255, 255, 255}};
    static const uint8_t others[] = {SL_INST_FENCE,  SL_INST_BRANCH,       SL_INST_BARRIER,
                                     SL_INST_SHARED, SL_INST_ASYNC_COMMIT, SL_INST_ASYNC_WAIT,
                                     SL_INST_DOUBLE};
    if (below(5)) {
      add_access(block, inst);
    } else {
      inst.kind = others[below(std::size(others))];
      inst.argument = uint8_t(below(2));
      if (hinted_ && inst.kind == SL_INST_FENCE) {
        inst.argument = uint8_t(below(SL_FENCE_L1 + 1));
        inst.flags = below(2) * SL_INST_KEEPS_L1;
      } else if (hinted_ && inst.kind == SL_INST_BARRIER) {
        inst.flags = below(2) * SL_INST_ARRIVES | below(5) << SL_INST_BARRIER_WARPS_SHIFT;
      }
      sl_thread_block_add(block, inst);
    }
    if (serial_ || !below(10))
      sl_thread_block_add_gap(block, {SL_INST_GAP, 0, 0, 255, {255, 255, 255, 255}},
                              serial_ ? 20000 : uint32_t(below(300)));
  }

  bool fill(sl_thread_block *block, sl_error *error) {
    sl_thread_block_clear(block);
    for (uint32_t warp = 0; warp < warps_; warp++) {
      block->warps[warp].begin = uint32_t(block->used);
      for (uint64_t left = serial_ ? 100 : below(24); left > 0; left--) {
        if (!sl_thread_block_grow(block, 64, error))
          return false;
        add_instruction(block);
      }
      block->warps[warp].end = uint32_t(block->used);
    }
    return true;
  }

  sl_workload workload_{};
  uint64_t random_ = 0, span_ = 0, commands_ = 0;
  int64_t blocks_left_ = 0;
  uint32_t blocks_ = 0, warps_ = 0;
  bool serial_ = false, hinted_ = false;
};

// Seeded settings over geometries, policies and queue depths, down to the smallest of each.
inline std::string random_settings(uint64_t random) {
  static const char *const both[] = {"kind sectored sectored lines none",
                                     "sets 1 2 3 8",
                                     "ways 1 2 4 9",
                                     "write through back evict local-back",
                                     "write_miss no-allocate allocate fetch lazy",
                                     "replacement lru fifo random three-age",
                                     "clean_at_lines 0 0 1",
                                     "mshrs 1 2 64",
                                     "mshr_requests 1 2 32",
                                     "queue_depth 1 2 16",
                                     "bytes_per_cycle 16 48 128",
                                     "latency_cycles 3 20",
                                     "set_map linear xor ipoly",
                                     "fill_bytes 32 32 LINE",
                                     "write_back_bytes 32 32 LINE"};
  static const char *const others[] = {"sm.count 1 2 5",
                                       "sm.blocks 1 4",
                                       "sm.schedulers 1 4",
                                       "clock.l2_mhz 0 0 900 2300",
                                       "clock.dram_mhz 1500 1750 1750 50",
                                       "clock.sm_mhz 1500 1500 1500 20000",
                                       "dram.timing.rrefd 0 15",
                                       "launch.drain no yes",
                                       "launch.kernel_cycles 0 600",
                                       "memory.placement linear random",
                                       "memory.page_bytes 4096 2097152",
                                       "memory.copy fill invalidate ignore",
                                       "memory.snoop_cycles 0 8",
                                       "l1.skip_small_stores no yes",
                                       "l1.store_hit sector line",
                                       "l1.data_pool no yes",
                                       "l1.reserved_bytes 0 256",
                                       "l2.spare_partial_lines no yes",
                                       "merge.busy_writes 0 4",
                                       "l1.bypass_global no no no yes",
                                       "l1.lookups_per_cycle 1 3 4",
                                       "l1.prefetch_distance_bytes 0 0 128",
                                       "merge.entries 0 1 3 16",
                                       "merge.entry_bytes 32 64 128",
                                       "merge.max_stores 0 3",
                                       "merge.max_age_cycles 0 5 128",
                                       "merge.pause_cycles 0 7",
                                       "merge.split_on_branch no yes",
                                       "tlb.entries 0 1 4",
                                       "tlb.shared_entries 0 1",
                                       "tlb.shared_page_bytes 4096",
                                       "tlb.walk_cycles 30",
                                       "crossbar.latency_cycles 1 9",
                                       "crossbar.queue_depth 1 16",
                                       "crossbar.response_queue_depth 1 512",
                                       "arbiter.policy round-robin fixed oldest",
                                       "arbiter.busy_cycles 0 2",
                                       "arbiter.conflict_window_cycles 0 20",
                                       "arbiter.conflict_cycles 5",
                                       "arbiter.retry_cycles 0 9",
                                       "l2.slices 1 2 3 6",
                                       "l2.write_allocate_cycles 0 32",
                                       "combine.entries 0 0 2",
                                       "dram.controllers 1 2 4",
                                       "dram.channels_per_controller 1 2",
                                       "dram.banks 1 16",
                                       "dram.row_policy open closed",
                                       "dram.scheduler fr-fcfs fr-fcfs fcfs",
                                       "dram.refresh off channel bank",
                                       "dram.masked_writes yes no",
                                       "dram.ecc none none in-band side-band",
                                       "l2.ecc_fill yes yes no",
                                       "l2.store_bytes_per_cycle 26 128",
                                       "l2.upper_extra_cycles 0 3",
                                       "l2.flush_cycles 0 100",
                                       "dram.queue_depth 1 4 64",
                                       "dram.latency_ns 0 40",
                                       "dram.row_hit_limit 0 32"};
  std::string line = std::to_string(32 << sl_random(&random) % 3),
              settings = "plain memory.line_bytes=" + line;
  auto pick = [&](const std::string &choice) {
    std::istringstream in(choice);
    std::vector<std::string> words{std::istream_iterator<std::string>(in), {}};
    std::string value = words[1 + sl_random(&random) % (words.size() - 1)];
    settings += " " + words[0] + "=" + (value == "LINE" ? line : value);
  };
  for (const char *choice : both) {
    pick(std::string("l1.") + choice);
    pick(std::string("l2.") + choice);
  }
  for (const char *choice : others)
    pick(choice);
  if (settings.find("l2.slices=2") != std::string::npos ||
      settings.find("l2.slices=6") != std::string::npos)
    for (const char *choice :
         {"l2.halves no yes yes", "fabric.latency_cycles 1 40", "fabric.bytes_per_cycle 8 128",
          "fabric.entries 1 2 256", "fabric.eviction_notices no yes"})
      pick(choice);
  return settings;
}
