#include "lab/simulation/failure.h"

#include "bridges/testbench/replay.h"
#include "bridges/testbench/shrink.h"
#include "bridges/verilator/inputs.h"
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "lab/report/text.h"

#include <string.h>
#include <unistd.h>

// The work of shrinking is counted in evaluations and not in time, so that it repeats exactly.
enum {
  SHRINK_BUDGET = 4000000,
  TRIAL_COST = 100,
  POLL_COST = 20,        // of the watchdog
  POLLS_OF_A_TRIAL = 64, // after which a loop that was endless counts as such again
  MAX_STEMS = 1000,
};

static const sl_file_kind replay_kind = {NULL, "# ", ""};

typedef struct trials {
  lab_bench bench;
  const sl_error *wanted;
  uint64_t spent;
} trials;

static sl_verdict play_trial(void *context, const sl_stimulus *stimulus) {
  trials *self = context;
  sl_error error = {0};
  if (self->spent + self->bench.watchdog.polls * POLL_COST > SHRINK_BUDGET ||
      lab_stop_requested() || !lab_bench_renew(&self->bench, &error))
    return SL_ORACLE_GIVES_UP;
  bool passed = sl_stimulus_play(stimulus, self->bench.block, self->bench.clock, &error);
  self->spent += TRIAL_COST + sl_max(self->bench.clock->cycle, stimulus->count);
  return !passed && sl_same_failure(self->wanted->message, error.message) ? SL_STIMULUS_FAILS
                                                                          : SL_STIMULUS_PASSES;
}

static bool shrink(const lab_subject *subject, sl_stimulus *stimulus, const sl_error *failure) {
  trials self = {.wanted = failure};
  sl_error ignored;
  lab_status("shrinking the failure");
  bool is_unknown = strstr(failure->message, SL_IS_UNKNOWN) || strstr(failure->message, "power-on");
  lab_bench_options options = {.quiet = true, .skips_unknowns = !is_unknown};
  bool fails = lab_bench_open(&self.bench, subject, options, &ignored);
  if (strstr(failure->message, SL_ENDLESS_LOOP))
    self.bench.watchdog.limit_polls = POLLS_OF_A_TRIAL;
  // A block with several roles may have been written for the settings of this one alone.
  bool fixed_settings =
      sl_has_several_roles(stimulus->shape.kind) && !subject->options->any_hash_settings;
  fails = fails && sl_shrink(stimulus, &(sl_shrink_oracle){play_trial, &self, fixed_settings});
  lab_bench_close(&self.bench, NULL, &ignored);
  lab_clear_status();
  return fails;
}

static bool may_write_waves(const char *path) {
  if (access(path, F_OK) != 0)
    return true;
  sl_error refusal;
  sl_waves_options options = {
      .path = path, .period_ps = 1, .rules = &lab_output_rules, .is_unnamed = true};
  sl_waves *waves = sl_waves_open(&options, &refusal);
  return waves && sl_waves_close(waves, NULL, NULL, &refusal);
}

// Takes the first of STEM, STEM-2, STEM-3 and so on under which no file of the user's is replaced.
static lab_failure_files name_files(const lab_subject *subject, bool with_replay) {
  lab_failure_files files = {0};
  const char *named = subject->options->stem;
  for (unsigned number = 1; number <= MAX_STEMS; number++) {
    char stem[PATH_MAX - sizeof ".replay"];
    snprintf(stem, sizeof stem, number == 1 ? "%s%s" : "%s%s-%u",
             named ? named : sl_block_word(subject->site.shape.kind), named ? "" : "-failure",
             number);
    snprintf(files.waves_path, PATH_MAX, "%s.fst", stem);
    if (with_replay)
      snprintf(files.replay_path, PATH_MAX, "%s.replay", stem);
    sl_error refusal;
    sl_output replay = {files.replay_path, &replay_kind, true};
    if ((!with_replay || sl_output_is_allowed(&replay, &lab_output_rules, &refusal)) &&
        may_write_waves(files.waves_path))
      break;
  }
  return files;
}

bool lab_failure_files_wanted(const sl_failure_options *options) {
  return !options->stem || strcmp(options->stem, "none") != 0;
}

