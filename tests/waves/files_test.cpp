// What `--waves` does to the files around it, as a user meets it.
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"
#include "tests/waves/waveform.hpp"

#include <gmock/gmock.h>

#include <csignal>

namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class WaveFiles : public testing::Test {
protected:
  Scratch scratch;

  Outcome run(const std::string &words) {
    return typed(scratch.path(), "sectorlab run transpose_naive -D size=32 " + words);
  }

  // Sends signals to a command once it has a draft.
  Outcome signalled(const std::string &command, const std::string &signals) {
    return typed(scratch.path(), command + " & until compgen -G '.sectorlab-*' >/dev/null; do " +
                                     "kill -0 $!; sleep 0.01; done; for s in " + signals +
                                     "; do kill -$s $!; sleep 0.1; done; wait $!");
  }

  Words names() {
    Words found;
    for (const auto &entry : fs::directory_iterator(scratch.path()))
      found.push_back(entry.path().filename());
    return found;
  }
};

const std::string LONG_RUN =
    "sectorlab run copy -D size=268435456 --waves w.fst --waves-scope sm0.l1";

TEST_F(WaveFiles, AreWrittenThroughLinksWithTheOlderMode) {
  std::string real = scratch.write("far/real.fst", "");
  fs::permissions(real, fs::perms(0600));
  fs::create_symlink("far/real.fst", scratch.path("link.fst"));
  ASSERT_EQ(run("--waves link.fst").status, 0);
  EXPECT_TRUE(fs::is_symlink(scratch.path("link.fst")));
  EXPECT_GT(Waveform(real).end_ps, 0U);
  EXPECT_EQ(fs::status(real).permissions(), fs::perms(0600));
  EXPECT_THAT(names(), UnorderedElementsAre("far", "link.fst", "link.gtkw"));
}

TEST_F(WaveFiles, ReplaceNeitherAnInputNorAnotherFile) {
  const std::string config = sectorlab({"gpus", "t4"}).out + "# by sectorlab\n";
  std::string path = scratch.write("w.fst", config);
  EXPECT_THAT(run("--waves w.fst").err, HasSubstr("w.fst: this file exists"));
  EXPECT_THAT(run("--config w.fst --waves w.fst --force").err, HasSubstr("this is an input"));
  EXPECT_EQ(read_file(path), config);
  EXPECT_THAT(names(), UnorderedElementsAre("w.fst"));
  EXPECT_EQ(run("--waves w.fst --force").status, 0);
  EXPECT_EQ(run("--waves w.fst").status, 0);
}

TEST_F(WaveFiles, KeepASaveFileThatTheUserHasEdited) {
  std::string path = scratch.path("w.gtkw");
  ASSERT_EQ(run("--waves w.fst --waves-scope sm0").status, 0);
  std::string narrow = read_file(path);
  EXPECT_THAT(run("--waves w.fst").err, testing::Not(HasSubstr("gtkw")));
  std::string ours = read_file(path);
  EXPECT_NE(ours, narrow);

  scratch.write("w.gtkw", "run.cycle\n" + ours);
  fs::remove(scratch.path("w.fst"));
  Outcome outcome = run("--waves w.fst --format json");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("note: w.gtkw is kept"));
  EXPECT_EQ(read_file(path), "run.cycle\n" + ours);
  EXPECT_GT(Waveform(scratch.path("w.fst")).end_ps, 0U);
  ASSERT_EQ(run("--waves w.fst --force").status, 0);
  EXPECT_EQ(read_file(path), ours);
}

TEST_F(WaveFiles, AreFinishedAfterAHangUp) {
  // The draft is there just before the run starts, and a run that has not started leaves no file.
  EXPECT_EQ(signalled(LONG_RUN, "0 0 0 HUP").status, 128 + SIGHUP);
  EXPECT_THAT(names(), UnorderedElementsAre("w.fst", "w.gtkw"));
  EXPECT_NO_THROW(Waveform(scratch.path("w.fst")));
}

TEST_F(WaveFiles, UnderNohupAHangUpIsIgnored) {
  EXPECT_EQ(signalled("nohup " + LONG_RUN, "HUP TERM").status, 128 + SIGTERM);
}

TEST_F(WaveFiles, AFatalSignalLeavesNoDraft) {
  EXPECT_EQ(signalled(LONG_RUN, "USR1").status, 128 + SIGUSR1);
  EXPECT_THAT(names(), testing::IsEmpty());
}

} // namespace
