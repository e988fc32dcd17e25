// The widths of an SM's pipes, its banks and its caches of constants.
#include "tests/models/oracle.hpp"

using namespace oracle;

namespace {

// The cycles for which each of these accesses holds the SM, when 32 warps make them.
double cycles_each(const string &settings, const string &access) {
  return slope(settings, "block 1024\nshared s u8[8192]\nunroll i in 0..n\n" + access + "\nend",
               32) /
         32;
}

string strided(const string &array, int words) {
  return "load " + array + "[lane * " + to_string(4 * words) + "] width 4";
}

} // namespace

TEST(Pipes, EachTakesAWarpInItsIssueTime) {
  for (auto [key, unit] : {std::pair<string, string>{"sm.integer_issue_cycles", "int"},
                           {"sm.float_issue_cycles", "fp32"},
                           {"sm.half_issue_cycles", "fp16"},
                           {"sm.half_issue_cycles", "bf16"},
                           {"sm.slow_issue_cycles", "sfu"},
                           {"sm.tensor_issue_cycles", "mma"}})
    for (int cycles : {1, 3, 8})
      EXPECT_THAT(
          slope(set(key, cycles), "block 1024\ncompute " + unit + "() times n independent", 512),
          about(8 * cycles))
          << unit;
}

TEST(Pipes, ImadSharesAnFp32PipeOfItsOwnWidth) {
  const string both = "block 1024\nunroll i in 0..n\ncompute fp32()\ncompute imad()\nend";
  EXPECT_THAT(slope("sm.integer_issue_cycles=4 sm.float_issue_cycles=4", both), about(8 * 8));
  EXPECT_THAT(slope("sm.integer_issue_cycles=4 sm.float_issue_cycles=2", both), about(8 * 4));
}

TEST(Pipes, TheDoubleUnitIsBusyAtAnyIssueTime) {
  for (int cycles : {2, 3, 5, 6})
    EXPECT_THAT(slope(set("sm.double_issue_cycles", cycles), "block 1024\ncompute fp64() times n"),
                about(32 * cycles));
}

TEST(Pipes, ATensorResultFollowsItsTimeInThePipe) {
  for (int latency : {5, 40})
    EXPECT_EQ(slope(set("sm.tensor_cycles", latency) + "sm.tensor_issue_cycles=8",
                    "compute mma() times n", 16),
              8 + latency);
}

TEST(Wavefronts, LanesOnOneBankTakeAPassEachInL1AsInSharedMemory) {
  for (int each : {1, 2})
    for (int stride : {1, 4, 32})
      for (const char *array : {"a", "s"})
        EXPECT_THAT(cycles_each(set("sm.wavefront_cycles", each), strided(array, stride)),
                    about(each * stride))
            << array;
  EXPECT_THAT(cycles_each("sm.wavefront_cycles=2", "load s[lane * 16] width 16"), about(8));
}

TEST(Wavefronts, EachBankOfTagsLooksUpALineACycle) {
  // These 32 lines follow each other, and each lane has a bank of data to itself.
  for (int banks : {1, 2, 4})
    EXPECT_THAT(cycles_each(set("l1.lookups_per_cycle", banks), strided("a", 33)),
                about(32.0 / banks));
}

TEST(Wavefronts, AreCountedWithTheirConflicts) {
  sl_sm_counters sm =
      run("", "shared s u8[8192]\n" + strided("s", 8) +
                  "\nstore s[lane * 16] width 16\nreduce s[0] width 4\n" + strided("a", 16))
          .counters.sm;
  EXPECT_THAT(sm.shared_wavefronts, testing::ElementsAre(8, 4, 32));
  EXPECT_THAT(sm.bank_conflicts, testing::ElementsAre(7, 0, 31));
  EXPECT_EQ(sm.data_wavefronts, 16U);
  EXPECT_EQ(sm.tag_wavefronts, 4U);
}

TEST(Wavefronts, EachFurtherLaneOfAnAtomicAddsToItsLatency) {
  auto latency = [](const string &settings, const string &array, int lanes) {
    return slope(settings,
                 "block " + to_string(lanes) +
                     "\nshared s u8[4]\ncompute x = int()\nunroll i in 0..n\natomic x = " + array +
                     "[0], x width 4\nend",
                 16);
  };
  for (int each : {1, 2})
    for (auto [key, array] : {std::pair{"sm.shared_atomic_cycles", "s"}, {"l2.atomic_cycles", "a"}})
      EXPECT_EQ(latency(set(key, each), array, 32) - latency(set(key, each), array, 1), 31 * each);
}

TEST(Constants, ComeFromTheFirstCacheThatHoldsThemAll) {
  auto latency = [](int bytes) {
    return slope("constant.near_bytes=512 constant.far_bytes=1536 constant.far_cycles=70 "
                 "constant.miss_cycles=150",
                 "constant c u8[4096]\ncompute x = int()\nunroll i in 0..n\nload x = c[64 * i % " +
                     to_string(bytes) + "] after x\nend",
                 64);
  };
  EXPECT_EQ(latency(512), 26);
  EXPECT_EQ(latency(1024), 70);
  EXPECT_EQ(latency(1536), 70);
  EXPECT_EQ(latency(2048), 150);
}

TEST(Constants, DifferentAddressesAreServedInTurn) {
  EXPECT_THAT(cycles_each("", "constant c u8[64]\nload c[lane % 8]"), about(8));
}

TEST(L1Capacity, ReservedBytesAreTakenOutOfTheWays) {
  auto hits = [](int reserved) {
    return run("l1.sets=1 l1.ways=8 l1.carve_out=no" + set("l1.reserved_bytes", reserved),
               "block 1\nunroll i in 0..12\nload a[i % 6 * 128]\ngap 3000\nend")
        .counters.l1.sectors[SL_GLOBAL_LOAD][SL_HIT];
  };
  EXPECT_EQ(hits(2 * 128), 6U);
  EXPECT_EQ(hits(3 * 128), 0U);
}
