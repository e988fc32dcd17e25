// The whole path: what holds for every config, and that the checks on it can fail.
#include "tests/models/random_workload.hpp"

#include <list>
#include <map>
#include <numeric>
#include <utility>

extern "C" {
#include "models/blocks/merge/ports.h"
#include "models/gpu/parts.h"
}

using testing::AllOf;
using testing::HasSubstr;

namespace {

uint64_t arrived(const sl_cache_counters &cache, std::initializer_list<sl_access_type> types) {
  uint64_t sectors = 0;
  for (sl_access_type type : types)
    sectors += sl_lookups(&cache, type) + cache.passed[type];
  return sectors;
}

void expect_conservation(const sl_counters &c) {
  auto loads = {SL_GLOBAL_LOAD, SL_LOCAL_LOAD, SL_WRITE_FETCH};
  auto stores = {SL_GLOBAL_STORE, SL_LOCAL_STORE};
  auto passed = [](const sl_cache_counters &cache, std::initializer_list<sl_access_type> types) {
    return std::accumulate(
        types.begin(), types.end(), uint64_t(0),
        [&](uint64_t sum, sl_access_type type) { return sum + cache.passed[type]; });
  };
  for (sl_access_type type :
       {SL_GLOBAL_LOAD, SL_LOCAL_LOAD, SL_GLOBAL_STORE, SL_LOCAL_STORE, SL_ATOMIC, SL_REDUCTION})
    EXPECT_EQ(arrived(c.l1, {type}), c.sm.requested[type]);
  EXPECT_EQ(arrived(c.l2, loads), c.l1.fetched + passed(c.l1, loads));
  EXPECT_EQ(arrived(c.l2, {SL_ATOMIC, SL_REDUCTION}),
            c.sm.requested[SL_ATOMIC] + c.sm.requested[SL_REDUCTION]);
  EXPECT_EQ(arrived(c.l2, stores), c.merge.sectors_out);
  EXPECT_EQ(c.merge.acknowledged, c.merge.stores);
  uint64_t written =
      c.combine.stores ? c.combine.sectors_out : c.l2.written_through + c.l2.written_back;
  EXPECT_GE(c.dram.writes, written);
  EXPECT_LE(c.dram.writes, written + c.dram.check_sectors);
  EXPECT_GE(c.dram.reads + c.dram.writes,
            written + c.l2.fetched + passed(c.l2, loads) + c.dram.check_sectors);
  EXPECT_EQ(std::accumulate(c.channel_sectors, c.channel_sectors + SL_MAX_CHANNELS, uint64_t(0)),
            c.dram.reads + c.dram.writes);
}

void expect_at_most_peak_bandwidth(const sl_config &config, const sl_kernel_result &kernel) {
  const sl_counters &c = kernel.counters;
  auto gbs = [&](uint64_t sectors) { return double(sectors) * 32 / kernel.seconds / 1e9; };
  EXPECT_LE(gbs(c.dram.reads + c.dram.writes), sl_config_peak_dram_gbs(&config));
  EXPECT_LE(gbs(std::accumulate(c.slice_sectors, c.slice_sectors + SL_MAX_SLICES, uint64_t(0))),
            sl_config_peak_l2_gbs(&config));
}

// When the last data leaves any DRAM bus, by the log of commands.
struct DataEnd {
  const sl_dram_timing &timing;
  uint64_t clock = 0;
  sl_dram_log log{
      [](void *context, uint32_t, uint32_t, sl_dram_command kind, uint64_t, uint64_t at) {
        auto *end = static_cast<DataEnd *>(context);
        uint64_t latency = kind == SL_READ ? end->timing.cl : end->timing.cwl;
        if (kind == SL_READ || kind == SL_WRITE)
          end->clock = std::max(end->clock, at + latency + end->timing.burst);
      },
      this};
};

// Wakes processes at random, for no reason, whenever the model has just moved.
struct Pest {
  sl_sim *sim;
  uint64_t random = 1, progress = 0;

