// The time that L1 and L2 take: latency, data rate, queues, MSHRs and clocks.
#include "tests/models/oracle.hpp"

using namespace oracle;

TEST(CacheTiming, AHitTakesItsLevelsLatency) {
  for (int latency : {3, 20, 300}) {
    EXPECT_EQ(slope(set("l1.latency_cycles", latency), L1_CHASE, 8), latency);
    EXPECT_EQ(slope(set("l2.latency_cycles", latency), L2_CHASE, 8) -
                  slope("l2.latency_cycles=1", L2_CHASE, 8),
              latency - 1);
  }
}

TEST(CacheTiming, HitsFlowAtTheDataRateAndTakeAtLeastACycle) {
  for (auto [key, loads] :
       {std::pair{"l1.bytes_per_cycle", L1_LINE_LOADS}, {"l2.bytes_per_cycle", L2_LINE_LOADS}})
    for (int rate : {8, 32, 64, 128})
      for (int lanes : {8, 32})
        for (const char *accesses : {loads, LINE_STORES})
          EXPECT_THAT(slope(set(key, rate), "block " + to_string(lanes) + "\n" + accesses),
                      about(std::max(4.0 * lanes / rate, 1.0)))
              << key << " = " << rate;
}

// Each further place in front of a bottleneck lets the warp finish one service time sooner. A
// bottleneck in the cache has one of its queues in front of it, and one below it has both.
TEST(CacheTiming, QueuesIntoAndOutOfACacheAbsorbABurst) {
  const struct {
    const char *key, *bottleneck; // of 32 cycles a line
    int queues;
  } cases[] = {{"l1.queue_depth", "l1.bytes_per_cycle=4", 1},
               {"l1.queue_depth", "crossbar.request_bytes_per_cycle=4", 2},
               {"l2.queue_depth", "l2.bytes_per_cycle=4", 1},
               {"l2.queue_depth", "l2.write=through dram.timing.burst=8", 2}};
  for (const auto &each : cases)
    for (int depth : {14, 44})
      EXPECT_THAT(
          added_cycles(each.bottleneck, each.key, depth, 4, string(LINE_STORES) + REST, 500),
          about(each.queues * 32 * (depth - 4)))
          << each.bottleneck;
}

// Little's law: misses flow at the MSHRs over the latency of a fetch, which here is mostly DRAM's.
TEST(CacheTiming, MshrsBoundTheMissesInFlight) {
  string misses = "block 1\nunroll i in 0..n\nload a[128 * i]\nend";
  for (const char *key : {"l1.mshrs", "l2.mshrs"})
    for (int mshrs : {1, 4, 16})
      EXPECT_THAT(added_cycles(set(key, mshrs), "dram.latency_ns", 1000, 3000, misses, 64),
                  about(2000 * 64.0 / mshrs))
          << key;
}

// The request that finds the MSHR full blocks the cache, so the miss behind it starts a fetch
// later.
TEST(CacheTiming, AnMshrHoldsOnlySoManyRequests) {
  string body = "block 1\nunroll i in 0..n\nload a[0]\nend\nload a[128]";
  for (string level : {"l1", "l2"})
    for (int places : {2, 9}) {
      string settings =
          set(level + ".mshr_requests", places) + (level == "l2" ? "l1.kind=none" : "");
      EXPECT_EQ(added_cycles(settings, "dram.latency_ns", 500, 600, body, places), 100) << level;
      EXPECT_EQ(added_cycles(settings, "dram.latency_ns", 500, 600, body, places + 1), 200)
          << level;
    }
}

TEST(CacheTiming, OnlyAStoreThatAllocatesPaysForIt) {
  string body = "block 1\nunroll i in 0..n\nstore a[64 * i]\nfence\nend";
  for (int cost : {10, 75}) // eight stores take four lines
    EXPECT_EQ(added_cycles("", "l2.write_allocate_cycles", 0, cost, body, 8), 4 * cost);
}

TEST(CacheTiming, EachFurtherLaneOnAWordCostsAnAtomicsTime) {
  for (int cost : {0, 1, 5})
    EXPECT_THAT(
        slope(set("l2.atomic_cycles", cost),
              "block 8\nload a[0]\nfence block\nunroll i in 0..n\nreduce a[0] width 4\nend"),
        about(1 + 7 * cost));
}

TEST(CacheTiming, L2AndTheCrossbarRunOnTheirOwnClock) {
  for (int sm_mhz : {1000, 2000})
    for (int l2_mhz : {0, 250, 500}) {
      string clocks = set("clock.sm_mhz", sm_mhz) + set("clock.l2_mhz", l2_mhz);
      int ratio = l2_mhz ? sm_mhz / l2_mhz : 1;
      EXPECT_EQ(slope(clocks + "l2.latency_cycles=60", L2_CHASE, 8) -
                    slope(clocks + "l2.latency_cycles=10", L2_CHASE, 8),
                50 * ratio);
      EXPECT_THAT(slope(clocks + "crossbar.request_bytes_per_cycle=32", LINE_STORES),
                  about(4 * ratio));
      EXPECT_THAT(slope(clocks + "l2.bytes_per_cycle=32", LINE_STORES), about(4 * ratio));
      EXPECT_EQ(slope(clocks + "l1.latency_cycles=20", L1_CHASE, 8), 20);
    }
}

TEST(CacheTiming, OnlyManagedMemoryIsSnoopedAndReadMostlyOnlyForWrites) {
  auto cycles = [](int snoop, const string &place, const string &access) {
    return Model(SMALL_GPU + set("memory.snoop_cycles", snoop))
        .run(kernel_of("buffer m u8[32] " + place + "\nlaunch k\n" + access + " m[0]\nend\n"))
        .cycles;
  };
  for (int snoop : {8, 50})
    for (string place : {"", "managed", "read_mostly"})
      for (string access : {"load", "store"}) {
        bool snoops = place == "managed" || (place == "read_mostly" && access == "store");
        EXPECT_EQ(cycles(snoop, place, access), cycles(0, place, access) + (snoops ? snoop : 0));
      }
}
