// One cache on its own: against a naive model, and policy by policy.
#include "tests/models/model.hpp"

#include <list>
#include <map>
#include <set>
#include <utility>

extern "C" {
#include "models/l2/l2.h"
}

using testing::ElementsAre;
using testing::IsEmpty;

namespace {

using Traffic = std::vector<std::string>;

std::string note(const char *what, uint64_t line, unsigned sectors) {
  return what + (" " + std::to_string(line)) + ":" + std::to_string(sectors);
}

// An L2 slice whose traffic to the level below is written down as "read LINE:SECTORS" and so on.
class Slice {
public:
  explicit Slice(const std::string &settings) {
    chip_->config = *config_of("plain l2.slices=1 l2.set_map=linear l2.sets=1 " + settings);
    sl_chip_init(chip_.get());
    sl_cache_init(&cache_, chip_.get(), sl_sim_clock(&chip_->sim, 1), &sl_l2_role, 0);
    sl_error error{};
    require(sl_sim_start(&chip_->sim, {}, &error), error);
  }
  ~Slice() { sl_chip_free(chip_.get()); }

  // Leaves any fetch under way.
  sl_stall offer(sl_op op, uint64_t line, sl_byte_mask bytes) {
    sl_payload model{.address = line * 128, .bytes = bytes};
    model.op = op;
    model.sectors = sl_sectors_touched(bytes);
    sl_payload *request = sl_pool_alloc(&chip_->sim.pool, &model);
    sl_route_push(request, 0);
    sl_stall stall = sl_cache_access(&cache_, request);
    collect();
    return stall;
  }

  void fill() {
    for (sl_payload *fetch : std::exchange(fetches_, {}))
      sl_cache_respond(&cache_, fetch);
    collect();
  }

  Traffic access(sl_op op, uint64_t line, sl_byte_mask bytes = {{UINT32_MAX}}) {
    EXPECT_EQ(offer(op, line, bytes), SL_ACCEPTED);
    fill();
    return std::exchange(traffic_, {});
  }

  const sl_cache_counters &counters() const { return cache_.counters; }
  unsigned answers = 0;

private:
  void collect() {
    while (sl_payload *sent = sl_list_take(&cache_.outbox)) {
      traffic_.push_back(
          note(sent->op == SL_OP_LOAD ? "read" : "write", sent->address / 128, sent->sectors));
      if (sent->op == SL_OP_LOAD)
        fetches_.push_back(sent);
      else
        sl_pool_free(&chip_->sim.pool, sent);
    }
    for (; sl_payload *answer = sl_list_take(&cache_.answers); answers++)
      sl_pool_free(&chip_->sim.pool, answer);
  }

  std::unique_ptr<sl_chip> chip_ = std::make_unique<sl_chip>();
  sl_cache cache_{};
  std::vector<sl_payload *> fetches_;
  Traffic traffic_;
};

// A lazy, sectored cache written down as plainly as possible: lists of lines, sets of bytes.
struct NaiveCache {
  struct Line {
    uint64_t number;
    std::set<unsigned> known, dirty_sectors;
  };
  uint64_t sets, ways;
  bool lru, write_back;
  std::map<uint64_t, std::list<Line>> lines{}; // by set, the next victim first
  uint64_t load_hits = 0, store_hits = 0;

  Line &line_for(uint64_t number, Traffic &traffic) {
    auto &set = lines[number % sets];
    for (auto at = set.begin(); at != set.end(); ++at) {
      if (at->number != number)
        continue;
      if (lru)
        set.splice(set.end(), set, at);
      return *at;
    }
    if (set.size() == ways) {
      unsigned dirty = 0;
      for (unsigned sector : set.front().dirty_sectors)
        dirty += 1U << sector;
      if (dirty)
        traffic.push_back(note("write", set.front().number, dirty));
      set.pop_front();
    }
    return set.emplace_back(Line{number});
  }

  Traffic access(bool stores, uint64_t number, sl_byte_mask bytes) {
    Traffic traffic;
    Line &line = line_for(number, traffic);
    unsigned sent = 0;
    for (unsigned sector = 0; sector < 4; sector++) {
      if (!bytes.sector[sector])
        continue;
      auto known = std::distance(line.known.lower_bound(32 * sector),
                                 line.known.lower_bound(32 * sector + 32));
      store_hits += stores && known > 0;
      load_hits += !stores && known == 32;
      sent += (stores ? !write_back : known < 32) ? 1U << sector : 0;
      if (stores && write_back)
        line.dirty_sectors.insert(sector);
      for (unsigned byte = 0; byte < 32; byte++)
        if (!stores || bytes.sector[sector] >> byte & 1)
          line.known.insert(32 * sector + byte);
    }
    if (sent)
      traffic.push_back(note(stores ? "write" : "read", number, sent));
    return traffic;
  }
};

constexpr sl_byte_mask word{{0xF}}, second_sector{{0, UINT32_MAX}};

} // namespace

