// sectorlab sweep: its rows, what it survives, and what it refuses.
#include "tests/lab/commands/sweep/sweep_fixture.hpp"
#include "tests/support/json.hpp"

#include <cmath>
#include <gmock/gmock.h>

using namespace sweep_test;

namespace {

using std::filesystem::exists;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const char *const TWO_KERNELS = R"(param blocks = 1
param laps = 1
require blocks > 0, "no blocks"
buffer a f32[4096]
launch fill
  grid blocks
  unroll i in 0..4
    store a[tid * 8 + i]
  end
end
launch read
  grid blocks
  for lap in 0..laps
    load a[tid]
  end
end
)";

class Sweep : public testing::Test {
protected:
  Words command(const string &file, const Words &more = {}) const {
    return Words{"sweep", input} + grid + Words{"-o", scratch.path(file)} + more;
  }

  // Runs it, and gives the CSV.
  string sweep(const string &file, const Words &more = {}, int status = 0) const {
    Outcome outcome = sectorlab(command(file, more));
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return read_file(scratch.path(file));
  }

  string column(const string &file, const string &name) const {
    string values;
    for (const Row &row : read_table(scratch.path(file)))
      values += row.at(name) + " ";
    return values;
  }

  // Point 2 of 3 does not end. Waits until the sweep is there, and gives that point's process.
  pid_t start_endless(std::optional<Background> &running) {
    grid = {"--vary", "laps=1,3,2"};
    scratch.write("two.kernel", string(TWO_KERNELS) +
                                    "if laps > 2\n launch long\n"
                                    "  grid 2000000000\n  load a[0]\n end\nend\n");
    running.emplace(Words{sectorlab_path()} + command("out.csv", {"--jobs", "1"}));
    pid_t worker = 0;
    EXPECT_TRUE(eventually([&] {
      return exists(journal) && read_file(journal).find(",read,") != string::npos &&
             (worker = running->first_child());
    }));
    return worker;
  }

  Scratch scratch;
  string input = scratch.write("two.kernel", TWO_KERNELS),
         journal = scratch.path("out.csv.partial");
  Words grid = {"--vary", "merge.entries=0,64", "--vary", "blocks=1,2,5"};
};

// A mark that shows whether a row was kept or run again.
string with_mark(string csv) {
  return csv.replace(csv.find(",fill,"), 6, ",kept,");
}

TEST_F(Sweep, RowsAreThoseOfSingleRunsInGridOrder) {
  sweep("out.csv", {"--gpu", "a4000"});
  std::vector<Row> rows = read_table(scratch.path("out.csv"));
  ASSERT_EQ(rows.size(), 12U);
  auto row = rows.begin();
  for (string entries : {"0", "64"}) {
    for (string blocks : {"1", "2", "5"}) {
      Words run = {"run", input, "--gpu", "a4000", "--format", "csv", "-Dblocks=" + blocks};
      Outcome single = sectorlab(run + Words{"--set", "merge.entries=" + entries});
      for (const Row &expected : read_table(scratch.write("run.csv", single.out))) {
        EXPECT_THAT(*row, testing::IsSupersetOf(expected));
        EXPECT_EQ(row->at("merge.entries"), entries);
        EXPECT_EQ(row->at("blocks"), blocks);
        EXPECT_EQ(row->at("format"), "1");
        row++;
      }
    }
  }
  EXPECT_EQ(row, rows.end());
  EXPECT_FALSE(exists(journal));
}

TEST_F(Sweep, IsTheSameSeriallyInParallelAndInShards) {
  string serial = sweep("serial.csv", {"--jobs", "1"});
  EXPECT_EQ(sweep("parallel.csv", {"--jobs", "5"}), serial);
  Words shards;
  for (string index : {"3", "1", "2", "4"}) {
    sweep(index + ".csv", {"--shard", index + "/4"});
    shards.push_back(scratch.path(index + ".csv"));
  }
  EXPECT_EQ(column("2.csv", "point"), "2 2 6 6 ");
  EXPECT_EQ(sweep("0.csv", {"--shard", "0/4"}), read_file(scratch.path("4.csv")));
  EXPECT_EQ(sweep("gathered.csv", Words{"--gather"} + shards), serial);

  Outcome short_of_one =
      sectorlab(command("rest.csv", {"--gather", shards[0], shards[1], shards[2]}));
  EXPECT_EQ(short_of_one.status, 2);
  EXPECT_THAT(short_of_one.err, HasSubstr("lack 1 of the 6 points, such as point 4"));
  EXPECT_THAT(sectorlab(command("rest.csv")).err, HasSubstr("has done 5"));
  EXPECT_EQ(read_file(scratch.path("rest.csv")), serial);
}

