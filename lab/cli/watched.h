// For subcommands that read a workload without simulating it: shows how far the reading has come,
// and ends it with SL_INTERRUPTED after a signal.
#pragma once

#include "models/workload/workload.h"

#include <time.h>

typedef struct lab_watched {
  sl_workload workload;
  sl_workload *source;
  sl_launch launch;
  uint64_t blocks;
  time_t shown_at;
} lab_watched;

// Returns what stands for `source`, which stays the caller's to destroy.
sl_workload *lab_watch(lab_watched *watched, sl_workload *source);