TEST(Cache, AgreesWithANaiveModelOnEveryAccess) {
  uint64_t random = 7;
  for (auto [sets, ways] : {std::pair{1, 1}, {4, 2}, {3, 5}, {2, 20}})
    for (bool lru : {true, false})
      for (bool back : {true, false}) {
        std::string settings =
            "l2.sets=" + std::to_string(sets) + " l2.ways=" + std::to_string(ways) +
            (lru ? "" : " l2.replacement=fifo") + (back ? "" : " l2.write=through");
        SCOPED_TRACE(settings);
        Slice slice(settings);
        NaiveCache naive{uint64_t(sets), uint64_t(ways), lru, back};
        for (int i = 0; i < 2000; i++) {
          static const uint32_t shapes[] = {0, 0, 0, UINT32_MAX, 0xFFFF, 0xFFFF0000, 0xF0};
          sl_byte_mask bytes{};
          while (!sl_sectors_touched(bytes))
            for (uint32_t &sector : bytes.sector)
              sector = shapes[sl_random(&random) % std::size(shapes)];
          bool stores = sl_random(&random) % 2;
          uint64_t line = sl_random(&random) % (2 * naive.sets * naive.ways);
          ASSERT_EQ(slice.access(stores ? SL_OP_STORE : SL_OP_LOAD, line, bytes),
                    naive.access(stores, line, bytes));
        }
        EXPECT_EQ(slice.answers, 2000U);
        EXPECT_EQ(slice.counters().sectors[SL_GLOBAL_LOAD][SL_HIT], naive.load_hits);
        EXPECT_EQ(slice.counters().sectors[SL_GLOBAL_STORE][SL_HIT], naive.store_hits);
      }
}

TEST(Cache, KeepsTheOrderOfOldLinesWhenItsStampsStartAgain) {
  Slice slice("l2.ways=4");
  for (uint64_t line : {0, 1, 2, 1, 0})
    slice.access(SL_OP_STORE, line);
  for (int i = 0; i < 70000; i++) // more than a 16-bit stamp counts
    slice.access(SL_OP_STORE, 3);
  for (uint64_t victim : {2, 1, 0, 3})
    EXPECT_THAT(slice.access(SL_OP_STORE, 10 + victim), ElementsAre(note("write", victim, 1)));
}

TEST(Cache, EachPolicyPairSendsWhatItsDefinitionSays) {
  const struct {
    const char *settings;
    Traffic store_miss, then_load, store_hit;
  } cases[] = {
      {"l2.write=back l2.write_miss=no-allocate", {"write 0:1"}, {"read 0:1"}, {}},
      {"l2.write=back l2.write_miss=allocate", {"write 0:1", "read 0:1"}, {}, {}},
      {"l2.write=back l2.write_miss=fetch", {"read 0:1"}, {}, {}},
      {"l2.write=back l2.write_miss=lazy", {}, {"read 0:1"}, {}},
      {"l2.write=through l2.write_miss=fetch", {"write 0:1", "read 0:1"}, {}, {"write 0:1"}},
      {"l2.write=through l2.write_miss=lazy", {"write 0:1"}, {"read 0:1"}, {"write 0:1"}},
      {"l2.fill_bytes=64", {}, {"read 0:3"}, {}},
      {"l2.kind=lines l2.write_miss=fetch", {"read 0:15"}, {}, {}},
  };
  for (const auto &expected : cases) {
    SCOPED_TRACE(expected.settings);
    Slice slice(expected.settings);
    EXPECT_EQ(slice.access(SL_OP_STORE, 0, word), expected.store_miss);
    EXPECT_EQ(slice.access(SL_OP_LOAD, 0, word), expected.then_load);
    EXPECT_EQ(slice.access(SL_OP_STORE, 0, word), expected.store_hit);
  }
}

TEST(Cache, FetchOnWriteSparesAWholeSector) {
  EXPECT_THAT(Slice("l2.write_miss=fetch").access(SL_OP_STORE, 0), IsEmpty());
}

TEST(Cache, WriteEvictDropsTheSectorThatItHits) {
  for (const char *settings : {"l2.write=evict", "l2.write=local-back"}) {
    Slice slice(settings);
    slice.access(SL_OP_LOAD, 0, {{1, 1}});
    EXPECT_THAT(slice.access(SL_OP_STORE, 0), ElementsAre("write 0:1"));
    EXPECT_THAT(slice.access(SL_OP_LOAD, 0, {{1, 1}}), ElementsAre("read 0:1"));
  }
}

