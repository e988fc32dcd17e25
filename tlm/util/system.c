#include "tlm/util/system.h"

#include "tlm/util/bits.h"
#include "tlm/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { MAX_OUTPUT_BYTES = 1 << 16 };

void sl_words_add(sl_words *words, const char *word) {
  if (words->count + 1 >= words->capacity) {
    size_t capacity = 2 * words->capacity + 32;
    const char **items = sl_arena_alloc(words->arena, capacity, sizeof *items);
    if (!items)
      return;
    for (size_t i = 0; i < words->count; i++)
      items[i] = words->items[i];
    words->items = items;
    words->capacity = capacity;
  }
  words->items[words->count++] = word;
}

void sl_words_add_list(sl_words *words, const char *const *list) {
  for (; list && *list; list++)
    sl_words_add(words, *list);
}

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

char *sl_file_read(sl_arena *arena, const char *path, size_t *size) {
  struct stat status;
  if (stat(path, &status) != 0)
    return NULL;
  if (!S_ISREG(status.st_mode) || status.st_size > SL_TEXT_MAX_BYTES) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : S_ISREG(status.st_mode) ? EFBIG : ESPIPE;
    return NULL;
  }
  char *bytes = sl_arena_alloc(arena, (size_t)status.st_size + 1, 1);
  FILE *file = bytes ? fopen(path, "rb") : NULL;
  if (!file)
    return NULL;
  *size = fread(bytes, 1, (size_t)status.st_size, file);
  bool failed = ferror(file);
  fclose(file);
  return failed ? NULL : bytes;
}

static bool cannot_write(const char *path, sl_error *error) {
  return sl_fail(error, SL_SYSTEM,
                 "cannot write %s: %s; SECTORLAB_CACHE can name another folder for built modules",
                 path, strerror(errno));
}

bool sl_file_write(const char *path, const char *bytes, size_t size, sl_error *error) {
  FILE *file = fopen(path, "wb");
  if (!file)
    return cannot_write(path, error);
  bool written = fwrite(bytes, 1, size, file) == size;
  return (fclose(file) == 0 && written) || cannot_write(path, error);
}

bool sl_file_move(const char *from, const char *to, sl_error *error) {
  return rename(from, to) == 0 || cannot_write(to, error);
}

bool sl_folder_make(sl_arena *arena, const char *path, sl_error *error) {
  for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
    mkdir(sl_arena_format(arena, "%.*s", (int)(slash - path), path), 0700);
  return mkdir(path, 0700) == 0 || errno == EEXIST || cannot_write(path, error);
}

const char *sl_folder_make_temporary(sl_arena *arena, const char *parent, sl_error *error) {
  static const char name[] = "/work-XXXXXX";
  size_t size = strlen(parent) + sizeof name;
  char *path = sl_arena_alloc(arena, size, 1);
  if (path)
    snprintf(path, size, "%s%s", parent, name);
  if (path && mkdtemp(path))
    return path;
  cannot_write(parent, error);
  return NULL;
}

void sl_folder_list(const char *path, const char *suffix, sl_words *names) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    size_t length = strlen(name), wanted = strlen(suffix);
    if (name[0] != '.' && length >= wanted && strcmp(name + length - wanted, suffix) == 0)
      sl_words_add(names, sl_arena_format(names->arena, "%s", name));
    free(entries[i]);
  }
  free(entries);
}

void sl_folder_remove(sl_arena *arena, const char *path) {
  sl_words names = {.arena = arena};
  sl_folder_list(path, "", &names);
  for (size_t i = 0; i < names.count; i++) {
    const char *entry = sl_arena_format(arena, "%s/%s", path, names.items[i]);
    struct stat status; // a link to a folder is not followed
    if (unlink(entry) != 0 && !lstat(entry, &status) && S_ISDIR(status.st_mode))
      sl_folder_remove(arena, entry);
  }
  rmdir(path);
}

int sl_lock(const char *path) {
  int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (lock >= 0)
    flock(lock, LOCK_EX);
  return lock;
}

void sl_unlock(int lock) {
  if (lock >= 0)
    close(lock);
}
