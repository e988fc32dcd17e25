// Runs the commands that the README, every page under docs/ and each --help show.
//
// How to write commands on a page. A code block, indented or fenced, is one of these:
//
// - A transcript, if its first line starts with "$ ". The lines below a command are its output:
//   all of standard output, and then as much of standard error as you like. A line "..." stands
//   for any lines. A command with no lines below it may print anything.
// - Commands, if it is fenced as `sh` or `bash`, or if it has no language and some line starts with
//   one of PROGRAMS below. Their output is not compared.
// - Anything else, which is left alone.
//
// A command goes on after a backslash, within single quotes, and to the end of a <<'EOF' document.
// A page's commands run in order, under Bash, and must exit with 0; `cd` and `export` last. They
// start in a scratch folder that holds build/sectorlab (also on the PATH), copies of
// docs/examples/, examples/ and rtl/, and the files of tests/support/own_files.sh, such as traces/
// and counters.csv. `gtkwave FILE` only checks that the file is there.
//
// Marks go before a block, each on a line of its own, and need a reason. One with `TEXT` is for the
// commands that contain that text, and one without is for all in the block:
//
//   <!-- test skip `ncu --csv`: needs a GPU -->      or Slurm, a display, root, the network
//   <!-- test slow: takes a minute -->               runs only under `./dev test --all`
//   <!-- test fails `--size 2x32`: finds the bug --> must exit with 1
//   <!-- test refused: shows the message -->         must exit with 2
//   <!-- test file `pick.kernel`: used below -->     saves the block under that name
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

#include <algorithm>
#include <regex.h>

