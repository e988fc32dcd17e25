// The SM's peaks on the presets, and its counters under ncu's names.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <gtest/gtest.h>

namespace {

// One block of 1,024 threads on a GPU with one SM.
Json kernel_with(const std::string &gpu, const std::string &body) {
  Scratch scratch;
  std::string path = scratch.write(
      "k.kernel",
      "buffer a f32[1 << 20]\nlaunch k\nblock 1024\nshared s f32[4096]\n" + body + "\nend\n");
  return sectorlab_json({"run", path, "--gpu", gpu, "--set", "sm.count=1"})["kernels"][0];
}

double cycles_a_warp(const std::string &gpu, const std::string &statement) {
  auto cycles = [&](const std::string &count) {
    return kernel_with(gpu, "unroll i in 0.." + count + "\n" + statement + "\nend")["cycles"]
        .number();
  };
  return (cycles("400") - cycles("200")) / 200 / 32;
}

} // namespace

TEST(SmPeaks, AreThoseOfTheDataSheets) {
  EXPECT_NEAR(32 / cycles_a_warp("t4", "compute fp32()"), 64, 1);
  // This pipe takes all that a scheduler issues, which is 92% of the data sheet's rate.
  EXPECT_NEAR(32 / cycles_a_warp("a4000", "compute fp32()"), 0.92 * 128, 2);
  EXPECT_NEAR(2048 / cycles_a_warp("a100", "compute mma()"), 1024, 10);
  EXPECT_NEAR(512 / cycles_a_warp("t4", "load s[4 * tid] width 16"), 64, 1);
  EXPECT_NEAR(cycles_a_warp("a4000", "load a[tid % 64 * 33 + i % 8 * 4]"), 8.8,
              0.3); // as on an A40
}

TEST(SmCounters, HaveNcusNames) {
  Json kernel = kernel_with("a4000", "load s[2 * tid]\nload a[tid]\nstore a[4096 + tid]"),
       ncu = kernel["ncu"];
  EXPECT_EQ(ncu["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"].integer(), 64);
  EXPECT_EQ(ncu["l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"].integer(), 32);
  EXPECT_EQ(ncu["l1tex__data_pipe_lsu_wavefronts.sum"].integer(), 64 + 32 + 32);
  EXPECT_EQ(ncu["l1tex__m_l1tex2xbar_req_cycles_active.sum"].integer(), 32 + 128);
  EXPECT_EQ(ncu["lts__t_sectors.sum"].integer(), 256);
  EXPECT_NEAR(ncu["dram__throughput.avg.pct_of_peak_sustained_elapsed"].number(),
              100 * kernel["achieved_gbs"]["dram"].number() / 448, 0.01);
}
