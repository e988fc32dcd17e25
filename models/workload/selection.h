// A choice of launches, by their numbers or their names, and a workload that has only those.
#pragma once

#include "models/workload/workload.h"

enum { SL_MAX_SELECTORS = 256 };

// All zeros is an empty one.
typedef struct sl_selection {
  struct sl_selector {
    const char *glob; // or NULL for the launches from `first` to `last`
    uint64_t first, last;
  } selectors[SL_MAX_SELECTORS];
  size_t count;
} sl_selection;

// Adds numbers and ranges, as in "3,5-9,20-", or else one glob of names, which is borrowed. A
// failure has a bare cause.
bool sl_selection_add(sl_selection *selection, const char *text, sl_error *error);

// Whether the launch of that number may be selected, whatever its name is.
bool sl_selection_may_take(const sl_selection *selection, uint64_t number);

// Takes over `source`, even if it fails, and borrows the selection. The blocks of other launches
// are never read, and host commands stay. The result fails in place of its end if it has had no
// launch, and warns of each selector that has had none.
sl_workload *sl_select_launches(sl_workload *source, const sl_selection *selection,
                                sl_error *error);
