// The machine that runs the model.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

// The memory that this process may use: the machine's, or less under `ulimit -m`, which Slurm sets,
// or in a container.
uint64_t sl_host_memory_bytes(void);

// The lowest memory limit of a process's control group and of those above it, or UINT64_MAX.
// `membership` is as /proc/self/cgroup, and `mount` as /sys/fs/cgroup, of version 1 or 2.
uint64_t sl_cgroup_memory_bytes(const char *membership, const char *mount);

// Starts a thread that blocks all signals, so that their handlers run on the main thread. It begins
// on another core than the caller's: Linux often picks the same, and takes milliseconds to move it.
bool sl_host_start_thread(pthread_t *thread, void *(*run)(void *context), void *context);
