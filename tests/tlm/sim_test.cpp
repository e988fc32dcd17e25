// The event kernel, queues, the hash index and the parameter table.
#include <gmock/gmock.h>

#include <functional>
#include <list>
#include <map>

extern "C" {
#include "tlm/socket.h"
#include "tlm/util/index.h"
#include "tlm/util/params.h"
#undef __SSE4_1__ // the other tests use SSE where there is any
#include "tlm/util/vectors.h"
}

using testing::ElementsAre;
using testing::HasSubstr;

namespace {

struct Bench {
  struct Process {
    sl_process process;
    std::function<uint64_t(uint64_t now)> body;
  };
  sl_sim sim{};
  std::list<Process> processes;

  ~Bench() { sl_sim_free(&sim); }

  Process &add(uint64_t period_ps, sl_phase phase = SL_EVALUATE) {
    Process &added = processes.emplace_back();
    sl_process_init(
        &added.process, sl_sim_clock(&sim, period_ps), phase, "p",
        [](void *context, uint64_t now) { return static_cast<Process *>(context)->body(now); },
        &added);
    return added;
  }

  void start(bool reversed = false) {
    sl_error error{};
    ASSERT_TRUE(sl_sim_start(&sim, {false, reversed}, &error));
  }
};

// The times at which a consumer gets `count` payloads from a producer that sends when it can.
std::vector<uint64_t> arrivals(uint64_t producer_ps, uint64_t consumer_ps, uint32_t depth,
                               uint32_t latency, uint64_t service_cycles, uint64_t count,
                               bool reversed) {
  Bench bench;
  auto &producer = bench.add(producer_ps), &consumer = bench.add(consumer_ps);
  sl_queue *queue = sl_queue_create("q", &producer.process, &consumer.process, depth, latency);
  bench.start(reversed);
  sl_payload model{};
  std::vector<uint64_t> times;
  uint64_t busy_until = 0;
  producer.body = [&](uint64_t now) {
    if (model.id == count || !sl_queue_has_room(queue, 1, now))
      return SL_NEVER;
    sl_queue_push(queue, sl_pool_alloc(&bench.sim.pool, &model), now, 0);
    model.id++;
    EXPECT_LE(queue->count, depth + latency);
    return now + 1;
  };
  consumer.body = [&](uint64_t now) {
    sl_payload *payload = sl_queue_peek(queue, now);
    if (payload && now >= busy_until) {
      EXPECT_EQ(payload->id, times.size());
      times.push_back(bench.sim.now_ps);
      sl_queue_pop(queue, now);
      busy_until = now + service_cycles;
      sl_pool_free(&bench.sim.pool, payload);
    }
    return std::max(sl_queue_due(queue), busy_until);
  };
  sl_wake_after(&producer.process, 1);
  EXPECT_TRUE(sl_sim_run(&bench.sim, SL_NEVER));
  return times;
}

} // namespace

TEST(Kernel, RunsOnlyWhatIsWokenInTheOrderOfTime) {
  Bench bench;
  auto &slow = bench.add(1000), &fast = bench.add(300), &never = bench.add(300);
  bench.start();
  std::vector<uint64_t> times;
  slow.body = fast.body = never.body = [&](uint64_t) {
    times.push_back(bench.sim.now_ps);
    return SL_NEVER;
  };
  for (uint64_t cycles : {2, 1, 2})
    sl_wake_after(&slow.process, cycles);
  sl_wake_after(&fast.process, 5);
  sl_sim_run(&bench.sim, 1500);
  EXPECT_THAT(times, ElementsAre(1000, 1500));
  sl_sim_run(&bench.sim, SL_NEVER);
  EXPECT_THAT(times, ElementsAre(1000, 1500, 2000));
  EXPECT_EQ(sl_sim_next_ps(&bench.sim), SL_NEVER);
}

TEST(Kernel, RunsAProcessWhenItSaysThatItIsDue) {
  Bench bench;
  auto &only = bench.add(10);
  bench.start();
  std::map<uint64_t, uint64_t> next = {{1, 0}, {2, 9}, {9, 2000}, {2000, SL_NEVER}};
  std::vector<uint64_t> cycles;
  only.body = [&](uint64_t now) {
    if (!next.contains(now))
      return uint64_t{2000}; // the wheel is shorter than that
    cycles.push_back(now);
    return next[now];
  };
  sl_wake_after(&only.process, 1);
  sl_sim_run(&bench.sim, SL_NEVER);
  EXPECT_THAT(cycles, ElementsAre(1, 2, 9, 2000));
}

