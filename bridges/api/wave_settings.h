// What a waveform shows, as the user says it: the --waves options, which are also keys of the C
// API.
#pragma once

#include "tlm/util/options.h"
#include "waves/waves.h"

enum { SL_MAX_SCOPES = 64 };

typedef struct sl_globs {
  const char *globs[SL_MAX_SCOPES];
  size_t count;
} sl_globs;

typedef struct sl_wave_settings {
  sl_waves_options waves; // no waveform without its `path`
  sl_globs scopes, internals;
  bool has_before, has_after;
  bool refined; // some option other than --waves was given
} sl_wave_settings;

// Their target is a zeroed sl_wave_settings.
extern const sl_option sl_waveform_options[];

// Checks the settings together, and fills in the defaults. `waves` then points into `settings`, and
// still needs its clock.
bool sl_waves_resolve(const sl_wave_settings *settings, sl_waves_options *waves, sl_error *error);
