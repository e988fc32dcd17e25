// The merge stage behind each L1 and the write combiner behind each slice, inside a whole GPU.
#include "tests/models/oracle.hpp"

using namespace oracle;

namespace {

// Without caches, DRAM's log shows each write that leaves the buffer.
Result stores(const string &settings, const string &body, int n = 1) {
  return run(NO_CACHES + settings, "block 1\n" + body, n);
}

int writes(const string &settings, const string &body, int n = 1) {
  return int(stores(settings, body, n).counters.dram.writes);
}

constexpr const char *ONE_WORD = "unroll i in 0..n\nstore a[0]\nend\n",
                     *ONE_WORD_EVERY_20_CYCLES = "unroll i in 0..n\nstore a[0]\ngap 19\nend\n",
                     *TWO_LAPS_OF_LINES = "unroll i in 0..2 * n\nstore a[i % n * 128]\nend\n";

// When a lone store reaches DRAM, in a kernel that goes on for long.
int write_clock(const string &settings) {
  return stores(settings, string("store a[0]\n") + REST).clock(SL_WRITE);
}

} // namespace

TEST(MergeStage, MergesAsManyLinesAsItHasEntries) {
  EXPECT_EQ(writes("merge.entries=0", TWO_LAPS_OF_LINES, 1), 2);
  for (int entries : {1, 4, 13}) {
    EXPECT_EQ(writes(set("merge.entries", entries), TWO_LAPS_OF_LINES, entries), entries);
    EXPECT_EQ(writes(set("merge.entries", entries), TWO_LAPS_OF_LINES, entries + 1),
              2 * (entries + 1));
  }
}

TEST(MergeStage, ALineLeavesAsOneWriteForEachEntrysBytes) {
  for (int bytes : {32, 64, 128}) {
    sl_counters counters = stores("merge.entries=4" + set("merge.entry_bytes", bytes),
                                  "unroll i in 0..32\nstore a[4 * i] width 4\nend")
                               .counters;
    EXPECT_EQ(counters.arbiter.grants, 128U / bytes);
    EXPECT_EQ(counters.dram.writes, 4U);
  }
}

TEST(MergeStage, AnEntryClosesAtItsStoreLimit) {
  for (int limit : {1, 4, 7, 0})
    for (int more : {0, 1})
      EXPECT_EQ(writes("merge.entries=4" + set("merge.max_stores", limit), ONE_WORD,
                       3 * (limit ? limit : 255) + more),
                3 + more);
}

TEST(MergeStage, AnEntryClosesAtItsAgeWhateverJoinsIt) {
  for (int age : {50, 110, 230}) {
    string settings = "merge.entries=4" + set("merge.max_age_cycles", age);
    EXPECT_EQ(write_clock(settings) - write_clock("merge.entries=4 merge.max_age_cycles=1"),
              age - 1);
    EXPECT_EQ(writes(settings, ONE_WORD_EVERY_20_CYCLES, 60), 60 / (age / 20 + 1));
  }
  EXPECT_GT(write_clock("merge.entries=4"), REST_CYCLES) << "with no timer, the kernel's end";
}

TEST(MergeStage, AnEntryClosesAfterAPauseInTheStores) {
  for (int pause : {15, 25, 300}) {
    string settings = "merge.entries=4" + set("merge.pause_cycles", pause);
    EXPECT_EQ(write_clock(settings) - write_clock("merge.entries=4 merge.pause_cycles=1"),
              pause - 1);
    EXPECT_EQ(writes(settings, ONE_WORD_EVERY_20_CYCLES, 60), pause < 20 ? 60 : 1);
  }
}

TEST(MergeStage, ATakenBranchSplitsStoresIfAskedTo) {
  string loop = "for i in 0..n\nstore a[0]\nstore a[1]\nend";
  EXPECT_EQ(writes("merge.entries=4 merge.split_on_branch=no", loop, 9), 1);
  EXPECT_EQ(writes("merge.entries=4 merge.split_on_branch=yes", loop, 9), 9);
  EXPECT_EQ(writes("merge.entries=4 merge.split_on_branch=yes", ONE_WORD, 9), 1);
}

