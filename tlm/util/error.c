#include "tlm/util/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(sl_error *error, const char *format, va_list arguments) {
  size_t used = strlen(error->message);
  vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
}

void sl_error_append(sl_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append(error, format, arguments);
  va_end(arguments);
}

void sl_error_set(sl_error *error, sl_status status, const char *format, ...) {
  sl_error fresh = {.status = status};
  va_list arguments;
  va_start(arguments, format);
  append(&fresh, format, arguments);
  va_end(arguments);
  *error = fresh;
}

void sl_error_set_at(sl_error *error, const char *file, uint64_t line, const char *format, ...) {
  sl_error fresh = {.status = SL_BAD_INPUT};
  if (line)
    sl_error_append(&fresh, "%s:%" PRIu64 ": ", file, line);
  else
    sl_error_append(&fresh, "%s: ", file);
  va_list arguments;
  va_start(arguments, format);
  append(&fresh, format, arguments);
  va_end(arguments);
  *error = fresh;
}
