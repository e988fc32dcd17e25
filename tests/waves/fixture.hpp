// Records the toy model, and reads the waveform back.
#pragma once

#include "tests/support/files.hpp"
#include "tests/waves/toy_model.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <bitset>
#include <memory>
#include <sstream>

inline std::string binary(const uint8_t *bytes, size_t count) {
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
