#include "lab/cli/snapshot.h"

#include "bridges/api/inputs.h"
#include "bridges/verilator/inputs.h"
#include "lab/cli/outcome.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// Some file systems keep times only to the second, and an edit may keep the size.
enum { SMALL_FILE_BYTES = 1 << 16 };

typedef struct lab_file_version {
  const char *path;
  uint64_t version;
  struct lab_file_version *next;
} lab_file_version;

// Mixes the contents into `*hash`.
static bool hash_contents(const char *path, uint64_t *hash) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  char chunk[1 << 16];
  ssize_t size;
  do {
    size = read(file, chunk, sizeof chunk);
    *hash = XXH3_64bits_withSeed(chunk, size > 0 ? (size_t)size : 0, *hash + 1);
  } while (size > 0);
  close(file);
  return size == 0;
}

// 0 for what is missing or is not a regular file.
static uint64_t version_of(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return 0;
  const int64_t facts[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  uint64_t version = XXH3_64bits(facts, sizeof facts);
  if (status.st_size <= SMALL_FILE_BYTES)
    (void)hash_contents(path, &version);
  return version;
}

bool lab_snapshot_add_file(lab_snapshot *snapshot, const char *path, sl_error *error) {
  uint64_t key = XXH3_64bits(path, strlen(path)), version = version_of(path);
  snapshot->seen.record_bytes = 1;
  if (!sl_index_find(&snapshot->seen, key)) {
    lab_file_version *added = sl_arena_alloc(&snapshot->arena, 1, sizeof *added);
    const char *copy = sl_arena_format(&snapshot->arena, "%s", path);
    if (!added || snapshot->arena.failed || !sl_index_add(&snapshot->seen, key))
      return sl_fail_memory(error);
    *added = (lab_file_version){copy, version, snapshot->files};
    snapshot->files = added;
    lab_note_input(path);
  }
  return !snapshot->hashes_contents || !version || hash_contents(path, &snapshot->hash) ||
         sl_fail_at(error, path, 0, "cannot read it: %s", strerror(errno));
}

static bool visit_file(void *snapshot, const char *path, sl_error *error) {
  return lab_snapshot_add_file(snapshot, path, error);
}

bool lab_snapshot_add_workload(lab_snapshot *snapshot, const char *input, sl_error *error) {
  return sl_input_visit_files(input, visit_file, snapshot, error);
}

// A macro may come from an option or, by way of a file list, from the environment.
static void hash_module_options(lab_snapshot *snapshot, const sl_rtl_settings *rtl) {
  for (const sl_role_settings *role = rtl->roles; role < rtl->roles + SL_ROLES; role++) {
    sl_rtl_source source;
    sl_rtl_inputs inputs;
    sl_error reported_later;
    if (role->files[0] &&
        sl_rtl_source_of(role, "", &(sl_rtl_options){0}, &source, &reported_later) &&
        sl_rtl_inputs_read(&inputs, &snapshot->arena, &source, NULL, &reported_later))
      snapshot->hash = sl_rtl_inputs_hash(&inputs, snapshot->hash + (uint64_t)(role - rtl->roles));
  }
}

bool lab_snapshot_add_modules(lab_snapshot *snapshot, const sl_rtl_settings *rtl,
                              const sl_config *config, sl_error *error) {
  const uint64_t build[] = {(uintptr_t)rtl, config->merge.entries, config->merge.entry_bytes,
                            config->sm.count};
  uint64_t key = XXH3_64bits(build, sizeof build);
  snapshot->seen.record_bytes = 1;
  if (sl_index_find(&snapshot->seen, key))
    return true;
  if (!sl_index_add(&snapshot->seen, key))
    return sl_fail_memory(error);
  sl_words files = {.arena = &snapshot->arena};
  sl_error cause;
  if (!lab_rtl_files(rtl, config, &files, &cause) &&
      (cause.status == SL_SYSTEM || cause.status == SL_INTERRUPTED))
    return sl_fail(error, cause.status, "%s", cause.message);
  for (size_t i = 0; i < files.count; i++)
    if (!lab_snapshot_add_file(snapshot, files.items[i], error))
      return false;
  hash_module_options(snapshot, rtl);
  return true;
}

bool lab_snapshot_check(const lab_snapshot *snapshot, sl_error *error) {
  for (const lab_file_version *file = snapshot->files; file; file = file->next)
    if (version_of(file->path) != file->version)
      return sl_fail_at(error, file->path, 0,
                        "it has changed while in use, and results of two versions must not mix; "
                        "run the command again");
  return true;
}

void lab_snapshot_free(lab_snapshot *snapshot) {
  sl_index_free(&snapshot->seen);
  sl_arena_free(&snapshot->arena);
}
