// What SASS says about memory, barriers and pipes, from a trace's lines to the model's counters.
#include "tests/bridges/accelsim/traces.hpp"
#include "tests/models/model.hpp"

extern "C" {
#include "bridges/accelsim/block_printer.h"
#include "bridges/accelsim/opcodes.h"
}

using std::string;
using Lines = std::vector<string>;

namespace {

const string LOAD = "1 R4 LDG.E 1 R2 4 1 0x7f0000000000 4 0", USE = "1 R5 MOV 1 R4 0 0";
const string REST = "0 NOP.GAP 0 0 100000";

// One block, whose warps have these lines without their pcs and masks.
string trace_of(std::vector<Lines> warps, bool is_raw = false) {
  string body;
  for (size_t warp = 0; warp < warps.size(); warp++) {
    warps[warp].emplace_back("0 EXIT 0 0 0");
    for (string &line : warps[warp]) {
      line.insert(0, "0010 ffffffff ");
      body += is_raw ? "0 0 0 " + std::to_string(warp) + " " + line + " \n" : "";
    }
    body += is_raw ? "" : warp_text(int(warp), warps[warp]);
  }
  string head = replaced(replaced(header("6"), "(2,2,1)", "(1,1,1)"), "(8,8,1)",
                         "(" + std::to_string(32 * warps.size()) + ",1,1)");
  return head + (is_raw ? body : block_text("0,0,0", body));
}

sl_kernel_result run(const std::vector<Lines> &warps) {
  Scratch scratch;
  sl_error error{};
  Workload trace(sl_trace_open(scratch.write("k.traceg", trace_of(warps)).c_str(), &error),
                 sl_workload_destroy);
  require(trace != nullptr, error);
  return Model("plain sm.count=1", {.check_data = true}).run(trace);
}

uint64_t rests(const std::vector<Lines> &warps) {
  return run(warps).cycles / 100000;
}

// `count` elements of 4 bytes, `step` bytes apart.
string bulk(const string &opcode, int count, int step = 4) {
  string line = "0 " + opcode + " 0 4 0x400 0 " + std::to_string(4 * count) +
                " 0 4 0x7f0000000000 " + std::to_string(count);
  while (--count)
    line += " " + std::to_string(step);
  return line + " 0 0 NoVal";
}

} // namespace

TEST(Sass, CctlEmptiesL1AndMembarDoesNot) {
  for (auto [between, hits] : {std::pair{"CCTL.IVALL", 0U},
                               {"MEMBAR.SC.GPU", 4U},
                               {"MEMBAR.SC.SYS", 4U},
                               {"MEMBAR.SC.GPU.IVALL", 0U}})
    EXPECT_EQ(run({{LOAD, USE, "0 " + string(between) + " 0 0 0", LOAD}})
                  .counters.l1.sectors[SL_GLOBAL_LOAD][SL_HIT],
              hits)
        << between;
}

TEST(Sass, ABarrierHoldsOnlyTheWarpsThatSyncOnIt) {
  auto bar = [](const string &kind, const string &immediates) {
    return "0 BAR." + kind + " 0 0 " + immediates;
  };
  EXPECT_EQ(rests({{bar("SYNC", "1"), REST}, {REST, bar("SYNC", "1")}}), 2U);
  EXPECT_EQ(rests({{bar("ARV", "1"), REST}, {REST, bar("SYNC", "1")}}), 1U);
  EXPECT_EQ(rests({{REST, bar("ARV", "1 64")}, {bar("SYNC", "1 64"), REST}}), 2U);
  // Two warps meet without the third, whether or not the trace has the barrier's number.
  for (const char *pair : {"3 64", "64"})
    EXPECT_EQ(rests({{bar("SYNC", pair), REST}, {bar("SYNC", pair)}, {REST}}), 1U) << pair;
  EXPECT_EQ(rests({{bar("SYNC", "1"), REST, bar("SYNC", "0")}, {bar("SYNC", "0"), REST}}), 2U);
}