  static void ring(void *context) {
    auto *pest = static_cast<Pest *>(context);
    uint64_t before = std::exchange(pest->progress, sl_sim_progress(pest->sim));
    for (const sl_process *process = pest->sim->processes; process; process = process->next)
      if (pest->progress != before && sl_random(&pest->random) % 2)
        sl_wake_after(process, 1 + sl_random(&pest->random) % 3);
    pest->sim->alarm = {ring, pest, pest->sim->now_ps + 1};
  }
};

void check_random_gpus(uint64_t first_seed, uint64_t end_seed) {
  for (uint64_t seed = first_seed; seed < end_seed && !testing::Test::HasFailure(); seed++) {
    std::string settings = random_settings(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + settings);
    sl_gpu_options options{.warm_caches = seed % 2 == 0, .check_data = true};
    Model timed(settings, options), fast(settings, {true, options.warm_caches, true});
    for (Model *model : {&timed, &fast}) {
      ASSERT_STREQ(model->attempt(RandomWorkload::make(seed, 6)).error.message, "")
          << (model == &fast ? "fast" : "timed");
      ASSERT_EQ(model->kernels.size(), 3U);
      for (const sl_kernel_result &kernel : model->kernels)
        expect_conservation(kernel.counters);
    }
    for (const sl_kernel_result &kernel : timed.kernels)
      expect_at_most_peak_bandwidth(*config_of(settings), kernel);
    Model reversed(settings, {.warm_caches = options.warm_caches, .reversed = true});
    EXPECT_EQ(listing(reversed.attempt(RandomWorkload::make(seed, 6))), listing(timed));
    if (seed % 4)
      continue;
    Model pestered(settings, options);
    Pest pest{pestered.sim()};
    pestered.sim()->alarm = {Pest::ring, &pest, 0};
    EXPECT_EQ(listing(pestered.attempt(RandomWorkload::make(seed, 6))), listing(timed));
  }
}

// Puts the C merge buffer behind a function that may spoil its pins after each evaluation.
class Saboteur {
public:
  explicit Saboteur(std::function<void(sl_merge_pins &)> spoil) : spoil_(std::move(spoil)) {}
  sl_block_factory factory{make, this};

private:
  struct Block {
    sl_block block;
    sl_block *twin;
    Saboteur *owner;
    sl_merge_pins honest;
  };

  static bool make(void *context, const sl_block_site *site, sl_block **block, sl_error *) {
    static const sl_block_ops ops = {[](sl_block *self, void *pins, sl_error *error) {
                                       auto *own = reinterpret_cast<Block *>(self);
                                       bool ok = sl_block_evaluate(own->twin, pins, error);
                                       own->honest = *static_cast<sl_merge_pins *>(pins);
                                       own->owner->spoil_(*static_cast<sl_merge_pins *>(pins));
                                       return ok;
                                     },
                                     [](sl_block *self, void *, sl_error *error) {
                                       auto *own = reinterpret_cast<Block *>(self);
                                       return sl_block_tick(own->twin, &own->honest, error);
                                     },
                                     [](sl_block *self) {
                                       sl_block_destroy(reinterpret_cast<Block *>(self)->twin);
                                       delete reinterpret_cast<Block *>(self);
                                     }};
    if (site->role == SL_ROLE_MERGE)
      *block =
          &(new Block{{&ops}, sl_reference_create(&site->shape), static_cast<Saboteur *>(context)})
               ->block;
    return true;
  }

  std::function<void(sl_merge_pins &)> spoil_;
};

std::string failure_with(const std::function<void(sl_merge_pins &)> &spoil, const char *kernel,
                         bool fast = false) {
  Saboteur saboteur(spoil);
  Model model("rtx3060m sm.count=2",
              {.fast = fast, .check_data = true, .factory = &saboteur.factory});
  model.attempt(kernel_of(kernel));
  return model.error.status == SL_CHECK_FAILED ? model.error.message : "";
}

const char *const store_then_load = R"(
buffer a f32[32]
launch k
  store a[lane]
  load a[lane] bypass
end
)";

} // namespace

