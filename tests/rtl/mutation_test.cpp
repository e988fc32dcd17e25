// Mutation testing: `sectorlab verify` must kill every mutant that Yosys cannot show equivalent.
#include "tests/rtl/modules.hpp"

#include <fstream>
#include <map>

namespace {

// Each place where a rule's first text stands in the logic gives one mutant.
const std::pair<std::string, std::string> rules[] = {
    {" == ", " != "}, {" != ", " == "}, {" && ", " || "}, {" || ", " && "}, {" & ", " | "},
    {" | ", " & "},   {" ^ ", " | "},   {"^(", "|("},     {" + ", " - "},   {" - ", " + "},
    {" << ", " >> "}, {" >> ", " << "}, {" >= ", " > "},  {" > ", " >= "},  {" > ", " < "},
    {" < ", " <= "},  {" / ", " * "},   {" % ", " / "},   {" !", " "},      {"(!", "("},
    {"~", ""},        {"'0", "'1"},     {"'d1", "'d0"},   {"'d1", "'d2"},   {"{1'b1}", "{1'b0}"},
    {"'(1)", "'(0)"},
};

struct Mutant {
  std::string text, change;
};

// The logic runs from the end of the ports to the properties.
std::vector<Mutant> mutants_of(const std::string &text) {
  std::vector<Mutant> mutants;
  const size_t first = text.find("\n);\n"), end = text.find("\n`if", first);
  for (size_t at = first; at < end; at++) {
    if (text.compare(at, 2, "//") == 0)
      at = text.find('\n', at);
    for (const auto &[from, to] : rules) {
      if (text.compare(at, from.size(), from) != 0 || text[at + from.size()] == '=')
        continue;
      std::string changed = std::string(text).replace(at, from.size(), to);
      size_t start = changed.find_first_not_of(' ', changed.rfind('\n', at) + 1);
      auto line = std::count(text.begin(), text.begin() + long(at), '\n') + 1;
      mutants.push_back({changed, "line " + std::to_string(line) + ": " +
                                      changed.substr(start, changed.find('\n', at) - start)});
    }
  }
  return mutants;
}

// Where a mutant's registers differ from ours for good, Yosys must be told how; it checks that too.
// `a` is the register in our module, and `b` in the mutant.
const struct Relation {
  std::string change, name;
  int bits;
  std::string holds;
} relations[] = {
    {"now_q   <= '1", "now_q", 16, "b == a - 16'd1"},
    {"now_q   <= '1", "born_q[0]", 16, "b == a - 16'd1"},
    {"now_q   <= '1", "born_q[1]", 16, "b == a - 16'd1"},
    {"now_q   <= '1", "born_q[2]", 16, "b == a - 16'd1"},
    {"quiet_q <= '1", "count_q", 3, "b == a"},
    {"quiet_q <= '1", "open_q", 3, "b == a"},
    {"quiet_q <= '1", "quiet_q", 16, "b == a || !\\m.gold.count_q && !\\m.gold.open_q "},
    {"start_q  <= '1", "start_q", 3, "b == a || a == 0 && b == 7"},
};

// From related states and with any inputs, both must give the same outputs and related next states.
// Registers that are simply equal become ports, so that Yosys can merge what the two have in
// common.
bool is_equivalent(const sl_block_shape &shape, const Mutant &mutant) {
  std::string check = "module check(output differs, related);\n  miter m(.trigger(differs));\n";
  std::string equal = "t:$dff w:*_q* %u", related = "1", commands;
  for (const auto &[change, name, bits, holds] : relations) {
    if (mutant.change.find(change) == std::string::npos)
      continue;
    std::string type = "[" + std::to_string(bits - 1) + ":0] ",
                function = "\\relates_" + name + " ";
    std::string both = "\\m.gold." + name + " , \\m.gate." + name + " ";
    check += "  (* hierconn *) wire " + type + both + ";\n  function " + function + "(input " +
             type + "a, b); " + function + "= " + holds + "; endfunction\n";
    related += " && " + function + "(" + both + ")";
    equal += " w:" + name + " %ci1:+[Q] %d";
  }
  // No solver can compare two dividers, so the hash is compared in stages.
  std::string stages = shape.kind == SL_SET_HASH ? "; expose -cut w:hash w:quotient" : "";
  RtlFolder folder;
  folder.write("check.sv", check + "  assign related = " + related + ";\nendmodule\n");
  for (std::string side : {"gold", "gate"}) {
    folder.write(side + ".sv", side == "gate" ? mutant.text : module_text(shape));
    commands += "design -reset; read_verilog -sv -defer " + side + ".sv; " + elaborate(shape) +
                "; proc; flatten; memory_collect; memory_map; opt_clean; expose -evert-dff " +
                equal + stages + "; opt_clean; rename -top " + side + "; design -stash " + side +
                "; ";
  }
  commands += "design -copy-from gold gold; design -copy-from gate gate; "
              "miter -equiv -flatten gold gate miter; opt -fast -keepdc miter; "
              "read_verilog -sv check.sv; hierarchy -top check; proc; flatten; "
              "sat -timeout 120 -verify -seq 1 -set related 1 -prove differs 0; ";
  if (related != "1")
    commands += "sat -timeout 120 -verify -seq 2 -set-at 1 related 1 -prove related 1";
  Outcome outcome = run_in(folder, {"yosys", "-q", "-p", commands});
  EXPECT_TRUE(outcome.status == 0 || outcome.err.find("proof did fail") != std::string::npos)
      << outcome.err;
  return outcome.status == 0;
}

struct Campaign {
  const char *block;
  sl_block_shape shape; // at which equivalence is proved
  size_t sample;        // how many mutants are tried, at even steps through the list
};

class SlowMutation : public testing::TestWithParam<Campaign> {};

Outcome verify(const Campaign &campaign, const std::string &text) {
  // At a lasting path, so that the next run finds the builds in the cache.
  std::string path = sectorlab_path() + "-mutant-" + campaign.block + ".sv";
  std::ofstream(path) << text;
  Words command = {"verify", campaign.block, "--rtl", path, "--failure-files", "none"};
  // The first of the default sizes kills most, and saves building the others.
  const char *size = sl_descriptor_of(&campaign.shape)->users_sizes[0];
  Outcome first = *size ? sectorlab(command + Words{"--size", size}) : Outcome{};
  return first.status ? first : sectorlab(command);
}

std::string fate_of(const Campaign &campaign, const Mutant &mutant) {
  Outcome outcome = verify(campaign, mutant.text);
  if (outcome.status == 1)
    return "killed";
  if (outcome.status == 2 && outcome.err.find("Verilator cannot make") != std::string::npos)
    return "refused";
  return outcome.status == 0 && is_equivalent(campaign.shape, mutant) ? "equivalent" : "SURVIVED";
}

TEST_P(SlowMutation, VerifyKillsAllThatAreNotEquivalent) {
  const Campaign &campaign = GetParam();
  std::string original = module_text(campaign.shape);
  Outcome control = verify(campaign, original);
  ASSERT_EQ(control.status, 0) << control.err;

  std::vector<Mutant> mutants = mutants_of(original);
  // A mutant of the primitive goes in front, where its guard keeps out the one that is included.
  if (campaign.shape.kind == SL_BANK_ARBITER)
    for (const Mutant &mutant :
         mutants_of(read_file(source_path("rtl/prim/sectorlab_first_of.sv"))))
      mutants.push_back({mutant.text + original, "first_of, " + mutant.change});
  ASSERT_GE(mutants.size(), campaign.sample);
  size_t count = getenv("SECTORLAB_ALL_MUTANTS") ? mutants.size() : campaign.sample;
  std::map<std::string, size_t> fates;
  const Mutant *killed = nullptr;
  for (size_t i = 0; i < count; i++) {
    const Mutant &mutant = mutants[(2 * i + 1) * mutants.size() / (2 * count)];
    std::string fate = fate_of(campaign, mutant);
    printf("%-10s %s\n", fate.c_str(), mutant.change.c_str());
    fflush(stdout);
    fates[fate]++;
    killed = fate == "killed" ? &mutant : killed;
  }
  printf("%s: %zu of %zu mutants tried: %zu killed, %zu equivalent, %zu refused by Verilator\n",
         campaign.block, count, mutants.size(), fates["killed"], fates["equivalent"],
         fates["refused"]);
  EXPECT_EQ(fates["SURVIVED"], 0U);
  ASSERT_GT(2 * fates["killed"], count);
  EXPECT_FALSE(is_equivalent(campaign.shape, *killed)) << killed->change;
}

INSTANTIATE_TEST_SUITE_P(, SlowMutation,
                         testing::Values(Campaign{"merge", merge(3, 32), 16},
                                         Campaign{"arbiter", arbiter(5), 14},
                                         Campaign{"hash", hash, 14},
                                         Campaign{"replacement", replacement(5), 14}),
                         [](const auto &info) { return std::string(info.param.block); });

} // namespace
