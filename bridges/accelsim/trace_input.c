#include "bridges/accelsim/trace_input.h"

#include "tlm/util/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef SL_WITHOUT_COMPRESSION
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>
#endif

enum { PACKED_BYTES = 32 << 10, LONGEST_MAGIC = 6, FREE_EXPANSION_BYTES = 64 << 20 };

typedef enum outcome { INSIDE_STREAM, AT_STREAM_END, DAMAGED, WINDOW_TOO_LARGE, NO_MEMORY } outcome;

typedef struct codec {
  const char *name;
  const char *magic;
  size_t magic_size;
  bool (*start)(sl_trace_input *input); // NULL if the build has left it out
  // Takes from the packed bytes, and writes `*count` bytes.
  outcome (*step)(sl_trace_input *input, char *bytes, size_t capacity, size_t *count);
} codec;

struct sl_trace_input {
  const sl_workload *owner;
  int file;
  bool may_wait; // for a writer, as a pipe does
  bool selected; // a range is read by position; a whole file in order, so it may be a pipe
  uint64_t offset, bytes_left;
  uint64_t size_at_first; // of a regular file
  bool started;
  const codec *codec; // NULL for plain text
  outcome outcome;    // of the last step that made progress
  uint64_t bytes_in, bytes_out;
#ifndef SL_WITHOUT_COMPRESSION
  lzma_stream xz;
  z_stream gzip;
  ZSTD_DCtx *zstd;
#endif
  size_t packed_begin, packed_end;
  uint8_t packed[PACKED_BYTES];
};

#ifndef SL_WITHOUT_COMPRESSION
static bool start_xz(sl_trace_input *input) {
  uint64_t memory_bytes = (UINT64_C(1) << SL_INPUT_MAX_WINDOW_BITS) + (1 << 20);
  return lzma_stream_decoder(&input->xz, memory_bytes, LZMA_CONCATENATED) == LZMA_OK;
}

static outcome step_xz(sl_trace_input *input, char *bytes, size_t capacity, size_t *count) {
  lzma_stream *xz = &input->xz;
  xz->next_in = input->packed + input->packed_begin;
  xz->avail_in = input->packed_end - input->packed_begin;
  xz->next_out = (uint8_t *)bytes;
  xz->avail_out = capacity;
  lzma_ret result = lzma_code(xz, xz->avail_in ? LZMA_RUN : LZMA_FINISH);
  input->packed_begin = input->packed_end - xz->avail_in;
  *count = capacity - xz->avail_out;
  switch (result) {
  case LZMA_OK:
  case LZMA_BUF_ERROR:
    return INSIDE_STREAM;
  case LZMA_STREAM_END:
    return AT_STREAM_END;
  case LZMA_MEMLIMIT_ERROR:
    return WINDOW_TOO_LARGE;
  default:
    return result == LZMA_MEM_ERROR ? NO_MEMORY : DAMAGED;
  }
}

static bool start_gzip(sl_trace_input *input) {
  enum { GZIP_WRAPPER = 16 };
  inflateEnd(&input->gzip);
  return inflateInit2(&input->gzip, MAX_WBITS + GZIP_WRAPPER) == Z_OK;
}

