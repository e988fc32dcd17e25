// Opens, starts and closes a recording, and sets the signals of the scope "run".
#include "tlm/queue.h"
#include "tlm/util/demangle.h"
#include "waves/lanes.h"
#include "waves/recorder.h"
#include "waves/save_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".fst"

// In an FST header the writer's name follows the timescale, which for us is -12.
static const sl_file_kind waveform_kind = {"\364sectorlab", NULL, NULL};
static const sl_file_kind save_file_kind = {NULL, "[*] ", ""};

static bool check_options(const sl_waves_options *options, sl_error *error) {
  assert(options->period_ps > 0 && (options->trigger != SL_TRIGGER_KERNEL || options->kernel));
  const char *suffix = strrchr(options->path, '.');
  if (!suffix || strcmp(suffix, SUFFIX) != 0)
    return sl_fail_at(error, options->path, 0, "a waveform's name must end with " SUFFIX);
  if (options->to_cycle && options->to_cycle <= options->from_cycle)
    return sl_fail(error, SL_BAD_INPUT,
                   "the waveform's window from cycle %" PRIu64 " to cycle %" PRIu64 " is empty",
                   options->from_cycle, options->to_cycle);
  if (options->trigger == SL_TRIGGER_ADDRESS && options->last_address < options->first_address)
    return sl_fail(error, SL_BAD_INPUT,
                   "the trigger's range from 0x%" PRIx64 " to 0x%" PRIx64 " is empty",
                   options->first_address, options->last_address);
  return true;
}

static void copy_options(sl_waves *waves, const sl_waves_options *options) {
  sl_arena *arena = &waves->arena;
  const char **scopes = sl_arena_alloc(arena, options->scope_count, sizeof *scopes);
  for (size_t i = 0; scopes && i < options->scope_count; i++)
    scopes[i] = sl_arena_format(arena, "%s", options->scopes[i]);
  waves->scope_matched = sl_arena_alloc(arena, options->scope_count, sizeof(bool));
  waves->options = *options;
  waves->options.scopes = scopes;
  waves->options.path = sl_arena_format(arena, "%s", options->path);
  waves->options.kernel = sl_arena_format(arena, "%s", options->kernel ? options->kernel : "");
  static const sl_output_rules default_rules;
  waves->options.rules = options->rules ? options->rules : &default_rules;
}

// The save file names both files by absolute paths. Only their folder is resolved, so that a
// waveform that is a symbolic link is still found beside its save file.
static bool name_files(sl_waves *waves, sl_error *error) {
  sl_arena *arena = &waves->arena;
  const char *name = waves->options.path, *slash = strrchr(name, '/');
  const char *base = slash ? slash + 1 : name, *suffix = strrchr(base, '.');
  char folder[PATH_MAX];
  if (!realpath(sl_arena_format(arena, "%.*s.", (int)(base - name), name), folder))
    return arena->failed
               ? sl_fail_memory(error)
               : sl_fail_at(error, name, 0, "cannot write a waveform: %s", strerror(errno));
  waves->absolute_stem = sl_arena_format(arena, "%s/%.*s", folder, (int)(suffix - base), base);
  waves->save_output = (sl_output){sl_arena_format(arena, "%.*s.gtkw", (int)(suffix - name), name),
                                   &save_file_kind, true};
  if (strpbrk(waves->absolute_stem, "\r\n")) // the save file is read line by line
    return sl_fail_at(error, name, 0, "cannot write a waveform: its path has a line break");
  return !arena->failed || sl_fail_memory(error);
}

// Whether the save file's name is taken by a file that may not be replaced. If so, adds a note.
static bool keeps_users_save_file(const sl_waves *waves) {
  if (sl_output_is_allowed(&waves->save_output, waves->options.rules, &(sl_error){0}))
    return false;
  if (waves->options.warnings)
    sl_warn(waves->options.warnings, SL_NOTE,
            "%s is kept, since it may hold your own layout; --force replaces it",
            waves->save_output.name);
  return true;
}

static bool open_files(sl_waves *waves, sl_error *error) {
  const sl_waves_options *options = &waves->options;
  struct stat old;
  bool is_regular = stat(options->path, &old) != 0 || S_ISREG(old.st_mode);
  sl_output waveform = {options->path, &waveform_kind, options->is_unnamed};
  if (is_regular && !sl_output_open(&waves->fst_output, &waveform, options->rules, error))
    return false;
  if (!*waves->fst_output.draft) // libfst seeks, so it cannot write to a device or a pipe
    return sl_fail_at(error, options->path, 0,
                      "cannot write a waveform: this is not a regular file of its own");
  return sl_fst_open(&waves->dump.file, &waves->fst_output, error) &&
         (keeps_users_save_file(waves) ||
          sl_output_check(&waves->save_output, options->rules, error));
}

