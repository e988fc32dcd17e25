// Long latencies are reported as they are, by each command that measures them.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

namespace {

using std::to_string;
using testing::HasSubstr;

class LongLatency : public testing::Test {
protected:
  Scratch scratch;
  std::string kernel = scratch.write("k.kernel", "buffer a i32[32]\nlaunch k\n load a[tid]\nend\n");

  Words run(int l2_cycles) const {
    return {"run",
            kernel,
            "--explain",
            "--set",
            "dram.refresh=off",
            "--set",
            "l2.latency_cycles=" + to_string(l2_cycles)};
  }

  int64_t latency_with(int l2_cycles) const {
    Json pairs = sectorlab_json(run(l2_cycles))["kernels"][0]["explain"]["load_latency_cycles"];
    EXPECT_EQ(pairs.items().size(), 1U);
    return pairs[0][0].integer();
  }
};

TEST_F(LongLatency, GrowsCycleForCycleInExplain) {
  int64_t expected = latency_with(1000) + 9000;
  EXPECT_EQ(latency_with(10000), expected);
  EXPECT_THAT(
      sectorlab(run(10000)).out,
      testing::AllOf(HasSubstr("median " + to_string(expected) + ","), HasSubstr("8192 to 12287")));
}

TEST_F(LongLatency, IsJudged) {
  std::string study =
      scratch.write("s.study", "source = a test\n[hypothesis right]\nl2.latency_cycles = 10000\n"
                               "[hypothesis wrong]\nl2.latency_cycles = 9000\n"
                               "[evidence e]\nrun = k.kernel\nmetric = load_latency_cycles\n"
                               "dram.refresh = off\nrange = " +
                                   to_string(latency_with(10000)) + "\n");
  Json hypotheses = sectorlab_json({"judge", study})["hypotheses"];
  EXPECT_EQ(hypotheses[0]["verdict"].text(), "survives");
  EXPECT_EQ(hypotheses[1]["verdict"].text(), "refuted");
}

TEST_F(LongLatency, IsMeasured) {
  Json latencies =
      sectorlab_json({"measure", "--config", source_path("tests/robustness/samples/sample.gpu"),
                      "--set", "l1.sets=1", "--set", "l1.carve_out=no", "--set",
                      "l1.latency_cycles=10000"})["latency_cycles"];
  EXPECT_EQ(latencies["l1"].integer(), 10000);
  EXPECT_GT(latencies["l2"].integer(), 10000);
}

} // namespace
