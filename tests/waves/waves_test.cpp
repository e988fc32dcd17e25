#include "tests/support/files.hpp"
#include "tests/waves/toy_model.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <bitset>
#include <functional>
#include <memory>
#include <sstream>

namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::string binary(const uint8_t *bytes, size_t count) {
  std::string digits;
  while (count--)
    digits += std::bitset<8>(bytes[count]).to_string();
  return digits;
}

// Fails writes beyond a size, as a full disk does.
class FileSizeLimit {
public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    signal(SIGXFSZ, handler_);
  }

private:
  void (*handler_)(int);
  rlimit before_{};
};

class Waves : public testing::Test {
protected:
  Scratch scratch;
  std::string path = scratch.path("x.fst");
  sl_waves_options options{.path = path.c_str(), .period_ps = kPeriodPs};
  sl_waves *waves = nullptr;
  std::unique_ptr<ToyModel> model;
  sl_waves_summary summary{};
  sl_error error{};

  void build(uint16_t fails_at = UINT16_MAX) {
    waves = sl_waves_open(&options, &error);
    if (!waves)
      throw std::runtime_error(error.message);
    model = std::make_unique<ToyModel>(waves, fails_at);
  }

  bool start() { return sl_waves_start(waves, &model->sim, &error); }
  bool close() { return sl_waves_close(waves, &model->sim.error, &summary, &error); }

  Waveform finish() {
    EXPECT_TRUE(close()) << error.message;
    return Waveform(path);
  }

  // Runs the kernels "first", "second" and "first" again.
  Waveform record(uint64_t cycles = 200, uint16_t fails_at = UINT16_MAX) {
    build(fails_at);
    EXPECT_TRUE(start()) << error.message;
    launches_ps.clear();
    for (const char *name : {"first", "second", "first"}) {
      launches_ps.push_back(model->sim.now_ps);
      sl_waves_begin_kernel(waves, launches_ps.size(), name);
      if (!model->run(cycles))
        break;
      sl_waves_end_kernel(waves);
    }
    return finish();
  }
  std::vector<uint64_t> launches_ps;

  // Every lane and depth equals the model's log, from the start of the file to its end.
  void expect_queues_as_logged(const Waveform &wave) {
    for (auto [name, expected] : model->taken) {
      std::erase_if(expected, [&](const Change &change) {
        return change.time_ps < wave.begin_ps || change.time_ps >= wave.end_ps;
      });
      EXPECT_EQ(wave.texts(name), expected) << name;
      const auto &depths = model->depths.at(name);
      for (uint64_t time = wave.begin_ps; time < wave.end_ps; time += kPeriodPs / 2) {
        auto after = depths.upper_bound(time);
        uint64_t depth = after == depths.begin() ? 0 : std::prev(after)->second;
        ASSERT_EQ(wave.number_at(name + "_depth", time), depth) << name << " at " << time;
      }
    }
  }

  // When a request entered its SM's first queue.
  uint64_t issue_ps(unsigned sm, size_t n) {
    return model->taken.at("sm" + std::to_string(sm) + ".l1.request").at(n).time_ps - 3 * kPeriodPs;
  }

  std::string save_file() { return read_file(scratch.path("x.gtkw")); }

  // The paths of the save file's rows, in order.
  std::vector<std::string> rows() {
    std::vector<std::string> paths;
    std::istringstream lines(save_file());
    for (std::string line; getline(lines, line);)
      if (line.starts_with("+{"))
        paths.push_back(line.substr(0, line.find('[')).substr(line.find('}') + 2));
    return paths;
  }
};

TEST_F(Waves, LanesAndDepthsTellWhatHappened) {
  Waveform wave = record();
  EXPECT_EQ(wave.time_exponent, -12);
  EXPECT_EQ(wave.begin_ps, 0);
  EXPECT_EQ(wave.end_ps, model->sim.now_ps + kPeriodPs);
  ASSERT_EQ(model->taken.size(), ToyModel::kSms * 10);
  expect_queues_as_logged(wave);
  EXPECT_NE(wave.colours.at("load"), wave.colours.at("store"));

  const Change &first = model->taken.at("sm0.l1.request").at(0); // the next is 12 cycles later
  EXPECT_EQ(wave.at("sm0.l1.request", first.time_ps - 1), "");
  EXPECT_EQ(wave.at("sm0.l1.request", first.time_ps + 8 * kPeriodPs - 1), first.value);
  EXPECT_EQ(wave.at("sm0.l1.request", first.time_ps + 8 * kPeriodPs), "");
  EXPECT_EQ(wave.number_at("run.cycle", first.time_ps), first.time_ps / kPeriodPs);
  EXPECT_THAT(wave.texts("run.kernel"),
              ElementsAre(Change{0, "1: first"}, Change{launches_ps[1], "2: second"},
                          Change{launches_ps[2], "3: first"}));
}

