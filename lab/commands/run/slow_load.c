#include "lab/commands/run/slow_load.h"

#include "lab/cli/outcome.h"
#include "lab/commands/run/diagnosis.h"

static void search(lab_simulation *simulation, lab_diagnosis *diagnosis, sl_journey *journey,
                   sl_error *error) {
  const sl_journey *found = &diagnosis->in_run.journey;
  bool takes_first = diagnosis->quarry.latency_cycles != UINT64_MAX;
  for (const sl_kernel_result *kernel; !(takes_first && found->id) &&
                                       (kernel = lab_simulation_next(simulation, error)) &&
                                       lab_diagnosis_gather(diagnosis, kernel, error);)
    lab_diagnosis_reset(diagnosis);
  if (error->status == SL_OK && !sl_journey_copy(journey, found))
    (void)sl_fail_memory(error);
}

// The middle of the longest wait, where the signals' values show its cause.
static uint64_t marker_ps_of(const sl_journey *journey) {
  uint64_t start_ps = journey->start_ps, longest_ps = 0, marker_ps = 0;
  for (const sl_journey_step *step = journey->steps; step < journey->steps + journey->count;
       step++) {
    if (sl_step_waits(step) && step->end_ps - start_ps > longest_ps) {
      longest_ps = step->end_ps - start_ps;
      marker_ps = start_ps + longest_ps / 2;
    }
    start_ps = step->end_ps;
  }
  return marker_ps;
}

static void aim(sl_wave_settings *settings, const sl_journey *journey, uint64_t period_ps) {
  sl_waves_options *waves = &settings->waves;
  uint64_t before = settings->has_before ? waves->before_cycles : SL_TRIGGER_CYCLES;
  uint64_t after = settings->has_after ? waves->after_cycles : SL_TRIGGER_CYCLES;
  uint64_t first = journey->start_ps / period_ps;
  uint64_t end = sl_journey_end_ps(journey) / period_ps + 1 + after;
  waves->trigger = SL_TRIGGER_NONE;
  settings->has_before = settings->has_after = false;
  waves->from_cycle = sl_max(waves->from_cycle, first - sl_min(first, before));
  waves->to_cycle = waves->to_cycle ? sl_min(waves->to_cycle, end) : end;
  settings->journey = journey;
  if (waves->follows && waves->request_id != journey->id)
    return;
  waves->follows = true;
  waves->request_id = journey->id;
  waves->marker_ps = marker_ps_of(journey);
}

bool lab_aim_at_slow_load(const lab_simulation *like, sl_workload *workload,
                          sl_wave_settings *settings, sl_journey *journey, sl_error *error) {
  lab_quarry quarry = {0, settings->latency_cycles, settings->waves.from_cycle,
                       settings->waves.to_cycle};
  sl_rtl_settings rtl = *like->rtl;
  rtl.failure.stem = "none";
  lab_simulation simulation = {
      .model = like->model, .rtl = &rtl, .threads = like->threads, .is_monitored = true};
  lab_diagnosis *diagnosis = NULL;
  // Warnings of totals would differ from the second run's, if this one stops early.
  sl_warnings kept = lab_warnings;
  lab_warnings = (sl_warnings){0};
  if (lab_simulation_open(&simulation, workload, error) &&
      (diagnosis = lab_diagnosis_create(simulation.core.gpu, false, quarry, error)))
    search(&simulation, diagnosis, journey, error);
  bool ok = lab_simulation_close(&simulation, error);
  lab_diagnosis_destroy(diagnosis);
  sl_warnings_clear(&lab_warnings);
  lab_warnings = kept;
  settings->latency_cycles = 0;
  if (journey->id)
    aim(settings, journey, sl_period_ps(like->model->config.clock.sm_mhz));
  if (error->status != SL_CHECK_FAILED)
    return ok;
  *error = (sl_error){0};
  return true;
}
