// Small text files as people save them, and the words and numbers in them.
#pragma once

#include "tlm/util/error.h"

#include <stddef.h>

enum { SL_TEXT_MAX_BYTES = 256 << 20 };

// A text read line by line. UTF-8 with or without a byte-order mark and UTF-16 with one are read;
// lines end with LF, CRLF or CR, and the last may be open.
typedef struct sl_text {
  const char *name; // for messages; borrowed
  uint64_t line;    // the number of the line last returned, from 1
  char *bytes;      // UTF-8, ending with a NUL
  char *next;       // where the next line starts
} sl_text;

// A file that the build has copied into the program. A list ends with a NULL name.
typedef struct sl_embedded {
  const char *name;      // without folder or suffix
  const char *file_name; // without folder
  const char *bytes;     // followed by a NUL
  size_t size;
} sl_embedded;

bool sl_text_open(sl_text *text, const char *path, sl_error *error);
bool sl_text_from_memory(sl_text *text, const char *name, const char *bytes, size_t size,
                         sl_error *error);
void sl_text_close(sl_text *text);

// The next line without its ending, or NULL after the last. The caller may change it in place.
char *sl_text_line(sl_text *text);

// The entry of that name, or NULL.
const sl_embedded *sl_embedded_find(const sl_embedded *list, const char *name);

// Cuts white space, no-break spaces included, off both ends in place.
char *sl_trim(char *text);

// The quote that closes a quoted value at `text`: the first of its kind that only blanks or a
// comment follow. NULL if the value does not start with ' or ", or is not closed so.
const char *sl_closing_quote(const char *text);

// Fails with a bare cause unless `number`, a stored file's format, is 1. Check it before the rest
// of the file, which a later format may spell in other ways.
bool sl_check_format(const char *number, sl_error *error);

// The whole of `text` as a decimal or 0x number; false if it is anything else or too large.
bool sl_parse_u64(const char *text, uint64_t *value);

// The whole of `text` as digits with an optional decimal point, whatever the locale.
bool sl_parse_decimal(const char *text, double *value);

// Writes a number in base 10 or 16, then a NUL, and returns where that is: stpcpy for numbers.
static inline char *sl_put_digits(char *at, uint64_t value, unsigned base) {
  char *end = at + 1;
  for (uint64_t rest = value / base; rest; rest /= base)
    end++;
  *end = '\0';
  for (char *digit = end; digit > at; value /= base)
    *--digit = "0123456789abcdef"[value % base];
  return end;
}

// Finds the candidate that a mistyped word most likely meant.
typedef struct sl_suggestion {
  const char *word;
  const char *best; // NULL while no candidate has been near enough
  size_t distance;
} sl_suggestion;

void sl_suggestion_offer(sl_suggestion *suggestion, const char *candidate);
