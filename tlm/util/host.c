#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for the affinity of threads
#include "tlm/util/host.h"

#include "tlm/util/bits.h"
#include "tlm/util/text.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// A file that is missing, or says "max", sets no limit.
static uint64_t limit_in(const char *path) {
  char line[32];
  uint64_t bytes = 0;
  FILE *file = fopen(path, "re");
  bool found = file && fgets(line, sizeof line, file) && sl_parse_u64(sl_trim(line), &bytes);
  if (file)
    fclose(file);
  return found ? bytes : UINT64_MAX;
}

// Goes up from `group` to the top, which is where a container sees its own limit.
static uint64_t lowest_limit(const char *mount, const char *hierarchy, char *group,
                             const char *name) {
  uint64_t bytes = UINT64_MAX;
  for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
    char path[2 * PATH_MAX];
    *end = '\0';
    snprintf(path, sizeof path, "%s%s%s/%s", mount, hierarchy, group, name);
    bytes = sl_min(bytes, limit_in(path));
  }
  return bytes;
}

uint64_t sl_cgroup_memory_bytes(const char *membership, const char *mount) {
  static const char version_1[] = ":memory:", version_2[] = "0::";
  uint64_t bytes = UINT64_MAX;
  FILE *file = fopen(membership, "re");
  for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
    char *found = strstr(line, version_1);
    if (found)
      bytes = sl_min(bytes, lowest_limit(mount, "/memory", found + strlen(version_1),
                                         "memory.limit_in_bytes"));
    else if (!strncmp(line, version_2, strlen(version_2)))
      bytes = sl_min(bytes, lowest_limit(mount, "", line + strlen(version_2), "memory.max"));
  }
  if (file)
    fclose(file);
  return bytes;
}

uint64_t sl_host_memory_bytes(void) {
  struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_RSS, &limit);
  uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  return sl_min(sl_min(physical, limit.rlim_cur),
                sl_cgroup_memory_bytes("/proc/self/cgroup", "/sys/fs/cgroup"));
}

bool sl_host_start_thread(pthread_t *thread, void *(*run)(void *context), void *context) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes))
    return false;
  cpu_set_t cores;
  bool has_others = !sched_getaffinity(0, sizeof cores, &cores) && CPU_COUNT(&cores) > 1;
  if (has_others) {
    cpu_set_t others = cores;
    CPU_CLR((size_t)sched_getcpu(), &others);
    pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  }
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  // A sandbox may forbid the choice of cores.
  bool started = !pthread_create(thread, &attributes, run, context) ||
                 !pthread_create(thread, NULL, run, context);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  if (started && has_others)
    pthread_setaffinity_np(*thread, sizeof cores, &cores);
  return started;
}
