// Coming from Accel-Sim: its configs and its address map.
#include "tests/lab/commands/run/accelsim.hpp"

#include <memory>

extern "C" {
#include "models/blocks/hash/maps/map.h"
}

namespace {

using testing::HasSubstr;
using testing::Not;

const std::string NEXT_LINE = "13";
const std::string IPOLY = "-gpgpu_memory_partition_indexing 2\n";
const std::string HIGH_ZEROS = std::string(40, '0');

TEST(GpgpusimConfig, OptionsBecomeKeys) {
  const std::pair<std::string, Values> cases[] = {
      {"",
       {{"sm.count", "30"},
        {"l2.slices", "24"},
        {"clock.dram_mhz", "3000.5"},
        {"l1.ways", "64"},
        {"l1.carve_out", "no"},
        {"l1.mshrs", "300"},
        {"l1.queue_depth", "12"},
        {"l2.mshr_requests", "6"},
        {"gpgpusim.bank_bits", "7, 12, 13, 14"},
        {"memory.copy", "fill"},
        {"merge.entries", "0"},
        {"l2.clean_at_lines", "0"},
        {"dram.refresh", "off"},
        {"tlb.entries", "0"}}},
      {"-gpgpu_cache:dl1 N:8:64:2,F:L:m:N:X,S:4:2,8 -gpgpu_cache:dl2 N:8:64:4,L:E:m:W:L,A:4:2,8",
       {{"l1.kind", "lines"},
        {"memory.line_bytes", "64"},
        {"l1.replacement", "fifo"},
        {"l1.write", "local-back"},
        {"l1.write_miss", "no-allocate"},
        {"l1.set_map", "xor"},
        {"l2.write", "evict"},
        {"l2.write_miss", "allocate"},
        {"l2.bytes_per_cycle", "64"}}},
      {"-gpgpu_cache:dl1 none -gpgpu_cache:dl2 none", {{"l1.kind", "none"}, {"l2.kind", "none"}}},
      {"-gpgpu_cache:dl2_texture_only", {{"l2.kind", "none"}}},
      {"-gpgpu_adaptive_cache_config 1 -gpgpu_unified_l1d_size 96 -gpgpu_shmem_option 32,64",
       {{"l1.ways", "192"}, {"l1.carve_out", "yes"}, {"sm.shared_kib", "32, 64"}}},
      {"-gpgpu_clock_domains 1000:500:500:900:7 -gpgpu_l2_rop_latency 200 -dram_latency 250",
       {{"l2.latency_cycles", "100"}, {"dram.latency_ns", "250"}}},
      {"-gpgpu_dram_timing_opt \"nbk=8:CCD=2:RRD=6:RCD=15:RAS=30:RP=13:RC=43: # more below\r\n"
       "\tCL=14:WL=4:CDLR=5:WR=12:nbkgrp=2:CCDL=3:RTPL=7\" -gpgpu_dram_burst_length 8",
       {{"dram.banks", "8"},
        {"dram.bank_groups", "2"},
        {"dram.timing.burst", "4"},
        {"dram.timing.rcd_write", "10"},
        {"dram.timing.ccd_long", "3"},
        {"dram.timing.wtr_short", "5"},
        {"dram.timing.rtp", "7"}}},
      {"-gpgpu_dram_timing_opt 8:2:6:15:30:13:43:14:4:5:12 -gpgpu_dram_burst_length 8 "
       "-gpgpu_n_mem_per_ctrlr 2",
       {{"dram.bank_groups", "1"},
        {"dram.timing.burst", "2"},
        {"dram.timing.ccd_short", "1"},
        {"dram.timing.rc", "43"},
        {"dram.timing.cl", "14"},
        {"dram.timing.wr", "12"}}},
      {"-dram_seperate_write_queue_enable 1 -dram_write_queue_size 64:48:16 "
       "-gpgpu_dram_scheduler 0",
       {{"dram.write_high_percent", "75"},
        {"dram.write_low_percent", "25"},
        {"dram.row_hit_limit", "0"}}},
      {"-ptx_opcode_latency_dp 9,9,9,9,99 -trace_opcode_latency_initiation_dp 8,12 "
       "-gpgpu_num_dp_units 4 -ptx_opcode_latency_sfu 21",
       {{"sm.double_cycles", "8"}, {"sm.double_issue_cycles", "3"}, {"sm.slow_cycles", "21"}}},
      {"-gpgpu_num_sched_per_core 4 -gpgpu_num_sp_units 2 -ptx_opcode_initiation_fp 2,2,2,2,4 "
       "-gpgpu_num_tensor_core_units 4 -ptx_opcode_initiation_tensor 16",
       {{"sm.float_issue_cycles", "4"},
        {"sm.half_issue_cycles", "2"},
        {"sm.tensor_issue_cycles", "8"}}},
      {"-gpgpu_n_mem 4 -gpgpu_mem_addr_mapping " + HIGH_ZEROS + "RRRRRRRRRBBCCDDCBCCSSSSS",
       {{"gpgpusim.channel_shift", "9"}, {"gpgpusim.bank_bits", "7, 11, 12"}}},
      {"-gpgpu_n_clusters 74 -gpgpu_n_cores_per_cluster 2 -gpgpu_memory_partition_indexing 6 "
       "-gpgpu_cache:dl2 S:128:128:16,L:B:m:L:X,A:192:1024,32:0,32",
       {{"sm.count", "148"},
        {"gpgpusim.slice_hash", "ipoly-modulo"},
        {"l2.mshr_requests", "1024"}}},
  };
  for (const auto &[options, expected] : cases) {
    Outcome shown = with_config(AMPERE + options, {"gpus"});
    ASSERT_EQ(shown.status, 0) << options << shown.err;
    Values keys = values_of(shown.out);
    for (const auto &[key, value] : expected)
      EXPECT_EQ(keys[key], value) << key << " from " << options;
    run_with(AMPERE + options, {"vecadd", "--check-data"});
  }
}

TEST(GpgpusimConfig, RefusesWithLineAndCause) {
  const std::string dl2 = "-gpgpu_cache:dl2 ", mapping = "-gpgpu_mem_addr_mapping ";
  const std::pair<std::string, std::string> cases[] = {
      {"-gpgpu_n_mem twelve", "-gpgpu_n_mem: the value must be a whole number"},
      {"-gpgpu_n_mem", "not ''"},
      {"-gpgpu_n_mem 0", "from 1 to 256"},
      {"-gpgpu_n_mem 1 2", "expected an option"},
      {"-gpgpu_n_mem " + std::string(300, '1'), "the limit for a value"},
      {"-gpgpu_n_clusters 100 -gpgpu_n_cores_per_cluster 3", "sm.count cannot be '300'"},
      {"-gpgpu_n_sub_partition_per_mchannel 3", "l2.slices cannot be '36'"},
      {"-gpgpu_clock_domains 1:2", "core:crossbar:L2:DRAM"},
      {"-gpgpu_clock_domains 0:1:1:1", "clock.sm_mhz cannot be '0'"},
      {"-gpgpu_shader_core_pipeline 1024:16", "32 lanes"},
      {"-gpgpu_adaptive_cache_config 1", "needs -gpgpu_unified_l1d_size"},
      {"-config trace.config", "paste"},
      {dl2 + "S:64:128", "expected none, or kind:"},
      {dl2 + "S:0:128:16,L:B:m:L:P,A:1:1,1", "the sets must"},
      {dl2 + "S:64:128:16,L:R:m:L:P,A:1:1,1", "the write policy must be one of the letters TBEL"},
      {dl2 + "S:64:128:16,L:B:m:L:C,A:1:1,1", "the set index"},
      {dl2 + "S:16:128:16,L:B:m:L:H,A:1:1,1", "32 or 64 sets"},
      {dl2 + "N:64:64:16,L:B:m:L:L,A:1:1,1", "needs one size"},
      {mapping + "dramid@8;RRBBCC", "expected 64 letters, not 6"},
      {mapping + "dramid@8;" + HIGH_ZEROS + "RRRRRRRRRBBCCCCCBCCSSSSX", "the letters are"},
      {mapping + "dramid@6;" + HIGH_ZEROS + "RRRRRRRRRBBCCCCCBCCSSSSS", "in one slice"},
      {mapping + "dramid@8;" + HIGH_ZEROS + "RRRRRRRRRRRCCCCCCCCSSSSS", "letters B"},
      {mapping + HIGH_ZEROS + "RRRRRRRRRBBCCDDCBCCSSSSS", "12 channels"},
      {"-gpgpu_memory_partition_indexing 1", "power of two"},
      {"-gpgpu_memory_partition_indexing 3", "no hash 3"},
      {"-gpgpu_dram_timing_opt nbk=16:CCD=2", "RRD is missing"},
      {"-gpgpu_dram_timing_opt nbk=16:FAW=2", "'FAW' is none of"},
      {"-gpgpu_dram_timing_opt \"nbk=16:\n-gpgpu_n_mem 2", "never closed"},
      {"-gpgpu_dram_buswidth 64", "128 bytes in a clock"},
  };
  for (const auto &[options, cause] : cases) {
    Outcome outcome = with_config(AMPERE + options, {"gpus"});
    EXPECT_EQ(outcome.status, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr("gpgpusim.config:" + NEXT_LINE + ": ")) << options;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(split(outcome.err, '\n').size(), 1) << outcome.err;
  }
  EXPECT_THAT(with_config("-trace_opcode_latency_initiation_int 2,2", {"gpus"}).err,
              HasSubstr("append a trace.config"));
}

TEST(GpgpusimConfig, TellsOnceWhatItIgnoresOrChanges) {
  EXPECT_EQ(with_config(AMPERE + ESSENTIALS, {"run", "vecadd"}).err, "");
  std::string more = "-power_simulation_enabled 0 -trace_sampling_core -1 -trace_sampling_core 2 "
                     "-gpgpu_flush_l1_cache 0 ";
  Strings said =
      split(with_config(AMPERE + ESSENTIALS + more + IPOLY, {"run", "vecadd"}).err, '\n');
  ASSERT_EQ(said.size(), 3);
  EXPECT_TRUE(said[0].ends_with("2 options: -power_simulation_enabled -trace_sampling_core"));
  EXPECT_THAT(said[1], HasSubstr(":" + NEXT_LINE + ": -gpgpu_flush_l1_cache"));
  EXPECT_THAT(said[2], HasSubstr("8 of the 24 slices get twice the load"));
  EXPECT_EQ(
      with_config(AMPERE + ESSENTIALS + IPOLY, {"run", "vecadd", "--set", "l2.slice_map=ipoly"})
          .err,
      "");
}

TEST(GpgpusimConfig, WarnsOfEachOptionThatChangesTheMemoryPath) {
  const std::pair<std::string, std::string> cases[] = {
      {"-gpgpu_n_chiplet_partition 4", "in two halves"},
      {"-gpgpu_lrc_enabled", "no L2 request coalescer"},
      {"-gpgpu_simple_dram_model 1", "not a fixed latency"},
      {"-gpgpu_perfect_mem 1", "not perfect"},
      {"-l2_ideal 1", "it can miss"},
      {"-gpgpu_coalesce_arch 13", "32-byte sectors"},
      {"-gpgpu_n_cores_per_cluster 2", "its own crossbar port"},
      {"-gpgpu_l1_latency 1", "takes 3 cycles"},
      {"-gpgpu_frfcfs_dram_sched_queue_size 5000", "dram.queue_depth is 1024"},
      {"-icnt_in_buffer_limit 100000", "the model's maximum"}};
  std::string all;
  for (const auto &[option, difference] : cases)
    all += option + " ";
  std::string said = with_config(AMPERE + ESSENTIALS + all, {"gpus"}).err;
  EXPECT_EQ(split(said, '\n').size(), std::size(cases)) << said;
  for (const auto &[option, difference] : cases)
    EXPECT_THAT(said, testing::ContainsRegex(split(option, ' ')[0] + ": [^\n]*" + difference));
  std::string harmless = "-gpgpu_n_chiplet_partition 1 -gpgpu_lrc_enabled 0 -l2_ideal 0";
  EXPECT_EQ(with_config(AMPERE + ESSENTIALS + harmless, {"gpus"}).err, "");
}

TEST(GpgpusimConfig, TwoChipletsAreTheHalvesOfL2) {
  for (std::string chiplets : {"1", "2"}) {
    auto ran = with_config(AMPERE + ESSENTIALS + "-gpgpu_n_chiplet_partition " + chiplets,
                           {"run", "vecadd", "--format", "json"});
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_EQ(ran.out.find("fabric_read") != std::string::npos, chiplets == "2");
  }
}

TEST(GpgpusimConfig, SaysWhichEssentialOptionsAreMissing) {
  EXPECT_THAT(with_config(AMPERE, {"gpus"}).err, HasSubstr("no L1 latency was given"));
  EXPECT_THAT(with_config(AMPERE + "-gpgpu_l1_latency 30", {"gpus"}).err,
              Not(HasSubstr("L1 latency")));
  std::string said = with_config("-gpgpu_n_mem 8", {"gpus"}).err;
  for (std::string what : {"clock rate", "L1 cache", "L2 cache", "L2 latency", "DRAM latency"})
    EXPECT_THAT(said, HasSubstr("no " + what + " was given"));
}

TEST(GpgpusimConfig, BringsItsFlushAndCopySettings) {
  auto dram_reads = [](const std::string &options, Strings arguments) {
    arguments.insert(arguments.end(), {"vecadd", "-D", "size=4096"});
    return number(run_with(AMPERE + options, arguments), "total dram reads");
  };
  const uint64_t inputs = 2 * 4096 * 4 / 32;
  EXPECT_EQ(dram_reads("", {}), 0);
  EXPECT_EQ(dram_reads("-gpgpu_perf_sim_memcpy 0", {}), inputs);
  EXPECT_EQ(dram_reads("-gpgpu_flush_l2_cache 1", {}), inputs);
  EXPECT_EQ(dram_reads("-gpgpu_flush_l2_cache 1", {"--cache-control", "none"}), 0);
  EXPECT_EQ(dram_reads("", {"--cache-control", "all"}), inputs);
}

TEST(GpgpusimConfig, RealOnesRunAndEqualTheirExport) {
  SKIP_WITHOUT_SHARED();
  const std::pair<std::string, std::string> sms[] = {
      {"a100", "108"},          {"gtx1080", "28"}, {"h100", "132"},   {"rtx2060", "30"},
      {"rtx3060-laptop", "30"}, {"rtx4060", "24"}, {"rtx4090", "128"}};
  for (const auto &[name, count] : sms) {
    std::string text = read_file(shared_path("configs/" + name + ".config"));
    Outcome ours = with_config(text, {"gpus"});
    ASSERT_EQ(ours.status, 0) << ours.err;
    EXPECT_EQ(values_of(ours.out)["sm.count"], count);
    EXPECT_EQ(run_with(text, {"vecadd"}),
              run_with(ours.out, {"vecadd", "--cache-control", "none"}));
  }
}

// The maps of an imported config.
class Maps {
public:
  explicit Maps(const std::string &options) {
    std::string ours = with_config(AMPERE + options, {"gpus"}).out;
    sl_text text;
    sl_error error{};
    EXPECT_TRUE(sl_text_from_memory(&text, "ours", ours.data(), ours.size(), &error) &&
                sl_config_from_text(config.get(), &text, &error))
        << error.message;
    sl_text_close(&text);
    for (sl_block_role role : {SL_ROLE_L1_SET, SL_ROLE_L2_SLICE, SL_ROLE_L2_SET, SL_ROLE_DRAM})
      sl_map_init(&maps_[role], config.get(), role);
  }

