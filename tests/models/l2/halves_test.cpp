// An L2 in two halves: the fabric's latency and rate, what crosses it, and the copies' coherence.
#include "tests/models/oracle.hpp"
#include "tests/models/random_workload.hpp"

extern "C" {
#include "bridges/ncu/view.h"
#include "models/gpu/outside.h"
}

using namespace oracle;

namespace {

// Odd lines are far from SM 0.
constexpr const char *HALVES = " l2.slices=2 l2.halves=yes ";
constexpr const char *FAR_LOADS =
    "unroll i in 0..n\nload a[128 + 256 * i + 4 * lane] width 4 bypass\nend\n";
constexpr const char *FAR_STORES = "unroll i in 0..n\nstore a[128 + 4 * lane] width 4\nend\n";

// `n` dependent loads of one word.
string reloads(int offset) {
  return "block 1\nunroll i in 0..n\nload x = a[" + to_string(offset) +
         "] bypass\nfence block\nend\n";
}

double metric(const sl_kernel_result &kernel, const string &name) {
  sl_ncu_view view{};
  sl_ncu_value values[SL_NCU_ALL_VALUES];
  sl_ncu_view_add(&view, &kernel);
  sl_ncu_all_values(&view, values);
  for (const sl_ncu_value &value : values)
    if (value.name == name)
      return value.value;
  throw std::runtime_error("there is no metric " + name);
}

// The cycles of a hop round a shuffled ring of lines, once a lap has warmed the caches.
double hop_cycles(const string &settings, int lines) {
  Model model(settings, {.warm_caches = true});
  model.run(kernel_of("ring nodes[" + to_string(lines) +
                      "] stride 128 seed 1\nfor n in 0..3\nlaunch walk\nblock 1\n"
                      "cursor node = nodes[0]\nfor hop in 0..(n == 0 ? " +
                      to_string(lines) + " : n == 1 ? " + to_string(lines) + " : " +
                      to_string(2 * lines) + ")\nchase node bypass\nend\nend\nend\n"));
  return double(model.kernels[2].cycles - model.kernels[1].cycles) / lines;
}

} // namespace

TEST(Halves, AFarMissCrossesTheFabricTwiceAndItsCopyThenHitsAsFastAsANearLine) {
  int whole = run("l2.slices=2", reloads(0)).cycles;
  double hit = slope("l2.slices=2", reloads(0), 8);
  for (int latency : {3, 700}) {
    string gpu = HALVES + set("fabric.latency_cycles", latency);
    EXPECT_EQ(run(gpu, reloads(0)).cycles, whole);
    EXPECT_EQ(added_cycles(HALVES, "fabric.latency_cycles", 1, latency, reloads(128)),
              2 * (latency - 1));
    EXPECT_EQ(slope(gpu, reloads(0), 8), hit);
    EXPECT_EQ(slope(gpu, reloads(128), 8), hit);
  }
}

TEST(Halves, FarLinesFlowAtTheFabricsRate) {
  for (int rate : {4, 16}) {
    string gpu = HALVES + set("fabric.bytes_per_cycle", rate) + "dram.channels_per_controller=8";
    EXPECT_THAT(slope(gpu, FAR_STORES), about(128.0 / rate));
    EXPECT_THAT(slope(gpu, FAR_LOADS), about(128.0 / rate));
  }
}

TEST(Halves, EntriesBoundTheRequestsThatCross) {
  for (int entries : {1, 8})
    EXPECT_THAT(slope(HALVES + set("fabric.entries", entries) + "fabric.latency_cycles=500",
                      FAR_STORES, 64),
                about(2 * 500.0 / entries));
}

TEST(Halves, ASectorThatAllSmsReadCrossesOnce) {
  sl_counters counters =
      run(HALVES + set("sm.count", 6),
          "grid 6\nunroll i in 0..n\nload a[128 * i + 4 * lane] width 4\nend\n", 64)
          .counters;
  EXPECT_EQ(sl_lookups(&counters.l2, SL_GLOBAL_LOAD), 6 * 64 * 4);
  EXPECT_EQ(sl_lookups(&counters.l2, SL_FABRIC_READ), 64 * 4);
  EXPECT_EQ(counters.dram.reads, 64 * 4);
}

TEST(Halves, AFarStoreLeavesACopyAndAHomeStoreOrAnAtomicDropsIt) {
  auto crossings = [](int writer, const string &write) {
    string text = "buffer a u32[64] at 1 << 40\nlaunch k\nload a[32 + lane]\nend\n"
                  "launch k\ngrid 2\nif blockIdx.x == " +
                  to_string(writer) + "\n" + write +
                  "\nend\nend\n"
                  "launch k\nload a[32 + lane]\nend\n";
    Model model(SMALL_GPU + set("sm.count", 2) + HALVES, {.warm_caches = true, .check_data = true});
    sl_counters last = model.run(kernel_of(text)).counters;
    return sl_lookups(&last.l2, SL_FABRIC_READ);
  };
  EXPECT_EQ(crossings(0, "store a[32 + lane]"), 0);
  EXPECT_EQ(crossings(1, "store a[32 + lane]"), 4);
  EXPECT_EQ(crossings(0, "atomic a[32 + lane]"), 4);
}

