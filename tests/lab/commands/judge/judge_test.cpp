// sectorlab judge and studies, as a user runs them.
#include "tests/lab/commands/judge/study_fixture.hpp"

#include <sstream>

namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

const char L1_STORES[] = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum";
const char L2_WRITES[] = "lts__t_sectors_srcunit_tex_op_write.sum";

std::string replaced(std::string text, const std::string &old, const std::string &with) {
  EXPECT_THAT(text, HasSubstr(old));
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

Words texts(const Json &array) {
  Words all;
  for (const Json &item : array.items())
    all.push_back(item.text());
  return all;
}

Words refuted_by(const Json &verdicts, const std::string &hypothesis) {
  return texts(named(verdicts["hypotheses"], hypothesis)["refuted_by"]);
}

Json prediction(const Json &verdicts, const std::string &hypothesis, const std::string &evidence) {
  return named(named(verdicts["hypotheses"], hypothesis)["predictions"], evidence, "evidence");
}

double hwkeep(const Json &run) {
  Json counters = run["kernels"][0]["ncu"];
  return counters[L2_WRITES].number() / counters[L1_STORES].number();
}

// The first launch stores 4 sectors, and the second 12.
const char TWO_LAUNCHES[] = "buffer a u32[96]\n"
                            "launch first\n  store a[tid]\nend\n"
                            "launch second\n  block 96\n  store a[tid]\nend\n";

TEST(BuiltInStudy, OnlyALazyWriteThroughCacheSurvives) {
  Json verdicts = sectorlab_json({"judge", "write-policy"});
  EXPECT_THAT(survivors(verdicts), ElementsAre("lazy"));
  EXPECT_THAT(refuted_by(verdicts, "no-allocate"), Contains("loop-hits"));
  EXPECT_THAT(refuted_by(verdicts, "allocate"), Contains("l2-reads"));
  EXPECT_THAT(refuted_by(verdicts, "fetch"), Contains("l2-reads"));
  EXPECT_THAT(refuted_by(verdicts, "write-back"), ElementsAre("loop-keep"));
  EXPECT_EQ(verdicts["runs"].integer(), 5 * 3) << "six observations of three runs";
}

TEST(BuiltInStudy, AnAddressOnlyBufferFallsToTheSameStreamPair) {
  Json verdicts = sectorlab_json({"judge", "store-merging"});
  for (std::string threads : {"", "-16"})
    EXPECT_EQ(prediction(verdicts, "address-only", "unrolled" + threads)["value"].number(),
              prediction(verdicts, "address-only", "looped" + threads)["value"].number());
  EXPECT_THAT(refuted_by(verdicts, "address-only"), IsSupersetOf({"unrolled", "looped-16"}));
  EXPECT_THAT(refuted_by(verdicts, "capacity"), Contains("looped"));
  for (const char *name : {"none", "8-or-16", "age-20"})
    EXPECT_THAT(refuted_by(verdicts, name), Contains("unrolled")) << name;
  EXPECT_THAT(refuted_by(verdicts, "branch-split/160"), Contains("fours"));
  EXPECT_THAT(survivors(verdicts), Contains("pause-16"));

  Json preset = sectorlab_json({"run", "transpose_naive", "--gpu", "a4000"});
  std::vector<double> predicted;
  for (const Json &hypothesis : verdicts["hypotheses"].items())
    predicted.push_back(
        prediction(verdicts, hypothesis["name"].text(), "naive-128")["value"].number());
  EXPECT_THAT(predicted, Contains(preset["kernels"][0]["ncu"][L2_WRITES].number()))
      << "the presets' merge rule should be one of the hypotheses";
}

TEST(BuiltInStudy, ThePresetsRulesSurviveAndThoseOfTheFirstVersionFall) {
  const char *const cases[][4] = {{"store-hits", "busy-line", "small-stores-skip", "one-word"},
                                  {"l1-capacity", "data-pool", "nominal", "l40-96KiB"},
                                  {"l2-capacity", "lru-and-halves", "one-lru", "a100-28.4MiB"},
                                  {"dirty-share", "by-generation", "lru", "t4-add"}};
  for (const auto &[study, present, first, evidence] : cases) {
    Json verdicts = sectorlab_json({"judge", study});
    EXPECT_THAT(survivors(verdicts), ElementsAre(present));
    EXPECT_THAT(refuted_by(verdicts, first), Contains(evidence));
  }
}

TEST(BuiltInStudy, TheVerdictFollowsTheObservation) {
  EXPECT_THAT(survivors(sectorlab_json({"judge", "dirty-lines"})), ElementsAre("cleaning"));
  Scratch folder;
  std::string text = replaced(sectorlab({"studies", "dirty-lines"}).out, "= 11536", "= 0");
  EXPECT_THAT(survivors(sectorlab_json({"judge", folder.write("mine.study", text)})),
              ElementsAre("lru", "clean-at-12"));
}

TEST(BuiltInStudy, NoBlockWaitsForItsAcknowledgements) {
  Json verdicts = sectorlab_json({"judge", "launch-cost"});
  EXPECT_THAT(survivors(verdicts), ElementsAre("sent", "no-wait"));
  EXPECT_THAT(refuted_by(verdicts, "release-1"), IsSupersetOf({"empty-volta", "fill"}));
  EXPECT_THAT(refuted_by(verdicts, "acknowledged"), Contains("read-a100"));
}

TEST(BuiltInStudy, OnlyTheControlFitsTheA100) {
  Json verdicts = sectorlab_json({"judge", "a100-claims"});
  EXPECT_THAT(survivors(verdicts), ElementsAre("fitted"));
  EXPECT_THAT(named(verdicts["hypotheses"], "fitted")["about"].text(), HasSubstr("typed"));
  // The median hit is in an upper bank, which takes 3 cycles more.
  EXPECT_EQ(prediction(verdicts, "article", "l2-hit")["value"].number(), 24 + 3);
  EXPECT_EQ(prediction(verdicts, "behind-l1", "l2-hit")["value"].number(), 33 + 48 + 3);
}

TEST(BuiltInStudy, AllAreListed) {
  for (const char *name :
       {"write-policy", "store-merging", "dirty-lines", "launch-cost", "a100-claims"}) {
    EXPECT_THAT(sectorlab({"studies"}).out, HasSubstr(name));
    EXPECT_THAT(sectorlab({"judge", "nothing"}).err, HasSubstr(name));
  }
  EXPECT_EQ(sectorlab({"studies", "nothing"}).status, 2);
}

TEST(SlowBuiltInStudy, LatenciesAreThoseOfMeasure) {
  Scratch folder;
  std::string text =
      replaced(sectorlab({"studies", "a100-claims"}).out, "= a100-claims", "= a4000");
  Json verdicts = sectorlab_json({"judge", folder.write("a.study", text)});
  Json measured = sectorlab_json({"measure", "--gpu", "a4000"})["latency_cycles"];
  for (auto [evidence, level] : {std::pair{"l1-hit", "l1"}, {"l2-hit", "l2"}, {"dram", "dram"}})
    EXPECT_NEAR(prediction(verdicts, "article", evidence)["value"].number(),
                measured[level].number(), 0.02 * measured[level].number());
}

TEST(SlowBuiltInStudy, EveryWaveformCommandRuns) {
  for (const char *name :
       {"write-policy", "store-merging", "dirty-lines", "launch-cost", "a100-claims"}) {
    std::istringstream lines(sectorlab({"judge", name}).out);
    int commands = 0;
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("  sectorlab run"))
        continue;
      Scratch folder;
      EXPECT_EQ(typed(folder.path(), line).status, 0) << line;
      EXPECT_THAT(read_file(folder.path(line.substr(line.rfind(' ') + 1))), Not(IsEmpty()));
      commands++;
    }
    EXPECT_GE(commands, 3) << name;
  }
}

