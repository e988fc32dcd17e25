// Time, against closed forms: the SM's issue, translation, and a checker of DRAM commands.
#include "tests/models/model.hpp"

#include <algorithm>
#include <map>
#include <set>

extern "C" {
#include "models/mmu/pages.h"
#include "models/sm/coalescer.h"
}

using testing::HasSubstr;

namespace {

// The cycles that each further `n` costs in a kernel with that parameter.
double cycles_each(const std::string &settings, const std::string &declarations,
                   const std::string &body) {
  std::string text = "param n = 1\n" + declarations + "\nlaunch k\n" + body + "\nend\n";
  auto cycles = [&](const char *n) {
    return double(Model(settings).run(kernel_of(text, {{"n", n}})).cycles);
  };
  return (cycles("164") - cycles("100")) / 64;
}

struct Command {
  uint64_t clock, row;
  uint32_t bank;
  sl_dram_command kind;
};

// JEDEC's rules between two commands, written out apart from the model's table.
uint64_t min_gap(const sl_dram_config &dram, const Command &a, const Command &b) {
  const sl_dram_timing &t = dram.timing;
  bool bank = a.bank == b.bank, group = a.bank % dram.bank_groups == b.bank % dram.bank_groups;
  auto is = [&](sl_dram_command first, sl_dram_command second) {
    return a.kind == first && b.kind == second;
  };
  if (is(SL_READ, SL_READ) || is(SL_WRITE, SL_WRITE))
    return std::max({t.burst, t.ccd_short, group ? t.ccd_long : 0});
  if (is(SL_WRITE, SL_READ))
    return t.cwl + t.burst + std::max(t.wtr_short, group ? t.wtr_long : 0);
  if (is(SL_READ, SL_WRITE))
    return std::max(std::max(t.cl + t.burst + 2, t.cwl + 1) - t.cwl, t.rtw);
  if (is(SL_ACTIVATE, SL_ACTIVATE))
    return std::max({t.rrd_short, group ? t.rrd_long : 0, bank ? t.rc : 0});
  if (!bank && t.rrefd && dram.refresh == SL_REFRESH_BANK) {
    if (is(SL_REFRESH, SL_ACTIVATE) || is(SL_REFRESH, SL_REFRESH))
      return t.rrefd;
    if (is(SL_ACTIVATE, SL_REFRESH))
      return t.rrd_short;
  }
  if (!bank)
    return 0;
  if (a.kind == SL_REFRESH)
    return t.rfc;
  if (a.kind == SL_ACTIVATE)
    return b.kind == SL_READ        ? t.rcd_read
           : b.kind == SL_WRITE     ? t.rcd_write
           : b.kind == SL_PRECHARGE ? t.ras
                                    : t.rc;
  if (a.kind == SL_PRECHARGE)
    return t.rp;
  return b.kind != SL_PRECHARGE ? 0 : a.kind == SL_READ ? t.rtp : t.cwl + t.burst + t.wr;
}

// The first rule that one channel's commands break, or nothing.
std::string broken_rule(const sl_dram_config &dram, std::vector<Command> commands) {
  std::stable_sort(commands.begin(), commands.end(),
                   [](auto &a, auto &b) { return a.clock < b.clock; });
  std::map<uint32_t, uint64_t> open_row, refreshed;
  std::map<std::pair<uint32_t, int>, Command> last;
  std::vector<uint64_t> activates;
  for (const Command &next : commands) {
    std::string at = " at clock " + std::to_string(next.clock);
    for (const auto &[key, earlier] : last)
      if (next.clock - earlier.clock < min_gap(dram, earlier, next))
        return "command " + std::to_string(next.kind) + " too soon after " +
               std::to_string(earlier.kind) + at;
    last[{next.bank, next.kind}] = next;
    bool needs_closed = next.kind == SL_ACTIVATE || next.kind == SL_REFRESH;
    if (needs_closed ? open_row.count(next.bank)
                     : !open_row.count(next.bank) || open_row[next.bank] != next.row)
      return "wrong row state" + at;
    if (next.kind == SL_PRECHARGE)
      open_row.erase(next.bank);
    if (next.kind == SL_REFRESH)
      refreshed[next.bank] = next.clock;
    if (next.kind != SL_ACTIVATE)
      continue;
    open_row[next.bank] = next.row;
    activates.push_back(next.clock);
    if (activates.size() > 4 && next.clock - activates[activates.size() - 5] < dram.timing.faw)
      return "five activates in the window" + at;
    if (dram.refresh != SL_REFRESH_OFF &&
        next.clock - refreshed[next.bank] > 2 * uint64_t(dram.timing.refi))
      return "a refresh is overdue" + at;
  }
  return "";
}

const char *const mixed_traffic = R"(
buffer a f32x4[1 << 17]
launch mixed
  grid 16
  block 128
  for i in 0..2
    load x = a[i * 2048 + tid]
    load y = a[random(1, i * 2048 + tid, 1 << 17)]
    store a[65536 + i * 2048 + tid] = x
    store a[random(2, i * 2048 + tid, 1 << 17)] = y
  end
end
)";

} // namespace

