// The time that an SM takes: launches, occupancy, instruction latencies, issue rates and fences.
#include "tests/models/oracle.hpp"

#include <set>

using namespace oracle;

namespace {

string repeated(const string &statements) {
  return "unroll i in 0..n\n" + statements + "\nend\n";
}

// How many turns an SM needs for 24 blocks, each of which only rests.
int waves(const string &settings, const string &header) {
  return run(settings, "grid 24\n" + header + "\n" + REST).cycles / REST_CYCLES;
}

} // namespace

TEST(LaunchTiming, AKernelAndEachOfItsBlocksAndWarpsStartAfterTheirDelay) {
  for (int more : {50, 300}) {
    EXPECT_EQ(added_cycles("", "launch.kernel_cycles", 500, 500 + more, REST), more);
    // The first block's delay is part of the kernel's.
    EXPECT_EQ(added_cycles("sm.blocks=1", "launch.block_cycles", 10, 10 + more,
                           string("grid 6\n") + REST),
              5 * more);
    EXPECT_EQ(added_cycles("", "launch.warp_cycles", 100, 100 + more, string("block 256\n") + REST),
              7 * more);
  }
}

TEST(LaunchTiming, JitterDelaysAnSmEvenlyUpToItsLimit) {
  std::set<double> delays;
  for (int seed = 1; seed <= 24; seed++)
    delays.insert(added_cycles(set("memory.seed", seed), "launch.jitter_cycles", 0, 3, REST));
  EXPECT_EQ(delays, (std::set<double>{0, 1, 2, 3}));
}

TEST(LaunchTiming, ADrainingBlockKeepsItsPlaceUntilItsStoresAreAcknowledged) {
  auto round_trips = [](const string &drain) {
    return added_cycles("sm.blocks=1 launch.drain=" + drain, "l2.latency_cycles", 200, 300,
                        "grid 6\nstore a[0]") /
           100;
  };
  EXPECT_EQ(round_trips("yes"), 6);
  EXPECT_EQ(round_trips("no"), 1); // the kernel's end
  EXPECT_EQ(round_trips("sent"), 1);
}

TEST(LaunchTiming, ABlockThatOnlySendsItsStoresWaitsForL1sAnswer) {
  auto answers = [](const string &drain) {
    return added_cycles("sm.blocks=1 launch.drain=" + drain, "l1.latency_cycles", 30, 40,
                        "grid 6\nstore a[0]") /
           10;
  };
  EXPECT_EQ(answers("sent") - answers("no"), 5); // the last block's overlaps its trip to L2
}

TEST(LaunchTiming, ABlocksWayToItsSmIsOnL2sClock) {
  for (int mhz : {500, 2000})
    EXPECT_EQ(added_cycles("sm.blocks=1" + set("clock.l2_mhz", mhz), "launch.block_cycles", 100,
                           200, string("grid 6\n") + REST),
              5 * 100 * 1000 / mhz);
}

TEST(LaunchTiming, TheGpuStartsBlocksAtItsRate) {
  for (const char *cycles : {"1.25", "3"})
    EXPECT_EQ(slope(string("sm.count=32 launch.dispatch_cycles=") + cycles, "grid n", 1024),
              std::stod(cycles));
}

TEST(LaunchTiming, OnlyAccessesWaitForTheColdStart) {
  for (int mhz : {1000, 2000}) {
    auto added = [&](const string &body) {
      return added_cycles(set("clock.sm_mhz", mhz), "launch.first_access_ns", 200, 500,
                          body + REST);
    };
    EXPECT_EQ(added("store a[0]\nstore a[128]\n"), 300 * mhz / 1000);
    EXPECT_EQ(added(""), 0);
  }
}

TEST(LaunchTiming, TheScarcestResourceSetsTheWavesOfBlocks) {
  for (int blocks : {2, 3, 8}) {
    EXPECT_EQ(waves(set("sm.blocks", blocks), "block 64"), 24 / blocks);
    EXPECT_EQ(waves(set("sm.count", blocks) + "sm.blocks=1", "block 64"), 24 / blocks);
    EXPECT_EQ(waves(set("sm.warps", 2 * blocks + 1), "block 64"), 24 / blocks);
    // 33 registers for each of 32 lanes take five units of 256.
    EXPECT_EQ(waves(set("sm.registers", 5 * 256 * (blocks + 1) - 1), "registers 33"), 24 / blocks);
    EXPECT_EQ(waves(set("sm.shared_kib", 4 * blocks), "shared s u8[4096]"), 24 / blocks);
    EXPECT_EQ(waves("sm.shared_kib=24" + set("sm.shared_reserved_bytes", 24 * 1024 / blocks - 1024),
                    "shared s u8[1024]"),
              24 / blocks);
  }
}