TEST(Cache, WritesBackInItsUnit) {
  Slice slice("l2.ways=1 l2.write_back_bytes=64");
  slice.access(SL_OP_STORE, 0, {{0, 0, 0, 1}});
  EXPECT_THAT(slice.access(SL_OP_STORE, 1), ElementsAre("write 0:12"));
}

TEST(Cache, TellsItsFourOutcomesAndItsStallsApart) {
  Slice slice("l2.ways=2 l2.sets=2 l2.mshrs=3 l2.mshr_requests=3");
  EXPECT_EQ(slice.offer(SL_OP_LOAD, 0, word), SL_ACCEPTED);
  EXPECT_EQ(slice.offer(SL_OP_LOAD, 0, word), SL_ACCEPTED);
  EXPECT_EQ(slice.offer(SL_OP_LOAD, 0, second_sector), SL_ACCEPTED);
  EXPECT_EQ(slice.offer(SL_OP_LOAD, 0, word), SL_MSHR_FULL);
  EXPECT_EQ(slice.offer(SL_OP_ATOMIC, 2, word), SL_ACCEPTED);
  EXPECT_EQ(slice.offer(SL_OP_STORE, 2, word), SL_LINE_BUSY);
  EXPECT_EQ(slice.offer(SL_OP_LOAD, 4, word), SL_NO_VICTIM);
  EXPECT_EQ(slice.offer(SL_OP_ATOMIC, 1, word), SL_ACCEPTED);
  EXPECT_EQ(slice.offer(SL_OP_LOAD, 3, word), SL_NO_MSHR);
  EXPECT_EQ(slice.answers, 0U);
  slice.fill();
  EXPECT_EQ(slice.answers, 5U);
  slice.access(SL_OP_LOAD, 0);
  EXPECT_THAT(slice.counters().sectors[SL_GLOBAL_LOAD], ElementsAre(1, 1, 1, 1));
}

TEST(Cache, CleaningWritesBackTheLineLeastRecentlyStoredToAndKeepsIt) {
  Slice slice("l2.clean_at_lines=8");
  for (uint64_t line : {0, 1, 2, 0, 3, 4, 5, 6, 7})
    EXPECT_THAT(slice.access(SL_OP_STORE, line), IsEmpty());
  slice.access(SL_OP_LOAD, 1); // a use, but no store
  EXPECT_THAT(slice.access(SL_OP_STORE, 8), ElementsAre("write 1:1"));
  EXPECT_THAT(slice.access(SL_OP_LOAD, 1), IsEmpty());
  EXPECT_THAT(slice.access(SL_OP_STORE, 9), ElementsAre("write 2:1"));
}

TEST(Cache, ThreeAgesKeepALineThatWasReadThroughAScanThatLruWouldNot) {
  for (bool by_age : {true, false}) {
    Slice slice(by_age ? "l2.ways=4 l2.replacement=three-age" : "l2.ways=4");
    for (uint64_t line : {0, 0, 1, 2, 3, 4, 5})
      slice.access(SL_OP_LOAD, line);
    EXPECT_EQ(slice.access(SL_OP_LOAD, 0).empty(), by_age);
  }
}

TEST(Cache, ThreeAgesQueueDirtyVictimsAndReleaseOneForTwoFills) {
  Slice slice("l2.ways=8 l2.replacement=three-age");
  for (uint64_t line = 0; line < 8; line++)
    slice.access(line < 3 ? SL_OP_STORE : SL_OP_LOAD, line);
  std::vector<size_t> writes;
  for (uint64_t line = 8; line < 16; line++)
    writes.push_back(slice.access(SL_OP_LOAD, line).size() - 1);
  EXPECT_THAT(writes, ElementsAre(0, 1, 0, 1, 0, 1, 0, 0));
}

TEST(Cache, RandomReplacementHitsOnALoopThatLruAlwaysMisses) {
  auto hits = [](const std::string &settings) {
    Slice slice("l2.ways=8 " + settings);
    for (uint64_t i = 0; i < 900; i++)
      slice.access(SL_OP_LOAD, i % 9);
    return slice.counters().sectors[SL_GLOBAL_LOAD][SL_HIT];
  };
  EXPECT_EQ(hits("l2.replacement=lru"), 0U);
  EXPECT_NEAR(double(hits("l2.replacement=random")), 900 * (1 - 1 / 4.5), 40);
  EXPECT_NE(hits("l2.replacement=random"), hits("l2.replacement=random memory.seed=3"));
}
