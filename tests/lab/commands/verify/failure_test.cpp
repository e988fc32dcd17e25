// What is left when a module fails, stops or hangs.
#include "tests/lab/commands/verify/verilog.hpp"

#include <csignal>

namespace {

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

} // namespace