TEST_F(Sweep, PlotsEveryPoint) {
  sweep("out.csv");
  string page = read_file(scratch.path("out.html"));
  // A thread's four stores are to one sector, which without merging is written four times.
  EXPECT_THAT(page, AllOf(HasSubstr("<title>merge.entries=0, 1: 128</title>"),
                          HasSubstr("<title>merge.entries=0, 5: 640</title>"),
                          HasSubstr("<title>merge.entries=64, 2: "), Not(HasSubstr("<script"))));
  grid = {"--vary", "merge.entries=0,1,2", "--vary", "blocks=1,2,3,5", "--vary", "laps=1,2,3"};
  sweep("many.csv", {"--mode", "fast"});
  EXPECT_THAT(read_file(scratch.path("many.html")),
              AllOf(HasSubstr("class=\"heat\""), HasSubstr("<title>0, 2, 3: 384</title>")));
}

TEST_F(Sweep, AFailedPointLosesNoOther) {
  grid = {"--vary", "merge.entries=999,4", "--vary", "blocks=-1,2"};
  Outcome outcome = sectorlab(command("out.csv"));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("3 points failed"));
  EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  EXPECT_EQ(column("out.csv", "status"), "failed failed failed ok ok ");
  EXPECT_EQ(column("out.csv", "blocks"), "-1 2 -1 2 2 ");
  EXPECT_THAT(column("out.csv", "error"),
              AllOf(HasSubstr("cannot be '999'"), HasSubstr("two.kernel:3: no blocks")));
  EXPECT_THAT(read_file(scratch.path("out.html")), HasSubstr("no blocks"));
}

TEST_F(Sweep, ACrashedPointLosesNoOther) {
  std::optional<Background> running;
  pid_t worker = start_endless(running);
  ASSERT_GT(worker, 0);
  kill(worker, SIGKILL);
  EXPECT_EQ(running->stop(0), 2);
  EXPECT_EQ(column("out.csv", "status"), "ok ok crashed ok ok ");
  EXPECT_THAT(column("out.csv", "error"), HasSubstr("signal 9"));
}

TEST_F(Sweep, ResumesAfterASignal) {
  for (int signal : {SIGKILL, SIGTERM}) {
    std::optional<Background> running;
    pid_t worker = start_endless(running);
    EXPECT_THAT(sectorlab(command("out.csv")).err, HasSubstr("another sweep is writing it"));
    EXPECT_EQ(running->stop(signal), 128 + signal);
    EXPECT_TRUE(eventually([&] { // the worker is gone, or waits only to be reaped
      std::error_code gone;
      return std::filesystem::read_symlink("/proc/" + std::to_string(worker) + "/exe", gone)
          .empty();
    }));
    EXPECT_FALSE(exists(scratch.path("out.csv")));
    scratch.write("out.csv.partial", with_mark(read_file(journal)));
    EXPECT_EQ(sweep("out.csv", {"--shard", "1/2"}),
              with_mark(sweep("new.csv", {"--shard", "1/2"})));
    EXPECT_FALSE(exists(journal));
    std::filesystem::remove(scratch.path("out.csv"));
  }
}

TEST_F(Sweep, ResumesFromFilesThatEndAnywhere) {
  string whole = sweep("whole.csv"), marked = with_mark(whole);
  size_t second_point = whole.rfind('\n', whole.find(",fill,", whole.find(",read,"))) + 1;
  size_t its_second_row = whole.find('\n', second_point) + 1;
  for (const char *file : {"out.csv", "out.csv.partial"}) {
    for (size_t size : {second_point, second_point + 9, its_second_row - 2, its_second_row,
                        its_second_row + 30, whole.size() - 1}) {
      std::filesystem::remove(scratch.path("out.csv"));
      scratch.write(file, marked.substr(0, size));
      EXPECT_EQ(sweep("out.csv"), marked) << file << " cut at " << size;
    }
  }
}

TEST_F(Sweep, TriesFailedPointsAgain) {
  string whole = sweep("out.csv"), failed = whole;
  scratch.write("out.csv", failed.replace(failed.rfind(",ok,"), 4, ",crashed,"));
  EXPECT_EQ(sweep("out.csv"), whole);
}

