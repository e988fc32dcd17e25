#include "lab/simulation/input.h"

#include "bridges/accelsim/trace.h"
#include "lab/cli/cores.h"
#include "lab/cli/signals.h"
#include "models/workload/read_ahead.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

bool lab_define(void *defines, const char *pair, sl_error *error) {
  lab_defines *all = defines;
  if (all->count == LAB_MAX_DEFINES)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d", LAB_MAX_DEFINES);
  char *name = all->names[all->count];
  const char *value = lab_split_pair(pair, name, sizeof all->names[0], error);
  if (value)
    all->list[all->count++] = (sl_define){name, value};
  return value;
}

const lab_option lab_define_options[] = {
    {"-D", "NAME=VALUE", "set a parameter of a kernel file", lab_define, 0},
    {0},
};

static bool take_threads(void *target, const char *value, sl_error *error) {
  enum { MAX_THREADS = 1024 };
  uint64_t threads = 0;
  bool good = lab_take_number(value, 1, MAX_THREADS, &threads, error);
  *(unsigned *)target = (unsigned)threads;
  return good;
}

const lab_option lab_thread_options[] = {
    {"--threads", "N", "use at most N threads (default: one a core); the results are the same",
     take_threads, 0},
    {0},
};

bool lab_input_is_kernel(const char *input) {
  const char *suffix = strrchr(input, '.');
  return (suffix && !strcasecmp(suffix, ".kernel")) || sl_embedded_find(sl_builtin_kernels, input);
}

static void fail_unknown(const char *input, sl_error *error) {
  sl_suggestion suggestion = {.word = input};
  for (const sl_embedded *kernel = sl_builtin_kernels; kernel->name; kernel++)
    sl_suggestion_offer(&suggestion, kernel->name);
  sl_error_set_at(error, input, 0, "no such file or built-in kernel; ");
  if (suggestion.best)
    sl_error_append(error, "did you mean %s?", suggestion.best);
  else
    sl_error_append(error, "`sectorlab kernels` lists those");
}

sl_workload *lab_input_open(const char *input, const lab_defines *defines, sl_error *error) {
  const sl_embedded *built_in = sl_embedded_find(sl_builtin_kernels, input);
  if (built_in)
    return sl_kernel_from_memory(built_in->file_name, built_in->bytes, built_in->size,
                                 defines->list, defines->count, error);
  if (lab_input_is_kernel(input))
    return sl_kernel_open(input, defines->list, defines->count, error);
  if (!strpbrk(input, "/.") && access(input, F_OK) != 0)
    fail_unknown(input, error);
  else if (defines->count)
    sl_error_set_at(error, input, 0, "-D is for kernel files, and a trace has no parameters");
  else
    return sl_trace_open(input, error);
  return NULL;
}

sl_workload *lab_input_open_ahead(const char *input, const lab_defines *defines, unsigned threads,
                                  sl_error *error) {
  sl_workload *workload = lab_input_open(input, defines, error);
  if (!workload || (threads ? threads : lab_core_count()) == 1)
    return workload;
  return sl_read_ahead(workload, lab_stop_requested);
}
