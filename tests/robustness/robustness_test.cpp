// The program in a hostile world: odd files and names, a closed pipe, a full disk, no memory, and
// inputs beyond its limits.
#include "tests/robustness/jobs.hpp"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>

namespace {

namespace fs = std::filesystem;
using std::string;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Words names_of(const Files &files) {
  Words names;
  for (const auto &file : files)
    names.push_back(file.first);
  return names;
}

string repeated(const string &text, size_t times) {
  string all;
  while (times--)
    all += text;
  return all;
}

TEST(Jobs, CoverEverySubcommand) {
  for (const string &subcommand : subcommands())
    EXPECT_TRUE(std::any_of(std::begin(JOBS), std::end(JOBS), [&](const Job &job) {
      return (job.line + " ").starts_with(subcommand + " ");
    })) << subcommand;
}

class EveryJob : public testing::TestWithParam<Job> {
protected:
  void SetUp() override {
    clean = desk.run(line);
    ASSERT_EQ(clean.status, 0) << clean.err;
    written = desk.outputs();
  }

  // Each file is as a clean run leaves it, but for a sweep's journal, which may end anywhere.
  void expect_whole_files() {
    for (const auto &[name, contents] : desk.outputs())
      EXPECT_TRUE(name == "@.csv.partial" || (written.contains(name) && written[name] == contents))
          << name;
  }

  void fail_allocations(const string &variable);

  const string line = GetParam().line;
  Desk desk;
  Outcome clean;
  Files written;
};

TEST_P(EveryJob, TakesAnyNameAndGivesNoneToAShell) {
  Desk odd("-a b'c\"d;$(touch X)`touch X`*\\é");
  Outcome outcome = odd.run(line);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(names_of(odd.outputs()), names_of(written));
  EXPECT_EQ(lines_of(outcome.out).size(), lines_of(clean.out).size());
}

TEST_P(EveryJob, EndsQuietlyAtAClosedPipe) {
  desk.remove_outputs();
  Outcome outcome = desk.run(line, "exec 3> >(:); wait $!; exec \"$@\" >&3");
  EXPECT_EQ(outcome.status, clean.out.empty() ? 0 : 128 + SIGPIPE);
  EXPECT_THAT(outcome.err, Not(HasSubstr("error")));
  expect_whole_files();
}

// A limit on file size stands in for the disk. Standard error goes through a pipe, which has none.
TEST_P(EveryJob, ReportsAFullDiskAndSparesOlderFiles) {
  Scratch elsewhere;
  auto run_within = [&](const string &kib) {
    return desk.run(line, "set -o pipefail; (ulimit -f " + kib + "; exec \"$@\" 2>&1 >" +
                              elsewhere.path("out") + ") | cat >&2");
  };
  Outcome outcome = run_within("0");
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("sectorlab: error: "));
  EXPECT_EQ(names_of(desk.outputs()), names_of(written));
  expect_whole_files();

  desk.remove_outputs();
  outcome = run_within("1");
  bool is_all_there = desk.outputs() == written && read_file(elsewhere.path("out")) == clean.out;
  EXPECT_EQ(outcome.status, is_all_there ? 0 : 2) << outcome.err;
  expect_whole_files();
}

#ifdef SL_FAILING_MALLOC
// A job either does without the memory or says that it lacks it.
void EveryJob::fail_allocations(const string &variable) {
  Scratch elsewhere;
  string note = elsewhere.path("failed");
  unsigned number = 0;
  do {
    desk.remove_outputs();
    string setting = variable + "=" + std::to_string(++number);
    SCOPED_TRACE(setting);
    Outcome outcome = desk.run(line, setting + " FAIL_NOTE=" + note +
                                         " LD_PRELOAD='" SL_FAILING_MALLOC "' exec \"$@\"");
    if (outcome.status == 0) {
      EXPECT_TRUE(outcome.out == clean.out && desk.outputs() == written) << outcome.err;
    } else {
      EXPECT_EQ(outcome.status, 2) << outcome.err;
      EXPECT_THAT(outcome.err, HasSubstr("memory"));
      EXPECT_THAT(names_of(desk.outputs()), Not(testing::Contains(HasSubstr(".sectorlab-"))));
    }
  } while (fs::remove(note));
  EXPECT_GT(number, 1U);
}

TEST_P(EveryJob, EndsCleanlyWhereverAnAllocationFails) {
  if (GetParam().name == "cost" || GetParam().name == "measure")
    GTEST_SKIP() << "each of its runs is long, so only the slow tier tries it";
  fail_allocations("FAIL_PLACE");
}

using SlowJob = EveryJob;

TEST_P(SlowJob, EndsCleanlyWhicheverAllocationFails) {
  bool is_long = GetParam().name == "cost" || GetParam().name == "measure";
  fail_allocations(is_long ? "FAIL_PLACE" : "FAIL_CALL");
}

