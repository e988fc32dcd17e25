// sectorlab decide, and the whole loop from a study to a probe and back.
#include "tests/lab/commands/judge/study_fixture.hpp"

#include <random>
#include <sstream>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// With a buffer, n stores to one word leave as one write, so the gap grows with n.
const char REPEATS[] =
    "param n = 1 vary 1 to 12\nparam unused = 3 vary 1 to 5\n"
    "require n <= 10, \"too many\"\nbuffer a u32[1]\n"
    "launch repeats\n  block 1\n  unroll k in 0..n\n    store a[0]\n  end\nend\n";

TEST(Decide, FindsTheWidestGapAndItsOutputGoesBackIntoTheStudy) {
  Scratch folder;
  folder.write("kernels/repeats.kernel", REPEATS);
  std::string study = folder.write("studies/a.study", HEAD + ON_AND_OFF);
  const std::string decide = "sectorlab decide studies/a.study kernels/repeats.kernel --gpu a4000 "
                             "--set sm.count=2 --format json";
  Json found(typed(folder.path(), decide).out);
  EXPECT_EQ(found["points"].dump(), Json(R"({"all": 60, "tried": 50, "refused": 10})").dump());
  Json best = found["experiment"];
  EXPECT_EQ(best["parameters"].dump(), Json(R"({"n": 10, "unused": 3})").dump());
  EXPECT_EQ(best["metric"].text(), "hwkeep");
  EXPECT_EQ(named(best["predictions"], "off", "hypothesis")["value"].number(), 1);
  EXPECT_EQ(named(best["predictions"], "on", "hypothesis")["value"].number(), 0.1);

  EXPECT_EQ(typed(folder.path(), best["probe_command"].text()).status, 0);
  EXPECT_THAT(read_file(folder.path("repeats-1.cu")), HasSubstr("repeats_1"));
  EXPECT_THAT(best["evidence"].text(), HasSubstr("run = ../kernels/repeats.kernel -D n=10"));
  EXPECT_THAT(best["evidence"].text(), HasSubstr("gpu = a4000\nsm.count = 2\n"));
  folder.write("studies/repeats-1.csv",
               export_of(sectorlab_json({"run", folder.path("kernels/repeats.kernel"), "-Dn=10",
                                         "--set", "merge.entries=0"})));
  folder.write("studies/a.study", read_file(study) + best["evidence"].text());
  EXPECT_THAT(survivors(sectorlab_json({"judge", study})), ElementsAre("off"));
  EXPECT_TRUE(Json(typed(folder.path(), decide).out)["experiment"].is_null());
  EXPECT_THAT(sectorlab({"decide", study, "probe_merge"}).out, HasSubstr("only off survives"));
  Json again(typed(folder.path(), decide + " --between on,off -D unused=1 --vary n=2,4").out);
  EXPECT_EQ(again["experiment"]["name"].text(), "repeats-2");
  EXPECT_EQ(again["experiment"]["parameters"]["n"].integer(), 4);
}

TEST(Decide, ASeededSearchKeepsItsBudgetAndRepeats) {
  Scratch folder;
  Words decide = {"decide",
                  folder.write("a.study", HEAD + ON_AND_OFF),
                  folder.write("repeats.kernel", REPEATS),
                  "--vary",
                  "unused=1 to 1000",
                  "--budget",
                  "32"};
  Json found = sectorlab_json(decide + Words{"--jobs", "1"});
  EXPECT_EQ(found["points"]["tried"].integer(), 32);
  EXPECT_EQ(found["experiment"]["parameters"]["n"].integer(), 10);
  EXPECT_EQ(sectorlab_json(decide + Words{"--jobs", "3"}).dump(), found.dump());
  EXPECT_NE(sectorlab_json(decide + Words{"--budget", "3", "--seed", "1"}).dump(),
            sectorlab_json(decide + Words{"--budget", "3", "--seed", "2"}).dump());
}

TEST(Decide, ClaimsNoMoreThanTheToleranceAllows) {
  Scratch folder;
  Words decide = {"decide",
                  folder.write("a.study", HEAD + ON_AND_OFF),
                  folder.write("repeats.kernel", REPEATS),
                  "-Dunused=1",
                  "-Dn=10",
                  "--metric",
                  "l2_writes"};
  // The predictions are 1 and 10, so a measurement of 5.5 is within 4.5 of both.
  EXPECT_FALSE(sectorlab_json(decide + Words{"--tolerance", "4.4"})["experiment"].is_null());
  EXPECT_THAT(sectorlab(decide + Words{"--tolerance", "4.5"}).out, HasSubstr("None tells"));
}