static outcome step_gzip(sl_trace_input *input, char *bytes, size_t capacity, size_t *count) {
  z_stream *gzip = &input->gzip;
  if (input->outcome == AT_STREAM_END) // another member follows
    inflateReset(gzip);
  gzip->next_in = input->packed + input->packed_begin;
  gzip->avail_in = (uInt)(input->packed_end - input->packed_begin);
  gzip->next_out = (Bytef *)bytes;
  gzip->avail_out = (uInt)capacity;
  int result = inflate(gzip, Z_NO_FLUSH);
  input->packed_begin = input->packed_end - gzip->avail_in;
  *count = capacity - gzip->avail_out;
  if (result == Z_OK || result == Z_BUF_ERROR)
    return INSIDE_STREAM;
  if (result == Z_STREAM_END)
    return AT_STREAM_END;
  return result == Z_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static bool start_zstd(sl_trace_input *input) {
  if (!input->zstd)
    input->zstd = ZSTD_createDCtx();
  if (!input->zstd)
    return false;
  ZSTD_DCtx_reset(input->zstd, ZSTD_reset_session_only);
  ZSTD_DCtx_setParameter(input->zstd, ZSTD_d_windowLogMax, SL_INPUT_MAX_WINDOW_BITS);
  return true;
}

static outcome step_zstd(sl_trace_input *input, char *bytes, size_t capacity, size_t *count) {
  ZSTD_inBuffer from = {input->packed, input->packed_end, input->packed_begin};
  ZSTD_outBuffer to = {.size = capacity};
  to.dst = bytes;
  size_t result = ZSTD_decompressStream(input->zstd, &to, &from);
  input->packed_begin = from.pos;
  *count = to.pos;
  if (!ZSTD_isError(result))
    return result ? INSIDE_STREAM : AT_STREAM_END;
  if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
    return WINDOW_TOO_LARGE;
  return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? NO_MEMORY : DAMAGED;
}

bool sl_trace_input_set_dictionary(sl_trace_input *input, const void *bytes, size_t size,
                                   sl_error *error) {
  if (!start_zstd(input))
    return sl_fail_memory(error);
  if (ZSTD_isError(ZSTD_DCtx_loadDictionary(input->zstd, bytes, size)))
    return sl_fail(error, SL_BAD_INPUT, "the zstd dictionary is damaged");
  return true;
}

static void end_codecs(sl_trace_input *input) {
  lzma_end(&input->xz);
  inflateEnd(&input->gzip);
  ZSTD_freeDCtx(input->zstd);
}

#define STEPS(name) start_##name, step_##name
#else
bool sl_trace_input_set_dictionary(sl_trace_input *input, const void *bytes, size_t size,
                                   sl_error *error) {
  (void)input, (void)bytes, (void)size, (void)error;
  return true; // the first frame is refused
}

static void end_codecs(sl_trace_input *input) {
  (void)input;
}

#define STEPS(name) NULL, NULL
#endif

static const codec codecs[] = {
    {"xz", "\3757zXZ", 6, STEPS(xz)},
    {"gzip", "\x1F\x8B", 2, STEPS(gzip)},
    {"zstd", "\x28\xB5\x2F\xFD", 4, STEPS(zstd)},
    {"zstd", "\x50\x2A\x4D\x18", 4, STEPS(zstd)}, // a skippable frame, as pzstd writes
};

static bool wait_for_bytes(const sl_trace_input *input, sl_error *error) {
  enum { LOOK_MS = 50 };
  struct pollfd wanted = {.fd = input->file, .events = POLLIN};
  do
    if (sl_workload_is_abandoned(input->owner))
      return sl_fail(error, SL_INTERRUPTED, "interrupted");
  while (input->may_wait && poll(&wanted, 1, LOOK_MS) <= 0);
  return true;
}

static bool read_file(sl_trace_input *input, void *bytes, size_t capacity, size_t *count,
                      sl_error *error) {
  size_t wanted = sl_min(capacity, input->bytes_left);
  ssize_t got = wanted ? -1 : 0;
  while (got < 0) {
    if (!wait_for_bytes(input, error))
      return false;
    got = input->selected ? pread(input->file, bytes, wanted, (off_t)input->offset)
                          : read(input->file, bytes, wanted);
    if (got < 0 && errno != EINTR && errno != EAGAIN)
      return sl_fail(error, SL_BAD_INPUT, "cannot read it: %s", strerror(errno));
  }
  struct stat status;
  if (wanted && !got && fstat(input->file, &status) == 0 &&
      (uint64_t)status.st_size < input->size_at_first)
    return sl_fail(error, SL_BAD_INPUT, "the file became shorter while it was read");
  *count = (size_t)got;
  input->offset += *count;
  input->bytes_in += *count;
  input->bytes_left = *count ? input->bytes_left - *count : 0;
  return true;
}

// Reads until `least` packed bytes are waiting or the file ends.
static bool fill_packed(sl_trace_input *input, size_t least, sl_error *error) {
  if (input->packed_begin == input->packed_end)
    input->packed_begin = input->packed_end = 0;
  while (input->packed_end - input->packed_begin < least && input->bytes_left) {
    size_t count;
    if (!read_file(input, input->packed + input->packed_end, PACKED_BYTES - input->packed_end,
                   &count, error))
      return false;
    input->packed_end += count;
  }
  return true;
}

static bool start(sl_trace_input *input, sl_error *error) {
  if (!fill_packed(input, LONGEST_MAGIC, error))
    return false;
  input->codec = NULL;
  input->outcome = INSIDE_STREAM;
  for (const codec *c = codecs; c < codecs + SL_COUNT(codecs); c++)
    if (input->packed_end >= c->magic_size && memcmp(input->packed, c->magic, c->magic_size) == 0)
      input->codec = c;
  if (input->codec && !input->codec->start)
    return sl_fail(error, SL_BAD_INPUT,
                   "this build has left out compressed traces, and this is %s; decompress it, or "
                   "build with liblzma, libzstd and zlib",
                   input->codec->name);
  input->started = !input->codec || input->codec->start(input);
  return input->started || sl_fail_memory(error);
}

static bool check_outcome(const sl_trace_input *input, sl_error *error) {
  const char *name = input->codec->name;
  if (input->outcome == NO_MEMORY)
    return sl_fail_memory(error);
  if (input->outcome == DAMAGED)
    return sl_fail(error, SL_BAD_INPUT, "the %s stream is damaged", name);
  if (input->outcome == WINDOW_TOO_LARGE)
    return sl_fail(error, SL_BAD_INPUT,
                   "the %s stream needs a window beyond the limit of %d MiB; decompress it first",
                   name, 1 << (SL_INPUT_MAX_WINDOW_BITS - 20));
  if (input->bytes_out > FREE_EXPANSION_BYTES + input->bytes_in * SL_INPUT_MAX_EXPANSION)
    return sl_fail(error, SL_BAD_INPUT,
                   "the %s stream expands beyond the limit of %d times; decompress it first", name,
                   SL_INPUT_MAX_EXPANSION);
  return true;
}

static bool decompress(sl_trace_input *input, char *bytes, size_t capacity, size_t *count,
                       sl_error *error) {
  for (*count = 0; *count == 0;) {
    if (!check_outcome(input, error) || !fill_packed(input, 1, error))
      return false;
    bool drained = input->packed_begin == input->packed_end;
    if (drained && input->outcome == AT_STREAM_END)
      return true;
    input->outcome = input->codec->step(input, bytes, capacity, count);
    if (drained && *count == 0 && input->outcome == INSIDE_STREAM)
      return sl_fail(error, SL_BAD_INPUT, "the %s stream is cut short", input->codec->name);
  }
  input->bytes_out += *count;
  return true;
}

bool sl_trace_input_read(sl_trace_input *input, char *bytes, size_t capacity, size_t *count,
                         sl_error *error) {
  if (!input->started && !start(input, error))
    return false;
  if (input->codec)
    return decompress(input, bytes, capacity, count, error);
  *count = sl_min(capacity, input->packed_end - input->packed_begin);
  if (*count == 0)
    return read_file(input, bytes, capacity, count, error);
  memcpy(bytes, input->packed + input->packed_begin, *count);
  input->packed_begin += *count;
  return true;
}

bool sl_trace_input_ran_out(const sl_trace_input *input) {
  return !input->bytes_left && input->outcome <= AT_STREAM_END;
}

void sl_trace_input_select(sl_trace_input *input, uint64_t offset, uint64_t size) {
  input->selected = true;
  input->offset = offset;
  input->bytes_left = size;
  input->started = false;
  input->packed_begin = input->packed_end = 0;
}

sl_trace_input *sl_trace_input_open(const char *path, const sl_workload *owner, sl_error *error) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) {
    sl_error_set(error, SL_BAD_INPUT, "cannot open it: %s", strerror(errno));
    return NULL;
  }
  sl_trace_input *input = calloc(1, sizeof *input);
  if (!input) {
    close(file);
    (void)sl_fail_memory(error);
    return NULL;
  }
  struct stat status = {0};
  input->owner = owner;
  input->file = file;
  input->may_wait = fstat(file, &status) == 0 && !S_ISREG(status.st_mode);
  input->size_at_first = input->may_wait ? 0 : (uint64_t)status.st_size;
  input->bytes_left = UINT64_MAX;
  return input;
}

void sl_trace_input_close(sl_trace_input *input) {
  if (!input)
    return;
  end_codecs(input);
  close(input->file);
  free(input);
}