static bool create(sl_waves *waves, const sl_waves_options *options, sl_error *error) {
  copy_options(waves, options);
  if (waves->arena.failed)
    return sl_fail_memory(error);
  const sl_signal text = {.kind = SL_SIGNAL_TEXT};
  waves->kernel = sl_recorder_add(waves, "run.kernel", &text);
  waves->dump.cycle =
      sl_recorder_add(waves, "run.cycle", &(sl_signal){.role = SL_SIGNAL_COUNT, .bits = 48});
  waves->request = sl_recorder_add(waves, "run.request", &text);
  waves->failure = sl_recorder_add(waves, "run.failure", &text);
  waves->writer.dump = &waves->dump;
  waves->dump.period_ps = options->period_ps;
  waves->trigger_ps = SL_NEVER;
  return name_files(waves, error) && open_files(waves, error);
}

static void destroy(sl_waves *waves) {
  sl_output_discard(&waves->fst_output);
  sl_history_free(&waves->history);
  sl_arena_free(&waves->arena);
  free(waves);
}

sl_waves *sl_waves_open(const sl_waves_options *options, sl_error *error) {
  if (!check_options(options, error))
    return NULL;
  sl_waves *waves = calloc(1, sizeof *waves);
  if (!waves) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  if (create(waves, options, error))
    return waves;
  if (waves->dump.file.writer)
    sl_fst_close(&waves->dump.file, &(sl_error){0});
  destroy(waves);
  return NULL;
}

static bool check_scopes(const sl_waves *waves, const sl_sim *sim, sl_error *error) {
  for (size_t i = 0; i < waves->options.scope_count; i++) {
    if (waves->scope_matched[i])
      continue;
    sl_error_set(error, SL_BAD_INPUT, "no signal is in the scope '%s'", waves->options.scopes[i]);
    if (sim->queues)
      sl_error_append(error, "; paths look like %s and %s", sim->queues->name,
                      sim->last_queue->name);
    return false;
  }
  return true;
}

bool sl_waves_start(sl_waves *waves, sl_sim *sim, sl_error *error) {
  const sl_waves_options *options = &waves->options;
  sl_lanes_declare(waves, sim);
  if (!check_scopes(waves, sim, error) || !sl_dump_declare(&waves->dump, &waves->arena, error))
    return false;
  if (options->uses_thread)
    sl_writer_use_thread(&waves->writer, &waves->arena);
  waves->sim = sim;
  waves->is_armed = options->trigger != SL_TRIGGER_NONE;
  waves->before_ps = sl_recorder_time_ps(waves, 0, options->before_cycles);
  waves->to_ps = options->to_cycle ? sl_recorder_time_ps(waves, 0, options->to_cycle) : SL_NEVER;
  waves->from_ps = options->trigger == SL_TRIGGER_KERNEL && !options->before_cycles
                       ? SL_NEVER
                       : sl_recorder_time_ps(waves, 0, options->from_cycle);
  sim->alarm = (sl_alarm){.fire = sl_recorder_catch_up, .context = waves, .at_ps = waves->from_ps};
  sl_recorder_catch_up(waves);
  return true;
}

static bool can_fire(const sl_waves *waves) {
  uint64_t now_ps = waves->sim->now_ps;
  return waves->is_armed && now_ps / waves->options.period_ps >= waves->options.from_cycle &&
         now_ps < waves->to_ps;
}

void sl_waves_begin_kernel(sl_waves *waves, uint64_t number, const char *name) {
  sl_waves_end_kernel(waves);
  char text[SL_SIGNAL_TEXT_BYTES] = "";
  snprintf(text, sizeof text, "%" PRIu64, number);
  const char *wanted = waves->options.kernel;
  char *demangled = sl_demangle(name);
  if (waves->options.trigger == SL_TRIGGER_KERNEL && can_fire(waves) &&
      (strcmp(wanted, text) == 0 || sl_name_matches(wanted, name))) {
    sl_recorder_fire(waves);
    sl_recorder_catch_up(waves);
    waves->in_trigger_kernel = true;
  }
  snprintf(text, sizeof text, "%" PRIu64 ": %s", number, demangled ? demangled : name);
  free(demangled);
  sl_waves_set(waves, waves->kernel, text);
}

void sl_waves_end_kernel(sl_waves *waves) {
  sl_recorder_catch_up(waves);
  if (waves->kernel->has_latest)
    sl_waves_set(waves, waves->kernel, (char[SL_SIGNAL_TEXT_BYTES]){0});
  if (waves->in_trigger_kernel)
    sl_recorder_count_down(waves);
  waves->in_trigger_kernel = false;
}

// False if the failure is outside the window.
static bool mark_failure(sl_waves *waves, const char *message) {
  if (can_fire(waves))
    sl_recorder_fire(waves);
  if (!sl_waves_listens(waves))
    return false;
  char text[SL_SIGNAL_TEXT_BYTES] = "";
  snprintf(text, sizeof text, "%.*s", (int)strcspn(message, "\n"), message);
  sl_waves_set(waves, waves->failure, text);
  sl_waves_pin(waves, message);
  return true;
}

