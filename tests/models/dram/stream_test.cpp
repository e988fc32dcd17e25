// The share of DRAM's peak that each generation reaches in long streams, and Ada's rate in L2.
#include "tests/models/model.hpp"

namespace {

using std::string;
using testing::AllOf;
using testing::Ge;
using testing::Le;

// Between a short and a long launch that sums `sources` arrays into another. A small L2 soon
// reaches steady write-backs.
double percent_of_peak(const string &gpu, int sources) {
  string settings = gpu + " l2.set_map=ipoly l2.sets=16";
  double peak_gbs = sl_config_peak_dram_gbs(config_of(settings).get());
  auto run = [&](int waves) {
    int blocks = int(waves * std::max(peak_gbs, 600.0) * 2 / (sources + 1));
    return Model(settings).run(
        kernel_of("buffer a f32x4[1 << 24]\nlaunch k\ngrid " + std::to_string(blocks) +
                  "\nblock 256\nunroll i in 0.." + std::to_string(sources) +
                  "\nload x[i] = a[(i + 1 << 22) + tid]\nend\nstore a[tid] = x[" +
                  std::to_string(sources - 1) + "]\nend\n"));
  };
  sl_kernel_result first = run(1), second = run(4);
  auto bytes = [](const sl_kernel_result &kernel) {
    return 32 * double(kernel.counters.dram.reads + kernel.counters.dram.writes);
  };
  return (bytes(second) - bytes(first)) / (second.seconds - first.seconds) / peak_gbs / 1e7;
}

} // namespace

// The copies are those of RRZE-HPC/gpu-benches; the T4's sum is from a public ncu report.
TEST(SlowStreams, ReachWhatHardwareReaches) {
  const struct {
    const char *gpu;
    int sources;
    double percent;
  } streams[] = {{"v100", 1, 90},  {"t4", 2, 86},  {"a100", 1, 85}, {"a40", 1, 94},
                 {"a40", 3, 96.3}, {"l40", 1, 92}, {"l40", 3, 96},  {"gh200", 3, 94}};
  for (const auto &stream : streams)
    EXPECT_NEAR(percent_of_peak(stream.gpu, stream.sources), stream.percent, 4) << stream.gpu;
}

TEST(SlowStreams, TheRtx4090CopiesWithinL2AtItsMeasuredRate) {
  auto seconds = [](int repeats) {
    return Model("rtx4090", {.warm_caches = true})
        .run(kernel_of("buffer a f32x4[131072]\nbuffer b f32x4[131072]\ncopy a, b\nlaunch k\n"
                       "grid 512, " +
                       std::to_string(repeats) +
                       "\nblock 256\nlet i = (blockIdx.x + 37 * blockIdx.y) % 512 * 256 + "
                       "threadIdx.x\nload x = a[i] bypass\nstore b[i] = x\nend\n"))
        .seconds;
  };
  EXPECT_THAT(8.0 * (4 << 20) / (seconds(12) - seconds(4)) / 1e9, AllOf(Ge(3254), Le(3645)));
}