namespace {

namespace fs = std::filesystem;

const char PROGRAMS[] =
    "^ *([A-Z_]+=[^ ]* +)*(sectorlab|build/[^ ]+|\\./dev|gtkwave|ncu|nvcc|yosys|"
    "cmake|cpack|ctest|cc|c\\+\\+|git|sudo)( |$)";

struct Mark {
  std::string verb, text;
};

struct Block {
  std::string language;
  Words lines;
  std::vector<Mark> marks;
};

struct Command {
  std::string text;
  Words shown;
  int status = 0;
  bool is_slow = false, is_skipped = false;
};

// The groups of the first match, with the whole as the first; none if nothing matches.
Words match(const std::string &text, const char *pattern) {
  regex_t compiled;
  regmatch_t found[8];
  regcomp(&compiled, pattern, REG_EXTENDED);
  Words groups;
  if (regexec(&compiled, text.c_str(), std::size(found), found, 0) == 0)
    for (const regmatch_t &group : found)
      groups.push_back(group.rm_so < 0 ? "" : text.substr(group.rm_so, group.rm_eo - group.rm_so));
  regfree(&compiled);
  return groups;
}

Mark mark_of(const std::string &line) {
  Words groups = match(line, "^<!-- test (skip|slow|fails|refused|file)( `([^`]+)`)?: .+ -->$");
  if (groups.empty())
    throw std::runtime_error("this mark has no known verb, or no reason: " + line);
  return {groups[1], groups[3]};
}

std::vector<Block> blocks_of(const std::string &page) {
  Words lines = lines_of(page);
  std::vector<Block> blocks;
  std::vector<Mark> marks;
  for (size_t i = 0; i < lines.size(); i++) {
    size_t indent = lines[i].find_first_not_of(' ');
    std::string line = indent == std::string::npos ? "" : lines[i].substr(indent);
    Block block;
    auto add_line = [&] { block.lines.push_back(lines[i].erase(0, indent)); };
    if (line.starts_with("<!-- test")) {
      marks.push_back(mark_of(line));
    } else if (line.starts_with("```")) {
      block.language = line.substr(3);
      while (++i < lines.size() && lines[i].find("```") != indent)
        add_line();
    } else if (!line.empty() && indent >= 4 && (!i || lines[i - 1].empty())) {
      for (; i < lines.size() && lines[i].find_first_not_of(' ') >= indent; i++)
        add_line();
      for (i--; block.lines.back().empty();)
        block.lines.pop_back();
    }
    if (!block.lines.empty()) {
      block.marks.swap(marks);
      blocks.push_back(block);
    }
  }
  if (!marks.empty())
    throw std::runtime_error("a mark has no block after it");
  return blocks;
}

bool goes_on(const std::string &command) {
  if (command.find("<<'EOF'") != std::string::npos)
    return !command.ends_with("\nEOF");
  std::string code = command.substr(0, command.find(" # "));
  return command.ends_with("\\") || std::count(code.begin(), code.end(), '\'') % 2;
}

std::vector<Command> split(const Block &block) {
  bool is_transcript = block.lines[0].starts_with("$ ");
  bool is_script = block.language == "sh" || block.language == "bash";
  for (const std::string &line : block.lines)
    is_script |= block.language.empty() && !match(line, PROGRAMS).empty();
  std::vector<Command> commands;
  for (const std::string &line : is_transcript || is_script ? block.lines : Words{}) {
    if (!commands.empty() && goes_on(commands.back().text))
      commands.back().text += "\n" + line;
    else if (is_transcript && !line.starts_with("$ "))
      commands.back().shown.push_back(line);
    else if (!line.empty())
      commands.push_back({line.substr(is_transcript ? 2 : 0)});
  }
  for (Command &command : commands)
    while (!command.shown.empty() && command.shown.back().empty())
      command.shown.pop_back();
  return commands;
}

std::vector<Command> commands_of(const Block &block) {
  if (!block.marks.empty() && block.marks[0].verb == "file") {
    std::string text = "cat > " + block.marks[0].text + " <<'EOF'\n";
    for (const std::string &line : block.lines)
      text += line + "\n";
    return {{text + "EOF"}};
  }
  std::vector<Command> commands = split(block);
  for (const Mark &mark : block.marks) {
    bool is_used = false;
    for (Command &command : commands) {
      if (command.text.find(mark.text) == std::string::npos)
        continue;
      is_used = true;
      command.is_skipped |= mark.verb == "skip";
      command.is_slow |= mark.verb == "slow";
      command.status = mark.verb == "fails" ? 1 : mark.verb == "refused" ? 2 : command.status;
    }
    if (!is_used)
      throw std::runtime_error("the mark " + mark.verb + " `" + mark.text + "` fits no command");
  }
  return commands;
}

std::vector<Command> commands_of(const std::string &page) {
  std::vector<Command> all;
  for (const Block &block : blocks_of(page))
    for (const Command &command : commands_of(block))
      if (!command.is_skipped)
        all.push_back(command);
  return all;
}

// Whether the lines from `at` on start as shown, and that reaches at least to line `least`.
bool shows(const Words &shown, size_t next, const Words &lines, size_t at, size_t least) {
  if (next == shown.size())
    return at >= least;
  if (shown[next] != "...")
    return at < lines.size() && lines[at] == shown[next] &&
           shows(shown, next + 1, lines, at + 1, least);
  while (at <= lines.size() && !shows(shown, next + 1, lines, at, least))
    at++;
  return at <= lines.size();
}

void prepare(const Scratch &scratch) {
  fs::create_directories(scratch.path("here/build"));
  fs::create_directory(scratch.path("here/docs"));
  fs::create_symlink(sectorlab_path(), scratch.path("here/build/sectorlab"));
  for (std::string folder : {"docs/examples", "examples", "rtl"})
    if (fs::exists(source_path(folder)))
      fs::copy(source_path(folder), scratch.path("here/" + folder), fs::copy_options::recursive);
  write_own_files(scratch.path("here"));
  scratch.write("state", "cd here\n");
}

// What is wrong with the first command that does not do as shown; empty if all do.
std::string fault_of(const std::vector<Command> &commands, bool with_slow) {
  Scratch scratch;
  prepare(scratch);
  const std::string start =
      "state=$PWD/state; . \"$state\"; gtkwave() { test -s \"$1\"; }\n"
      "trap '{ export -p; printf \"cd %q\\n\" \"$PWD\"; } >\"$state\"' EXIT\n";
  for (const Command &command : commands) {
    if (command.is_slow && !with_slow)
      continue;
    Outcome outcome = typed(scratch.path(), start + command.text);
    std::string printed = outcome.out + outcome.err;
    if (outcome.status != command.status)
      return command.text + "\nexits with " + std::to_string(outcome.status) + ":\n" + printed;
    if (!command.shown.empty() &&
        !shows(command.shown, 0, lines_of(printed), 0, lines_of(outcome.out).size()))
      return command.text + "\ndoes not print what the page shows, but:\n" + printed;
  }
  return "";
}

Words pages() {
  Words found = {"README.md"};
  for (const auto &entry : fs::recursive_directory_iterator(source_path("docs")))
    if (entry.path().extension() == ".md")
      found.push_back(fs::relative(entry.path(), source_path("")));
  std::sort(found.begin(), found.end());
  return found;
}

std::string name_of(const testing::TestParamInfo<std::string> &info) {
  std::string name = info.param.substr(0, info.param.rfind('.'));
  std::replace_if(name.begin(), name.end(), std::not_fn(::isalnum), '_');
  return name;
}

class Page : public testing::TestWithParam<std::string> {};

TEST_P(Page, ItsCommandsDoAsShown) {
  std::vector<Command> commands = commands_of(read_file(source_path(GetParam())));
  EXPECT_EQ(commands.empty() ? "" : fault_of(commands, false), "");
}

INSTANTIATE_TEST_SUITE_P(Manual, Page, testing::ValuesIn(pages()), name_of);

TEST(SlowManual, ItsSlowCommandsDoAsShown) {
  for (const std::string &page : pages()) {
    std::vector<Command> commands = commands_of(read_file(source_path(page)));
    bool has_slow = std::any_of(commands.begin(), commands.end(), std::mem_fn(&Command::is_slow));
    EXPECT_EQ(has_slow ? fault_of(commands, true) : "", "") << page;
  }
}

TEST(Manual, AWrongPageIsCaught) {
  const std::string eval = "    $ sectorlab hash eval --map l1-set --set l1.set_map=linear 0 128\n";
  const std::pair<std::string, bool> cases[] = {
      {eval + "    0\n    1\n", true},
      {eval + "    ...\n    1\n", true},
      {eval + "    0\n    2\n", false},
      {eval + "    0\n", false},
      {"```sh\ncd rtl\nexport A=set_hash.sv\ntest -f $A\n```\n", true},
      {"- An item:\n\n      sectorlab run no_such_kernel\n", false},
      {"```\ngtkwave missing.gtkw\n```\n", false},
      {"<!-- test fails: a reason -->\n\n    sectorlab gpus\n", false},
      {"<!-- test skip `ncu`: a reason -->\n\n    ncu\n    sectorlab gpus none\n", false},
  };
  for (const auto &[page, is_right] : cases)
    EXPECT_EQ(fault_of(commands_of(page), false).empty(), is_right) << page;
  EXPECT_ANY_THROW(commands_of("<!-- test skip -->\n\n    sectorlab gpus\n"));
  EXPECT_ANY_THROW(commands_of("<!-- test skip `ncu`: a reason -->\n\n    sectorlab gpus\n"));
}

TEST(Help, EverySubcommandHasAnExampleThatRuns) {
  Words all = subcommands();
  ASSERT_GE(all.size(), 19U);
  for (const std::string &subcommand : all) {
    std::string help = typed(".", "sectorlab " + subcommand + " --help").out;
    size_t heading = help.find("\nExample");
    ASSERT_NE(heading, std::string::npos) << subcommand;
    std::string example = help.substr(help.find('\n', heading + 1));
    EXPECT_NE(example.find("sectorlab " + subcommand), std::string::npos) << subcommand;
    bool needs_gpu = example.find("  ncu --") != std::string::npos;
    std::string page = needs_gpu ? "<!-- test skip `ncu --`: needs a GPU -->\n" : "";
    page += "```sh" + example + "```\n";
    EXPECT_EQ(fault_of(commands_of(page), false), "");
  }
}

} // namespace