// Detaches from the model, and returns the end of the last cycle that was recorded.
static uint64_t stop_recording(sl_waves *waves) {
  sl_recorder_catch_up(waves);
  if (waves->source_has_begun && waves->source.end)
    waves->source.end(waves->source.context);
  sl_lanes_detach(waves);
  sl_writer_stop(&waves->writer);
  waves->sim->alarm.fire = NULL;
  uint64_t last_ps = sl_max(waves->sim->now_ps, waves->latest_ps);
  return sl_min(last_ps + waves->options.period_ps, waves->to_ps);
}

// What GTKWave opens on: the failure, or else the followed request, or else the busiest stretch.
static sl_view choose_view(sl_waves *waves, const char *failure, uint64_t end_ps) {
  sl_focus *focus = &waves->dump.focus;
  sl_focus_finish(focus, waves->dump.signals, !failure);
  sl_view view = {.from_ps = focus->best_stretch * focus->stretch_ps,
                  .span_ps = focus->stretch_ps,
                  .marker_ps = SL_NEVER,
                  .trigger_ps = waves->trigger_ps,
                  .failure = failure,
                  .shows_request = waves->followed_steps};
  if (failure) {
    view.marker_ps = waves->sim->now_ps;
    view.from_ps = view.marker_ps - sl_min(view.marker_ps, view.span_ps / 2);
  } else if (waves->followed_steps && waves->last_step_ps >= waves->dump.begin_ps) {
    view.marker_ps = view.from_ps = sl_max(waves->first_step_ps, waves->dump.begin_ps);
    view.span_ps = sl_max(view.span_ps, (waves->last_step_ps - view.from_ps) * 9 / 8);
    if (waves->options.marker_ps)
      view.marker_ps = waves->options.marker_ps;
  }
  if (!failure && !waves->followed_steps && !focus->best_score) { // only levels: the whole run
    view.from_ps = waves->dump.begin_ps;
    view.span_ps = sl_max(view.span_ps, end_ps - sl_min(end_ps, view.from_ps));
  }
  view.from_ps = sl_min(view.from_ps, end_ps - sl_min(end_ps, view.span_ps));
  view.from_ps = sl_max(view.from_ps, waves->dump.begin_ps);
  return view;
}

// A recording that a write has cut short is better than none, but does not replace a whole one.
static bool is_worth_keeping(const sl_waves *waves, bool is_whole, sl_error *error) {
  if (!waves->sim || is_whole || waves->options.whole_or_nothing)
    return waves->sim && is_whole;
  if (!waves->dump.file.is_damaged && access(waves->options.path, F_OK) != 0)
    return true;
  sl_error_append(error, "; it is dropped, and any older one is kept");
  return false;
}

// The user may have saved a layout during the run, so the rule is asked again.
static bool write_save_file(const sl_waves *waves, const sl_view *view, sl_error *error) {
  sl_output_file file;
  if (keeps_users_save_file(waves))
    return true;
  if (!sl_output_open(&file, &waves->save_output, waves->options.rules, error))
    return false;
  sl_write_save_file(file.stream, waves->absolute_stem, &waves->dump, view);
  return sl_output_commit(&file, error);
}

bool sl_waves_close(sl_waves *waves, const sl_error *outcome, sl_waves_summary *summary,
                    sl_error *error) {
  if (summary)
    *summary = (sl_waves_summary){0};
  if (!waves)
    return true;
  sl_dump *dump = &waves->dump;
  sl_error own = {0};
  bool has_signals = waves->sim || sl_dump_declare(dump, &waves->arena, &own);
  bool failed = waves->sim && outcome && outcome->status == SL_CHECK_FAILED &&
                mark_failure(waves, outcome->message);
  uint64_t end_ps = waves->sim ? stop_recording(waves) : 0, period_ps = waves->options.period_ps;
  if (summary && dump->has_begun)
    *summary = (sl_waves_summary){.recorded = true,
                                  .from_cycle = dump->begin_ps / period_ps,
                                  .to_cycle = sl_divide_up(end_ps, period_ps),
                                  .history_was_cut = waves->history_was_cut,
                                  .followed_steps = waves->followed_steps};
  if (has_signals && !dump->has_begun) // GTKWave refuses a file in which no time passes
    sl_dump_begin(dump, end_ps++);
  if (failed) // room to read the message in
    end_ps += dump->focus.stretch_ps / 2;
  if (has_signals)
    sl_dump_end(dump, end_ps);
  sl_view view = choose_view(waves, failed ? outcome->message : NULL, end_ps);
  bool ok = sl_fst_close(&dump->file, &own);
  if (is_worth_keeping(waves, ok, &own))
    ok = sl_output_commit(&waves->fst_output, &own) && write_save_file(waves, &view, &own) && ok;
  if (!ok)
    *error = own;
  destroy(waves);
  return ok;
}
