// Accel-Sim's output format, and how our counters compare with its own.
#include "tests/lab/commands/run/accelsim.hpp"

namespace {

using testing::HasSubstr;
using testing::Not;

// Two launches of 40 threads, each of which loads a word and stores it twice.
const std::string TWO_LAUNCHES = "-kernel name = twice\n-kernel id = 1\n-grid dim = (GRID,1,1)\n"
                                 "-block dim = (40,1,1)\n-shmem = 0\n-nregs = 8\n"
                                 "-binary version = 86\n-accelsim tracer version = 3\n"
                                 R"(
#BEGIN_TB
thread block = 0,0,0
warp = 0
insts = 5
0000 ffffffff 1 R1 LDG.E 1 R2 4 1 0x7f0000000000 4
0010 ffffffff 1 R3 LDG.E 1 R2 4 1 0x7f0000000000 4
0020 ffffffff 0 STG.E 2 R2 R1 4 1 0x7f0000001000 4
0030 ffffffff 0 STG.E 2 R2 R3 4 1 0x7f0000001000 4
0040 ffffffff 0 EXIT 0 0
warp = 1
insts = 2
0050 000000ff 0 RED.E.ADD.STRONG.GPU 2 R2 R3 4 1 0x7f0000002000 4
0040 000000ff 0 EXIT 0 0
#END_TB
)";

Outcome run_two_launches(const std::string &grid, const std::string &list) {
  Scratch scratch;
  std::string trace = TWO_LAUNCHES;
  scratch.write("kernel-1.traceg", trace.replace(trace.find("GRID"), 4, grid));
  if (list.find("kernel-2") != std::string::npos)
    scratch.write("kernel-2.traceg", trace.substr(0, trace.find("warp = 1")));
  scratch.write("kernelslist.g", list);
  return with_config(AMPERE + ESSENTIALS, {"run", scratch.path(), "--format", "accelsim"});
}

TEST(AccelsimFormat, IsCumulativeAndEndsAsTheScriptsExpect) {
  Outcome outcome = run_two_launches("1", "kernel-1.traceg\nkernel-1.traceg\n");
  ASSERT_EQ(outcome.err, "");
  EXPECT_TRUE(outcome.out.ends_with("\nGPGPU-Sim: *** exit detected ***\n"));
  Values first = values_of(outcome.out.substr(0, outcome.out.rfind("kernel_name")));
  Values both = values_of(outcome.out);
  EXPECT_EQ(both["kernel_name"], "twice");
  EXPECT_EQ(number(both, "gpu_tot_sim_cycle"),
            number(first, "gpu_sim_cycle") + number(both, "gpu_sim_cycle"));
  EXPECT_EQ(number(both, "gpgpu_n_tot_w_icount"), 2 * 7);
  EXPECT_EQ(number(both, "gpu_sim_insn"), 5 * 32 + 2 * 8);
  EXPECT_EQ(number(both, "gpu_tot_sim_insn"), 2 * (5 * 32 + 2 * 8));
  EXPECT_NEAR(std::stod(both["gpu_ipc"]) * std::stod(both["gpu_sim_cycle"]), 176, 0.1);
  EXPECT_NEAR(std::stod(both["L2_BW"]) * std::stod(both["gpu_sim_cycle"]), (5 + 8) * 32, 0.1);
  EXPECT_EQ(number(both, "total dram reads"), 5);

  const std::pair<std::string, uint64_t> expected[] = {
      {"l1 GLOBAL_ACC_R MISS", 2},          {"l1 GLOBAL_ACC_R SECTOR_MISS", 6},
      {"l1 GLOBAL_ACC_R HIT_RESERVED", 8},  {"l1 GLOBAL_ACC_R MSHR_HIT", 8},
      {"l1 GLOBAL_ACC_R TOTAL_ACCESS", 16}, {"l2 GLOBAL_ACC_R HIT", 5},
      {"l2 GLOBAL_ACC_R TOTAL_ACCESS", 10}, {"l2 GLOBAL_ACC_W WRITE_ALLOCATED", 4},
      {"l2 GLOBAL_ACC_W HIT", 12},          {"l2 GLOBAL_ACC_W TOTAL_ACCESS", 16}};
  for (const auto &[name, value] : expected) {
    Strings words = split(name, ' ');
    EXPECT_EQ(breakdown(both, words[0], words[1], words[2]), value) << name;
  }
}