// A line's second store pushes another entry out, so its first is among the last `lines - 3`
// writes.
TEST(MergeStage, AStoreThatJustFailsToMergeFindsItsLineBusy) {
  auto busy = [](int writes, int lines) {
    return int(run("merge.entries=4" + set("merge.busy_writes", writes),
                   string("block 1\n") + TWO_LAPS_OF_LINES, lines)
                   .counters.merge.busy_hits[SL_SPACE_GLOBAL]);
  };
  EXPECT_EQ(busy(0, 5), 0);
  for (int writes : {2, 5, 16}) {
    EXPECT_EQ(busy(writes, 4), 0) << "they merge";
    EXPECT_EQ(busy(writes, 3 + writes), 3 + writes);
    EXPECT_EQ(busy(writes, 4 + writes), 0);
  }
  EXPECT_EQ(run("merge.entries=4 merge.busy_writes=4 merge.pause_cycles=5",
                string("block 1\n") + ONE_WORD_EVERY_20_CYCLES, 9)
                .counters.merge.busy_hits[SL_SPACE_GLOBAL],
            0U)
      << "the buffer has run empty";
}

TEST(MergeStage, WritesLeaveInTheOrderOfTheirFirstStores) {
  Result result = stores("merge.entries=4 arbiter.busy_cycles=100",
                         "store a[3 * 2048]\nstore a[2048]\nstore a[2 * 2048]\nstore a[3 * 2048]");
  EXPECT_THAT(result.each(SL_WRITE, &Command::bank), testing::ElementsAre(3, 1, 2));
}

TEST(MergeStage, ALoadPushesOutItsLineAndOlderOnesButPassesTheRest) {
  auto order = [](int line) {
    return stores("merge.entries=4 arbiter.busy_cycles=100",
                  "store a[0]\nstore a[128]\nstore a[256]\nload a[" + to_string(128 * line) +
                      "]\n" + REST)
        .columns();
  };
  EXPECT_EQ(order(0), "WRWW");
  EXPECT_EQ(order(1), "WWRW");
  EXPECT_EQ(order(2), "WWWR");
  EXPECT_EQ(order(3), "RWWW");
}

TEST(MergeStage, AFenceForTheGpuEmptiesItAndWaitsForTheAcknowledgements) {
  for (string scope : {"block", "gpu", "system"}) {
    string settings = "merge.entries=4 sm.system_fence_cycles=1";
    string body = "unroll i in 0..n\nstore a[0]\nstore a[128]\nfence " + scope + "\nend";
    int round_trips = scope == "block" ? 1 : 5; // the kernel's end waits too
    EXPECT_EQ(writes(settings, body, 5), 2 * round_trips);
    EXPECT_EQ(added_cycles(settings, "l2.latency_cycles", 200, 300, body, 5), 100 * round_trips);
  }
}

TEST(MergeStage, AFenceWaitsForTheLastOfAllEarlierWrites) {
  for (int entries : {0, 8})
    EXPECT_EQ(added_cycles(set("merge.entries", entries), "arbiter.busy_cycles", 10, 60,
                           string("unroll i in 0..6\nstore a[128 * i]\nend\nfence\n") + REST),
              5 * 50);
}

TEST(MergeStage, PassesOnBackPressureAndAcknowledgesEveryStore) {
  for (int each : {1, 2, 8}) { // stores to one line
    string settings = "merge.entries=4 arbiter.busy_cycles=31";
    string body = "unroll i in 0..n\nstore a[i / " + to_string(each) + " % 64 * 128]\nend";
    EXPECT_THAT(slope(settings, body, 1024), about(32.0 / each));
    sl_merge_counters merge = run(settings, body, 1024).counters.merge;
    EXPECT_EQ(merge.acknowledged, 1024U);
    EXPECT_EQ(merge.merged, 1024U - 1024 / each);
  }
}

TEST(WriteCombiner, CombinesAsManyLinesAsItHasEntries) {
  EXPECT_EQ(writes("combine.entries=0", TWO_LAPS_OF_LINES, 1), 2);
  for (int entries : {1, 6}) {
    string settings = "combine.max_age_cycles=500" + set("combine.entries", entries);
    EXPECT_EQ(writes(settings, TWO_LAPS_OF_LINES, entries), entries);
    EXPECT_EQ(writes(settings, TWO_LAPS_OF_LINES, entries + 1), 2 * (entries + 1));
  }
}

TEST(WriteCombiner, AnEntryClosesAtItsWriteLimitOrItsAge) {
  for (int limit : {2, 5, 0})
    EXPECT_EQ(
        writes("combine.entries=4 combine.max_age_cycles=2000" + set("combine.max_stores", limit),
               ONE_WORD, 510),
        510 / (limit ? limit : 255));
  for (int age : {50, 110}) {
    string settings = "combine.entries=4" + set("combine.max_age_cycles", age);
    EXPECT_EQ(write_clock(settings) - write_clock("combine.entries=4 combine.max_age_cycles=1"),
              age - 1);
    EXPECT_EQ(writes(settings, ONE_WORD_EVERY_20_CYCLES, 60), 60 / (age / 20 + 1));
  }
}
