// Counters as a table over a struct of uint64_t. Reports and the manual come from it.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct sl_counter {
  const char *name; // NULL ends a table
  size_t offset;
  const char *unit;
  // An array has names for each of its one or two indices, ending with NULL.
  const char *const *rows, *const *columns;
  const char *meaning;
} sl_counter;

// Calls `visit` for each number in `values` that is not 0, with
// a name such as "l1.sectors.global_load.hit".
void sl_counters_visit(const sl_counter *table, const void *values,
                       void (*visit)(void *context, const char *name, uint64_t value),
                       void *context);
