// How verify and run are given a module: its files, macros, seed and mistakes.
#include "tests/lab/commands/verify/verilog.hpp"

namespace {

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

TEST_F(Verilog, AModuleThatLacksOneOfItsTwoPlacesIsToldTheOther) {
  Outcome outcome = sectorlab({"run", "copy", "--set", "l1.kind=none", "--rtl",
                               "hash=" + source_path("rtl/templates/set_hash.sv")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("no hash.l1-set to replace.*--rtl hash.l2-set="));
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
