#include "lab/simulation/bench.h"

#include "lab/cli/outcome.h"
#include "lab/cli/signals.h"

enum { PERIOD_PS = 1000, CYCLES_BEFORE_A_FAILURE = 10000 };

bool lab_bench_open(lab_bench *bench, const lab_subject *subject, lab_bench_options options,
                    sl_error *error) {
  static const sl_globs every_block = {{"*"}, 1};
  *bench = (lab_bench){.site = subject->site};
  bench->site.clock = bench->clock = sl_sim_clock(&bench->sim, PERIOD_PS);
  bench->site.name = sl_block_word(subject->site.shape.kind);
  sl_cosim_config config = {.recording_bytes = options.keeps_steps ? SL_STIMULUS_MAX_BYTES : 0,
                            .rtl = options.quiet ? (sl_rtl_options){0} : lab_rtl_reporting,
                            .thorough =
                                options.skips_unknowns ? SL_NO_CHECK_AT_ALL : SL_EVERY_INSTANCE};
  config.roles[subject->site.role] = subject->choice;
  sl_watchdog_guard(&bench->watchdog, subject->options->timeout_seconds, lab_stop_requested,
                    &config.rtl);
  if (options.waves_path) {
    sl_waves_options waves = {.path = options.waves_path,
                              .period_ps = PERIOD_PS,
                              .rules = &lab_output_rules,
                              .warnings = &lab_warnings,
                              .is_unnamed = options.waves_of_a_failure,
                              .whole_or_nothing = true,
                              .trigger =
                                  options.waves_of_a_failure ? SL_TRIGGER_FAILURE : SL_TRIGGER_NONE,
                              .before_cycles = CYCLES_BEFORE_A_FAILURE};
    bench->recorder.internals = subject->options->shows_internals ? &every_block : NULL;
    bench->recorder.waves = sl_waves_open(&waves, error);
    if (!bench->recorder.waves)
      return false;
    sl_block_waves_watch(&bench->recorder, &config);
  }
  bench->cosim = sl_cosim_create(&config, error);
  sl_block_factory factory = sl_cosim_factory(bench->cosim);
  return bench->cosim && factory.fit(factory.context, &bench->site, error);
}

bool lab_bench_renew(lab_bench *bench, sl_error *error) {
  sl_block_destroy(bench->block);
  sl_clock_move(bench->clock, 0);
  sl_block_factory factory = sl_cosim_factory(bench->cosim);
  if (!factory.make(factory.context, &bench->site, &bench->block, error))
    return false;
  assert(bench->block);
  return !bench->recorder.waves || sl_waves_start(bench->recorder.waves, &bench->sim, error);
}

bool lab_bench_close(lab_bench *bench, const sl_error *outcome, sl_error *error) {
  bool closed = sl_waves_close(bench->recorder.waves, outcome, NULL, error);
  sl_block_destroy(bench->block);
  sl_cosim_destroy(bench->cosim);
  sl_sim_free(&bench->sim);
  return closed;
}