// Public reports of a copy without reuse show a hit rate of 51% on Hopper and 62% on an A100.
TEST(Halves, AStreamsFabricCountIsHalfItsReadsAndWritesAndTheNotices) {
  const double sectors = 1 << 16;
  const string copy = "buffer a f32[1 << 19]\nbuffer b f32[1 << 19]\nlaunch k\ngrid 2048\n"
                      "block 256\nload x = a[tid]\nstore b[tid] = x\nend\n";
  for (bool notices : {false, true}) {
    sl_kernel_result kernel = Model(string(notices ? "a100" : "gh200") +
                                    " sm.count=4 l2.slices=4 l2.sets=4 fabric.launch_sectors=0")
                                  .run(kernel_of(copy));
    EXPECT_THAT(metric(kernel, "lts__t_sectors_srcunit_ltcfabric.sum"),
                about(notices ? 2 * sectors : sectors));
    EXPECT_EQ(metric(kernel, "lts__t_sectors_srcunit_tex.sum"), 2 * sectors);
    EXPECT_NEAR(metric(kernel, "lts__t_sector_hit_rate.pct"), notices ? 62 : 51, 1.5);
  }
}

TEST(Halves, ALaunchAddsItsOwnHitsToTheFabricCount) {
  for (bool halves : {false, true}) {
    sl_kernel_result kernel =
        Model(string("gh200 sm.count=1 l2.slices=2 fabric.launch_sectors=700") +
              (halves ? "" : " l2.halves=no"))
            .run(kernel_of("launch k\ncompute int()\nend\n"));
    EXPECT_EQ(metric(kernel, "lts__t_sectors_srcunit_ltcfabric_lookup_hit.sum"), halves ? 700 : 0);
  }
}

// The cycles are those of RRZE-HPC/gpu-benches, at a quarter, three quarters and four times L2.
TEST(Halves, AChaseHasASecondPlateauWhereOnlyItsOwnHalfIsFull) {
  const struct {
    string gpu;
    int ways;
    double cycles[3];
  } boards[] = {{"a100", 16, {206, 400, 552}}, {"gh200", 20, {280, 505, 686}}};
  for (const auto &board : boards) {
    int quarter = 4 * 8 * board.ways / 4, point = 0;
    for (int quarters : {1, 3, 16}) {
      double expected = board.cycles[point++];
      EXPECT_NEAR(hop_cycles(board.gpu + " sm.count=1 l2.slices=4 l2.sets=8", quarters * quarter),
                  expected, 0.08 * expected)
          << board.gpu << " " << quarters;
    }
  }
}

TEST(Halves, APokeReachesTheCopy) {
  Model model(SMALL_GPU + string(HALVES), {.warm_caches = true, .check_data = true});
  Workload workload = kernel_of(
      "buffer a u32[64] at 1 << 40\nfor n in 0..2\nlaunch k\nload a[32 + lane]\nend\nend\n");
  sl_kernel_result kernel{};
  bool found = false;
  ASSERT_TRUE(sl_gpu_run_kernel(model.gpu(), workload.get(), &kernel, &found, &model.error));
  sl_line_data zeros{};
  ASSERT_TRUE(sl_gpu_poke(model.gpu(), (uint64_t(1) << 40) + 128, &zeros, sl_bytes_of_sectors(15),
                          &model.error));
  // The shadow knows nothing of the poke, so it reports the new bytes.
  EXPECT_THAT(model.attempt(workload).error.message, testing::HasSubstr("has 0x00"));
}

TEST(Halves, RacesLoseNothingAndNeverHangWithOnePlaceOfEachKind) {
  for (uint64_t seed = 0; seed < 40; seed++) {
    string settings = random_settings(seed) + HALVES +
                      "sm.count=4 l2.queue_depth=1 l2.mshrs=1 l2.mshr_requests=1" +
                      (seed % 2 ? " fabric.entries=1 l2.sets=1 l2.ways=1" : " l2.sets=8 l2.ways=9");
    for (bool fast : {false, true})
      ASSERT_STREQ(
          Model(settings, {fast, true, true}).attempt(RandomWorkload::make(seed, 8)).error.message,
          "")
          << settings;
  }
}

TEST(Halves, AnOddCountOfSlicesIsRefusedWithThemAndEndsAPresets) {
  EXPECT_THAT([] { Model("plain l2.slices=3 l2.halves=yes"); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("an even count")));
  sl_counters counters =
      Model("a100 l2.slices=5").run(kernel_of("transpose", {{"size", "32"}})).counters;
  EXPECT_EQ(sl_lookups(&counters.l2, SL_FABRIC_READ), 0);
}
