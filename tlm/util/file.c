#include "tlm/util/file.h"

#include "tlm/util/output_file.h"
#include "tlm/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool sl_file_write(const char *path, const char *bytes, size_t size, sl_error *error) {
  sl_output_file file;
  if (!sl_output_open(&file, &(sl_output){path, &sl_plain_file, false},
                      &(sl_output_rules){.force = true}, error))
    return false;
  fwrite(bytes, 1, size, file.stream);
  return sl_output_commit(&file, error);
}

bool sl_file_move(const char *from, const char *to, sl_error *error) {
  return rename(from, to) == 0 ||
         sl_fail(error, SL_SYSTEM, "%s: cannot write it: %s", to, strerror(errno));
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
