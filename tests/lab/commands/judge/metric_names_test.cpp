// A study may name a metric in any way that an export spells it.
#include "tests/lab/commands/judge/study_fixture.hpp"

TEST(Judge, TakesTheOtherNamesOfAMetric) {
  Scratch scratch;
  std::string study = HEAD + "[hypothesis any]\n";
  const Words names = {"smsp__inst_executed.sum", "Executed Instructions",
                       "l1tex__t_sector_hit_rate.pct", "L1/TEX Hit Rate"};
  for (size_t i = 0; i < names.size(); i++)
    study += "[evidence e" + std::to_string(i) +
             "]\nrun = fill_then_move\nrange = 0\nmetric = " + names[i] + "\n";
  Json predicted =
      sectorlab_json({"judge", scratch.write("a.study", study)})["hypotheses"][0]["predictions"];
  EXPECT_EQ(predicted[1]["value"].dump(), predicted[0]["value"].dump());
  EXPECT_EQ(predicted[3]["value"].dump(), predicted[2]["value"].dump());
  EXPECT_NE(predicted[3]["value"].dump(), predicted[1]["value"].dump());
}
