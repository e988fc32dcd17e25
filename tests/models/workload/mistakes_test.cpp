// Each mistake in a kernel file is refused with its line and cause.
#include "tests/models/workload/stream.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace {

std::string repeat(const std::string &text, int count) {
  std::string result;
  while (count--)
    result += text;
  return result;
}

struct Mistake {
  const char *text, *message; // the message starts after the file's name and ':'
};

void expect_refusal(const std::string &text, const std::string &message,
                    const Defines &defines = {}) {
  sl_error error{};
  unpack(open_text(text, defines, &error).get(), &error);
  EXPECT_EQ(error.status, SL_BAD_INPUT) << text.substr(0, 200);
  EXPECT_THAT(error.message, testing::StartsWith("test.kernel:" + message)) << text.substr(0, 200);
}

TEST(KernelErrors, OnTheHost) {
  const Mistake mistakes[] = {
      {"", " there is nothing to run"},
      {"format 2\n{", "1: format 2 needs a later sectorlab"},
      {"let a = 1\nformat 1", "2: 'format' must be the first"},
      {"bufer a u8[1]", "1: unknown statement 'bufer'; did you mean 'buffer'?"},
      {"launch k {", "1: unexpected '{': a statement ends with its line"},
      {"// hello", "1: a comment starts with '#'"},
      {"let a = \xE2\x88\x92 1", "1: unexpected byte 0xE2"},
      {"let a = 1.5", "1: '1.5' is not a whole number"},
      {"let a = 9223372036854775808", "1: '9223372036854775808' is not a whole number below"},
      {"let a = 1 << 62 << 1", "1: the arithmetic overflows"},
      {"let a = 1 % 0", "1: division by zero"},
      {"let a = (1", "1: expected ')', but the line ends"},
      {"let a = 1 2", "1: expected the end of the line, but found '2'"},
      {"let a = sqrt(4)", "1: expected a function (min, max,"},
      {"let a = tid", "1: 'tid' has a value only inside a launch"},
      {"let a = 1\nlet a = 2", "2: 'a' is already defined, on line 1"},
      {"let a = 1\na = 2", "2: 'a' cannot be assigned to"},
      {"let lane = 1", "1: 'lane' is built in"},
      {"let a.b = 1", "1: 'a.b': a name has only letters"},
      {"launch k\nif 1\nend", "1: this 'launch' has no 'end'"},
      {"end", "1: this 'end' has no block"},
      {"launch k\nelse\nend", "2: this 'else' has no 'if'"},
      {"if 1\nelse if 2\nend", "2: 'else' stands alone"},
      {"barrier", "1: 'barrier' belongs between 'launch NAME'"},
      {"if 1\nparam a = 1\nend", "2: 'param' belongs outside every block"},
      {"param a = 1 vary 0 to 4096", "1: 'vary' names at most 4096"},
      {"param a = 1 vary 5 to 4", "1: the end of the range is 4, but must be at least 5"},
      {"param n = 3\nrequire n > 4, \"too few\"", "2: too few (here n = 3)"},
      {"require 1, \"open", "1: the message has no closing quote"},
      {"require 1, few", "1: expected a message in quotes"},
      {"buffer a float[4]", "1: expected a type (u8, u16,"},
      {"buffer a u8[0]", "1: the number of elements is 0, but must be at least 1"},
      {"buffer a f64[1 << 61]", "1: 'a' is too large"},
      {"buffer a u8[4] at 8", "1: the address must be a multiple of 16"},
      {"buffer a u8[32] at (1 << 48) - 16", "1: 'a' ends above the limit"},
      {"buffer a u8[4] align 3", "1: the alignment must be a power of two"},
      {"buffer a u8[99]\nbuffer b u8[1] at 0x7f0000000060", "2: 'b' overlaps 'a'"},
      {"buffer a f32[4] holds i: i", "1: only a buffer of u8"},
      {"buffer a u8[4]\ncopy a[1..5]", "2: the end of the range is 5, but must be 2 to 4"},
      {"let a = 1\ncopy a", "2: 'a' is not a buffer"},
      {"ring r[4] stride 12", "1: the stride must be a multiple of 8"},
      {"for i in 0..5000\nflush\nend", "2: a file has at most 4096 launches"},
      {"ring r[4] stride 8\nlaunch k\nload r[0]\nend", "3: 'r' is a ring"},
      {"ring r[4] stride 8\nlaunch k\ncursor c = r[lane]\nend", "3: r[4] reaches outside the 4"},
      {"buffer h u8[4] holds i: i\nlaunch k\nstore h[0]\nend", "3: 'h' has contents"},
      {"buffer h u8[4] holds i: i\nlaunch k\nload h[0] width 2\nend", "3: 'h' is read one whole"},
      {"buffer h u8[4] holds i: 99 * i\nlaunch k\nload h[3]\nend", "3: h[3] would hold 297"},
      {"buffer h u8[4] holds i: 1 / i\nlaunch k\nload h[0]\nend", "1: division by zero"},
      {"buffer h u8[4] holds i: i\nlaunch k\nload x = h[0]\nif lane\nload x = h[1]\nend\nend",
       "5: 'x', from line 3, cannot take this result: declare it with 'var'"},
  };
  for (const Mistake &mistake : mistakes)
    expect_refusal(mistake.text, mistake.message);
}

