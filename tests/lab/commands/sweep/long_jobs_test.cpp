// What sweeps and studies must not get wrong: warnings, versions of their inputs, and users' files.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/shell.hpp"

#include <gmock/gmock.h>

namespace {

using std::string;
using std::filesystem::exists;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const string KERNEL = "param n = 1\nbuffer a i32[4096]\nlaunch k\n grid n\n store a[tid]\nend\n";
const string SWEEP = "sectorlab sweep k.kernel --vary n=1,2,3 ";

// The first `blocks` of two, each with four store sectors.
string trace_of(int blocks) {
  string text = "-kernel name = k\n-kernel id = 1"
                "\n-grid dim = (2,1,1)\n-block dim = (32,1,1)\n-shmem = 0\n-nregs = 8\n"
                "-binary version = 86\n-accelsim tracer version = 3\n\n#traces format\n\n";
  for (int block = 0; block < blocks; block++)
    text += "#BEGIN_TB\nthread block = " + std::to_string(block) +
            ",0,0\nwarp = 0\ninsts = 2\n0000 ffffffff 0 STG.E 2 R2 R4 4 1 0x7f0000100000 4\n"
            "0010 ffffffff 0 EXIT 0 0\n#END_TB\n";
  return text;
}

size_t count_of(const string &text, const string &part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != string::npos; at++)
    count++;
  return count;
}

class LongJobs : public testing::Test {
protected:
  void SetUp() override { scratch.write("k.kernel", KERNEL); }

  Outcome run(const string &lines, int status = 0) const {
    Outcome outcome = typed(scratch.path(), lines);
    EXPECT_EQ(outcome.status, status) << lines << "\n" << outcome.err;
    return outcome;
  }
  string refusal(const string &lines) const { return run(lines, 2).err; }
  string file(const string &name) const { return read_file(scratch.path(name)); }

  void mock(const string &name, const string &script) const {
    std::filesystem::permissions(scratch.write("bin/" + name, "#!/bin/bash\n" + script),
                                 std::filesystem::perms::owner_all);
  }

  // A Slurm whose MaxArraySize is 3, and which runs the tasks in turn, each followed by `then`.
  string mock_slurm(const string &then = "") const {
    mock("scontrol", "echo 'MaxArraySize            = 3'\n");
    mock("squeue", "");
    mock("sbatch", "until [ \"$1\" = --array ]; do shift; done; tasks=${2//,/ }; shift 2\n"
                   "for i in $tasks; do [ $i -lt 3 ] || exit 1; done\n"
                   "for i in $tasks; do SLURM_ARRAY_TASK_ID=$i sh \"$@\"\n" +
                       then + "\ndone\n");
    return "PATH=$PWD/bin:$PATH ";
  }

  // Runs `change` once the command has a worker, while both are stopped.
  static string while_running(const string &command, const string &change) {
    return command +
           " & job=$!\n"
           "until read -r worker </proc/$job/task/$job/children || [ -n \"$worker\" ]; do kill -0 "
           "$job; done\n"
           "kill -STOP $job\n" +
           change + "\nkill -CONT $job\nwait $job";
  }

  Scratch scratch;
};

TEST_F(LongJobs, ASweepSaysWhichPointsAWarningConcerns) {
  const string sweep = "sectorlab sweep k.kernel --gpu rtx4090 --vary l2.slices=32,36,40 ";
  const string said = "2 of 3 points (l2.slices=32; l2.slices=40): to fit the L2";
  run(sweep + "--shard 1/2 -o 1.csv\n" + sweep + "--shard 2/2 -o 2.csv");
  for (const string &line : {sweep, sweep, sweep + "--gather 1.csv 2.csv ", // new, and resumed
                             "rm out.*\n" + mock_slurm() + sweep + "--slurm "}) {
    EXPECT_EQ(count_of(run(line + "-o out.csv").err, said), 1U) << line;
    EXPECT_THAT(file("out.html"), HasSubstr(said));
    Words rows = lines_of(file("out.csv"));
    ASSERT_EQ(rows.size(), 4U);
    EXPECT_THAT(rows[0], HasSubstr(",warnings,"));
    for (size_t i = 1; i < 4; i++)
      EXPECT_EQ(count_of(rows[i], "to fit the L2"), i % 2);
  }
}

