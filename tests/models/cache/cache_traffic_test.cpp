// The keys that take time by setting the traffic: geometry, policies and address maps. Each cache
// is tried with the other absent, so that DRAM sees just what it sends on.
#include "tests/models/oracle.hpp"

using namespace oracle;

namespace {

using Sectors = std::pair<int, int>; // read from DRAM, and written to it

// Settings are for the cache under test, whose name stands in place of each "@".
Sectors traffic(const string &level, string settings, const string &body, int n = 1) {
  for (size_t at; (at = settings.find('@')) != string::npos;)
    settings.replace(at, 1, level);
  sl_counters counters =
      run((level == "l1" ? "l2.kind=none " : "l1.kind=none ") + settings, "block 1\n" + body, n)
          .counters;
  return {counters.dram.reads, counters.dram.writes};
}

// One load at a time, of these lines.
string loads(std::initializer_list<int> lines) {
  string body;
  for (int line : lines)
    body += "load a[" + to_string(128 * line) + "]\nfence block\n";
  return body;
}

string two_laps(int stride) {
  return "unroll i in 0..2 * n\nload a[i % n * " + to_string(stride) + "]\nfence block\nend\n";
}

const char *const LEVELS[] = {"l1", "l2"};

// The remainder of a polynomial over GF(2), for the irreducible x^4 + x + 1.
int ipoly16(uint64_t value) {
  for (int bit = 63; bit >= 4; bit--)
    value ^= (value >> bit & 1) * (uint64_t{0b10011} << (bit - 4));
  return int(value);
}

constexpr uint64_t BASE = uint64_t{1} << 40; // of the buffer `a`

// Where one load goes.
struct Place {
  int slice, channel, bank, row;
};

Place place_of(const string &settings, int offset) {
  Result result = run(settings, "block 1\nload a[" + to_string(offset) + "]");
  const uint64_t *sectors = result.counters.slice_sectors;
  const Command &read = result.commands.at(1); // after its activate
  return {int(std::max_element(sectors, sectors + SL_MAX_SLICES) - sectors), read.channel,
          read.bank, read.row};
}

constexpr int OFFSETS[] = {0x1280, 0x5a700, 0x37d980, 0x2c4e600, 0x1b93b080};

} // namespace

TEST(CacheTraffic, HoldsItsSetsTimesItsWays) {
  for (const char *level : LEVELS)
    for (int sets : {1, 4})
      for (int ways : {2, 5}) {
        string settings = set("@.sets", sets) + set("@.ways", ways);
        int lines = sets * ways; // one more overfills one set, which then always misses
        EXPECT_EQ(traffic(level, settings, two_laps(128), lines).first, lines) << level;
        EXPECT_EQ(traffic(level, settings, two_laps(128), lines + 1).first, lines + 1 + ways + 1);
      }
}

TEST(CacheTraffic, SharedMemoryTakesItsSizeOutOfTheWays) {
  string settings = "@.sets=8 @.ways=16 sm.blocks=1 "; // a way is 1 KiB
  string body = "shared s u8[3000]\n" + two_laps(1024);
  for (auto [more, ways] : {std::pair{"sm.shared_kib=2,4,8", 12},
                            {"sm.shared_kib=2,8", 8},
                            {"sm.shared_kib=2,8 l1.carve_out=no", 16}}) {
    EXPECT_EQ(traffic("l1", settings + more, body, ways).first, ways);
    EXPECT_EQ(traffic("l1", settings + more, body, ways + 1).first, 2 * (ways + 1));
  }
}