TEST(Sass, ABulkCopyReachesL2AndCountsAsOneInstruction) {
  for (auto [opcode, type] : {std::pair{"UTMALDG.2D", SL_GLOBAL_LOAD},
                              {"UBLKCP.S.G", SL_GLOBAL_LOAD},
                              {"UTMASTG.2D", SL_GLOBAL_STORE},
                              {"UBLKCP.G.S", SL_GLOBAL_STORE},
                              {"UTMAREDG.2D.ADD", SL_REDUCTION},
                              {"UBLKPF.L2", SL_PREFETCH}}) {
    sl_counters counters = run({{bulk(opcode, 1000)}}).counters;
    EXPECT_EQ(sl_lookups(&counters.l2, type), 125U) << opcode;
    EXPECT_EQ(sl_lookups(&counters.l1, type) + counters.l1.passed[type], 0U) << opcode;
    EXPECT_EQ(counters.sm.instructions, 2U);
    EXPECT_EQ(counters.sm.unmodelled_instructions, 0U);
  }
}

TEST(Sass, ABulkCopyIsTheSameInARawTraceAndIsCheckedWhole) {
  std::vector<Lines> warps = {{bulk("UTMALDG.2D", 5000, 48), LOAD, bulk("UTMALDG.2D", 2)}};
  Contents grouped = read_text(trace_of(warps)), raw = read_text(trace_of(warps, true), "k.trace");
  EXPECT_EQ(grouped.error + raw.error, "");
  EXPECT_EQ(raw.warps, grouped.warps);
  EXPECT_EQ(raw.instructions, 4U);
  EXPECT_THAT(read_text(trace_of({{"0 UTMALDG.2D 0 4 0x400 0 16 0 4 0x7f00 4 4"}})).error,
              testing::HasSubstr("for each element of the copy"));
}

TEST(Sass, WhatIsLeftOutIsCounted) {
  EXPECT_EQ(read_text(trace_of({{"0 SYNCS.PHASECHK.TRANS64.TRYWAIT 0 0 0", "0 CCTL.E.DML2 0 0 0",
                                 "0 CCTL.E.PF2 0 0 0", "0 SYNCS.ARRIVE.TRANS64 0 0 0",
                                 "1 R1 LDC 0 0 0"}}))
                .unmodelled,
            3U);
}

TEST(Sass, ATensorInstructionsWorkFollowsItsShapeAndType) {
  for (auto [opcode, products] : {std::pair<string, int>{"HMMA.16816.F32", 2048},
                                  {"HMMA.1688.F16", 1024},
                                  {"HMMA.884.F32.F32.STEP0", 256},
                                  {"HMMA.1688.F32.TF32", 2048},
                                  {"HMMA.SP.16832.F32", 2048},
                                  {"IMMA.16832.S8.S8", 2048},
                                  {"DMMA.884", 4096},
                                  {"HGMMA.64x256x16.F32", 65536}})
    EXPECT_EQ((sl_opcode_decode(opcode.data(), opcode.size()).argument + 1) * SL_TENSOR_UNIT,
              products)
        << opcode;
}

TEST(Sass, HintsAndPipesReadBackAsTheyAreWritten) {
  Workload kernel = kernel_of(read_file(source_path("tests/bridges/cuda/ampere.kernel")));
  sl_command command;
  sl_thread_block block{};
  sl_error error{};
  bool found = false;
  ASSERT_TRUE(kernel->ops->next_command(kernel.get(), &command, &error) &&
              kernel->ops->next_block(kernel.get(), &block, &found, &error));
  Scratch scratch;
  FILE *file = fopen(scratch.path("k.traceg").c_str(), "w");
  sl_print_kernel_header(file, &command.launch);
  sl_print_thread_block(file, &command.launch, &block);
  fclose(file);
  auto meanings = [](const uint64_t *word, const uint64_t *end) {
    std::vector<std::array<int, 3>> all;
    for (; word < end; word += sl_inst_words(word)) {
      sl_inst inst = sl_inst_at(word);
      all.push_back({inst.kind, inst.flags & ~SL_INST_WIDE_MASK, inst.argument});
    }
    return all;
  };
  Words read = read_trace(scratch.path("k.traceg")).warps.at(0).words;
  EXPECT_EQ(meanings(read.data(), read.data() + read.size()),
            meanings(block.words, block.words + block.warps[0].end));
  sl_thread_block_free(&block);
}
