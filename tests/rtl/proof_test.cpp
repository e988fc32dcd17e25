// Yosys proves the properties in rtl/formal/ by induction, and refutes them for broken modules.
#include "tests/rtl/modules.hpp"
#include "tests/support/json.hpp"

namespace {

using testing::HasSubstr;

struct Design {
  sl_block_shape shape;
  int policy = SL_ROUND_ROBIN;
};

Outcome yosys(const Design &design, const std::string &text, const std::string &commands) {
  RtlFolder folder;
  folder.write("module.sv", text);
  return run_in(folder, {"yosys", "-p",
                         "read_verilog -sv -formal -defer -DSECTORLAB_PROOF -DPOLICY=" +
                             std::to_string(design.policy) + " module.sv; " +
                             elaborate(design.shape) + "; script formal/prepare.ys; " + commands});
}

std::string ending(const Outcome &outcome) {
  return outcome.out.substr(outcome.out.size() - std::min<size_t>(outcome.out.size(), 3000)) +
         outcome.err;
}

// Commands that drop all guarantees but one, and the lemmas.
std::string only(const std::string &guarantee) {
  return "select -assert-count 1 t:$assert c:" + guarantee +
         " %i; chformal -assert -remove c:* c:" + guarantee + " %d; opt_clean; ";
}

// Searches the first cycles after power-on, so what it finds is a real trace.
const std::string SEARCH = "sat -tempinduct-baseonly -maxsteps 8 -set-assumes ";
const std::string FOUND = "model found for base case: FAIL!";

const std::string STAGES = "script formal/merge_stages.ys";

std::string with_bug(const sl_block_shape &shape, const std::string &right,
                     const std::string &wrong) {
  std::string text = module_text(shape);
  EXPECT_THAT(text, HasSubstr(right));
  return text.replace(text.find(right), right.size(), wrong);
}

// Any one trace will do, and the search for it is much quicker with the watched byte chosen.
std::string narrowed(const Design &design) {
  return design.shape.kind != SL_MERGE_BUFFER
             ? ""
             : "connect -set watched_byte 5'd31; connect -set watched_address 64'd64; opt -fine "
               "-keepdc; wreduce -keepdc; opt_clean; ";
}

struct Claim {
  Design design;
  const char *guarantee = nullptr; // or all of them
};

class Proof : public testing::TestWithParam<Claim> {};

TEST_P(Proof, HoldsByInduction) {
  const auto &[design, guarantee] = GetParam();
  std::string commands = "select -assert-any t:$assert; "
                         "sat -tempinduct -maxsteps 1 -set-assumes -prove-asserts";
  if (guarantee)
    commands = only(guarantee) + commands;
  else if (design.shape.kind == SL_MERGE_BUFFER) // no logic leads from ready to valid
    commands = "select -assert-none w:out_valid_o %cie* w:out_ready_i %i; " + STAGES;
  else if (design.shape.kind == SL_BANK_ARBITER && design.policy == SL_FIXED_PRIORITY)
    commands = "chformal -remove c:nobody_overtakes_twice; " + commands;
  Outcome outcome = yosys(design, module_text(design.shape), commands);
  EXPECT_TRUE(outcome.out.find("Induction step proven: SUCCESS!") != std::string::npos)
      << ending(outcome);
}

std::string claim_name(const testing::TestParamInfo<Claim> &info) {
  const auto &[design, guarantee] = info.param;
  const char *policies[] = {"_round_robin", "_fixed_priority", "_oldest_first"};
  const char *replacements[] = {"_lru", "_fifo", "_random", "_three_age"};
  return label(design.shape) +
         (design.shape.kind == SL_REPLACEMENT_POLICY ? replacements[design.policy] : "") +
         (design.shape.kind == SL_BANK_ARBITER ? policies[design.policy] : "") +
         (guarantee ? std::string("_") + guarantee : "");
}

// docs/validation/proofs.md lists these.
const Claim quick_claims[] = {
    {{replacement(4), SL_REPLACE_LRU}},
    {{replacement(4), SL_REPLACE_FIFO}},
    {{replacement(16), SL_REPLACE_RANDOM}},
    {{replacement(16), SL_REPLACE_THREE_AGE}},
    {{arbiter(1), SL_ROUND_ROBIN}},
    {{arbiter(5), SL_ROUND_ROBIN}},
    {{arbiter(30), SL_ROUND_ROBIN}},
    {{arbiter(48), SL_ROUND_ROBIN}},
    {{arbiter(30), SL_FIXED_PRIORITY}},
    {{arbiter(1), SL_OLDEST_FIRST}},
    {{arbiter(3), SL_OLDEST_FIRST}},
    {{arbiter(4), SL_OLDEST_FIRST}},
    {{arbiter(30), SL_OLDEST_FIRST}, "grants_one_that_asks"},
    {{merge(1, 32)}},
    {{merge(3, 32)}},
};

const Claim slow_claims[] = {
    {{replacement(16), SL_REPLACE_LRU}},
    {{replacement(8), SL_REPLACE_FIFO}},
    {{replacement(64), SL_REPLACE_RANDOM}},
    {{replacement(64), SL_REPLACE_THREE_AGE}},
    {{arbiter(64), SL_ROUND_ROBIN}},
    {{arbiter(256), SL_ROUND_ROBIN}},
    {{arbiter(256), SL_FIXED_PRIORITY}},
    {{arbiter(6), SL_OLDEST_FIRST}},
    {{merge(5, 64)}},
    {{merge(16, 128)}}, // as in the presets
};

INSTANTIATE_TEST_SUITE_P(Small, Proof, testing::ValuesIn(quick_claims), claim_name);
INSTANTIATE_TEST_SUITE_P(Slow, Proof, testing::ValuesIn(slow_claims), claim_name);

TEST(Refutation, EveryGuaranteeCatchesAPlantedBug) {
  const Design round_robin = {arbiter(3)}, oldest = {arbiter(3), SL_OLDEST_FIRST};
  const Design fixed = {arbiter(3), SL_FIXED_PRIORITY}, single = {merge(1, 32)},
               ring = {merge(2, 32)};
  const Design lru = {replacement(2), SL_REPLACE_LRU}, fifo = {replacement(2), SL_REPLACE_FIFO},
               random = {replacement(2), SL_REPLACE_RANDOM},
               three_age = {replacement(2), SL_REPLACE_THREE_AGE};
  const struct {
    Design design;
    const char *guarantee;
    std::string right, wrong;
  } bugs[] = {
      {round_robin, "grants_one_that_asks", "preferred != '0 ? preferred : request_i", "preferred"},
      {round_robin, "grants_whenever_it_may", "ready_i && busy_q == '0", "ready_i"},
      {round_robin, "nobody_overtakes_twice", "winner + 1'd1", "winner"},
      {oldest, "nobody_overtakes_twice", " && first_in_line == granted", ""},
      {fixed, "lowest_wins", "policy_i == sectorlab_pkg::RoundRobin", "!by_age"},
      {lru, "victim_is_evictable", "evicts ? evictable_i", "evicts ? valid_i"},
      {lru, "newer_line_stays", "is_read_hit || event_i", "event_i"},
      {fifo, "newer_line_stays", " && policy_i != sectorlab_pkg::Fifo", ""},
      {random, "takes_the_random_way", "(All << random_way_i)", "All"},
      {three_age, "cleans_only_a_dirty_line", "queued & dirty_i;", "queued;"},
      {three_age, "read_line_stays", "lowest(clean, hot)", "clean"},
      {single, "loses_no_byte", "w < ENTRY_BYTES / 4", "w < (ENTRY_BYTES - 1) / 4"},
      {single, "loses_no_byte", "(in_merged_o ? mask_q[slot] : '0) | in_mask_i", "in_mask_i"},
      {ring, "writes_in_order", "if (leave) head_q <= slot_of(head_q, CountBits'(1));", ""},
      {single, "merges_only_into_an_entry", "found & open_q", "found"},
      {single, "takes_what_fits", "count_q != Full", "1'b1"},
      {single, "empty_is_honest", "empty_o = count_q == '0", "empty_o = open_q == '0"},
      {single, "no_load_passes_a_store", "&& found != '0", "&& (found & open_q) != '0"},
      {single, "a_write_holds", "leave = out_valid_o && out_ready_i", "leave = out_valid_o"},
      {single, "waiting_brings_a_write", "if (fence_i) open_d = '0;", ""},
  };
  for (const auto &[design, guarantee, right, wrong] : bugs) {
    Outcome outcome = yosys(design, with_bug(design.shape, right, wrong),
                            narrowed(design) + only(guarantee) + SEARCH + "-prove-asserts");
    EXPECT_TRUE(outcome.out.find(FOUND) != std::string::npos)
        << guarantee << " misses '" << wrong << "' for '" << right << "'\n"
        << ending(outcome);
  }
}

TEST(SlowRefutation, EachStageOfTheMergeProofCatchesItsBugs) {
  const char *const DATAPATH = "did not have a line", *const CONTROL = "proof did fail";
  const std::tuple<const char *, const char *, const char *> bugs[] = {
      {"w < ENTRY_BYTES / 4", "w < (ENTRY_BYTES - 1) / 4", DATAPATH},
      {"address_q[s] == wanted", "address_q[s][62:0] == wanted[62:0]", DATAPATH},
      {"found & open_q", "found", CONTROL},
  };
  for (const auto &[right, wrong, stage] : bugs) {
    Outcome outcome = yosys({merge(1, 32)}, with_bug(merge(1, 32), right, wrong), STAGES);
    EXPECT_NE(outcome.status, 0) << wrong;
    EXPECT_THAT(ending(outcome), HasSubstr(stage)) << wrong;
  }
}

// Whether `idle_o` can be high, and no register would then change, from any state at all.
bool idles_honestly(const sl_block_shape &shape, const std::string &text) {
  RtlFolder folder;
  folder.write("module.sv", text);
  Outcome outcome =
      run_in(folder, {"yosys", "-p",
                      "read_verilog -sv -defer module.sv; " + elaborate(shape) +
                          "; script formal/prepare.ys; dffunmap -srst-only; "
                          "techmap -map formal/holds_still.v; delete -output w:* w:idle_o %d; "
                          "opt_clean; select -assert-none t:*dff* t:*latch* t:$mem*; "
                          "sat -verify -set idle_o 1; sat -set idle_o 1 -prove-asserts"});
  EXPECT_EQ(outcome.status, 0) << ending(outcome);
  return outcome.out.find("no model found: SUCCESS!") != std::string::npos;
}

TEST(Idle, MeansThatNoRegisterChanges) {
  for (const sl_block_shape &shape : {merge(3, 32), arbiter(1), arbiter(30)})
    EXPECT_TRUE(idles_honestly(shape, module_text(shape))) << label(shape);
}

TEST(SlowIdle, MeansThatNoRegisterChanges) {
  for (const sl_block_shape &shape : {merge(16, 128), arbiter(256)})
    EXPECT_TRUE(idles_honestly(shape, module_text(shape))) << label(shape);
}

TEST(SlowRefutation, IdleNeedsItsTerms) {
  const std::pair<sl_block_shape, const char *> terms[] = {
      {merge(1, 32), " && !accept"},
      {merge(1, 32), " && quiet_d == quiet_q"},
      {merge(1, 32), " && !ageing"},
      {arbiter(3), " && window_q == '0"},
      {arbiter(3), " &&\n      !(by_age && request_i != waiting_q)"},
  };
  for (const auto &[shape, term] : terms)
    EXPECT_FALSE(idles_honestly(shape, with_bug(shape, term, ""))) << term;
}

TEST(Refutation, FixedPriorityIsNotFair) {
  Outcome outcome = yosys({arbiter(3), SL_FIXED_PRIORITY}, module_text(arbiter(3)),
                          only("nobody_overtakes_twice") + SEARCH + "-prove-asserts");
  EXPECT_TRUE(outcome.out.find(FOUND) != std::string::npos) << ending(outcome);
}

TEST(Vacuity, TheAssumptionsLeaveTheHardCasesReachable) {
  const Words of_arbiter = {"a_grant_after_overtaking", "a_busy_time_with_all_asking"};
  const std::pair<Design, Words> cases[] = {
      {{replacement(3), SL_REPLACE_LRU}, {"a_victim_past_a_newer_line"}},
      {{replacement(3), SL_REPLACE_THREE_AGE}, {"a_cleaning", "a_read_and_a_new_line"}},
      {{arbiter(3), SL_ROUND_ROBIN}, of_arbiter},
      {{arbiter(3), SL_FIXED_PRIORITY}, of_arbiter},
      {{arbiter(3), SL_OLDEST_FIRST}, of_arbiter},
      {{merge(2, 32)}, {"a_merged_write_after_a_stall", "a_full_buffer", "a_blocked_load"}},
  };
  for (const auto &[design, goals] : cases) {
    std::string commands = narrowed(design) + "chformal -assert -remove; opt_clean; ";
    for (const std::string &goal : goals)
      commands.append(SEARCH).append("-falsify -prove reaches_").append(goal).append(" 0; ");
    Outcome outcome = yosys(design, module_text(design.shape), commands);
    size_t reached = 0;
    for (size_t at = 0; (at = outcome.out.find(FOUND, at)) != std::string::npos; at++)
      reached++;
    EXPECT_EQ(reached, goals.size()) << ending(outcome);
  }
}

// By a variable, and by constants, which brings in the primitive that set_hash has for them.
TEST(CostReport, ItsRuleForDivisionDivides) {
  RtlFolder folder;
  folder.write("rule.v", read_file(source_path("bridges/yosys/division.v")));
  folder.write("check.sv", R"(
    module divides #(parameter BITS = 7) (input [BITS-1:0] a, b, output right);
      wire [31:0] quotient = BITS'(a / b), remainder = BITS'(a % b);
      assign right = b == 0 || quotient * b + remainder == a && remainder < b;
    endmodule
    module check(input [15:0] a, input [3:0] b, output [6:0] right);
      divides by_variable(a[6:0], {3'd0, b}, right[0]);
      divides #(14) by_3(a[13:0], 14'd3, right[1]);
      divides #(9) by_24(a[8:0], 9'd24, right[2]);
      divides #(8) by_44(a[7:0], 8'd44, right[3]);
      divides #(9) by_255(a[8:0], 9'd255, right[4]);
      divides #(10) by_1000(a[9:0], 10'd1000, right[5]);
      divides #(3) by_7(a[2:0], 3'd7, right[6]);
    endmodule)");
  Outcome outcome =
      run_in(folder, {"yosys", "-p",
                      "read_verilog -sv check.sv; hierarchy -top check; flatten; opt_clean; "
                      "verilog_defaults -add -sv; techmap -map rule.v; select -assert-any "
                      "w:*by_constant*; select -assert-none t:$div t:$mod; "
                      "sat -verify -prove right 7'h7f"});
  EXPECT_EQ(outcome.status, 0) << ending(outcome);
}

TEST(ConstantHash, HasNoDividerAndCostsWhatTheReportSays) {
  RtlFolder folder;
  Outcome outcome = run_in(
      folder,
      {"yosys", "-p",
       "read_verilog -sv -defer set_hash.sv; chparam -set DIVISOR 24 -set COUNT 48 set_hash; "
       "hierarchy -top set_hash; proc; flatten; opt -fast; select -assert-none t:$div t:$mod"});
  EXPECT_EQ(outcome.status, 0) << ending(outcome);
  Json block = sectorlab_json({"cost", "hash.l2-slice", "--rtl", folder.path("set_hash.sv"),
                               "--rtl-param", "COUNT=24"})["blocks"][0];
  EXPECT_EQ(block["ours"]["depth_cells"].integer(), block["yours"]["depth_cells"].integer());
  EXPECT_LT(block["ours"]["depth_cells"].integer(), 32); // long division takes a cell for each bit
}

TEST(SlowConstantHash, EqualsTheReferenceModel) {
  const std::tuple<std::string, std::string, std::string> maps[] = {
      {"24", "48", "hash.l2-set"}, {"80", "256", "hash.l2-set"}, {"132", "", "hash.l2-slice"}};
  for (const auto &[slices, sets, map] : maps) {
    Words command = {"verify",
                     map,
                     "--rtl",
                     source_path("rtl/set_hash.sv"),
                     "--failure-files=none",
                     "--set=dram.controllers=4",
                     "--set=l2.slices=" + slices};
    Outcome outcome = sectorlab(
        command + (sets.empty() ? Words{"--rtl-param=COUNT=" + slices}
                                : Words{"--set=l2.sets=" + sets, "--rtl-param=COUNT=" + sets,
                                        "--rtl-param=DIVISOR=" + slices}));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
}

} // namespace