TEST(CacheTraffic, AMissFetchesItsFillUnitOrItsLineOrIsPassedOn) {
  for (const char *level : LEVELS) {
    for (int bytes : {32, 64, 128}) {
      EXPECT_EQ(traffic(level, set("@.fill_bytes", bytes), loads({0, 0})).first, bytes / 32);
      EXPECT_EQ(
          traffic(level, "@.kind=lines" + set("memory.line_bytes", bytes), loads({0, 0})).first,
          bytes / 32);
    }
    EXPECT_EQ(traffic(level, "@.kind=none", loads({0, 0, 0})).first, 3);
  }
  EXPECT_EQ(traffic("l1", "l1.bypass_global=yes", loads({0, 0, 0})).first, 3);
  EXPECT_EQ(
      traffic("l1", "l1.bypass_global=yes", "local t u8[4]\nload t[0]\nfence block\nload t[0]")
          .first,
      1);
}

TEST(CacheTraffic, AWriteBackMovesItsUnit) {
  for (int bytes : {32, 64, 128}) {
    string settings = "@.sets=1 @.ways=1 @.write=back" + set("@.write_back_bytes", bytes);
    for (const char *level : LEVELS)
      EXPECT_EQ(traffic(level, settings, "store a[0]\nload a[128]"), Sectors(1, bytes / 32))
          << level;
  }
}

TEST(CacheTraffic, AStoreThatHitsFollowsTheWritePolicy) {
  // The last load evicts the line, so that a dirty one is written.
  string body = loads({0}) + "store a[0]\nstore a[0]\nstore a[0]\n" + loads({0, 1});
  for (const char *level : LEVELS)
    for (auto [policy, expected] : {std::pair<string, Sectors>{"through", {2, 3}},
                                    {"back", {2, 1}},
                                    {"evict", {3, 3}},
                                    {"local-back", {3, 3}}})
      EXPECT_EQ(
          traffic(level, "@.sets=1 @.ways=1 @.write_miss=no-allocate @.write=" + policy, body),
          expected)
          << level << " " << policy;
}

TEST(CacheTraffic, AStoreThatMissesFollowsTheWriteMissPolicy) {
  // Two stores to part of a sector, a pause after each, and then a load that evicts their line.
  string body = "store a[0]\ngap 2000\nstore a[1]\ngap 2000\nload a[128]";
  for (const char *level : LEVELS)
    for (auto [policy, expected] : {std::pair<string, Sectors>{"no-allocate", {1, 2}},
                                    {"allocate", {2, 2}},
                                    {"fetch", {2, 1}},
                                    {"lazy", {1, 1}}})
      EXPECT_EQ(traffic(level, "@.sets=1 @.ways=1 @.write=back @.write_miss=" + policy, body),
                expected)
          << level << " " << policy;
}

TEST(CacheTraffic, ASkippedSmallStoreEvictsNothing) {
  string body = loads({0}) + "store a[128]\n" + loads({0});
  EXPECT_EQ(traffic("l1", "@.sets=1 @.ways=1 @.skip_small_stores=no", body).first, 2);
  EXPECT_EQ(traffic("l1", "@.sets=1 @.ways=1 @.skip_small_stores=yes", body).first, 1);
}

TEST(CacheTraffic, AStoreToAnotherSectorOfALineIsATagHit) {
  for (int line : {0, 1}) {
    sl_cache_counters l1 = run(line ? "l1.store_hit=line" : "l1.store_hit=sector",
                               "block 1\nunroll i in 0..32\nstore a[8 * i] width 8\nend")
                               .counters.l1;
    EXPECT_EQ(l1.sectors[SL_GLOBAL_STORE][SL_HIT], 32U - 8);
    EXPECT_EQ(l1.tag_hits[SL_SPACE_GLOBAL], line ? 8U - 2 : 0);
  }
}

