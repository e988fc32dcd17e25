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
  double now = seconds_now();
  if (!simulation->hides_status && now >= simulation->next_status_seconds) {
    simulation->next_status_seconds = now + STATUS_SECONDS;
    lab_status("kernel %" PRIu64 " %s: block %s of %s, cycle %s", launch->id,
               lab_kernel_name(launch->name, 20).text, lab_grouped(progress->blocks).text,
               lab_grouped(sl_launch_blocks(launch)).text, lab_grouped(progress->cycles).text);
  }
  return !lab_stop_requested();
}

static sl_failure_options failure_options_of(const lab_simulation *simulation) {
  sl_failure_options options = simulation->rtl ? simulation->rtl->failure : (sl_failure_options){0};
  options.shows_internals = simulation->waves && simulation->waves->internals.count;
  return options;
}

bool lab_simulation_open(lab_simulation *simulation, sl_workload *workload, sl_error *error) {
  const lab_model *model = simulation->model;
  sl_failure_options failure = failure_options_of(simulation);
  sl_simulation_options options = {.config = &model->config,
                                   .warnings = &lab_warnings,
                                   .fast = model->fast,
                                   .warm_caches = model->warm_caches,
                                   .check_data = model->check_data,
                                   .threads = simulation->threads,
                                   .is_monitored = simulation->is_monitored,
                                   .rtl = simulation->rtl,
                                   .modules = lab_rtl_reporting,
                                   .recording_bytes =
                                       lab_failure_files_wanted(&failure) ? RECORDING_BYTES : 0,
                                   .waves = simulation->waves,
                                   .output_rules = &lab_output_rules,
                                   .progress = note_progress,
                                   .context = simulation,
                                   .should_stop = lab_stop_requested};
  lab_catch_signals();
  bool ok = sl_simulation_open(&simulation->core, &options, workload, error);
  simulation->next_status_seconds = seconds_now() + FIRST_STATUS_SECONDS;
  return ok;
}

const sl_kernel_result *lab_simulation_next(lab_simulation *simulation, sl_error *error) {
  sl_simulation *core = &simulation->core;
  bool has_run = sl_simulation_begin(core, error) && core->is_running &&
                 sl_simulation_step(core, SL_NEVER, error);
  lab_clear_status();
  if (!has_run)
    sl_warn_of_totals(&core->caveats, &lab_warnings);
  return has_run ? &core->kernel : NULL;
}

bool lab_simulation_close(lab_simulation *simulation, sl_error *error) {
  sl_simulation *core = &simulation->core;
  sl_failure_options failure = failure_options_of(simulation);
  sl_error later;
  sl_warn_of_totals(&core->caveats, &lab_warnings);
  if (!sl_simulation_close_waves(core, error, &later))
    lab_keep_first_error(error, &later);
  if (core->gpu)
    lab_failure_save(core->cosim, &failure, error);
  sl_simulation_close(core);
  return error->status == SL_OK;
}