TEST(Gpu, ABlockThatIsNeverIdleChangesNoLaterKernel) {
  Saboteur restless([](sl_merge_pins &pins) { pins.idle_o = false; });
  Model awake("rtx3060m sm.count=2", {.factory = &restless.factory}), asleep("rtx3060m sm.count=2");
  awake.run(kernel_of("stencil"));
  asleep.run(kernel_of("stencil"));
  ASSERT_GT(asleep.kernels.size(), 1U);
  EXPECT_EQ(listing(awake), listing(asleep));
}

TEST(RandomGpus, LoseNothingNeverHangAndIgnoreTheOrderOfProcesses) {
  check_random_gpus(0, 150);
}

TEST(SlowRandomGpus, LoseNothingNeverHangAndIgnoreTheOrderOfProcesses) {
  check_random_gpus(150, 2000);
}

// The policies of models/cache/replacement keep stamps and search, and the block keeps ranks.
TEST(RandomGpus, TheReplacementBlockEqualsThePoliciesInC) {
  static unsigned made;
  sl_block_factory factory{[](void *, const sl_block_site *site, sl_block **block, sl_error *) {
    if (site->shape.kind == SL_REPLACEMENT_POLICY && ++made)
      *block = sl_reference_create(&site->shape);
    return true;
  }};
  for (uint64_t seed = 0; seed < 100; seed++) {
    std::string settings = random_settings(seed);
    sl_gpu_options options{.fast = seed % 5 == 0, .warm_caches = seed % 2 == 0};
    Model plain(settings, options);
    options.factory = &factory;
    Model by_pins(settings, options);
    ASSERT_EQ(listing(by_pins.attempt(RandomWorkload::make(seed, 6))),
              listing(plain.attempt(RandomWorkload::make(seed, 6))))
        << settings;
  }
  EXPECT_GT(made, 200U);
}

TEST(RandomGpus, AKernelOutlastsItsDramTraffic) {
  for (uint64_t seed = 0; seed < 60; seed++) {
    std::string settings = random_settings(seed);
    auto config = config_of(settings);
    DataEnd end{config->dram.timing};
    Model model(settings, {.dram_log = &end.log});
    sl_kernel_result kernel = model.run(kernel_of("transpose", {{"size", "32"}}));
    EXPECT_GE(kernel.cycles * sl_period_ps(config->clock.sm_mhz),
              end.clock * sl_period_ps(config->clock.dram_mhz))
        << settings;
    expect_at_most_peak_bandwidth(*config, kernel);
  }
}

TEST(RandomGpus, EveryPairOfPoliciesWorksAtBothLevels) {
  std::vector<std::string> pairs;
  for (const char *write : {"through", "back", "evict", "local-back"})
    for (const char *miss : {"no-allocate", "allocate", "fetch", "lazy"})
      pairs.push_back(std::string("X.write=") + write + " X.write_miss=" + miss);
  pairs.emplace_back("X.kind=none");
  uint64_t seed = 0;
  for (const std::string &l1 : pairs)
    for (const std::string &l2 : pairs) {
      std::string settings = "plain sm.count=2 merge.entries=2 l2.slices=2 dram.controllers=1 "
                             "l1.sets=1 l1.ways=4 l2.sets=1 l2.ways=4";
      for (auto [text, level] : {std::pair{l1, "l1"}, {l2, "l2"}}) {
        for (size_t at; (at = text.find('X')) != std::string::npos;)
          text.replace(at, 1, level);
        settings += " " + text;
      }
      ASSERT_STREQ(Model(settings, {.check_data = true})
                       .attempt(RandomWorkload::make(seed++, 2))
                       .error.message,
                   "")
          << settings;
    }
}

