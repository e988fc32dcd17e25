#include "bridges/api/simulation.h"

#include "bridges/api/model_waves.h"
#include "bridges/verilator/inputs.h"
#include "models/workload/read_ahead.h"

#include <inttypes.h>
#include <string.h>

static bool on_progress(void *context, const sl_progress *progress) {
  sl_simulation *simulation = context;
  const sl_launch *launch = progress->launch;
  if (!progress->cycles) {
    simulation->kernel = (sl_kernel_result){.launch = *launch};
    if (simulation->recorder.waves) {
      sl_model_waves_begin_kernel(simulation->model_waves);
      sl_waves_begin_kernel(simulation->recorder.waves, launch->id, launch->name);
    }
  }
  const sl_simulation_options *options = &simulation->options;
  return !options->progress || options->progress(options->context, progress);
}

// A waveform shows the pins of the clocked blocks even when they run in C.
static bool make_block(void *context, const sl_block_site *site, sl_block **block,
                       sl_error *error) {
  sl_simulation *simulation = context;
  sl_block_factory cosim = sl_cosim_factory(simulation->cosim);
  if (!cosim.make(cosim.context, site, block, error))
    return false;
  if (*block || !simulation->recorder.waves || !sl_is_clocked(&site->shape))
    return true;
  sl_block *reference = sl_reference_create(&site->shape);
  *block = reference ? sl_block_waves_wrap(simulation->recorder.waves, site, "c", reference) : NULL;
  if (*block == reference) { // no port is in scope, so the GPU may use its own
    sl_block_destroy(reference);
    *block = NULL;
  }
  return reference || sl_fail_memory(error);
}

static bool fit_site(void *context, sl_block_site *site, sl_error *error) {
  sl_block_factory cosim = sl_cosim_factory(((sl_simulation *)context)->cosim);
  return cosim.fit(cosim.context, site, error);
}

static bool open_waves(sl_simulation *simulation, sl_cosim_config *cosim, sl_error *error) {
  const sl_simulation_options *options = &simulation->options;
  sl_waves_options waves;
  if (options->fast && options->waves->waves.path)
    return sl_fail(error, SL_BAD_INPUT,
                   "--waves needs --mode timed: fast mode has no time to show");
  if (!sl_waves_resolve(options->waves, &waves, error))
    return false;
  if (!waves.path)
    return true;
  waves.period_ps = sl_period_ps(options->config->clock.sm_mhz);
  waves.rules = options->output_rules;
  waves.warnings = options->warnings;
  waves.uses_thread = options->threads > 2;
  simulation->recorder = (sl_block_waves){.waves = sl_waves_open(&waves, error),
                                          .internals = &options->waves->internals};
  sl_block_waves_watch(&simulation->recorder, cosim);
  return simulation->recorder.waves;
}

// A module that was given for several places may have one where it does run.
static bool fail_unused(const sl_simulation *simulation, const sl_cosim_config *cosim,
                        sl_block_role role, sl_error *error) {
  const char *used = NULL;
  for (sl_block_role other = 0; other < SL_ROLES; other++)
    if (cosim->roles[other].source &&
        !strcmp(sl_rtl_name_of(cosim->roles[other].source).text,
                sl_rtl_name_of(cosim->roles[role].source).text) &&
        sl_cosim_report_of(simulation->cosim, other).instances)
      used = sl_block_role_name(other);
  sl_error_set(error, SL_BAD_INPUT, "%s %s: there is no %s to replace, as %s",
               sl_rtl_name_of(cosim->roles[role].source).text,
               used ? "lacks one of its places" : "is never used", sl_block_role_name(role),
               sl_role_descriptor_of(role)->absence);
  if (used)
    sl_error_append(error, "; --rtl %s=FILE takes only the other", used);
  return false;
}

// Says so wherever RTL was asked for and no instance of it was made.
static bool check_roles(const sl_simulation *simulation, const sl_cosim_config *cosim,
                        sl_error *error) {
  for (sl_block_role role = 0; role < SL_ROLES; role++) {
    const char *name = sl_block_role_name(role);
    sl_cosim_report report = sl_cosim_report_of(simulation->cosim, role);
    if (report.instances || cosim->roles[role].mode == SL_COSIM_C)
      continue;
    if (report.stayed_in_c)
      sl_warn(simulation->options.warnings, SL_NOTE,
              "%s stays in C, since %s cannot express it; --rtl %s=FILE takes a module "
              "with the whole function",
              name, sl_block_kind_name(sl_block_kind_of(role)), name);
    else if (cosim->roles[role].source)
      return fail_unused(simulation, cosim, role, error);
    else
      sl_warn(simulation->options.warnings, SL_NOTE, "no %s runs in RTL, as %s", name,
              sl_role_descriptor_of(role)->absence);
  }
  return true;
}

