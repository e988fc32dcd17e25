// What is behind a sectorlab_gpu, and the checks that the public calls start with.
#pragma once

#include "bridges/api/inputs.h"
#include "bridges/api/simulation.h"
#include "models/gpu/outside.h"

#include <sectorlab/sectorlab.h>

// The stages of a GPU's life, as bits so that a call can allow several.
enum sl_api_stage {
  SL_API_EMPTY = 1 << 0,
  SL_API_LOADED = 1 << 1,
  SL_API_STARTED = 1 << 2,
  SL_API_CALLING_BACK = 1 << 3,
  SL_API_FAILED = 1 << 4,
  SL_API_FINISHED = 1 << 5,
  SL_API_RUNNING = SL_API_STARTED | SL_API_CALLING_BACK,
  SL_API_READABLE = SL_API_RUNNING | SL_API_FAILED | SL_API_FINISHED,
};

// The keys that are not a config's. Each but `threads` is the index of its word.
typedef struct sl_api_settings {
  uint32_t fast, warm_caches, check_data, partial, force, threads;
} sl_api_settings;

struct sectorlab_gpu {
  unsigned stage; // one of sl_api_stage
  sl_config config;
  sl_gpgpusim_notes config_notes;
  sl_api_settings settings;
  sl_rtl_settings rtl;
  sl_wave_settings waves;
  struct sl_api_value *option_values; // what the keys of those two were set to, the latest first
  sl_rtl_options modules;
  sl_output_rules output_rules;
  sl_arena arena;
  sl_warnings warnings;
  char *notes;                         // a line for each warning, and then the simulation's totals
  size_t notes_length, notes_capacity; // the length is without the totals
  size_t warnings_noted;
  char value[SL_PARAM_PRINT_BYTES]; // for sectorlab_get

  sectorlab_status status; // of the last failure
  sl_error error;          // has its message
  uint64_t failures;

  sl_simulation simulation;
  sl_gpu *model;        // the simulation's, once it has started
  uint64_t callback_ps; // the time that a callback sees
  sectorlab_progress *progress;
  void *progress_context;
  sl_arena kernel_name; // outlives the workload

  const char **counter_names; // one for each word of sl_counters that has a name, then ncu's
  size_t *counter_offsets;
  size_t own_counter_count;

  sl_outside outside;
  sectorlab_port *ports, *port_at[SL_LINK_KINDS][SL_MAX_SLICES];
};

// Leaves a message, and returns the status. A run that has ended keeps its own.
sectorlab_status sl_api_fail(sectorlab_gpu *gpu, sectorlab_status status, const char *format, ...)
    SL_PRINTF(3);

// The same for an error of the model's.
sectorlab_status sl_api_fail_with(sectorlab_gpu *gpu, const sl_error *error);

// Says why sl_api_enter refuses a call.
sectorlab_status sl_api_refuse(sectorlab_gpu *gpu, const char *call, unsigned stages);

// Refuses a NULL GPU, one that is in none of `stages`, and arguments that are not `complete`.
static inline sectorlab_status sl_api_enter(sectorlab_gpu *gpu, const char *call, unsigned stages,
                                            bool complete) {
  if (gpu && gpu->stage & stages && complete)
    return SECTORLAB_OK;
  sectorlab_status status = gpu ? sl_api_refuse(gpu, call, stages) : SECTORLAB_MISUSE;
  assert(status != SECTORLAB_OK);
  return status;
}

// Brings `notes` up to date with `warnings`. False if there is no memory.
bool sl_api_update_notes(sectorlab_gpu *gpu);

// These two stand around a callback. The second ends the run, and is false, unless it gave OK.
uint64_t sl_api_before_callback(sectorlab_gpu *gpu, uint64_t time_ps);
bool sl_api_after_callback(sectorlab_gpu *gpu, uint64_t failures_before, sectorlab_status status,
                           const char *whose);

// Ends the run from inside the model, with the last failure.
void sl_api_end_run(sectorlab_gpu *gpu);
