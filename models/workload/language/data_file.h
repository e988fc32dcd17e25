// The files that fill a buffer: NumPy's .npy, or whole numbers as text.
#pragma once

#include "tlm/util/arena.h"
#include "tlm/util/error.h"

#include <limits.h>

typedef struct sl_data_file {
  int64_t *values; // in C's order, from the arena; none is negative
  uint64_t count;
} sl_data_file;

// Where the file `name` lies, for the kernel file `kernel_path`.
void sl_data_file_path(char path[PATH_MAX], const char *kernel_path, const char *name);

bool sl_data_file_read(sl_data_file *data, const char *path, sl_arena *arena, sl_error *error);
