#include "lab/cli/result_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *name, int cause, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "%s: cannot write it: %s", name, strerror(cause ? cause : EIO));
}

static mode_t mode_of_new_files(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

// It is made beside the final file, since a rename cannot leave its file system.
static bool open_temporary(lab_result_file *file, mode_t mode, sl_error *error) {
  const char *slash = strrchr(file->path, '/');
  snprintf(file->temporary, sizeof file->temporary, "%.*s.sectorlab-XXXXXX",
           slash ? (int)(slash + 1 - file->path) : 0, file->path);
  int descriptor = mkstemp(file->temporary);
  if (descriptor < 0)
    return fail_to_write(file->name, errno, error);
  (void)fchmod(descriptor, mode); // some file systems have no modes
  file->stream = fdopen(descriptor, "w");
  if (file->stream)
    return true;
  close(descriptor);
  unlink(file->temporary);
  return sl_fail_memory(error);
}

bool lab_result_file_open(lab_result_file *file, const char *path, sl_error *error) {
  *file = (lab_result_file){.name = path};
  if (!*path)
    return sl_fail(error, SL_BAD_INPUT, "the name of a file to write is empty");
  struct stat old;
  if (stat(path, &old) != 0) {
    if (errno != ENOENT)
      return fail_to_write(path, errno, error);
    snprintf(file->path, sizeof file->path, "%s", path);
    return open_temporary(file, mode_of_new_files(), error);
  }
  if (!S_ISREG(old.st_mode)) {
    file->stream = fopen(path, "w");
    return file->stream || fail_to_write(path, errno, error);
  }
  if (access(path, W_OK) != 0 || !realpath(path, file->path))
    return fail_to_write(path, errno, error);
  return open_temporary(file, old.st_mode & 0777, error);
}

bool lab_result_file_commit(lab_result_file *file, sl_error *error) {
  bool is_temporary = *file->temporary;
  bool ok = !fflush(file->stream) && !ferror(file->stream) &&
            (!is_temporary || !fsync(fileno(file->stream)) || errno == EINVAL);
  int cause = errno;
  if (fclose(file->stream) || (ok && is_temporary && rename(file->temporary, file->path))) {
    ok = false;
    cause = errno;
  }
  if (!ok && is_temporary)
    unlink(file->temporary);
  return ok || fail_to_write(file->name, cause, error);
}

void lab_result_file_discard(lab_result_file *file) {
  fclose(file->stream);
  if (*file->temporary)
    unlink(file->temporary);
}

bool lab_result_file_check(const char *path, sl_error *error) {
  struct stat old;
  if (!stat(path, &old) && S_ISFIFO(old.st_mode))
    return true; // to open and close it would end its reader's input
  lab_result_file file;
  if (!lab_result_file_open(&file, path, error))
    return false;
  lab_result_file_discard(&file);
  return true;
}

bool lab_result_file_spares(const char *path, const char *input, sl_error *error) {
  struct stat written, read;
  return !input || stat(path, &written) || stat(input, &read) || !S_ISREG(written.st_mode) ||
         written.st_dev != read.st_dev || written.st_ino != read.st_ino ||
         sl_fail_at(error, path, 0, "this is an input, so the results need another name");
}