TEST(Kernel, CommitsAfterEveryEvaluationOfTheCycle) {
  for (bool reversed : {false, true}) {
    Bench bench;
    auto &commit = bench.add(10, SL_COMMIT), &a = bench.add(10), &b = bench.add(10);
    bench.start(reversed);
    std::string order;
    a.body = [&](uint64_t now) {
      order += 'a', sl_wake(&commit.process, now);
      return SL_NEVER;
    };
    b.body = [&](uint64_t now) {
      order += 'b', sl_wake(&commit.process, now);
      return SL_NEVER;
    };
    commit.body = [&](uint64_t) {
      order += 'C';
      return SL_NEVER;
    };
    sl_wake_after(&a.process, 3);
    sl_wake_after(&b.process, 3);
    sl_sim_run(&bench.sim, SL_NEVER);
    EXPECT_EQ(order, reversed ? "baC" : "abC");
  }
}

TEST(Queue, IsAPipelineOfItsLatencyEvenBeyondTheWheel) {
  EXPECT_THAT(arrivals(10, 10, 1, 3, 1, 4, false), ElementsAre(40, 50, 60, 70));
  EXPECT_THAT(arrivals(10, 10, 1, 5000, 1, 2, false), ElementsAre(50010, 50020));
}

TEST(Queue, CountsLatencyInTheConsumersEdges) {
  EXPECT_THAT(arrivals(700, 300, 1, 2, 1, 2, false), ElementsAre(1200, 1800));
}

TEST(Queue, GivesTheSameTimesInEitherOrderOfProcesses) {
  for (uint64_t consumer_ps : {10, 20, 7})
    for (uint32_t depth : {0, 1, 4})
      for (uint64_t service : {1, 3}) {
        auto times = arrivals(10, consumer_ps, depth, 1, service, 200, false);
        EXPECT_EQ(times.size(), 200U);
        EXPECT_EQ(times, arrivals(10, consumer_ps, depth, 1, service, 200, true));
      }
}

TEST(Vectors, WorkWithoutSse) {
  const uint8_t bytes[SL_VECTOR_BYTES] = {7, 0, 200, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7};
  EXPECT_EQ(sl_bytes_equal_to(bytes, 7), 0x8009U);
  EXPECT_EQ(sl_bytes_equal_to(bytes, 200), 4U);
  const uint16_t numbers[SL_VECTOR_HALVES] = {0, 65535, 0, 9, 40000, 6, 0, 8};
  EXPECT_EQ(sl_min_above_zero(numbers), (6U - 1) << 16 | 5);
}

TEST(Index, AgreesWithAMap) {
  sl_index index{sizeof(uint64_t)};
  std::map<uint64_t, uint64_t> naive;
  uint64_t random = 1;
  for (int i = 0; i < 20000; i++) {
    uint64_t key = sl_random(&random) % 3000 * 128;
    EXPECT_EQ(sl_index_find(&index, key) != nullptr, naive.count(key) == 1);
    EXPECT_EQ(++*static_cast<uint64_t *>(sl_index_add(&index, key)), ++naive[key]);
  }
  EXPECT_EQ(index.count, naive.size());
  sl_index_free(&index);
}

TEST(Params, RefuseWithTheKeyAndWhatIsAllowed) {
  static const char *const words[] = {"lru", "fifo", "random", nullptr};
  const sl_param table[] = {{"cache.ways", 0, SL_PARAM_WHOLE, 1, 64},
                            {"cache.policy", 4, SL_PARAM_CHOICE, 0, 0, words},
                            {}};
  uint32_t values[2] = {8, 0};
  sl_error error{};
  EXPECT_FALSE(sl_param_parse(&table[0], values, "65", &error));
  EXPECT_STREQ(error.message, "cache.ways cannot be '65'; it takes a whole number from 1 to 64");
  EXPECT_FALSE(sl_param_parse(&table[1], values, "mru", &error));
  EXPECT_THAT(error.message, HasSubstr("lru, fifo or random"));
  EXPECT_TRUE(sl_param_parse(sl_param_find(table, "Cache.Policy", &error), values, "FIFO", &error));
  EXPECT_THAT(values, ElementsAre(8, 1));
  EXPECT_EQ(sl_param_find(table, "cache.way", &error), nullptr);
  EXPECT_THAT(error.message, HasSubstr("did you mean cache.ways?"));
}

TEST(Arena, GivesZeroedAlignedPiecesThatDoNotOverlap) {
  sl_arena arena{};
  for (int round = 0; round < 2; round++) {
    for (size_t bytes = 0; bytes < 3 << 20; bytes = bytes * 3 / 2 + 1) {
      auto *piece = static_cast<char *>(sl_arena_alloc(&arena, bytes, 1));
      ASSERT_TRUE(piece && reinterpret_cast<uintptr_t>(piece) % 64 == 0);
      EXPECT_EQ(std::string_view(piece, bytes).find_first_not_of('\0'), std::string_view::npos);
      memset(piece, 1, bytes);
    }
    sl_arena_free(&arena);
  }
  EXPECT_FALSE(arena.failed);
  EXPECT_EQ(sl_arena_alloc(&arena, SIZE_MAX / 4, 8), nullptr);
  EXPECT_TRUE(arena.failed);
}
