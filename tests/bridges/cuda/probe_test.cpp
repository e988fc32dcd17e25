#include "tests/models/workload/stream.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

extern "C" {
#include "bridges/cuda/probe.h"
}

#include <gmock/gmock.h>

using std::to_string;
using testing::HasSubstr;

namespace {

template <typename Writer> std::string written_by(Writer write) {
  char *bytes = nullptr;
  size_t size = 0;
  FILE *out = open_memstream(&bytes, &size);
  write(out);
  fclose(out);
  std::string text(bytes, size);
  free(bytes);
  return text;
}

std::string probe_of(const std::string &text, const Defines &defines = {}) {
  sl_error error{};
  Workload kernel = open_text(text, defines, &error);
  return written_by([&](FILE *out) {
    EXPECT_TRUE(kernel && sl_probe_check(kernel.get(), &error) &&
                sl_probe_write(kernel.get(), "folder/p.cu", out, &error))
        << error.message;
  });
}

std::string everything() {
  return read_file(source_path("tests/bridges/cuda/everything.kernel"));
}

std::string newer_statements() {
  return read_file(source_path("tests/bridges/cuda/ampere.kernel"));
}

// What the simulator's lane does, in the words of on_cpu.cuh. Only accesses to global and local
// memory record their lanes.
std::string accesses_of(const Warp &warp, unsigned lane) {
  static const char *const verbs[] = {"load", "store", "atomic", "reduce", "prefetch", "discard"};
  std::string lines;
  for (const Instruction &next : warp) {
    if (!(next.access.lanes >> lane & 1) || next.inst.kind == SL_INST_CONSTANT)
      continue;
    std::string verb = verbs[next.inst.kind - SL_INST_LOAD], width = to_string(next.inst.argument);
    uint64_t address = next.addresses[sl_popcount(next.access.lanes & sl_low_bits(lane))];
    lines += next.inst.flags & SL_INST_LOCAL ? "local " : "";
    lines += next.inst.flags & SL_INST_BYPASS_L1 ? "bypass" : verb;
    lines += " " + width;
    lines += next.inst.flags & SL_INST_LOCAL ? "\n" : " " + to_string(address) + "\n";
  }
  return lines;
}

std::string simulated(const std::string &text, const Defines &defines) {
  Stream stream = run_text(text, defines);
  std::string lines;
  auto warp = stream.warps.begin();
  for (const sl_command &command : stream.commands) {
    if (command.kind == SL_COMMAND_FLUSH || command.kind == SL_COMMAND_INVALIDATE)
      lines += "flush\n";
    if (command.kind == SL_COMMAND_COPY || command.read_mostly)
      lines += (command.read_mostly ? "read_mostly " : "copy ") + to_string(command.bytes) + " " +
               to_string(command.address) + "\n";
    unsigned threads = sl_launch_threads(&command.launch);
    for (uint64_t i = 0; i < sl_launch_blocks(&command.launch) * threads; i++) {
      unsigned thread = i % threads;
      lines += "thread with " + to_string(command.launch.shared_bytes) + " shared bytes\n";
      lines += accesses_of(*warp, thread % 32);
      warp += thread % 32 == 31 || thread == threads - 1;
    }
  }
  return lines;
}

// Compiles the probe for the CPU, with on_cpu.cuh in place of its inline PTX, and runs it.
std::string executed(const std::string &text, const Defines &defines = {}) {
  std::string probe = probe_of(text, defines);
  std::string device = read_file(source_path("bridges/cuda/runtime/device.cuh"));
  probe.replace(probe.find(device), device.size(),
                read_file(source_path("tests/bridges/cuda/on_cpu.cuh")));
  Scratch scratch;
  Outcome compiled = run_program(
      {SL_CXX_COMPILER, "-w", "-o", scratch.path("probe"), scratch.write("probe.cpp", probe)});
  EXPECT_EQ(compiled.status, 0) << compiled.err;
  Outcome ran = run_program({scratch.path("probe")});
  EXPECT_EQ(ran.status, 0);
  return ran.out;
}

void expect_same_accesses(const std::string &text, const Defines &defines = {}) {
  std::string all = executed(text, defines), kept;
  for (size_t at = 0, end; (end = all.find('\n', at)) != std::string::npos; at = end + 1) {
    std::string line = all.substr(at, end + 1 - at);
    if (!line.starts_with("gap") && !line.starts_with("fence") && line != "shared\n" &&
        line != "barrier\n")
      kept += line;
  }
  std::string expected = simulated(text, defines);
  size_t same = std::mismatch(kept.begin(), kept.end(), expected.begin(), expected.end()).first -
                kept.begin();
  size_t from = same < 100 ? 0 : same - 100;
  EXPECT_THAT(expected, HasSubstr("thread"));
  EXPECT_EQ(kept.substr(from, 200), expected.substr(from, 200)) << text.substr(0, 80);
}

TEST(Probe, EachThreadMakesTheSimulatorsAccesses) {
  expect_same_accesses(everything());
  expect_same_accesses(newer_statements());
}

TEST(SlowProbe, EachBuiltinMakesTheSimulatorsAccesses) {
  for (const sl_embedded *file = sl_builtin_kernels; file->name; file++)
    expect_same_accesses(file->bytes);
}

TEST(Probe, KeepsGapsBarriersAndFencesInTheirPlaces) {
  EXPECT_EQ(executed(R"(buffer a u32[2] at 64
    launch k
      block 1
      shared s u32[1]
      store a[0]
      gap 12
      store a[1]
      gap 300 + tid
      fence block
      load s[0]
      barrier
      fence system
    end)"),
            "thread with 4 shared bytes\nstore 4 64\ngap 12\nstore 4 68\ngap 300\nfence 0\nshared\n"
            "barrier\nfence 2\n");
}

TEST(Probe, NamesItsSourceAndItsCommands) {
  std::string probe = probe_of(builtin("strided"), {{"stride", "3"}});
  EXPECT_THAT(probe, HasSubstr("from test.kernel -D size=1024 -D stride=3\n"));
  EXPECT_THAT(probe, HasSubstr("//   nvcc -arch=native -o ./p ./p.cu\n//   ncu "));
  for (const char *part :
       {" --clock-control base ", "gpc__cycles_elapsed.avg,gpu__time_duration.sum,",
        ",'regex:^dram__sectors_(op_)?(read|write)[.]sum$' ./p > ./p.csv\n"})
    EXPECT_THAT(probe, HasSubstr(part));
}

TEST(Probe, KeepsAStoreThatEachTripRepeats) {
  std::string probe = probe_of("buffer a u32[999]\nbuffer b u64[999]\nlaunch k\nfor i in 0..9\n"
                               "store a[tid]\nstore b[tid + i]\nend\nend",
                               {});
  EXPECT_THAT(probe, HasSubstr("sl_store_repeated<4>(v"));
  EXPECT_THAT(probe, HasSubstr("sl_store_global<8>(v"));
}

TEST(Probe, QuotesPathsForAShell) {
  const char *const cases[][2] = {
      {"/tmp/a.cu", "-o /tmp/a /tmp/a.cu\n"},
      {"-x/a.cu", "-o ./-x/a ./-x/a.cu\n"},
      {"it's $a\n.cu", "-o './it'\\''s $a?' './it'\\''s $a?.cu'\n"},
      {"probe", "-x cu -o ./probe.out ./probe\n"},
  };
  for (const auto &each : cases)
    EXPECT_THAT(written_by([&](FILE *out) { sl_probe_write_commands(each[0], "", out); }),
                HasSubstr(each[1]));
}

TEST(Probe, ReportsABadIndexAndAFailedWrite) {
  sl_error error{};
  Workload kernel = open_text("buffer a u8[99]\nlaunch k\ngrid 4\nload a[tid]\nend", {}, &error);
  EXPECT_FALSE(sl_probe_check(kernel.get(), &error));
  EXPECT_THAT(error.message, HasSubstr("test.kernel:4: a[99] reaches outside"));
  char small[100];
  FILE *out = fmemopen(small, sizeof small, "w");
  EXPECT_FALSE(sl_probe_write(kernel.get(), "p.cu", out, &error));
  fclose(out);
  EXPECT_THAT(error.message, HasSubstr("p.cu: cannot write it"));
}

TEST(ProbeCommand, WritesTheProgramAndPrintsItsCommands) {
  Scratch scratch;
  std::string path = scratch.path("merge.cu");
  Outcome outcome = sectorlab({"probe", "probe_merge", "-D", "gap=12", "-o", path});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("^nvcc .*merge.cu'?\nncu .*merge.csv'?\n$"));
  EXPECT_THAT(read_file(path), HasSubstr("sl_short_gap<12>();"));
  EXPECT_EQ(sectorlab({"probe", "add", "-o", path}).status, 0);
  std::string edited = "// mine\n" + read_file(path);
  scratch.write("merge.cu", edited);
  EXPECT_THAT(sectorlab({"probe", "add", "-o", path}).err, HasSubstr("--force"));
  EXPECT_EQ(read_file(path), edited);
  EXPECT_EQ(sectorlab({"probe", "add", "-o", path, "--force"}).status, 0);
  EXPECT_NE(read_file(path), edited);
}