TEST(FastMode, EqualsTimedModeOnSerialWorkloads) {
  // All but the counters of waiting, which fast mode does not have.
  auto traffic = [](const Model &model) {
    std::string text;
    for (sl_kernel_result kernel : model.kernels) {
      sl_counters &c = kernel.counters;
      c.arbiter.grants = c.arbiter.waited_cycles = c.arbiter.penalties = c.dram.activates =
          c.dram.refresh_stalls = 0;
      std::memset(c.l1.stalls, 0, sizeof c.l1.stalls);
      std::memset(c.l1.stalled_cycles, 0, sizeof c.l1.stalled_cycles);
      text += listing(c);
    }
    return text;
  };
  // No store waits for a fill that ECC asks for, so with those the workloads would not be serial.
  for (const char *gpu : {"rtx3060m", "t4 l2.ecc_fill=no", "rtx4090", "a100-claims",
                          "plain l1.write=back l1.sets=1 l2.slices=1 l2.sets=2 l2.ways=4"})
    for (uint64_t seed = 0; seed < 4; seed++) {
      std::string settings = gpu + std::string(" sm.count=1");
      Model timed(settings), fast(settings, {.fast = true});
      Workload (*make)(uint64_t) = [](uint64_t which) {
        return which == 0   ? kernel_of("chase", {{"size", "3000"}, {"reps", "2"}})
               : which == 1 ? kernel_of("array_fill")
                            : RandomWorkload::make(which, 1, true);
      };
      timed.run(make(seed));
      fast.run(make(seed));
      EXPECT_EQ(traffic(fast), traffic(timed)) << gpu << " " << seed;
    }
}

TEST(DataCheck, CatchesALostAnInventedAndAnOvertakenStore) {
  for (bool fast : {false, true}) {
    EXPECT_EQ(failure_with([](sl_merge_pins &) {}, store_then_load, fast), "");
    EXPECT_THAT(failure_with([](sl_merge_pins &pins) { pins.out_mask_o.sector[1] &= ~0xF0U; },
                             "stream_write", fast),
                HasSubstr("never reached L2"));
    EXPECT_THAT(
        failure_with([](sl_merge_pins &pins) { pins.out_data_o[5] ^= 1; }, "stream_write", fast),
        HasSubstr("which its SM has not stored"));
    EXPECT_THAT(
        failure_with([](sl_merge_pins &pins) { pins.load_blocked_o = 0; }, store_then_load, fast),
        HasSubstr("which it may not see"));
    EXPECT_THAT(
        failure_with([](sl_merge_pins &pins) { pins.out_stores_o = 1; }, "byte_stores", fast),
        HasSubstr("and acknowledged"));
  }
}

TEST(DataCheck, CatchesADirtyLineThatL2Forgets) {
  sl_gpu_options options{.check_data = true};
  sl_error error{};
  std::unique_ptr<sl_gpu, decltype(&sl_gpu_destroy)> gpu(
      sl_gpu_create(config_of("plain l2.slices=1").get(), &options, &error), sl_gpu_destroy);
  Workload workload = kernel_of("stream_write");
  sl_kernel_result kernel{};
  bool found = false;
  ASSERT_TRUE(sl_gpu_run_kernel(gpu.get(), workload.get(), &kernel, &found, &error));
  sl_tags_clear(&gpu->slices[0].cache.tags);
  EXPECT_FALSE(sl_gpu_run_kernel(gpu.get(), workload.get(), &kernel, &found, &error));
  EXPECT_THAT(error.message, HasSubstr("at the end DRAM has"));
}

TEST(Deadlock, NamesTheOldestTransactionAndTheFullQueues) {
  auto stuck = [](sl_merge_pins &pins) {
    pins.in_ready_o = 0;
    pins.idle_o = 1;
  };
  EXPECT_THAT(failure_with(stuck, "stream_write"),
              AllOf(HasSubstr("deadlock"), HasSubstr("oldest transaction: store 0x7f0000000000"),
                    HasSubstr("sm0.l1.request (17 of 17)\n    sm0.merge.request (17 of 17)"),
                    HasSubstr("sm0.merge takes nothing more")));
  EXPECT_THAT(
      failure_with([](sl_merge_pins &pins) { pins.empty_o = pins.idle_o = 0; }, store_then_load),
      HasSubstr("deadlock"));
}