TEST_F(LongJobs, AComparisonIsTheSameInShardsResumedAndOnSlurm) {
  scratch.write("-t.traceg", trace_of(2));
  const string sweep = "sweep() { sectorlab sweep k.kernel --vary n=1,2 --vary "
                       "rtl.hash.l1-set=c,rtl \"$@\" -- -t.traceg $shards; }\nrm -f out.*\n";
  const string table = run(sweep + "sweep -o out.csv; cp out.csv whole.csv").out;
  EXPECT_THAT(table, AllOf(HasSubstr("geometric mean"), HasSubstr("logic depth")));
  run(sweep + "for i in 1 2 3; do sweep --shard $i/3 -o $i.csv; done");
  const Words lines = {"shards='3.csv 1.csv 2.csv' sweep --gather -o out.csv",
                       "cp 2.csv out.csv; sweep -o out.csv",
                       mock_slurm() + "sweep --slurm -o out.csv"};
  for (const string &line : lines) {
    EXPECT_EQ(run(sweep + line).out, table) << line;
    EXPECT_EQ(file("out.csv"), file("whole.csv")) << line;
  }
  EXPECT_THAT(refusal(sweep + "sweep --noise-runs 4 -o whole.csv"), HasSubstr("a different sweep"));
}

TEST_F(LongJobs, WithoutYosysAComparisonLacksOnlyTheCost) {
  Outcome outcome =
      run("PATH=/none " + sectorlab_path() + " sweep k.kernel --vary rtl.merge=c,rtl -o out.csv");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("rtl +~1.000 [^ ]+ +- +- +within noise"));
  EXPECT_THAT(outcome.err, HasSubstr("needs Yosys"));
}

TEST_F(LongJobs, APointIsNotAdaptedToASettingThatItOverrides) {
  const string sweep = "sectorlab sweep k.kernel --gpu rtx4090 --vary l2.slices=36 ";
  EXPECT_EQ(run(sweep + "--set l2.slices=32 -o out.csv").err, "");
}

TEST_F(LongJobs, AFastSweepHasNoTimes) {
  run(SWEEP + "--mode fast -o out.csv");
  string first = file("out.csv");
  EXPECT_THAT(lines_of(first).at(1), AllOf(HasSubstr("1,1,k,,"), HasSubstr(",,,0,ok,")));
  run(SWEEP + "--mode fast --gather out.csv -o copy.csv");
  EXPECT_EQ(file("copy.csv"), first);
}

TEST_F(LongJobs, ACutTraceNeedsPartialAndMarksTheVerdicts) {
  scratch.write("cut.traceg", trace_of(1));
  scratch.write("s.study", "metric = l1_stores\nsource = a test\n"
                           "[hypothesis a]\n[hypothesis b]\nmerge.entries = 0\n"
                           "[evidence cut]\nrun = cut.traceg\nrange = 8\nlaunch = 1\n");
  const string sweep = "sectorlab sweep cut.traceg --vary l2.ways=8,16 -o out.csv";
  for (const string &line :
       Words{sweep, "sectorlab judge s.study", "sectorlab decide s.study k.kernel"}) {
    EXPECT_THAT(refusal(line), HasSubstr("--partial"));
    EXPECT_EQ(count_of(run(line + " --partial").err, "cut.traceg"), 1U) << line;
  }
  EXPECT_EQ(count_of(file("out.csv"), "cut.traceg"), 4U); // a warning and the workload
  const string marked = "rests on left-out traffic", judge = "sectorlab judge s.study --partial ";
  EXPECT_THAT(run(judge + "--report s.html").out, HasSubstr("refuted (" + marked));
  EXPECT_THAT(file("s.html"), AllOf(HasSubstr("refuted (" + marked), HasSubstr("Warning: ")));
  Json verdicts(run(judge + "--format json").out);
  EXPECT_EQ(verdicts["warnings"].items().size(), 1U);
  EXPECT_THAT(verdicts["hypotheses"][1]["warnings"][0].text(), HasSubstr(marked));
  const string decide = "sectorlab decide s.study k.kernel --partial";
  EXPECT_THAT(run(decide).out, HasSubstr(marked));
  EXPECT_THAT(Json(run(decide + " --format json").out)["warnings"].dump(), HasSubstr(marked));

  scratch.write("whole.traceg", trace_of(2)); // which refutes both on its own
  scratch.write("s.study", file("s.study") + "[evidence whole]\nrun = whole.traceg\nrange = 1\n");
  Json sound(run(judge + "--format json").out);
  EXPECT_TRUE(sound["hypotheses"][0]["warnings"].items().empty());
  EXPECT_THAT(sound["warnings"][0].text(),
              HasSubstr("2 of 4 runs (a on cut.traceg --partial; b on cut.traceg --partial)"));
}

