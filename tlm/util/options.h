// Options as tables. The command line reads them, and the C API takes some of them as keys.
#pragma once

#include "tlm/util/error.h"

#include <stddef.h>

typedef struct sl_option {
  const char *name;  // "--gpu" or "-D"; NULL ends a table
  const char *value; // what to call its value; NULL if it takes none
  const char *help;
  // Parses the value into the place at `offset` in the table's target. A failure needs only the
  // cause. If NULL, the value is stored there, as a string or else as a true bool.
  bool (*take)(void *target, const char *value, sl_error *error);
  size_t offset;
} sl_option;

// The target may keep pointers into `value`.
bool sl_option_apply(const sl_option *option, void *target, const char *value, sl_error *error);

// For `take` functions: the index of `value` among `words`, which end with NULL.
bool sl_take_choice(const char *value, const char *const *words, unsigned *index, sl_error *error);
bool sl_take_number(const char *value, uint64_t min, uint64_t max, uint64_t *number,
                    sl_error *error);

// Splits NAME=VALUE: copies the name, and returns the value; NULL on failure.
const char *sl_split_pair(const char *pair, char *name, size_t name_size, sl_error *error);
