#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memmem
#include "tlm/util/output_file.h"

#include "tlm/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MARK_SPAN_BYTES = 4096, SEAL_BYTES = 80, MAX_LINKS = 40, MAX_DRAFTS = 1000 };

const sl_file_kind sl_html_file = {"<footer>Made by sectorlab ", "<!-- ", " -->"};
const sl_file_kind sl_code_file = {NULL, "// ", ""};
const sl_file_kind sl_config_file = {NULL, "# ", ""};

static bool fail_to_write(const char *name, int cause, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "%s: cannot write it: %s", name, strerror(cause ? cause : EIO));
}

void sl_output_rules_add_input(sl_output_rules *rules, const char *path) {
  struct stat status;
  if (!path || stat(path, &status) != 0)
    return;
  struct sl_file_id *inputs =
      sl_grown(rules->inputs, rules->input_count, &rules->input_capacity, sizeof *inputs);
  rules->lost |= !inputs;
  if (!inputs)
    return;
  inputs[rules->input_count++] = (struct sl_file_id){status.st_dev, status.st_ino};
  rules->inputs = inputs;
}

void sl_output_rules_free(sl_output_rules *rules) {
  free(rules->inputs);
  *rules = (sl_output_rules){0};
}

typedef struct contents {
  char *bytes; // NULL if the file is empty or cannot be read
  size_t size;
} contents;

static contents map_file(const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return (contents){0};
  size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  return bytes == MAP_FAILED ? (contents){0} : (contents){bytes, size};
}

// Returns the seal's length, which depends only on the kind.
static size_t make_seal(char seal[SEAL_BYTES], const sl_file_kind *kind, contents sealed) {
  return (size_t)snprintf(seal, SEAL_BYTES, "%sWritten by sectorlab; checksum %016" PRIx64 "%s\n",
                          kind->comment_open, (uint64_t)XXH3_64bits(sealed.bytes, sealed.size),
                          kind->comment_close);
}

static bool has_seal(contents file, const sl_file_kind *kind) {
  char seal[SEAL_BYTES];
  size_t length = make_seal(seal, kind, (contents){0});
  if (file.size < length)
    return false;
  make_seal(seal, kind, (contents){file.bytes, file.size - length});
  return !memcmp(file.bytes + file.size - length, seal, length);
}

static bool has_mark(contents file, const char *mark) {
  size_t span = file.size < MARK_SPAN_BYTES ? file.size : MARK_SPAN_BYTES;
  return mark && (memmem(file.bytes, span, mark, strlen(mark)) ||
                  memmem(file.bytes + file.size - span, span, mark, strlen(mark)));
}

static bool is_ours_to_replace(const sl_output *output) {
  const sl_file_kind *kind = output->kind;
  contents file = map_file(output->name);
  if (!file.bytes)
    return false;
  bool needs_seal = kind->comment_open && output->is_unnamed;
  bool is_ours =
      (!needs_seal && has_mark(file, kind->mark)) || (kind->comment_open && has_seal(file, kind));
  munmap(file.bytes, file.size);
  return is_ours;
}

bool sl_output_is_allowed(const sl_output *output, const sl_output_rules *rules, sl_error *error) {
  if (!*output->name)
    return sl_fail(error, SL_BAD_INPUT, "the name of a file to write is empty");
  if (rules->lost)
    return sl_fail_memory(error);
  struct stat old;
  if (stat(output->name, &old) != 0)
    return true;
  bool holds_data = S_ISREG(old.st_mode) || S_ISDIR(old.st_mode);
  for (size_t i = 0; holds_data && i < rules->input_count; i++)
    if (rules->inputs[i].device == old.st_dev && rules->inputs[i].inode == old.st_ino)
      return sl_fail_at(error, output->name, 0,
                        "this is an input, so the results need another name");
  return !S_ISREG(old.st_mode) || !old.st_size || rules->force || is_ours_to_replace(output) ||
         sl_fail_at(error, output->name, 0,
                    "this file exists, and may hold your work; move it, choose another name, or "
                    "replace it with --force");
}

static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
static bool follow_links(char path[PATH_MAX]) {
  char target[PATH_MAX];
  for (int links = 0; links < MAX_LINKS; links++) {
    ssize_t length = readlink(path, target, sizeof target);
    if (length < 0)
      return errno == EINVAL || errno == ENOENT;
    int kept = target[0] == '/' ? 0 : folder_length(path);
    errno = ENAMETOOLONG;
    if (kept + length >= PATH_MAX)
      return false;
    snprintf(path + kept, (size_t)(PATH_MAX - kept), "%.*s", (int)length, target);
  }
  errno = ELOOP;
  return false;
}

// The draft lies beside the final file, since a rename cannot leave its file system.
static bool open_draft(sl_output_file *file) {
  for (int number = 0; number < MAX_DRAFTS; number++) {
    snprintf(file->draft, sizeof file->draft, "%.*s.sectorlab-%d-%d", folder_length(file->path),
             file->path, (int)getpid(), number);
    file->stream = fopen(file->draft, "wxe");
    if (file->stream || errno != EEXIST)
      break;
  }
  return file->stream;
}

bool sl_output_open(sl_output_file *file, const sl_output *output, const sl_output_rules *rules,
                    sl_error *error) {
  *file = (sl_output_file){.output = *output};
  const char *name = output->name;
  if (!sl_output_is_allowed(output, rules, error))
    return false;
  struct stat old;
  bool exists = stat(name, &old) == 0;
  if (!exists && errno != ENOENT)
    return fail_to_write(name, errno, error);
  snprintf(file->path, sizeof file->path, "%s", name);
  if (exists && !S_ISREG(old.st_mode))
    return (file->stream = fopen(name, "we")) || fail_to_write(name, errno, error);
  if ((exists && access(name, W_OK) != 0) || !follow_links(file->path) || !open_draft(file))
    return fail_to_write(name, errno, error);
  if (exists)
    (void)fchmod(fileno(file->stream), old.st_mode & 0777); // some file systems have no modes
  return true;
}

static bool flush(FILE *stream) {
  return !fflush(stream) && !ferror(stream);
}

static bool append_seal(sl_output_file *file) {
  contents draft = map_file(file->draft);
  if (!draft.bytes)
    return false;
  char seal[SEAL_BYTES];
  make_seal(seal, file->output.kind, draft);
  munmap(draft.bytes, draft.size);
  fputs(seal, file->stream);
  return flush(file->stream);
}

bool sl_output_commit(sl_output_file *file, sl_error *error) {
  bool is_draft = *file->draft, ok = flush(file->stream);
  if (ok && is_draft)
    ok = (!file->output.kind->comment_open || append_seal(file)) &&
         (!fsync(fileno(file->stream)) || errno == EINVAL);
  int cause = errno;
  if (fclose(file->stream) || (ok && is_draft && rename(file->draft, file->path))) {
    ok = false;
    cause = errno;
  }
  if (!ok && is_draft)
    unlink(file->draft);
  return ok || fail_to_write(file->output.name, cause, error);
}

void sl_output_discard(sl_output_file *file) {
  fclose(file->stream);
  if (*file->draft)
    unlink(file->draft);
}

bool sl_output_check(const sl_output *output, const sl_output_rules *rules, sl_error *error) {
  struct stat old;
  if (!stat(output->name, &old) && S_ISFIFO(old.st_mode))
    return true; // to open and close it would end its reader's input
  sl_output_file file;
  if (!sl_output_open(&file, output, rules, error))
    return false;
  sl_output_discard(&file);
  return true;
}
