// Large waveforms, and a disk that has no room for them.
#include "tests/waves/fixture.hpp"

namespace {

using testing::HasSubstr;

// A declared signal of 4 KiB that changes in each cycle, with no model running.
class WideSignal : public Waves {
protected:
  static constexpr size_t kBytes = 4096;

  void drive(uint64_t cycles, const std::function<void(uint64_t cycle, uint8_t *bytes)> &fill) {
    build();
    sl_signal *wide = sl_waves_declare(waves, "top.inner.wide", 8 * kBytes, nullptr);
    ASSERT_TRUE(start()) << error.message;
    uint8_t bytes[kBytes] = {};
    for (uint64_t cycle = 0; cycle < cycles; cycle++) {
      model->sim.now_ps = cycle * kPeriodPs;
      fill(cycle, bytes);
      sl_waves_set(waves, wide, bytes);
    }
  }

  static void count(uint64_t cycle, uint8_t *bytes) { memcpy(bytes, &cycle, sizeof cycle); }

  static void scramble(uint64_t cycle, uint8_t *bytes) {
    for (size_t at = 0; at < kBytes; at += SL_MAX_LINE_BYTES)
      sl_synthetic_bytes(cycle * kBytes + at, bytes + at);
  }

  static void expect_cycles(const Waveform &wave, uint64_t from, uint64_t to,
                            void (*fill)(uint64_t, uint8_t *)) {
    uint8_t bytes[kBytes] = {};
    for (uint64_t cycle = from; cycle < to; cycle += 1 + (to - from) / 50) {
      fill(cycle, bytes);
      EXPECT_TRUE(wave.at("top.inner.wide", cycle * kPeriodPs) == binary(bytes, kBytes)) << cycle;
    }
  }
};

TEST_F(WideSignal, SpansSeveralSections) {
  drive(1100, count);
  expect_cycles(finish(), 0, 1100, count);
}

TEST_F(WideSignal, HistoryIsBounded) {
  options.trigger = SL_TRIGGER_FAILURE;
  options.before_cycles = 1'000'000;
  drive(20'000, count);
  sl_error_set(&model->sim.error, SL_CHECK_FAILED, "lost");
  FileSizeLimit spares_the_writing(400 << 10);
  close();
  EXPECT_TRUE(summary.history_was_cut);
  EXPECT_EQ(summary.to_cycle, 20'000);
  EXPECT_NEAR(summary.to_cycle - summary.from_cycle, double{64 << 20} / kBytes, 100);
  expect_cycles(Waveform(path), summary.from_cycle, summary.from_cycle + 5, count);
}

TEST_F(WideSignal, LackOfRoomEndsTheRecordingWithAReadableFile) {
  FileSizeLimit limit(500 << 10);
  drive(1000, scramble);
  EXPECT_FALSE(close());
  EXPECT_EQ(error.status, SL_SYSTEM);
  Waveform wave(path);
  EXPECT_THAT(error.message, HasSubstr("stops at " + std::to_string(wave.end_ps) + " ps"));
  EXPECT_GT(wave.end_ps, 50 * kPeriodPs);
  expect_cycles(wave, 0, wave.end_ps / kPeriodPs, scramble);
}

TEST_F(WideSignal, AWriteThatFailsWithoutWarningIsReported) {
  drive(100, scramble);
  FileSizeLimit limit(100 << 10);
  EXPECT_FALSE(close());
  EXPECT_THAT(error.message, HasSubstr("x.fst: cannot write"));
  EXPECT_THAT(error.message, HasSubstr("damaged"));
}

TEST_F(WideSignal, WholeOrNothingSparesOlderFilesUntilTheEnd) {
  options.whole_or_nothing = true;
  auto files = [&] {
    return std::distance(std::filesystem::directory_iterator(scratch.path()), {});
  };
  sl_output_rules forced{.force = true};
  options.rules = &forced;
  scratch.write("x.fst", "older");
  drive(100, scramble);
  {
    FileSizeLimit limit(100 << 10);
    EXPECT_FALSE(close());
  }
  EXPECT_EQ(files(), 1);
  drive(10, count);
  EXPECT_EQ(read_file(path), "older");
  expect_cycles(finish(), 0, 10, count);
  EXPECT_EQ(files(), 2);
  EXPECT_THAT(save_file(), HasSubstr("x.fst\"\n"));
}

TEST_F(Waves, WithoutRoomToStartNoFileIsLeft) {
  FileSizeLimit limit(40 << 10);
  build();
  EXPECT_FALSE(start());
  EXPECT_FALSE(close());
  EXPECT_THAT(error.message, HasSubstr("x.fst: the limit on file size"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

} // namespace
