// The starters and the manual's modules, run as their comments and the tutorials say.
#include "tests/lab/commands/verify/verilog.hpp"

namespace {

class Example : public Verilog, public testing::WithParamInterface<std::string> {};

TEST_P(Example, TheCommandsAtItsTopPass) {
  std::string path = source_path(GetParam()), name = fs::path(path).filename();
  Outcome lint = run_program({"verilator_bin", "--lint-only", "-Wall", path});
  EXPECT_EQ(lint.status, 0) << lint.err;
  std::string text = read_file(path);
  for (size_t at; (at = text.find("\\\n//")) != std::string::npos;)
    text.erase(at, 4);
  unsigned commands = 0;
  for (std::string line : lines_of(text)) {
    if (!line.starts_with("//   sectorlab "))
      continue;
    std::string file = line.find(name) == std::string::npos ? "THIS_FILE" : name;
    Outcome outcome =
        typed(".", line.replace(line.find(file), file.size(), "'" + path + "'").substr(2));
    EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
    EXPECT_THAT(outcome.out,
                ContainsRegex("passed: |in RTL|[1-9][0-9,]* evaluations compared, 0 mis"));
    commands++;
  }
  EXPECT_EQ(commands, 2U);
}

std::string stem_of(const testing::TestParamInfo<std::string> &info) {
  return fs::path(info.param).stem();
}

INSTANTIATE_TEST_SUITE_P(Modules, Example,
                         testing::Values("rtl/templates/set_hash.sv",
                                         "docs/examples/rtx4090_slice.sv",
                                         "docs/examples/multiply_hash.sv"),
                         stem_of);

// Each of these is built at several sizes.
INSTANTIATE_TEST_SUITE_P(
    SlowModules, Example,
    testing::Values("rtl/templates/merge_buffer.sv", "rtl/templates/bank_arbiter.sv",
                    "rtl/templates/replacement_policy.sv", "docs/examples/priority_arbiter.sv",
                    "docs/examples/sector_writes.sv", "docs/examples/tree_plru.sv",
                    "docs/examples/read_first_arbiter.sv"),
    stem_of);

TEST_F(Verilog, TheStartersRunUnderATraceAndSpareExistingFiles) {
  ASSERT_EQ(sectorlab({"trace", "spill", "-o", "trace"}).status, 0);
  Words run = {"run", "trace", "--check-data"};
  for (auto [block, module] : {std::pair<std::string, std::string>{"merge", "merge_buffer"},
                               {"arbiter", "bank_arbiter"},
                               {"hash", "set_hash"},
                               {"replacement", "replacement_policy"}}) {
    std::string path = source_path("rtl/templates/" + module + ".sv");
    EXPECT_EQ(sectorlab({"starter", block}).out, read_file(path));
    EXPECT_EQ(sectorlab({"starter", block, "-o", module}).status, 0);
    EXPECT_THAT(read_file(module), testing::StartsWith(read_file(path)));
    std::string edited = "// mine\n" + read_file(module);
    scratch.write(module, edited);
    EXPECT_EQ(sectorlab({"starter", "hash", "-o", module}).status, 2);
    EXPECT_EQ(read_file(module), edited);
    EXPECT_EQ(sectorlab({"starter", "hash", "-o", module, "--force"}).status, 0);
    run = run + Words{"--rtl", block.append("=").append(path)};
  }
  Outcome outcome = sectorlab(run);
  EXPECT_THAT(outcome.out, HasSubstr("data check passed")) << outcome.err;
}

TEST_F(Verilog, ThePriorityArbiterLengthensTheLatencyTail) {
  Words run = {"run", "gather", "-D", "size=65536", "--explain"};
  Json ours = sectorlab_json(run);
  Json other = sectorlab_json(
      run + Words{"--rtl", "arbiter=" + source_path("docs/examples/priority_arbiter.sv")});
  EXPECT_GT(latency_quantile(other, 0.99), 1.25 * latency_quantile(ours, 0.99));
  EXPECT_LT(latency_quantile(other, 0.5), latency_quantile(ours, 0.5));
}

TEST_F(Verilog, TheWaveformShowsWhatTheTutorialSays) {
  std::string module = planted_bug("merge_buffer");
  Outcome outcome =
      sectorlab({"verify", "merge", "--rtl", module, "--size", "2x32", "--internals"});
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(read_file("merge-failure.gtkw"), HasSubstr("merge.rtl.data_q[0][255:0]"));
  Waveform wave("merge-failure.fst");
  EXPECT_EQ(wave.number_at("merge.rtl.mask_q[0]", 1000), 1U << 28) << "the store was taken";
  EXPECT_EQ(wave.at("merge.rtl.data_q[0]", 1000), std::string(256, '0')) << "but not its data";
}

} // namespace
