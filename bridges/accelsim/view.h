// The model's counters under Accel-Sim's names, as it prints them after each kernel.
//
// Atomics, reductions and prefetches count as global reads of L2, and an L1's write-backs as writes
// of their space. Lines for which the model has no number, such as occupancy, are left out.
#pragma once

#include "models/gpu/gpu.h"

// Accel-Sim's scripts discard an output that does not end with this line.
#define SL_ACCELSIM_EXIT_LINE "GPGPU-Sim: *** exit detected ***"

// Takes the two sides of a line "name = value". A name may start with a tab, which scripts expect.
typedef void sl_accelsim_line(void *context, const char *name, const char *value);

// Visits the lines that follow `kernel`. `sum` and `sum_cycles` are of all kernels so far,
// including this one.
void sl_accelsim_view(const sl_kernel_result *kernel, const sl_counters *sum, uint64_t sum_cycles,
                      sl_accelsim_line *visit, void *context);