TEST(ProbeCommand, RefusesBeforeItWrites) {
  Scratch scratch;
  std::string text = "buffer a u8[9]\nlaunch k\nload a[tid]\nend", out = scratch.path("p.cu");
  std::string bad = scratch.write("bad.kernel", text);
  const std::pair<std::vector<std::string>, const char *> cases[] = {
      {{"probe", "add"}, "needs -o FILE.cu"},
      {{"probe", "add", "-o", bad}, "needs -o FILE.cu"},
      {{"probe", scratch.path(), "-o", out}, "needs a .kernel file"},
      {{"probe", bad, "-o", out}, "bad.kernel:3: a[9] reaches outside"},
      {{"probe", "add", "-o", scratch.path("none/p.cu")}, "cannot write it"},
  };
  for (const auto &[words, message] : cases) {
    Outcome outcome = sectorlab(words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_FALSE(std::filesystem::exists(out));
  EXPECT_EQ(read_file(bad), text);
}

TEST(SlowProbe, NvccCompilesForEveryArchitecture) {
  if (run_program({"nvcc", "--version"}).status != 0)
    GTEST_SKIP() << "needs nvcc on the PATH";
  Scratch scratch;
  for (const std::string &text :
       {everything(), builtin("probe_merge"), builtin("probe_cleaning"), builtin("probe_store_hit"),
        builtin("probe_reuse"), builtin("probe_launch"), builtin("probe_partial_read")}) {
    std::vector<std::string> words = {"nvcc", "-Werror=all-warnings", "-o", scratch.path("probe"),
                                      scratch.write("probe.cu", probe_of(text))};
    for (const char *version : {"75", "80", "86", "89", "90"})
      words.push_back(std::string("-gencode=arch=compute_") + version + ",code=sm_" + version);
    Outcome compiled = run_program(words);
    EXPECT_EQ(compiled.status, 0) << text.substr(0, 80) << compiled.err;
  }
  std::string newer = scratch.write("newer.cu", probe_of(newer_statements()));
  auto compile = [&](const char *arch) {
    return run_program(
        {"nvcc", "-Werror=all-warnings", arch, "-c", "-o", scratch.path("newer.o"), newer});
  };
  EXPECT_EQ(compile("-arch=sm_80").err, "");
  EXPECT_THAT(compile("-arch=sm_75").err, HasSubstr("'async' needs sm_80"));
}

} // namespace
