// Addresses labelled by group, from a CSV file or a log.
#pragma once

#include "tlm/util/warnings.h"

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

// In samples that are sorted by group: the index after the group that starts at `first`.
static inline size_t lab_end_of_group(const lab_samples *samples, size_t first) {
  size_t end = first + 1;
  while (end < samples->count && samples->list[end].group == samples->list[first].group)
    end++;
  return end;
}

// `radix` is that of addresses without 0x: 10, 16, or 0 to tell it from the file.
bool lab_samples_read(lab_samples *samples, const char *path, unsigned radix, sl_warnings *notes,
                      sl_error *error);
