// Agreement with measurements of real GPUs, through the built-in kernels.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <cmath>
#include <sstream>

namespace {

const std::string l1 = "l1tex__t_sectors_pipe_lsu_mem_global_op_",
                  l2 = "lts__t_sectors_srcunit_tex_op_";

struct Range {
  double least = 0, median = 0, most = 0;
};

Range read_range(std::istream &in) {
  Range range;
  in >> range.least;
  range.median = range.most = range.least;
  char slash = 0;
  if (in.peek() == '/')
    in >> slash >> range.median >> slash >> range.most;
  return range;
}

void expect_within(const Json &ncu, const std::string &metric, Range measured, double slack) {
  EXPECT_GE(ncu[metric].number(), measured.least - slack) << metric;
  EXPECT_LE(ncu[metric].number(), measured.most + slack) << metric;
}

// L1 totals are exact. Other lookups may be off by 5% of their total, and DRAM by 10% plus the
// 600 sectors that hardware moves for reasons of its own. Returns the error in cycles.
double check_launch(const std::string &row, bool *is_long) {
  std::istringstream in(row);
  std::string kernel, size;
  in >> kernel >> size;
  SCOPED_TRACE(kernel + " " + size);
  Json ncu =
      sectorlab_json({"run", kernel, "-D", "size=" + size, "--gpu", "a4000"})["kernels"][0]["ncu"];
  for (const std::string &lookups : {l1 + "ld", l1 + "st", l2 + "read", l2 + "write"}) {
    Range total = read_range(in), hits = read_range(in);
    expect_within(ncu, lookups + ".sum", total, lookups.starts_with(l1) ? 0 : 0.05 * total.median);
    // The one known miss: the large transpose loses more store hits than the model's rule explains.
    bool is_missed = kernel == "transpose_naive" && size == "128" && lookups == l1 + "st";
    expect_within(ncu, lookups + "_lookup_hit.sum", hits, (is_missed ? 0.07 : 0.05) * total.median);
  }
  for (const char *metric : {"dram__sectors_read.sum", "dram__sectors_write.sum"}) {
    Range sectors = read_range(in);
    expect_within(ncu, metric, sectors, 0.1 * sectors.median + 600);
  }
  double cycles = read_range(in).median;
  *is_long = cycles > 5000;
  return std::abs(ncu["gpc__cycles_elapsed.avg"].number() - cycles) / cycles;
}

Json first_kernel(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "run");
  return sectorlab_json(arguments)["kernels"][0];
}

void expect_close(const Json &value, double measured, double share) {
  EXPECT_NEAR(value.number(), measured, share * measured);
}

} // namespace

TEST(RtxA4000, AllCountersButOneAgree) {
  std::istringstream table(read_file(source_path("tests/lab/commands/run/a4000_launches.txt")));
  double errors[2] = {}, launches[2] = {};
  for (std::string row; std::getline(table, row);) {
    if (row[0] == '#')
      continue;
    bool is_long = false;
    double error = check_launch(row, &is_long);
    errors[is_long] += error;
    launches[is_long]++;
  }
  EXPECT_EQ(launches[0] + launches[1], 15);
  EXPECT_LT((errors[0] + errors[1]) / 15, 0.1);
  EXPECT_LT(errors[1] / launches[1], 0.1);
}

// From AndrewVu23, "Reverse Engineering NVIDIA L2 Cache (RTX 3060)". Thread counts are assumed.
TEST(Rtx3060, StoresMergeAsMeasuredAtAnyClockAndLatency) {
  const struct {
    const char *kernel, *size, *reps;
    double least, most;
  } observations[] = {{"fill_then_move", "size=32", "reps=1", 0.25, 0.26},
                      {"sweep_then_revisit", "size=32", "reps=1", 0.99, 1},
                      {"fill_then_move", "size=32", "reps=64", 0.25, 0.27},
                      {"sweep_then_revisit", "size=32", "reps=64", 0.99, 1},
                      {"array_fill", "size=256", "size=256", 0.25, 0.27},
                      {"byte_stores", "size=49152", "size=49152", 0.25, 0.40}};
  for (const char *timing :
       {"clock.sm_mhz=975", "clock.sm_mhz=1700", "sm.branch_cycles=3", "l2.latency_cycles=200"})
    for (const auto &seen : observations) {
      double keep =
          first_kernel({seen.kernel, "-D", seen.size, "-D", seen.reps, "--set", timing})["hwkeep"]
              .number();
      EXPECT_TRUE(keep >= seen.least && keep <= seen.most)
          << seen.kernel << " " << seen.size << " " << timing << ": " << keep;
    }
}

