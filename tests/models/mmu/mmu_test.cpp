// Translation: the reach and the cost of both TLBs, and where pages lie.
#include "tests/models/oracle.hpp"

using namespace oracle;

namespace {

// Three laps over `n` places that are `stride` bytes apart, one load at a time.
string laps(int stride) {
  return "block 1\nunroll i in 0..3 * n\nload a[i % n * " + to_string(stride) +
         "] bypass\nfence block\nend";
}

// How often the kernel pays the cost that this key sets.
double payments(const string &settings, const char *key, const string &body, int n) {
  return added_cycles(settings, key, 11, 211, body, n) / 200;
}

} // namespace

TEST(Mmu, AMissCostsItsCyclesOncePerPageUntilTheEntriesRunOut) {
  EXPECT_EQ(payments("tlb.entries=0", "tlb.miss_cycles", laps(1 << 21), 4), 0);
  for (int entries : {2, 16}) {
    string settings = set("tlb.entries", entries);
    EXPECT_EQ(payments(settings, "tlb.miss_cycles", laps(1 << 21), entries), entries);
    EXPECT_EQ(payments(settings, "tlb.miss_cycles", laps(1 << 21), entries + 1), 3 * (entries + 1));
  }
}

TEST(Mmu, AWalkCostsItsCyclesOncePerSharedEntryUntilTheyRunOut) {
  EXPECT_EQ(payments("tlb.entries=1 tlb.shared_entries=0", "tlb.walk_cycles", laps(1 << 25), 4), 0);
  for (int entries : {2, 16}) {
    string settings = "tlb.entries=1" + set("tlb.shared_entries", entries);
    EXPECT_EQ(payments(settings, "tlb.walk_cycles", laps(1 << 25), entries), entries);
    EXPECT_EQ(payments(settings, "tlb.walk_cycles", laps(1 << 25), entries + 1), 3 * (entries + 1));
  }
}

TEST(Mmu, AnEntryCoversItsPage) {
  for (int page : {4096, 16384, 65536}) {
    int pages = 32 * 4096 / page;
    EXPECT_EQ(payments("tlb.entries=64" + set("memory.page_bytes", page), "tlb.miss_cycles",
                       laps(4096), 32),
              pages);
    EXPECT_EQ(payments("tlb.entries=1 memory.page_bytes=4096 tlb.shared_entries=64" +
                           set("tlb.shared_page_bytes", page),
                       "tlb.walk_cycles", laps(4096), 32),
              pages);
  }
}

TEST(Mmu, ReplacesThePageLeastRecentlyUsed) {
  string body = "block 1\nunroll i in 1..9\nload a[0] bypass\nload a[i << 21] bypass\nend";
  EXPECT_EQ(run("tlb.entries=2", body).counters.mmu.misses, 1U + 8);
}

TEST(Mmu, EachSmHasItsOwnTlbAndAllShareTheSecondLevel) {
  sl_counters counters =
      run("sm.count=3 tlb.entries=8 tlb.shared_entries=8", "grid 3\n" + laps(1 << 25), 5).counters;
  EXPECT_EQ(counters.mmu.misses, 3U * 5);
  EXPECT_EQ(counters.mmu.walks, 5U);
}

TEST(Mmu, TheSmsPortWaitsForAMiss) {
  for (int cost : {20, 70}) // each miss, and then a cycle to send its store
    EXPECT_THAT(slope("tlb.entries=1" + set("tlb.miss_cycles", cost),
                      "unroll i in 0..n\nstore a[i % 2 << 21]\nend"),
                about(cost + 1));
}

TEST(Mmu, RandomPlacementMovesWholePagesByItsSeed) {
  auto rows = [](const string &settings) { // the first two rows of each of eight pages
    return run(NO_CACHES + settings,
               "block 1\nunroll i in 0..16\nload a[(i / 2 << 21) + i % 2 * 2048]\nfence block\nend")
        .each(SL_READ, &Command::row);
  };
  std::vector<int> linear = rows("memory.placement=linear");
  std::vector<int> random = rows("memory.placement=random");
  for (int i = 0; i < 16; i++) {
    EXPECT_EQ(linear.at(i), i / 2 * 1024 + i % 2);
    EXPECT_EQ(random.at(i) % 1024, i % 2);
    EXPECT_EQ(random.at(i) / 1024, random.at(i ^ 1) / 1024);
  }
  EXPECT_NE(random, linear);
  EXPECT_NE(random, rows("memory.placement=random memory.seed=2"));
  EXPECT_EQ(linear, rows("memory.placement=linear memory.seed=2"));
}
