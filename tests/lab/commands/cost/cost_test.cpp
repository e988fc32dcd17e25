// sectorlab cost, on designs whose cost can be counted on paper.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::string hash_module(const std::string &body, const std::string &index = "[31:0] index_o") {
  return "module my_hash #(parameter int BITS = 2) (\n"
         "  input logic [2047:0] masks_i, input logic [31:0] divisor_i, count_i,\n"
         "  input logic [63:0] address_i, output logic " +
         index + ");\n" + body + "\nendmodule\n";
}

std::vector<int64_t> figures(const Json &cost) {
  return {cost["cells"].integer(), cost["flip_flops"].integer(), cost["memory_bits"].integer(),
          cost["depth_cells"].integer()};
}

TEST(Cost, CountsAParityTreeWhateverItsFilesAreCalled) {
  Scratch scratch;
  std::string top =
      scratch.write("my rtl/top; [x] * 'y' $z \"#\".sv",
                    "\xEF\xBB\xBF`include \"near.svh\"\r\n`include \"far.svh\"\r\n" +
                        hash_module("parity #(BITS * `NEAR * `FAR) p(address_i, index_o);"));
  scratch.write("my rtl/near.svh", "`define NEAR 2\n");
  scratch.write("my; includes/far.svh", "`define FAR 2\n");
  std::string part =
      scratch.write("-part.v", "module parity #(parameter N = 1) (input [63:0] a, "
                               "output [31:0] b);\r\n\tassign b = ^a[N-1:0];\r\nendmodule");
  Json block = sectorlab_json({"cost", "hash.l1-set", "--set", "l1.set_map=linear", "--rtl", top,
                               "--rtl", part, "--rtl-include", scratch.path("my; includes"),
                               "--rtl-param", "BITS=4"})["blocks"][0];
  EXPECT_THAT(figures(block["yours"]), testing::ElementsAre(15, 0, 0, 4));
  EXPECT_THAT(figures(block["ours"]), testing::Each(0)) << "a linear map is only wires";
}

TEST(Cost, ConnectsTheOptionalPortsThatTheTopHas) {
  Scratch scratch;
  std::string text =
      hash_module("logic rst_ni;\nassign rst_ni = address_i[0];\n"
                  "always_ff @(posedge clk_i) index_o <= ^{address_i[9:7], rst_ni};");
  text.insert(text.find("input"), "input logic clk_i, ");
  Json report = sectorlab_json({"cost", "hash.l1-set", "--rtl", scratch.write("piped.sv", text)});
  EXPECT_THAT(figures(report["blocks"][0]["yours"]), testing::ElementsAre(3, 1, 0, 2));
  EXPECT_EQ(report["warnings"].dump(), "[]");
}