TEST(Decide, RefusesBadOptions) {
  const std::pair<Words, const char *> cases[] = {
      {{"some/trace"}, "needs a .kernel file"},
      {{"probe_merge", "--between", "none"}, "at least two"},
      {{"probe_merge", "--between", "none,nobody"}, "no hypothesis 'nobody'"},
      {{"probe_merge", "--vary", "gaps=1,2"}, "no parameter gaps"},
      {{"probe_merge", "--vary", "gap=1,x"}, "not a whole number"},
      {{"probe_merge", "--vary", "gap=1,2", "-Dgap=1"}, "both -D and --vary"},
      {{"probe_merge", "--between", "none,pause", "-Dgap=0", "-Dlines=1", "-Dwidth=8", "--vary",
        "warps=0"},
       "warps must be 1 to 32"},
      {{"probe_merge", "--budget", "0"}, "--budget"},
      {{"probe_merge", "--metric", "speed"}, "unknown metric"},
      {{"probe_merge", "--tolerance", "5%"}, "needs --metric"},
  };
  for (const auto &[words, cause] : cases) {
    Outcome decided = sectorlab(Words{"decide", "store-merging"} + words);
    EXPECT_EQ(decided.status, 2) << cause;
    EXPECT_THAT(decided.err, HasSubstr(cause));
  }
}

using Grid = std::vector<std::pair<std::string, Words>>;

// A model with secret values from the grid stands in for the GPU. The loop sees only its exports.
void find_blindly(const Grid &grid, unsigned seed, const Words &options) {
  std::mt19937 random(seed);
  std::string text = HEAD + "[hypothesis buffer]\n", secret = "buffer";
  Words gpu = {"--set=sm.count=1", "--set=l2.slices=1", "--set=dram.controllers=1",
               "--set=merge.max_age_cycles=0", "--set=merge.pause_cycles=0"};
  for (const auto &[key, values] : grid) {
    const std::string &value = values[random() % values.size()];
    gpu = gpu + Words{"--set", std::string(key).append("=").append(value)};
    secret.append("/").append(value);
    text.append(key).append(" = vary ");
    for (const std::string &each : values)
      text.append(each).append(&each == &values.back() ? "\n" : ", ");
  }
  SCOPED_TRACE(secret);
  Scratch folder;
  for (int round = 1; round <= 8; round++) {
    Json best = sectorlab_json(Words{"decide", folder.write("a.study", text), "probe_merge",
                                     "-Dreps=1", "--seed", std::to_string(round)} +
                               options)["experiment"];
    if (best.is_null())
      break;
    Words run = Words{"run", "probe_merge"} + gpu;
    for (const std::string &name : best["parameters"].keys())
      run.push_back("-D" + name + "=" + best["parameters"][name].dump());
    folder.write(best["name"].text() + ".csv", export_of(sectorlab_json(run)));
    text += best["evidence"].text();
  }
  EXPECT_THAT(survivors(sectorlab_json({"judge", folder.write("a.study", text)})),
              ElementsAre(secret));
}

TEST(Blind, TheLoopFindsSecretMergeParameters) {
  const Grid grid = {{"merge.entries", {"2", "8"}},
                     {"merge.max_age_cycles", {"64", "256"}},
                     {"merge.max_stores", {"3", "0"}}};
  for (unsigned seed = 1; seed <= 3; seed++)
    find_blindly(grid, seed,
                 {"-Dwarps=1", "-Dtogether=0", "-Dwidth=4", "-Dstores=8", "--vary", "lines=1,4",
                  "--vary", "gap=0,16,64"});
}

// Age and pause have a grid each: a short pause closes entries so early that no point of the probe
// reaches a long age limit.
TEST(SlowBlind, TheLoopFindsThemInLargerGrids) {
  const Grid limits[] = {{{"merge.max_age_cycles", {"96", "192", "384"}}},
                         {{"merge.pause_cycles", {"8", "24", "80", "0"}}}};
  for (unsigned seed = 1; seed <= 10; seed++) {
    Grid grid = limits[seed % 2];
    grid.push_back({"merge.entries", {"2", "4", "8", "16"}});
    grid.push_back({"merge.max_stores", {"2", "4", "0"}});
    find_blindly(grid, seed, {"--budget", "64"});
  }
}

} // namespace
