// The DRAM channel's scheduler, row policy, timing rules and refresh, read from its command log.
#include "tests/models/oracle.hpp"

#include <climits>
#include <set>

using namespace oracle;
using testing::ElementsAre;

namespace {

// One access to a sector of a bank's row, in the small GPU's 16 banks of 2 KiB rows.
string access(const char *verb, int bank, int row) {
  return verb + (" a[" + to_string((row * 16 + bank) * 2048)) + "]\n";
}

string load(int bank, int row = 0) {
  return access("load", bank, row);
}

string store(int bank, int row = 0) {
  return access("store", bank, row);
}

string times(int count, const string &statement) {
  return "unroll i in 0.." + to_string(count) + "\n" + statement + "end\n";
}

Result dram(const string &settings, const string &accesses) {
  return run(NO_CACHES + settings, "block 1\n" + accesses);
}

// Activation is so slow that all requests have arrived before the first column command.
constexpr const char *SLOW_START = " dram.timing.rcd_read=500 dram.timing.rcd_write=500 ";

// The row of each column command, as a digit.
string rows(const Result &result, sl_dram_command kind = SL_READ) {
  string digits;
  for (int row : result.each(kind, &Command::row))
    digits += to_string(row / 16);
  return digits;
}

// Whole lines, in turn from each of four banks in different groups, with every row left open.
constexpr const char *STREAM =
    "unroll i in 0..n\nload a[i % 4 * 2048 + i / 4 % 16 * 128 + 4 * lane] width 4\nend";

} // namespace

TEST(DramScheduler, ServesRowHitsFirstAndOtherwiseTheOldest) {
  EXPECT_EQ(rows(dram(SLOW_START, times(3, load(0, 2) + load(0, 0) + load(0, 1)))), "222000111");
  EXPECT_EQ(rows(dram(SLOW_START, times(3, store(0, 2) + store(0, 0) + store(0, 1))), SL_WRITE),
            "222000111");
  Result banks = dram("dram.timing.rrd_short=50", load(5) + load(7) + load(2) + load(4));
  EXPECT_THAT(banks.each(SL_ACTIVATE, &Command::bank), ElementsAre(5, 7, 2, 4));
  EXPECT_THAT(banks.each(SL_READ, &Command::bank), ElementsAre(5, 7, 2, 4));
}

TEST(DramScheduler, ARowConflictDoesNotHoldUpOtherBanks) {
  EXPECT_THAT(dram("", load(0, 0) + load(0, 1) + load(1)).each(SL_READ, &Command::bank),
              ElementsAre(0, 1, 0));
}

TEST(DramScheduler, RowHitsOvertakeTheOldestRequestOnlyUpToTheLimit) {
  for (int limit : {0, 1, 5, 19, 1000}) {
    string settings = SLOW_START + set("dram.row_hit_limit", limit);
    int overtaking = std::min(limit, 20);
    string expected = string(1 + overtaking, '0') + "1" + string(20 - overtaking, '0');
    EXPECT_EQ(rows(dram(settings, load(0, 0) + load(0, 1) + times(20, load(0, 0)))), expected);
    EXPECT_EQ(rows(dram(settings, store(0, 0) + store(0, 1) + times(20, store(0, 0))), SL_WRITE),
              expected);
  }
}

TEST(DramScheduler, FirstComeFirstServedKeepsTheOrderOfArrival) {
  string accesses = load(0, 0) + load(0, 1) + store(0, 0) + load(0, 0);
  EXPECT_EQ(rows(dram(SLOW_START + string("dram.scheduler=fcfs"), accesses)), "010");
  EXPECT_EQ(dram(SLOW_START + string("dram.scheduler=fcfs"), accesses).columns(), "RRWR");
  EXPECT_EQ(rows(dram(SLOW_START + string("dram.scheduler=fr-fcfs"), accesses)), "001");
}

TEST(DramScheduler, TheRowHitLimitStartsAgainForEachOldestRequest) {
  string accesses = load(0, 0) + load(0, 1) + load(0, 2) + times(3, load(0, 0) + load(0, 1));
  EXPECT_EQ(rows(dram(SLOW_START + set("dram.row_hit_limit", 2), accesses)), "000111201");
}

