#include "waves/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DRAFTS = 1000 }; // of one name, from other processes or from ones that were killed

static bool create(const char *path, int flags) {
  int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
  return descriptor >= 0 && close(descriptor) == 0;
}

// Returns what it has added to the name, or NULL.
static const char *create_draft(const char *name, sl_arena *arena) {
  for (int number = 0; number < MOST_DRAFTS; number++) {
    const char *suffix = sl_arena_format(arena, ".draft%d", number);
    if (create(sl_arena_format(arena, "%s%s", name, suffix), O_EXCL))
      return suffix;
    if (errno != EEXIST)
      break;
  }
  return NULL;
}

bool sl_output_create(sl_output_file *file, const char *name, bool as_draft, sl_arena *arena,
                      sl_error *error) {
  *file = (sl_output_file){.name = name};
  struct stat status;
  if (stat(name, &status) == 0 && !S_ISREG(status.st_mode))
    return sl_fail_at(error, name, 0, "cannot write a waveform: this is not a regular file");
  const char *suffix = as_draft ? create_draft(name, arena) : create(name, O_TRUNC) ? "" : NULL;
  char *real = suffix ? realpath(sl_arena_format(arena, "%s%s", name, suffix), NULL) : NULL;
  if (!real)
    return sl_fail_at(error, name, 0, "cannot write a waveform: %s", strerror(errno));
  bool is_plain = !strpbrk(real, "\r\n");
  file->path = sl_arena_format(arena, "%s", real);
  file->final_path = sl_arena_format(arena, "%.*s", (int)(strlen(real) - strlen(suffix)), real);
  if (arena->failed)
    remove(real);
  free(real);
  if (!is_plain) // the save file would take the rest for a line of its own
    return sl_fail_at(error, name, 0, "cannot write a waveform: its path has a line break");
  return !arena->failed || sl_fail_memory(error);
}

bool sl_output_publish(const sl_output_file *file, sl_error *error) {
  return rename(file->path, file->final_path) == 0 ||
         sl_fail(error, SL_SYSTEM, "%s: cannot write: %s", file->name, strerror(errno));
}

void sl_output_remove(const sl_output_file *file) {
  if (file->path)
    remove(file->path);
}
