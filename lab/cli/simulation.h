// One run: a GPU with its RTL blocks, its waveform and its progress line.
//
//   if (lab_simulation_open(&simulation, ...))
//     while (lab_simulation_next(&simulation, workload, &kernel, error))
//       ...;
//   return lab_simulation_close(&simulation, error);
//
// `error` starts as SL_OK, and keeps the first failure of all three.
#pragma once

#include "bridges/api/caveats.h"
#include "lab/cli/model_options.h"
#include "lab/cli/rtl_options.h"
#include "lab/simulation/block_waves.h"
#include "lab/simulation/watchdog.h"
#include "models/gpu/gpu.h"

typedef struct lab_simulation {
  const lab_model *model;
  sl_gpu *gpu;
  sl_cosim *cosim;
  sl_waves *waves; // or NULL
  const char *waves_path;
  lab_block_waves recorder;
  lab_watchdog watchdog;
  lab_failure_options failure;
  sl_rtl_source sources[SL_ROLES];
  sl_block_factory factory;
  sl_caveats caveats;
  double next_status_seconds;
} lab_simulation;

// `rtl` and `waves` may be NULL. All arguments last until the simulation is closed, which it must
// be even if this fails.
bool lab_simulation_open(lab_simulation *simulation, const lab_model *model,
                         const lab_rtl_options *rtl, const lab_wave_options *waves,
                         sl_error *error);

// Runs the next kernel. False after the last, or on a failure; only then does lab_warnings have
// all that bears on the run.
bool lab_simulation_next(lab_simulation *simulation, sl_workload *workload,
                         sl_kernel_result *kernel, sl_error *error);

// Finishes the waveform, saves the failure of a block as lab_failure_save does, and frees
// everything. Returns whether `error` is still SL_OK.
bool lab_simulation_close(lab_simulation *simulation, sl_error *error);
