// A user's Verilog through the whole program: starter, verify, run, and what a failure leaves.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/shell.hpp"
#include "tests/waves/waveform.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <set>
#include <sstream>

namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// The text after a marker, up to the end of its line.
std::string after(const std::string &text, const std::string &marker) {
  size_t at = text.find(marker);
  if (at == std::string::npos)
    throw std::runtime_error("no '" + marker + "' in: " + text);
  at += marker.size();
  return text.substr(at, text.find('\n', at) - at);
}

// Each test runs in an empty folder, since that is where a failure's files go.
class Verilog : public testing::Test {
protected:
  Verilog() { fs::current_path(scratch.path()); }
  ~Verilog() override { fs::current_path(before_); }

  static Words files() {
    Words names;
    for (const auto &entry : fs::directory_iterator("."))
      names.push_back(entry.path().filename());
    std::sort(names.begin(), names.end());
    return names;
  }

  // The waveform has the message from the failing cycle on, and the save file a marker there.
  static void expect_marked(const std::string &stem, const std::string &message) {
    std::vector<Change> failures = Waveform(stem + ".fst").texts("run.failure");
    ASSERT_EQ(failures.size(), 1U);
    EXPECT_THAT(failures[0].value, HasSubstr(message));
    std::string time = " " + std::to_string(failures[0].time_ps);
    EXPECT_THAT(after(read_file(stem + ".gtkw"), "\n*-"), HasSubstr(time + time + " -1"));
  }

  // The failure was shrunk, and the command that the message gives shows it again.
  static void expect_replay(const Outcome &failed, const std::string &block,
                            const std::string &message, uint64_t max_cycles,
                            const std::string &more_options = "") {
    ASSERT_EQ(failed.status, 1) << failed.err;
    EXPECT_THAT(after(failed.err, "error: "), HasSubstr(message));
    std::string cycles = after(failed.err, "Shrunk to ");
    std::erase(cycles, ',');
    EXPECT_LE(std::stoull(cycles), max_cycles);
    expect_marked(block + "-failure", message);
    std::string replay = read_file(block + "-failure.replay");
    Outcome again = typed(".", after(failed.err, "again:") + more_options);
    EXPECT_EQ(again.status, 1);
    EXPECT_EQ(after(again.err, "error: "), after(replay, "# "));
    EXPECT_EQ(read_file(block + "-failure.replay"), replay);
  }

  Scratch scratch;

private:
  fs::path before_ = fs::current_path();
};

TEST_F(Verilog, AMacroFromAListReachesTheCacheTheReplayAndASweep) {
  scratch.write("h.sv", "module h(input [2047:0] masks_i, input [31:0] divisor_i, count_i,\n"
                        "input [63:0] address_i, output [31:0] index_o);\n"
                        "assign index_o = `INDEX; endmodule\n");
  scratch.write("list", "h.sv +define+INDEX=${INDEX}");
  auto with = [](const std::string &index, const std::string &command) {
    return typed(".", "INDEX=" + index + " sectorlab " + command);
  };
  const std::string eval = "hash eval --map l1-set --rtl-filelist list 0";
  EXPECT_EQ(with("1", eval).out, "1\n");
  EXPECT_EQ(with("2", eval).out, "2\n");
  Outcome overridden = with("2", eval + " --rtl-define INDEX=1");
  EXPECT_EQ(overridden.out + overridden.err, "1\n") << "and comes from the cache";

  Outcome failed = with("1", "verify hash --rtl-filelist list");
  EXPECT_THAT(failed.out, HasSubstr("hash: h in h.sv against"));
  std::string again = after(failed.err, "again:     ");
  EXPECT_EQ(again,
            "env INDEX=1 sectorlab verify hash --rtl-filelist list --replay hash-failure.replay");
  EXPECT_THAT(read_file("hash-failure.replay"), HasSubstr(again));
  EXPECT_THAT(typed(".", again).err, HasSubstr("mismatch on index_o"));

  const std::string sweep =
      "sweep copy --vary l2.ways=8,16 --rtl-filelist hash.l1-set=list -o s.csv";
  ASSERT_EQ(with("1", sweep).status, 0);
  EXPECT_EQ(with("1", sweep).status, 0);
  EXPECT_EQ(with("2", sweep).status, 2) << "it is another sweep";
  EXPECT_THAT(with("1", sweep + " --force -o list").err, HasSubstr("input"));
}

