// Modules with more than a block's plain pins: arbiters that ask for more, and pipelined hashes.
#include "tests/lab/commands/verify/verilog.hpp"

namespace {

std::string replaced(std::string text, const std::string &from, const std::string &to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST_F(Verilog, AnArbiterSeesEachRequestsKindAndAddress) {
  std::string probe = source_path("tests/lab/commands/verify/probing_arbiter.sv");
  scratch.write("two.kernel", "buffer from f32[8192]\nbuffer to f32[4096]\nlaunch k\n  grid 128\n"
                              "  block 64\n  load from[tid]\n  store to[tid / 2]\nend\n");
  Outcome run = sectorlab({"run", "two.kernel", "--rtl", "arbiter=" + probe, "--set",
                           "sm.count=256", "--set", "arbiter.policy=fixed"});
  ASSERT_EQ(run.status, 0) << run.err;
  std::set<uint64_t> lines[2];
  for (const std::string &line : lines_of(run.err))
    if (line.starts_with("granted "))
      lines[line[8] == '1'].insert(std::stoull(line.substr(10)));
  for (bool writes : {false, true}) {
    ASSERT_EQ(lines[writes].size(), writes ? 128U : 256U);
    EXPECT_EQ(*lines[writes].rbegin() - *lines[writes].begin(), 128 * (lines[writes].size() - 1));
  }

  // A request keeps its address while it waits, here from the second line to the last.
  std::string head = "sectorlab-replay 1\nblock arbiter 256\ncheck contract\nsettings policy_i=1\n";
  std::string last = "0x8" + std::string(63, '0');
  scratch.write("wide.replay", head + "cycles 2 request_i=1\ncycles 1 request_i=" + last +
                                   " request_write_i=" + last + " request_address_i=0xbad00" +
                                   std::string(16UL * 255, '0') + "\ncycles 2 ready_i=1\n");
  Outcome found = sectorlab({"verify", "arbiter", "--rtl", probe, "--replay", "wide.replay"});
  EXPECT_THAT(found.err, ContainsRegex("cycle 4, arbiter: .*\n?.*the planted address"));
  EXPECT_EQ(sectorlab({"verify", "arbiter", "--replay", "wide.replay"}).status, 0) << "ours";
  scratch.write("plain.replay", head + "cycles 2 request_i=5 ready_i=1\n");
  EXPECT_THAT(sectorlab({"verify", "arbiter", "--rtl", probe, "--replay", "plain.replay"}).err,
              HasSubstr("granted 0 0\ngranted 0 0\n"));
}

TEST_F(SlowVerilog, ReadsFirstShortensLoadsAndMayNotStarveWrites) {
  std::string path = source_path("docs/examples/read_first_arbiter.sv");
  // Two SMs read while the others write, and a slice serves a request in every fourth cycle.
  scratch.write("mixed.kernel",
                "buffer a f32[1 << 20]\nlaunch k\n  grid 30\n  block 256\n"
                "  for i in 0..32\n    if blockIdx.x < 2\n"
                "      load a[32 * lane + 1024 * i] bypass\n    else\n"
                "      store a[32 * threadIdx.x + 8192 * i]\n    end\n  end\nend\n");
  Words run = {"run", "mixed.kernel", "--explain", "--set", "arbiter.busy_cycles=3"};
  EXPECT_LT(latency_quantile(sectorlab_json(run + Words{"--rtl", "arbiter=" + path}), 0.5),
            0.8 * latency_quantile(sectorlab_json(run), 0.5));

  std::string greedy =
      scratch.write("greedy.sv", replaced(read_file(path), " || reads_q == 6'(MAX_READS)", ""));
  expect_replay(sectorlab({"verify", "arbiter", "--rtl", greedy, "--contract", "--size", "30"}),
                "arbiter", "starves", 6000);
  EXPECT_THAT(read_file("arbiter-failure.replay"), HasSubstr("request_write_i=0x20000000"));
}

TEST_F(Verilog, APipelinedHashAddsItsLatencyAtEachMap) {
  auto latency = [](const char *kernel, const std::string &map, const std::string &cycles) {
    return latency_quantile(
        sectorlab_json({"run", kernel, "-D", "size=32", "--explain", "--set",
                        "dram.timing.refi=1000000", "--cache-control",
                        map == "hash.dram" ? "all" : "none", "-D",
                        map == "hash.dram" ? "reps=1" : "reps=4", "--rtl",
                        map + "=" + source_path("docs/examples/multiply_hash.sv"), "--rtl-param",
                        map + "=LATENCY=" + cycles}),
        0.5);
  };
  EXPECT_EQ(latency("chase", "hash.l1-set", "22") - latency("chase", "hash.l1-set", "2"), 20);
  EXPECT_EQ(latency("chase", "hash.l2-set", "22"), latency("chase", "hash.l2-set", "2"));
  for (const char *map : {"hash.l2-slice", "hash.l2-set"})
    EXPECT_EQ(latency("chase_cg", map, "22") - latency("chase_cg", map, "2"), 20) << map;
  // 20 cycles of the DRAM clock, at 1,500 MHz, are 13 of the SMs' at 975.
  EXPECT_NEAR(latency("chase_cg", "hash.dram", "22") - latency("chase_cg", "hash.dram", "2"), 13,
              1);

  Words measure = {"measure", "--set", "sm.count=2", "--set", "l2.sets=4"};
  Words piped = {"--rtl", "hash.l2-slice=" + source_path("docs/examples/multiply_hash.sv")};
  EXPECT_EQ(sectorlab_json(measure + piped)["latency_cycles"]["l2"].integer(),
            sectorlab_json(measure)["latency_cycles"]["l2"].integer() + 2);
}

TEST_F(Verilog, APipelineMustBeAsDeepAsItSays) {
  // Ours behind two registers with a reset, and a third for a setting.
  std::string text = read_file(source_path("rtl/set_hash.sv"));
  text += R"(
    module piped #(parameter int LATENCY /*verilator public*/ = 2) (
        input logic clk_i, rst_ni, input logic [2047:0] masks_i,
        input logic [31:0] divisor_i, count_i, input logic [63:0] address_i,
        output logic [31:0] index_o);
      logic [31:0] count_q, index, index_q;
      set_hash inner (.masks_i, .divisor_i, .count_i(count_q), .address_i, .index_o(index));
      always_ff @(posedge clk_i) {count_q, index_q, index_o} <= rst_ni ? {count_i, index, index_q} : '0;
    endmodule)";
  Words verify = {"verify", "hash", "--cycles", "5000", "--rtl", scratch.write("piped.sv", text)};
  Outcome right = sectorlab(verify);
  EXPECT_EQ(right.status, 0) << right.err;
  expect_replay(sectorlab(verify + Words{"--contract", "--rtl-param", "LATENCY=1"}), "hash",
                "is LATENCY = 1 right", 4);
  Outcome refused = sectorlab(verify + Words{"--rtl-param", "LATENCY=65"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("LATENCY of a set_hash must be a whole number"));
}

} // namespace
