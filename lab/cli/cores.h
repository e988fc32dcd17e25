// How many threads or processes are worth running.
#pragma once

#include <stddef.h>

// The cores that this process may use, which under Slurm or taskset are not all. At least 1.
size_t lab_core_count(void);
