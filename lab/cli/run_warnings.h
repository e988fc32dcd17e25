// The warnings of many runs, such as a sweep's points: each text once, with the runs it concerns.
#pragma once

#include "tlm/util/arena.h"
#include "tlm/util/warnings.h"

enum { LAB_MAX_RUN_WARNINGS = 256 };

// All zeros is empty.
typedef struct lab_run_warnings {
  struct {
    sl_warning warning;
    size_t run_count;
    const char *run_names; // of the first few runs
  } items[LAB_MAX_RUN_WARNINGS];
  size_t count, unlisted; // the unlisted did not fit
} lab_run_warnings;

// The arena keeps the texts.
void lab_run_warnings_add(lab_run_warnings *all, const sl_warning *warning, const char *run_name,
                          sl_arena *arena);

// Adds them to lab_warnings. One that does not concern all `run_count` runs names its own.
void lab_run_warnings_report(const lab_run_warnings *all, size_t run_count, const char *noun);
