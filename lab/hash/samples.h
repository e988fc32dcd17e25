// Addresses labelled by group, from a CSV file with the columns `address` and `group`.
#pragma once

#include "tlm/error.h"

#include <stddef.h>

enum { LAB_MAX_SAMPLES = 1 << 20 };

typedef struct lab_sample {
  uint64_t address;
  uint32_t group; // numbered from 0, in the order of the labels' text
  uint32_t line;  // in the file
} lab_sample;

typedef struct lab_samples {
  lab_sample *list; // in the order of the file; the caller frees it
  size_t count;     // at least 1
  uint32_t groups;
} lab_samples;

bool lab_samples_read(lab_samples *samples, const char *path, sl_error *error);
