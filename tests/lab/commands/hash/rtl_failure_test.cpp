// What `hash eval` and `hash analyze` leave behind when a user's module fails, and what they spare.
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;

class FaultyHash : public testing::Test {
protected:
  FaultyHash() {
    scratch.write("index.svh", "assign index_o = address_i[20] ? count_i : 0;\n");
    scratch.write("mine.sv",
                  "module mine(input [2047:0] masks_i, input [31:0] divisor_i, count_i,\n"
                  "            input [63:0] address_i, output [31:0] index_o);\n"
                  "`include \"index.svh\"\nendmodule\n");
  }

  Outcome hash(const std::string &words) {
    return typed(scratch.path(), "sectorlab hash " + words + " --map l2-set --rtl mine.sv");
  }

  Scratch scratch;
};

TEST_F(FaultyHash, LeavesAReplayThatFailsAgain) {
  for (const char *action : {"eval 0 0x1fff80", "analyze --stride 1048576"}) {
    Outcome outcome = hash(action);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("verify hash --rtl mine.sv --replay hash-failure.replay"));
    EXPECT_THAT(read_file(scratch.path("hash-failure.replay")),
                HasSubstr("cycles 1 address_i=0x100000\n"));
    Outcome again = typed(scratch.path(), "mv hash-failure.replay kept; sectorlab verify hash "
                                          "--rtl mine.sv --replay kept --failure-files none");
    EXPECT_EQ(again.status, 1);
    EXPECT_THAT(again.err, HasSubstr("but count_i is"));
  }
}

TEST_F(FaultyHash, LeavesNothingIfToldSo) {
  EXPECT_EQ(hash("eval 0x100000 --failure-files none").status, 1);
  EXPECT_EQ(typed(scratch.path(), "ls").out, "index.svh\nmine.sv\n");
}

TEST_F(FaultyHash, AnIncludeIsAnInputThatNoOutputReplaces) {
  std::string before = read_file(scratch.path("index.svh"));
  Outcome outcome = hash("analyze --stride 128 --force --report index.svh");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("input"));
  EXPECT_EQ(read_file(scratch.path("index.svh")), before);
}

} // namespace