INSTANTIATE_TEST_SUITE_P(Slow, SlowJob, testing::ValuesIn(JOBS),
                         [](const auto &info) { return info.param.name; });
#endif

INSTANTIATE_TEST_SUITE_P(All, EveryJob, testing::ValuesIn(JOBS),
                         [](const auto &info) { return info.param.name; });

string utf16(const string &ascii, bool big_endian) {
  string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (char letter : ascii)
    bytes += big_endian ? string{'\0', letter} : string{letter, '\0'};
  return bytes;
}

string upper_case(string text) {
  std::transform(text.begin(), text.end(), text.begin(), ::toupper);
  return text;
}

Files forms_of(const string &text) {
  string crlf = replaced(text, "\n", "\r\n");
  return {{"CRLF", crlf},
          {"CR", replaced(text, "\n", "\r")},
          {"BOM", "\xEF\xBB\xBF" + crlf},
          {"UTF-16", utf16(crlf, false)},
          {"UTF-16BE", utf16(text, true)},
          {"no final newline", text.substr(0, text.size() - 1)},
          {"tabs", replaced(replaced(text, " = ", "\t=\t"), "\n", "\t\n\t")},
          {"blank rows", replaced(text, "\n", "\n \n\n")}};
}

TEST(Files, GiveOneResultHoweverTheyAreSaved) {
  // Names in kernel files and studies, and GPGPU-Sim's options, depend on their case.
  const struct {
    string suffix, line;
    bool ignores_case;
  } readers[] = {
      {"gpu", "run --config @.gpu --format csv -- @.kernel", true},
      {"kernel", "run --config @.gpu --format csv -- @.kernel", false},
      {"config", "gpus --config @.config", false},
      {"study", "judge @.study", false},
      {"replay", "verify --replay @.replay merge", true},
      {"ncu", "ncu @.ncu", true},
      {"sets", "hash recover @.sets", true},
  };
  for (const auto &[suffix, line, ignores_case] : readers) {
    Desk desk;
    Outcome clean = desk.run(line);
    ASSERT_EQ(clean.status, 0) << clean.err;
    const string &text = Desk::inputs().at("@." + suffix);
    Files forms = forms_of(text);
    if (ignores_case)
      forms["upper case"] = replaced(upper_case(text), "COPY", "copy");
    for (const auto &[form, bytes] : forms) {
      desk.write("x." + suffix, bytes);
      Outcome outcome = desk.run(line);
      EXPECT_EQ(outcome.out, clean.out) << suffix << " with " << form << ": " << outcome.err;
    }
    desk.write("x." + suffix, utf16(text, false).substr(2));
    EXPECT_THAT(desk.run(line).err, HasSubstr("x." + suffix + ":1: found a NUL byte"));
  }
}

TEST(Files, ASweepIsGatheredHoweverItIsSaved) {
  Desk desk;
  const string sweep = "sweep @.kernel --config @.gpu --vary n=1,2 -o ";
  ASSERT_EQ(desk.run(sweep + "clean.csv").status, 0);
  string clean = read_file(desk.path("clean.csv"));
  for (const auto &[form, bytes] : forms_of(clean)) {
    desk.write("saved.csv", bytes);
    Outcome outcome = desk.run(sweep + "all.csv --gather saved.csv");
    EXPECT_EQ(read_file(desk.path("all.csv")), clean) << form << ": " << outcome.err;
    fs::remove(desk.path("all.csv"));
  }
}

TEST(Files, AnyTextSurvivesBeingPrintedAsAConfig) {
  Desk desk;
  for (string text : {"GPU #2", "\"new\"", "it's", "'a' #1", "5\" #2 'b'", "a = b"}) {
    Outcome first = sectorlab({"gpus", "t4", "--set", "gpu.description=" + text});
    desk.write("x.gpu", first.out);
    EXPECT_THAT(desk.run("gpus --config @.gpu --format json").out,
                HasSubstr("\"value\": \"" + replaced(text, "\"", "\\\"") + "\""));
  }
  desk.write("x.gpu", "base = 't4' # a comment\nl2.ways = \"8\"# measured: a probe\n");
  EXPECT_THAT(desk.run("gpus --config @.gpu").out, testing::ContainsRegex("ways = 8 +# measured"));
}

