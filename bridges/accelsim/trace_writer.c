#include "bridges/accelsim/trace_writer.h"

#include "bridges/accelsim/block_printer.h"
#include "bridges/accelsim/kernel_list.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

enum { LIST = 0, LONGEST_NAME = 64 };
#define PARTIAL ".partial"

typedef struct writer {
  sl_workload *workload;
  const char *folder;
  uint64_t kernels; // begun so far; their files count from 1, after LIST
  sl_thread_block block;
} writer;

typedef struct file_path {
  char text[SL_TRACE_PATH_BYTES + LONGEST_NAME];
} file_path;

static file_path path_of(const writer *self, uint64_t file, const char *suffix) {
  file_path path;
  if (file == LIST)
    snprintf(path.text, sizeof path.text, "%s/kernelslist.g%s", self->folder, suffix);
  else
    snprintf(path.text, sizeof path.text, "%s/kernel-%" PRIu64 ".traceg%s", self->folder, file,
             suffix);
  return path;
}

static bool fail_to_write(const writer *self, uint64_t file, sl_error *error) {
  const char *cause = strerror(errno);
  file_path path = path_of(self, file, "");
  return sl_fail(error, SL_SYSTEM, "%s: cannot write it: %s", path.text, cause);
}

static FILE *open_partial(const writer *self, uint64_t index, sl_error *error) {
  file_path path = path_of(self, index, PARTIAL);
  FILE *file = fopen(path.text, "we");
  if (!file)
    fail_to_write(self, index, error);
  return file;
}

// Keeps the earlier error if the file was not `filled`.
static bool close_partial(const writer *self, uint64_t index, FILE *file, bool filled,
                          sl_error *error) {
  bool stored = !ferror(file);
  stored &= fclose(file) == 0;
  return filled && (stored || fail_to_write(self, index, error));
}

static bool fill_kernel(writer *self, FILE *file, const sl_launch *launch, sl_error *error) {
  sl_print_kernel_header(file, launch);
  for (bool found = true; found && !ferror(file);) {
    if (!self->workload->ops->next_block(self->workload, &self->block, &found, error))
      return false;
    if (found)
      sl_print_thread_block(file, launch, &self->block);
  }
  return true;
}

static bool refuse(const writer *self, sl_command_kind kind, sl_error *error) {
  const char *what = kind == SL_COMMAND_FLUSH        ? "a flush of L2"
                     : kind == SL_COMMAND_INVALIDATE ? "the invalidation of a range"
                                                     : "managed memory";
  return sl_fail_at(error, self->folder, 0,
                    "an Accel-Sim kernel list holds only launches and copies, so it cannot "
                    "express %s",
                    what);
}

static bool fill_list(writer *self, FILE *list, sl_error *error) {
  for (sl_command command; self->workload->ops->next_command(self->workload, &command, error);) {
    if (command.kind == SL_COMMAND_END)
      return true;
    if (command.kind == SL_COMMAND_COPY) {
      fprintf(list, "MemcpyHtoD,0x%016" PRIx64 ",%" PRIu64 "\n", command.address, command.bytes);
      continue;
    }
    if (command.kind != SL_COMMAND_LAUNCH)
      return refuse(self, command.kind, error);
    FILE *file = open_partial(self, ++self->kernels, error);
    bool filled = file && fill_kernel(self, file, &command.launch, error);
    if (!file || !close_partial(self, self->kernels, file, filled, error))
      return false;
    fprintf(list, "kernel-%" PRIu64 ".traceg\n", self->kernels);
  }
  return false;
}

static bool make_folder(const char *folder, sl_error *error) {
  char path[SL_TRACE_PATH_BYTES];
  size_t length = strlen(folder);
  if (length == 0 || length >= sizeof path)
    return sl_fail(error, SL_BAD_INPUT, "the name of the trace's folder is empty or too long");
  for (size_t end = 1; end <= length; end++) {
    if (end < length && folder[end] != '/')
      continue;
    snprintf(path, sizeof path, "%.*s", (int)end, folder);
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
      return sl_fail(error, SL_SYSTEM, "%s: cannot make the folder: %s", path, strerror(errno));
  }
  return true;
}

bool sl_trace_write(sl_workload *workload, const char *folder, sl_error *error) {
  if (!make_folder(folder, error))
    return false;
  writer self = {.workload = workload, .folder = folder};
  FILE *list = open_partial(&self, LIST, error);
  bool written = list && close_partial(&self, LIST, list, fill_list(&self, list, error), error);
  sl_thread_block_free(&self.block);
  for (uint64_t file = self.kernels + 1; file-- > LIST;) { // the list comes last
    file_path partial = path_of(&self, file, PARTIAL), final = path_of(&self, file, "");
    if (written && rename(partial.text, final.text) != 0)
      written = fail_to_write(&self, file, error);
    if (!written)
      remove(partial.text);
  }
  return written;
}
