// The one writer, and its rule for what may be replaced.
extern "C" {
#include "tlm/util/output_file.h"
}

#include "tests/support/files.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <set>

namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

const sl_file_kind report = {"<ours>", "# ", ""}, table = {"<ours>", nullptr, nullptr};

std::multiset<std::string> drafts;

void note_draft(const char *path, bool exists) {
  exists ? (void)drafts.insert(path) : (void)drafts.erase(drafts.find(path));
}

class OutputFile : public testing::Test {
protected:
  Scratch scratch;
  std::string path = scratch.path("out");
  sl_output output{path.c_str(), &sl_code_file};
  sl_output_rules rules{.on_draft = note_draft};
  sl_output_file file{};
  sl_error error{};

  bool open(const std::string &text) {
    return sl_output_open(&file, &output, &rules, &error) && fputs(text.c_str(), file.stream) >= 0;
  }
  bool write(const std::string &text) { return open(text) && sl_output_commit(&file, &error); }
  void edit() { scratch.write("out", "mine\n" + read_file(path)); }

  void TearDown() override {
    sl_output_rules_free(&rules);
    EXPECT_THAT(drafts, testing::IsEmpty());
    for (const auto &entry : fs::recursive_directory_iterator(scratch.path()))
      EXPECT_FALSE(entry.path().filename().string().starts_with('.')) << entry.path();
  }
};

TEST_F(OutputFile, ReplacesOurOwnFileUntilItIsEdited) {
  for (const char *text : {"", "first\n", "second\n"}) {
    ASSERT_TRUE(write(text)) << error.message;
    EXPECT_THAT(read_file(path), StartsWith(text + std::string("// Written by sectorlab")));
  }
  std::string ours = read_file(path);
  for (const std::string &edited : {"S" + ours.substr(1), ours + "\n", std::string("x")}) {
    scratch.write("out", edited);
    EXPECT_FALSE(sl_output_check(&output, &rules, &error));
    EXPECT_FALSE(write("third\n"));
    EXPECT_THAT(error.message, HasSubstr("--force"));
    EXPECT_EQ(read_file(path), edited);
  }
  rules.force = true;
  EXPECT_TRUE(write("third\n")) << error.message;
}

TEST_F(OutputFile, ReplacesAnEditedReportOnlyIfTheUserNamesIt) {
  output.kind = &report;
  ASSERT_TRUE(write(std::string(9000, '\n') + "<ours>\n"));
  edit();
  output.is_unnamed = true;
  EXPECT_FALSE(write("<ours>\n"));
  output.is_unnamed = false;
  EXPECT_TRUE(write("<ours>\n"));
}

TEST_F(OutputFile, AFormatWithoutCommentsIsKnownByItsMark) {
  output.kind = &table;
  ASSERT_TRUE(write("<ours>" + std::string(9000, '1')));
  ASSERT_TRUE(write("no mark"));
  EXPECT_FALSE(write("<ours>"));
  EXPECT_EQ(read_file(path), "no mark");
}

TEST_F(OutputFile, NeverReplacesAnInputUnderAnyName) {
  rules.force = true;
  std::string input = scratch.write("input", "data");
  sl_output_rules_add_input(&rules, input.c_str());
  for (bool is_hard : {false, true}) {
    is_hard ? fs::create_hard_link(input, path) : fs::create_symlink(input, path);
    EXPECT_FALSE(write("new"));
    EXPECT_THAT(error.message, HasSubstr("this is an input"));
    fs::remove(path);
  }
  EXPECT_EQ(read_file(input), "data");
}

TEST_F(OutputFile, WritesThroughLinksAndKeepsTheMode) {
  fs::create_directory(scratch.path("far"));
  fs::create_symlink("far/link", path);
  fs::create_symlink("real", scratch.path("far/link"));
  std::string real = scratch.path("far/real");
  ASSERT_TRUE(write("first\n")) << error.message;
  chmod(real.c_str(), 0640);
  ASSERT_TRUE(write("second\n")) << error.message;
  EXPECT_TRUE(fs::is_symlink(path));
  EXPECT_THAT(read_file(real), StartsWith("second\n"));
  EXPECT_EQ(fs::status(real).permissions(), fs::perms(0640));

  fs::remove(real);
  fs::create_symlink("link", real);
  EXPECT_FALSE(write("third\n"));
  EXPECT_THAT(error.message, HasSubstr("symbolic links"));
}

TEST_F(OutputFile, KeepsAFileThatTheUserSavesMeanwhile) {
  ASSERT_TRUE(open("ours\n"));
  EXPECT_THAT(drafts, testing::ElementsAre(file.draft));
  scratch.write("out", "mine");
  EXPECT_FALSE(sl_output_commit(&file, &error));
  EXPECT_EQ(read_file(path), "mine");
}

TEST_F(OutputFile, AFailedOrDiscardedWriteLeavesTheOlderFile) {
  ASSERT_TRUE(write("older\n"));
  ASSERT_TRUE(open("discarded\n"));
  sl_output_discard(&file);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  auto *handler = signal(SIGXFSZ, SIG_IGN);
  for (rlim_t bytes : {3, 10}) { // too few for the text, and for its seal
    rlimit limit{bytes, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
    bool written = write("newer\n");
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_FALSE(written);
    EXPECT_THAT(error.message, HasSubstr("out: cannot write it: File too large"));
  }
  signal(SIGXFSZ, handler);
  EXPECT_THAT(read_file(path), StartsWith("older\n"));
}

TEST_F(OutputFile, SharesTheFileBehindStandardError) {
  scratch.write("log", "before\n");
  int saved = dup(STDERR_FILENO), log = ::open(scratch.path("log").c_str(), O_WRONLY | O_APPEND);
  dup2(log, STDERR_FILENO);
  output.name = "/dev/stderr";
  bool written = write("ours\n");
  fputs("after\n", stderr);
  dup2(saved, STDERR_FILENO);
  close(saved), close(log);
  EXPECT_TRUE(written) << error.message;
  EXPECT_EQ(read_file(scratch.path("log")), "before\nours\nafter\n");
}

} // namespace
