// A trace that lacks something is refused or warned of, and never passes for a whole one.
#include "tests/bridges/accelsim/traces.hpp"

#include <gmock/gmock.h>

using std::string;
using testing::HasSubstr;

namespace {

// Half of each warp exits early, so a warp that ends with an EXIT may still be unfinished.
string diverging(const string &body) {
  return replaced(body, "0040 ffffffff 0 STS 2 R9 R6 4 1 0x0 8 0", "0040 ffff0000 0 EXIT 0 0 0");
}

// One warp after the other, so that a cut can leave every warp that has begun complete.
string raw_in_sequence() {
  string text;
  for (const char *ids : {"0 0 0 0 ", "0 0 0 1 ", "1 0 0 0 ", "1 0 0 1 "})
    for (const string &line : sample_lines())
      text += ids + line + " \n";
  return text;
}

void expect_prefixes(const Contents &part, const Contents &whole) {
  for (const Warp &warp : part.warps) {
    const Words &all = whole.warps.at(warp.x * 2 + warp.index).words;
    ASSERT_LE(warp.words.size(), all.size());
    ASSERT_TRUE(std::equal(warp.words.begin(), warp.words.end(), all.begin()));
  }
}

// Cuts at every byte, and so at every line.
void check_every_cut(const string &bytes) {
  Scratch scratch;
  Contents whole = read_trace(scratch.write("k.trace", bytes));
  ASSERT_EQ(whole.error + whole.warnings, "");
  ASSERT_EQ(whole.instructions, 28u);
  uint64_t before = 0;
  for (size_t size = 0; size < bytes.size() && !testing::Test::HasFailure(); size++) {
    SCOPED_TRACE(size);
    string path = scratch.write(std::to_string(size) + ".trace", bytes.substr(0, size));
    Contents strict = read_trace(path), part = read_trace(path, true);
    if (strict.status == SL_OK) {
      ASSERT_TRUE(strict.warps == whole.warps);
    } else {
      ASSERT_EQ(strict.status, SL_BAD_INPUT);
      ASSERT_TRUE(strict.error.starts_with(path + ":")) << strict.error;
      ASSERT_TRUE(part.warnings.starts_with("!")) << part.error;
    }
    ASSERT_EQ(part.error, "");
    expect_prefixes(part, whole);
    before = std::max(before, part.instructions);
    ASSERT_GE(part.instructions + 1, before); // nothing but the cut line is lost
  }
  EXPECT_EQ(before, 28u);
}

TEST(TraceCut, EveryCutOfAGroupedTraceIsRefusedOrWhole) {
  check_every_cut(whole_header() + diverging(sample_body()));
  check_every_cut(whole_header("1.2") + replaced(sample_body(), "\n00", "\n1 0 0 1 00"));
}

TEST(TraceCut, EveryCutOfARawTraceIsRefusedOrWhole) {
  check_every_cut(whole_header() + diverging(sample_raw_body()));
  check_every_cut(whole_header() + diverging(raw_in_sequence()));
}

TEST(TraceCut, EveryCutOfACompressedTraceIsRefused) {
  check_every_cut(xz(whole_header() + sample_body()));
  check_every_cut(gzip(whole_header() + sample_raw_body()));
  check_every_cut(zstd(whole_header() + sample_body()));
}

TEST(TraceCut, NamesWhatIsLacking) {
  string whole = warp_text(0, sample_lines()), open = warp_text(1, {sample_lines()[0]});
  string first = block_text("0,0,0", whole + warp_text(1, sample_lines()));
  EXPECT_THAT(read_text(whole_header() + first).error,
              HasSubstr("k.traceg:33: the trace is cut short: it has 1 of 2 blocks; --partial"));
  EXPECT_THAT(read_text(whole_header() + first + block_text("1,0,0", whole)).error,
              HasSubstr("k.traceg:45: the trace is cut short: its blocks lack 1 of their 4 warps"));
  EXPECT_THAT(read_text(whole_header() + first + block_text("1,0,0", whole + open)).error,
              HasSubstr("1 of 4 warps have no EXIT"));
  EXPECT_THAT(read_part(whole_header() + first + first).error, HasSubstr("appears twice"));
  EXPECT_THAT(
      read_text(replaced(tracez(sample_lines(), ""), "(2,1,1)", "(3,1,1)"), "k.tracez").error,
      HasSubstr("k.tracez: the trace is cut short: it has 2 of 3 blocks"));

  Contents listed_empty = read_text(whole_header() + first + block_text("1,0,0", ""));
  EXPECT_EQ(listed_empty.error, "");
  EXPECT_THAT(listed_empty.warnings, HasSubstr("2 of 4 warps have no EXIT"));
}

TEST(TraceCut, PartialDoesNotForgiveDamage) {
  string text = whole_header() + sample_body(), packed = gzip(text);
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(read_part(packed).error, HasSubstr("the gzip stream is damaged"));
  EXPECT_THAT(read_part(replaced(text, "0040 f", "0040 z")).error, HasSubstr("hexadecimal mask"));
}

TEST(TraceCut, NoCutOfAListLosesAKernelSilently) {
  Scratch scratch;
  string list = "kernel-1.traceg\nMemcpyHtoD,0x100,64\nkernel-2.traceg\n";
  for (const char *name : {"kernel-1.traceg", "kernel-2.traceg"})
    scratch.write(name, whole_header() + sample_body());
  for (size_t size = list.find('\n'); size <= list.size(); size++) {
    scratch.write("kernelslist.g", list.substr(0, size));
    Contents strict = read_trace(scratch.path()), part = read_trace(scratch.path(), true);
    EXPECT_EQ((strict.error + strict.warnings).empty(), strict.names.size() == 2) << size;
    EXPECT_EQ(part.error, "");
    EXPECT_EQ(part.warnings.empty(), part.names.size() == 2) << size;
  }
}

TEST(TraceWarnings, NameAnotherContextsListOnce) {
  Scratch scratch;
  scratch.write("kernel-1-ctx_0xa.traceg", whole_header() + sample_body());
  scratch.write("kernelslist_ctx_0xa", "kernel-1-ctx_0xa.trace.xz\n");
  scratch.write("kernelslist_ctx_0xa.g", "kernel-1-ctx_0xa.traceg\n");
  EXPECT_EQ(read_trace(scratch.path()).blocks, 2u);
  scratch.write("kernelslist.g", "kernel-1-ctx_0xa.traceg\n");
  scratch.write("kernelslist_ctx_0xc", "MemcpyHtoD,0x100,64\n");
  EXPECT_EQ(read_trace(scratch.path()).warnings, "");
  scratch.write("kernelslist_ctx_0xb", "kernel-1-ctx_0xb.trace\n");
  scratch.write("kernelslist_ctx_0xb.g", "kernel-1-ctx_0xb.tracez\n");
  EXPECT_EQ(read_trace(scratch.path()).warnings,
            "!a second kernel list, kernelslist_ctx_0xb.g, was not run; give its path to run that "
            "CUDA context\n");
}

// Two blocks of two warps that run `line`.
Contents read_line(const string &line, const string &sm_version = "90") {
  std::vector<string> lines = {"0000 " + line, "0010 ffffffff 0 EXIT 0 0 0"};
  string warps = warp_text(0, lines) + warp_text(1, lines);
  Contents contents = read_text(replaced(whole_header(), "= 120", "= " + sm_version) +
                                block_text("0,0,0", warps) + block_text("1,0,0", warps));
  EXPECT_EQ(contents.error, "");
  return contents;
}

TEST(TraceWarnings, CountTheTrafficThatIsLeftOut) {
  EXPECT_THAT(read_line("ffffffff 1 R1 LDG.E 0 4 1 0x0 0 0").warnings,
              HasSubstr("!4 accesses of kernel f(int, float) have only address 0"));
  EXPECT_EQ(read_line("ffffffff 1 R1 LDX.E 0 4 1 0x100 4 0").warnings,
            "!the unknown opcode LDX has addresses; its traffic is left out\n");
  for (const char *harmless : {"00000000 1 R1 LDG.E 0 4 1 0x0 0 0", "ffffffff 0 STL 0 4 1 0x0 0 0",
                               "ffffffff 1 R1 LDS 0 4 1 0x0 0 0", "ffffffff 1 R1 FROB 0 0 0"})
    EXPECT_EQ(read_line(harmless).warnings, "") << harmless;
}

TEST(Trace, AnotherBlocksSharedMemoryIsShared) {
  auto kind = [](const string &address, const string &sm_version) {
    Contents contents = read_line("00000001 1 R1 LD.E 0 4 2 " + address + " 0", sm_version);
    return sl_inst_at(contents.warps.at(0).words.data()).kind;
  };
  EXPECT_EQ(kind("0x7f200f000400", "90"), SL_INST_SHARED);
  EXPECT_EQ(kind("0x7f2010000400", "90"), SL_INST_LOAD);
  EXPECT_EQ(kind("0x7f2001000400", "86"), SL_INST_LOAD);
}

TEST(Trace, ReadsTheLongestTmaLine) {
  string line = "00000001 0 UTMALDG.2D 0 1 0x400 0 232448 0 3 232448";
  for (int element = 0; element < 232448; element++) // a byte each, and all of shared memory
    line += " 0x00007f0000200000";
  EXPECT_EQ(addresses_at(read_line(line + " 0 0").warps.at(0).words.data()), Words{0x7f0000200000});
}

} // namespace
