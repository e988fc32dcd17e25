// A window of whole lines that moves over a file of any size, and scanners for their fields.
//
// Every line in the window ends with LF, so a scanner needs no other bound. Spaces, tabs and CR
// separate fields.
#pragma once

#include "bridges/accelsim/fuzzing.h"
#include "bridges/accelsim/trace_input.h"

#include <string.h>

enum {
  SL_LINES_MAX_BYTES = SL_UNLESS_FUZZING(8 << 20, 1 << 14), // of one line, as TMA needs
  SL_LINES_MAX_BLANK = 1 << 20,                             // blank lines in a row
  SL_LINES_PADDING = 128, // bytes that may be read on either side of the window
};

typedef struct sl_trace_lines {
  const char *at;  // the start of the current line
  const char *end; // of the window
  uint64_t number; // of the current line, from 1
  bool unfinished; // the window is the file's last line, whose LF was missing
  bool is_chunked; // the text comes in chunks, whose last lines need no LF
  const char *path;
  const sl_workload *owner; // set before the first file is opened
  sl_trace_input *input;
  char *memory, *buffer; // with and without the padding
  size_t filled;
} sl_trace_lines;

// `lines` is zeroed but for its owner, or has been used before. `path` is borrowed.
bool sl_lines_open(sl_trace_lines *lines, const char *path, sl_error *error);
void sl_lines_free(sl_trace_lines *lines);

// Empties the window, after sl_trace_input_select. The line number goes on.
void sl_lines_restart(sl_trace_lines *lines);

bool sl_lines_seek_slowly(sl_trace_lines *lines, sl_error *error);

// Moves to the first field of the next line that has one, or to the end of the file.
static inline bool sl_lines_seek(sl_trace_lines *lines, sl_error *error) {
  const char *at = lines->at;
  if (at < lines->end && at[0] > ' ')
    return true;
  if (at + 1 >= lines->end || at[0] != '\n' || at[1] <= ' ')
    return sl_lines_seek_slowly(lines, error);
  lines->at++; // past one empty line, as after each warp
  lines->number++;
  return true;
}

// After sl_lines_seek.
static inline bool sl_lines_ended(const sl_trace_lines *lines) {
  return lines->at == lines->end;
}

// After a failure: whether its cause may be that the file ends too soon.
static inline bool sl_lines_ran_out(const sl_trace_lines *lines) {
  return lines->input && !lines->is_chunked && sl_trace_input_ran_out(lines->input) &&
         (lines->unfinished || sl_lines_ended(lines));
}

// Whether the window has these `length` bytes at `at`.
static inline bool sl_lines_match(const sl_trace_lines *lines, const char *at, const char *text,
                                  size_t length) {
  return length <= (size_t)(lines->end - at) && memcmp(at, text, length) == 0;
}

// Leaves the current line, which has been read up to `from`.
static inline void sl_lines_advance(sl_trace_lines *lines, const char *from) {
  from += *from == ' ';
  if (*from != '\n')
    from = (const char *)memchr(from, '\n', (size_t)(lines->end - from));
  lines->at = from + 1;
  lines->number++;
}

#define sl_lines_fail(lines, error, ...)                                                           \
  sl_fail_at(error, (lines)->path, (lines)->number, __VA_ARGS__)

// Puts the file and line before a bare cause of SL_BAD_INPUT.
void sl_lines_locate(const sl_trace_lines *lines, sl_error *error);

// Sets the error "expected WHAT, found ...", with the text at `at` in the current line.
void sl_lines_set_expected(const sl_trace_lines *lines, const char *at, const char *what,
                           sl_error *error);

#define sl_lines_blame(...) (sl_lines_locate(__VA_ARGS__), sl_failed())
#define sl_lines_expected(...) (sl_lines_set_expected(__VA_ARGS__), sl_failed())

static inline bool sl_is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool sl_is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}

static inline int sl_small_letter(char c) {
  return sl_is_capital(c) ? c - 'A' + 'a' : c;
}

static inline bool sl_is_gap(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

static inline bool sl_ends_field(char c) {
  return sl_is_gap(c) || c == '\n';
}

static inline const char *sl_skip_gaps(const char *at) {
  at += *at == ' ';
  while (*at <= ' ' && sl_is_gap(*at))
    at++;
  return at;
}

// Each scanner skips gaps, and then moves `*at` past what it reads only if it succeeds.

// In either letter case. A space in `text` stands for any gaps.
static inline bool sl_scan_text(const char **at, const char *text) {
  const char *next = sl_skip_gaps(*at);
  for (; *text; text++) {
    if (*text == ' ' ? !sl_is_gap(*next) : sl_small_letter(*next) != sl_small_letter(*text))
      return false;
    next = *text == ' ' ? sl_skip_gaps(next) : next + 1;
  }
  *at = next;
  return true;
}

static inline bool sl_scan_end(const char **at) {
  *at = sl_skip_gaps(*at);
  return **at == '\n';
}

// Up to 19 digits at `at`, whatever follows them. Returns their end, or NULL.
static inline const char *sl_read_digits(const char *at, uint64_t *value) {
  const char *next = at;
  uint64_t sum = 0;
  for (; sl_is_digit(*next); next++)
    sum = sum * 10 + (uint64_t)(*next - '0');
  *value = sum;
  return next > at && next - at <= 19 ? next : NULL;
}

static inline bool sl_finish_field(const char **at, const char *end) {
  if (!end || !sl_ends_field(*end))
    return false;
  *at = end;
  return true;
}

static inline bool sl_scan_decimal(const char **at, uint64_t largest, uint64_t *value) {
  const char *end = sl_read_digits(sl_skip_gaps(*at), value);
  return *value <= largest && sl_finish_field(at, end);
}

// Gives a negative number in two's complement.
static inline bool sl_scan_signed(const char **at, uint64_t *value) {
  const char *start = sl_skip_gaps(*at);
  uint64_t negative = *start == '-';
  const char *end = sl_read_digits(start + negative, value);
  *value = (*value ^ -negative) + negative;
  return sl_finish_field(at, end);
}

// One more than the value of a hexadecimal digit, and 0 for any other character.
extern const uint8_t sl_hex_digits[256];

// With or without 0x.
static inline bool sl_scan_hex(const char **at, uint64_t largest, uint64_t *value) {
  const char *start = sl_skip_gaps(*at);
  if (start[0] == '0' && (start[1] == 'x' || start[1] == 'X'))
    start += 2;
  const char *end = start;
  uint64_t sum = 0;
  for (unsigned digit; (digit = sl_hex_digits[(uint8_t)*end]) != 0; end++)
    sum = sum * 16 + digit - 1;
  *value = sum;
  while (end - start > 16 && *start == '0')
    start++;
  return end > start && end - start <= 16 && sum <= largest && sl_finish_field(at, end);
}

// Three numbers of 32 bits with commas between them.
bool sl_scan_triple(const char **at, uint32_t values[3]);