TEST(DramScheduler, SeesOnlyTheRowHitsThatFitItsQueue) {
  for (int depth : {4, 12})
    for (int misses : {depth - 1, depth}) {
      string settings = SLOW_START + set("dram.queue_depth", depth) + "dram.timing.rtp=50";
      string ones(misses, '1'), expected = misses < depth ? "00" + ones : "0" + ones + "0";
      EXPECT_EQ(rows(dram(settings, load(0) + times(misses, load(0, 1)) + load(0))), expected);
      EXPECT_EQ(rows(dram(settings, store(0) + times(misses, store(0, 1)) + store(0)), SL_WRITE),
                expected);
    }
}

TEST(DramScheduler, WritesDrainFromTheHighWatermarkToTheLow) {
  for (int high : {10, 16}) // of 20 places, each 5%
    for (int low : {0, 2, 7}) {
      string settings = SLOW_START + set("dram.queue_depth", 20) +
                        set("dram.write_high_percent", 5 * high) +
                        set("dram.write_low_percent", 5 * low);
      SCOPED_TRACE(settings);
      EXPECT_EQ(dram(settings, times(3, load(0)) + times(high - 1, store(1))).columns(),
                "RRR" + string(high - 1, 'W'));
      EXPECT_EQ(dram(settings, times(3, load(0)) + times(high, store(1))).columns(),
                string(high - low, 'W') + "RRR" + string(low, 'W'));
    }
}

TEST(DramChannel, WithoutMaskedWritesEachPartlyWrittenSectorIsAlsoRead) {
  for (int lanes : {1, 8, 20, 32}) // eight lanes cover a sector
    for (string setting :
         {"dram.masked_writes=yes", "dram.masked_writes=no", "dram.ecc=side-band"}) {
      bool masked = setting.ends_with("yes");
      Result result =
          run(NO_CACHES + setting, "block " + to_string(lanes) + "\n" + LINE_STORES, 10);
      size_t reads = !masked && lanes % 8 ? 10 : 0, writes = 10 * size_t((lanes + 7) / 8);
      EXPECT_EQ(result.each(SL_READ, &Command::clock).size(), reads) << lanes;
      EXPECT_EQ(result.each(SL_WRITE, &Command::clock).size(), writes) << lanes;
      EXPECT_EQ(result.counters.dram.reads, reads);
      EXPECT_EQ(result.counters.dram.writes, writes);
    }
}

TEST(DramChannel, AnOpenRowSavesTheActivateAndCostsAnotherRowThePrecharge) {
  auto second_load = [](const char *policy, int row) {
    return dram(string("dram.timing.rcd_read=30 dram.timing.rp=45 dram.row_policy=") + policy,
                load(0) + "fence block\n" + load(0, row))
        .cycles;
  };
  int hit = second_load("open", 0);
  EXPECT_EQ(second_load("closed", 0), hit + 30);
  EXPECT_EQ(second_load("closed", 1), hit + 30);
  EXPECT_EQ(second_load("open", 1), hit + 45 + 30);
}

TEST(DramChannel, AClosedRowPolicyFirstServesWhatWaitsForTheRow) {
  Result result = dram(SLOW_START + string("dram.row_policy=closed"), times(5, load(0)));
  EXPECT_EQ(result.counters.dram.activates, 1U);
  EXPECT_EQ(result.clock(SL_PRECHARGE) - result.clock(SL_READ, 4), 4); // tRTP
}

