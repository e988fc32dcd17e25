#include "tests/waves/fixture.hpp"

#include <functional>

namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Waves, LanesAndDepthsTellWhatHappened) {
  Waveform wave = record();
  EXPECT_EQ(wave.time_exponent, -12);
  EXPECT_EQ(wave.begin_ps, 0);
  EXPECT_EQ(wave.end_ps, model->sim.now_ps + kPeriodPs);
  ASSERT_EQ(model->taken.size(), ToyModel::kSms * 10);
  expect_queues_as_logged(wave);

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
    EXPECT_THAT(step.value, testing::EndsWith(": load 0x10600 0100 sm0 w5 pc 0x0 #12"));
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
