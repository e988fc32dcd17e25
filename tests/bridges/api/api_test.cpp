// The public API, against the command, a plain array of bytes, and the config's latencies.
#include "tests/bridges/api/counters.hpp"
#include "tests/bridges/api/model.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <thread>

namespace {

TEST(Api, RunsWorkloadsAsTheCommandDoes) {
  Scratch scratch;
  ASSERT_EQ(sectorlab({"trace", "atomics", "-o", scratch.path("trace")}).status, 0);
  std::string ours = scratch.write("my.gpu", "base = t4\nl2.ways = 4\n");
  std::string theirs = scratch.write("gpgpusim.config", "-gpgpu_n_clusters 4\n-made_up 1\n");
  const std::string cases[][4] = {
      {scratch.path("trace"), ours, "timed", "2"},
      {source_path("models/workload/language/builtin/add.kernel"), ours, "fast", "1"},
      {"transpose_naive", theirs, "timed", "1"}};
  for (const auto &[input, config, mode, threads] : cases) {
    Json expected = sectorlab_json(
        {"run", input, "--config", config, "--mode", mode, "--set", "l1.latency_cycles=50"});
    sectorlab_gpu *gpu = sectorlab_create();
    ASSERT_FALSE(sectorlab_load_config(gpu, config.c_str()) ||
                 sectorlab_set(gpu, "mode", mode.c_str()) ||
                 sectorlab_set(gpu, "threads", threads.c_str()) ||
                 sectorlab_set(gpu, "l1.latency_cycles", "50") || sectorlab_start(gpu) ||
                 sectorlab_open_workload(gpu, input.c_str(), nullptr))
        << sectorlab_message(gpu);
    EXPECT_EQ(std::string(sectorlab_notes(gpu)).find("made_up") != std::string::npos,
              config == theirs);
    const char *name = nullptr;
    for (const Json &kernel : expected["kernels"].items()) {
      ASSERT_EQ(sectorlab_run_kernel(gpu, &name, nullptr, nullptr), SECTORLAB_OK);
      EXPECT_EQ(name, kernel["name"].text());
      EXPECT_EQ(differing_counters(kernel, gpu), "");
    }
    EXPECT_EQ(sectorlab_run_kernel(gpu, &name, nullptr, nullptr), SECTORLAB_OK);
    EXPECT_EQ(name, nullptr);
    sectorlab_destroy(gpu);
  }
}

TEST(Api, AccessesTakeTheConfigsLatencies) {
  for (const std::string &mode : modes) {
    Model model(mode + "l1.latency_cycles=20 crossbar.latency_cycles=30 l2.latency_cycles=100");
    sectorlab_port *port = model.attach("sm1.l1");
    model.start();
    model.ok(sectorlab_advance(model.gpu, uint64_t{1} << 50));
    sectorlab_access load = access_of(SECTORLAB_LOAD, 0x1000, 128);
    EXPECT_GT(model.cycles_of(port, load), 300U);
    EXPECT_EQ(model.cycles_of(port, load), 1 + 20U); // it leaves at the next edge
    load.size = 4;
    load.flags = SECTORLAB_BYPASS_L1;
    EXPECT_NEAR(model.cycles_of(port, load), 1 + 20 + 2 * 30 + 100, 4);
    EXPECT_EQ(model.counter("dram__bytes_read.sum"), 128);
    EXPECT_EQ(model.counter("l1.sectors.global_load.hit"), 4);
    model.ok(sectorlab_drain(model.gpu));
    EXPECT_EQ(sectorlab_next_ps(model.gpu), SECTORLAB_NEVER);
  }
}

// Many accesses are under way at once, and each must see exactly those that were sent before it.
void check_random_traffic(Model &model, sectorlab_port *port, bool has_atomics, bool has_fences) {
  const uint64_t base = 0x7f0000001ff3;
  std::mt19937 random(1);
  Bytes memory(12000);
  std::generate(memory.begin(), memory.end(), std::ref(random));
  sectorlab_access all = access_of(SECTORLAB_STORE, base, memory.size(), memory.data());
  model.ok(sectorlab_debug(model.gpu, &all));
  size_t sent = 0, right = 0;
  for (; sent < 300; sent++) {
    size_t size = 1 + random() % 300, first = random() % (sent % 2 ? 500 : memory.size() - size);
    uint32_t op = SECTORLAB_LOAD + random() % (has_atomics ? 4 : 2);
    Bytes written(size), enables(size), expected(size);
    for (size_t i = 0; i < size; i++) {
      written[i] = random();
      enables[i] = sent % 3 || random() % 2;
      expected[i] = enables[i] ? memory[first + i] : 0;
      memory[first + i] = enables[i] && op != SECTORLAB_LOAD ? written[i] : memory[first + i];
    }
    sectorlab_access access = access_of(op, base + first, size, written.data());
    access.enables = sent % 3 ? nullptr : enables.data();
    access.flags = op == SECTORLAB_LOAD && random() % 4 == 0 ? SECTORLAB_BYPASS_L1 : 0;
    sectorlab_access fence = access_of(SECTORLAB_FENCE);
    if (has_fences && random() % 20 == 0)
      model.ok(sectorlab_send(port, &fence, nullptr, nullptr));
    Callback check = [&right, expected](sectorlab_port *, const sectorlab_access *done) {
      right += !done->read_bytes || !memcmp(done->read_bytes, expected.data(), expected.size());
      return SECTORLAB_OK;
    };
    model.ok(sectorlab_send(port, &access, call, model.keep(check)));
    model.ok(sectorlab_advance(model.gpu, sectorlab_now_ps(model.gpu) + random() % 20000));
  }
  model.ok(sectorlab_flush(model.gpu));
  EXPECT_EQ(right, sent);
  Bytes found(memory.size());
  all = access_of(SECTORLAB_LOAD, base, found.size(), nullptr, found.data());
  model.ok(sectorlab_debug(model.gpu, &all));
  EXPECT_TRUE(found == memory);
}

TEST(Api, CarriesDataFromEveryLinkAndUnderEveryKindOfCache) {
  for (const std::string &mode : modes) {
    for (const std::string link : links) {
      SCOPED_TRACE(mode + link);
      Model model(mode);
      sectorlab_port *port = model.attach(link);
      model.start();
      check_random_traffic(model, port, link != "slice0.dram", link == "sm0.l1");
    }
    for (const char *settings :
         {"l1.write=back l2.slices=3 memory.placement=random memory.page_bytes=4096",
          "l1.kind=none l2.kind=none", "memory.line_bytes=32 combine.entries=4 merge.entries=0",
          "l1.queue_depth=1 l2.queue_depth=1 l1.mshrs=1 l2.write=through clock.l2_mhz=777"}) {
      SCOPED_TRACE(mode + settings);
      Model model(mode + settings);
      sectorlab_port *port = model.attach("sm0.l1");
      for (const char *link : {"sm0.merge", "sm0.port", "slice0.l2", "slice0.dram"})
        model.attach(link, StoreHoarder(), 2);
      model.start();
      check_random_traffic(model, port, true, true);
    }
  }
}

TEST(Api, AnotherSmSeesAStoreOnceBothHaveFenced) {
  Model model("l1.write=back l1.skip_small_stores=no");
  sectorlab_port *writer = model.attach("sm0.l1"), *reader = model.attach("sm1.l1");
  model.start();
  uint32_t before = model.load(reader, 64), seen = 0;
  model.store(writer, 64, ~before);
  sectorlab_access look = access_of(SECTORLAB_LOAD, 64, sizeof seen, nullptr, &seen);
  model.ok(sectorlab_send(reader, &look, nullptr, nullptr));
  expect_refusal(model, sectorlab_debug(model.gpu, &look), SECTORLAB_BUSY, "under way");
  model.ok(sectorlab_drain(model.gpu));
  expect_refusal(model, sectorlab_debug(model.gpu, &look), SECTORLAB_BUSY, "an L1 has newer");
  model.fence(writer);
  EXPECT_EQ(model.load(reader, 64), before);
  sectorlab_access fence = access_of(SECTORLAB_FENCE);
  for (int i = 0; i < 200; i++) // more than an SM has warps
    model.ok(sectorlab_send(reader, &fence, nullptr, nullptr));
  EXPECT_EQ(model.load(reader, 64), ~before);

  model.ok(sectorlab_drain(model.gpu));
  double hits = model.counter("l1.sectors.global_load.hit");
  model.ok(sectorlab_debug(model.gpu, &look));
  EXPECT_EQ(seen, ~before); // which only L2 has
  seen = 5;
  sectorlab_access change = access_of(SECTORLAB_STORE, 64, sizeof seen, &seen);
  model.ok(sectorlab_debug(model.gpu, &change));
  EXPECT_EQ(model.load(reader, 64), 5U);
  EXPECT_EQ(model.load(writer, 64), 5U);
  EXPECT_EQ(model.counter("l1.sectors.global_load.hit"), hits + 1);
}

TEST(Api, WorkloadsAndAccessesTakeTurns) {
  for (const std::string &mode : modes) {
    Model model(mode + "l1.write=back merge.max_age_cycles=0 merge.pause_cycles=0");
    sectorlab_port *port = model.attach("sm0.l1");
    model.attach("slice0.dram", StoreHoarder());
    model.start();
    for (uint32_t turn = 0; turn < 3; turn++) {
      model.store(port, 0x100, turn);
      model.ok(model.run("add", "size=256"));
      EXPECT_EQ(model.counter("dram__bytes_read.sum"), 2 * 256 * 8);
      EXPECT_EQ(model.load(port, 0x100), turn);
    }
  }
}

TEST(Api, AccessesShareTheLinksWithARunningKernel) {
  for (const std::string &mode : modes) {
    Model model(mode + "merge.max_age_cycles=0 merge.pause_cycles=0");
    sectorlab_port *port = model.attach("sm0.l1");
    model.start();
    uint32_t count = 0;
    Callback again = [&](sectorlab_port *, const sectorlab_access *) {
      sectorlab_access store = access_of(SECTORLAB_STORE, 4 * uint64_t{count++}, 4, &count);
      return sectorlab_send(port, &store, count < 20000 ? call : nullptr, &again);
    };
    sectorlab_progress *begin = [](void *first, sectorlab_gpu *) {
      return (*static_cast<Callback *>(first))(nullptr, nullptr);
    };
    Callback once = [&](sectorlab_port *, const sectorlab_access *) {
      return count ? SECTORLAB_OK : again(nullptr, nullptr);
    };
    const char *name = nullptr;
    model.ok(sectorlab_open_workload(model.gpu, "add", nullptr));
    model.ok(sectorlab_run_kernel(model.gpu, &name, begin, &once));
    EXPECT_EQ(model.counter("l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"), 20000 + 1024 / 4);
    model.ok(model.run("add")); // which has to find L1 empty
    EXPECT_EQ(model.load(port, 4 * uint64_t{19999}), 20000U);
  }
}

TEST(Api, CallbacksKeepTimeAndCannotSimulate) {
  Model model;
  sectorlab_port *port = model.attach("sm0.l1");
  model.start();
  std::vector<uint64_t> times;
  void *note = model.keep([&](sectorlab_port *, const sectorlab_access *access) {
    EXPECT_EQ(access, nullptr);
    times.push_back(sectorlab_now_ps(model.gpu));
    expect_refusal(model, sectorlab_destroy(model.gpu), SECTORLAB_MISUSE, "a callback cannot");
    return times.size() < 3 ? SECTORLAB_OK : sectorlab_drain(model.gpu);
  });
  for (uint64_t delay_ps : {9000000000L, 1500L, 0L, 9000001000L})
    model.ok(sectorlab_call_after(port, delay_ps, call, note));
  expect_refusal(model, sectorlab_drain(model.gpu), SECTORLAB_MISUSE, "sectorlab_drain: a callb");
  EXPECT_EQ(times, (std::vector<uint64_t>{1000, 2000, 9000000000}));

  Model stopped;
  stopped.start();
  stopped.ok(sectorlab_open_workload(stopped.gpu, "stencil", nullptr));
  sectorlab_progress *stop = [](void *, sectorlab_gpu *gpu) {
    return sectorlab_now_ps(gpu) ? SECTORLAB_STOPPED : SECTORLAB_OK;
  };
  const char *name = "";
  expect_refusal(stopped, sectorlab_run_kernel(stopped.gpu, &name, stop, nullptr),
                 SECTORLAB_STOPPED, "has ended the run");
  EXPECT_GT(stopped.counter("sm.blocks"), 0);
}

TEST(Api, AKernelsNameOutlivesItsWorkload) {
  Model model;
  model.start();
  const char *name = nullptr;
  model.ok(sectorlab_open_workload(model.gpu, "vecadd", nullptr));
  model.ok(sectorlab_run_kernel(model.gpu, &name, nullptr, nullptr));
  model.ok(sectorlab_open_workload(model.gpu, "copy", nullptr));
  EXPECT_STREQ(name, "vecadd");
}

TEST(Api, MistakesGetAMessageAndChangeNothing) {
  Model model("check_data=no");
  sectorlab_gpu *gpu = model.gpu;
  sectorlab_port *port = model.attach("sm0.l1"), *dram = model.attach("slice1.dram"), *other;
  auto misuse = [&](sectorlab_status status, const char *words) {
    expect_refusal(model, status, SECTORLAB_MISUSE, words);
  };
  auto bad_input = [&](sectorlab_status status, const char *words) {
    expect_refusal(model, status, SECTORLAB_BAD_INPUT, words);
  };
  const char *text = nullptr, *defines[] = {"size", nullptr};
  misuse(sectorlab_load_preset(gpu, "t4"), "loaded already");
  misuse(sectorlab_drain(gpu), "call sectorlab_start first");
  misuse(sectorlab_set(gpu, "mode", nullptr), "NULL");
  misuse(sectorlab_attach(gpu, "sm0.l1", &other), "has a port already");
  misuse(sectorlab_intercept(port, 0, call, nullptr), "capacity");
  bad_input(sectorlab_set(gpu, "l2.way", "1"), "l2.ways");
  bad_input(sectorlab_set(gpu, "mode", "slow"), "timed or fast");
  for (const char *link : {"", "sm0", "sm00.l1", "sm4294967296.l1", "slice0.l1", "sm-1.l1"})
    bad_input(sectorlab_attach(gpu, link, &other), "there is no link");
  bad_input(sectorlab_start(gpu), "no link slice1.dram, as l2.slices is 1");
  model.ok(sectorlab_set(gpu, "l2.slices", "2"));
  model.start();
  misuse(sectorlab_set(gpu, "l2.ways", "1"), "has started already");
  model.ok(sectorlab_get(gpu, "l2.ways", &text));
  EXPECT_STREQ(text, "4");
  misuse(sectorlab_run_kernel(gpu, &text, nullptr, nullptr), "sectorlab_open_workload first");
  bad_input(sectorlab_open_workload(gpu, "stencl", nullptr), "did you mean stencil");
  bad_input(sectorlab_open_workload(gpu, "add", defines), "NAME=VALUE");
  double value = 0;
  bad_input(sectorlab_counter(gpu, "dram.read", &value), "did you mean dram.reads");
  misuse(sectorlab_advance(gpu, SECTORLAB_NEVER), "2^56");
  misuse(sectorlab_call_after(port, SECTORLAB_NEVER, call, nullptr), "a second");

  const std::pair<sectorlab_access, const char *> accesses[] = {
      {{}, "struct_size"},
      {access_of(SECTORLAB_FLUSH), "op is not"},
      {access_of(SECTORLAB_LOAD), "size is not"},
      {access_of(SECTORLAB_LOAD, 0, SIZE_MAX), "size is not"},
      {access_of(SECTORLAB_LOAD, UINT64_MAX, 2), "past the last address"},
      {access_of(SECTORLAB_STORE, 0, 4), "write_bytes is NULL"},
      {{sizeof(sectorlab_access), SECTORLAB_LOAD, 4, 0, 4}, "flag"},
      {access_of(SECTORLAB_FENCE), "a fence is sent on smN.l1"},
      {access_of(SECTORLAB_ATOMIC, 0, sizeof value, &value), "only loads and stores"}};
  for (const auto &[access, words] : accesses)
    misuse(sectorlab_transport(dram, &access), words);
  struct {
    sectorlab_access access = access_of(SECTORLAB_LOAD, UINT64_MAX, 1);
    uint64_t later_field = 1;
  } newer;
  newer.access.struct_size = sizeof newer;
  misuse(sectorlab_transport(port, &newer.access), "this version of the library lacks");
  newer.later_field = 0;
  model.ok(sectorlab_transport(port, &newer.access));
  EXPECT_EQ(model.counter("dram.reads"), 1);
  misuse(sectorlab_advance(gpu, 0), "not from now");
  EXPECT_EQ(sectorlab_start(nullptr), SECTORLAB_MISUSE);
  EXPECT_EQ(sectorlab_transport(nullptr, &newer.access), SECTORLAB_MISUSE);
  model.ok(sectorlab_send(port, &newer.access, nullptr, nullptr)); // for destroy to free
}

TEST(Api, GpusOnTwoThreadsShareNothing) {
  auto cycles = [](double *result) {
    Model model;
    model.attach("slice0.dram", StoreHoarder());
    model.start();
    model.ok(model.run("transpose_naive"));
    *result = model.counter("gpc__cycles_elapsed.avg");
  };
  double alone = 0, first = 1, second = 2;
  cycles(&alone);
  std::thread other(cycles, &first);
  cycles(&second);
  other.join();
  EXPECT_EQ(first, alone);
  EXPECT_EQ(second, alone);
}

} // namespace