  uint64_t index(sl_block_role role, uint64_t address) const {
    return sl_map_index(&maps_.at(role), address);
  }

  std::unique_ptr<sl_config> config = std::make_unique<sl_config>();

private:
  std::map<sl_block_role, sl_map> maps_;
};

// GPGPU-Sim's IPOLY equations as masks of the high part, for 16, 32 and 64 values.
uint64_t ipoly(uint64_t high, uint64_t index, unsigned size) {
  static const std::map<unsigned, std::vector<uint64_t>> masks = {
      {16, {0xf59, 0x11eb, 0x3d6, 0x7ac}},
      {32, {0x3e69, 0x7cd2, 0x47cd, 0xf9a, 0x1f34}},
      {64, {0x79461, 0xbca3, 0x17946, 0x2f28c, 0x5e518, 0x3ca30}}};
  unsigned bit = 0;
  for (uint64_t mask : masks.at(size))
    index ^= uint64_t{sl_parity(high & mask)} << bit++;
  return index;
}

std::vector<uint64_t> random_lines() {
  std::vector<uint64_t> lines(2000);
  uint64_t state = 1;
  for (uint64_t &line : lines)
    line = sl_random(&state) >> 24 << 7;
  return lines;
}

TEST(GpgpusimMap, FollowsTheFormulasForTwelveChannels) {
  const std::string sixteen_banks = "-gpgpu_dram_timing_opt 16:2:6:15:30:13:43:14:4:5:12:4 ";
  Maps plain(sixteen_banks + "-dram_bnkgrp_indexing_policy 0");
  Maps hashed(sixteen_banks + IPOLY + "-dram_bnkgrp_indexing_policy 1 -dram_bnk_indexing_policy 1");
  for (uint64_t a : random_lines()) {
    uint64_t q = (a >> 8) / 12, u = 2 * ((a >> 8) % 12) + (a >> 7 & 1);
    uint64_t bank = (a >> 7 & 1) | (q >> 4 & 7) << 1, row = q >> 7 & 0x1FFF;
    ASSERT_EQ(plain.index(SL_ROLE_L2_SLICE, a), u);
    ASSERT_EQ(hashed.index(SL_ROLE_L2_SLICE, a), ipoly(q, u, 32) % 24);
    ASSERT_EQ(hashed.index(SL_ROLE_L2_SET, a), ipoly(q / 64, q % 64, 64));
    ASSERT_EQ(sl_dram_row(hashed.config.get(), a), row);
    ASSERT_EQ(hashed.index(SL_ROLE_DRAM, a), bank ^ row % 16);
    ASSERT_EQ(plain.index(SL_ROLE_DRAM, a) % 4, bank / 4) << "the bank group";
  }
}

TEST(GpgpusimMap, FollowsTheFormulasForEightChannels) {
  Maps xored("-gpgpu_n_mem 8 -gpgpu_memory_partition_indexing 1 "
             "-gpgpu_cache:dl1 S:64:128:4,L:T:m:L:H,A:8:8,8 "
             "-gpgpu_cache:dl2 S:32:128:4,L:B:m:L:X,A:8:8,8");
  Maps hashed(IPOLY + "-gpgpu_n_mem 8 -gpgpu_cache:dl1 S:16:128:4,L:T:m:L:P,A:8:8,8");
  for (uint64_t a : random_lines()) {
    uint64_t channel = a >> 8 & 7, within = a >> 7 & 1, high = a >> 12, n = a >> 7, q = a >> 11;
    uint64_t fermi = (a >> 13 & 7) | (a >> 17 & 1) << 3 | (a >> 19 & 1) << 4;
    ASSERT_EQ(xored.index(SL_ROLE_L2_SLICE, a), 2 * (channel ^ high % 8) + within);
    ASSERT_EQ(xored.index(SL_ROLE_L2_SET, a), q % 32 ^ q / 32 % 32);
    ASSERT_EQ(xored.index(SL_ROLE_L1_SET, a), (n % 32 ^ fermi) | (a >> 12 & 1) << 5);
    ASSERT_EQ(hashed.index(SL_ROLE_L2_SLICE, a), ipoly(high, 2 * channel + within, 16));
    ASSERT_EQ(hashed.index(SL_ROLE_L1_SET, a), ipoly(n / 16, n % 16, 16));
  }
}

TEST(GpgpusimMap, IpolyModuloHashesThePowerOfTwoAndLoadsSlicesEvenly) {
  for (auto [channels, size] : {std::pair{40U, 16U}, {48, 32}, {32, 64}}) { // H100, H200, and 2^k
    Maps maps("-gpgpu_memory_partition_indexing 6 -gpgpu_n_mem " + std::to_string(channels));
    uint64_t slices = uint64_t{2} * channels, odd = slices / size;
    for (uint64_t a : random_lines()) {
      uint64_t u = 2 * ((a >> 8) % channels) + (a >> 7 & 1);
      uint64_t high = (a >> 8) / (odd == 1 ? slices : channels);
      ASSERT_EQ(maps.index(SL_ROLE_L2_SLICE, a), ipoly(high, u / odd, size) * odd + u % odd);
    }
    std::vector<unsigned> load(slices);
    for (uint64_t line = 0; line < 100 * slices; line++)
      load.at(maps.index(SL_ROLE_L2_SLICE, 128 * line))++;
    EXPECT_THAT(load, testing::Each(100));
  }
}

TEST(GpgpusimMap, LoadsEightOfTwentyFourSlicesTwice) {
  Maps maps(IPOLY);
  const unsigned lines = 1 << 16;
  std::vector<double> load(24);
  for (uint64_t line = 0; line < lines; line++)
    load.at(maps.index(SL_ROLE_L2_SLICE, 0x7f0000000000 + 128 * line))++;
  for (unsigned slice = 0; slice < 24; slice++)
    EXPECT_NEAR(load[slice] * 32 / lines, slice < 8 ? 2 : 1, 0.01) << slice;
}

} // namespace