TEST(AccelsimFormat, ShowsACutTrace) {
  Outcome failed = run_two_launches("1", "kernel-1.traceg\nkernel-2.traceg\n");
  EXPECT_EQ(failed.status, 2);
  EXPECT_THAT(failed.out, HasSubstr("kernel_name = twice"));
  EXPECT_THAT(failed.out, Not(HasSubstr("exit detected")));

  Outcome short_of_blocks = run_two_launches("3", "kernel-1.traceg\nkernel-1.traceg\n");
  EXPECT_EQ(short_of_blocks.status, 2);
  EXPECT_THAT(split(short_of_blocks.err, '\n'), testing::ElementsAre(HasSubstr("1 of 3 blocks")));
}

TEST(AccelsimFormat, GivesTheReasonOfARefusal) {
  const std::pair<std::string, std::string> cases[] = {
      {"-gpgpu_cache:dl1 S:4:128:64,L:T:m:L:L,A:1:8,8", "MSHR_ENRTY_FAIL"},
      {"-gpgpu_cache:dl1 S:1:128:1,L:T:m:L:L,A:64:8,8", "LINE_ALLOC_FAIL"}};
  for (const auto &[l1, reason] : cases) {
    Values values = run_with(AMPERE + l1, {"vecadd"});
    uint64_t refusals = breakdown(values, "l1", "GLOBAL_ACC_R", "RESERVATION_FAIL");
    EXPECT_GT(refusals, 0);
    EXPECT_EQ(
        number(values, "\tTotal_core_cache_fail_stats_breakdown[GLOBAL_ACC_R][" + reason + "]"),
        refusals);
  }
}

// Without divergence, each instruction of a warp has all of that warp's threads.
TEST(AccelsimFormat, CountsTheThreadInstructionsOfKernelFiles) {
  Scratch scratch;
  std::string path = scratch.write("loop.kernel", "buffer a f32[64]\nlaunch k\ngrid 1\nblock 20\n"
                                                  "exit if tid >= 64\nfor i in 0..tid / 64 + 3\n"
                                                  "if i < 2\nstore a[tid]\nend\nend\nend\n");
  Values values = run_with(AMPERE, {path});
  EXPECT_EQ(number(values, "gpu_tot_sim_insn"), 20 * number(values, "gpgpu_n_tot_w_icount"));
}

TEST(AccelsimFormat, CountsTheThreadInstructionsOfRealTraces) {
  SKIP_WITHOUT_SHARED();
  // The set bits of every line's mask, counted by a script.
  for (auto [name, lanes] : {std::pair{"bfs-sm80", 1280630}, {"vectoradd-raw-sm70", 1402112}}) {
    Values values = run_with(AMPERE, {shared_path("traces/") + name, "--mode", "fast"});
    EXPECT_EQ(number(values, "gpu_tot_sim_insn"), lanes) << name;
  }
}

// A real trace's folder, or that of a generated one.
std::string trace_of(const std::string &input) {
  const char *script = "import sys; sys.path.insert(0, sys.argv[1]); import inputs; "
                       "print(inputs.trace(sys.argv[2]))";
  Outcome made = run_program({"python3", "-B", "-c", script, shared_path("tools"), input});
  EXPECT_EQ(made.status, 0) << made.err;
  return made.out.substr(0, made.out.find('\n'));
}

void compare_with_accelsim(bool large) {
  std::string config = read_file(shared_path("configs/rtx3060-laptop.config"));
  Strings rows = split(read_file(shared_path("peer/counters.csv")), '\n');
  Strings columns = split(rows.at(0), ',');
  size_t compared = 0;
  for (size_t row = 1; row < rows.size(); row++) {
    Strings cells = split(rows[row], ',');
    if (cells.at(0).ends_with(" 1048576") != large)
      continue;
    SCOPED_TRACE(cells[0]);
    Values ours = run_with(config, {trace_of(cells[0])});
    for (size_t column = 1; column < columns.size(); column++) {
      Strings name = split(columns[column], '.');
      bool is_dram = name[0] == "dram_reads";
      if (!is_dram && name.back() != "TOTAL_ACCESS")
        continue;
      bool exact = name[0] == "l1" || (!is_dram && name[1].ends_with("_W"));
      double theirs = std::stod(cells.at(column));
      uint64_t value =
          is_dram ? number(ours, "total dram reads") : breakdown(ours, name[0], name[1], name[2]);
      EXPECT_NEAR(static_cast<double>(value), theirs, exact ? 0 : 0.05 * theirs) << columns[column];
      compared++;
    }
  }
  EXPECT_GE(compared, 9 * (large ? 2 : 19));
}

TEST(AccelsimCounters, AgreeOnSmallInputs) {
  SKIP_WITHOUT_SHARED();
  compare_with_accelsim(false);
}

TEST(SlowAccelsimCounters, AgreeOnLargeInputs) {
  SKIP_WITHOUT_SHARED();
  compare_with_accelsim(true);
}

} // namespace
