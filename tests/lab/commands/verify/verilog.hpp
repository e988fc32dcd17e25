// For the tests that take a user's Verilog through the whole program.
#pragma once

#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/shell.hpp"
#include "tests/waves/waveform.hpp"

#include <gmock/gmock.h>

#include <set>
#include <sstream>

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// The text after a marker, up to the end of its line.
inline std::string after(const std::string &text, const std::string &marker) {
  size_t at = text.find(marker);
  if (at == std::string::npos)
    throw std::runtime_error("no '" + marker + "' in: " + text);
  at += marker.size();
  return text.substr(at, text.find('\n', at) - at);
}

inline double latency_quantile(const Json &report, double share) {
  std::vector<Json> bins = report["kernels"][0]["explain"]["load_latency_cycles"].items();
  double total = 0, seen = 0;
  for (const Json &bin : bins)
    total += bin[1].number();
  for (const Json &bin : bins)
    if ((seen += bin[1].number()) >= share * total)
      return bin[0].number();
  return 0;
}

// The options for troubled_arbiter.sv, which wraps ours.
inline Words troubled(const std::string &prefix) {
  return {"--rtl", prefix + source_path("tests/lab/commands/verify/troubled_arbiter.sv"), "--rtl",
          prefix + source_path("rtl/bank_arbiter.sv")};
}

// Each test runs in an empty folder, since that is where a failure's files go.
class Verilog : public testing::Test {
protected:
  Verilog() { fs::current_path(scratch.path()); }
  ~Verilog() override { fs::current_path(before_); }

  static Words files() {
    Words names;
    for (const auto &entry : fs::directory_iterator("."))
      names.push_back(entry.path().filename());
    std::sort(names.begin(), names.end());
    return names;
  }

  // The waveform has the message from the failing cycle on, and the save file a marker there.
  static void expect_marked(const std::string &stem, const std::string &message) {
    std::vector<Change> failures = Waveform(stem + ".fst").texts("run.failure");
    ASSERT_EQ(failures.size(), 1U);
    EXPECT_THAT(failures[0].value, HasSubstr(message));
    std::string time = " " + std::to_string(failures[0].time_ps);
    EXPECT_THAT(after(read_file(stem + ".gtkw"), "\n*-"), HasSubstr(time + time + " -1"));
  }

  // The failure was shrunk, and the command that the message gives shows it again.
  static void expect_replay(const Outcome &failed, const std::string &block,
                            const std::string &message, uint64_t max_cycles,
                            const std::string &more_options = "") {
    ASSERT_EQ(failed.status, 1) << failed.err;
    EXPECT_THAT(after(failed.err, "error: "), HasSubstr(message));
    std::string cycles = after(failed.err, "Shrunk to ");
    std::erase(cycles, ',');
    EXPECT_LE(std::stoull(cycles), max_cycles);
    expect_marked(block + "-failure", message);
    std::string replay = read_file(block + "-failure.replay");
    Outcome again = typed(".", after(failed.err, "again:") + more_options);
    EXPECT_EQ(again.status, 1);
    EXPECT_EQ(after(again.err, "error: "), after(replay, "# "));
    EXPECT_EQ(read_file(block + "-failure.replay"), replay);
  }

  Scratch scratch;

private:
  fs::path before_ = fs::current_path();
};

using SlowVerilog = Verilog;
