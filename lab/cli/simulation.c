#include "lab/cli/simulation.h"

#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "lab/simulation/failure.h"

#include <inttypes.h>
#include <time.h>

static const double FIRST_STATUS_SECONDS = 1, STATUS_SECONDS = 0.2;

enum { RECORDING_BYTES = 16 << 20 }; // for each clocked role that runs in RTL

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool note_progress(void *context, const sl_progress *progress) {
  lab_simulation *simulation = context;
  const sl_launch *launch = progress->launch;
  if (simulation->waves && !progress->cycles)
    sl_waves_begin_kernel(simulation->waves, launch->id, launch->name);
  double now = seconds_now();
  if (now >= simulation->next_status_seconds) {
    simulation->next_status_seconds = now + STATUS_SECONDS;
    lab_status("kernel %" PRIu64 " %s: block %s of %s, cycle %s", launch->id,
               lab_shortened(launch->name, 20).text, lab_grouped(progress->blocks).text,
               lab_grouped(sl_launch_blocks(launch)).text, lab_grouped(progress->cycles).text);
  }
  return !lab_stop_requested();
}

// A waveform shows the pins of the clocked blocks even when they run in C.
static bool make_block(void *context, const sl_block_site *site, sl_block **block,
                       sl_error *error) {
  lab_simulation *simulation = context;
  sl_block_factory cosim = sl_cosim_factory(simulation->cosim);
  if (!cosim.make(cosim.context, site, block, error))
    return false;
  if (*block || !simulation->waves || site->shape.kind == SL_SET_HASH)
    return true;
  sl_block *twin = sl_reference_create(&site->shape);
  *block = twin ? lab_block_waves_wrap(simulation->waves, site, "c", twin) : NULL;
  if (*block == twin) { // no port is in scope, so the GPU may use its own
    sl_block_destroy(twin);
    *block = NULL;
  }
  return twin || sl_fail_memory(error);
}

static bool open_waves(lab_simulation *simulation, const lab_wave_options *options,
                       sl_error *error) {
  sl_waves_options waves;
  if (!lab_waves_resolve(options, sl_period_ps(simulation->model->config.clock.sm_mhz), &waves,
                         error))
    return false;
  if (!waves.path)
    return true;
  if (simulation->model->fast)
    return sl_fail(error, SL_BAD_INPUT,
                   "--waves needs --mode timed: fast mode has no time to show");
  simulation->waves_path = waves.path;
  simulation->waves = sl_waves_open(&waves, error);
  simulation->recorder =
      (lab_block_waves){.waves = simulation->waves, .internals = &options->internals};
  return simulation->waves;
}

static const char *absence_of(const lab_model *model, sl_block_role role) {
  if (role == SL_ROLE_MERGE)
    return "merge.entries is 0";
  if (role == SL_ROLE_ARBITER)
    return "--mode fast has no arbiters";
  return role == SL_ROLE_L1_SET && model->config.l1.kind == SL_CACHE_NONE ? "l1.kind is none"
                                                                          : "l2.kind is none";
}

// Nobody is to believe that RTL has run where it has not.
static bool check_roles(const lab_simulation *simulation, const sl_cosim_config *cosim,
                        sl_error *error) {
  for (sl_block_role role = 0; role < SL_ROLES; role++) {
    const char *name = sl_block_role_name(role);
    sl_cosim_report report = sl_cosim_report_of(simulation->cosim, role);
    if (report.instances || cosim->roles[role].mode == SL_COSIM_C)
      continue;
    if (report.stayed_in_c)
      sl_warn(&lab_warnings, SL_NOTE,
              "%s stays in C, since set_hash cannot express it; --rtl %s=FILE takes a module "
              "with the whole function",
              name, name);
    else if (cosim->roles[role].source)
      return sl_fail(error, SL_BAD_INPUT, "%s is never used: there is no %s to replace, as %s",
                     cosim->roles[role].source->files[0], name,
                     absence_of(simulation->model, role));
    else
      sl_warn(&lab_warnings, SL_NOTE, "no %s runs in RTL, as %s", name,
              absence_of(simulation->model, role));
  }
  return true;
}

bool lab_simulation_open(lab_simulation *simulation, const lab_model *model,
                         const lab_rtl_options *rtl, const lab_wave_options *waves,
                         sl_error *error) {
  *simulation = (lab_simulation){.model = model, .factory = {make_block, simulation}};
  lab_catch_signals();
  sl_cosim_config cosim = {0};
  if ((rtl && !lab_rtl_resolve(rtl, simulation->sources, &cosim, error)) ||
      (waves && !open_waves(simulation, waves, error)))
    return false;
  if (rtl)
    simulation->failure = rtl->failure;
  simulation->failure.shows_internals = waves && waves->internals.count;
  cosim.recording_bytes = lab_failure_files_wanted(&simulation->failure) ? RECORDING_BYTES : 0;
  lab_watchdog_guard(&simulation->watchdog, simulation->failure.timeout_seconds, &cosim.rtl);
  if (simulation->waves)
    lab_block_waves_watch(&simulation->recorder, &cosim);
  simulation->cosim = sl_cosim_create(&cosim, error);
  if (!simulation->cosim)
    return false;
  sl_gpu_options options = {.fast = model->fast,
                            .warm_caches = model->warm_caches,
                            .check_data = model->check_data,
                            .factory = &simulation->factory,
                            .progress = note_progress,
                            .context = simulation};
  simulation->gpu = sl_gpu_create(&model->config, &options, error);
  if (!simulation->gpu || !lab_block_waves_check(&simulation->recorder, error))
    return false;
  if (!check_roles(simulation, &cosim, error))
    return false;
  simulation->next_status_seconds = seconds_now() + FIRST_STATUS_SECONDS;
  return !simulation->waves ||
         sl_waves_start(simulation->waves, sl_gpu_sim(simulation->gpu), error);
}

bool lab_simulation_next(lab_simulation *simulation, sl_workload *workload,
                         sl_kernel_result *kernel, sl_error *error) {
  bool found = false, ok = sl_gpu_run_kernel(simulation->gpu, workload, kernel, &found, error);
  lab_clear_status();
  if (!ok || !found) {
    sl_warn_of_run(&simulation->caveats, workload, &lab_warnings);
    return false;
  }
  sl_warn_of_kernel(&simulation->caveats, &simulation->model->config, kernel, &lab_warnings);
  if (simulation->waves)
    sl_waves_end_kernel(simulation->waves);
  return true;
}

static void close_waves(lab_simulation *simulation, sl_error *error) {
  sl_waves_summary summary = {0};
  sl_error own = {0};
  if (!sl_waves_close(simulation->waves, error, &summary, &own)) {
    lab_keep_first_error(error, &own);
  } else if (!summary.recorded && error->status == SL_OK) {
    sl_warn(&lab_warnings, SL_WARNING, "%s is empty: the run never reached its window or trigger",
            simulation->waves_path);
  } else if (summary.history_was_cut) {
    sl_warn(&lab_warnings, SL_WARNING,
            "%s starts at cycle %" PRIu64 ": earlier ones did not fit in memory",
            simulation->waves_path, summary.from_cycle);
  }
}

bool lab_simulation_close(lab_simulation *simulation, sl_error *error) {
  if (simulation->waves)
    close_waves(simulation, error);
  if (simulation->gpu)
    lab_failure_save(simulation->cosim, &simulation->failure, error);
  sl_gpu_destroy(simulation->gpu);
  sl_cosim_destroy(simulation->cosim);
  return error->status == SL_OK;
}
