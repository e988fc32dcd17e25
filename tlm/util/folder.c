#include "tlm/util/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_make(const char *path, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "%s: cannot make the folder: %s", path, strerror(errno));
}

bool sl_folder_make(const char *path, sl_folder_mode mode, bool *is_new, sl_error *error) {
  char part[PATH_MAX];
  size_t length = strlen(path);
  if (length == 0 || length >= sizeof part)
    return sl_fail(error, SL_BAD_INPUT, "the name of a folder is empty or too long");
  for (size_t end = 1; end <= length; end++) {
    if (end < length && (path[end] != '/' || path[end - 1] == '/'))
      continue;
    snprintf(part, sizeof part, "%.*s", (int)end, path);
    bool made = mkdir(part, mode) == 0;
    if (!made && errno != EEXIST)
      return fail_to_make(part, error);
    if (is_new)
      *is_new = made;
    if (!path[end + strspn(path + end, "/")])
      break;
  }
  return true;
}

const char *sl_folder_make_temporary(sl_arena *arena, const char *parent, sl_error *error) {
  static const char name[] = "/work-XXXXXX";
  size_t size = strlen(parent) + sizeof name;
  char *path = sl_arena_alloc(arena, size, 1);
  if (!path) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  snprintf(path, size, "%s%s", parent, name);
  return mkdtemp(path) || fail_to_make(path, error) ? path : NULL;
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
