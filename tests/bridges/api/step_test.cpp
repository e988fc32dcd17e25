// A workload that is stepped through the public API.
#include "tests/bridges/api/counters.hpp"
#include "tests/bridges/api/model.hpp"
#include "tests/support/files.hpp"

namespace {

// A step of 0 goes from each edge with work to the next.
void step_to_the_end(sectorlab_gpu *gpu, uint64_t step_ps) {
  for (int is_running = 1; is_running;) {
    uint64_t until_ps = step_ps ? sectorlab_now_ps(gpu) + step_ps : sectorlab_next_ps(gpu);
    ASSERT_EQ(sectorlab_step_kernel(gpu, until_ps, &is_running), SECTORLAB_OK)
        << sectorlab_message(gpu);
    ASSERT_TRUE(is_running ? sectorlab_now_ps(gpu) == until_ps : sectorlab_now_ps(gpu) <= until_ps);
  }
}

TEST(ApiSteps, OfAnySizeGiveTheCommandsResults) {
  Scratch scratch;
  std::string input = scratch.write("k.kernel", three_launches);
  for (auto [mode, control] : {std::pair{"timed", "all"}, {"timed", "none"}, {"fast", "none"}}) {
    Json expected =
        sectorlab_json({"run", input, "--gpu", "t4", "--mode", mode, "--cache-control", control});
    for (uint64_t step_ps : {0, 333, 70'001, 1'000'000'000}) {
      SCOPED_TRACE(std::string(mode) + " " + control + " " + std::to_string(step_ps));
      sectorlab_gpu *gpu = sectorlab_create();
      ASSERT_FALSE(sectorlab_load_preset(gpu, "t4") || sectorlab_set(gpu, "mode", mode) ||
                   sectorlab_set(gpu, "cache_control", control) || sectorlab_start(gpu) ||
                   sectorlab_open_workload(gpu, input.c_str(), nullptr));
      const char *name = nullptr;
      for (const Json &kernel : expected["kernels"].items()) {
        ASSERT_EQ(sectorlab_begin_kernel(gpu, &name), SECTORLAB_OK);
        EXPECT_STREQ(name, "k");
        step_to_the_end(gpu, step_ps);
        EXPECT_EQ(differing_counters(kernel, gpu), "");
      }
      EXPECT_EQ(sectorlab_begin_kernel(gpu, &name), SECTORLAB_OK);
      EXPECT_EQ(name, nullptr);
      sectorlab_destroy(gpu);
    }
  }
}

TEST(ApiSteps, EveryCallThatSimulatesCarriesTheKernelOn) {
  Scratch scratch;
  std::string input = scratch.write("k.kernel", three_launches);
  auto advance = [](sectorlab_gpu *gpu) { return sectorlab_advance(gpu, 1'000'000'000); };
  for (auto *end : {sectorlab_drain, sectorlab_flush, +advance}) {
    Model model;
    sectorlab_port *port = model.attach("sm0.l1");
    model.start();
    const char *name = nullptr;
    model.ok(sectorlab_open_workload(model.gpu, input.c_str(), nullptr));
    model.ok(sectorlab_begin_kernel(model.gpu, &name));
    model.store(port, 64, 7);
    EXPECT_EQ(model.load(port, 64), 7U);
    expect_refusal(model, sectorlab_begin_kernel(model.gpu, &name), SECTORLAB_BUSY, "is running");
    expect_refusal(model, model.run("add"), SECTORLAB_BUSY, "is running");
    int is_running = 1;
    expect_refusal(model, sectorlab_step_kernel(model.gpu, 0, &is_running), SECTORLAB_MISUSE,
                   "is not from now");
    EXPECT_EQ(model.counter("sm__cycles_elapsed.avg"), 0);
    model.ok(end(model.gpu));
    EXPECT_GT(model.counter("sm__cycles_elapsed.avg"), 0);
    uint64_t end_ps = sectorlab_now_ps(model.gpu);
    model.ok(sectorlab_step_kernel(model.gpu, end_ps + 5000, &is_running));
    EXPECT_FALSE(is_running);
    EXPECT_EQ(sectorlab_now_ps(model.gpu), end_ps);
  }
}

TEST(ApiSteps, AFirstKernelFindsWhatPortsHaveLeftInAWarmL2) {
  Scratch scratch;
  std::string input =
      scratch.write("k.kernel", "buffer a f32[32] at 0x10000\nlaunch k\nload x = a[tid]\nend\n");
  for (const std::string &mode : modes) {
    for (auto [control, sectors] : {std::pair{"none", 3}, {"all", 4}}) {
      Model model(mode + "cache_control=" + control);
      sectorlab_port *port = model.attach("sm1.l1");
      model.start();
      model.load(port, 0x10000);
      model.ok(model.run(input));
      EXPECT_EQ(model.counter("dram__sectors_read.sum"), sectors) << mode << control;
    }
  }
}

} // namespace
