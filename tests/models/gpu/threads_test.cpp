// What makes the model fast must change no result: partitions, threads and inlined blocks.
#include "tests/models/random_workload.hpp"

#include <list>

extern "C" {
#include "tlm/util/workers.h"
}

namespace {

// The same blocks from a factory, which the adapters drive like any other design.
const sl_block_factory through_pins = {
    [](void *, const sl_block_site *site, sl_block **block, sl_error *) {
      if (site->shape.kind == SL_MERGE_BUFFER || site->shape.kind == SL_BANK_ARBITER)
        *block = sl_reference_create(&site->shape);
      return true;
    }};

TEST(Threads, ChangeNoResultOnRandomGpus) {
  for (uint64_t seed = 1; seed <= 60; seed++) {
    // The latencies are long enough for partitions, and the queue for L1's batches.
    std::string settings =
        random_settings(seed) +
        " launch.block_cycles=600 l2.latency_cycles=" + std::to_string(40 + 9 * seed) +
        (seed % 2 ? " sm.count=11 l1.queue_depth=16" : "") +
        (seed % 3 ? " arbiter.busy_cycles=0 arbiter.conflict_window_cycles=0" : "");
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + settings);
    auto results = [&](sl_gpu_options options) {
      options.warm_caches = seed % 4 == 0;
      Model model(settings, options);
      model.run(RandomWorkload::make(seed, 12, false, true));
      return listing(model);
    };
    std::string expected = results({.check_data = true, .factory = &through_pins});
    for (unsigned threads : {1, 3}) {
      std::unique_ptr<sl_workers, decltype(&sl_workers_destroy)> workers(sl_workers_create(threads),
                                                                         sl_workers_destroy);
      EXPECT_EQ(results({.workers = workers.get()}), expected) << threads << " threads";
    }
  }
}

// An observed queue wakes its producer for every free place, so lines then enter L1's one by one.
TEST(Batches, OfScatteredLinesChangeNoResult) {
  for (const char *kernel : {"gather", "transpose"})
    for (std::string settings : {"l1.queue_depth=9", "l1.queue_depth=40 l1.lookups_per_cycle=1",
                                 "l1.mshrs=3", "l1.kind=none"}) {
      Model batched("rtx3060m sm.count=2 " + settings), observed("rtx3060m sm.count=2 " + settings);
      std::list<sl_observer> observers;
      for (sl_queue *queue = observed.sim()->queues; queue; queue = queue->next)
        sl_queue_observe(queue,
                         &observers.emplace_back(sl_observer{
                             [](void *, const sl_queue *, sl_queue_event, const sl_payload *) {}}));
      batched.run(kernel_of(kernel));
      observed.run(kernel_of(kernel));
      EXPECT_EQ(listing(batched), listing(observed)) << kernel << " " << settings;
    }
}

} // namespace
