// The files that a user's module depends on: file lists, and what is found in the sources.
#include "tests/support/files.hpp"

extern "C" {
#include "bridges/verilator/inputs.h"
#include "bridges/verilator/outline.h"
}

#include <gmock/gmock.h>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

Words words(const char *const *list) {
  Words all;
  for (; list && *list; list++)
    all.push_back(*list);
  return all;
}

// Works in a scratch folder, so that paths are short.
class FileList : public testing::Test {
protected:
  FileList() { std::filesystem::current_path(scratch.path()); }

  ~FileList() override {
    std::filesystem::current_path(before_);
    sl_warnings_clear(&warnings);
    sl_arena_free(&arena);
  }

  void touch(const Words &names) {
    for (const std::string &name : names)
      scratch.write(name, "");
  }

  // Reads that text as ip/top.f, and returns the failure or nothing.
  std::string read(const std::string &text) {
    scratch.write("ip/top.f", text);
    sl_warnings_clear(&warnings);
    sl_error error = {};
    bool ok = sl_rtl_inputs_read(&inputs, &arena, &given, &warnings, &error);
    EXPECT_EQ(error.status, ok ? SL_OK : SL_BAD_INPUT);
    return error.message;
  }

  Scratch scratch;
  const char *lists[2] = {"ip/top.f", nullptr};
  sl_rtl_source given = {lists};
  sl_rtl_inputs inputs = {};
  const sl_rtl_source &found = inputs.source;
  sl_arena arena = {};
  sl_warnings warnings = {};

private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

TEST_F(FileList, IsReadAsPeopleSaveIt) {
  touch({"ip/a.sv", "ip/my rtl/b.sv", "ip/win/c.sv", "ip/gen/d1.sv", "ip/gen/d2.sv", "lib/e.sv",
         "lib/f.sv", "lib/cells.v", "ip/inc/x", "ip/c++/x", "ip/y/x"});
  setenv("SL_LIB", "lib", 1);
  ASSERT_EQ(
      read("\xEF\xBB\xBF// a comment\r\n# another\r\n/* over\r\n nothing.sv */ a.sv// here\r\n"
           "\t\"my rtl/b.sv\" \\\r\nwin\\c.sv\xC2\xA0\r\ngen/*.sv ./a.sv\r\n"
           "${SL_LIB}//e.sv $(SL_LIB)/f.sv -v $SL_LIB/cells.v\r\n"
           "+incdir+inc+y+ +incdir+c++ -y y +libext+.vl\r\n"
           "+define+A+B=8'hff+C=$clog2(1+3) -DD=\\\"d\\\" -define E='\"e e\"' -DB=2\r\n"
           "-GP=1 --top-module top -Wno-WIDTH --unroll-count 99"),
      "");
  EXPECT_THAT(words(found.files),
              ElementsAre("ip/a.sv", "ip/my rtl/b.sv", "ip/win/c.sv", "ip/gen/d1.sv",
                          "ip/gen/d2.sv", "lib//e.sv", "lib/f.sv"));
  EXPECT_THAT(words(found.library_files), ElementsAre("lib/cells.v"));
  EXPECT_THAT(words(found.include_folders), ElementsAre("ip/inc", "ip/y", "ip/c++"));
  EXPECT_THAT(words(found.defines),
              ElementsAre("A", "B=2", "C=$clog2(1+3)", "D=\"d\"", "E=\"e e\""));
  EXPECT_THAT(words(found.parameters), ElementsAre("P=1"));
  EXPECT_THAT(words(found.verilator_arguments),
              ElementsAre("+libext+.vl", "-Wno-WIDTH", "--unroll-count", "99"));
  EXPECT_THAT(words(inputs.variables.items), ElementsAre("SL_LIB=lib"));
  EXPECT_STREQ(found.top, "top");
  EXPECT_EQ(warnings.count, 0U);
}

TEST_F(FileList, NestedPathsStartWhereTheirOptionSays) {
  touch({"a.sv", "b.sv", "ip/sub/a.sv", "ip/sub/b.sv"});
  scratch.write("ip/sub/beside.f", "a.sv");
  scratch.write("ip/sub/plain.f", "b.sv -F ip/sub/beside.f");
  ASSERT_EQ(read("-F sub/beside.f\n-f sub/plain.f"), "");
  EXPECT_THAT(words(found.files), ElementsAre("ip/sub/a.sv", "b.sv"));
  EXPECT_THAT(words(inputs.lists.items),
              ElementsAre("ip/top.f", "ip/sub/beside.f", "ip/sub/plain.f"));
}

TEST_F(FileList, HasOneBaseAndSaysIfThatIsInDoubt) {
  touch({"a.sv", "ip/a.sv", "ip/b.sv"});
  ASSERT_EQ(read("a.sv b.sv"), "");
  EXPECT_THAT(words(found.files), ElementsAre("ip/a.sv", "ip/b.sv"));
  EXPECT_EQ(warnings.count, 0U);
  ASSERT_EQ(read("a.sv"), "");
  EXPECT_THAT(words(found.files), ElementsAre("a.sv"));
  ASSERT_EQ(warnings.count, 1U);
  EXPECT_THAT(warnings.items[0].text,
              HasSubstr("top.f:1: a.sv is taken from the working directory"));
}

TEST_F(FileList, OtherToolsOptionsAreLeftOutAndNamed) {
  touch({"a.sv", "b.sv"});
  ASSERT_EQ(
      read("-sverilog a.sv\n-timescale 1ns/1ps\n--Mdir . --exe\n-CFLAGS -DC\nb.sv +incdir+no"), "");
  EXPECT_THAT(words(found.files), ElementsAre("a.sv", "b.sv"));
  EXPECT_EQ(found.defines, nullptr);
  EXPECT_EQ(found.verilator_arguments, nullptr);
  ASSERT_EQ(warnings.count, 2U);
  EXPECT_STREQ(warnings.items[0].text, "ip/top.f:5: there is no folder no");
  EXPECT_THAT(warnings.items[1].text,
              HasSubstr("left out: -sverilog -timescale 1ns/1ps --Mdir . --exe -CFLAGS -DC"));
}

TEST_F(FileList, OptionsOverrideItAndCountInTheHash) {
  touch({"a.sv"});
  const char *defines[] = {"A=2", nullptr};
  const char *arguments[] = {"--unroll-count 9", "+define+B=2", "-Wno-lint", nullptr};
  ASSERT_EQ(read("a.sv +define+A=1+B=1 -top listed"), "");
  uint64_t plain = sl_rtl_inputs_hash(&inputs, 0);
  given = {.files = lists, .top = "named", .defines = defines, .verilator_arguments = arguments};
  ASSERT_EQ(read("a.sv +define+A=1+B=1 -top listed"), "");
  EXPECT_THAT(words(found.defines), ElementsAre("A=2", "B=2"));
  EXPECT_THAT(words(found.verilator_arguments), ElementsAre("--unroll-count", "9", "-Wno-lint"));
  EXPECT_STREQ(found.top, "named");
  EXPECT_NE(sl_rtl_inputs_hash(&inputs, 0), plain);
  arguments[0] = "--x-initial 0";
  EXPECT_THAT(read("a.sv"), HasSubstr("--verilator-arg: --x-initial would change how"));
}

TEST_F(FileList, AMistakeGetsItsFileAndLine) {
  touch({"a.sv", "b.vhd", "rtl/x"});
  scratch.write("ip/loop.f", "\n-F top.f");
  const std::pair<const char *, const char *> mistakes[] = {
      {"a.sv\nnone.sv", "ip/top.f:2: cannot find none.sv"},
      {"${SL_UNSET}/a.sv", "ip/top.f:1: the environment variable SL_UNSET is not set"},
      {"$SL_UNSET/a.sv", "ip/top.f:1: the environment variable SL_UNSET is not set"},
      {"${HOME/a.sv", "ip/top.f:1: '${HOME/a.sv' is not a variable"},
      {"\"a.sv", "ip/top.f:1: a quote is not closed"},
      {"a.sv\n/* b.sv\n\n", "ip/top.f:2: this /* comment is not closed"},
      {"a.sv -y", "ip/top.f:1: -y needs a value"},
      {"+incdir+ rtl", "ip/top.f:1: +incdir+ needs a value"},
      {"rtl", "ip/top.f:1: rtl is a folder"},
      {"b.vhd", "ip/top.f:1: b.vhd is VHDL"},
      {"a.sv +define+A=1+2", "ip/top.f:1: the macro '2' is not"},
      {"a.sv -GP", "ip/top.f:1: the Verilog parameter 'P' is not"},
      {"-F loop.f", "ip/loop.f:2: ip/top.f includes itself"},
      {"// nothing", "ip/top.f: no Verilog file is named"},
  };
  for (const auto &[text, message] : mistakes)
    EXPECT_THAT(read(text), HasSubstr(message));
}

TEST_F(FileList, TheTopAndWhatItNeedsAreFoundThroughMacros) {
  scratch.write("parts.svh", "`ifdef FAST\n`define PART fast\n`else\n`define PART slow\n`endif\n");
  scratch.write("top.sv", R"(`include "parts.svh"
    module top; logic spare, other; `PART #(p::N) u(); /* spare s(); */ endmodule : top
    `ifndef SYNTHESIS module bench; top t(); initial $display("spare s();"); endmodule `endif)");
  scratch.write("p.sv", "package p; localparam N = 1; endpackage");
  scratch.write("spare.sv", "module spare; endmodule");
  scratch.write("lib/fast.vl", "module fast; cell_a a(); endmodule");
  scratch.write("lib/slow.v", "module slow; endmodule");
  scratch.write("a.v", "module cell_a; endmodule");
  scratch.write("b.v", "module cell_b; endmodule");
  ASSERT_EQ(read("top.sv p.sv"), "");
  EXPECT_STREQ(sl_find_top(&arena, &found, "SYNTHESIS").name, "top");
  EXPECT_STREQ(sl_rtl_name_of(&given).text, "bench in top.sv");

  ASSERT_EQ(read("spare.sv top.sv p.sv -y lib +libext+.vl -v a.v -v b.v +define+FAST"), "");
  EXPECT_STREQ(sl_find_top(&arena, &found, "SYNTHESIS").rival, "top");
  EXPECT_STREQ(sl_rtl_name_of(&given).text, "ip/top.f");
  sl_design_files files =
      sl_design_files_of(&arena, &found, inputs.suffixes.items, "top", "SYNTHESIS");
  EXPECT_THAT(words(files.all.items),
              ElementsAre("spare.sv", "p.sv", "top.sv", "a.v", "lib/fast.vl"));
  EXPECT_THAT(words(files.needed.items), ElementsAre("p.sv", "top.sv", "a.v", "lib/fast.vl"));
}

TEST(ModuleFiles, AreAllThatItReadsAndNothingThatItWrites) {
  Scratch scratch;
  std::string top = scratch.write("top.sv", R"(`include "k.svh"
module top (input [2047:0] masks_i, input [31:0] divisor_i, count_i, input [63:0] address_i,
            output [31:0] index_o);
  import "DPI-C" pure function int golden(input int a);
  logic [31:0] t [2];
  initial $readmemh({`NAME, ".hex"}, t);
  initial $writememh(")" + scratch.path("log.hex") +
                                                R"(", t);
  by_name u(golden(t[address_i[0]]), index_o);
endmodule)");
  std::string dpi = scratch.write("golden.c", "#include \"golden.h\"\n"), lib = scratch.path("lib");
  std::vector<std::string> expected = {
      top,
      dpi,
      scratch.write("golden.h", "int golden(int a) { return a; }\n"),
      scratch.write("k.svh", "`define NAME \"table\"\n"),
      scratch.write("table.hex", "1 2\n"),
      scratch.write("lib/by_name.sv",
                    "module by_name(input [31:0] a, output [31:0] b); assign b = a; endmodule\n")};
  std::string list = scratch.write("top.f", "-F parts.f");
  expected.insert(expected.end(), {list, scratch.write("parts.f", "top.sv -v cells.v"),
                                   scratch.write("cells.v", "module unused; endmodule")});
  const char *given[] = {list.c_str(), dpi.c_str(), nullptr}, *folders[] = {lib.c_str(), nullptr};
  sl_block_shape shape = {SL_SET_HASH};
  sl_rtl_source source = {given, folders};
  sl_rtl_options options = {SL_CACHE};
  sl_arena arena = {};
  sl_words files = {&arena};
  sl_error error = {};
  EXPECT_TRUE(sl_module_files(&shape, &source, &options, &files, &error)) << error.message;
  std::vector<std::string> found(files.items, files.items + files.count);
  sl_arena_free(&arena);
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("log.hex")));
}

} // namespace