// Adds a space and a word, quoted for a shell if it needs that.
static void append_word(sl_error *error, const char *word) {
  bool plain = *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                           "0123456789_-+=.,/:@")];
  sl_error_append(error, plain ? " " : " '");
  for (; *word; word++)
    sl_error_append(error, *word == '\'' ? "'\\'%c" : "%c", *word);
  sl_error_append(error, "%s", plain ? "" : "'");
}

static void append_options(sl_error *error, const char *option, const char *const *values) {
  for (; values && *values; values++) {
    append_word(error, option);
    append_word(error, *values);
  }
}

// The command that plays a replay, after any variables that the module's file lists need.
static void append_replay_command(sl_error *error, const lab_subject *subject, const char *path) {
  const sl_rtl_source *source = subject->choice.source;
  sl_arena arena = {0};
  sl_rtl_inputs inputs;
  if (source && sl_rtl_inputs_read(&inputs, &arena, source, NULL, &(sl_error){0}) &&
      inputs.variables.count) {
    append_word(error, "env");
    for (size_t i = 0; i < inputs.variables.count; i++)
      append_word(error, inputs.variables.items[i]);
  }
  sl_arena_free(&arena);
  sl_error_append(error, " sectorlab verify %s", sl_block_word(subject->site.shape.kind));
  if (source) {
    for (size_t i = 0; source->files[i]; i++)
      append_options(error, source->is_list && source->is_list[i] ? "--rtl-filelist" : "--rtl",
                     (const char *[]){source->files[i], NULL});
    append_options(error, "--rtl-top", (const char *[]){source->top, NULL});
    append_options(error, "--rtl-include", source->include_folders);
    append_options(error, "--rtl-param", source->parameters);
    append_options(error, "--rtl-define", source->defines);
    append_options(error, "--verilator-arg", source->verilator_arguments);
  }
  append_options(error, "--replay", (const char *[]){path, NULL});
}

// Forgets the waveform's path if there is a `problem` with it.
static void tell_of_waves(const sl_error *problem, lab_failure_files *files, sl_error *error) {
  if (problem->status != SL_OK) {
    sl_error_append(error, "\n  no waveform: %s", problem->message);
    *files->waves_path = '\0';
    return;
  }
  char path[PATH_MAX + 1];
  snprintf(path, sizeof path, "%.*s.gtkw", (int)(strlen(files->waves_path) - strlen(".fst")),
           files->waves_path);
  sl_error_append(error, "\n  waveform:  gtkwave");
  append_word(error, path);
}

// Plays a stimulus into a waveform. `outcome` is how that ended, and `problem` what went wrong
// besides.
static void draw(const lab_subject *subject, const sl_stimulus *stimulus, const char *path,
                 sl_error *outcome, sl_error *problem) {
  lab_bench bench;
  lab_bench_options options = {.quiet = true, .waves_path = path, .waves_of_a_failure = true};
  if (lab_bench_open(&bench, subject, options, problem) && lab_bench_renew(&bench, problem))
    sl_stimulus_play(stimulus, bench.block, bench.clock, outcome);
  lab_bench_close(&bench, outcome, problem);
}

static void leave_block(sl_block *block) {
  (void)block;
}

// A waveform of the pins as they were recorded, with no module behind them.
static void draw_recorded(const lab_subject *subject, const sl_stimulus *stimulus,
                          const sl_any_pins *last_rtl_pins, const char *path,
                          const sl_error *outcome, sl_error *problem) {
  static const sl_block_ops ops = {sl_block_pass, sl_block_pass, leave_block, NULL};
  sl_block nothing = {&ops}, *sides[2] = {NULL};
  lab_bench bench;
  lab_bench_options options = {.waves_path = path, .waves_of_a_failure = true};
  if (lab_bench_open(&bench, subject, options, problem)) {
    sl_waves *waves = bench.recorder.waves;
    bench.site.name = subject->site.name;
    if (subject->choice.mode == SL_COSIM_LOCKSTEP)
      sides[1] = sl_block_waves_wrap(waves, &bench.site, "c", &nothing);
    sides[0] = sl_block_waves_wrap(waves, &bench.site, "rtl", &nothing);
    if (sl_waves_start(waves, &bench.sim, problem))
      sl_stimulus_show(stimulus, last_rtl_pins, sides, bench.clock, problem);
  }
  lab_bench_close(&bench, outcome, problem);
  sl_block_destroy(sides[0]);
  sl_block_destroy(sides[1]);
}

