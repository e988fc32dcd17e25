// The host commands of a trace: a kernelslist, or the one kernel file that stands in for it.
#pragma once

#include "models/workload/workload.h"
#include "tlm/util/text.h"

#include <string.h>

enum { SL_TRACE_PATH_BYTES = 4096 };

typedef struct sl_kernel_list {
  char path[SL_TRACE_PATH_BYTES];        // of the list
  char kernel_path[SL_TRACE_PATH_BYTES]; // of the last launch
  sl_text text;                          // not open for one kernel file
  uint64_t launches;
  uint64_t highest_number; // among the files named kernel-N...
  bool ends_with_highest;
  bool has_ended;                       // every line has been read
  const struct sl_selection *selection; // or NULL; a file kernel-N... that it lacks is passed over
} sl_kernel_list;

// Fills in a zeroed list. `path` is as for sl_trace_open.
bool sl_kernel_list_open(sl_kernel_list *list, const char *path, sl_error *error);
void sl_kernel_list_close(sl_kernel_list *list);

// Of a launch this gives only the kind, and `kernel_path`.
bool sl_kernel_list_next(sl_kernel_list *list, sl_command *command, sl_error *error);

// After a failure: whether it was in the list's last line, with a kernel before it.
bool sl_kernel_list_is_at_last_line(const sl_kernel_list *list);

// Before the first command: warns of the lists of other CUDA contexts that lie beside this one.
void sl_kernel_list_warn_of_others(const sl_kernel_list *list, sl_warnings *warnings);

// After the last: warns if the tracer's next kernel file lies beside a list that does not name it.
void sl_kernel_list_warn_of_end(const sl_kernel_list *list, sl_warnings *warnings);

static inline const char *sl_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}
