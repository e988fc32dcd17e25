// Predicates, the newer statements' errors, and buffers that are filled from files.
#include "tests/models/workload/stream.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

using std::string;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

// The numbers that a gather finds in the file, or the error.
string gathered(const string &name, const string &bytes, const string &type = "i32[]") {
  Scratch scratch;
  scratch.write(name, bytes);
  string kernel = scratch.write(
      "k.kernel", "buffer picks " + type + " from \"" + name +
                      "\"\nbuffer a u8[1 << 20] at 4096\n"
                      "launch k\nblock length(picks)\nload i = picks[tid]\nload a[i]\nend\n");
  sl_error error{};
  Stream stream = unpack(
      Workload(sl_kernel_open(kernel.c_str(), nullptr, 0, &error), sl_workload_destroy).get(),
      &error);
  if (!stream.error.empty())
    return stream.error;
  string numbers;
  Warp loads = accesses(stream.warps.at(0));
  for (uint64_t address : loads.at(1).addresses)
    numbers += std::to_string(address - 4096) + " ";
  return numbers;
}

string npy(const string &type, const string &shape, const string &data,
           const string &fortran = "False") {
  string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return string("\x93NUMPY\x01", 7) + '\0' + char(header.size()) + '\0' + header + data;
}

} // namespace

TEST(DataFile, TextIsReadAsPeopleAndProgramsWriteIt) {
  for (const char *text :
       {"7\n120\n3\n", "\xEF\xBB\xBF# picks\r\n7, 120\r\n\r\n3", "7;120;3", "\"7\",\"120\",\"3\"",
        "7.0\t120.0\t3.0", "7.000000000000000000e+00\n1.200000000000000000e+02\n3e0\n"})
    EXPECT_EQ(gathered("p.txt", text), "7 120 3 ") << text;
}

TEST(DataFile, DoubtfulTextIsRefusedWithItsLine) {
  for (const char *second : {"1,234", "1.000", "2.5", "-1", "1,,2", ",2", "#N/A", "1,#DIV/0!",
                             "index", "1.25e+01", "9223372036854775808"})
    EXPECT_THAT(gathered("p.txt", string("7\n") + second), HasSubstr("p.txt:2: ")) << second;
  EXPECT_THAT(gathered("p.txt", "# nothing\n"), HasSubstr("no numbers"));
  EXPECT_THAT(gathered("p.txt", "1 128", "i8[]"), HasSubstr("element 1 is 128, which is no i8"));
  EXPECT_THAT(gathered("p.txt", "1 2", "u8[3]"), HasSubstr("has 2 numbers, not 3"));
}

TEST(DataFile, NpyIsReadInEitherByteOrderAndCheckedWhole) {
  EXPECT_EQ(gathered("p.npy", npy("<u2", "(2,)", "\1\2\3\4")), "513 1027 ");
  EXPECT_EQ(gathered("p.npy", npy(">i2", "(1, 2)", "\1\2\3\4")), "258 772 ");
  EXPECT_THAT(gathered("p.npy", npy("<u2", "(3,)", "\1\2\3\4")), HasSubstr("has 2 of 3"));
  EXPECT_THAT(gathered("p.npy", npy("|i1", "(2,)", "\1\xFF")), HasSubstr("element 1 is negative"));
  EXPECT_THAT(gathered("p.npy", npy("<f4", "(1,)", "\1\2\3\4")), HasSubstr("not integers"));
  EXPECT_THAT(gathered("p.npy", npy("|u1", "(2, 2)", "\1\2\3\4", "True")), HasSubstr("Fortran"));
  EXPECT_THAT(gathered("p.npy", "1 2 3 4 5 6"), HasSubstr("no .npy file"));
}

TEST(DataFile, IsAnInputOfItsKernelFile) {
  Scratch scratch;
  string data = scratch.write("p.txt", "1"), found;
  sl_error error{};
  EXPECT_TRUE(sl_kernel_visit_data_files(
      scratch.write("k.kernel", "buffer p u8[] from \"p.txt\"\n").c_str(),
      [](void *context, const char *path, sl_error *) {
        *static_cast<string *>(context) += path;
        return true;
      },
      &found, &error));
  EXPECT_EQ(found, data);
}

TEST(Predicate, MasksLanesWithoutABranchOrABoundsError) {
  Stream stream =
      run_text("buffer p u8[2] holds i: 5 + i\nbuffer a u8[8] at 4096\nlaunch k\nblock 3\n"
               "load x = p[tid] if tid < 2\nload a[x]\nstore a[99] if tid > 7\nend");
  ASSERT_EQ(stream.error, "");
  Warp made = accesses(stream.warps[0]);
  ASSERT_EQ(made.size(), 2U);
  EXPECT_EQ(made[0].access.lanes, 3U);
  EXPECT_THAT(made[1].addresses, ElementsAre(4101, 4102, 4096));
  int branches = 0;
  for (const Instruction &next : stream.warps[0])
    branches += next.inst.kind == SL_INST_BRANCH;
  EXPECT_EQ(branches, 1); // the exit
}

TEST(KernelErrors, NameWhatACopyOrAHintCannotDo) {
  for (auto [line, message] : {std::pair{"async s[9] = a[0]", "s[9] reaches outside"},
                               {"async a[0] = s[0]", "from a buffer to a shared array"},
                               {"async s[0] = a[0] bypass", "16 to bypass"},
                               {"load s[0] evict_last", "'evict_last' is for"},
                               {"load a[0] bypass no_allocate", "contradicts"},
                               {"load a[0] fetch 96", "64, 128 or 256"},
                               {"store c[0]", "only be read"},
                               {"prefetch s[0]", "not a buffer"},
                               {"compute mma()", "all 32 lanes"}})
    EXPECT_THAT(
        run_text(
            string("buffer a u32[8]\nconstant c u32[8]\nlaunch k\nblock 1\nshared s u32[8]\n") +
            line + "\nend")
            .error,
        testing::AllOf(HasSubstr(":6: "), HasSubstr(message)));
}