TEST(Cost, ReadsATableBesideTheModule) {
  Scratch scratch;
  scratch.write("my rtl/table.hex", "0\n1\n1\n0\n");
  std::string file = scratch.write("my rtl/lut.sv", hash_module(R"(logic lut[0:3];
    initial $readmemh("table.hex", lut);
    assign index_o = lut[address_i[8:7]];)"));
  Json report = sectorlab_json({"cost", "hash.l1-set", "--rtl", file});
  EXPECT_GT(report["blocks"][0]["yours"]["cells"].integer(), 0);
  EXPECT_EQ(report["warnings"].dump(), "[]");
}

TEST(Cost, TakesAPackageThatIsNamedAfterItsUser) {
  Scratch scratch;
  std::string user = scratch.write("a.sv", hash_module("assign index_o = ^address_i[p::N-1:0];"));
  std::string package = scratch.write("z.sv", "package p; localparam int N = 4; endpackage\n");
  Json report = sectorlab_json({"cost", "hash.l1-set", "--rtl", user, "--rtl", package});
  EXPECT_EQ(report["blocks"][0]["yours"]["cells"].integer(), 3);
}

TEST(Cost, TakesAListWithMacrosLibrariesAndAFileThatYosysCannotRead) {
  Scratch scratch;
  scratch.write("top.sv", hash_module("parity #(`WIDTH) p(address_i, index_o);"));
  scratch.write("lib/parity.v",
                "module parity #(parameter N = 1) (input [63:0] a, output [31:0] b);"
                "assign b = ^a[N-1:0]; endmodule");
  scratch.write("bench.sv", "module bench; class c; endclass endmodule");
  std::string list = scratch.write("files", "bench.sv top.sv -y lib +define+WIDTH=4 -top my_hash");
  Words command = {"cost", "hash.l1-set", "--set", "l1.set_map=linear", "--rtl-filelist", list};
  EXPECT_EQ(sectorlab_json(command)["blocks"][0]["yours"]["cells"].integer(), 3);
  command = command + Words{"--rtl-define", "hash=WIDTH=2 * (3 + 1)"};
  EXPECT_EQ(sectorlab_json(command)["blocks"][0]["yours"]["cells"].integer(), 7);
}

// Either outcome is right; which one depends on the Yosys that is first on the PATH.
TEST(Cost, ReadsFullSystemVerilogOrSaysWhatWould) {
  Scratch scratch;
  std::string file = scratch.write("h.sv", hash_module(R"(
    function automatic logic parity(logic [3:0] bits); return ^bits; endfunction
    typedef struct packed { logic [30:0] high; logic low; } index_t;
    assign index_o = index_t'{low: parity(address_i[3:0]), default: 0};)"));
  Outcome outcome = sectorlab({"cost", "hash.l1-set", "--set", "l1.set_map=linear", "--rtl", file});
  if (run_program({"yosys", "-p", "help read_slang"}).out.find("--top") == std::string::npos) {
    EXPECT_THAT(outcome.err, ContainsRegex("my_hash in .*h.sv: Yosys.*read_slang.*would help"));
    return;
  }
  EXPECT_THAT(outcome.out, ContainsRegex("cells +0 +3 *\n.*with read_slang"));
}

TEST(Cost, CarriesYosysWarningsAndNamesWhatItCannotCount) {
  Scratch scratch;
  std::string file = scratch.write(
      "h.sv", "(* blackbox *) module macro(input a, output b); endmodule\n" +
                  hash_module("wire loose; macro m(address_i[0] & loose, index_o[0]);"));
  std::string warnings = sectorlab_json({"cost", "hash.l1-set", "--rtl", file})["warnings"].dump();
  EXPECT_THAT(warnings, ContainsRegex("Yosys: [^\"]*loose is used but has no driver"));
  EXPECT_THAT(warnings, HasSubstr("the figures leave out macro"));
}

TEST(Cost, TiesTheSettingsUnlessTheyAreFreed) {
  Words command = {"cost", "arbiter", "--set", "sm.count=6", "--set", "arbiter.busy_cycles=3"};
  Json tied = sectorlab_json(command)["blocks"][0];
  EXPECT_EQ(tied["parameters"]["REQUESTERS"].integer(), 6);
  EXPECT_EQ(tied["tied"]["busy_cycles_i"].integer(), 3);
  EXPECT_TRUE(tied["yours"].is_null());
  command.push_back("--free-settings");
  Json freed = sectorlab_json(command)["blocks"][0];
  EXPECT_THAT(freed["tied"].keys(), testing::IsEmpty());
  // Only oldest first needs tickets: 3 bits and a flag for each requester, and two counters.
  EXPECT_GE(freed["ours"]["flip_flops"].integer() - tied["ours"]["flip_flops"].integer(),
            4 * 6 + 2 * 3);
}

TEST(Cost, OurModuleAsTheUsersCostsTheSameAndItsDataIsMemory) {
  Outcome outcome =
      sectorlab({"cost", "merge", "--set", "merge.entries=2", "--set", "merge.entry_bytes=32",
                 "--rtl", source_path("rtl/merge_buffer.sv")});
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, HasSubstr("ENTRIES=2 ENTRY_BYTES=32\ntied: max_stores_i="));
  EXPECT_THAT(outcome.out, ContainsRegex("flip-flops +[0-9]+ +[0-9]+ +1.00\n"));
  EXPECT_THAT(outcome.out, ContainsRegex("memory bits +512 +512 +1.00\n"));
}

TEST(Cost, TheStarterModulesSynthesise) {
  Scratch scratch;
  for (const char *block : {"hash", "arbiter", "merge"}) {
    std::string file = scratch.write("mine.sv", sectorlab({"starter", block}).out);
    Json report = sectorlab_json({"cost", block, "--rtl", file, "--set", "merge.entries=1", "--set",
                                  "merge.entry_bytes=32"});
    EXPECT_GT(report["blocks"][0]["yours"]["cells"].integer(), 0) << block;
  }
}

TEST(Cost, AMapThatOursCannotExpressNeedsAModule) {
  Scratch scratch;
  Words command = {"cost", "hash.l2-slice", "--gpu", "rtx4090"};
  EXPECT_THAT(sectorlab(command).err, HasSubstr("give a module for it with --rtl"));
  command.insert(
      command.end(),
      {"--rtl", scratch.write("h.sv", hash_module("assign index_o = ^address_i[1:0];"))});
  Json block = sectorlab_json(command)["blocks"][0];
  EXPECT_TRUE(block["ours"].is_null());
  EXPECT_THAT(figures(block["yours"]), testing::ElementsAre(1, 0, 0, 1));
}

TEST(Cost, MistakesAreNamed) {
  Scratch scratch;
  std::string good = scratch.write("good.sv", hash_module("assign index_o = address_i[31:0];"));
  std::string broken = scratch.write("it's broken.sv", hash_module("assign index_o = ;"));
  const std::pair<Words, std::string> mistakes[] = {
      {{"hash", "--rtl", broken}, broken + ":4:"},
      {{"hash", "--rtl", scratch.path("none.sv")}, "none.sv"},
      {{"hash", "--rtl", scratch.write("empty.sv", "")}, "no module"},
      {{"hash", "--rtl",
        scratch.write("narrow.sv", hash_module("assign index_o = 0;", "[7:0] index_o"))},
       "index_o"},
      {{"hash", "--rtl", good, "--rtl", source_path("rtl/set_hash.sv")}, "could be the top module"},
      {{"hash", "--rtl", good, "--rtl-top", "other"}, "other"},
      {{"hash", "--rtl", good, "--rtl-top", "a; b"}, "not the name of a Verilog module"},
      {{"hash", "--rtl", good, "--rtl-param", "BITS"}, "NAME=VALUE"},
      {{"hash", "--rtl", good, "--rtl-param", "BYTES=1"}, "BYTES"},
      {{"hash", "--rtl", good, "--rtl-include", scratch.path("nowhere")},
       "nowhere: cannot read it"},
      {{"arbiter", "--rtl", good}, "Yosys cannot make a bank_arbiter of this"},
      {{"arbiter", "--rtl-top", "x"}, "need --rtl FILE"},
      {{"merge", "--set", "merge.entries=0"}, "has no merge buffer"},
      {{"marge"}, "merge"},
  };
  for (auto [words, cause] : mistakes) {
    words.insert(words.begin(), "cost");
    Outcome outcome = sectorlab(words);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST(Cost, NeedsYosysAndAPlainTemporaryFolderWhichItLeavesEmpty) {
  Scratch scratch;
  auto with = [](const std::string &setting) {
    return run_program({"env", setting, sectorlab_path(), "cost", "hash.l1-set"});
  };
  EXPECT_THAT(with("PATH=" + scratch.path()).err, HasSubstr("needs Yosys on the PATH"));
  EXPECT_THAT(with("TMPDIR=" + scratch.path("a b")).err, HasSubstr("could misread TMPDIR"));
  EXPECT_THAT(with("TMPDIR=" + scratch.path("gone")).err, HasSubstr("TMPDIR can name another"));
  EXPECT_EQ(with("TMPDIR=" + scratch.path()).status, 0);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

} // namespace