TEST(DramChannel, EachTimingIsTheGapBetweenItsTwoCommands) {
  const int cwl = 6, burst = 2, wr = 27, turnaround = 2;
  const string two_rows = load(0, 0) + load(0, 1), written_rows = store(0, 0) + store(0, 1);
  const struct {
    string key, accesses;
    sl_dram_command first, second;
    size_t nth; // which command of the second kind
    int plus;
  } rules[] = {
      {"rcd_read", load(0), SL_ACTIVATE, SL_READ, 0, 0},
      {"rcd_write", store(0), SL_ACTIVATE, SL_WRITE, 0, 0},
      {"ras", two_rows, SL_ACTIVATE, SL_PRECHARGE, 0, 0},
      {"rp", two_rows, SL_PRECHARGE, SL_ACTIVATE, 1, 0},
      {"rc", two_rows, SL_ACTIVATE, SL_ACTIVATE, 1, 0},
      {"rtp", two_rows, SL_READ, SL_PRECHARGE, 0, 0},
      {"wr", written_rows, SL_WRITE, SL_PRECHARGE, 0, cwl + burst},
      {"cwl", written_rows, SL_WRITE, SL_PRECHARGE, 0, burst + wr},
      {"cl", load(0) + store(1), SL_READ, SL_WRITE, 0, burst + turnaround - cwl},
      {"rtw", load(0) + store(1), SL_READ, SL_WRITE, 0, 0},
      {"burst", load(0) + load(1), SL_READ, SL_READ, 1, 0},
      {"ccd_short", load(0) + load(1), SL_READ, SL_READ, 1, 0},
      {"ccd_short", store(0) + store(1), SL_WRITE, SL_WRITE, 1, 0},
      {"ccd_long", load(0) + load(4), SL_READ, SL_READ, 1, 0},
      {"ccd_long", store(0) + store(4), SL_WRITE, SL_WRITE, 1, 0},
      {"rrd_short", load(0) + load(1), SL_ACTIVATE, SL_ACTIVATE, 1, 0},
      {"rrd_long", load(0) + load(4), SL_ACTIVATE, SL_ACTIVATE, 1, 0},
      {"wtr_short", store(0) + "gap 40\n" + load(1), SL_WRITE, SL_READ, 0, cwl + burst},
      {"wtr_long", store(0) + "gap 40\n" + load(4), SL_WRITE, SL_READ, 0, cwl + burst},
      {"faw", load(0) + load(1) + load(2) + load(3) + load(4), SL_ACTIVATE, SL_ACTIVATE, 4, 0},
  };
  for (const auto &rule : rules)
    for (int clocks : {100, 171}) {
      Result result = dram(set("dram.timing." + rule.key, clocks), rule.accesses);
      EXPECT_EQ(result.clock(rule.second, rule.nth) - result.clock(rule.first), clocks + rule.plus)
          << rule.key;
    }
}

TEST(DramChannel, TheLongTimingsHoldOnlyWithinABankGroup) {
  for (int groups : {2, 8})
    for (int bank = 1; bank < 16; bank++) {
      Result result =
          dram("dram.timing.rrd_long=90 dram.timing.rrd_short=10" + set("dram.bank_groups", groups),
               load(0) + load(bank));
      EXPECT_EQ(result.clock(SL_ACTIVATE, 1) - result.clock(SL_ACTIVATE), bank % groups ? 10 : 90);
    }
}

TEST(DramChannel, AReadTakesItsCommandsAndTheFixedLatency) {
  for (const char *key :
       {"dram.latency_ns", "dram.timing.rcd_read", "dram.timing.cl", "dram.timing.burst"})
    EXPECT_EQ(added_cycles(NO_CACHES, key, 20, 97, "block 1\n" + load(0)), 77) << key;
  EXPECT_EQ(added_cycles("clock.sm_mhz=2000", "dram.latency_ns", 20, 97, "block 1\n" + load(0)),
            2 * 77);
}

TEST(DramChannel, StreamsASectorForEachBurstOfItsOwnClock) {
  for (int mhz : {250, 1000})
    for (int burst : {2, 5})
      EXPECT_THAT(
          slope(NO_CACHES + set("clock.dram_mhz", mhz) + set("dram.timing.burst", burst), STREAM),
          about(4 * burst * 1000.0 / mhz));
}

TEST(DramChannel, ChannelsAndControllersAddTheirBandwidth) {
  string settings = NO_CACHES + string("l2.slices=4 dram.timing.burst=8");
  for (int count : {1, 2, 4})
    for (const char *key : {"dram.controllers", "dram.channels_per_controller"})
      EXPECT_THAT(slope(settings + set(key, count),
                        "unroll i in 0..n\nload a[i % 4 * 2048 + (i + i / 4) % 4 * 128 + 4 * lane] "
                        "width 4\nend"),
                  about(4 * 8.0 / count))
          << key;
}

