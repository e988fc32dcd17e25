// Kernel files: workloads written in a small text language, described in
// docs/reference/kernel-files.md.
//
// A file is compiled when it is opened, and its warps are run as their blocks are asked for.
// Mistakes that depend on a thread, such as an index out of bounds, come from `next_block`.
#pragma once

#include "models/workload/workload.h"
#include "tlm/util/text.h"

// One -D NAME=VALUE. Of two with the same name, the later counts.
typedef struct sl_define {
  const char *name, *value;
} sl_define;

// Both copy what they need of their arguments. Free the result with sl_workload_destroy.
sl_workload *sl_kernel_open(const char *path, const sl_define *defines, size_t count,
                            sl_error *error);
sl_workload *sl_kernel_from_memory(const char *name, const char *text, size_t size,
                                   const sl_define *defines, size_t count, sl_error *error);

// Visits the files from which the kernel file at `path` fills buffers. One that cannot be read has
// none; the false result is the visitor's.
bool sl_kernel_visit_data_files(const char *path,
                                bool (*visit)(void *context, const char *path, sl_error *error),
                                void *context, sl_error *error);

extern const sl_embedded sl_builtin_kernels[];

typedef struct sl_kernel_parameter {
  const char *name;
  const char *meaning;   // the comment on its line; may be empty
  int64_t value;         // the default, or what a define made it
  const int64_t *values; // those that `vary` names for a search to try
  size_t value_count;    // 0 without `vary`
} sl_kernel_parameter;

// These take a workload from the functions above, and their results live as long as it does.
const sl_kernel_parameter *sl_kernel_parameters(const sl_workload *workload, size_t *count);
const char *sl_kernel_summary(const sl_workload *workload); // the comment on line 1; may be empty

// The pc of an access is its line times 0x10000, plus 0x10 for each earlier copy of that line.
enum { SL_KERNEL_PC_LINE_SHIFT = 16 };