TEST_F(Sweep, RefusesToMixSweeps) {
  string first = sweep("out.csv");
  auto expect_refusal = [&](const Words &words, const string &message) {
    Outcome outcome = sectorlab(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(read_file(scratch.path("out.csv")), first);
    EXPECT_FALSE(exists(journal));
  };
  const string different = "out.csv:2: this file is from a different sweep";
  for (const Words &change : {Words{"--gpu", "a4000"},
                              {"--set", "sm.count=4"},
                              {"-D", "laps=2"},
                              {"--mode", "fast"},
                              {"--cache-control", "none"},
                              {"--cosim", "rtl"}})
    expect_refusal(command("out.csv", change), different);
  expect_refusal(command("out.csv", {"--vary", "laps=1"}),
                 "out.csv:1: this file is from a different");
  expect_refusal(command("all.csv", {"-Dlaps=2", "--gather", scratch.path("out.csv")}), different);
  expect_refusal(command("two.kernel"), "two.kernel:1: this is not a sweep's CSV");
  string later = first, damaged = first;
  scratch.write("later.csv", later.replace(later.size() - 2, 1, "2"));
  expect_refusal(command("later.csv"), "later.csv:13: format 2 needs a later sectorlab");
  scratch.write("damaged.csv", damaged.insert(damaged.find(",fill,") + 6, "x"));
  expect_refusal(command("damaged.csv"), "is not a valid cycles");
  scratch.write("two.kernel", string(TWO_KERNELS) + "flush\n");
  expect_refusal(command("out.csv"), different);
  scratch.write("two.kernel", TWO_KERNELS);
  grid[3] = "blocks=1,2,6";
  expect_refusal(command("out.csv"), different);
}

TEST_F(Sweep, KnowsATraceByItsContentsAndKeepsItsNamesText) {
  string trace = scratch.path("trace");
  ASSERT_EQ(sectorlab({"trace", input, "-o", trace}).status, 0);
  input = trace;
  grid = {"--vary", "L2.Ways=8,16"};
  string first = sweep("trace/out.csv");
  std::filesystem::rename(trace, input = scratch.path("<moved>"));
  EXPECT_EQ(sweep("<moved>/out.csv"), first);
  string text = read_file(input + "/kernel-2.traceg");
  scratch.write("<moved>/kernel-2.traceg", text.replace(text.find("= read"), 6, "= =f(a, \"b\")"));
  sweep("<moved>/out.csv", {}, 2);
  string renamed = sweep("new.csv");
  EXPECT_THAT(renamed, AllOf(testing::StartsWith("l2.ways,"), HasSubstr(R"x(,"'=f(a, ""b"")",)x")));
  EXPECT_EQ(sweep("copy.csv", {"--gather", scratch.path("new.csv")}), renamed);
  EXPECT_THAT(read_file(scratch.path("new.html")), HasSubstr("&lt;moved&gt;"));
}

TEST_F(Sweep, AParameterMayHaveAColumnsName) {
  input = scratch.write("rows.kernel", "param rows = 1\nlaunch k\n grid rows\n gap 5\nend\n");
  grid = {"--vary", "rows=3,4"};
  sweep("out.csv");
  EXPECT_EQ(column("out.csv", "param.rows") + column("out.csv", "rows"), "3 4 1 1 ");
}

TEST_F(Sweep, RefusesBadOptionsBeforeItRuns) {
  string many = "1";
  for (int value = 2; value <= 200; value++)
    many += "," + std::to_string(value);
  const std::pair<Words, string> cases[] = {
      {{"--vary", "l2.wais=1,2"}, "l2.ways"},
      {{"--vary", "lapz=1,2"}, "two.kernel: there is no parameter 'lapz'"},
      {{"--vary", "l2.ways=x,y"}, "l2.ways cannot be"},
      {{"--vary", "l2.ways"}, "expected a name, '=' and a value"},
      {{"--vary", "l2.ways=1,,2"}, "an empty value"},
      {{"--vary", "l2.ways=1, 1"}, "'1' twice"},
      {{"--vary", "MERGE.entries=1"}, "merge.entries is given twice"},
      {{"--vary", "laps=" + many, "--vary", "l2.sets=" + many}, "more than 100000 points"},
      {{"--vary", "l2.ways=1", "2"}, "unexpected '2'"},
      {{input}, "this input is given twice"},
      {{"vecad"}, "did you mean vecadd?"},
      {{"vecadd", "-D", "lapz=1"}, "there is no parameter 'lapz'"},
      {{"--vary", "rtl.arbitre=c,rtl"}, "rtl.arbitre: 'arbitre' is not"},
      {{"--vary", "rtl.hash.l2-slize=c,rtl"}, "'hash.l2-slize' is not"},
      {{"--vary", "rtl.arbiter=c,none.sv"}, "none.sv: cannot read it"},
      {{"--vary", "rtl.arbiter.DEPTH=1,2"}, "needs your module: --rtl arbiter=FILE"},
      {{"--vary", "rtl.merge.ENTRIES=1,2"}, "ENTRIES follows from the GPU"},
      {{"--vary", "rtl.hash=c", "--vary", "rtl.hash.l1-set=rtl"}, "vary the same block"},
      {{"--noise-runs", "2"}, "'2' is not 0, or a number from 3 to 100"},
      {{"--noise-runs", "3", "--mode", "fast"}, "fast mode gives no times"},
      {{"--shard", "3/2"}, "is not I/N"},
      {{"--shard", "0/0"}, "is not I/N"},
      {{"--shard", "1/2", "--slurm"}, "only one of"},
      {{"--gather"}, "needs the shards' files"},
      {{"--jobs", "0"}, "--jobs: '0' is not a whole number from 1 to 256"},
      {{"--jobs", "0", "--slurm"}, "from 1 to 100000"},
      {{"-o", scratch.path("no/out.csv")}, "cannot write it"},
      {{"-o", scratch.path()}, "needs a regular file"},
  };
  for (const auto &[words, message] : cases) {
    Outcome outcome = sectorlab(command("out.csv", words));
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST_F(Sweep, PlotsLeaveOutWhatIsFlatAndScaleToWhatDiffers) {
  grid = {"--vary", "launch.kernel_cycles=100000,101000"};
  sweep("out.csv");
  EXPECT_THAT(read_file(scratch.path("out.html")),
              AllOf(HasSubstr("<figcaption>Cycles<"), Not(HasSubstr("<figcaption>L2 reads<")),
                    testing::ContainsRegex("not plotted: [^<]*L2 reads"),
                    testing::ContainsRegex(">20[0-9]\\.5k</text>"), Not(HasSubstr(">0</text>"))));
}

TEST_F(Sweep, SpeedUpsAreRatiosOfEachWorkloadsTime) {
  grid = {"vecadd",        "-Dblocks=3", "-Dsize=64", "--vary", "clock.sm_mhz=1000,2000",
          "--noise-runs=0"};
  Outcome outcome = sectorlab(command("out.csv"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(column("out.csv", "workload"),
            input + " " + input + " " + input + " " + input + " vecadd vecadd ");
  EXPECT_EQ(column("out.csv", "point"), "1 1 2 2 3 4 ");
  std::vector<Row> rows = read_table(scratch.path("out.csv"));
  auto cycles = [&](size_t row) { return std::stod(rows.at(row).at("cycles")); };
  double two = 2 * (cycles(0) + cycles(1)) / (cycles(2) + cycles(3)),
         add = 2 * cycles(4) / cycles(5);
  const double expected[] = {1, 1, two, two, 1, add};
  for (size_t row = 0; row < rows.size(); row++)
    EXPECT_NEAR(std::stod(rows[row].at("speedup")), expected[row], 0.0001) << row;
  EXPECT_THAT(outcome.out, HasSubstr(std::to_string(std::sqrt(two * add) + 0.0005).substr(0, 5)));
  Outcome single =
      sectorlab({"run", "vecadd", "-Dsize=64", "--set=clock.sm_mhz=2000", "--format=csv"});
  EXPECT_THAT(rows[5],
              testing::IsSupersetOf(read_table(scratch.write("run.csv", single.out)).at(0)));
}

TEST_F(Sweep, ADesignEqualsItselfAndAPlantedSlowdownIsOutsideTheBand) {
  input = "transpose_naive";
  grid = {"--vary", "arbiter.busy_cycles=0,20", "--vary", "rtl.arbiter=c,c,rtl", "--no-cost"};
  Outcome outcome = sectorlab(command("out.csv"));
  std::vector<Row> rows = read_table(scratch.path("out.csv"));
  ASSERT_EQ(rows.size(), 6U) << outcome.err;
  for (size_t row = 1; row < 6; row++) {
    double band = std::stod(rows[row].at("noise_band"));
    EXPECT_GT(band, 0.001) << "the noise runs do not differ";
    if (row < 3)
      EXPECT_EQ(rows[row].at("speedup"), "1.0000");
    else
      EXPECT_LT(std::stod(rows[row].at("speedup")), 1 - band);
  }
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\n0 +rtl +~1.000 [^\n]* within noise\n"
                                                  "20 +c +0[^\n]* slower\n"));
  EXPECT_THAT(read_file(scratch.path("out.html")),
              AllOf(HasSubstr("class=\"noise\""), HasSubstr("class=\"hollow\"")));
}

// Wide noise under the second workload hides the first one's slowdown in the mean.
TEST_F(Sweep, AVerdictDoesNotHideAWorkloadThatLoses) {
  input = "chase_cg";
  grid = {"vecadd", "-Dreps=1", "--vary", "l2.latency_cycles=130,160"};
  string csv = sweep("out.csv");
  const string noise = read_table(scratch.path("out.csv")).back().at("noise_cycles");
  scratch.write("out.csv", csv.replace(csv.rfind(noise), noise.size(), "1000 9000 3000 5000 2000"));
  EXPECT_THAT(sectorlab(command("out.csv")).out, HasSubstr(" slower in places "));
}

// With equal spreads Welch's test has 4 degrees of freedom here, for which t is 4.604 at 99%.
TEST_F(Sweep, TheBandIsAConfidenceIntervalPlusTheDistanceOfThePlainRuns) {
  input = "vecadd";
  grid = {"--vary", "memory.seed=1,2", "--noise-runs", "3"};
  string csv = sweep("out.csv");
  const string noise = "," + read_table(scratch.path("out.csv")).at(0).at("noise_cycles") + ",";
  csv.replace(csv.find(noise), noise.size(), ",9900 10000 10101,");
  size_t second = csv.rfind(",vecadd,") + 8, length = csv.find(',', second) - second;
  const double interval = 4.604 * std::sqrt(2 * 0.01005 * 0.01005 / 3);
  for (auto [cycles, distance] :
       {std::pair{"9900 10000 10101", 0.0}, {"19800 20000 20202", M_LN2}}) {
    scratch.write("out.csv", string(csv).replace(second, length, cycles));
    sweep("out.csv");
    EXPECT_NEAR(std::stod(column("out.csv", "noise_band")),
                std::expm1(interval + distance) + 0.0005, 0.0007);
  }
  scratch.write("out.csv", csv.replace(second, length, "1 2"));
  EXPECT_THAT(sectorlab(command("out.csv")).err,
              HasSubstr("out.csv:3: '1 2' is not a valid noise"));
}

TEST_F(Sweep, SaysWhySlurmRanNothing) {
  Words words = Words{"env", "PATH=" + scratch.path("bin"), sectorlab_path()} +
                command("out.csv", {"--slurm"});
  EXPECT_THAT(run_program(words).err, HasSubstr("cannot run sbatch"));
  string sbatch = scratch.write("bin/sbatch", "#!/bin/sh\necho invalid partition >&2\nexit 1\n");
  std::filesystem::permissions(sbatch, std::filesystem::perms::owner_all);
  Outcome outcome = run_program(words);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("has not run 6 points"), HasSubstr("invalid partition")));
  EXPECT_FALSE(exists(scratch.path("out.csv.slurm")));
}

class SlowSweep : public Sweep {};

TEST_F(SlowSweep, AFailedCheckIsStatus1) {
  grid = {"--vary", "blocks=1,2"};
  input = scratch.write("last.kernel", "param blocks = 1\nbuffer a f32[64]\nlaunch k\n"
                                       " block 16 * blocks\n store a[tid]\nend\n");
  sweep("out.csv",
        {"--cosim", "merge=lockstep", "--failure-files", scratch.path("bug"), "--rtl",
         "merge=" + planted_bug("merge_buffer")},
        1);
  EXPECT_EQ(column("out.csv", "status"), "ok check-failed ");
  EXPECT_TRUE(exists(scratch.path("bug-2.replay")));
}

TEST_F(SlowSweep, VariesAModuleAndItsParameterAndGivesTheirCost) {
  string module =
      scratch.write("my rtl/a.sv", read_file(source_path("docs/examples/priority_arbiter.sv")));
  input = "transpose_naive";
  grid = {"vecadd",
          "--vary",
          "rtl.arbiter=c," + module,
          "--vary",
          "rtl.arbiter.FAIR_EVERY=1,8",
          "--rtl-param",
          "arbiter=FAIR_EVERY=2"};
  Outcome outcome = sectorlab(command("out.csv"));
  std::vector<Row> rows = read_table(scratch.path("out.csv"));
  ASSERT_EQ(rows.size(), 8U) << outcome.err;
  EXPECT_EQ(rows[2].at("speedup"), "1.0000"); // every grant is fair, as in ours
  Outcome single = sectorlab({"run", input, "--rtl", "arbiter=" + module, "--rtl-param",
                              "arbiter=FAIR_EVERY=8", "--format=csv"});
  EXPECT_THAT(rows[3],
              testing::IsSupersetOf(read_table(scratch.write("run.csv", single.out)).at(0)));
  Json cost = sectorlab_json({"cost", "arbiter", "--rtl", module, "--rtl-param", "FAIR_EVERY=8"});
  for (auto [row, side] : {std::pair{0, "ours"}, {3, "yours"}, {7, "yours"}})
    for (const char *figure : {"cells", "depth_cells"})
      EXPECT_EQ(std::stol(rows.at(row).at(figure)), cost["blocks"][0][side][figure].integer());
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\nc +- [^\n]*\na.sv +1 [^\n]*\na.sv +8 "));
}

TEST_F(SlowSweep, CarriesAFileListAndItsMacros) {
  string text = read_file(source_path("docs/examples/priority_arbiter.sv"));
  scratch.write("a.sv", "`ifndef EVERY\n`define EVERY 1\n`endif\n" +
                            text.replace(text.find("EVERY = 32"), 10, "EVERY = `EVERY"));
  const string list = scratch.write("a.f", scratch.path("a.sv") + "\n");
  auto cells = [&](const string &file, const Words &options) {
    sweep(file, options + Words{"--noise-runs=0"});
    return column(file, "cells");
  };
  grid = {"--vary", "rtl.arbiter=c," + list};
  const string with_macro = cells("macro.csv", {"--rtl-define", "arbiter=EVERY=8"});
  EXPECT_NE(with_macro, cells("plain.csv", {}));
  EXPECT_THAT(sectorlab(command("macro.csv", {"--noise-runs=0"})).err,
              HasSubstr("different sweep"));
  grid = {"--vary", "rtl.arbiter=c,rtl", "--rtl-filelist", "arbiter=" + list};
  EXPECT_EQ(with_macro, cells("given.csv", {"--rtl-define", "arbiter=EVERY=8"}));
}

TEST_F(SlowSweep, IsTheSameOnSlurm) {
  if (string obstacle = OwnSlurm::obstacle(); !obstacle.empty())
    GTEST_SKIP() << obstacle;
  OwnSlurm slurm;
  ASSERT_TRUE(slurm.wait_until_ready());
  const string odd = "a b'\"$(touch ran)`touch ran`;%j\\*";
  input = scratch.write(odd + "/" + odd + ".kernel", TWO_KERNELS);
  grid[3] = "blocks=1,2,0,$(touch ran)";
  string serial = sweep("serial.csv", {"--jobs", "1"}, 2), file = odd + "/" + odd + ".csv";
  auto on_slurm = [&](const string &name, const Words &more) {
    return slurm.command(Words{"env", "-C", scratch.path(), sectorlab_path()} +
                         command(name, Words{"--slurm"} + more));
  };
  Outcome outcome = run_program(on_slurm(file, {"--jobs", "3"}));
  EXPECT_THAT(outcome.err, HasSubstr("4 points failed"));
  EXPECT_EQ(read_file(scratch.path(file)), serial);
  EXPECT_FALSE(exists(scratch.path("ran")));

  // Some points are done here, and the submitter is killed while the others wait in the queue.
  grid[3] = "blocks=1,2";
  serial = sweep("good.csv", {"--jobs", "1"});
  scratch.write("out.csv", with_mark(sweep("out.csv", {"--shard", "1/3"})));
  run_program(slurm.command({"scontrol", "update", "PartitionName=all", "State=DOWN"}));
  Background first(on_slurm("out.csv", {"--jobs", "2"}));
  ASSERT_TRUE(eventually([&] {
    return !run_program(slurm.command({"squeue", "-h"})).out.empty();
  }));
  pid_t sbatch = first.first_child();
  first.stop(SIGKILL);
  ASSERT_GT(sbatch, 0);
  kill(sbatch, SIGKILL);
  run_program(slurm.command({"scontrol", "update", "PartitionName=all", "State=UP"}));
  outcome = run_program(on_slurm("out.csv", {}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, Not(HasSubstr("submitting")));
  EXPECT_EQ(read_file(scratch.path("out.csv")), with_mark(serial));
  EXPECT_FALSE(exists(scratch.path("out.csv.slurm")));
}

} // namespace