static sl_gpu_options gpu_options_of(sl_simulation *simulation, const sl_cosim_config *cosim) {
  const sl_simulation_options *options = &simulation->options;
  // A waveform, and the first failure of a Verilog block, need all edges in the order of time.
  bool is_monitored = options->is_monitored || simulation->recorder.waves;
  for (sl_block_role role = 0; role < SL_ROLES; role++)
    is_monitored |= cosim->roles[role].mode != SL_COSIM_C;
  return (sl_gpu_options){.fast = options->fast,
                          .warm_caches = options->warm_caches,
                          .check_data = options->check_data,
                          .workers = is_monitored ? NULL : simulation->workers,
                          .factory = &simulation->factory,
                          .outside = options->outside,
                          .progress = on_progress,
                          .context = simulation};
}

static bool start_waves(sl_simulation *simulation, sl_error *error) {
  sl_waves *waves = simulation->recorder.waves;
  simulation->model_waves =
      sl_model_waves_create(waves, simulation->gpu, simulation->options.waves->journey, error);
  return simulation->model_waves &&
         sl_waves_start(waves, sl_gpu_sim_to_observe(simulation->gpu), error);
}

bool sl_simulation_open(sl_simulation *simulation, const sl_simulation_options *options,
                        sl_workload *workload, sl_error *error) {
  *simulation = (sl_simulation){
      .options = *options, .factory = {make_block, simulation, fit_site}, .workload = workload};
  sl_cosim_config cosim = {.rtl = options->modules, .recording_bytes = options->recording_bytes};
  cosim.rtl.warnings = options->warnings;
  sl_watchdog_guard(&simulation->watchdog, options->rtl ? options->rtl->failure.timeout_seconds : 0,
                    options->should_stop, &cosim.rtl);
  if ((options->rtl && !sl_rtl_resolve(options->rtl, simulation->sources, &cosim, error)) ||
      (options->waves && !open_waves(simulation, &cosim, error)) ||
      !(simulation->cosim = sl_cosim_create(&cosim, error)))
    return false;
  if (!(simulation->workers = sl_workers_create(options->threads ? options->threads : 1)))
    return sl_fail_memory(error);
  if (workload) // it is read while the GPU is built
    simulation->workload = sl_read_ahead(workload, simulation->workers, options->should_stop);
  sl_gpu_options gpu = gpu_options_of(simulation, &cosim);
  simulation->gpu = sl_gpu_create(options->config, &gpu, error);
  return simulation->gpu && sl_block_waves_check(&simulation->recorder, error) &&
         check_roles(simulation, &cosim, error) &&
         (!simulation->recorder.waves || start_waves(simulation, error));
}

void sl_simulation_set_workload(sl_simulation *simulation, sl_workload *workload) {
  const sl_simulation_options *options = &simulation->options;
  sl_workload_destroy(simulation->workload);
  simulation->workload = workload && simulation->workers
                             ? sl_read_ahead(workload, simulation->workers, options->should_stop)
                             : workload;
}

bool sl_simulation_begin(sl_simulation *simulation, sl_error *error) {
  bool found = false;
  bool ok = sl_gpu_begin_kernel(simulation->gpu, simulation->workload, &found, error);
  simulation->is_running = ok && found;
  if (!simulation->is_running)
    sl_workload_warn(simulation->workload, simulation->options.warnings);
  return ok;
}

bool sl_simulation_step(sl_simulation *simulation, uint64_t until_ps, sl_error *error) {
  assert(simulation->is_running);
  bool done = false, ok = sl_gpu_step(simulation->gpu, until_ps, &done, error);
  if (ok && !done)
    return true;
  simulation->is_running = false;
  sl_workload_warn(simulation->workload, simulation->options.warnings);
  if (!ok || !sl_gpu_finish_kernel(simulation->gpu, &simulation->kernel, error))
    return false;
  sl_warn_of_kernel(&simulation->caveats, simulation->options.config, &simulation->kernel,
                    simulation->options.warnings);
  if (simulation->recorder.waves) {
    sl_waves_end_kernel(simulation->recorder.waves);
    sl_model_waves_end_kernel(simulation->model_waves);
  }
  return true;
}

bool sl_simulation_close_waves(sl_simulation *simulation, const sl_error *outcome,
                               sl_error *error) {
  sl_waves *waves = simulation->recorder.waves;
  simulation->recorder.waves = NULL;
  sl_waves_summary summary;
  if (!waves || !sl_waves_close(waves, outcome, &summary, error))
    return !waves;
  if (simulation->model_waves && !sl_model_waves_check(simulation->model_waves, error))
    return false;
  const char *path = simulation->options.waves->waves.path;
  if (!summary.recorded && outcome->status == SL_OK)
    sl_warn(simulation->options.warnings, SL_WARNING,
            "%s is empty: the run never reached its window or trigger", path);
  else if (summary.history_was_cut)
    sl_warn(simulation->options.warnings, SL_WARNING,
            "%s starts at cycle %" PRIu64 ": earlier ones did not fit in memory", path,
            summary.from_cycle);
  return true;
}

void sl_simulation_close(sl_simulation *simulation) {
  sl_waves_close(simulation->recorder.waves, NULL, NULL, &(sl_error){0});
  sl_model_waves_destroy(simulation->model_waves);
  sl_gpu_destroy(simulation->gpu);
  sl_cosim_destroy(simulation->cosim);
  sl_workload_destroy(simulation->workload);
  sl_workers_destroy(simulation->workers);
  *simulation = (sl_simulation){0};
}
