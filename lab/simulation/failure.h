// What a block's failure leaves behind: a short replay file, and a waveform that ends with it.
#pragma once

#include "lab/simulation/bench.h"
#include "models/blocks/stimulus.h"

#include <limits.h>

// A path is empty if that file was not written.
typedef struct lab_failure_files {
  char replay_path[PATH_MAX], waves_path[PATH_MAX];
  uint64_t cycles; // of the replay
} lab_failure_files;

bool lab_failure_files_wanted(const sl_failure_options *options);

// If `error` is the failure of a block that `cosim` has recorded, this shrinks it, writes the files
// and adds to the message how to use them, or why they are missing.
lab_failure_files lab_failure_save(const sl_cosim *cosim, const sl_failure_options *options,
                                   sl_error *error);

// The same for a stimulus that is known to fail with `error`: only the waveform is written.
lab_failure_files lab_failure_draw(const lab_subject *subject, const sl_stimulus *stimulus,
                                   sl_error *error);
