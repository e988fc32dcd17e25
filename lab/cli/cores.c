#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity

#include "lab/cli/cores.h"

#include <sched.h>
#include <unistd.h>

size_t lab_core_count(void) {
  cpu_set_t set;
  long cores =
      sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
  return cores < 1 ? 1 : (size_t)cores;
}
