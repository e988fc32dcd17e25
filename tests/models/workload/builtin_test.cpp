#include "tests/models/workload/stream.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

extern "C" {
#include "bridges/accelsim/trace.h"
}

#include <algorithm>
#include <array>
#include <set>

namespace {

using Counts = std::array<uint64_t, 3>; // sectors loaded, stored, and changed atomically

Counts global_sectors(const Stream &stream) {
  Counts counts{};
  for (const Warp &warp : stream.warps)
    for (const Instruction &next : accesses(warp)) {
      std::set<uint64_t> sectors;
      for (uint64_t address : next.addresses)
        sectors.insert(address / 32);
      if (!(next.inst.flags & SL_INST_LOCAL))
        counts[std::min(next.inst.kind - SL_INST_LOAD, 2)] += sectors.size();
    }
  return counts;
}

TEST(BuiltinKernels, AskForTheSectorsThatTheirLoopsImply) {
  const struct {
    const char *name, *size;
    Counts sectors;
  } cases[] = {
      {"fill3", "2048", {0, 3 * 2048 / 4}},
      {"copy", "2048", {2048 / 4, 2048 / 4}},
      {"add", "1000", {2 * 1000 / 4, 1000 / 4}},
      {"tile_copy", "32", {32 * 32 / 8, 32 * 32 / 8}},
      {"transpose_naive", "32", {32 * 32 / 8, 32 * 32 / 2}},
      {"transpose_tiled", "32", {32 * 32 / 8, 32 * 32 / 8}},
      {"matmul", "96", {3 * 2 * 96 * 96 / 8, 96 * 96 / 8}},
      {"vecadd", "1000", {2 * 1000 / 8, 1000 / 8}},
      {"stream_write", "1001", {0, 1000 / 8 + 1}},
      {"byte_stores", "512", {0, 4 * 512 / 8}},
      {"fill_then_move", "64", {0, 4UL * 64}},
      {"sweep_then_revisit", "64", {0, 4UL * 64}},
      {"array_fill", "10", {0, 16UL * 10}},
      {"strided", "64", {64, 64 / 8}},
      {"transpose", "32", {32 * 32 / 8, 32UL * 32}},
      {"stencil", "32", {2 * 5 * 32 * 32 / 8, 2 * 32 * 32 / 8}},
      {"spill", "64", {64 / 8, 64 / 8}},
      {"chase", "10", {8UL * 10, 1}},
      {"chase_cg", "10", {8UL * 10, 1}},
      {"gather", "1", {2, 1}},
      {"atomics", "1", {1, 1, 2}},
  };
  for (const auto &[name, size, sectors] : cases) {
    Stream stream = run_text(builtin(name), {{"size", size}});
    EXPECT_EQ(stream.error, "") << name;
    EXPECT_EQ(global_sectors(stream), sectors) << name;
  }
}

TEST(BuiltinKernels, HaveASummaryAndRunAtBothEndsOfTheirRanges) {
  for (const sl_embedded *file = sl_builtin_kernels; file->name; file++) {
    sl_error error{};
    Workload kernel = open_text(file->bytes, {}, &error);
    ASSERT_TRUE(kernel) << file->name << ": " << error.message;
    EXPECT_STRNE(sl_kernel_summary(kernel.get()), "") << file->name;
    size_t count = 0;
    const sl_kernel_parameter *list = sl_kernel_parameters(kernel.get(), &count);
    for (const sl_kernel_parameter *p = list; p < list + count; p++)
      for (size_t end = 0; end < 2 && p->value_count; end++) {
        std::string value = std::to_string(p->values[end * (p->value_count - 1)]);
        EXPECT_EQ(run_text(file->bytes, {{p->name, value.c_str()}}).error, "") << file->name;
      }
    EXPECT_EQ(unpack(kernel.get(), &error).error, "") << file->name;
  }
}

Addresses chase_path(const Defines &defines) {
  Addresses path;
  for (const Instruction &next : accesses(run_text(builtin("chase"), defines).warps.at(0))) {
    if (next.inst.kind != SL_INST_LOAD)
      continue;
    EXPECT_EQ(next.inst.sources[0], next.inst.result);
    path.push_back((next.addresses[0] - 0x7f0000000000) / 128);
  }
  return path;
}

TEST(BuiltinKernels, ChaseGoesRoundOneRing) {
  EXPECT_EQ(chase_path({{"size", "3"}, {"reps", "2"}, {"seed", "0"}}),
            (Addresses{0, 1, 2, 0, 1, 2}));
  Addresses path = chase_path({{"size", "1000"}, {"reps", "2"}});
  ASSERT_EQ(path.size(), 2000u);
  EXPECT_EQ(std::set(path.begin(), path.end()).size(), 1000u);
  EXPECT_TRUE(std::equal(path.begin(), path.begin() + 1000, path.begin() + 1000));
}

// Of 4,096 hops over 64 GiB, each sixteenth should get 256, and so should each low digit.
TEST(BuiltinKernels, ChaseSpreadsOverAHugeRing) {
  std::array<int, 32> shares{};
  for (uint64_t node : chase_path({{"size", "0x20000000"}, {"loads", "4096"}})) {
    shares.at(node >> 25)++;
    shares[16 + node % 16]++;
  }
  for (int share : shares)
    EXPECT_NEAR(share, 256, 64);
}

// One line of numbers for each command and each access, without what only a trace knows.
std::vector<Addresses> outline(const Stream &stream, bool with_load_addresses) {
  std::vector<Addresses> lines;
  for (const sl_command &command : stream.commands) {
    const sl_launch &launch = command.launch;
    if (command.kind == SL_COMMAND_LAUNCH)
      lines.push_back({launch.grid[0], launch.grid[1], launch.block[0], launch.block[1],
                       launch.registers, launch.shared_bytes});
    else
      lines.push_back({command.address, command.bytes});
  }
  for (const Warp &warp : stream.warps)
    for (const Instruction &next : accesses(warp)) {
      lines.push_back({next.inst.kind, next.inst.argument, next.access.lanes,
                       uint64_t{next.inst.flags} & (SL_INST_LOCAL | SL_INST_BYPASS_L1)});
      if (with_load_addresses || next.inst.kind != SL_INST_LOAD)
        lines.push_back(next.addresses);
    }
  return lines;
}

Stream generated(const char *tool, std::vector<std::string> arguments) {
  Scratch scratch;
  arguments.insert(arguments.begin() + 2, scratch.path("trace"));
  arguments.insert(arguments.begin(), {"python3", "-B", shared_path(tool)});
  Outcome outcome = run_program(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  sl_error error{};
  Workload trace(sl_trace_open(scratch.path("trace").c_str(), &error), sl_workload_destroy);
  return unpack(trace.get(), &error);
}

std::array<int, SL_INST_KINDS> mix_of(const Warp &warp) {
  std::array<int, SL_INST_KINDS> mix{};
  for (const Instruction &next : warp)
    mix[next.inst.kind <= SL_INST_MULTIPLY ? 0 : next.inst.kind]++;
  return mix;
}

TEST(BuiltinKernels, EqualTheTracesOfTheMeasuredLaunches) {
  SKIP_WITHOUT_SHARED();
  const char *const cases[][2] = {
      {"fill3", "2048"},         {"copy", "2048"},          {"add", "1100"}, {"tile_copy", "48"},
      {"transpose_naive", "48"}, {"transpose_tiled", "48"}, {"matmul", "64"}};
  for (const auto &[name, size] : cases) {
    Stream ours = run_text(builtin(name), {{"size", size}});
    Stream theirs = generated("tools/make_measured_trace.py", {name, size});
    ASSERT_EQ(ours.warps.size(), theirs.warps.size()) << name << ours.error << theirs.error;
    EXPECT_TRUE(outline(ours, true) == outline(theirs, true)) << name;
    for (size_t i = 0; i < ours.warps.size(); i++)
      ASSERT_EQ(mix_of(ours.warps[i]), mix_of(theirs.warps[i])) << name << ", warp " << i;
  }
}

TEST(BuiltinKernels, EqualTheSyntheticTraces) {
  SKIP_WITHOUT_SHARED();
  const std::vector<const char *> cases[] = {
      {"vecadd", "512"},
      {"stream_write", "100"},
      {"byte_stores", "512"},
      {"fill_then_move", "512", "reps", "3"},
      {"sweep_then_revisit", "512", "reps", "3"},
      {"array_fill", "5"},
      {"strided", "512", "stride", "3"},
      {"transpose", "48"},
      {"gather", "512", "stride", "7", "seed", "5"},
      {"stencil", "48"},
      {"spill", "512", "reps", "11"},
      {"chase", "20", "stride", "6"},
      {"chase_cg", "20", "reps", "2"},
      {"atomics", "2048", "seed", "9"},
  };
  for (const auto &words : cases) {
    Defines defines = {{"size", words[1]}};
    std::vector<std::string> arguments = {words[0], words[1]};
    for (size_t i = 2; i < words.size(); i += 2) {
      defines.push_back({words[i], words[i + 1]});
      arguments.insert(arguments.end(), {std::string("--") + words[i], words[i + 1]});
    }
    Stream ours = run_text(builtin(words[0]), defines);
    Stream theirs = generated("tools/make_trace.py", arguments);
    ASSERT_EQ(ours.error + theirs.error, "");
    bool same_order = !arguments[0].starts_with("chase"); // the rings are shuffled in other ways
    EXPECT_TRUE(outline(ours, same_order) == outline(theirs, same_order)) << words[0];
  }
}

std::string mutate(std::string text, uint64_t *state) {
  // No middling numbers: those make valid kernels that are merely long.
  static const char *const pieces[] = {"0",
                                       " -1",
                                       " 0x7fffffffffffffff ",
                                       "(",
                                       ")",
                                       "[",
                                       "]",
                                       ",",
                                       "..",
                                       "/",
                                       "%",
                                       "=",
                                       "\n",
                                       "\"",
                                       "\nend\n",
                                       "\nif lane % 3\n",
                                       "*",
                                       "-",
                                       "?",
                                       "#",
                                       " tid ",
                                       " after ",
                                       "\nelse\n"};
  size_t at = sl_random(state) % text.size(), from = sl_random(state) % text.size();
  size_t line = text.rfind('\n', from) + 1, length = text.find('\n', line) - line + 1;
  switch (sl_random(state) % 5) {
  case 0:
    return text.erase(at, 1 + sl_random(state) % 8);
  case 1:
    return text.insert(at, pieces[sl_random(state) % SL_COUNT(pieces)]);
  case 2:
    return text.insert(text.rfind('\n', at) + 1, text.substr(line, length));
  case 3:
    return text.erase(line, length);
  default:
    text[at] = static_cast<char>(sl_random(state));
    return text;
  }
}

void run_mutants(int each) {
  uint64_t state = 1;
  int ran = 0, refused = 0;
  sl_thread_block block{};
  for (const sl_embedded *file = sl_builtin_kernels; file->name; file++)
    for (int i = 0; i < each; i++) {
      std::string text = mutate(file->bytes, &state);
      text = i % 2 ? mutate(text, &state) : text;
      sl_error error{};
      Workload kernel = open_text(text, {}, &error);
      sl_command command;
      bool ok = kernel != nullptr, found = false;
      while (ok && kernel->ops->next_command(kernel.get(), &command, &error) && command.kind)
        ok = kernel->ops->next_block(kernel.get(), &block, &found, &error);
      (ok ? ran : refused)++;
      EXPECT_TRUE(ok || (error.status == SL_BAD_INPUT &&
                         std::string(error.message).starts_with("test.kernel:")))
          << error.message << "\n"
          << text;
    }
  sl_thread_block_free(&block);
  EXPECT_GT(ran, refused / 10);
  EXPECT_GT(refused, ran / 10);
}

TEST(BuiltinKernels, MutantsRunOrAreRefused) {
  run_mutants(30);
}

TEST(SlowBuiltinKernels, MutantsRunOrAreRefused) {
  run_mutants(500);
}

} // namespace