TEST(Deadlock, IsNotABlockThatIsNeverIdleNorASetFullOfDirtyLines) {
  EXPECT_EQ(failure_with([](sl_merge_pins &pins) { pins.idle_o = 0; }, "stencil"), "");
  sl_kernel_result kernel =
      Model("plain l1.write=back l1.sets=1 l1.ways=2 l2.slices=1 l2.sets=1 l2.ways=2",
            {.check_data = true})
          .run(kernel_of("spill"));
  EXPECT_GT(kernel.counters.l1.written_back, 1000U);
}

TEST(Geometry, AnySliceCountSharesTheLoadEvenly) {
  for (uint32_t slices : {1, 3, 24, 36, 80, 144}) {
    sl_counters counters = Model("rtx3060m l2.slices=" + std::to_string(slices))
                               .run(kernel_of("stream_write", {{"size", "368640"}}))
                               .counters;
    for (uint32_t slice = 0; slice < slices; slice++)
      EXPECT_NEAR(double(counters.slice_sectors[slice]), 46080.0 / slices, 0.03 * 46080 / slices)
          << slices;
  }
}

TEST(Geometry, TheSmallestGpuRunsBesideAnother) {
  std::string smallest =
      "plain sm.count=1 l1.sets=1 l1.ways=1 l2.slices=1 l2.sets=1 l2.ways=1 dram.controllers=1 "
      "dram.banks=1 dram.bank_groups=1";
  std::string alone = listing(Model(smallest).run(kernel_of("stencil")).counters);
  Model small(smallest), large("a4000");
  large.run(kernel_of("gather"));
  EXPECT_EQ(listing(small.run(kernel_of("stencil")).counters), alone);
}

TEST(Geometry, OneSliceBehindShallowQueuesStaysBoundedAndOwnsTheStalls) {
  Model model("plain l2.slices=1 l1.queue_depth=1 crossbar.queue_depth=1 crossbar.latency_cycles=1 "
              "l2.queue_depth=1");
  sl_kernel_result kernel = model.run(kernel_of("stream_write", {{"size", "262144"}}));
  EXPECT_GE(kernel.cycles, 32768U); // a sector a cycle
  // Each SM has a dozen places, and a credit for each cycle that one takes to come back.
  EXPECT_LT(model.sim()->pool.used, 48U * (12 + 130) + 150);
  EXPECT_GT(kernel.counters.arbiter.waited_cycles / kernel.counters.arbiter.grants, 40U * 4);
  EXPECT_GT(kernel.counters.l1.stalled_cycles[SL_GLOBAL_STORE][SL_QUEUE_FULL], 0U);
}

TEST(Counters, EqualARecountOfTheTransactions) {
  Model model("rtx3060m l2.sets=2");
  std::map<std::string, uint64_t> sectors;
  std::list<sl_observer> observers;
  auto count = [](void *context, const sl_queue *queue, sl_queue_event event,
                  const sl_payload *payload) {
    std::string key =
        std::strchr(queue->name, '.') + std::string(" ") + sl_op_name(sl_op(payload->op));
    (*static_cast<decltype(sectors) *>(context))[key] +=
        event == SL_POPPED ? sl_popcount(payload->sectors) : 0;
  };
  for (sl_queue *queue = model.sim()->queues; queue; queue = queue->next)
    sl_queue_observe(queue, &observers.emplace_back(sl_observer{count, &sectors}));
  sl_counters c = model.run(kernel_of("transpose_naive", {{"size", "256"}})).counters;
  EXPECT_EQ(sectors[".l1.request store"], sl_lookups(&c.l1, SL_GLOBAL_STORE));
  EXPECT_EQ(sectors[".l1.response load"], sl_lookups(&c.l1, SL_GLOBAL_LOAD));
  EXPECT_EQ(sectors[".l2.request store"], sl_lookups(&c.l2, SL_GLOBAL_STORE));
  EXPECT_EQ(sectors[".l2.response store"], sl_lookups(&c.l2, SL_GLOBAL_STORE));
  EXPECT_EQ(sectors[".l2.request load"], sl_lookups(&c.l2, SL_GLOBAL_LOAD));
  EXPECT_EQ(sectors[".dram.request load"], c.dram.reads);
  EXPECT_EQ(sectors[".dram.request write-back"], c.dram.writes);
  EXPECT_GT(c.dram.writes, 0U);
}

