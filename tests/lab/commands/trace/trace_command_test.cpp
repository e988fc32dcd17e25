// `sectorlab trace` and --partial, as a user meets them.
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>
#include <set>

using std::string;
using testing::HasSubstr;
namespace fs = std::filesystem;

namespace {

struct TraceCommand : testing::Test {
  Scratch scratch;
  string folder = scratch.path("t"), second = scratch.path("t/kernel-2.traceg");

  string kernels(int launches) {
    string text = "buffer a i32[256]\n";
    while (launches--)
      text += "launch k\n grid 4\n block 64\n load a[tid]\nend\n";
    return scratch.write("k.kernel", text);
  }

  void SetUp() override { ASSERT_EQ(sectorlab({"trace", kernels(2), "-o", folder}).status, 0); }

  string everything() {
    std::set<string> files;
    for (const auto &entry : fs::directory_iterator(folder))
      files.insert(entry.path().string() + read_file(entry.path()));
    return testing::PrintToString(files);
  }

  void cut_second() {
    string text = read_file(second);
    scratch.write("t/kernel-2.traceg", text.substr(0, text.find("#END_TB\n") + 8));
  }
};

TEST_F(TraceCommand, NeverWritesIntoTheFolderOfItsInput) {
  fs::create_directory_symlink(folder, scratch.path("link"));
  fs::create_symlink(second, scratch.path("link.traceg"));
  string before = everything();
  for (const string &input : {folder, scratch.path("link"), second, folder + "/kernelslist.g",
                              scratch.path("link.traceg")})
    for (const string &output : {folder + "/.", scratch.path("link")}) {
      Outcome outcome = sectorlab({"trace", input, "-o", output, "--force"});
      EXPECT_EQ(outcome.status, 2) << input;
      EXPECT_THAT(outcome.err, HasSubstr("this is an input"));
    }
  EXPECT_EQ(everything(), before);
}

TEST_F(TraceCommand, ReplacesOnlyItsOwnFilesAndAllOrNone) {
  fs::rename(folder + "/kernel-1.traceg", scratch.path("far"));
  fs::create_symlink(scratch.path("far"), folder + "/kernel-1.traceg");
  EXPECT_EQ(sectorlab({"trace", kernels(1), "-o", folder}).status, 0);
  EXPECT_TRUE(fs::is_symlink(folder + "/kernel-1.traceg"));
  EXPECT_FALSE(fs::exists(second));

  scratch.write("t/kernel-2.traceg", "mine\n");
  string before = everything();
  Outcome refused = sectorlab({"trace", "stencil", "-o", folder});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("kernel-2.traceg: this file exists"));
  EXPECT_EQ(everything(), before);
  EXPECT_EQ(sectorlab({"trace", kernels(1), "-o", folder, "--force"}).status, 0);
  EXPECT_EQ(read_file(second), "mine\n");
  EXPECT_EQ(sectorlab({"trace", kernels(2), "-o", folder, "--force"}).status, 0);
  EXPECT_EQ(sectorlab({"run", folder}).err, "");
}

TEST_F(TraceCommand, AFailureLeavesNoNewFolder) {
  cut_second();
  EXPECT_EQ(sectorlab({"trace", folder, "-o", scratch.path("new")}).status, 2);
  EXPECT_FALSE(fs::exists(scratch.path("new")));
}

TEST_F(TraceCommand, ACutTraceRunsOnlyAsPartialWithAnyThreads) {
  cut_second();
  Outcome refused = sectorlab({"run", folder});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.out, HasSubstr("kernel 1: k"));
  EXPECT_THAT(refused.err, HasSubstr("1 of 4 blocks"));
  for (const char *threads : {"1", "2"}) {
    Outcome run = sectorlab({"run", folder, "--partial", "--format", "json", "--threads", threads});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out, HasSubstr("kernel-2.traceg is partial"));
  }
}

TEST_F(TraceCommand, ARewrittenTraceKeepsItsWarnings) {
  cut_second();
  string copy = scratch.path("copy");
  EXPECT_EQ(sectorlab({"trace", folder, "-o", copy}).status, 2);
  EXPECT_THAT(sectorlab({"trace", folder, "-o", copy, "--partial"}).err,
              HasSubstr("1 of 4 blocks"));
  Outcome run = sectorlab({"run", copy});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("1 of 4 blocks"));
}

} // namespace