TEST(Issue, DependentInstructionsWaitForTheirLatency) {
  EXPECT_EQ(cycles_each("plain", "", "compute fp32() times n"), 4);
  EXPECT_EQ(cycles_each("plain sm.multiply_cycles=9", "", "compute imad() times n"), 9);
  EXPECT_EQ(cycles_each("plain", "", "gap 1000 * n"), 1000);
}

TEST(Issue, RegistersKeepTheirTimesBeyondThirtyTwoBitsOfCycles) {
  std::string rest_then_work = "block 1\nfor i in 0..n\ngap 16000000\ncompute fp32() times 3\nend";
  auto cycles = [&](int trips) {
    std::string text = "param n = " + std::to_string(trips) + "\nlaunch k\ngrid 1\n";
    return Model("plain sm.count=1").run(kernel_of(text + rest_then_work + "\nend\n")).cycles;
  };
  uint64_t two = cycles(2), each = cycles(3) - two;
  EXPECT_EQ(cycles(280), two + 278 * each);
}

TEST(Issue, ALoadThatOutlastsARegistersRangeStillEnds) {
  Model model("plain sm.count=1 clock.sm_mhz=100000 clock.l2_mhz=1 crossbar.latency_cycles=10000 "
              "l2.latency_cycles=2000",
              {.fast = true});
  EXPECT_EQ(model.run(kernel_of("vecadd", {{"size", "32"}})).counters.merge.acknowledged, 1U);
  EXPECT_GT(model.sim()->now_ps / 10, uint64_t{1} << 31);
}

TEST(Issue, WarpsShareTheirSchedulersAndUnits) {
  std::string warps = "block 1024\n";
  EXPECT_NEAR(cycles_each("plain", "", warps + "compute fp32() times 8 * n") / 8, 32 / 4.0, 0.3);
  EXPECT_NEAR(cycles_each("plain sm.schedulers=1", "", warps + "compute fp32() times 8 * n") / 8,
              32, 1);
  EXPECT_NEAR(cycles_each("plain", "", warps + "compute fp64() times n"), 32 * 16, 1);
  std::string conflicts = "shared s f32[1024]\nunroll i in 0..n\nload s[lane * 8]\nend";
  EXPECT_NEAR(cycles_each("plain", "", warps + conflicts), 32 * 8, 1); // 32 words on 4 banks
}

TEST(Issue, ABarrierWaitsForTheSlowestWarpButNotForOneThatHasEnded) {
  std::string turns = "block 64\nif warp == 0\ngap n\nend\nbarrier\nif warp == 1\ngap n\nend";
  EXPECT_EQ(cycles_each("plain", "", turns), 2);
  EXPECT_EQ(cycles_each("plain", "", "block 64\nexit if warp == 1\nbarrier\ngap n"), 1);
}

