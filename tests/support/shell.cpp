#include "tests/support/shell.hpp"

#include "tests/support/files.hpp"

#include <sstream>

Outcome typed(const std::string &folder, const std::string &lines) {
  std::string programs = std::filesystem::path(sectorlab_path()).parent_path();
  return run_program({"bash", "-e", "-c", "cd \"$1\"; PATH=\"$2:$PATH\"; shift 2\n" + lines, "bash",
                      folder, programs});
}

void write_own_files(const std::string &folder) {
  Outcome outcome = typed(folder, read_file(source_path("tests/support/own_files.sh")));
  if (outcome.status)
    throw std::runtime_error("own_files.sh has failed: " + outcome.err);
}

// A list of commands is the first indented paragraph of a help that has no options.
static void add_listed(Words &found, const std::string &command) {
  std::string help = typed(".", "sectorlab " + command + " --help").out;
  if (!command.empty())
    found.push_back(command);
  if (help.find("ACTION [OPTION]") == std::string::npos && !command.empty())
    return;
  size_t first = help.find("\n\n  ") + 2;
  for (const std::string &line : lines_of(help.substr(first, help.find("\n\n", first) - first)))
    add_listed(found,
               (command.empty() ? "" : command + " ") + line.substr(2, line.find(' ', 2) - 2));
}

Words subcommands() {
  Words found;
  add_listed(found, "");
  return found;
}

Words lines_of(const std::string &text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; getline(stream, line);)
    lines.push_back(line);
  return lines;
}
