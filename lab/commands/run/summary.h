// Where the time of a long list of kernels went, by the kernels' names.
#pragma once

#include "models/gpu/monitor/usage.h"
#include "tlm/util/index.h"

// All zeros is an empty one.
typedef struct lab_summary {
  sl_index by_name;
  sl_arena names;
} lab_summary;

// `usage` may be NULL.
bool lab_summary_add(lab_summary *summary, const sl_kernel_result *kernel,
                     const sl_usage_report *usage, sl_error *error);

// Nothing can be added afterwards.
void lab_summary_print(const lab_summary *summary);
void lab_summary_free(lab_summary *summary);
