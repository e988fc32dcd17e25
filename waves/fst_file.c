#include "waves/fst_file.h"

#include "waves/hierarchy.h"
#include "waves/waves.h"

#include <errno.h>
#include <fcntl.h>
#include <fstapi.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
  MAX_SECTION_BYTES = 16 << 20,
  MIN_SECTION_BYTES = 16 << 10,
  CHANGE_OVERHEAD_BYTES = 10, // the maximum for a change or a time, without the value
  SIGNAL_OVERHEAD_BYTES = 64, // and for a signal, without its path and initial value
  BLOCK_HEADER_BYTES = 9,     // a tag, then a big-endian length that counts itself
};

extern void (*sl_fst_no_memory_handler)(void); // in libfst_memory.h

void sl_waves_on_no_memory(void (*handler)(void)) {
  sl_fst_no_memory_handler = handler;
}

static uint64_t free_bytes(const char *path) {
  struct statvfs disk;
  if (statvfs(path, &disk) != 0 || !disk.f_blocks) // some file systems do not say
    return UINT64_MAX;
  return (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
}

static uint64_t bytes_within_size_limit(const char *path) {
  struct rlimit limit;
  struct stat status;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return UINT64_MAX;
  return limit.rlim_cur -
         sl_min(limit.rlim_cur, stat(path, &status) ? 0 : (uint64_t)status.st_size);
}

// Starts a section that is sure to fit, or sets the error.
static bool plan_section(sl_fst_file *file) {
  const struct {
    uint64_t bytes;
    const char *cause;
  } rooms[] = {
      {free_bytes(file->path), "the disk is full"},
      {free_bytes(P_tmpdir), "the disk of " P_tmpdir ", which libfst uses, is full"},
      {bytes_within_size_limit(file->path), "the limit on file size (ulimit -f) is reached"}};
  file->section_bytes = 0;
  file->section_limit_bytes = MAX_SECTION_BYTES;
  for (size_t i = 0; i < SL_COUNT(rooms); i++) {
    // Half, as the file and libfst's temporary files may share a disk.
    uint64_t room = rooms[i].bytes / 2;
    if (room < file->closing_bytes + MIN_SECTION_BYTES)
      return sl_fail(&file->error, SL_SYSTEM, "%s: %s", file->name, rooms[i].cause);
    file->section_limit_bytes = sl_min(file->section_limit_bytes, room - file->closing_bytes);
  }
  return true;
}

// Sets the error if a write or zlib has failed since `errno` was cleared.
static bool check_errno(sl_fst_file *file) {
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO || errno == ENOMEM)
    return sl_fail(&file->error, SL_SYSTEM, "%s: cannot write: %s", file->name, strerror(errno));
  return true;
}

static bool report(const sl_fst_file *file, sl_error *error) {
  if (file->error.status != SL_OK)
    *error = file->error;
  return file->error.status == SL_OK;
}

// libfst keeps the hierarchy in DRAFT.hier until the end. Once that file is open it needs no name,
// and without one it cannot be left behind.
static void *create_writer(const sl_output_file *output) {
  char hierarchy[sizeof output->draft + sizeof ".hier"];
  snprintf(hierarchy, sizeof hierarchy, "%s.hier", output->draft);
  if (output->rules.on_draft)
    output->rules.on_draft(hierarchy, true);
  void *writer = fstWriterCreate(output->draft, 1);
  int cause = errno;
  unlink(hierarchy);
  if (output->rules.on_draft)
    output->rules.on_draft(hierarchy, false);
  errno = cause;
  return writer;
}