TEST_F(LongJobs, AMetricOutsideItsDomainIsNotJudgedSilently) {
  const string study = "source = a test\n[hypothesis a]\n[evidence e]\nrange = 1\n";
  string local = trace_of(2);
  scratch.write("local.traceg", local.replace(local.find("STG.E"), 5, "STL"));
  scratch.write("s.study", study + "run = local.traceg\nmetric = hwkeep\n");
  EXPECT_THAT(run("sectorlab judge s.study").err, HasSubstr("local stores"));
}

TEST_F(LongJobs, AFileThatChangesStopsTheJob) {
  string values = "1";
  for (int value = 2; value <= 1000; value++)
    values += "," + std::to_string(value);
  scratch.write("s.study", "metric = l1_stores\nsource = a test\n[hypothesis a]\n"
                           "merge.max_age_cycles = vary 1 to 1000\n"
                           "[evidence e]\nrun = k.kernel\nrange = 4\n");
  for (const string &command :
       Words{"sectorlab sweep k.kernel --jobs 1 -o out.csv --vary merge.max_age_cycles=" + values,
             "sectorlab judge s.study --jobs 1"}) {
    scratch.write("k.kernel", KERNEL);
    Outcome outcome = run(while_running(command, "sed -i 's/launch k/launch new/' k.kernel"), 2);
    EXPECT_THAT(outcome.err, HasSubstr("k.kernel: it has changed while in use"));
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_FALSE(exists(scratch.path("out.csv")));
  EXPECT_THAT(run("cat out.csv.partial || true").out, Not(HasSubstr(",new,")));
}

TEST_F(LongJobs, ASlurmTaskRunsNoOtherVersion) {
  const string sweep = SWEEP + "--config my.gpu ";
  scratch.write("my.gpu", "base = t4\n");
  run(sweep + "-o plain.csv");
  for (const auto &[name, line] : {std::pair{"k.kernel", "flush"}, {"my.gpu", "sm.count = 2"}}) {
    string before = file(name), change = string("echo '") + line + "' >>" + name;
    EXPECT_THAT(refusal(mock_slurm(change) + sweep + "--slurm -o out.csv"),
                HasSubstr(string(name) + ": it has changed"));
    EXPECT_EQ(lines_of(file("out.csv.partial")).size(), 3U); // the header and the first task's
    scratch.write(name, before);
    run(mock_slurm() + sweep + "--slurm -o out.csv");
    EXPECT_EQ(file("out.csv"), file("plain.csv"));
    run("rm out.csv\n[ ! -e out.csv.slurm ]");
  }
}

TEST_F(LongJobs, SlurmsSettingsNeitherHideAJobNorBreakALargeOne) {
  const string sweep = mock_slurm() + SWEEP + "--slurm --jobs 5000 -o out.csv";
  run("mkdir out.csv.slurm; cd out.csv.slurm; echo mine >1.log");
  EXPECT_THAT(refusal(sweep), HasSubstr("may hold your work"));
  scratch.write("out.csv.slurm/notes.csv", "mine");
  mock("squeue", "[ -n \"$SQUEUE_STATES\" ] || [ -e asked ] || echo job=7; touch asked\n");
  EXPECT_THAT(run("export SQUEUE_STATES=CD\n" + sweep + " --force").err, HasSubstr("waiting for"));
  EXPECT_EQ(lines_of(file("out.csv")).size(), 4U);
  EXPECT_EQ(file("out.csv.slurm/notes.csv"), "mine");
}

TEST_F(LongJobs, UsersFilesAreReplacedOnlyWithForce) {
  for (const string name : {"notes.csv", "notes.html", "notes.csv.partial"}) {
    for (const string text : {"mine", "mine\n"}) {
      scratch.write(name, text);
      EXPECT_THAT(refusal(SWEEP + "-o notes.csv"), AllOf(HasSubstr(name), HasSubstr("--force")));
      EXPECT_EQ(run("cat notes.*").out, text);
      run(SWEEP + "-o notes.csv --force");
      run(SWEEP + "-o notes.csv\nrm notes.csv notes.html");
    }
  }
  run(SWEEP + "-o out.csv\nprintf 'my note' >>out.csv");
  refusal(SWEEP + "-o out.csv");
  EXPECT_THAT(refusal(SWEEP + "-o k.kernel --force"), HasSubstr("this is an input"));
  run("ln -s real.csv link.csv\n" + SWEEP + "-o link.csv\n[ -L link.csv ]");
  EXPECT_EQ(lines_of(file("real.csv")).size(), 4U);

  scratch.write("s.study", "[hypothesis a]\n[evidence e]\nrun = k.kernel\nrange = 4\n"
                           "metric = l1_stores\nsource = a test\n");
  const string judge = "sectorlab judge s.study --report ";
  EXPECT_THAT(refusal(judge + "real.csv"), HasSubstr("--force"));
  for (const char *input : {"k.kernel", "s.study"})
    EXPECT_THAT(refusal(judge + input + " --force"), HasSubstr("this is an input"));
  run(judge + "real.csv --force");
}

TEST_F(LongJobs, Release1sSweepsAreGatheredButNeverExtended) {
  std::filesystem::copy(source_path("tests/lab/commands/sweep/release1"), scratch.path());
  const string sweep = "sectorlab sweep fill_then_move --vary merge.entries=0,4,16 ";
  const string whole = file("whole.csv"), part = file("part1.csv");
  for (const string files :
       {"--gather part2.csv part1.csv -o all", "--gather whole.csv -o whole"}) {
    string stem = files.substr(files.rfind(' ') + 1);
    EXPECT_THAT(run(sweep + files + ".csv").err, HasSubstr("sectorlab 0.1.0"));
    EXPECT_EQ(file(stem + ".csv"), whole);
    EXPECT_THAT(file(stem + ".html"), HasSubstr("<title>0: 128</title>"));
  }
  run(sweep + "--shard 2/2 -o new.csv\ncp part1.csv old.csv.partial");
  EXPECT_THAT(refusal(sweep + "--gather part1.csv new.csv -o a.csv"), HasSubstr("0.1.0"));
  for (const char *rest : {"--gather new.csv part1.csv -o b.csv", "-o part1.csv", "-o old.csv"})
    EXPECT_THAT(refusal(sweep + rest), HasSubstr("this file is from sectorlab 0.1.0"));
  EXPECT_EQ(file("part1.csv") + file("old.csv.partial"), part + part);
  EXPECT_THAT(refusal("sectorlab sweep copy --vary merge.entries=0,8,16 --gather whole.csv -o c"),
              HasSubstr("merge.entries is 4 at point 2, not 8"));
}

TEST_F(LongJobs, ANumberWithCommasIsNotTakenForAList) {
  scratch.write("s.study", "[hypothesis a]\nl2.sets = vary 1,024, 2,048\n");
  EXPECT_THAT(refusal("sectorlab judge s.study"), HasSubstr("s.study:2: '1,024' may be one"));
  for (const string list : {"8,1,024", "'16,384, 32,768'"}) {
    EXPECT_THAT(refusal("sectorlab sweep k.kernel -o out.csv --vary n=" + list),
                HasSubstr("may be one number or two"));
    EXPECT_THAT(refusal("sectorlab decide write-policy k.kernel --vary n=" + list),
                HasSubstr("may be one number or two"));
  }
  run("sectorlab sweep k.kernel -o out.csv --vary l2.sets=64,128");
}

class SlowLongJobs : public LongJobs {};

TEST_F(SlowLongJobs, AModulesIncludesAndDataArePartOfTheSweep) {
  scratch.write("index.svh", "`define INDEX 32'(lut[0])\n");
  scratch.write("lut.hex", "0\n");
  scratch.write("hash.sv",
                "`include \"index.svh\"\n"
                "module h (input logic [2047:0] masks_i, input logic [31:0] divisor_i,\n"
                "  count_i, input logic [63:0] address_i, output logic [31:0] index_o);\n"
                "  logic lut [1]; initial $readmemh(\"lut.hex\", lut);\n"
                "  assign index_o = `INDEX;\nendmodule\n");
  const string sweep = SWEEP + "--rtl hash.l2-set=hash.sv -o out.csv";
  run(sweep + " --shard 1/2");
  for (const string name : {"index.svh", "lut.hex"}) {
    string before = file(name);
    scratch.write(name, name == "lut.hex" ? "1\n" : "`define INDEX 32'(!lut[0])\n");
    EXPECT_THAT(refusal(sweep), HasSubstr("from a different sweep"));
    scratch.write(name, before);
  }
  EXPECT_THAT(run(sweep).err, HasSubstr("has done 2 of the points"));
}

} // namespace
