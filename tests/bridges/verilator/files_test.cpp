// The files that a user's module depends on.
#include "tests/support/files.hpp"

extern "C" {
#include "bridges/verilator/module.h"
}

#include <gmock/gmock.h>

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
  const char *given[] = {top.c_str(), dpi.c_str(), nullptr}, *folders[] = {lib.c_str(), nullptr};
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