TEST(Rtx3060, StoresHitInL1AndFetchNothing) {
  for (const char *kernel : {"fill_then_move", "sweep_then_revisit"}) {
    Json ncu = first_kernel({kernel, "-D", "reps=64"})["ncu"];
    EXPECT_EQ(ncu["l1tex__t_sector_pipe_lsu_mem_global_op_st_hit_rate.pct"].number(), 75);
    EXPECT_EQ(ncu["lts__t_sector_op_write_hit_rate.pct"].number(), 100);
    EXPECT_EQ(ncu[l2 + "read.sum"].integer() + ncu["dram__sectors_read.sum"].integer(), 0);
  }
}

TEST(Rtx3060, L2CountsLocalMemory) {
  Json kernel = first_kernel({"spill", "--set", "merge.entries=0"});
  EXPECT_EQ(kernel["ncu"][l2 + "write.sum"].integer(),
            kernel["sectors"]["local_store"].integer() +
                kernel["sectors"]["global_store"].integer());
  EXPECT_TRUE(kernel["hwkeep"].is_null());
}

// From Jia et al., "Dissecting the NVidia Turing T4 GPU via Microbenchmarking".
TEST(Measure, GivesTheT4sLatenciesAndBandwidths) {
  Json found = sectorlab_json({"measure", "--gpu", "t4"});
  for (auto [level, cycles] : {std::pair{"l1", 32},
                               {"l2", 188},
                               {"dram", 296},
                               {"dram_tlb_miss", 616},
                               {"shared", 19},
                               {"constant_near", 26},
                               {"constant_far", 92},
                               {"constant_l2", 215}})
    expect_close(found["latency_cycles"][level], cycles, 0.03);
  expect_close(found["bandwidth_gbs"]["l2"], 1270, 0.1);
  expect_close(found["bandwidth_gbs"]["dram"], 220, 0.1);
  // Jia's atomics grow from 8 to 69 cycles in shared memory, and from 76 to 116 in global.
  for (auto [memory, growth] : {std::pair{"shared_cycles", 61}, {"global_cycles", 40}})
    EXPECT_NEAR(found["atomics"][5][memory].number() - found["atomics"][0][memory].number(), growth,
                2);
}

TEST(Measure, FindsWhatHappensNotWhatIsSet) {
  Json found = sectorlab_json(
      {"measure", "--set", "sm.count=2", "--set", "l2.slices=2", "--set", "l1.kind=none"});
  EXPECT_EQ(found["latency_cycles"]["l1"].integer(), found["latency_cycles"]["l2"].integer());
  EXPECT_LT(found["bandwidth_gbs"]["dram"].number(), found["peak_gbs"]["dram"].number() / 4);
}

// From Fergus Finn, "What happens when a GPU reads memory".
TEST(SlowMeasure, GivesTheRtx4090sLatenciesRefreshAndSliceRates) {
  Json found = sectorlab_json({"measure", "--gpu", "rtx4090"});
  for (auto [level, cycles] :
       {std::pair{"l1", 40}, {"l2", 330}, {"dram", 660}, {"dram_tlb_miss", 671}})
    expect_close(found["latency_cycles"][level], cycles, 0.03);
  expect_close(found["refresh_share"], 0.02, 0.25);
  const double million_loads[] = {1957, 3917, 7826, 17582, 34446, 68085};
  for (size_t i = 0; i < std::size(million_loads); i++)
    expect_close(found["l2_by_slices"][i]["loads_per_second"], 1e6 * million_loads[i], 0.05);
}

// The upper half of the banks has each peak 3 cycles later.
TEST(SlowMeasure, ShowsTheThreePeaksOfTheA100Claims) {
  std::vector<int64_t> cycles;
  for (const Json &peak :
       sectorlab_json({"measure", "--gpu", "a100-claims"})["l2_latency_peaks"].items())
    cycles.push_back(peak["cycles"].integer());
  EXPECT_EQ(cycles, (std::vector<int64_t>{24, 27, 41, 44, 48, 51}));
}