// The same run also prunes the cache, as its module is new.
TEST(Verilog, TakesOddNamesAndPrunesItsCache) {
  Desk desk("-a b'c;`touch X`*é");
  ASSERT_EQ(desk.run("starter hash -o @.sv").status, 0);
  string cache = desk.path("the cache's `touch X`"), old = cache + "/0123456789abcdef/";
  fs::create_directories(old);
  auto plant = [&](const string &name, time_t used) {
    desk.write(old + name, "");
    fs::resize_file(old + name, 200 << 20); // it takes no room on the disk
    const timespec times[2] = {{used, 0}, {used, 0}};
    utimensat(AT_FDCWD, (old + name).c_str(), times, 0);
  };
  plant("users.so", 1);
  plant("000000000000000a.so", 3);
  plant("000000000000000b.so", 2);
  Outcome outcome = desk.run("hash eval --map l1-set --cosim c --rtl @.sv 0",
                             "SECTORLAB_CACHE=$(echo the*) exec \"$@\"");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("in spite of --cosim c"));
  EXPECT_FALSE(fs::exists(desk.path("X")));
  EXPECT_TRUE(fs::exists(old + "users.so"));
  EXPECT_TRUE(fs::exists(old + "000000000000000a.so"));
  EXPECT_FALSE(fs::exists(old + "000000000000000b.so"));
}

TEST(Waves, APathWithALineBreakIsRefused) {
  Desk desk("a\nb");
  EXPECT_THAT(desk.run(job_named("run_waves").line).err, HasSubstr("its path has a line break"));
  EXPECT_THAT(desk.outputs(), IsEmpty());
}

TEST(Waves, OneThatIsCutShortReplacesNoOlderOne) {
  Desk desk;
  desk.write("x.fst", "older");
  const string line = "run transpose_naive --force --waves @.fst",
               limited = "ulimit -f 1500; exec \"$@\"";
  EXPECT_THAT(desk.run(line, limited).err, HasSubstr("any older one is kept"));
  EXPECT_TRUE(desk.outputs() == (Files{{"@.fst", "older"}}));
  desk.remove_outputs();
  EXPECT_EQ(desk.run(line, limited).status, 2);
  EXPECT_EQ(names_of(desk.outputs()), (Words{"@.fst", "@.gtkw"}));
}

TEST(Limits, ARefusalNamesTheLimit) {
  string options, sections, keys = "[hypothesis h]\n";
  for (int i = 0; i <= 4096; i++) {
    options += "-gpgpu_" + std::to_string(i) + " 1\n";
    sections += "[hypothesis h" + std::to_string(i) + "]\n";
  }
  const string gpus = "gpus --config @.in", judge = "judge @.in",
               replay = "verify hash --replay @.in";
  const string head = "sectorlab-replay 1\nblock hash\ncheck twin\n";
  const string cases[][3] = {
      {gpus, "gpu.notice = " + string(160, 'a'), "a line of up to 159 bytes"},
      {gpus, "l2.set_masks = 1" + repeated(",1", 32), "up to 32 masks"},
      {gpus, "l2.sets = 65536\nl2.ways = 9", "it takes at most 58254"},
      {gpus, "dram.channels_per_controller = 17", "it takes at most 16"},
      {gpus, options, "1024"},
      {gpus, "-gpgpu_n_mem " + string(256, '1'), "the limit for a value"},
      {judge, "about = " + string(4096, 'a'), "at most 4096 bytes"},
      {judge, sections, "at most 4096 sections"},
      {judge, keys + repeated("rtl.merge = a\n", 257), "at most 256 keys"},
      {judge, keys + "l2.sets = vary 1 to 99999999999", "at most 4096 values"},
      {judge, keys + "l2.sets = vary 1 to 65\nl2.ways = vary 1 to 64", "at most 4096 hypotheses"},
      {replay, head + "cycles 16777217", "16777216 cycles at the most"},
      {"hash recover @.in", "address,group\n" + repeated("0,0\n", (1 << 20) + 1),
       "1048576 samples"},
      {"ncu @.in", Desk::inputs().at("@.ncu") + "1,\"k" + repeated("\na", 100) + "\",1,1", "quote"},
  };
  Desk desk;
  for (const auto &[line, text, message] : cases) {
    desk.write("x.in", text);
    Outcome outcome = desk.run(line);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("x.in:"), HasSubstr(message)));
  }
  fs::resize_file(desk.path("x.in"), 256 << 20);
  EXPECT_THAT(desk.run(gpus).err, HasSubstr("x.in: the limit for such a file is 256 MiB"));
}

TEST(Limits, BlocksThatTogetherOutgrowTheMemoryAreRefused) {
  Desk desk;
  desk.write("x.kernel", "param blocks = 1\nbuffer a f32[1]\nlaunch k\ngrid blocks\n"
                         "for i in 0..20000\nstore a[0]\nend\nend\n");
  const string limited = "ulimit -m 16000; exec \"$@\"";
  EXPECT_THAT(desk.run("run @.kernel --mode fast -D blocks=100", limited).err,
              HasSubstr("need more than 11 MiB"));
  EXPECT_EQ(
      desk.run("run @.kernel --mode fast -D blocks=20 --config @.gpu --set sm.blocks=2", limited)
          .status,
      0);
}

} // namespace