TEST(Judge, TheWaveformCommandRepeatsTheRun) {
  Scratch folder;
  folder.write("it's here/my kernels/fill.kernel", sectorlab({"kernels", "fill_then_move"}).out);
  folder.write("it's here/small.gpu", "base = rtx3060m\nsm.count = 2\n");
  folder.write("it's here/a.study", HEAD + "merge.max_stores = 4\n"
                                           "[hypothesis two]\nmerge.max_stores = 2\n"
                                           "[evidence e]\nrun = my kernels/fill.kernel -Dsize=8\n"
                                           "config = small.gpu\ncache_control = none\n"
                                           "merge.max_stores = 3\nrange = 0.25\n");
  Json verdicts(typed(folder.path(), "sectorlab judge \"it's here/a.study\" --format json").out);
  Json predicted = prediction(verdicts, "two", "e");
  EXPECT_EQ(predicted["value"].number(), 0.5);
  Outcome run = typed(folder.path(), predicted["waveform_command"].text() + " --format json");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(hwkeep(Json(run.out)), 0.5);
  EXPECT_THAT(read_file(folder.path("two-e.fst")), Not(IsEmpty()));
}

TEST(Judge, RangesTolerancesLaunchesAndTraces) {
  struct Case {
    const char *lines;
    bool survives;
  };
  const Case cases[] = {
      {"range = 16", true},
      {"range = 16 to 20", true},
      {"range = 0 to 15.99", false},
      {"range = 20\ntolerance = 20%", true},
      {"range = 20\ntolerance = 19 %", false},
      {"range = 10\ntolerance = 10% + 5", true},
      {"range = 10\ntolerance = 10% + 4.9", false},
      {"range = 4\nlaunch = 1", true},
      {"range = 12\nlaunch = 2", true},
      {"range = 1\nmetric = l2_writes/l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", true},
      {"range = 0 to 100\nmetric = l1_stores / l1_loads", false},
  };
  Scratch folder;
  ASSERT_EQ(
      sectorlab({"trace", folder.write("two.kernel", TWO_LAUNCHES), "-o", folder.path("t")}).status,
      0);
  std::string text = "source = s\nmetric = l1_stores\n[hypothesis h]\n";
  Words refuting;
  for (size_t i = 0; i < std::size(cases); i++) {
    text += "[evidence " + std::to_string(i) + "]\nrun = t\n" + cases[i].lines + "\n";
    if (!cases[i].survives)
      refuting.push_back(std::to_string(i));
  }
  Json verdicts = sectorlab_json({"judge", folder.write("a.study", text)});
  EXPECT_EQ(refuted_by(verdicts, "h"), refuting);
  EXPECT_TRUE(prediction(verdicts, "h", "10")["value"].is_null());
  EXPECT_EQ(verdicts["runs"].integer(), 1);
}

