// Errors are values: a function that can fail returns false (or NULL) and fills in an sl_error.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum sl_status {
  SL_OK,
  SL_CHECK_FAILED, // a mismatch, a broken contract, a deadlock or lost data
  SL_BAD_INPUT,    // a mistake in a file or an option
  SL_SYSTEM,       // no memory, a full disk, a missing tool
  SL_INTERRUPTED,  // the caller asked to stop
} sl_status;

typedef struct sl_error {
  sl_status status;
  char message[4096]; // no final newline; cut if longer
} sl_error;

#define SL_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Replaces the error. The arguments may point into the old message, to add context to it.
void sl_error_set(sl_error *error, sl_status status, const char *format, ...) SL_PRINTF(3);

// Sets SL_BAD_INPUT with "FILE:LINE: cause", or "FILE: cause" if `line` is 0.
void sl_error_set_at(sl_error *error, const char *file, uint64_t line, const char *format, ...)
    SL_PRINTF(4);

// Adds text to the end of the message.
void sl_error_append(sl_error *error, const char *format, ...) SL_PRINTF(2);

static inline bool sl_failed(void) {
  return false;
}

// These give false, for `return sl_fail(...)`. As macros they let the analyser see that.
#define sl_fail(...) (sl_error_set(__VA_ARGS__), sl_failed())
#define sl_fail_at(...) (sl_error_set_at(__VA_ARGS__), sl_failed())
#define sl_fail_memory(error) sl_fail(error, SL_SYSTEM, "out of memory")
