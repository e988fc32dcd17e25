// What a waveform shows, as the user says it: the --waves options, which are also keys of the C
// API.
#pragma once

#include "tlm/util/options.h"
#include "waves/waves.h"

enum { SL_MAX_SCOPES = 64, SL_TRIGGER_CYCLES = 1000 /* by default, before and after */ };

typedef struct sl_globs {
  const char *globs[SL_MAX_SCOPES];
  size_t count;
} sl_globs;

typedef struct sl_wave_settings {
  sl_waves_options waves; // no waveform without its `path`
  sl_globs scopes, internals;
  bool has_before, has_after;
  // The trigger is on the first load that takes so many cycles, or with UINT64_MAX on the slowest.
  // Only an earlier run can tell which that is. Its maker then clears this, and sets the `journey`.
  uint64_t latency_cycles;
  const struct sl_journey *journey;
  bool refined; // some option other than --waves was given
} sl_wave_settings;

// Their target is a zeroed sl_wave_settings.
extern const sl_option sl_waveform_options[];

// Checks the settings together, and fills in the defaults. `waves` then points into `settings`, and
// still needs its clock.
bool sl_waves_resolve(const sl_wave_settings *settings, sl_waves_options *waves, sl_error *error);
