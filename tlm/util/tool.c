#include "tlm/util/tool.h"

#include "tlm/util/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { MAX_OUTPUT_BYTES = 1 << 16 };

// Starts the command with both its outputs going to `output`. Returns an error number.
static int spawn(const sl_words *command, int output, pid_t *child) {
  posix_spawn_file_actions_t actions;
  int problem = posix_spawn_file_actions_init(&actions);
  if (problem)
    return problem;
  if (!(problem = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO)) &&
      !(problem = posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO)))
    problem = posix_spawnp(child, command->items[0], &actions, NULL, (char *const *)command->items,
                           environ);
  posix_spawn_file_actions_destroy(&actions);
  return problem;
}

// Reads to the end, and keeps the start.
static void drain(int input, char text[MAX_OUTPUT_BYTES]) {
  size_t size = 0;
  char chunk[4096];
  for (ssize_t got; (got = read(input, chunk, sizeof chunk)) != 0;) {
    if (got < 0 && errno != EINTR)
      break;
    size_t kept = got < 0 ? 0 : sl_min((size_t)got, MAX_OUTPUT_BYTES - 1 - size);
    memcpy(text + size, chunk, kept);
    size += kept;
  }
  while (size && text[size - 1] == '\n')
    size--;
  text[size] = '\0';
}

static bool wait_for(pid_t child, const char *program, sl_tool_result *result, sl_error *error) {
  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      return sl_fail(error, SL_SYSTEM, "cannot wait for %s: %s", program, strerror(errno));
  if (WIFSIGNALED(status)) {
    bool asked =
        WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGHUP;
    return sl_fail(error, asked ? SL_INTERRUPTED : SL_SYSTEM, "%s was ended by signal %d%s%s",
                   program, WTERMSIG(status), *result->output ? ":\n" : "", result->output);
  }
  result->succeeded = WEXITSTATUS(status) == 0;
  return true;
}

bool sl_tool_run(const sl_words *command, sl_tool_result *result, sl_error *error) {
  result->output = sl_arena_alloc(command->arena, MAX_OUTPUT_BYTES, 1);
  if (command->arena->failed)
    return sl_fail_memory(error);
  const char *program = command->items[0];
  int ends[2];
  if (pipe(ends) != 0)
    return sl_fail(error, SL_SYSTEM, "cannot run %s: %s", program, strerror(errno));
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  fcntl(ends[1], F_SETFD, FD_CLOEXEC);

  pid_t child = 0;
  int problem = spawn(command, ends[1], &child);
  close(ends[1]);
  if (!problem)
    drain(ends[0], result->output);
  close(ends[0]);
  if (problem)
    return sl_fail(error, SL_SYSTEM, "cannot run %s: %s", program, strerror(problem));
  return wait_for(child, program, result, error);
}