TEST(Counters, OfTheInstancesAddUp) {
  Model model("rtx3060m sm.count=3");
  sl_counters all = model.run(kernel_of("add", {{"size", "4096"}})).counters, one{};
  uint64_t fetched = 0;
  for (const char *l1 : {"sm0.l1", "sm1.l1", "sm2.l1"}) {
    sl_gpu_counters(model.gpu(), l1, &one);
    EXPECT_GT(one.l1.fetched, 0U);
    EXPECT_EQ(one.l2.fetched, 0U);
    fetched += one.l1.fetched;
  }
  EXPECT_EQ(fetched, all.l1.fetched);
}

TEST(Stepping, ChangesNoResult) {
  for (uint64_t seed = 0; seed < 12; seed++) {
    Model whole(random_settings(seed)), stepped(random_settings(seed));
    whole.run(RandomWorkload::make(seed, 4));
    Workload workload = RandomWorkload::make(seed, 4);
    uint64_t until_ps = 0, random = seed;
    for (bool found = true;
         sl_gpu_begin_kernel(stepped.gpu(), workload.get(), &found, &stepped.error) && found;) {
      for (bool done = false; !done;)
        ASSERT_TRUE(sl_gpu_step(stepped.gpu(), until_ps += sl_random(&random) % 100000, &done,
                                &stepped.error));
      ASSERT_TRUE(
          sl_gpu_finish_kernel(stepped.gpu(), &stepped.kernels.emplace_back(), &stepped.error));
    }
    EXPECT_EQ(listing(stepped), listing(whole)) << seed;
  }
}

TEST(Host, CopiesWarmL2AndFlushesAndInvalidationsEmptyIt) {
  auto dram_reads = [](const std::string &commands, const char *settings, bool warm) {
    std::string text =
        "buffer a f32[1024]\n" + commands + "\nlaunch k\nblock 1024\nload a[tid]\nend\n";
    return Model(settings, {.warm_caches = warm, .check_data = true})
        .run(kernel_of(text))
        .counters.dram.reads;
  };
  std::string stored = "launch w\nblock 1024\nstore a[tid]\nend\n";
  EXPECT_EQ(dram_reads("copy a", "plain", false), 128U);
  EXPECT_EQ(dram_reads("copy a", "plain memory.placement=random", true), 0U);
  EXPECT_EQ(dram_reads("copy a[8..24]", "plain", true), 126U);
  EXPECT_EQ(dram_reads("copy a", "plain memory.copy=ignore", true), 128U);
  EXPECT_EQ(dram_reads(stored, "plain", true), 0U);
  EXPECT_EQ(dram_reads(stored + "copy a", "plain memory.copy=invalidate", true), 128U);
  EXPECT_EQ(dram_reads(stored + "flush", "plain", true), 128U);
  EXPECT_EQ(dram_reads(stored + "invalidate a[32..96]", "plain memory.placement=random", true), 8U);
}

TEST(Host, AFlushFindsNoFetchUnderWayInASlowDram) {
  std::string fill = "launch k\nblock 1024\nstore a[tid]\nend\n";
  Model model("rtx3060m l2.write_miss=allocate clock.dram_mhz=10", {.check_data = true});
  EXPECT_EQ(model.run(kernel_of("buffer a f32[1024]\n" + fill + fill)).counters.dram.reads, 128U);
}

TEST(Host, WhatAFlushWritesIsCountedApartFromTheKernels) {
  std::string launches = "launch w\nblock 1024\nstore a[tid]\nend\nflush\n"
                         "launch r\nblock 1024\nload a[tid]\nend\n";
  for (bool warm : {false, true}) {
    Model model("rtx3060m", {.warm_caches = warm});
    sl_kernel_result reader = model.run(kernel_of("buffer a f32[1024]\n" + launches));
    EXPECT_EQ(model.kernels[0].flushed_sectors + model.kernels[0].counters.dram.writes, 0U);
    EXPECT_EQ(reader.flushed_sectors, 128U);
    EXPECT_EQ(reader.counters.dram.writes, 0U);
  }
}
