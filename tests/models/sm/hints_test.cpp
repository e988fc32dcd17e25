// Cache hints, prefetches, discards and asynchronous copies, by their traffic.
#include "tests/models/oracle.hpp"
#include "tests/models/random_workload.hpp"

using namespace oracle;

namespace {

// One thread makes these accesses, each after the last is done.
sl_counters after(const string &settings, std::initializer_list<string> accesses) {
  string body = "block 1\n";
  for (const string &access : accesses)
    body += access + "\ngap 3000\n";
  return run(settings, body).counters;
}

uint64_t hits(const sl_cache_counters &cache) {
  return cache.sectors[SL_GLOBAL_LOAD][SL_HIT];
}

constexpr const char *TWO_LINES = "l1.sets=1 l1.ways=2 l1.carve_out=no";

} // namespace

TEST(Hints, NoAllocateTakesNoLineButHitsOneThatIsThere) {
  EXPECT_EQ(hits(after("", {"load a[0] no_allocate", "load a[0]"}).l1), 0U);
  EXPECT_EQ(hits(after("", {"load a[0]", "load a[0] no_allocate"}).l1), 1U);
  EXPECT_EQ(after("", {"store a[0] no_allocate"}).l1.allocations, 0U);
  EXPECT_EQ(after("", {"store a[0] no_allocate"}).l2.allocations, 1U);
}

TEST(Hints, PrioritiesOverrideTheOrderOfUse) {
  auto first_survives = [](const string &first, const string &second) {
    return hits(after(TWO_LINES,
                      {"load a[0]" + first, "load a[128]" + second, "load a[256]", "load a[0]"})
                    .l1) == 1;
  };
  EXPECT_FALSE(first_survives("", ""));
  EXPECT_TRUE(first_survives("", " evict_first"));
  EXPECT_TRUE(first_survives("", " last_use"));
  EXPECT_TRUE(first_survives(" evict_last", ""));
  EXPECT_FALSE(first_survives(" evict_last", " evict_last"));
}

TEST(Hints, AMissBringsItsFetchIntoL2Only) {
  for (uint64_t bytes : {64, 128, 256})
    for (string path : {"", " bypass", " no_allocate"}) {
      sl_counters counters = after("", {"load a[160] fetch " + to_string(bytes) + path});
      EXPECT_EQ(counters.dram.reads, bytes / 32) << path;
      EXPECT_EQ(sl_lookups(&counters.l2, SL_GLOBAL_LOAD), 1U) << path;
    }
  EXPECT_EQ(after("", {"load a[0]", "load a[0] fetch 256"}).dram.reads,
            1U); // a hit fetches nothing
}

TEST(Hints, APrefetchFillsItsLevel) {
  EXPECT_EQ(hits(after("", {"prefetch a[0]", "load a[0]"}).l1), 1U);
  sl_counters l2_only = after("", {"prefetch a[0] bypass", "load a[0]"});
  EXPECT_EQ(hits(l2_only.l1), 0U);
  EXPECT_EQ(hits(l2_only.l2), 1U);
}

TEST(Hints, ADiscardedLineIsNotWrittenBack) {
  const string one_line = "l2.sets=1 l2.ways=1";
  EXPECT_EQ(after(one_line, {"store a[0]", "store a[128]"}).dram.writes, 1U);
  EXPECT_EQ(after(one_line, {"store a[0]", "discard a[64]", "store a[128]"}).dram.writes, 0U);
}

// Of the two lines, one has its home in the SM's half and the other a copy there.
TEST(Hints, ADiscardDropsTheNearHalfsCopyToo) {
  for (string line : {"a[0]", "a[128]"}) {
    string load = "load " + line + " bypass";
    EXPECT_EQ(after("l2.slices=2 l2.halves=yes", {load, load}).dram.reads, 1U);
    EXPECT_EQ(after("l2.slices=2 l2.halves=yes", {load, "discard " + line, load}).dram.reads, 2U);
  }
}

TEST(Hints, CopiesOverlapUntilTheirWait) {
  auto round_trips = [](const string &wait) {
    return added_cycles(
        "", "l2.latency_cycles", 1000, 2000,
        "block 1\nshared s u8[16]\nunroll i in 0..12\nasync s[0] = a[128 * i] width 16\ncommit\n" +
            wait + "\nend");
  };
  EXPECT_NEAR(round_trips("wait 0"), 12000, 100);
  EXPECT_NEAR(round_trips("wait 2"), 4000, 100);
  EXPECT_NEAR(round_trips(""), 1000, 100);
}

TEST(Hints, LoseNoByteAndNeverHangOnRandomGpus) {
  uint64_t bulk = 0, prefetched = 0;
  for (uint64_t seed = 1; seed <= 120; seed++)
    for (bool fast : {false, true}) {
      string settings = random_settings(seed);
      Model model(settings,
                  {.fast = fast, .warm_caches = seed % 2 == 0, .check_data = seed % 5 != 0});
      ASSERT_STREQ(model.attempt(RandomWorkload::make(seed, 6, false, true)).error.message, "")
          << "seed " << seed << (fast ? ", fast: " : ": ") << settings;
      for (const sl_kernel_result &kernel : model.kernels) {
        const sl_counters &c = kernel.counters;
        for (int type = 0; type < SL_ACCESS_TYPES; type++)
          EXPECT_EQ(sl_lookups(&c.l1, sl_access_type(type)) + c.l1.passed[type],
                    c.sm.requested[type]);
        bulk += c.sm.bulk_sectors;
        prefetched += c.sm.requested[SL_PREFETCH];
      }
    }
  EXPECT_GT(std::min(bulk, prefetched), 1000U);
}