// Half of 8 ways in 16 sets is reserved, which leaves 64 lines.
TEST(DataPool, LetsASetUseAllItsWaysAndHoldsNoMoreThanItsLines) {
  const string half = "@.sets=16 @.ways=8 @.carve_out=no @.reserved_bytes=8192 @.data_pool=";
  EXPECT_EQ(traffic("l1", half + "no", two_laps(16 * 128), 8).first, 16);
  EXPECT_EQ(traffic("l1", half + "yes", two_laps(16 * 128), 8).first, 8);
  EXPECT_EQ(traffic("l1", half + "yes", two_laps(128), 64).first, 64);
  // A fifth line in each set ends all hits without the pool. With it they fade.
  EXPECT_EQ(traffic("l1", half + "no", two_laps(128), 80).first, 160);
  EXPECT_THAT(traffic("l1", half + "yes", two_laps(128), 80).first,
              testing::AllOf(testing::Ge(80 + 16), testing::Lt(160)));
  sl_cache_counters l1 =
      run("l1.sets=16 l1.ways=8 l1.carve_out=no l1.reserved_bytes=8192 l1.data_pool=yes",
          "block 1\n" + two_laps(128), 100)
          .counters.l1;
  EXPECT_EQ(l1.allocations - l1.evictions, 64U);
}

TEST(DataPool, GivesUpTheLeastRecentlyUsedLineAndWritesItBack) {
  const string two_lines = "@.sets=1 @.ways=8 @.carve_out=no @.reserved_bytes=768 @.data_pool=yes";
  EXPECT_EQ(traffic("l1", two_lines, loads({0, 1, 0, 2, 0, 3, 0, 1})).first, 5);
  EXPECT_EQ(
      traffic("l1", two_lines + " @.write=back", "store a[0]\n" + loads({1, 2}) + "store a[0]\n"),
      Sectors(2, 2));
}

TEST(DataPool, BoundsTheMissesInFlight) {
  const string four_lines = "l1.sets=1 l1.ways=64 l1.carve_out=no l1.reserved_bytes=7680";
  const string misses = "block 1\nunroll i in 0..n\nload a[128 * i]\nend";
  EXPECT_THAT(slope(four_lines + " l1.data_pool=yes", misses), about(slope("l1.mshrs=4", misses)));
}

TEST(CacheTraffic, LruKeepsALineInUseAndFifoDoesNot) {
  string body = loads({0, 1, 0, 2, 0, 3, 0, 4, 0});
  for (const char *level : LEVELS) {
    EXPECT_EQ(traffic(level, "@.sets=1 @.ways=2 @.replacement=lru", body).first, 5);
    EXPECT_EQ(traffic(level, "@.sets=1 @.ways=2 @.replacement=fifo", body).first, 5 + 2);
  }
}

TEST(CacheTraffic, CleaningLeavesOnlySoManyDirtyLinesInASet) {
  for (const char *level : LEVELS)
    for (int lines : {0, 2, 5}) {
      string settings =
          string(level) + ".write=back" + set(level + string(".clean_at_lines"), lines);
      Result result = run(settings + (level == string("l1") ? "l2.kind=none" : "l1.kind=none"),
                          string("block 1\nunroll i in 0..8\nstore a[i << 13]\nend\n") + REST);
      std::vector<int> clocks = result.each(SL_WRITE, &Command::clock);
      EXPECT_EQ(std::ranges::count_if(clocks, [](int clock) { return clock < REST_CYCLES; }),
                lines ? 8 - lines : 0)
          << level;
    }
}

// Every other line is written only in part.
TEST(CacheTraffic, CleaningMaySparePartlyWrittenLines) {
  const string body = "block 8\nunroll i in 0..8\nif i % 2 == 0 || lane == 0\n"
                      "store a[(i << 13) + 4 * lane] width 4\nend\nend\n";
  const string settings = "l1.kind=none l2.clean_at_lines=2 l2.spare_partial_lines=";
  EXPECT_EQ(run(settings + "no", body).counters.dram.writes, 8U - 2);
  EXPECT_EQ(run(settings + "yes", body).counters.dram.writes, 8U / 2);
}