TEST(Judge, AGridHasEveryCombinationAndAnyNumberOfJobsAgrees) {
  Scratch folder;
  std::string study =
      folder.write("a.study", HEAD + "[hypothesis g]\nmerge.entries = vary 0, 8 to 24 step 8\n" +
                                  "merge.max_stores = vary 1 to 9\n" + UNROLLED);
  Json verdicts = sectorlab_json({"judge", study, "--jobs", "1"});
  ASSERT_EQ(verdicts["hypotheses"].items().size(), 36U);
  for (int entries : {0, 8, 16, 24}) {
    for (int stores = 1; stores <= 9; stores++) {
      std::string name = "g/" + std::to_string(entries) + "/" + std::to_string(stores);
      int writes = entries ? (4 + stores - 1) / stores : 4;
      EXPECT_EQ(prediction(verdicts, name, "unrolled")["value"].number(), writes / 4.0) << name;
    }
  }
  EXPECT_EQ(sectorlab_json({"judge", study, "--jobs", "3"}).dump(), verdicts.dump());
  std::string table = sectorlab({"judge", study}).out;
  EXPECT_THAT(table, HasSubstr("18 of 36 hypotheses survive"));
  EXPECT_THAT(table, Not(HasSubstr("g/0/1")));
}

TEST(Judge, TakesAnExportsMatchingLaunches) {
  Scratch folder;
  std::string kernel = folder.write("two.kernel", TWO_LAUNCHES);
  folder.write("both.csv", export_of(sectorlab_json({"run", kernel})));
  folder.write("second.csv", "\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\","
                             "\"Metric Value\"\n\"0\",\"second\",\"" +
                                 std::string(L1_STORES) + "\",\"sector\",\"13\"\n");
  std::string run = "run = two.kernel\ntolerance = 0\n";
  Json verdicts = sectorlab_json(
      {"judge", folder.write("a.study", "gpu = a4000\nmetric = l1_stores\n[hypothesis h]\n"
                                        "[evidence both]\nncu = both.csv\n"
                                        "metric = l1_stores, hwkeep\n" +
                                            run + "[evidence one]\nncu = both.csv\nlaunch = 1\n" +
                                            run + "[evidence off]\nncu = second.csv\n" + run)});
  for (auto [name, measured] : {std::pair{"both/1", 16}, {"both/2", 1}, {"one", 4}, {"off", 13}})
    EXPECT_EQ(named(verdicts["evidence"], name)["measured"]["low"].number(), measured) << name;
  EXPECT_THAT(refuted_by(verdicts, "h"), ElementsAre("off"));
  EXPECT_EQ(prediction(verdicts, "h", "off")["value"].number(), 12);
}

