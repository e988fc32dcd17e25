// A replacement policy in Verilog.
#include "tests/lab/commands/verify/verilog.hpp"

namespace {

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

} // namespace