TEST(DramChannel, ASweepOpensEachRowOnceAndGoesRoundTheBanks) {
  for (int banks : {4, 16})
    for (int row_bytes : {512, 2048}) {
      std::vector<int> expected(128 * 512 / row_bytes);
      for (size_t row = 0; row < expected.size(); row++)
        expected[row] = int(row % banks);
      Result result = dram(set("dram.banks", banks) + set("dram.row_bytes", row_bytes),
                           times(128, "load a[512 * i]\nfence block\n"));
      EXPECT_EQ(result.each(SL_ACTIVATE, &Command::bank), expected);
    }
}

TEST(DramRefresh, ComesToEachBankOnceAnIntervalTogetherOrInTurn) {
  string busy = times(100, load(0) + "gap 200\n");
  EXPECT_THAT(dram("dram.refresh=off", busy).each(SL_REFRESH, &Command::clock), ElementsAre());
  for (int interval : {1600, 4000})
    for (bool together : {true, false}) {
      Result result = dram(set("dram.timing.refi", interval) +
                               (together ? "dram.refresh=channel" : "dram.refresh=bank"),
                           "gap 20000\n" + load(0)); // idle, so that no refresh is put off
      std::vector<int> clocks = result.each(SL_REFRESH, &Command::clock);
      std::vector<int> banks = result.each(SL_REFRESH, &Command::bank);
      ASSERT_GE(clocks.size(), 64U);
      EXPECT_EQ(std::set<int>(banks.begin(), banks.begin() + 16).size(), 16U);
      for (int i = 0; i < 64; i++)
        EXPECT_EQ(clocks[i] - clocks[0], together ? i / 16 * interval : i * interval / 16);
    }
}

TEST(DramRefresh, StallsItsBanksForItsLength) {
  const int interval = 4000, reopening = 4 + 27 + 27 - 20; // tRTP + tRP + tRCD, less one burst
  string settings = NO_CACHES + set("dram.timing.refi", interval) + "dram.timing.burst=20 ";
  string one_bank = "block 1\nunroll i in 0..n\nload a[0]\nend";
  string four_banks = "block 1\nunroll i in 0..n\nload a[i % 4 * 2048]\nend";
  for (int length : {400, 1000}) {
    string refresh = settings + set("dram.timing.rfc", length) + "dram.refresh=";
    double stalled = 20.0 * interval / (interval - length - reopening);
    EXPECT_THAT(slope(refresh + "channel", four_banks, 4000), about(stalled));
    EXPECT_THAT(slope(refresh + "bank", one_bank, 4000), about(stalled));
  }
  // While one bank refreshes, the others keep the bus busy.
  EXPECT_THAT(slope(settings + "dram.timing.rfc=200 dram.refresh=bank", four_banks, 4000),
              about(20));
}

TEST(DramRefresh, OfOneBankBrieflyHoldsBackTheActivatesOfOthers) {
  for (int clocks : {40, 120}) {
    Result result =
        dram("dram.refresh=bank dram.timing.refi=8000" + set("dram.timing.rrefd", clocks),
             times(2000, "load a[2048 * i]\n"));
    int refreshed = -clocks, min_gap = INT_MAX;
    for (const Command &command : result.commands) {
      if (command.kind == SL_ACTIVATE)
        min_gap = std::min(min_gap, command.clock - refreshed);
      refreshed = command.kind == SL_REFRESH ? command.clock : refreshed;
    }
    EXPECT_EQ(min_gap, clocks);
  }
}

TEST(DramChannel, AClosedRowPolicyKeepsARowThatAWriteWaitsFor) {
  EXPECT_EQ(run(NO_CACHES + string("dram.row_policy=closed dram.timing.rcd_read=500"),
                "block 1\nload a[0]\nstore a[32]")
                .counters.dram.activates,
            1U);
}
