#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memmem
#include "tlm/util/output_file.h"

#include "tlm/util/bits.h"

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
const sl_file_kind sl_plain_file = {NULL, NULL, NULL};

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

// Makes the seal for a file's first `size` bytes. Returns its length, which depends only on the
// kind, or 0 if the file cannot be read.
static size_t make_seal(char seal[SEAL_BYTES], const sl_file_kind *kind, int descriptor,
                        size_t size) {
  void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
  if (bytes == MAP_FAILED)
    return 0;
  uint64_t hash = XXH3_64bits(bytes, size);
  if (bytes)
    munmap(bytes, size);
  return (size_t)snprintf(seal, SEAL_BYTES, "%sWritten by sectorlab; checksum %016" PRIx64 "%s\n",
                          kind->comment_open, hash, kind->comment_close);
}

static bool span_has_text(int descriptor, size_t offset, const char *text) {
  char span[MARK_SPAN_BYTES];
  ssize_t size = pread(descriptor, span, sizeof span, (off_t)offset);
  return size > 0 && memmem(span, (size_t)size, text, strlen(text));
}

static bool has_seal(int descriptor, size_t size, const sl_file_kind *kind) {
  char seal[SEAL_BYTES];
  size_t length = make_seal(seal, kind, descriptor, 0);
  return size >= length && make_seal(seal, kind, descriptor, size - length) &&
         span_has_text(descriptor, size - length, seal);
}

static bool has_mark(int descriptor, size_t size, const char *mark) {
  return mark && (span_has_text(descriptor, 0, mark) ||
                  span_has_text(descriptor, size - sl_min(size, MARK_SPAN_BYTES), mark));
}