TEST(SmTiming, AChainOfInstructionsTakesTheirUnitsLatency) {
  for (auto [key, unit] : {std::pair<string, string>{"sm.alu_cycles", "int"},
                           {"sm.alu_cycles", "fp32"},
                           {"sm.multiply_cycles", "imad"},
                           {"sm.half_cycles", "fp16"},
                           {"sm.slow_cycles", "sfu"},
                           {"sm.special_cycles", "shfl"},
                           {"sm.double_cycles", "fp64"}})
    for (int latency : {17, 90})
      EXPECT_EQ(slope(set(key, latency), "compute " + unit + "() times n", 16), latency) << key;
}

TEST(SmTiming, SharedMemoryTakesItsLatencyAndACycleForEachConflict) {
  for (int latency : {9, 40})
    for (int stride : {1, 4}) // words between two lanes, and so lanes on a bank
      EXPECT_EQ(slope(set("sm.shared_cycles", latency),
                      "shared s f32[128]\nload x = s[0]\n" +
                          repeated("load x = s[lane * " + to_string(stride) + "] after x"),
                      16),
                latency + stride - 1);
}

TEST(SmTiming, ATripOfALoopIsAnAddAComparisonAndATakenBranch) {
  const int add = 4;
  for (int compare : {5, 30})
    for (int branch : {3, 21})
      EXPECT_EQ(slope(set("sm.compare_cycles", compare) + set("sm.branch_cycles", branch),
                      "for i in 0..n\ngap 0\nend", 16),
                add + compare + branch);
}

TEST(SmTiming, BarriersAndFencesTakeTheirLeastCost) {
  for (auto [key, statement] : {std::pair{"sm.barrier_cycles", "barrier"},
                                {"sm.block_fence_cycles", "fence block"},
                                {"sm.gpu_fence_cycles", "fence gpu"},
                                {"sm.system_fence_cycles", "fence system"}})
    for (int cost : {100, 730})
      EXPECT_EQ(slope(set(key, cost), repeated(statement), 16), cost) << key;
}

TEST(SmTiming, EachSchedulerIssuesOneInstructionACycle) {
  for (int schedulers : {1, 2, 4})
    EXPECT_THAT(slope(set("sm.schedulers", schedulers), "block 1024\ncompute fp32() times n", 1024),
                about(32.0 / schedulers));
}

TEST(SmTiming, ASchedulerIssuesOnlyInItsShareOfTheCycles) {
  for (int percent : {50, 75, 92})
    EXPECT_THAT(slope(set("sm.issue_percent", percent),
                      "block 1024\ncompute fp32() times n independent", 1024),
                about(8 * 100.0 / percent));
}

TEST(SmTiming, WarpsTakeTurnsAtTheDoubleAndLoadStoreUnits) {
  for (int cycles : {8, 20}) {
    EXPECT_THAT(slope(set("sm.double_issue_cycles", cycles), "block 1024\ncompute fp64() times n"),
                about(32 * cycles));
    for (const char *access : {"store a[0]", "store s[0]"})
      EXPECT_THAT(slope(set("sm.lsu_issue_cycles", cycles),
                        "block 128\nshared s u8[4]\n" + repeated(access)),
                  about(4 * cycles))
          << access;
  }
}

// Two warps store to a line each, and a buffer of one entry merges only neighbours in time.
TEST(SmTiming, TheLoadStoreUnitTakesWarpsInTurnUnlessAccessesAreBackToBack) {
  auto merged = [](const string &between) {
    return run("sm.lsu_issue_cycles=20 merge.entries=1",
               "block 64\nlet at = 128 * warp\n" + repeated("store a[at + i]\n" + between), 8)
        .counters.merge.merged;
  };
  EXPECT_EQ(merged(""), 2U * 7);
  EXPECT_EQ(merged("gap 4"), 0U);
}

TEST(SmTiming, OneWarpsAccessesAreSpacedButOtherWarpsFitBetween) {
  for (int cycles : {5, 24}) {
    string settings = set("sm.memory_issue_cycles", cycles);
    EXPECT_EQ(slope(settings, repeated("store a[0]")), cycles);
    EXPECT_THAT(slope(settings, "block 128\n" + repeated("store a[0]")), about(cycles));
  }
}
