// The machine that runs the model.
#pragma once

#include <stdint.h>

// The memory that this process may use: the machine's, or less under `ulimit -m`, which Slurm sets,
// or in a container.
uint64_t sl_host_memory_bytes(void);

// The lowest memory limit of a process's control group and of those above it, or UINT64_MAX.
// `membership` is as /proc/self/cgroup, and `mount` as /sys/fs/cgroup, of version 1 or 2.
uint64_t sl_cgroup_memory_bytes(const char *membership, const char *mount);