static bool is_ours_to_replace(const sl_output *output, size_t size) {
  const sl_file_kind *kind = output->kind;
  int descriptor = open(output->name, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  bool needs_seal = kind->comment_open && output->is_unnamed;
  bool is_ours = (!needs_seal && has_mark(descriptor, size, kind->mark)) ||
                 (kind->comment_open && has_seal(descriptor, size, kind));
  close(descriptor);
  return is_ours;
}

// The descriptor of standard output or standard error if it leads to that file, or else 0. To
// replace such a file, which /dev/stdout may name, would lose all that is printed to it.
static int standard_descriptor(const struct stat *file) {
  struct stat status;
  for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (!fstat(descriptor, &status) && status.st_dev == file->st_dev &&
        status.st_ino == file->st_ino)
      return descriptor;
  return 0;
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
  return !S_ISREG(old.st_mode) || !old.st_size || rules->force || standard_descriptor(&old) ||
         is_ours_to_replace(output, (size_t)old.st_size) ||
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

static void note_draft(const sl_output_file *file, bool exists) {
  int cause = errno;
  if (file->rules.on_draft)
    file->rules.on_draft(file->draft, exists);
  errno = cause;
}

// The draft lies beside the final file, since a rename cannot leave its file system.
static bool open_draft(sl_output_file *file) {
  for (int number = 0; number < MAX_DRAFTS; number++) {
    snprintf(file->draft, sizeof file->draft, "%.*s.sectorlab-%d-%d", folder_length(file->path),
             file->path, (int)getpid(), number);
    note_draft(file, true);
    if ((file->stream = fopen(file->draft, "w+xe")))
      return true;
    note_draft(file, false);
    if (errno != EEXIST)
      break;
  }
  return false;
}

static FILE *open_directly(const char *name, const struct stat *status) {
  int standard = standard_descriptor(status);
  if (!standard)
    return fopen(name, "we");
  int copy = fcntl(standard, F_DUPFD_CLOEXEC, 0); // shares the position in the file
  FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");
  if (copy >= 0 && !stream)
    close(copy);
  return stream;
}

bool sl_output_open(sl_output_file *file, const sl_output *output, const sl_output_rules *rules,
                    sl_error *error) {
  *file = (sl_output_file){.output = *output,
                           .rules = {.force = rules->force, .on_draft = rules->on_draft}};
  const char *name = output->name;
  if (!sl_output_is_allowed(output, rules, error))
    return false;
  struct stat old;
  bool exists = stat(name, &old) == 0;
  if (!exists && errno != ENOENT)
    return fail_to_write(name, errno, error);
  snprintf(file->path, sizeof file->path, "%s", name);
  if (exists && (!S_ISREG(old.st_mode) || standard_descriptor(&old)))
    return (file->stream = open_directly(name, &old)) || fail_to_write(name, errno, error);
  if ((exists && access(name, W_OK) != 0) || !follow_links(file->path) || !open_draft(file))
    return fail_to_write(name, errno, error);
  if (exists) { // as far as the file system and the user's groups allow
    (void)!fchown(fileno(file->stream), (uid_t)-1, old.st_gid);
    (void)fchmod(fileno(file->stream), old.st_mode & 0777);
  }
  return true;
}

static bool flush(FILE *stream) {
  return !fflush(stream) && !ferror(stream);
}

// Seals the draft, and waits until it is on the disk.
static bool finish_draft(sl_output_file *file) {
  const sl_file_kind *kind = file->output.kind;
  int descriptor = fileno(file->stream);
  char seal[SEAL_BYTES];
  if (kind->comment_open && (fseeko(file->stream, 0, SEEK_END) ||
                             !make_seal(seal, kind, descriptor, (size_t)ftello(file->stream)) ||
                             fputs(seal, file->stream) < 0))
    return false;
  return flush(file->stream) && (!fsync(descriptor) || errno == EINVAL);
}

bool sl_output_commit(sl_output_file *file, sl_error *error) {
  const char *name = file->output.name;
  bool is_draft = *file->draft;
  if (!flush(file->stream) || (is_draft && !finish_draft(file))) {
    fail_to_write(name, errno, error);
    sl_output_discard(file);
    return false;
  }
  bool ok = !fclose(file->stream) || fail_to_write(name, errno, error);
  file->stream = NULL;
  if (!is_draft)
    return ok;
  ok = ok && sl_output_is_allowed(&file->output, &file->rules, error) &&
       (!rename(file->draft, file->path) || fail_to_write(name, errno, error));
  if (!ok)
    unlink(file->draft);
  note_draft(file, false);
  return ok;
}

void sl_output_discard(sl_output_file *file) {
  if (!file->stream)
    return;
  fclose(file->stream);
  file->stream = NULL;
  if (*file->draft) {
    unlink(file->draft);
    note_draft(file, false);
  }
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

typedef struct sl_staged_file {
  struct sl_staged_file *next;
  const char *hidden_path, *path;
} staged_file;

bool sl_output_stage(sl_output_batch *batch, sl_output_file *file, sl_error *error) {
  if (!*file->draft)
    return sl_output_commit(file, error);
  staged_file *staged = sl_arena_alloc(&batch->arena, 1, sizeof *staged);
  const char *hidden_path = sl_arena_format(&batch->arena, "%s.%zu", file->draft, batch->count++);
  const char *path = sl_arena_format(&batch->arena, "%s", file->path);
  if (!staged || batch->arena.failed) {
    sl_output_discard(file);
    return sl_fail_memory(error);
  }
  *staged = (staged_file){NULL, hidden_path, path};
  *(batch->last ? &batch->last->next : &batch->first) = staged;
  batch->last = staged;
  snprintf(file->path, sizeof file->path, "%s", hidden_path);
  return sl_output_commit(file, error);
}

bool sl_output_batch_end(sl_output_batch *batch, bool keep, sl_error *error) {
  for (const staged_file *file = batch->first; file; file = file->next) {
    keep =
        keep && (!rename(file->hidden_path, file->path) || fail_to_write(file->path, errno, error));
    if (!keep)
      unlink(file->hidden_path);
  }
  sl_arena_free(&batch->arena);
  *batch = (sl_output_batch){0};
  return keep;
}
