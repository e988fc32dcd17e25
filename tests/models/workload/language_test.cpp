#include "tests/models/workload/stream.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

using testing::ElementsAre;
using testing::HasSubstr;

namespace {

constexpr uint64_t heap = 0x7f0000000000, page = 2 << 20;

// One warp, and a buffer of bytes whose first is at `heap`. The body starts on line 3.
std::string launch(const std::string &body) {
  return "buffer a u8[1MiB]\nlaunch k\n" + body + "\nend\n";
}

Warp one_warp(const std::string &text) {
  Stream stream = run_text(text);
  EXPECT_EQ(stream.error, "") << text;
  return stream.warps.empty() ? Warp{} : stream.warps[0];
}

// The offsets that one lane touches, in order.
Addresses path_of(const Warp &warp, unsigned lane) {
  Addresses path;
  for (const Instruction &next : warp)
    if (next.access.lanes >> lane & 1)
      path.push_back(next.addresses[sl_popcount(next.access.lanes & sl_low_bits(lane))] - heap);
  return path;
}

// A letter for each instruction after the prologue; B is a taken branch.
std::string letters(const Warp &warp) {
  std::string text;
  for (const Instruction &next : warp)
    text += next.inst.kind == SL_INST_BRANCH && next.inst.argument
                ? 'B'
                : "amhsicdbg#|f--LSAR"[next.inst.kind];
  return text.substr(text.find("aa", 1) + 2);
}

bool reads(const Instruction &reader, const Instruction &writer) {
  return writer.inst.result != SL_NO_REGISTER &&
         std::count(reader.inst.sources, reader.inst.sources + SL_INST_SOURCES, writer.inst.result);
}

// The same text is compiled by C++ and by the kernel-file compiler.
#define EXPRESSION(text)                                                                           \
  {                                                                                                \
#text, [](int64_t t) -> int64_t { return text; }                                               \
  }

TEST(KernelLanguage, ExpressionsAgreeWithC) {
  using std::max, std::min;
  const std::pair<std::string, int64_t (*)(int64_t)> cases[] = {
      EXPRESSION(3 + t * 5 - 2 * (t + 1)),
      EXPRESSION(6 * (t / 3) + 4 * (t % 5) - 10 * (t >> 1)),
      EXPRESSION((t - 16) / 4 * 100 + (t - 16) % 4),
      EXPRESSION((7 - t) / -3 + 1000 / (t + 1) + 1000 % (t + 1)),
      EXPRESSION((t + 1) * (t - 2) * -t),
      EXPRESSION((t << 3) + (1 << t % 8) + ((3 - t) >> 2)),
      EXPRESSION(((t & 6) | 64) ^ ~t),
      EXPRESSION((t < 5) + 2 * (t <= 5) + 4 * (t > 5) + 8 * (t >= 5) + 16 * (t == 5)),
      EXPRESSION(t != 3 && (t % 2 || !(t - 8))),
      EXPRESSION(t < 4   ? 10 - t
                 : t < 9 ? 20
                         : t * t),
      EXPRESSION(min(t, 20 - t) + 3 * max(t - 4, t / 2)),
      EXPRESSION(t + 5 - t + t * 0 + t / 1 + t % 1),
  };
  for (const auto &[text, expected] : cases) {
    // Once as each lane computes it, and once as the compiler folds it.
    std::string store = "store a[99999 + (" + text + ")]\nend\n";
    std::string body = "if 1\nlet t = lane\n" + store;
    Warp warp = one_warp(launch(body.append("unroll t in 0..32\n").append(store)));
    for (unsigned lane = 0; lane < 32; lane++) {
      Addresses path = path_of(warp, lane);
      ASSERT_EQ(path.size(), 33u);
      EXPECT_EQ(path[0], 99999 + expected(lane)) << text << " in lane " << lane;
      EXPECT_EQ(path[1 + lane], path[0]) << text << " folded for " << lane;
    }
  }
}

TEST(KernelLanguage, EachLaneFollowsItsOwnPath) {
  Warp warp = one_warp(launch(R"(
    var sum = lane
    let before = sum + 1
    for i in lane % 3..lane / 2 step 1 + lane % 2
      store a[sum + 7]
      if (i + lane) % 3 == 0
        sum = sum + i
        exit if sum > 60
      else
        for j in 0..2
          store a[1000 + sum + j]
          sum = sum + 1
        end
      end
      store a[sum + 7]
    end
    store a[before]
    store a[sum + 7])"));
  for (uint64_t lane = 0; lane < 32; lane++) {
    Addresses expected;
    [&] {
      uint64_t sum = lane;
      for (uint64_t i = lane % 3; i < lane / 2; i += 1 + lane % 2) {
        expected.push_back(sum + 7);
        if ((i + lane) % 3 == 0 && (sum += i) > 60)
          return;
        for (uint64_t j = 0; j < 2 && (i + lane) % 3; j++)
          expected.push_back(1000 + sum++ + j);
        expected.push_back(sum + 7);
      }
      expected.insert(expected.end(), {lane + 1, sum + 7});
    }();
    EXPECT_EQ(path_of(warp, lane), expected) << "lane " << lane;
  }
}

TEST(KernelLanguage, NumbersThreadsWithXFastest) {
  Stream stream = run_text(launch(R"(grid 2, 3, 2
    block 5, 3, 4
    store a[tid]
    store a[threadIdx.x + 5 * threadIdx.y + 15 * threadIdx.z]
    store a[32 * warp + lane]
    store a[blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z) + blockDim.z])"));
  ASSERT_EQ(stream.warps.size(), 24u) << stream.error;
  for (uint64_t tid = 0; tid < 720; tid++)
    EXPECT_THAT(path_of(stream.warps[tid / 60 * 2 + tid % 60 / 32], tid % 60 % 32),
                ElementsAre(tid, tid % 60, tid % 60, tid / 60 + 4));
  EXPECT_EQ(accesses(stream.warps[1])[0].access.lanes, sl_low_bits(28));
}

TEST(KernelLanguage, ChargesForWhatACompilerWouldEmit) {
  const std::pair<const char *, const char *> cases[] = {
      {"unroll k in 0..4\nstore a[4 * threadIdx.x + k]\nend", "mSSSSB"},
      {"for k in 0..2\nstore a[4 * threadIdx.x + k]\nend", "aamSacBamSacbB"},
      {"for k in 0..1\nstore a[threadIdx.x + k]\nend", "mSB"},
      {"store a[threadIdx.x]\ngap 9\nstore a[threadIdx.x / 2]\ngap 0", "mamSgSB"},
      {"load x = a[threadIdx.x]\nstore a[threadIdx.x / 2] = x", "mLamSB"},
      {"if threadIdx.x < 8\nstore a[0]\nelse\nfence\nend", "cBaSBfB"},
      {"if threadIdx.x < 99\nbarrier\nend", "cb|B"},
      {"store a[threadIdx.x / 3]", "mmmmSB"},
      {"compute imad() times 2\ncompute fp16()\ncompute fp64()\ncompute sfu()\ncompute shfl()",
       "mmhdsiB"},
      {"atomic a[0] width 4\nreduce a[8] width 8\nexit\nstore a[0]", "aARB"},
  };
  for (const auto &[body, expected] : cases)
    EXPECT_EQ(letters(one_warp(launch(body))), expected) << body;
}

TEST(KernelLanguage, NamesCarryDependences) {
  Warp warp = one_warp(launch(R"(
    load x = a[0]
    load x = a[1] bypass
    load y = a[2] after x
    compute z = fp32(y) times 2
    gap 10 + lane
    store a[3] = z
    fence system)"));
  Warp memory = accesses(warp);
  ASSERT_EQ(memory.size(), 4u);
  EXPECT_NE(memory[0].inst.result, memory[1].inst.result);
  EXPECT_EQ(memory[1].inst.flags & SL_INST_BYPASS_L1, SL_INST_BYPASS_L1);
  EXPECT_TRUE(reads(memory[2], memory[1]));
  EXPECT_FALSE(reads(memory[2], memory[0]));
  const Instruction *last = &warp.back();
  EXPECT_EQ(last[-1].inst.argument, SL_FENCE_SYSTEM);
  EXPECT_TRUE(reads(last[-2], last[-4]));
  EXPECT_EQ(last[-3].gap_cycles, 41u);
  EXPECT_TRUE(reads(last[-4], last[-5]));
  EXPECT_TRUE(reads(last[-5], memory[2]));
}

TEST(KernelLanguage, ALongLivedValueKeepsItsRegister) {
  Warp warp = one_warp(launch("load x = a[0]\nfor i in 0..2\nstore a[1] = x\n"
                              "unroll k in 0..600\ncompute int()\nend\nend"));
  uint8_t home = accesses(warp)[0].inst.result;
  EXPECT_EQ(std::count_if(warp.begin(), warp.end(), [&](auto &i) { return i.inst.result == home; }),
            1);
}

TEST(KernelLanguage, EachAccessHasAPcThatNamesItsLine) {
  Addresses pcs;
  for (auto &next : accesses(one_warp(launch("load a[0]\nunroll k in 0..2\nstore a[k]\nend"))))
    pcs.push_back(next.access.pc);
  EXPECT_THAT(pcs, ElementsAre(0x30000, 0x50000, 0x50010));
}

TEST(KernelLanguage, CountsBankConflicts) {
  Addresses passes;
  for (auto &next : one_warp(launch(R"(shared s u32[2048]
    unroll stride in 0..5
      load s[stride * lane + 1]
    end
    load s[32 * lane]
    load s[4 * lane] width 16
    if lane < 3
      load s[32 * lane]
    end)")))
    if (next.inst.kind == SL_INST_SHARED)
      passes.push_back(next.inst.argument);
  EXPECT_THAT(passes, ElementsAre(1, 1, 2, 1, 4, 32, 4, 3));
}

TEST(KernelLanguage, PlacesBuffersAndOrdersCommands) {
  Stream stream = run_text(R"(format 1
    buffer a u8[100]
    buffer b f64[100] managed
    buffer c f32[1MiB / 2 + 1]
    buffer d u8[1] align 4KiB managed read_mostly
    buffer e u16[64] at 0x1000
    for pass in 0..2
      copy a, c
      launch k
        block 64
        registers 40
        shared s f32[3]
        shared t f32[4]
      end
      swap a, e
    end
    flush
    invalidate b[2..10])");
  std::vector<std::tuple<int, uint64_t, uint64_t>> commands;
  for (const sl_command &command : stream.commands)
    commands.emplace_back(command.kind, command.address, command.bytes);
  EXPECT_EQ(commands, (decltype(commands){{SL_COMMAND_MANAGE, heap + 512, 800},
                                          {SL_COMMAND_MANAGE, heap + 2 * page + 4096, 1},
                                          {SL_COMMAND_COPY, heap, 100},
                                          {SL_COMMAND_COPY, heap + page, page + 4},
                                          {SL_COMMAND_LAUNCH, 0, 0},
                                          {SL_COMMAND_COPY, 0x1000, 128},
                                          {SL_COMMAND_COPY, heap + page, page + 4},
                                          {SL_COMMAND_LAUNCH, 0, 0},
                                          {SL_COMMAND_FLUSH, 0, 0},
                                          {SL_COMMAND_INVALIDATE, heap + 528, 64}}));
  ASSERT_EQ(stream.commands.size(), 10u) << stream.error;
  EXPECT_FALSE(stream.commands[0].read_mostly);
  EXPECT_TRUE(stream.commands[1].read_mostly);
  const sl_launch &second = stream.commands[7].launch;
  EXPECT_THAT((Addresses{second.id, second.registers, second.shared_bytes}),
              ElementsAre(2, 40, 32));
}

TEST(KernelLanguage, LoadedContentsSteerLaterAccesses) {
  Warp warp = one_warp(R"(buffer next u16[100] holds i: (7 * i + 3) % 100
    launch k
      var at = lane
      for hop in 0..3
        load at = next[at]
      end
    end)");
  EXPECT_THAT(path_of(warp, 20), ElementsAre(2 * 20, 2 * 43, 2 * 4));
}

TEST(KernelLanguage, ShuffleIsAPermutationThatTheSeedChooses) {
  for (const char *count : {"1", "2", "3", "32", "33", "1000"}) {
    std::set<Addresses> orders;
    for (const char *seed : {"1", "2", "3"}) {
      Stream stream =
          run_text("param n = 1\nparam seed = 1\n" +
                       launch("block 1\nfor i in 0..n\nload a[shuffle(seed, i, n)]\nend"),
                   {{"n", count}, {"seed", seed}});
      Addresses order = path_of(stream.warps.at(0), 0);
      std::set<uint64_t> seen(order.begin(), order.end());
      EXPECT_EQ(seen.size(), std::stoul(count));
      EXPECT_EQ(*seen.rbegin(), seen.size() - 1);
      orders.insert(order);
    }
    EXPECT_TRUE(orders.size() == 3 || std::stoi(count) < 32);
  }
}

TEST(KernelLanguage, ListsParameters) {
  sl_error error{};
  Workload kernel = open_text("# What it does.\nparam gap = 3 vary 0, 4 to 13 step 4 # cycles\n"
                              "param twice = 2 * gap\nparam n = 0\nlaunch k\nend",
                              {{"gap", "9"}, {"gap", "-0x10"}, {"n", "2KiB"}}, &error);
  ASSERT_TRUE(kernel) << error.message;
  size_t count = 0;
  const sl_kernel_parameter *list = sl_kernel_parameters(kernel.get(), &count);
  ASSERT_EQ(count, 3u);
  EXPECT_STREQ(sl_kernel_summary(kernel.get()), "What it does.");
  EXPECT_STREQ(list[0].meaning, "cycles");
  EXPECT_THAT(std::vector(list[0].values, list[0].values + list[0].value_count),
              ElementsAre(0, 4, 8, 12));
  EXPECT_THAT((std::vector{list[0].value, list[1].value, list[2].value}),
              ElementsAre(-16, -32, 2048));
  EXPECT_EQ(list[1].value_count, 0u);
}

TEST(KernelLanguage, ReadsFilesAsPeopleSaveThem) {
  Scratch scratch;
  std::string path =
      scratch.write("saved.kernel", "\xEF\xBB\xBF# caf\xC3\xA9\r\nbuffer\ta u8[9]\r\n"
                                    "\r\nlaunch\xC2\xA0k \r\n\tstore a[7]\r\nend");
  sl_error error{};
  Workload kernel(sl_kernel_open(path.c_str(), nullptr, 0, &error), sl_workload_destroy);
  EXPECT_THAT(path_of(unpack(kernel.get(), &error).warps.at(0), 0), ElementsAre(7));
  EXPECT_FALSE(sl_kernel_open(scratch.path("none.kernel").c_str(), nullptr, 0, &error));
  EXPECT_THAT(error.message, HasSubstr("none.kernel: cannot open it"));
}

TEST(KernelLanguage, TheManualsExamplesRun) {
  std::string page = read_file(source_path("docs/kernel-files.md"));
  int examples = 0;
  for (size_t at = 0; (at = page.find("```", at)) != std::string::npos; examples++) {
    size_t end = page.find("```", at + 3);
    EXPECT_FALSE(accesses(one_warp(page.substr(at + 4, end - at - 4))).empty());
    at = end + 3;
  }
  EXPECT_GE(examples, 2);
}

std::string repeat(const std::string &text, int count) {
  std::string result;
  while (count--)
    result += text;
  return result;
}

struct Mistake {
  const char *text, *message; // the message starts after the file's name and ':'
};

void expect_refusal(const std::string &text, const std::string &message,
                    const Defines &defines = {}) {
  sl_error error{};
  unpack(open_text(text, defines, &error).get(), &error);
  EXPECT_EQ(error.status, SL_BAD_INPUT) << text.substr(0, 200);
  EXPECT_THAT(error.message, testing::StartsWith("test.kernel:" + message)) << text.substr(0, 200);
}

TEST(KernelErrors, OnTheHost) {
  const Mistake mistakes[] = {
      {"", " there is nothing to run"},
      {"format 2\n{", "1: format 2 needs a later sectorlab"},
      {"let a = 1\nformat 1", "2: 'format' must be the first"},
      {"bufer a u8[1]", "1: unknown statement 'bufer'; did you mean 'buffer'?"},
      {"launch k {", "1: unexpected '{': a statement ends with its line"},
      {"// hello", "1: a comment starts with '#'"},
      {"let a = \xE2\x88\x92 1", "1: unexpected byte 0xE2"},
      {"let a = 1.5", "1: '1.5' is not a whole number"},
      {"let a = 9223372036854775808", "1: '9223372036854775808' is not a whole number below"},
      {"let a = 1 << 62 << 1", "1: the arithmetic overflows"},
      {"let a = 1 % 0", "1: division by zero"},
      {"let a = (1", "1: expected ')', but the line ends"},
      {"let a = 1 2", "1: expected the end of the line, but found '2'"},
      {"let a = sqrt(4)", "1: expected a function (min, max,"},
      {"let a = tid", "1: 'tid' has a value only inside a launch"},
      {"let a = 1\nlet a = 2", "2: 'a' is already defined, on line 1"},
      {"let a = 1\na = 2", "2: 'a' cannot be assigned to"},
      {"let lane = 1", "1: 'lane' is built in"},
      {"let a.b = 1", "1: 'a.b': a name has only letters"},
      {"launch k\nif 1\nend", "1: this 'launch' has no 'end'"},
      {"end", "1: this 'end' has no block"},
      {"launch k\nelse\nend", "2: this 'else' has no 'if'"},
      {"if 1\nelse if 2\nend", "2: 'else' stands alone"},
      {"barrier", "1: 'barrier' belongs between 'launch NAME'"},
      {"if 1\nparam a = 1\nend", "2: 'param' belongs outside every block"},
      {"param a = 1 vary 0 to 4096", "1: 'vary' names at most 4096"},
      {"param a = 1 vary 5 to 4", "1: the end of the range is 4, but must be at least 5"},
      {"param n = 3\nrequire n > 4, \"too few\"", "2: too few (here n = 3)"},
      {"require 1, \"open", "1: the message has no closing quote"},
      {"require 1, few", "1: expected a message in quotes"},
      {"buffer a float[4]", "1: expected a type (u8, u16,"},
      {"buffer a u8[0]", "1: the number of elements is 0, but must be at least 1"},
      {"buffer a f64[1 << 61]", "1: 'a' is too large"},
      {"buffer a u8[4] at 8", "1: the address must be a multiple of 16"},
      {"buffer a u8[32] at (1 << 48) - 16", "1: 'a' ends above the limit"},
      {"buffer a u8[4] align 3", "1: the alignment must be a power of two"},
      {"buffer a u8[99]\nbuffer b u8[1] at 0x7f0000000060", "2: 'b' overlaps 'a'"},
      {"buffer a f32[4] holds i: i", "1: only a buffer of u8"},
      {"buffer a u8[4]\ncopy a[1..5]", "2: the end of the range is 5, but must be 2 to 4"},
      {"let a = 1\ncopy a", "2: 'a' is not a buffer"},
      {"ring r[4] stride 12", "1: the stride must be a multiple of 8"},
      {"for i in 0..5000\nflush\nend", "2: a file has at most 4096 launches"},
      {"ring r[4] stride 8\nlaunch k\nload r[0]\nend", "3: 'r' is a ring"},
      {"ring r[4] stride 8\nlaunch k\ncursor c = r[lane]\nend", "3: r[4] reaches outside the 4"},
      {"buffer h u8[4] holds i: i\nlaunch k\nstore h[0]\nend", "3: 'h' has contents"},
      {"buffer h u8[4] holds i: i\nlaunch k\nload h[0] width 2\nend", "3: 'h' is read one whole"},
      {"buffer h u8[4] holds i: 99 * i\nlaunch k\nload h[3]\nend", "3: h[3] would hold 297"},
      {"buffer h u8[4] holds i: 1 / i\nlaunch k\nload h[0]\nend", "1: division by zero"},
      {"buffer h u8[4] holds i: i\nlaunch k\nload x = h[0]\nif lane\nload x = h[1]\nend\nend",
       "5: 'x', from line 3, cannot take this result: declare it with 'var'"},
  };
  for (const Mistake &mistake : mistakes)
    expect_refusal(mistake.text, mistake.message);
}

TEST(KernelErrors, InALaunch) {
  const Mistake mistakes[] = {
      {"flush", "3: 'flush' belongs outside a launch"},
      {"block 1025", "3: a side of the block is 1025, but must be 1 to 1024"},
      {"block 64, 64", "3: the block has 4096 threads"},
      {"let t = tid\ngrid 2", "4: 'grid' and 'block' come first"},
      {"registers 256", "3: the number of registers is 256"},
      {"shared s u8[200KiB]\nshared t u8[100KiB]", "4: together these arrays take 307200 bytes"},
      {"local l u8[lane]", "3: the number of elements must be a constant"},
      {"load a[threadidx.x]", "3: unknown name 'threadidx.x'; did you mean 'threadIdx.x'?"},
      {"load a[a]", "3: 'a' is an array"},
      {"load x = a[0]\nload a[x]", "4: the value of 'x' is not known"},
      {"if lane\nload x = a[0]\nend\nstore a[0] = x", "6: unknown name 'x'"},
      {"load x[0] = a[0]\nstore a[0] = x[1]", "4: x[1] has not been set"},
      {"load x[0] = a[0]\nstore a[0] = x", "4: 'x' needs an index"},
      {"load a = a[0]", "3: 'a', from line 1, cannot take this result"},
      {"load a[0] quickly", "3: expected an option (width, bypass, after)"},
      {"load a[0] width 3", "3: the width must be 1, 2, 4, 8 or 16"},
      {"load a[0] after 1, 2, 3", "3: 'after' takes at most 2"},
      {"store a[0] bypass", "3: only a load from a buffer can bypass"},
      {"atomic a[0]", "3: an atomic operation is 4 or 8 bytes wide, not 1"},
      {"local l u32[1]\nreduce l[0]", "4: local memory has no atomic"},
      {"cursor c = a[0]", "3: 'a' is not a ring"},
      {"chase a", "3: 'a' is not a cursor"},
      {"compute tensor()", "3: expected a unit (int,"},
      {"fence all", "3: expected a scope (block, gpu, system)"},
      {"gap -1", "3: a gap has 0 to 16777216 cycles"},
      {"unroll i in 0..lane\nend", "3: 'unroll' needs constant bounds"},
      {"for i in 0..4 step 0\nend", "3: the step of a loop must be at least 1"},
      // Only running shows these.
      {"grid 2\nstore a[1MiB - 40 + tid]",
       "4: a[1048576] reaches outside the 1048576 elements, in thread (8,0,0) of block (1,0,0)"},
      {"load a[3 - lane]", "3: a[-1] reaches outside"},
      {"load a[2 * lane] width 4", "3: a[2] is not aligned to the width of 4 bytes"},
      {"load a[9 / (lane - 5) + 9]", "3: division by zero, in thread (5,0,0)"},
      {"load a[(lane << 62) & 1]", "3: the arithmetic overflows 64 bits, in thread (2,0,0)"},
      {"load a[1 >> 3 * lane]", "3: a shift must be by 0 to 62 bits"},
      {"load a[random(1, 2, lane)]", "3: random(seed, index, count) needs a count"},
      {"load a[shuffle(1, lane, 9)]", "3: shuffle(seed, index, count) needs an index"},
      {"gap 5 - lane", "3: a gap has 0 to 16777216 cycles, not -1"},
      {"for i in 0..4 step lane\nend", "3: the step of a loop must be at least 1, in thread"},
      {"if lane < 9\nbarrier\nend", "4: only part of a warp reaches the barrier"},
  };
  for (const Mistake &mistake : mistakes)
    expect_refusal(launch(mistake.text), mistake.message);
}

TEST(KernelErrors, LimitsAreRefusedBeforeTheyCost) {
  expect_refusal(repeat("#", 2 << 20), " a kernel file has at most 1 MiB");
  expect_refusal(repeat("\n", 70000), "65536: a kernel file has at most 65535 lines");
  expect_refusal(repeat("if 1\n", 33), "33: blocks nest at most 32 deep");
  expect_refusal("let " + repeat("a", 65), "1: a name or number has at most 64");
  for (const char *opening : {"(", "-", "min(1,", "1?1:"})
    expect_refusal("let a = " + repeat(opening, 9999), "1: an expression nests at most 32");
  const Mistake mistakes[] = {
      {"unroll i in 0..600\nload x[i] = a[0]\nend", "4: at most 512 names"},
      {"unroll i in 0..1 << 40\nend", "3: a loop that is unrolled has at most 131072"},
      {"unroll i in 0..99999\nbarrier\nfence\nend", "4: unrolled, the file has more than 131072"},
      {"unroll i in 0..99999\nunroll j in 0..99999\nend\nend", "4: unrolled, the file is longer"},
      {"for i in 0..1 << 20\nfor j in 0..1 << 20\nend\nend", "2: one thread block has"},
      {"grid 1 << 30, 65535", "2: the launch has"},
      {"for i in 0..lane << 40\nend", "3: 1099511627776 trips need more than"},
  };
  for (const Mistake &mistake : mistakes)
    expect_refusal(launch(mistake.text), mistake.message);
}

TEST(KernelErrors, InDefines) {
  std::string text = "param size = 1\nparam reps = 1\nrequire size > 1, \"no\"";
  expect_refusal(text, " there is no parameter 'sise'; it has size, reps", {{"sise", "2"}});
  expect_refusal(text, "1: size cannot be '1e3'; it takes a whole number", {{"size", "1e3"}});
  expect_refusal(text, "1: size cannot be ''", {{"size", ""}});
  expect_refusal("launch k\nend", " there is no parameter 'a'; it has none", {{"a", "2"}});
}

} // namespace
