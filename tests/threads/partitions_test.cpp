// Partitions and threads change no result.
#include "tests/models/random_workload.hpp"
#include "tests/threads/workers.hpp"

#include <atomic>
#include <set>
#include <thread>

extern "C" {
#include "models/gpu/parts.h"
#include "models/workload/read_ahead.h"
}

namespace {

// With 0 threads, the GPU has no workers and is one sl_sim.
std::string results(const std::string &settings, unsigned threads, Workload source, bool warm) {
  Workers workers = workers_of(std::max(threads, 1U));
  Workload workload(sl_read_ahead(source.release(), workers.get(), nullptr), sl_workload_destroy);
  Model model(settings, {.warm_caches = warm, .workers = threads ? workers.get() : nullptr});
  EXPECT_TRUE(threads < 2 || model.gpu()->partitions.count > 1);
  std::string text = model.attempt(workload).error.message;
  for (const sl_kernel_result &kernel : model.kernels)
    text += listing(kernel.counters) + std::to_string(kernel.cycles) + " cycles\n";
  return text;
}

} // namespace

TEST(Partitions, GiveTheResultsOfOneOnRandomGpus) {
  for (uint64_t seed = 0; seed < 30 && !HasFailure(); seed++) {
    std::string settings = random_settings(seed) + " sm.count=" + std::to_string(1 + seed % 11) +
                           " l2.latency_cycles=" + std::to_string(31 + seed * seed % 700) +
                           " launch.block_cycles=" + std::to_string(32 + seed * 37 % 600);
    auto with = [&](unsigned threads) {
      return results(settings, threads, RandomWorkload::make(seed, 14), seed % 2);
    };
    EXPECT_EQ(with(2 + seed % 3), with(0)) << "seed " << seed << ": " << settings;
  }
}

TEST(Partitions, GiveTheSameResultsOnAnyNumberOfThreads) {
  for (auto [gpu, kernel, size] : {std::tuple{"rtx4090", "transpose", "192"},
                                   {"rtx3060m", "gather", "16384"},
                                   {"t4", "add", "50000"}}) {
    std::string one = results(gpu, 0, kernel_of(kernel, {{"size", size}}), false);
    ASSERT_THAT(one, testing::HasSubstr("dram.reads"));
    for (unsigned threads : {1, 2, 3, 16})
      EXPECT_EQ(results(gpu, threads, kernel_of(kernel, {{"size", size}}), false), one) << threads;
  }
}

TEST(Partitions, TakeTheirQuantumFromTheShortestLatencyBackToTheSms) {
  Workers workers = workers_of(2);
  auto quantum_cycles = [&](const std::string &settings) {
    Model model("plain clock.sm_mhz=1000 crossbar.latency_cycles=40 " + settings,
                {.workers = workers.get()});
    return model.gpu()->partitions.quantum_ps / 1000;
  };
  // The two queues on a response's way keep a cycle each.
  EXPECT_EQ(quantum_cycles("l2.latency_cycles=100 launch.block_cycles=300"), 100U + 40 - 2);
  EXPECT_EQ(quantum_cycles("l2.latency_cycles=100 launch.block_cycles=50"), 50U);
}

TEST(Workers, DoEachTaskOnceAndKeepTheLastOnTheCaller) {
  struct Batch {
    std::vector<int> runs = std::vector<int>(12);
    std::vector<std::thread::id> threads{12};
  } batch;
  sl_tasks tasks{[](void *context, size_t number) {
                   auto *own = static_cast<Batch *>(context);
                   own->runs[number]++;
                   own->threads[number] = std::this_thread::get_id();
                   std::this_thread::sleep_for(std::chrono::microseconds(20));
                 },
                 &batch, 1, 11, 12};
  Workers workers = workers_of(3);
  std::set<std::thread::id> seen;
  for (int round = 1; round <= 200; round++) {
    sl_workers_run(workers.get(), &tasks);
    ASSERT_EQ(std::count(batch.runs.begin(), batch.runs.end(), round), 11);
    ASSERT_EQ(batch.threads[11], std::this_thread::get_id());
    seen.insert(batch.threads.begin() + 1, batch.threads.end());
  }
  EXPECT_GT(seen.size(), 1U);
}
