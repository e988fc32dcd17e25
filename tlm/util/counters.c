#include "tlm/util/counters.h"

#include <stdio.h>

void sl_counters_visit(const sl_counter *table, const void *values,
                       void (*visit)(void *context, const char *name, uint64_t value),
                       void *context) {
  static const char *const unnamed[] = {"", NULL};
  for (const sl_counter *counter = table; counter->name; counter++) {
    const uint64_t *value = (const void *)((const char *)values + counter->offset);
    for (const char *const *row = counter->rows ? counter->rows : unnamed; *row; row++) {
      const char *const *column = counter->columns ? counter->columns : unnamed;
      for (; *column; column++, value++) {
        if (!*value)
          continue;
        char name[128];
        snprintf(name, sizeof name, "%s%s%s%s%s", counter->name, **row ? "." : "", *row,
                 **column ? "." : "", *column);
        visit(context, name, *value);
      }
    }
  }
}