TEST(Issue, AChaseTakesEachLevelsLatency) {
  std::string ring = "ring r[1] stride 128",
              hops = "block 1\ncursor c = r[0]\nunroll i in 0..n\nchase c";
  EXPECT_EQ(cycles_each("rtx3060m sm.issue_percent=100", ring, hops + "\nend"), 33);
  EXPECT_EQ(cycles_each("rtx3060m sm.issue_percent=100", ring, hops + " bypass\nend"), 250);
}

TEST(Issue, AFenceWaitsForTheAcknowledgementOfStores) {
  std::string body = "unroll i in 0..n\nstore a[lane]\nfence\nend";
  double near = cycles_each("plain sm.gpu_fence_cycles=1", "buffer a f32[32]", body);
  EXPECT_EQ(
      cycles_each("plain sm.gpu_fence_cycles=1 l2.latency_cycles=630", "buffer a f32[32]", body),
      near + 500);
}

TEST(Issue, LanesOfAnAtomicOnOneWordTakeTurns) {
  auto each = [](const char *index) {
    return cycles_each("plain l2.atomic_cycles=2", "buffer a u32[32]",
                       std::string("block 256\nunroll i in 0..n\nreduce a[") + index + "]\nend") /
           8;
  };
  EXPECT_NEAR(each("0"), 1 + 2 * 31, 0.1);
  EXPECT_NEAR(each("lane"), 4, 0.1);
}

TEST(Occupancy, IsSetByTheScarcestResourceAndCarvesL1) {
  const struct {
    uint32_t threads, registers, shared, blocks, l1_kib;
  } cases[] = {
      {1024, 16, 0, 1, 120}, {32, 16, 0, 16, 112}, {256, 64, 0, 4, 120}, {128, 16, 30000, 3, 28}};
  auto config = config_of("a4000");
  sl_occupancy found{};
  sl_error error{};
  for (const auto &expected : cases) {
    sl_launch launch{
        "k", 1, {1, 1, 1}, {expected.threads, 1, 1}, expected.shared, expected.registers};
    ASSERT_TRUE(sl_occupancy_of(config.get(), &launch, &found, &error));
    EXPECT_EQ(found.blocks_per_sm, expected.blocks);
    EXPECT_EQ(found.l1_lines, (expected.l1_kib - 7) * 8); // less `l1.reserved_bytes`
  }
  sl_launch huge{"k", 1, {1, 1, 1}, {32, 1, 1}, 200000, 16};
  EXPECT_FALSE(sl_occupancy_of(config.get(), &huge, &found, &error));
  EXPECT_THAT(error.message, HasSubstr("sm.shared_kib"));
}

TEST(Occupancy, TheCarveOutMayBeForMoreBlocksThanRun) {
  sl_launch launch{"k", 1, {1, 1, 1}, {32, 1, 1}, 0, 16};
  for (auto [blocks, kib] : {std::pair{0, 8U}, {16, 16U}, {17, 32U}}) { // of 1 KiB each
    auto config = config_of("a4000 sm.blocks=2 l1.carve_out_blocks=" + std::to_string(blocks));
    sl_occupancy found{};
    sl_error error{};
    ASSERT_TRUE(sl_occupancy_of(config.get(), &launch, &found, &error));
    EXPECT_EQ(found.blocks_per_sm, 2U);
    EXPECT_EQ(found.shared_kib, kib);
  }
}

