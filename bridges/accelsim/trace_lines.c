#include "bridges/accelsim/trace_lines.h"

#include <stdlib.h>

// A read is small enough to be still in the processor's cache when it is parsed.
enum {
  READ_BYTES = SL_UNLESS_FUZZING(128 << 10, 500),
  BUFFER_BYTES = SL_LINES_MAX_BYTES + READ_BYTES + 2 * SL_LINES_PADDING
};

const uint8_t sl_hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

bool sl_lines_open(sl_trace_lines *lines, const char *path, sl_error *error) {
  if (!lines->memory)
    lines->memory = malloc(BUFFER_BYTES);
  if (!lines->memory)
    return sl_fail_memory(error);
  memset(lines->memory, 0, SL_LINES_PADDING);
  lines->buffer = lines->memory + SL_LINES_PADDING;
  sl_lines_restart(lines);
  sl_trace_input_close(lines->input);
  lines->path = path;
  lines->is_chunked = false;
  lines->number = 0;
  lines->input = sl_trace_input_open(path, lines->owner, error);
  if (!lines->input)
    return sl_lines_blame(lines, error);
  lines->number = 1;
  return true;
}

void sl_lines_free(sl_trace_lines *lines) {
  sl_trace_input_close(lines->input);
  free(lines->memory);
  *lines = (sl_trace_lines){0};
}

void sl_lines_restart(sl_trace_lines *lines) {
  lines->at = lines->end = lines->buffer;
  lines->filled = 0;
  lines->unfinished = false;
}

// Replaces a window that has been read with the next, which is empty at the end of the file.
static bool move_window(sl_trace_lines *lines, sl_error *error) {
  char *buffer = lines->buffer;
  lines->filled -= (size_t)(lines->end - buffer);
  memmove(buffer, lines->end, lines->filled);
  lines->at = lines->end = buffer;
  while (lines->end == buffer) {
    size_t searched = lines->filled, count;
    if (searched > SL_LINES_MAX_BYTES)
      return sl_lines_fail(lines, error, "the line is longer than the limit of %d MiB",
                           SL_LINES_MAX_BYTES >> 20);
    if (!sl_trace_input_read(lines->input, buffer + searched, READ_BYTES, &count, error))
      return sl_lines_blame(lines, error);
    if (count == 0 && searched == 0)
      break;
    if (count == 0) {
      buffer[searched] = '\n';
      count = 1;
      lines->unfinished = true;
    }
    size_t whole = lines->filled += count;
    while (whole > searched && buffer[whole - 1] != '\n')
      whole--;
    if (whole > searched)
      lines->end = buffer + whole;
  }
  memset(buffer + lines->filled, 0, SL_LINES_PADDING);
  return true;
}

bool sl_lines_seek_slowly(sl_trace_lines *lines, sl_error *error) {
  for (unsigned blank = 0; blank <= SL_LINES_MAX_BLANK; blank++) {
    if (lines->at == lines->end && !move_window(lines, error))
      return false;
    if (lines->at == lines->end || !sl_scan_end(&lines->at))
      return true;
    lines->at++;
    lines->number++;
  }
  return sl_lines_fail(lines, error, "more blank lines in a row than the limit of %d",
                       SL_LINES_MAX_BLANK);
}

void sl_lines_locate(const sl_trace_lines *lines, sl_error *error) {
  if (error->status == SL_BAD_INPUT)
    sl_error_set_at(error, lines->path, lines->number, "%s", error->message);
}

void sl_lines_set_expected(const sl_trace_lines *lines, const char *at, const char *what,
                           sl_error *error) {
  enum { QUOTED_BYTES = 32 };
  sl_error_set_at(error, lines->path, lines->number, "expected %s, found ", what);
  if (sl_scan_end(&at)) {
    sl_error_append(error, "the end of the line");
  } else {
    const char *end = memchr(at, '\n', (size_t)(lines->end - at));
    while (sl_is_gap(end[-1]))
      end--;
    sl_error_append(error, "'");
    for (const char *c = at; c < end && c - at < QUOTED_BYTES; c++)
      sl_error_append(error, *c >= ' ' && *c <= '~' ? "%c" : "\\x%02x", (uint8_t)*c);
    sl_error_append(error, end - at > QUOTED_BYTES ? "...'" : "'");
  }
  if (lines->unfinished && !lines->is_chunked)
    sl_error_append(error, "; the file is cut short in this line");
}

bool sl_scan_triple(const char **at, uint32_t values[3]) {
  const char *next = *at;
  for (unsigned axis = 0; axis < 3; axis++) {
    uint64_t value;
    if (axis > 0 && !sl_scan_text(&next, ","))
      return false;
    next = sl_read_digits(sl_skip_gaps(next), &value);
    if (!next || value > UINT32_MAX)
      return false;
    values[axis] = (uint32_t)value;
  }
  *at = next;
  return true;
}
