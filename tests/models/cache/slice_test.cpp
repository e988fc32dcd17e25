// Data rates that do not divide a line, slices that differ, and the time of a flush.
#include "tests/models/oracle.hpp"

using namespace oracle;

TEST(DataRate, NeedNotDivideALine) {
  for (int rate : {48, 96}) {
    for (const char *key :
         {"l1.bytes_per_cycle", "crossbar.request_bytes_per_cycle", "l2.bytes_per_cycle"})
      EXPECT_THAT(slope(set(key, rate), LINE_STORES), about(128.0 / rate)) << key;
    for (const char *key : {"crossbar.response_bytes_per_cycle", "l2.bytes_per_cycle"})
      EXPECT_THAT(slope(set(key, rate), L2_LINE_LOADS), about(128.0 / rate)) << key;
  }
}

TEST(DataRate, StoresMayHaveALowerOneThanLoads) {
  for (int rate : {26, 40, 128}) {
    string settings = "l2.bytes_per_cycle=64" + set("l2.store_bytes_per_cycle", rate);
    EXPECT_THAT(slope(settings, LINE_STORES), about(128.0 / std::min(rate, 64)));
    EXPECT_THAT(slope(settings, L2_LINE_LOADS), about(2));
  }
}

TEST(DataRate, AStoreToPartOfASectorHoldsItsSliceLonger) {
  for (int cycles : {2, 5}) {
    string settings = "l2.store_bytes_per_cycle=32" + set("l2.partial_store_cycles", cycles);
    EXPECT_THAT(slope(settings, "unroll i in 0..n\nstore a[4 * lane]\nend\n"), about(4 + cycles));
    EXPECT_THAT(slope(settings, LINE_STORES), about(4));
    EXPECT_THAT(slope(settings, L2_LINE_LOADS), about(1));
  }
}

TEST(UpperSlices, AreSlower) {
  for (int slice = 0; slice < 4; slice++)
    EXPECT_EQ(added_cycles("l2.slices=4", "l2.upper_extra_cycles", 0, 7,
                           "block 1\nload x = a[" + to_string(128 * slice) + "]\ncompute int(x)\n" +
                               REST),
              slice < 2 ? 0 : 7);
}

TEST(UpperSlices, HoldFewerWays) {
  for (int slice : {0, 1})
    for (int lines : {5, 6, 8, 9}) {
      Result result = run("l2.slices=2 l2.sets=2 l2.ways=8 l2.upper_missing_ways=3",
                          "block 1\nunroll i in 0..2 * n\nload a[i % n * 512 + " +
                              to_string(128 * slice) + "] bypass\nfence block\nend",
                          lines);
      EXPECT_EQ(int(result.counters.dram.reads), lines <= (slice ? 5 : 8) ? lines : 2 * lines);
    }
}

TEST(L2Flush, HoldsUpOnlyTheNextLaunch) {
  auto cycles = [](int flush_cycles, const string &after) {
    return Model(SMALL_GPU + set("l2.flush_cycles", flush_cycles) + "clock.l2_mhz=500")
        .run(kernel_of("flush\n" + after + "launch k\ncompute int()\nend\n"))
        .cycles;
  };
  EXPECT_EQ(cycles(1024, "") - cycles(0, ""), 2048U);
  string between = "launch first\ncompute int()\nend\n";
  EXPECT_EQ(cycles(1024, between), cycles(0, between));
}
