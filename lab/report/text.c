#include "lab/report/text.h"

#include "tlm/util/demangle.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sl_arena lab_scratch;

lab_text lab_text_of(const char *format, ...) {
  lab_text made;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(made.text, sizeof made.text, format, arguments);
  va_end(arguments);
  return made;
}

lab_text lab_grouped(uint64_t number) {
  if (number < 1000)
    return lab_text_of("%" PRIu64, number);
  return lab_text_of("%s,%03" PRIu64, lab_grouped(number / 1000).text, number % 1000);
}

lab_text lab_count(uint64_t number, const char *noun) {
  return lab_text_of("%s %s%s", lab_grouped(number).text, noun, number == 1 ? "" : "s");
}

char *lab_replace_controls(char *text, char replacement) {
  for (char *at = text; *at; at++)
    if (iscntrl((unsigned char)*at))
      *at = replacement;
  return text;
}

lab_text lab_shortened(const char *name, size_t width) {
  size_t length = strlen(name), kept = length <= width ? length : width - 3;
  while (kept && ((unsigned char)name[kept] & 0xC0) == 0x80) // not within a UTF-8 character
    kept--;
  lab_text shown = lab_text_of("%.*s%s", (int)kept, name, kept < length ? "..." : "");
  lab_replace_controls(shown.text, '?');
  return shown;
}

lab_text lab_kernel_name(const char *name, size_t width) {
  char *demangled = sl_demangle(name);
  if (demangled)
    name = demangled + (strncmp(demangled, "void ", 5) ? 0 : 5);
  lab_text shown = lab_shortened(name, width);
  free(demangled);
  return shown;
}