TEST_F(Waves, PortsOfBothSidesAreRecordedWithTheirClock) {
  Waveform wave = record();
  EXPECT_THAT(wave.enumerations, Contains("mode_i 2 reading writing 00 01"));
  const std::vector<Change> &requests = model->taken.at("sm1.merge.request");
  for (const std::string side : {"sm1.merge.c.", "sm1.merge.rtl."}) {
    for (size_t n = 0; n < requests.size(); n++) {
      uint64_t time = requests[n].time_ps;
      uint8_t data[SL_MAX_LINE_BYTES];
      sl_synthetic_bytes(n, data);
      EXPECT_EQ(wave.at(side + "data_o", time), binary(data, sizeof data));
      EXPECT_EQ(wave.at(side + "sum_o", time), std::bitset<11>(n).to_string());
      EXPECT_EQ(wave.number_at(side + "mode_i", time), n % 2);
      EXPECT_EQ(wave.at(side + "clk_i", time), "1");
      EXPECT_EQ(wave.at(side + "clk_i", time + kPeriodPs / 2), "0");
    }
    EXPECT_LE(wave.signals.at(side + "in_valid_i").size(), 2) << "only changes are written";
  }
}

TEST_F(Waves, RecordingChangesNothingAndIsRepeatable) {
  options.from_cycle = 100;
  record();
  std::string bytes = read_file(path);
  record();
  EXPECT_TRUE(read_file(path) == bytes);
  ToyModel plain(nullptr);
  for (int kernel = 0; kernel < 3; kernel++)
    plain.run(200);
  EXPECT_EQ(plain.taken, model->taken);
  EXPECT_EQ(plain.sim.now_ps, model->sim.now_ps);
}

TEST_F(Waves, AWindowStartsWithTheStateAtThatTime) {
  options.from_cycle = 301;
  options.to_cycle = 377;
  Waveform wave = record();
  EXPECT_EQ(wave.begin_ps, 301 * kPeriodPs);
  EXPECT_EQ(wave.end_ps, 377 * kPeriodPs);
  EXPECT_EQ(summary.from_cycle, 301);
  EXPECT_EQ(summary.to_cycle, 377);
  EXPECT_EQ(wave.at("run.kernel", wave.begin_ps), "2: second");
  expect_queues_as_logged(wave);
}

TEST_F(Waves, QueuesAreObservedOnlyInsideTheWindow) {
  options.from_cycle = 300;
  options.to_cycle = 400;
  build();
  ASSERT_TRUE(start());
  for (auto [cycles, is_observed] : {std::pair{200, false}, {80, true}, {200, false}}) {
    model->run(cycles);
    for (const sl_queue *queue = model->sim.queues; queue; queue = queue->next)
      EXPECT_EQ(queue->observers != nullptr, is_observed) << queue->name;
  }
  finish();
}

TEST_F(Waves, ARecordingThatNeverStartsStillOpens) {
  options.from_cycle = UINT64_MAX - 1;
  EXPECT_THAT(record().texts("sm0.l1.request"), ElementsAre());
  EXPECT_FALSE(summary.recorded);
  options.from_cycle = 0;
  options.trigger = SL_TRIGGER_FAILURE;
  options.before_cycles = UINT64_MAX;
  EXPECT_THAT(record().texts("sm0.l1.request"), ElementsAre());
  EXPECT_FALSE(summary.recorded);
  build();
  EXPECT_TRUE(finish().signals.contains("sm0.merge.c.sum_o"));
}

