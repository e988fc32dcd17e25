// Small experiments whose results follow from a formula. They see the model only from outside: a
// config and a kernel file go in; cycles, counters and DRAM commands come out.
#pragma once

#include "tests/models/model.hpp"

#include <algorithm>

namespace oracle {

using std::string;
using std::to_string;

// One SM, slice and channel on one clock of 1 GHz, with linear maps and no refresh. Each stage down
// to L2 passes a line a cycle, so the stage that a test slows down is the only bottleneck.
inline constexpr const char *SMALL_GPU =
    "plain sm.count=1 l2.slices=1 dram.controllers=1 clock.sm_mhz=1000 clock.dram_mhz=1000 "
    "l1.set_map=linear l2.slice_map=linear l2.set_map=linear dram.map=linear dram.refresh=off "
    "sm.lsu_issue_cycles=1 sm.memory_issue_cycles=1 sm.gpu_fence_cycles=1 l2.bytes_per_cycle=128 "
    "crossbar.request_bytes_per_cycle=128 crossbar.response_bytes_per_cycle=128 ";

// Every access reaches DRAM, where the command log shows its time and its order.
inline constexpr const char *NO_CACHES = " l1.kind=none l2.kind=none ";

// Launch bodies that repeat an access `n` times.
inline constexpr const char *LINE_STORES = "unroll i in 0..n\nstore a[4 * lane] width 4\nend\n",
                            *L1_LINE_LOADS = "load x = a[4 * lane] width 4\nfence block\n"
                                             "unroll i in 0..n\nload a[4 * lane] width 4\nend\n",
                            *L2_LINE_LOADS =
                                "load x = a[4 * lane] width 4 bypass\nfence block\n"
                                "unroll i in 0..n\nload a[4 * lane] width 4 bypass\nend\n",
                            *L1_CHASE =
                                "block 1\ncursor c = r[0]\nunroll i in 0..n\nchase c\nend\n",
                            *L2_CHASE =
                                "block 1\ncursor c = r[0]\nunroll i in 0..n\nchase c bypass\nend\n";

// Ends a body with a long rest, so that the kernel's cycles tell when the warp got this far.
inline constexpr int REST_CYCLES = 200000;
inline constexpr const char *REST = "gap 200000\ncompute int()\n";

inline string set(const string &key, int value) {
  return " " + key + "=" + to_string(value) + " ";
}

struct Command {
  sl_dram_command kind;
  int channel, bank, row, clock;
};

struct Result {
  int cycles;
  sl_counters counters;
  std::vector<Command> commands; // in order of time

  std::vector<int> each(sl_dram_command kind, int Command::*field) const {
    std::vector<int> values;
    for (const Command &command : commands)
      if (command.kind == kind)
        values.push_back(command.*field);
    return values;
  }

  int clock(sl_dram_command kind, size_t nth = 0) const {
    return each(kind, &Command::clock).at(nth);
  }

  // The column commands, as in "RRW".
  string columns() const {
    string letters;
    for (const Command &command : commands)
      letters += command.kind == SL_READ ? "R" : command.kind == SL_WRITE ? "W" : "";
    return letters;
  }
};

// Runs one launch on the small GPU. Its body can use the parameter `n`, a buffer `a` of bytes that
// starts at set, slice, bank and row 0, and a ring `r` of one node.
inline Result run(const string &settings, const string &body, int n = 1) {
  Result result{};
  sl_dram_log log{[](void *context, uint32_t channel, uint32_t bank, sl_dram_command kind,
                     uint64_t row, uint64_t clock) {
                    static_cast<Result *>(context)->commands.push_back(
                        {kind, int(channel), int(bank), int(row % (1 << 20)), int(clock)});
                  },
                  &result};
  sl_kernel_result kernel =
      Model(SMALL_GPU + settings, {.dram_log = &log})
          .run(kernel_of("param n = " + to_string(n) +
                         "\nbuffer a u8[1 << 30] at 1 << 40\nring r[1] stride 128\nlaunch k\n" +
                         body + "\nend\n"));
  result.cycles = int(kernel.cycles);
  result.counters = kernel.counters;
  std::stable_sort(result.commands.begin(), result.commands.end(),
                   [](const Command &a, const Command &b) { return a.clock < b.clock; });
  return result;
}

// The cycles that each further `n` costs, between `n` and twice as many.
inline double slope(const string &settings, const string &body, int n = 256) {
  return double(run(settings, body, 2 * n).cycles - run(settings, body, n).cycles) / n;
}

// The cycles that a kernel takes longer when a key goes from one value to another.
inline double added_cycles(const string &settings, const string &key, int from, int to,
                           const string &body, int n = 1) {
  return run(settings + set(key, to), body, n).cycles -
         run(settings + set(key, from), body, n).cycles;
}

// For a saturated path, whose exact cycles depend on how full queues hand over.
inline auto about(double expected) {
  return testing::DoubleNear(expected, 0.02 * std::abs(expected));
}

} // namespace oracle