TEST(Coalescer, TouchesExactlyTheLanesBytes) {
  uint64_t random = 3;
  sl_thread_block block{};
  sl_error error{};
  auto lines = std::make_unique<sl_coalesced>();
  for (int i = 0; i < 3000; i++) {
    auto width = uint8_t(1 << sl_random(&random) % 6);
    uint32_t lanes = i % 2 ? UINT32_MAX : uint32_t(sl_random(&random)) | 1,
             line_bytes = 32U << i % 3;
    const uint64_t strides[] = {0, width, 132, 0 - uint64_t(width)};
    uint64_t addresses[32], base = 0x10000 + sl_random(&random) % 300,
                            shape = sl_random(&random) % 5;
    std::set<uint64_t> expected, found;
    for (unsigned lane = 0; lane < sl_popcount(lanes); lane++) {
      addresses[lane] = base + (shape < 4 ? lane * strides[shape] : sl_random(&random) % 2000);
      for (unsigned byte = 0; byte < width; byte++)
        expected.insert(addresses[lane] + byte);
    }
    sl_thread_block_clear(&block);
    ASSERT_TRUE(sl_thread_block_reserve(&block, &error));
    sl_thread_block_add_listed(&block, {SL_INST_STORE, 0, width}, {0, lanes}, addresses);
    sl_coalesce(lines.get(), block.words, line_bytes, {0, 1});
    std::set<uint64_t> distinct;
    for (const sl_coalesced_line *line = lines->lines; line < lines->lines + lines->count; line++) {
      ASSERT_TRUE(line->address % line_bytes == 0 && distinct.insert(line->address).second);
      for (unsigned byte = 0; byte < line_bytes; byte++)
        if (line->bytes.sector[byte / 32] >> byte % 32 & 1)
          found.insert(line->address + byte);
    }
    ASSERT_EQ(found, expected);
  }
  sl_thread_block_free(&block);
}

TEST(Translation, EachLevelMissesOnceItsReachIsPassed) {
  auto counters = [](const char *pages) {
    return Model("t4 tlb.shared_entries=2")
        .run(kernel_of("chase_cg",
                       {{"size", pages}, {"stride", "512KiB"}, {"reps", "4"}, {"seed", "0"}}))
        .counters;
  };
  EXPECT_EQ(counters("16").mmu.misses, 16U + 1); // the last is the result's store
  EXPECT_EQ(counters("17").mmu.misses, 4 * 17U + 1);
  EXPECT_EQ(counters("32").mmu.walks, 2U + 1);
  EXPECT_EQ(counters("48").mmu.walks, 4 * 3U + 1);
}

TEST(Translation, PlacementIsASeededPermutationOfPages) {
  sl_pages pages, other;
  sl_pages_init(&pages, config_of("plain memory.placement=random").get());
  sl_pages_init(&other, config_of("plain memory.placement=random memory.seed=2").get());
  int moved = 0, alike = 0;
  for (uint64_t page = 0; page < 20000; page++) {
    uint64_t address = 0x7f0000000000 + (page << 21) + 0x1234,
             placed = sl_physical_address(&pages, address);
    ASSERT_EQ(sl_virtual_address(&pages, placed), address);
    ASSERT_EQ(placed % (1 << 21), 0x1234U);
    moved += placed != address;
    alike += placed == sl_physical_address(&other, address);
  }
  EXPECT_GT(moved, 19900);
  EXPECT_LT(alike, 100);
}

