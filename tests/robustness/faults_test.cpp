// Inputs that once gave a wrong answer or were refused, run as a user would. The causes have tests
// of their own beside their code.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/shell.hpp"

#include <gmock/gmock.h>

namespace {

using std::string;
using testing::HasSubstr;

class Faults : public testing::Test {
protected:
  Scratch scratch;

  Json json_of(const string &line) const {
    Outcome outcome = typed(scratch.path(), line + " --format json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json(outcome.out);
  }
};

TEST_F(Faults, TheLargestTablesRunInFourGigabytesOfAddressSpace) {
#ifdef SL_SANITIZED
  GTEST_SKIP() << "AddressSanitizer reserves terabytes of address space";
#endif
  EXPECT_GT(json_of("ulimit -v 4000000; sectorlab run copy --gpu rtx4090 --check-data "
                    "--set l1.mshr_requests=256")["loads_checked"]
                .integer(),
            0);
}

TEST_F(Faults, FetchesThatStoresCauseEndBeforeTheNextKernel) {
  scratch.write("k.kernel", "buffer a u8[4096]\nfor pass in 0..2\nlaunch bytes\n grid 4\n"
                            " block 256\n store a[tid * 4]\nend\nend\n");
  Json kernels = json_of("sectorlab run k.kernel --set l2.write_miss=allocate "
                         "--set clock.dram_mhz=10 --check-data")["kernels"];
  for (size_t kernel : {0, 1})
    EXPECT_EQ(kernels[kernel]["ncu"]["dram__sectors_read.sum"].integer(), 4096 / 32);
}

TEST_F(Faults, FastSmsDoNotBeatTheDramsPeak) {
  Json run = json_of("sectorlab run transpose --cache-control none --set l1.write_miss=allocate "
                     "--set clock.sm_mhz=100000");
  double achieved = run["kernels"][0]["achieved_gbs"]["dram"].number();
  EXPECT_GT(achieved, 0);
  EXPECT_LE(achieved, run["peak_gbs"]["dram"].number());
}

TEST_F(Faults, CorrelateTakesACutTraceOnlyAsPartialAndMarksIt) {
  scratch.write("k.kernel", "buffer a i32[128]\nlaunch k\n grid 4\n block 32\n load a[tid]\nend\n");
  scratch.write("k.csv", "ID,Kernel Name,dram__sectors_read.sum\n0,k,16\n");
  const string correlate = "sectorlab correlate t --ncu k.csv";
  Json whole = json_of("sectorlab trace k.kernel -o t; " + correlate);
  EXPECT_FALSE(whole["kernels"][0]["traffic_left_out"].boolean());

  Outcome refused = typed(scratch.path(), "sed -i /#END_TB/q t/kernel-1.traceg; " + correlate);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("1 of 4 blocks"));
  Json partial = json_of(correlate + " --partial");
  EXPECT_TRUE(partial["kernels"][0]["traffic_left_out"].boolean());
  EXPECT_THAT(partial["warnings"].dump(), HasSubstr("1 of 4 blocks"));
}

TEST_F(Faults, AStudyTakesAMetricsOtherName) {
  scratch.write("k.kernel", "buffer a i32[32]\nlaunch k\n load a[tid]\nend\n");
  scratch.write("s.study", "source = a test\nmetric = dram__sectors_op_read.sum\n[hypothesis a]\n"
                           "[evidence e]\nrun = k.kernel\nrange = 4\n");
  EXPECT_EQ(json_of("sectorlab judge s.study")["hypotheses"][0]["verdict"].text(), "survives");
}

TEST_F(Faults, AnExportWithLabelsAndNamesIsCompared) {
  SKIP_WITHOUT_SHARED();
  Outcome outcome = sectorlab({"correlate", shared_path("faults/traces/small"), "--ncu",
                               shared_path("faults/ncu/label-name.csv")});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("Duration \\(ns\\) +4,000 +[0-9]"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("DRAM reads +16 +16 +0"));
}

} // namespace
