// The work of `sectorlab verify`: all stimuli through one block, size by size, until one fails.
#pragma once

#include "bridges/testbench/coverage.h"
#include "bridges/testbench/replay.h"
#include "lab/simulation/failure.h"

enum { LAB_MAX_SIZES = 16, LAB_MAX_STIMULI = 16 };

typedef struct lab_size_result {
  sl_block_shape shape;
  size_t stimulus_count; // that were begun
  struct {
    const char *name;
    uint64_t cycles;
  } stimuli[LAB_MAX_STIMULI];
  uint64_t cover_counts[SL_MAX_COVER_POINTS];
} lab_size_result;

typedef struct lab_campaign {
  const char *block;                 // as the user named it
  lab_subject subject;               // its shape changes with the size
  const sl_any_pins *fixed_settings; // those of one role in a GPU, or NULL for any
  uint64_t seed, random_cycles;
  lab_size_result sizes[LAB_MAX_SIZES]; // the caller sets the shapes
  size_t size_count, sizes_begun;
  lab_failure_files files;
} lab_campaign;

bool lab_campaign_run(lab_campaign *campaign, sl_error *error);

// Plays a replay instead, at its own size. `waves_path` may be NULL.
bool lab_campaign_replay(lab_campaign *campaign, const sl_replay *replay, const char *waves_path,
                         sl_error *error);

// Both print what was covered. `outcome` is SL_OK or SL_CHECK_FAILED.
void lab_campaign_print_table(const lab_campaign *campaign, const sl_error *outcome);
void lab_campaign_print_json(const lab_campaign *campaign, const sl_error *outcome);