TEST(KernelErrors, InALaunch) {
  const Mistake mistakes[] = {
      {"flush", "3: 'flush' belongs outside a launch"},
      {"block 1025", "3: a side of the block is 1025, but must be 1 to 1024"},
      {"block 64, 64", "3: the block has 4096 threads"},
      {"let t = tid\ngrid 2", "4: 'grid' and 'block' come first"},
      {"registers 256", "3: the number of registers is 256"},
      {"shared s u8[200KiB]\nshared t u8[100KiB]", "4: together these arrays take 307200 bytes"},
      {"local l u8[lane]", "3: the number of elements must be a constant"},
      {"load a[threadidx.x]", "3: unknown name 'threadidx.x'; did you mean 'threadIdx.x'?"},
      {"load a[a]", "3: 'a' is an array"},
      {"load x = a[0]\nload a[x]", "4: the value of 'x' is not known"},
      {"if lane\nload x = a[0]\nend\nstore a[0] = x", "6: unknown name 'x'"},
      {"load x[0] = a[0]\nstore a[0] = x[1]", "4: x[1] has not been set"},
      {"load x[0] = a[0]\nstore a[0] = x", "4: 'x' needs an index"},
      {"load a = a[0]", "3: 'a', from line 1, cannot take this result"},
      {"load a[0] quickly", "3: expected an option (width, after, if, bypass,"},
      {"load a[0] width 3", "3: the width must be 1, 2, 4, 8 or 16"},
      {"load a[0] after 1, 2, 3", "3: 'after' takes at most 2"},
      {"store a[0] bypass", "3: only a load from a buffer can bypass"},
      {"atomic a[0]", "3: an atomic operation is 4 or 8 bytes wide, not 1"},
      {"local l u32[1]\nreduce l[0]", "4: local memory has no atomic"},
      {"cursor c = a[0]", "3: 'a' is not a ring"},
      {"chase a", "3: 'a' is not a cursor"},
      {"compute tensor()", "3: expected a unit (int,"},
      {"fence all", "3: expected a scope (block, gpu, system)"},
      {"gap -1", "3: a gap has 0 to 16777216 cycles"},
      {"unroll i in 0..lane\nend", "3: 'unroll' needs constant bounds"},
      {"for i in 0..4 step 0\nend", "3: the step of a loop must be at least 1"},
      // Only running shows these.
      {"grid 2\nstore a[1MiB - 40 + tid]",
       "4: a[1048576] reaches outside the 1048576 elements, in thread (8,0,0) of block (1,0,0)"},
      {"load a[3 - lane]", "3: a[-1] reaches outside"},
      {"load a[2 * lane] width 4", "3: a[2] is not aligned to the width of 4 bytes"},
      {"load a[9 / (lane - 5) + 9]", "3: division by zero, in thread (5,0,0)"},
      {"load a[(lane << 62) & 1]", "3: the arithmetic overflows 64 bits, in thread (2,0,0)"},
      {"load a[1 >> 3 * lane]", "3: a shift must be by 0 to 62 bits"},
      {"load a[random(1, 2, lane)]", "3: random(seed, index, count) needs a count"},
      {"load a[shuffle(1, lane, 9)]", "3: shuffle(seed, index, count) needs an index"},
      {"gap 5 - lane", "3: a gap has 0 to 16777216 cycles, not -1"},
      {"for i in 0..4 step lane\nend", "3: the step of a loop must be at least 1, in thread"},
      {"if lane < 9\nbarrier\nend", "4: only part of a warp reaches the barrier"},
  };
  for (const Mistake &mistake : mistakes)
    expect_refusal(launch(mistake.text), mistake.message);
}

TEST(KernelErrors, LimitsAreRefusedBeforeTheyCost) {
  expect_refusal(repeat("#", 2 << 20), " a kernel file has at most 1 MiB");
  expect_refusal(repeat("\n", 70000), "65536: a kernel file has at most 65535 lines");
  expect_refusal(repeat("if 1\n", 33), "33: blocks nest at most 32 deep");
  expect_refusal("let " + repeat("a", 65), "1: a name or number has at most 64");
  for (const char *opening : {"(", "-", "min(1,", "1?1:"})
    expect_refusal("let a = " + repeat(opening, 9999), "1: an expression nests at most 32");
  const Mistake mistakes[] = {
      {"unroll i in 0..600\nload x[i] = a[0]\nend", "4: at most 512 names"},
      {"unroll i in 0..1 << 40\nend", "3: a loop that is unrolled has at most 131072"},
      {"unroll i in 0..99999\nbarrier\nfence\nend", "4: unrolled, the file has more than 131072"},
      {"unroll i in 0..99999\nunroll j in 0..99999\nend\nend", "4: unrolled, the file is longer"},
      {"for i in 0..1 << 20\nfor j in 0..1 << 20\nend\nend", "2: one thread block has"},
      {"grid 1 << 30, 65535", "2: the launch has"},
      {"for i in 0..lane << 40\nend", "3: 1099511627776 trips need more than"},
  };
  for (const Mistake &mistake : mistakes)
    expect_refusal(launch(mistake.text), mistake.message);
}

TEST(KernelErrors, InDefines) {
  std::string text = "param size = 1\nparam reps = 1\nrequire size > 1, \"no\"";
  expect_refusal(text, " there is no parameter 'sise'; it has size, reps", {{"sise", "2"}});
  expect_refusal(text, "1: size cannot be '1e3'; it takes a whole number", {{"size", "1e3"}});
  expect_refusal(text, "1: size cannot be ''", {{"size", ""}});
  expect_refusal("launch k\nend", " there is no parameter 'a'; it has none", {{"a", "2"}});
}

} // namespace