TEST(Judge, TakesTheGpuAndClockOfARealExport) {
  SKIP_WITHOUT_SHARED();
  Scratch folder;
  Json verdicts = sectorlab_json(
      {"judge", folder.write("a.study", "[hypothesis off]\nmerge.entries = 0\n[hypothesis preset]\n"
                                        "[evidence e]\nrun = transpose_naive\nmetric = hwkeep\n"
                                        "tolerance = 30%\nncu = " +
                                            shared_path("ncu/a4000-transposes-128.csv"))});
  EXPECT_THAT(survivors(verdicts), ElementsAre("preset"));
  EXPECT_THAT(verdicts["evidence"][0]["run"].text(),
              HasSubstr("transposes-128.csv --set clock.sm_mhz="));
}

// One copy never merges, whatever the settings say, and the other loses bytes.
TEST(Judge, VerilogIsAHypothesis) {
  Scratch folder;
  std::string ours = read_file(source_path("rtl/merge_buffer.sv"));
  std::string body = ours.substr(ours.find(");\n"));
  folder.write("never.sv", ours.substr(0, ours.size() - body.size()) +
                               replaced(body, "in_split_i", "(in_split_i | rst_ni)"));
  folder.write("a.study",
               HEAD + "merge.entries = 16\n[hypothesis c]\n" +
                   "[hypothesis never]\nrtl.merge = never.sv\n[hypothesis lossy]\nrtl.merge = " +
                   planted_bug("merge_buffer") + "\n" + UNROLLED);
  Outcome judged = typed(folder.path(), "sectorlab judge a.study --format json");
  ASSERT_EQ(judged.status, 1) << judged.err;
  EXPECT_FALSE(std::filesystem::exists(folder.path("merge-failure.replay")));
  EXPECT_THAT(judged.err, HasSubstr("the hypothesis lossy fails a check on unrolled"));
  Json verdicts(judged.out);
  EXPECT_THAT(survivors(verdicts), ElementsAre("c"));
  EXPECT_EQ(prediction(verdicts, "never", "unrolled")["value"].number(), 1);
  EXPECT_THAT(prediction(verdicts, "lossy", "unrolled")["failure"].text(), HasSubstr("merge"));
  std::string command = prediction(verdicts, "never", "unrolled")["waveform_command"].text();
  EXPECT_EQ(hwkeep(Json(typed(folder.path(), command + " --format json").out)), 1);
}

TEST(Judge, ThePageEscapesTextAndSparesTheInputs) {
  Scratch folder;
  std::string text = "about = <b>one & two</b>\n" + HEAD + ON_AND_OFF + UNROLLED;
  std::string study = folder.write("a.study", text);
  ASSERT_EQ(sectorlab({"judge", study, "--report", folder.path("a.html")}).status, 0);
  std::string page = read_file(folder.path("a.html"));
  for (const char *part : {"&lt;b&gt;one &amp; two", "1 of 2 hypotheses survives", "a test",
                           "hwkeep = 1, against 0.25", "--waves off-unrolled.fst"})
    EXPECT_THAT(page, HasSubstr(part));
  EXPECT_EQ(sectorlab({"judge", study, "--report", study}).status, 2);
  EXPECT_EQ(read_file(study), text);
}

TEST(Judge, ReadsAStudyAsPeopleSaveIt) {
  Scratch folder;
  std::string text = "\xEF\xBB\xBF# notes\r\nFormat=1\r\n\tGPU\t= RTX3060M # ours\r\n\r\n"
                     "[ Hypothesis  off ]# none\r\nMerge.Entries =0\r\n[hypothesis on]\r\n"
                     "[evidence e]\r\nrun = fill_then_move\t-D  size=32\r\nmetric = HWKeep\r\n"
                     "source = https://example.org/post#figures\r\nrange = .25  to\t0.26";
  Json verdicts = sectorlab_json({"judge", folder.write("a.study", text)});
  EXPECT_THAT(survivors(verdicts), ElementsAre("on"));
  EXPECT_EQ(verdicts["evidence"][0]["source"].text(), "https://example.org/post#figures");
}

