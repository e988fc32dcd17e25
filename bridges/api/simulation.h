// One simulation: a GPU with its workload, its Verilog blocks, its waveform and its warnings. Every
// command, the C API and the SystemC target run on it. It prints nothing.
//
//   sl_simulation_open, and sl_simulation_set_workload for any further workload
//   for each kernel: sl_simulation_begin, then sl_simulation_step until `is_running` is false
//   sl_simulation_close_waves, sl_simulation_close
//
// After a failure it can only be read and closed.
#pragma once

#include "bridges/api/block_waves.h"
#include "bridges/api/caveats.h"
#include "bridges/api/rtl_settings.h"
#include "bridges/api/watchdog.h"

// What these point to must outlive the simulation. Only the first two pointers are required.
typedef struct sl_simulation_options {
  const sl_config *config; // settled
  sl_warnings *warnings;   // gets all that bears on the results, but for those of the config
  bool fast, warm_caches, check_data; // as in sl_gpu_options
  // How many, counting the caller's. A second reads the workload ahead, and a third writes the
  // waveform. A process that goes on to fork can have only one.
  unsigned threads;
  bool is_monitored; // the caller will observe the queues, so the GPU has to be one partition

  const sl_rtl_settings *rtl;
  sl_rtl_options modules; // where Verilog modules print; the simulation adds the watchdog
  size_t recording_bytes; // see sl_cosim_config
  const sl_wave_settings *waves;
  const sl_output_rules *output_rules;
  const struct sl_outside *outside;

  bool (*progress)(void *context, const sl_progress *progress); // see sl_gpu_options
  void *context;
  bool (*should_stop)(void); // is polled in a module's loops, and while a read is waited for
} sl_simulation_options;

typedef struct sl_simulation {
  sl_gpu *gpu;
  sl_cosim *cosim;
  sl_workload *workload;   // or NULL
  bool is_running;         // a kernel has begun, and has yet to finish
  sl_kernel_result kernel; // the last to finish; while one runs, only its `launch`
  sl_caveats caveats;      // the caller passes these to sl_warn_of_totals when it reports

  sl_simulation_options options;
  sl_block_waves recorder; // its `waves` is NULL without a waveform
  struct sl_model_waves *model_waves;
  struct sl_workers *workers;
  sl_watchdog watchdog;
  sl_rtl_source sources[SL_ROLES];
  sl_block_factory factory;
} sl_simulation;

// The simulation must stay where it is, and be closed even if this fails. It takes over the
// workload, which may be NULL.
bool sl_simulation_open(sl_simulation *simulation, const sl_simulation_options *options,
                        sl_workload *workload, sl_error *error);

// Takes over a workload, or NULL, and destroys the one before. Not while a kernel runs.
void sl_simulation_set_workload(sl_simulation *simulation, sl_workload *workload);

// Launches the workload's next kernel. If none is left, `is_running` stays false.
bool sl_simulation_begin(sl_simulation *simulation, sl_error *error);

// Runs the kernel through `until_ps`, or to its end if that comes first, and then finishes it. The
// sizes of the steps change no result.
bool sl_simulation_step(sl_simulation *simulation, uint64_t until_ps, sl_error *error);

// Writes the waveform, if there is one, with `outcome` marked in it if that is a failed check.
// Nothing can be simulated afterwards.
bool sl_simulation_close_waves(sl_simulation *simulation, const sl_error *outcome, sl_error *error);

// Frees everything, and leaves zeros. A waveform that is still open is closed first.
void sl_simulation_close(sl_simulation *simulation);