TEST(Dram, NoCommandBreaksARuleAndTheCheckerWouldSee) {
  for (std::string settings :
       {"a4000", "rtx4090 l2.set_map=ipoly", "t4", "a100-claims", "plain dram.row_policy=closed",
        "plain dram.timing.faw=70 dram.timing.ccd_long=7 dram.queue_depth=3",
        "plain dram.banks=1 dram.bank_groups=1 dram.refresh=off"}) {
    settings += " l2.sets=1 l2.ways=8 dram.controllers=2";
    SCOPED_TRACE(settings);
    std::map<uint32_t, std::vector<Command>> channels;
    sl_dram_log log{[](void *context, uint32_t channel, uint32_t bank, sl_dram_command kind,
                       uint64_t row, uint64_t clock) {
                      (*static_cast<decltype(channels) *>(context))[channel].push_back(
                          {clock, row, bank, kind});
                    },
                    &channels};
    sl_counters counters =
        Model(settings, {.dram_log = &log}).run(kernel_of(mixed_traffic)).counters;
    std::map<int, uint64_t> given;
    for (const auto &[number, commands] : channels)
      for (const Command &command : commands)
        given[command.kind]++;
    EXPECT_EQ(given[SL_READ], counters.dram.reads);
    EXPECT_EQ(given[SL_WRITE], counters.dram.writes);
    EXPECT_EQ(given[SL_ACTIVATE], counters.dram.activates);
    EXPECT_GT(counters.dram.writes, 1000U);
    sl_dram_config dram = config_of(settings)->dram;
    EXPECT_EQ(broken_rule(dram, channels[0]), "");
    EXPECT_EQ(broken_rule(dram, channels[1]), "");
    for (auto rule : {&sl_dram_timing::rcd_read, &sl_dram_timing::rp, &sl_dram_timing::wr,
                      &sl_dram_timing::ccd_long}) {
      sl_dram_config stricter = dram;
      stricter.timing.*rule += 1;
      EXPECT_NE(broken_rule(stricter, channels[0]), "");
    }
  }
}

TEST(Dram, StreamsNearItsPeakAndPaysARowCycleForEachRowOfOneBank) {
  std::string settings =
      "plain clock.sm_mhz=1750 dram.refresh=off dram.controllers=1 dram.map=linear";
  std::string stream = "grid n\nblock 256\nload a[tid]", rows = "grid n\nload a[tid * 2048]";
  EXPECT_NEAR(cycles_each(settings, "buffer a f32x4[1 << 24]", stream), 128 * 2, 128 * 2 * 0.15);
  EXPECT_NEAR(cycles_each(settings, "buffer a f32x4[1 << 24]", rows), 32 * (53 + 27), 1);
}

TEST(Claims, EachMechanismOfTheA100ArticleActs) {
  std::string hops = "block 1\ncursor c = r[0]\nunroll i in 0..n\nchase c bypass\nend";
  std::string quiet = "a100-claims arbiter.conflict_window_cycles=0";
  EXPECT_EQ(cycles_each(quiet, "ring r[1] stride 64", hops), 24);
  EXPECT_EQ(cycles_each("a100-claims", "ring r[1] stride 64", hops), 24 + 17);
  EXPECT_EQ(cycles_each(quiet, "ring r[1] stride 64 managed", hops), 24 + 8);
  EXPECT_EQ(cycles_each(quiet, "ring r[1] stride 64 read_mostly", hops), 24);

  auto store_and_wait = [&](const char *index) {
    return cycles_each(
        quiet + " sm.gpu_fence_cycles=1 l2.upper_extra_cycles=0", "buffer a f32[1 << 16]",
        std::string("block 1\nunroll i in 0..n\nstore a[") + index + "]\nfence\nend");
  };
  EXPECT_EQ(store_and_wait("16 * i") - store_and_wait("0"), 32);

  sl_counters walk = Model(quiet)
                         .run(kernel_of("chase", {{"stride", "16"}, {"seed", "0"}, {"reps", "1"}}))
                         .counters;
  EXPECT_EQ(sl_lookups(&walk.l2, SL_PREFETCH), 2U); // once, of one line
  EXPECT_EQ(walk.l2.sectors[SL_GLOBAL_LOAD][SL_HIT] +
                walk.l2.sectors[SL_GLOBAL_LOAD][SL_PENDING_HIT],
            1U);

  sl_counters fill = Model(quiet + " l2.write=through").run(kernel_of("array_fill")).counters;
  EXPECT_GT(fill.combine.merged, 0U);
  EXPECT_EQ(fill.dram.writes, fill.combine.sectors_out);
  EXPECT_LT(fill.dram.writes, fill.l2.written_through);
}