TEST(Judge, ABadStudyGetsItsFileLineAndCause) {
  struct Case {
    std::string text;
    int line;
    const char *cause;
  };
  const std::string h = "[hypothesis h]\n";
  const std::string e = h + "[evidence e]\nsource = s\nmetric = hwkeep\n"; // four lines
  const std::string run = e + "run = fill_then_move\n";
  const std::string ranged = "[evidence e]\nsource = s\nmetric = hwkeep\nrun = copy\nrange = 1\n";
  const Case cases[] = {
      {"", 1, "no [hypothesis NAME]"},
      {"format = 2\n{}", 1, "reads format 1"},
      {"\nhypothesis a", 2, "expected KEY = VALUE"},
      {"[theory a]", 1, "expected [hypothesis NAME]"},
      {"[hypothesis]", 1, "expected [hypothesis NAME]"},
      {"[hypothesis a b]", 1, "cannot be a name"},
      {h + h, 2, "taken on line 1"},
      {"gpu = a400\n" + h, 1, "unknown GPU"},
      {"gpu = t4\nconfig = x\n" + h, 2, "not both"},
      {"config = none.gpu\n" + h, 1, "none.gpu"},
      {"metric = hwkep\n" + h, 1, "did you mean hwkeep"},
      {"merge.entries = vary 1, 2\n" + h, 1, "only a hypothesis"},
      {h + "about =", 2, "has no value"},
      {h + "about = " + std::string(5000, 'x'), 2, "at most 4096 bytes"},
      {h + "range = 1", 2, "belongs in an [evidence NAME]"},
      {h + "merge.entrys = 1", 2, "merge.entries"},
      {h + "merge.entries = 65", 2, "0 to 64"},
      {h + "merge.entries = 1\nmerge.entries = 2", 3, "already set on line 2"},
      {h + "merge.entries = vary 1, 99", 2, "0 to 64"},
      {h + "merge.entries = vary 8 to 4", 2, "FIRST to LAST"},
      {h + "merge.entries = vary 1 to 4 step 0", 2, "FIRST to LAST"},
      {h + "merge.entries = vary 1, 1", 2, "twice"},
      {h + "memory.seed = vary 0 to 18446744073709551615", 2, "at most 4096 values"},
      {h + "memory.seed = vary 1 to 100\nsm.count = vary 1 to 100", 1, "at most 4096 hypotheses"},
      {h + "rtl.merge = none.sv", 2, "none.sv"},
      {h + "rtl.merg = a.study", 2, "is not merge"},
      {h + "rtl_top.merge = top", 1, "need rtl.BLOCK"},
      {h + "merge.entries = 0\nrtl.merge = a.study\n" + ranged, 1, "never used"},
      {h + "l1.fill_bytes = 48\n" + ranged, 2, "32, 64 or 128"},
      {e + "range = 1", 2, "needs `run"},
      {run, 2, "needs either"},
      {run + "range = 1\nncu = x.csv", 2, "needs either"},
      {h + "[evidence e]\nrun = copy\nmetric = hwkeep\nrange = 1", 2, "needs `source"},
      {run + "rang = 1", 6, "did you mean range"},
      {run + "range = 0.3 to 0.2", 6, "is empty"},
      {run + "range = 0,25", 6, "no commas"},
      {run + "range = 1 to", 6, "a range such as"},
      {run + "range = nan", 6, "a range such as"},
      {run + "range = 1\ntolerance = 100%", 7, "below 100%"},
      {run + "range = 1\ntolerance = some", 7, "a tolerance such as"},
      {run + "range = 1\nlaunch = 0", 7, "from 1"},
      {run + "range = 1\nlaunch = 2", 5, "no launch 2"},
      {run + "ncu = x.csv", 2, "needs a tolerance"},
      {run + "ncu = x.csv\ntolerance = 1", 6, "x.csv"},
      {run + "ncu = reads.csv\ntolerance = 1\ngpu = t4", 6, "has no lts__t_sectors"},
      {e + "range = 1\nrun = fill_than_move", 6, "did you mean fill_then_move"},
      {e + "range = 1\nrun = copy -D sise=1", 6, "no parameter 'sise'"},
      {e + "range = 1\nrun = copy -D size=1024 reps=1", 6, "expected -D"},
      {e + "range = 1\nrun = copy --gpu t4", 6, "lines of their own"},
      {e + "range = 1\nrun = wild.kernel\n[hypothesis i]", 6, "wild.kernel:3:"},
  };
  Scratch folder;
  folder.write("wild.kernel", "buffer a u8[4]\nlaunch k\nstore a[tid]\nend\n");
  folder.write("reads.csv",
               "\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n"
               "\"0\",\"fill_then_move\",\"dram__sectors_read.sum\",\"sector\",\"1\"\n");
  for (const Case &bad : cases) {
    std::string study = folder.write("a.study", bad.text);
    Outcome judged = sectorlab({"judge", study});
    SCOPED_TRACE(bad.text.substr(0, 200));
    EXPECT_EQ(judged.status, 2);
    EXPECT_THAT(judged.err, HasSubstr("error: " + study + ":" + std::to_string(bad.line) + ": "));
    EXPECT_THAT(judged.err, HasSubstr(bad.cause));
    EXPECT_EQ(judged.out, "");
  }
}

} // namespace
