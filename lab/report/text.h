// Numbers and names as people read them, and the memory for a report's texts.
#pragma once

#include "tlm/util/arena.h"

// A short text, returned by value.
typedef struct lab_text {
  char text[128];
} lab_text;

// Like snprintf: what does not fit is cut.
lab_text lab_text_of(const char *format, ...) SL_PRINTF(1);

// 1234567 as "1,234,567".
lab_text lab_grouped(uint64_t number);

// "1 cycle" or "1,234 cycles", for a noun whose plural adds an s.
lab_text lab_count(uint64_t number, const char *noun);

// A name for a terminal: without control characters, and cut to `width` (below 128) with "...".
lab_text lab_shortened(const char *name, size_t width);

// The same for a kernel's name, which is demangled first, and loses its return type.
lab_text lab_kernel_name(const char *name, size_t width);

// Holds a report's longer texts; a loop over many items may free it after each. Its `failed` is set
// by any lack of memory in a report. No JSON or page is then written, and the command fails.
extern sl_arena lab_scratch;

#define lab_printed(...) sl_arena_format(&lab_scratch, __VA_ARGS__)

// Adds an item to a list that starts as "". The result is in lab_scratch.
static inline const char *lab_joined(const char *list, const char *separator, const char *item) {
  return lab_printed("%s%s%s", list, *list ? separator : "", item);
}

// Puts `replacement` in place of each control character.
char *lab_replace_controls(char *text, char replacement);