static bool write_replay(const lab_subject *subject, const sl_stimulus *stimulus,
                         const char *comment, sl_error again, const char *path, sl_error *error) {
  sl_replay replay;
  if (!sl_replay_of(&replay, stimulus, &subject->site, subject->choice.mode == SL_COSIM_RTL))
    return sl_fail_memory(error);
  sl_output_file file;
  if (!sl_output_open(&file, &(sl_output){path, &replay_kind, true}, &lab_output_rules, error))
    return false;
  sl_replay_write(&replay, comment, file.stream);
  fprintf(file.stream, "# again:%s\n", lab_replace_controls(again.message, '?'));
  return sl_output_commit(&file, error);
}

static void save_shrunk(const lab_subject *subject, const sl_stimulus *stimulus,
                        lab_failure_files *files, sl_error *error) {
  sl_error outcome = {0}, problem = {0};
  draw(subject, stimulus, files->waves_path, &outcome, &problem);
  const char *message = outcome.status == SL_CHECK_FAILED ? outcome.message : "";
  files->cycles = sl_stimulus_cycles(stimulus);
  sl_error_append(error, "\nShrunk to %s cycle%s of the block alone%s%.*s",
                  lab_grouped(files->cycles).text, files->cycles == 1 ? "" : "s",
                  *message ? ":\n  " : "", (int)strcspn(message, "\n"), message);
  tell_of_waves(&problem, files, error);
  sl_error again = {0};
  append_replay_command(&again, subject, files->replay_path);
  if (strlen(again.message) > sizeof again.message / 2) // hundreds of --rtl
    sl_error_set(&again, SL_OK, " give `sectorlab verify` the module's options and --replay %s",
                 files->replay_path);
  if (write_replay(subject, stimulus, message, again, files->replay_path, &problem)) {
    sl_error_append(error, "\n  again:    %s", again.message);
    return;
  }
  sl_error_append(error, "\n  no replay: %s", problem.message);
  *files->replay_path = '\0';
}

lab_failure_files lab_failure_save(const sl_cosim *cosim, const sl_failure_options *options,
                                   sl_error *error) {
  lab_failure_files files = {0};
  sl_cosim_failure failure;
  if (error->status != SL_CHECK_FAILED || !lab_failure_files_wanted(options) ||
      !sl_cosim_find_failure(cosim, &failure))
    return files;
  lab_subject subject = {*sl_recording_site(failure.recording), failure.choice, options};
  sl_stimulus stimulus = sl_recording_stimulus(failure.recording);
  bool has_replay = shrink(&subject, &stimulus, error);
  if (has_replay || !lab_stop_requested())
    files = name_files(&subject, has_replay);
  if (has_replay) {
    save_shrunk(&subject, &stimulus, &files, error);
  } else if (!lab_stop_requested()) {
    sl_error problem = {0};
    draw_recorded(&subject, &stimulus, failure.rtl_pins, files.waves_path, error, &problem);
    sl_error_append(error,
                    "\nThere is no replay: the block's last %s steps do not fail on their own. "
                    "The waveform has its ports as they were.",
                    lab_grouped(stimulus.count).text);
    tell_of_waves(&problem, &files, error);
  }
  sl_stimulus_free(&stimulus);
  return files;
}

lab_failure_files lab_failure_draw(const lab_subject *subject, const sl_stimulus *stimulus,
                                   sl_error *error) {
  lab_failure_files files = {0};
  if (error->status != SL_CHECK_FAILED || !lab_failure_files_wanted(subject->options))
    return files;
  sl_error outcome = {0}, problem = {0};
  files = name_files(subject, false);
  draw(subject, stimulus, files.waves_path, &outcome, &problem);
  tell_of_waves(&problem, &files, error);
  return files;
}
