// An sl_simulation as the commands run it: with a status line, signals, lab_warnings, and the files
// that a failing block leaves.
//
//   lab_simulation simulation = {.model = &model};
//   if (lab_simulation_open(&simulation, workload, error))
//     while ((kernel = lab_simulation_next(&simulation, error)))
//       ...;
//   return lab_simulation_close(&simulation, error);
//
// `error` starts as SL_OK, and keeps the first failure of all three.
#pragma once

#include "bridges/api/simulation.h"
#include "lab/cli/model_options.h"
#include "lab/cli/rtl_options.h"

typedef struct lab_simulation {
  // The caller sets these. Only the model is required.
  const lab_model *model;
  const sl_rtl_settings *rtl;
  const sl_wave_settings *waves;
  unsigned threads;  // see sl_simulation_options
  bool is_monitored; // likewise
  bool hides_status; // the caller has a status line of its own

  sl_simulation core;
  double next_status_seconds;
} lab_simulation;

// Takes over the workload. The simulation must be closed even if this fails.
bool lab_simulation_open(lab_simulation *simulation, sl_workload *workload, sl_error *error);

// Runs the next kernel. NULL after the last, or on a failure. Only then, or once the simulation is
// closed, does lab_warnings have all that bears on the run.
const sl_kernel_result *lab_simulation_next(lab_simulation *simulation, sl_error *error);

// Finishes the waveform, saves the failure of a block as lab_failure_save does, and frees
// everything. Returns whether `error` is still SL_OK.
bool lab_simulation_close(lab_simulation *simulation, sl_error *error);