TEST_F(Waves, ScopesSelectSignals) {
  const char *scopes[] = {"slice1.l2", "sm[02].*.rtl.sum_o"};
  options.scopes = scopes;
  options.scope_count = 2;
  std::vector<std::string> paths;
  for (const auto &signal : record().signals)
    if (!signal.first.starts_with("run."))
      paths.push_back(signal.first);
  EXPECT_THAT(paths, ElementsAre("slice1.l2.request", "slice1.l2.request_depth",
                                 "slice1.l2.response", "slice1.l2.response_depth",
                                 "sm0.merge.rtl.sum_o", "sm2.merge.rtl.sum_o"));
  scopes[1] = "sm";
  build();
  EXPECT_FALSE(start());
  EXPECT_THAT(error.message, HasSubstr("no signal is in the scope 'sm'"));
  finish();
}

TEST_F(Waves, AnAddressOrARequestTriggersWithCyclesBeforeAndAfter) {
  uint64_t id = ToyModel::id_of(1, 60);
  options.before_cycles = 150;
  options.after_cycles = 70;
  // Only the second sector of a line is touched, so the range's start misses the line before.
  options.first_address = ToyModel::address_of(id - 1) + 64;
  options.last_address = ToyModel::address_of(id) + 32;
  for (sl_trigger trigger : {SL_TRIGGER_ADDRESS, SL_TRIGGER_REQUEST}) {
    options.trigger = trigger;
    options.request_id = trigger == SL_TRIGGER_REQUEST ? id : 0;
    Waveform wave = record(400);
    EXPECT_EQ(wave.begin_ps, issue_ps(1, 60) - 150 * kPeriodPs);
    EXPECT_EQ(wave.end_ps, issue_ps(1, 60) + 71 * kPeriodPs);
    expect_queues_as_logged(wave);
    EXPECT_EQ(wave.at("run.kernel", wave.begin_ps), "1: first");
    EXPECT_EQ(wave.number_at("sm1.merge.c.sum_o", wave.begin_ps), 60 - 150 / 6 - 1);
    EXPECT_EQ(summary.followed_steps, 20);
  }
}

TEST_F(Waves, AKernelTriggersByNameOrNumber) {
  options.trigger = SL_TRIGGER_KERNEL;
  options.after_cycles = 9;
  for (auto [kernel, before] : {std::pair{"sec*", 0}, {"2", 30}}) {
    options.kernel = kernel;
    options.before_cycles = before;
    Waveform wave = record();
    EXPECT_EQ(wave.begin_ps, launches_ps[1] - before * kPeriodPs);
    EXPECT_EQ(summary.to_cycle, launches_ps[2] / kPeriodPs + 10);
    EXPECT_EQ(wave.at("run.kernel", launches_ps[1]), "2: second");
    if (before)
      expect_queues_as_logged(wave);
    EXPECT_GE(wave.texts("sm2.l1.request").size(), 200 / 4);
  }
  options.kernel = "first";
  options.from_cycle = 1;
  options.before_cycles = 0;
  Waveform wave = record();
  EXPECT_EQ(wave.begin_ps, launches_ps[2]);
}

TEST_F(Waves, AFailureIsMarkedAndShownFirst) {
  options.trigger = SL_TRIGGER_FAILURE;
  options.before_cycles = 100;
  Waveform wave = record(200, 30);
  uint64_t failure_ps = model->taken.at("sm0.merge.request").at(30).time_ps;
  EXPECT_EQ(wave.begin_ps, failure_ps - 100 * kPeriodPs);
  EXPECT_EQ(summary.to_cycle, failure_ps / kPeriodPs + 1);
  expect_queues_as_logged(wave);
  EXPECT_THAT(wave.texts("run.failure"),
              ElementsAre(Change{failure_ps, "sm0.merge: sum_o differs"}));
  EXPECT_EQ(wave.number_at("sm0.merge.rtl.sum_o", failure_ps), 30);
  std::string marker = " " + std::to_string(failure_ps);
  EXPECT_THAT(save_file(), HasSubstr(marker + marker + " -1"));
  std::vector<std::string> shown = rows();
  shown.resize(10);
  EXPECT_THAT(shown,
              ElementsAre("run.kernel", "run.cycle", "run.failure", "sm0.merge.c.sum_o",
                          "sm0.merge.rtl.sum_o", "sm0.merge.c.clk_i", "sm0.merge.c.mode_i",
                          "sm0.merge.c.in_valid_i", "sm0.merge.c.sum_o", "sm0.merge.rtl.sum_o"));
}