TEST_F(Verilog, OurModulesPassAndMeetEverySituation) {
  for (const char *block : {"merge", "arbiter", "hash", "replacement"}) {
    for (const Words &check : {Words{}, Words{"--contract"}}) {
      Json report = sectorlab_json(Words{"verify", block, "--cycles", "20000"} + check);
      EXPECT_TRUE(report["passed"].boolean());
      EXPECT_EQ(report["check"].text(), check.empty() ? "twin" : "contract");
      EXPECT_EQ(report["situations_missed"].dump(), "[]") << block;
      EXPECT_EQ(report["sizes"][0]["cycles"]["random"].integer(), 20000);
    }
  }
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(Verilog, TheSeedAloneDecidesTheStimulus) {
  auto report = [](const char *seed) {
    return sectorlab({"verify", "arbiter", "--size", "5", "--cycles", "5000", "--seed", seed}).out;
  };
  EXPECT_THAT(report("7"), ContainsRegex("passed: [0-9,]+ cycles, 12 of 12 cover points hit"));
  EXPECT_EQ(report("7"), report("7"));
  EXPECT_NE(report("7"), report("8"));
}

struct Bug {
  std::string block, module, message;
  Words size;
};

class PlantedBug : public Verilog, public testing::WithParamInterface<Bug> {};

TEST_P(PlantedBug, IsCaughtByVerifyAndByALockstepRun) {
  const auto &[block, module, message, size] = GetParam();
  std::string path = planted_bug(module);
  Outcome verified = sectorlab(Words{"verify", block, "--rtl", path, "--format", "json"} + size);
  expect_replay(verified, block, message, 3);
  Json failure = Json(verified.out)["failure"];
  EXPECT_EQ(failure["replay"].text(), block + "-failure.replay");
  EXPECT_EQ(failure["waveform"].text(), block + "-failure.fst");
  EXPECT_EQ(sectorlab({"verify", block, "--replay", block + "-failure.replay"}).status, 0)
      << "ours";

  for (const std::string &name : files())
    fs::remove(name);
  Outcome run = sectorlab({"run", "copy", "--rtl", block + "=" + path, "--cosim", "lockstep"});
  expect_replay(run, block, message, 300);
  EXPECT_EQ(files(),
            (Words{block + "-failure.fst", block + "-failure.gtkw", block + "-failure.replay"}));
}

INSTANTIATE_TEST_SUITE_P(
    Examples, PlantedBug,
    testing::Values(Bug{"merge", "merge_buffer", "mismatch on out_data_o", {"--size", "16x128"}},
                    Bug{"arbiter", "bank_arbiter", "mismatch on grant_index_o", {"--size", "30"}},
                    Bug{"hash", "set_hash", "mismatch on index_o"}),
    [](const auto &info) { return info.param.block; });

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

TEST_F(Verilog, AModuleThatLacksOneOfItsTwoPlacesIsToldTheOther) {
  Outcome outcome = sectorlab({"run", "copy", "--set", "l1.kind=none", "--rtl",
                               "hash=" + source_path("rtl/templates/set_hash.sv")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("no hash.l1-set to replace.*--rtl hash.l2-set="));
}

double latency_quantile(const Json &report, double share) {
  std::vector<Json> bins = report["kernels"][0]["explain"]["load_latency_cycles"].items();
  double total = 0, seen = 0;
  for (const Json &bin : bins)
    total += bin[1].number();
  for (const Json &bin : bins)
    if ((seen += bin[1].number()) >= share * total)
      return bin[0].number();
  return 0;
}

TEST_F(Verilog, ThePriorityArbiterLengthensTheLatencyTail) {
  Words run = {"run", "gather", "-D", "size=65536", "--explain"};
  Json ours = sectorlab_json(run);
  Json other = sectorlab_json(
      run + Words{"--rtl", "arbiter=" + source_path("docs/examples/priority_arbiter.sv")});
  EXPECT_GT(latency_quantile(other, 0.99), 1.25 * latency_quantile(ours, 0.99));
  EXPECT_LT(latency_quantile(other, 0.5), latency_quantile(ours, 0.5));
}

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

using SlowVerilog = Verilog;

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

TEST_F(Verilog, APolicysFailureIsShrunkToTheHistoryOfOneSet) {
  std::string path = planted_bug("replacement_policy");
  expect_replay(sectorlab({"verify", "replacement", "--rtl", path, "--size", "16", "--contract"}),
                "replacement", "is not in evictable_i", 3);
  EXPECT_THAT(read_file("replacement-failure.replay"), Not(HasSubstr("state_i")));
  EXPECT_THAT(after(read_file("replacement-failure.replay"), "\ncycles "), HasSubstr("event_i=2"));
  EXPECT_EQ(sectorlab({"verify", "replacement", "--replay", "replacement-failure.replay"}).status,
            0);

  expect_replay(
      sectorlab({"run", "gather", "--set", "l2.sets=1", "--rtl", "replacement.l2=" + path}),
      "replacement", "is not in evictable_i", 3);
}

TEST_F(Verilog, OurPolicyInVerilogGivesTheResultsOfC) {
  for (const char *policy : {"lru", "fifo", "random", "three-age"}) {
    Words run = {"run",       "gather", "--set",           "l2.sets=2", "--set",
                 "l1.sets=2", "--set",  "l1.carve_out=no", "--set",     "l1.reserved_bytes=0"};
    for (std::string cache : {"l1", "l2"})
      run = run + Words{"--set", cache + ".replacement=" + policy};
    Json both = sectorlab_json(run + Words{"--cosim", "replacement=lockstep"});
    EXPECT_EQ(both["kernels"].dump(), sectorlab_json(run)["kernels"].dump()) << policy;
    for (const char *role : {"replacement.l1", "replacement.l2"})
      EXPECT_GT(both["cosim"][role]["compared"].integer(), 1000) << role;
  }
  Outcome wide = sectorlab({"run", "add", "--set", "l2.ways=65", "--cosim", "replacement=rtl"});
  EXPECT_EQ(wide.status, 0);
  EXPECT_THAT(wide.err, ContainsRegex("no replacement.l2 runs in RTL.*l2.ways is above 64"));
}

TEST_F(Verilog, JudgeHoldsAPolicyAgainstAChaseCurve) {
  Json verdicts =
      sectorlab_json({"judge", source_path("docs/examples/replacement.study")})["hypotheses"];
  EXPECT_EQ(verdicts[1]["verdict"].text(), "refuted") << "random";
  EXPECT_EQ(verdicts[2]["verdict"].text(), "survives") << "tree-plru";
  EXPECT_NE(verdicts[2]["predictions"][2]["value"].number(),
            verdicts[0]["predictions"][2]["value"].number())
      << "the Verilog decides";
}

TEST_F(Verilog, AReplayOfANativeMapNeedsNoGpu) {
  std::string right = source_path("docs/examples/rtx4090_slice.sv"), text = read_file(right);
  std::string wrong = scratch.write("it's wrong.sv", text.replace(text.find("3_C904"), 1, "1"));
  expect_replay(sectorlab({"verify", "hash.l2-slice", "--gpu", "rtx4090", "--rtl", wrong}), "hash",
                "mismatch on index_o", 1);
  EXPECT_THAT(read_file("hash-failure.replay"),
              HasSubstr("count_i=36\ncycles 1 address_i=0x200000000 index_o="));
  EXPECT_EQ(sectorlab({"verify", "hash", "--rtl", right, "--replay", "hash-failure.replay"}).status,
            0);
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

// The ways of troubled_arbiter.sv.
enum Trouble {
  Fatal = 195,
  Stop = 197,
  Finish = 198,
  Assertion = 201,
  Oscillation = 202,
  Loop = 204,
  InterruptedLoop = 209,
  Interrupt = 210,
  Terminate = 212,
  MuchLater = 216,
  ByTheClock = 225,
};

Words troubled(const std::string &prefix) {
  return {"--rtl", prefix + source_path("tests/lab/commands/verify/troubled_arbiter.sv"), "--rtl",
          prefix + source_path("rtl/bank_arbiter.sv")};
}

Outcome run_troubled(Trouble trouble, const Words &more, const Words &input = {"gather"}) {
  return sectorlab(Words{"run", "--set", "arbiter.conflict_cycles=" + std::to_string(trouble)} +
                   input + troubled("arbiter=") + more);
}

Outcome replay_troubled(const Scratch &scratch, Trouble trouble, const Words &more) {
  std::string path = scratch.write(
      "given.replay",
      "sectorlab-replay 1\nblock arbiter 30\ncheck contract\nsettings conflict_cycles_i=" +
          std::to_string(trouble) + "\ncycles 100 request_i=1 ready_i=1\n");
  return sectorlab(Words{"verify", "arbiter", "--replay", path} + troubled("") + more);
}

TEST_F(Verilog, EveryWayToStopGivesAMessageAWaveformAndAReplay) {
  const std::tuple<Trouble, const char *, const char *> ways[] = {
      {Fatal, "$fatal", "my own words"},
      {Stop, "$stop", "troubled_arbiter.sv:"},
      {Finish, "$finish", "troubled_arbiter.sv:"},
      {Assertion, "a failed assertion", "never_due"},
      {Oscillation, "the logic oscillates", "the module stopped"},
      {Loop, "a loop seems endless", "0.1 s (--rtl-timeout)"},
  };
  for (auto [trouble, message, detail] : ways) {
    SCOPED_TRACE(message);
    Outcome run = run_troubled(trouble, {"--waves", "x.fst", "--rtl-timeout", "0.1"});
    expect_replay(run, "arbiter", message, 41, " --rtl-timeout 0.1");
    EXPECT_THAT(run.err, HasSubstr(detail));
    expect_marked("x", message);
    EXPECT_FALSE(Waveform("x.fst").texts("sm0.l1.request").empty());
  }
}

TEST_F(Verilog, VerifyEndsAnEndlessLoop) {
  std::string text = read_file(source_path("rtl/templates/set_hash.sv"));
  text.insert(text.find("endmodule"),
              "int n; always @(address_i) while (address_i[40]) n++;\n"
              "always_comb if (n == -1 && count_i == 12345) $display(n);\n");
  expect_replay(sectorlab({"verify", "hash", "--contract", "--rtl-timeout", "0.1", "--rtl",
                           scratch.write("loop.sv", text)}),
                "hash", "a loop seems endless", 2, " --rtl-timeout 0.1");
}

TEST_F(Verilog, TheWaveformOpensAfterASignalEvenInAnEndlessLoop) {
  for (auto [trouble, signal] :
       {std::pair{Interrupt, SIGINT}, {Terminate, SIGTERM}, {InterruptedLoop, SIGINT}}) {
    Words options = {"--waves", "x.fst", "--rtl-timeout", "100000"};
    EXPECT_EQ(run_troubled(trouble, options, {"gather", "-D", "size=65536"}).status, 128 + signal);
    EXPECT_FALSE(Waveform("x.fst").texts("sm0.l1.request").empty());
    EXPECT_EQ(replay_troubled(scratch, trouble, options).status, 128 + signal);
    EXPECT_EQ(Waveform("x.fst").number_at("run.cycle", UINT64_MAX) / 10, 4U);
    EXPECT_EQ(files(), (Words{"given.replay", "x.fst", "x.gtkw"}));
  }
}

TEST_F(Verilog, AFailureDeepInARunIsShrunk) {
  Outcome run = run_troubled(MuchLater, {}, {"gather", "-D", "size=65536", "--set", "l2.slices=1"});
  expect_replay(run, "arbiter", "a grant to 200", 30001);
  EXPECT_LT(lines_of(read_file("arbiter-failure.replay")).size(), 10U);
}

TEST_F(Verilog, AFailureThatNeedsTheWholeRunStillGetsItsWaveform) {
  for (std::string mode : {"rtl", "lockstep"}) {
    Outcome run =
        run_troubled(ByTheClock, {"--cosim", "arbiter=" + mode}, {"chase_cg", "-D", "loads=4096"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("There is no replay"));
    EXPECT_EQ(files(), (Words{"arbiter-failure.fst", "arbiter-failure.gtkw"}));
    expect_marked("arbiter-failure", after(run.err, "error: "));
    std::string cycle = after(run.err, "error: cycle "), block = after(cycle, ", ");
    block.erase(block.find(':'));
    Waveform wave("arbiter-failure.fst");
    uint64_t time_ps = 1000 * std::stoull(cycle);
    EXPECT_GT(time_ps, 400'000'000U);
    EXPECT_EQ(wave.number_at(block + ".rtl.grant_index_o", time_ps), 200U);
    if (mode == "lockstep") {
      EXPECT_EQ(wave.number_at(block + ".c.grant_index_o", time_ps), 0U);
    }
  }
}

TEST_F(Verilog, FilesThatCannotBeWrittenAreReported) {
  Outcome lost = run_troubled(Fatal, {"--failure-files", "missing/x"});
  EXPECT_EQ(lost.status, 1);
  EXPECT_THAT(lost.err, testing::AllOf(HasSubstr("no waveform: missing/x.fst"),
                                       HasSubstr("no replay: missing/x.replay")));
  EXPECT_THAT(run_troubled(Fatal, {"--failure-files", "none"}).err, Not(HasSubstr("Shrunk")));
  EXPECT_THAT(files(), testing::IsEmpty());

  Outcome full = typed(".", "ulimit -f 4000; sectorlab run gather -D size=65536 --waves x.fst");
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("the waveform stops at"));
  EXPECT_FALSE(Waveform("x.fst").texts("sm0.l1.request").empty());
}

TEST_F(Verilog, InternalsJoinTheWaveformOnlyWhereAsked) {
  Words run = Words{"run", "gather", "--waves", "x.fst", "--format", "json"} + troubled("arbiter=");
  Outcome plain = sectorlab(run), open = sectorlab(run + Words{"--waves-internals", "slice3"});
  ASSERT_EQ(open.status, 0) << open.err;
  EXPECT_EQ(Json(open.out)["kernels"].dump(), Json(plain.out)["kernels"].dump());
  Waveform wave("x.fst");
  EXPECT_FALSE(wave.signals.contains("slice2.arbiter.rtl.grants_q"));
  EXPECT_TRUE(wave.signals.contains("slice3.arbiter.rtl.ours.ticket_q[4]"));
  // The register that counts grants agrees with the port at every edge.
  uint64_t grants = 0;
  for (const Change &edge : wave.signals.at("slice3.arbiter.rtl.clk_i")) {
    if (edge.value != "1")
      continue;
    ASSERT_EQ(wave.number_at("slice3.arbiter.rtl.grants_q", edge.time_ps), grants);
    grants += wave.number_at("slice3.arbiter.rtl.grant_valid_o", edge.time_ps);
  }
  EXPECT_GT(grants, 10U);
}

Waveform stencil_waves(const Words &options) {
  Outcome run =
      sectorlab(Words{"run", "stencil", "--cosim", "lockstep", "--waves", "x.fst"} + options);
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  return Waveform("x.fst");
}

TEST_F(Verilog, WindowsScopesAndTriggersCutFromTheWholeWaveform) {
  const char *lane = "sm0.l1.request";
  Waveform whole = stencil_waves({});
  Change load = whole.texts(lane).at(0);
  std::string address = after(load.value, "load "), id = after(load.value, "#");
  address.erase(address.find(' '));
  uint64_t cycle = whole.number_at("run.cycle", load.time_ps);
  const Words cuts[] = {
      {"--waves-window", std::to_string(cycle) + ":" + std::to_string(cycle + 30)},
      {"--waves-trigger", "kernel=2", "--waves-before", "0"},
      {"--waves-trigger", "address=" + address, "--waves-before", "5", "--waves-after", "200"},
      {"--waves-trigger", "request=" + id, "--waves-before", "5"},
  };
  for (const Words &cut : cuts) {
    Waveform part = stencil_waves(cut);
    std::vector<Change> expected = whole.texts(lane);
    std::erase_if(expected, [&](const Change &change) {
      return change.time_ps < part.begin_ps || change.time_ps >= part.end_ps;
    });
    EXPECT_FALSE(expected.empty()) << cut[1];
    EXPECT_EQ(part.texts(lane), expected) << cut[1];
    EXPECT_LT(part.end_ps - part.begin_ps, whole.end_ps * 2 / 3) << cut[1];
  }

  Waveform followed = stencil_waves({"--waves-scope", "sm1.merge", "--waves-follow", id});
  EXPECT_FALSE(followed.signals.contains(lane));
  EXPECT_TRUE(followed.signals.contains("sm1.merge.rtl.idle_o"));
  std::string journey;
  for (const Change &step : followed.texts("run.request"))
    journey += step.value + ";";
  EXPECT_THAT(journey,
              ContainsRegex("l1.request.*l2.request.*dram.request.*dram.response.*l1.response"));
}

TEST_F(Verilog, MistakesExitWith2AndACause) {
  scratch.write("a.replay", "sectorlab-replay 1\nblock arbiter 2\ncheck twin\ncycles 1\n");
  scratch.write("b.replay", "sectorlab-replay 1\nblock arbiter 2\ncheck twin\ncycles x\n");
  scratch.write("m.sv", "module m(input logic [7:0] address_i); endmodule");
  const std::pair<const char *, const char *> mistakes[] = {
      {"verify cache", "'cache' is not merge"},
      {"starter cache", "'cache' is not merge"},
      {"verify merge --size 4", "--size: the size '4' is not like 32x128"},
      {"verify hash --size 4", "a hash has no size"},
      {"verify merge --rtl-top m", "need --rtl FILE"},
      {"verify arbiter --rtl missing.sv", "missing.sv: cannot read it"},
      {"verify hash --rtl hash=m.sv", "address_i must be an input of 64 bits"},
      {"verify merge --gpu t4", "a GPU matters only to one map"},
      {"verify hash.l2-slice --gpu rtx4090", "give --rtl FILE"},
      {"verify merge --waves x.fst", "--waves needs --replay"},
      {"verify merge --replay a.replay", "a replay for `sectorlab verify arbiter`"},
      {"verify arbiter --replay a.replay --size 3", "a replay brings its own size"},
      {"verify arbiter --replay b.replay", "b.replay:4: 'cycles' needs a count"},
      {"run copy --rtl-timeout 0", "not a number of seconds above 0"},
      {"run copy --waves x.fst --waves-internals sm0", "matches no block that runs in RTL"},
  };
  for (auto [line, cause] : mistakes) {
    Outcome outcome = typed(".", std::string("sectorlab ") + line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
  }
}

} // namespace
