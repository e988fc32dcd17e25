#include "tlm/util/warnings.h"

#include "tlm/util/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 12 << 10 }; // a list of a config's ignored options is the longest

void sl_warn(sl_warnings *warnings, sl_severity severity, const char *format, ...) {
  char text[MAX_TEXT_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (size_t i = 0; i < warnings->count; i++)
    if (!strcmp(warnings->items[i].text, text))
      return;
  if (warnings->on_new)
    warnings->on_new(&(sl_warning){severity, text});
  sl_warning *items =
      sl_grown(warnings->items, warnings->count, &warnings->capacity, sizeof *items);
  char *copy = items ? strdup(text) : NULL;
  if (items)
    warnings->items = items;
  if (copy)
    items[warnings->count++] = (sl_warning){severity, copy};
  warnings->lost |= !copy;
}

void sl_warnings_add_all(sl_warnings *warnings, const sl_warnings *more) {
  for (size_t i = 0; i < more->count; i++)
    sl_warn(warnings, more->items[i].severity, "%s", more->items[i].text);
  warnings->lost |= more->lost;
}

void sl_warnings_clear(sl_warnings *warnings) {
  for (size_t i = 0; i < warnings->count; i++)
    free(warnings->items[i].text);
  free(warnings->items);
  *warnings = (sl_warnings){.on_new = warnings->on_new};
}
