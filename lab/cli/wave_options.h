// The options that say what a waveform shows.
#pragma once

#include "lab/cli/arguments.h"
#include "waves/waves.h"

enum { LAB_MAX_SCOPES = 64 };

typedef struct lab_globs {
  const char *globs[LAB_MAX_SCOPES];
  size_t count;
} lab_globs;

typedef struct lab_wave_options {
  sl_waves_options waves; // no waveform without its `path`
  lab_globs scopes, internals;
  bool has_before, has_after;
  bool refined; // some option other than --waves was given
} lab_wave_options;

// Their target is a zeroed lab_wave_options.
extern const lab_option lab_waveform_options[];

// Checks the options together, and completes them for a clock. `waves` then points into `options`.
bool lab_waves_resolve(const lab_wave_options *options, uint64_t period_ps, sl_waves_options *waves,
                       sl_error *error);