// libfst has put a new file in the draft's place. Gives it the draft's group, mode and descriptor.
static bool adopt_draft(const sl_output_file *output) {
  int old = fileno(output->stream), descriptor = open(output->draft, O_WRONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  struct stat status;
  if (!fstat(old, &status)) {
    (void)!fchown(descriptor, (uid_t)-1, status.st_gid);
    (void)fchmod(descriptor, status.st_mode & 0777);
  }
  bool adopted = dup2(descriptor, old) >= 0 && !fcntl(old, F_SETFD, FD_CLOEXEC);
  close(descriptor);
  return adopted;
}

bool sl_fst_open(sl_fst_file *file, const sl_output_file *output, sl_error *error) {
  file->name = output->output.name;
  file->path = output->draft;
  if (!plan_section(file))
    return report(file, error);
  file->writer = create_writer(output);
  if (!file->writer || !adopt_draft(output))
    return sl_fail(error, SL_SYSTEM, "%s: cannot make temporary files beside it and in %s: %s",
                   file->name, P_tmpdir, strerror(errno));
  fstWriterSetTimescale(file->writer, -12);
  fstWriterSetPackType(file->writer, FST_WR_PT_FASTLZ); // quicker than zlib; LZ4 maps one more file
  fstWriterSetVersion(file->writer, "sectorlab"); // with the timescale, the mark of our waveforms
  fstWriterSetDate(file->writer, "");             // equal runs give equal files
  return true;
}

bool sl_fst_declare(sl_fst_file *file, sl_signal *signals, sl_arena *arena, sl_error *error) {
  uint64_t widest_bytes = 0;
  for (const sl_signal *signal = signals; signal; signal = signal->next) {
    widest_bytes = sl_max(widest_bytes, signal->bytes);
    file->closing_bytes += SIGNAL_OVERHEAD_BYTES + strlen(signal->path) + signal->bits;
  }
  file->digits = sl_arena_alloc(arena, widest_bytes, 8);
  if (plan_section(file) && (arena->failed || !sl_write_hierarchy(file->writer, signals, arena)))
    (void)sl_fail_memory(&file->error);
  return report(file, error);
}

void sl_fst_advance(sl_fst_file *file, uint64_t time_ps) {
  if (file->error.status != SL_OK || (file->has_time && time_ps == file->time_ps))
    return;
  file->has_time = true;
  file->time_ps = time_ps;
  file->section_bytes += CHANGE_OVERHEAD_BYTES;
  fstWriterEmitTimeChange(file->writer, time_ps);
}

static bool end_section(sl_fst_file *file) {
  // libfst flushes only at a time change, and only a section that has had three.
  errno = 0;
  for (int i = 0; i < 2; i++)
    fstWriterEmitTimeChange(file->writer, file->time_ps);
  fstWriterFlushContext(file->writer);
  fstWriterEmitTimeChange(file->writer, file->time_ps);
  return check_errno(file) && plan_section(file);
}

static bool make_room(sl_fst_file *file, size_t bytes) {
  if (file->error.status != SL_OK ||
      (file->section_bytes >= file->section_limit_bytes && !end_section(file)))
    return false;
  file->section_bytes += bytes + CHANGE_OVERHEAD_BYTES;
  return true;
}

void sl_fst_write_bits(sl_fst_file *file, const sl_signal *signal, const uint64_t *words) {
  if (!make_room(file, signal->bits))
    return;
  char *digits = file->digits;
  for (size_t i = signal->bytes; i-- > 0; digits += 8) {
    // Makes 8 ASCII digits at once. The product repeats the byte every 9 bits, which puts one of
    // its bits at the top of each byte, most significant first. Each is moved down and added to
    // '0'.
    uint64_t spread = ((const uint8_t *)words)[i] * UINT64_C(0x8040201008040201);
    uint64_t eight = (spread >> 7 & UINT64_C(0x0101010101010101)) | UINT64_C(0x3030303030303030);
    memcpy(digits, &eight, sizeof eight);
  }
  fstWriterEmitValueChange(file->writer, signal->handle, digits - signal->bits);
}

void sl_fst_write_undriven(sl_fst_file *file, const sl_signal *signal) {
  if (make_room(file, signal->bits))
    fstWriterEmitValueChange(file->writer, signal->handle, memset(file->digits, 'z', signal->bits));
}

void sl_fst_write_text(sl_fst_file *file, const sl_signal *signal, const char *text) {
  size_t length = strlen(text);
  if (make_room(file, length))
    fstWriterEmitVariableLengthValueChange(file->writer, signal->handle, text, (uint32_t)length);
}

// Whether the file is a chain of finished blocks up to the hierarchy, which is written last.
static bool is_whole(const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  uint64_t size = (uint64_t)lseek(descriptor, 0, SEEK_END), offset = 0;
  uint8_t header[BLOCK_HEADER_BYTES] = {0};
  while (offset < size && header[0] != FST_BL_SKIP &&
         pread(descriptor, header, sizeof header, (off_t)offset) == sizeof header) {
    uint64_t length = 0;
    for (size_t i = 1; i < sizeof header; i++)
      length = length << 8 | header[i];
    offset += 1 + sl_min(length, size);
  }
  close(descriptor);
  return offset == size && header[0] == FST_BL_HIER;
}

bool sl_fst_close(sl_fst_file *file, sl_error *error) {
  bool stopped_early = file->error.status != SL_OK && file->has_time;
  bool lost_place = fstWriterGetFseekFailed(file->writer);
  errno = 0;
  fstWriterClose(file->writer);
  file->writer = NULL;
  if (!check_errno(file) || lost_place || !is_whole(file->path)) {
    if (file->error.status == SL_OK)
      sl_error_set(&file->error, SL_SYSTEM, "%s: cannot write", file->name);
    sl_error_append(&file->error, "; the waveform is damaged");
    file->is_damaged = true;
  } else if (stopped_early) {
    sl_error_append(&file->error,
                    "; the waveform stops at %" PRIu64 " ps. Record fewer cycles or scopes",
                    file->time_ps);
  }
  return report(file, error);
}
