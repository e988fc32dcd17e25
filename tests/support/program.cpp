#include "tests/support/program.hpp"

#include "tests/support/files.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

Outcome run_program(const std::vector<std::string> &words) {
  Scratch scratch;
  std::string out = scratch.write("out", ""), err = scratch.write("err", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  std::vector<char *> argv(words.size() + 1, nullptr);
  for (size_t i = 0; i < words.size(); i++)
    argv[i] = const_cast<char *>(words[i].c_str());
  pid_t child = 0;
  int failure = posix_spawnp(&child, words.at(0).c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure)
    return {127, "", "cannot start " + words[0]};
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err)};
}

std::string sectorlab_path() {
  return SL_PROGRAM;
}

Outcome sectorlab(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), sectorlab_path());
  return run_program(arguments);
}
