// Accel-Sim traces as a workload. docs/reference/traces.md says what is read, and within which
// limits.
//
// Kernel files are streamed, one thread block at a time. Damage is reported by the call that
// meets it, so whatever came before it can still be used. A kernel that lacks blocks, warps or
// exits fails in place of its end. `warn` gives each warning once. Workloads share no state.
#pragma once

#include "models/workload/workload.h"

// `path` is a trace folder, a kernel list, or one kernel's file (any name with ".trace" in it).
sl_workload *sl_trace_open(const char *path, sl_error *error);

// The same, but a kernel that lacks blocks, warps or exits gives what it has, and a warning.
sl_workload *sl_trace_open_partial(const char *path, sl_error *error);

// For a trace that is to go through sl_select_launches: it then never opens a file named
// kernel-N... unless launch N may be selected. The selection is borrowed.
struct sl_selection;
void sl_trace_narrow(sl_workload *workload, const struct sl_selection *selection);
