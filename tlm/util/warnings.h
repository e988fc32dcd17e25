// Warnings are values: whatever bears on a result is put in a list that travels with the result
// into every output.
#pragma once

#include "tlm/util/error.h"

#include <stddef.h>

typedef enum sl_severity {
  SL_NOTE,     // a choice was made for the user
  SL_WARNING,  // the result may not be what the user takes it for
  SL_LEFT_OUT, // a warning that memory traffic is missing from the result
} sl_severity;

typedef struct sl_warning {
  sl_severity severity;
  char *text;
} sl_warning;

// All zeros is an empty list. It holds each text once, in the order of arrival.
typedef struct sl_warnings {
  sl_warning *items;
  size_t count, capacity;
  bool lost;                                 // a warning found no memory
  void (*on_new)(const sl_warning *warning); // or NULL
} sl_warnings;

void sl_warn(sl_warnings *warnings, sl_severity severity, const char *format, ...) SL_PRINTF(3);
void sl_warnings_add_all(sl_warnings *warnings, const sl_warnings *more);

// Empties the list, which can then be used again.
void sl_warnings_clear(sl_warnings *warnings);

static inline const char *sl_severity_name(sl_severity severity) {
  return severity == SL_NOTE ? "note" : "warning";
}
