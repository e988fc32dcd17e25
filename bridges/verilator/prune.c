#include "bridges/verilator/prune.h"

#include "tlm/util/bits.h"
#include "tlm/util/folder.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { SPARED_SECONDS = 24 * 3600, MIN_FILE_BYTES = 4096 };

#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define HASH HEX4 HEX4 HEX4 HEX4

typedef struct entry {
  const char *path;
  bool is_folder;
  time_t used;
  uint64_t bytes;
} entry;

typedef struct inventory {
  sl_arena arena;
  entry *entries;
  size_t count, capacity;
  uint64_t bytes;
} inventory;

void sl_prune_note_use(const char *path) {
  utimensat(AT_FDCWD, path, NULL, 0);
}

static bool is_ours(const char *name) {
  static const char *const patterns[] = {HASH ".so", HASH ".inputs", HASH ".lock",
                                         "runtime",  "runtime.lock", "work-??????"};
  for (size_t i = 0; i < SL_COUNT(patterns); i++)
    if (!fnmatch(patterns[i], name, 0))
      return true;
  return false;
}

static uint64_t bytes_in(sl_arena *arena, const char *folder) {
  sl_words names = {.arena = arena};
  sl_folder_list(folder, "", &names);
  uint64_t bytes = 0;
  struct stat status;
  for (size_t i = 0; i < names.count; i++)
    if (!lstat(sl_arena_format(arena, "%s/%s", folder, names.items[i]), &status))
      bytes += (uint64_t)status.st_size;
  return bytes;
}

static void add_entry(inventory *all, const char *path) {
  struct stat status;
  entry *entries = sl_grown(all->entries, all->count, &all->capacity, sizeof *entries);
  all->entries = entries ? entries : all->entries;
  if (!entries || lstat(path, &status))
    return;
  bool is_folder = S_ISDIR(status.st_mode);
  uint64_t bytes =
      sl_max(is_folder ? bytes_in(&all->arena, path) : (uint64_t)status.st_size, MIN_FILE_BYTES);
  entries[all->count++] = (entry){path, is_folder, status.st_mtime, bytes};
  all->bytes += bytes;
}

static void add_folder(inventory *all, const char *folder) {
  sl_words names = {.arena = &all->arena};
  sl_folder_list(folder, "", &names);
  for (size_t i = 0; i < names.count; i++)
    if (is_ours(names.items[i]))
      add_entry(all, sl_arena_format(&all->arena, "%s/%s", folder, names.items[i]));
}

static int compare_use(const void *left, const void *right) {
  time_t a = ((const entry *)left)->used, b = ((const entry *)right)->used;
  return (a > b) - (a < b);
}

static void remove_entry(sl_arena *arena, const entry *old) {
  if (!old->is_folder) {
    unlink(old->path);
    return;
  }
  unlink(sl_arena_format(arena, "%s/runtime.o", old->path)); // it marks the rest as whole
  sl_folder_remove(arena, old->path);
}

void sl_prune(const char *top) {
  inventory all = {0};
  sl_words names = {.arena = &all.arena};
  sl_folder_list(top, "", &names);
  for (size_t i = 0; i < names.count; i++)
    if (!fnmatch(HASH, names.items[i], 0))
      add_folder(&all, sl_arena_format(&all.arena, "%s/%s", top, names.items[i]));
  if (all.count)
    qsort(all.entries, all.count, sizeof *all.entries, compare_use);
  time_t spared_from = time(NULL) - SPARED_SECONDS;
  for (size_t i = 0; i < all.count && all.bytes > SL_CACHE_MAX_BYTES; i++) {
    if (all.arena.failed || all.entries[i].used >= spared_from)
      break;
    remove_entry(&all.arena, &all.entries[i]);
    all.bytes -= all.entries[i].bytes;
  }
  free(all.entries);
  sl_arena_free(&all.arena);
}