TEST_F(Waves, ARequestIsFollowedToDramAndBackWhateverTheScopes) {
  const char *scope = "sm*.l1";
  options.scopes = &scope;
  options.scope_count = 1;
  options.follows = true;
  options.request_id = ToyModel::id_of(0, 4);
  Waveform wave = record();
  std::string route;
  for (const Change &step : wave.texts("run.request")) {
    EXPECT_THAT(step.value, testing::EndsWith(": load 0x10600 0100 sm0 w5 #12"));
    route += step.value.substr(0, step.value.find(':')) + " ";
  }
  EXPECT_EQ(route, "sm0.l1.request sm0.l1 sm0.merge.request sm0.merge sm0.port.request sm0.port "
                   "slice0.l2.request slice0.l2 slice0.dram.request slice0.dram "
                   "slice0.dram.response slice0.l2 slice0.l2.response sm0.port sm0.port.response "
                   "sm0.merge sm0.merge.response sm0.l1 sm0.l1.response sm0.warps ");
  EXPECT_THAT(rows(), Contains("sm0.l1.request"));
  EXPECT_THAT(save_file(), HasSubstr("[timestart] " + std::to_string(issue_ps(0, 4)) + "\n"));
}

TEST_F(Waves, TheSaveFileShowsThePathThroughTheBusiestUnits) {
  Waveform wave = record();
  std::vector<std::string> lanes;
  for (const std::string &row : rows()) {
    EXPECT_TRUE(wave.signals.contains(row)) << row;
    if (model->taken.contains(row))
      lanes.push_back(row);
  }
  EXPECT_THAT(lanes, ElementsAre("sm2.l1.request", "sm2.merge.request", "sm2.port.request",
                                 "slice2.l2.request", "slice2.dram.request", "slice2.dram.response",
                                 "slice2.l2.response", "sm2.port.response", "sm2.merge.response",
                                 "sm2.l1.response"));
  EXPECT_THAT(save_file(), HasSubstr("[dumpfile] \"" + std::filesystem::canonical(path).string()));
}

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

TEST_F(Waves, MistakesAreFoundBeforeTheRun) {
  scratch.write("folder.fst/file", "");
  scratch.write("taken.gtkw/file", "");
  const struct {
    const char *name;
    sl_waves_options options;
    const char *message;
  } cases[] = {
      {"missing/x.fst", {}, "missing/x.fst: cannot write a waveform: No such file"},
      {"folder.fst", {}, "not a regular file"},
      {"taken.fst", {}, "taken.gtkw: cannot write it"},
      {"x.vcd", {}, "must end with .fst"},
      {"x.fst", {.from_cycle = 5, .to_cycle = 5}, "from cycle 5 to cycle 5 is empty"},
      {"x.fst", {.trigger = SL_TRIGGER_ADDRESS, .first_address = 1}, "from 0x1 to 0x0 is empty"},
      {"x.fst", {}, "the limit on file size"},
  };
  for (auto [name, bad, message] : cases) {
    std::string bad_path = scratch.path(name);
    bad.path = bad_path.c_str();
    bad.period_ps = kPeriodPs;
    {
      FileSizeLimit limit(message == std::rbegin(cases)->message ? 1000 : 1 << 20);
      waves = sl_waves_open(&bad, &error);
    }
    ASSERT_EQ(waves, nullptr) << message;
    EXPECT_THAT(error.message, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::is_regular_file(bad_path));
  }
}

// The runs are long enough for several batches of changes.
TEST_F(Waves, AThreadWritesTheSameFiles) {
  const std::function<void()> variants[] = {
      [] {},
      [&] { options.follows = true, options.request_id = 1000; },
      [&] {
        options.trigger = SL_TRIGGER_REQUEST, options.before_cycles = options.after_cycles = 5000;
      },
  };
  for (const auto &vary : variants) {
    vary();
    std::string files[2];
    for (bool uses_thread : {false, true}) {
      options.uses_thread = uses_thread;
      build();
      ASSERT_TRUE(start()) << error.message;
      model->run(3000);
      ASSERT_TRUE(close()) << error.message;
      files[uses_thread] = read_file(path) + save_file();
    }
    EXPECT_GT(summary.to_cycle - summary.from_cycle, 900U);
    EXPECT_TRUE(files[0] == files[1]);
  }
}

} // namespace
