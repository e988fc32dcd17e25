#include "tests/models/workload/stream.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

using testing::ElementsAre;
using testing::HasSubstr;

namespace {

constexpr uint64_t heap = 0x7f0000000000, page = 2 << 20;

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
                : "aaamhsicdbgt#|f--LSARPDC"[next.inst.kind];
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
      // These are affine in the lane, or look so from the first and the last.
      EXPRESSION((t + 64) / 32 + 3 * ((t + 65) / 32) + 9 * ((t + 32) >> 5) + (t - 15) / 16),
      EXPRESSION((t + 64) % 32 * 100 + (t + 65) % 32 + (t - 40) % 50 + t * 2 % 31),
      EXPRESSION((t < 32) + 2 * (t < 31) + 4 * (0 <= t) + 8 * (40 - t <= t) + 16 * (t <= 2 * t)),
      EXPRESSION(t * (31 - t) + (t == 9) + min(t, 31 - t) + (t & 32) + 62 / (t + 31)),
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
  std::string page = read_file(source_path("docs/reference/kernel-files.md"));
  int examples = 0;
  for (size_t at = 0; (at = page.find("```", at)) != std::string::npos; examples++) {
    size_t end = page.find("```", at + 3);
    EXPECT_FALSE(accesses(one_warp(page.substr(at + 4, end - at - 4))).empty());
    at = end + 3;
  }
  EXPECT_GE(examples, 2);
}

} // namespace