TEST(CacheTraffic, ARunOfMissesPrefetchesOneLineAtTheDistance) {
  for (int rows : {0, 3, 9}) { // each 2 KiB further is the next bank
    Result result = run(set("l1.prefetch_distance_bytes", 2048 * rows), loads({0, 1, 2, 3}));
    EXPECT_EQ(result.each(SL_ACTIVATE, &Command::bank),
              rows ? std::vector({0, rows}) : std::vector({0}));
    EXPECT_EQ(result.counters.dram.reads, rows ? 4U + 4 : 4U);
  }
}

TEST(MapTraffic, AStrideUsesTheSetsThatItsMapReaches) {
  // Sixteen lines in 16 sets of one way: all hit in the second lap if the map spreads them.
  const struct {
    const char *map;
    bool spreads[3]; // strides of 1, 16 and 256 lines
  } cases[] = {{"linear", {true, false, false}},
               {"xor", {true, true, false}},
               {"ipoly", {true, true, true}},
               {"masks @.set_masks=0x800,0x1000,0x2000,0x4000", {false, true, false}},
               {"masks @.set_masks=0x8000,0x10000,0x20000,0x40000", {false, false, true}}};
  for (const char *level : LEVELS)
    for (const auto &each : cases)
      for (int i = 0; i < 3; i++)
        EXPECT_EQ(traffic(level, string("@.sets=16 @.ways=1 @.set_map=") + each.map,
                          two_laps(128 << 4 * i), 16)
                      .first,
                  each.spreads[i] ? 16 : 32)
            << level << " " << each.map << " " << i;
}

TEST(MapTraffic, SlicesAndBanksAreTheirMapsFormulas) {
  for (int offset : OFFSETS) {
    uint64_t line = (BASE + offset) / 128, row = (BASE + offset) / 2048;
    auto slice = [&](const string &map) {
      return place_of("l2.slices=16 l2.slice_map=" + map, offset).slice;
    };
    auto bank = [&](const string &map) { return place_of("dram.map=" + map, offset).bank; };
    EXPECT_EQ(slice("linear"), int(line % 16));
    EXPECT_EQ(slice("xor"), int((line ^ line / 16) % 16));
    EXPECT_EQ(slice("ipoly"), ipoly16(line));
    EXPECT_EQ(slice("masks l2.slice_masks=0x1000,0x2000,0x4000,0x8000"), offset >> 12 & 15);
    EXPECT_EQ(bank("linear"), int(row % 16));
    EXPECT_EQ(bank("xor"), int((row ^ row / 16) % 16));
    EXPECT_EQ(bank("ipoly"), ipoly16(row));
    EXPECT_EQ(bank("masks dram.masks=0x4000,0x8000,0x10000,0x20000"), offset >> 14 & 15);
  }
}

TEST(MapTraffic, GpgpusimsMapTakesTheBitsThatItIsGiven) {
  string maps = "l2.slice_map=gpgpusim dram.map=gpgpusim ";
  string bits = maps + "gpgpusim.bank_bits=9,10,11,12 gpgpusim.row_bits=16,17,18,19,20,21 ";
  for (int offset : OFFSETS) {
    for (int shift : {8, 12}) {
      string four = maps + "l2.slices=4 dram.controllers=4" + set("gpgpusim.channel_shift", shift);
      int stripe = offset >> shift;
      EXPECT_EQ(place_of(four, offset).channel, stripe % 4);
      EXPECT_EQ(place_of(four + "gpgpusim.slice_hash=xor", offset).slice,
                (stripe ^ stripe / 4) % 4);
    }
    int bank = offset >> 9 & 15, row = offset >> 16 & 63;
    EXPECT_EQ(place_of(bits, offset).bank, bank);
    EXPECT_EQ(place_of(bits, offset).row, row);
    EXPECT_EQ(place_of(bits + "gpgpusim.bank_hash=xor", offset).bank, bank ^ row % 16);
    // A bank's group is its number in the log, modulo the count of groups.
    EXPECT_EQ(place_of(bits + "gpgpusim.groups_from_high_bits=yes", offset).bank % 4, bank / 4);
  }
}
