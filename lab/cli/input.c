#include "lab/cli/input.h"

#include "lab/cli/cores.h"
#include "lab/cli/outcome.h"

bool lab_define(void *defines, const char *pair, sl_error *error) {
  lab_defines *all = defines;
  if (all->count == LAB_MAX_DEFINES)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d", LAB_MAX_DEFINES);
  char *name = all->names[all->count];
  const char *value = sl_split_pair(pair, name, sizeof all->names[0], error);
  if (value)
    all->list[all->count++] = (sl_define){name, value};
  return value;
}

const lab_option lab_define_options[] = {
    {"-D", "NAME=VALUE", "set a parameter of a kernel file", lab_define, 0},
    {"--partial", NULL, "run a trace that lacks blocks or exits, and mark the result", NULL,
     offsetof(lab_defines, partial)},
    {0},
};

static bool take_threads(void *target, const char *value, sl_error *error) {
  enum { MAX_THREADS = 1024 };
  uint64_t threads = 0;
  bool good = sl_take_number(value, 1, MAX_THREADS, &threads, error);
  *(unsigned *)target = (unsigned)threads;
  return good;
}

const lab_option lab_thread_options[] = {
    {"--threads", "N", "use at most N threads (default: one a core); the results are the same",
     take_threads, 0},
    {0},
};

// The waveform's writer is the third. By default it may share a core with the reader.
unsigned lab_thread_count(unsigned option) {
  return option ? option : (unsigned)lab_core_count();
}

static bool note_input(void *context, const char *path, sl_error *error) {
  (void)context, (void)error;
  lab_note_input(path);
  return true;
}

sl_workload *lab_input_open(const char *input, const lab_defines *defines, sl_error *error) {
  if (!sl_input_visit_files(input, note_input, NULL, error))
    return NULL;
  return sl_input_open(input, defines->list, defines->count, defines->partial, error);
}
