#include "lab/commands/judge/predict.h"

#include "lab/cli/outcome.h"
#include "lab/cli/pool.h"
#include "lab/cli/simulation.h"
#include "lab/commands/judge/reader.h"
#include "lab/commands/judge/words.h"
#include "lab/commands/run/explanation.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// A group is the questions that share a setup. Job j is group j % count of hypothesis j / count.
typedef struct plan {
  const lab_predictions *asked;
  size_t *group_of;        // by question
  size_t *first_questions; // by group
  size_t group_count;
  sl_warnings *warnings; // by job, so that their order does not depend on timing
  size_t failed_job;     // the lowest that has ended with an error, or SIZE_MAX
  sl_error failure;
  time_t checked_at; // when the snapshot was last checked
} plan;

// What the launches that count for one question have given so far.
typedef struct tally {
  sl_ncu_view view;
  double latency_cycles;
} tally;

static bool apply(const lab_study *study, const lab_settings *settings, lab_model *model,
                  sl_error *error) {
  for (size_t i = 0; i < settings->count; i++) {
    const lab_setting *setting = &settings->list[i];
    char place[SL_PARAM_TEXT_BYTES] = "--set";
    if (setting->line)
      snprintf(place, sizeof place, "%.130s:%" PRIu64, study->text.name, setting->line);
    if (!sl_config_set(&model->config, setting->key, setting->value, place, error))
      return false;
  }
  return true;
}

static const lab_hypothesis *hypothesis_of(const plan *work, size_t job) {
  return &work->asked->hypotheses[job / work->group_count];
}

static const lab_question *first_question_of(const plan *work, size_t job) {
  return &work->asked->questions[work->first_questions[job % work->group_count]];
}

static bool make_model(const plan *work, size_t job, lab_model *model, sl_error *error) {
  const lab_setup *setup = first_question_of(work, job)->setup;
  *model = *setup->model;
  return apply(work->asked->study, &setup->settings, model, error) &&
         apply(work->asked->study, &hypothesis_of(work, job)->settings, model, error);
}

typedef struct needs {
  size_t min_launches, max_launches;
  bool latency;
} needs;

static needs needs_of(const plan *work, size_t group) {
  needs all = {.min_launches = 1};
  for (size_t i = 0; i < work->asked->question_count; i++) {
    const lab_question *question = &work->asked->questions[i];
    if (work->group_of[i] != group)
      continue;
    all.min_launches = sl_max(all.min_launches, question->launch_count);
    all.max_launches =
        sl_max(all.max_launches, question->launches ? question->launch_count : SIZE_MAX);
    all.latency = all.latency || lab_quantity_uses(&question->quantity, LAB_LOAD_LATENCY);
  }
  return all;
}

static void run_launches(const plan *work, size_t group, lab_simulation *simulation,
                         lab_explanation *explanation, tally *tallies, sl_error *error) {
  needs need = needs_of(work, group);
  size_t done = 0;
  for (const sl_kernel_result *kernel;
       done < need.max_launches && (kernel = lab_simulation_next(simulation, error)); done++) {
    if (explanation && !lab_explanation_gather(explanation, &kernel->counters, error))
      return;
    uint64_t median = explanation ? lab_latency_percentile(explanation, 0.5) : 0;
    for (size_t i = 0; i < work->asked->question_count; i++) {
      const lab_question *question = &work->asked->questions[i];
      if (work->group_of[i] != group ||
          (question->launches && (done >= question->launch_count || !question->launches[done])))
        continue;
      sl_ncu_view_add(&tallies[i].view, kernel);
      tallies[i].latency_cycles = median ? (double)median : NAN;
    }
    if (explanation)
      lab_explanation_reset(explanation);
  }
  if (error->status == SL_OK && done < need.min_launches)
    sl_error_set(error, SL_BAD_INPUT, "there is no launch %zu; the input has %zu",
                 need.min_launches, done);
}

static void simulate(const plan *work, size_t job, tally *tallies, sl_error *error) {
  const sl_rtl_settings *rtl = hypothesis_of(work, job)->rtl;
  size_t group = job % work->group_count;
  lab_model model;
  sl_workload *workload = make_model(work, job, &model, error) && lab_model_settle(&model, error)
                              ? lab_setup_open(first_question_of(work, job)->setup, error)
                              : NULL;
  if (!workload)
    return;
  lab_simulation simulation = {.model = &model,
                               .rtl = rtl,
                               .hides_status = true,
                               .is_monitored = needs_of(work, group).latency};
  lab_explanation *explanation = NULL;
  if (lab_simulation_open(&simulation, workload, error) &&
      (!simulation.is_monitored ||
       (explanation = lab_explanation_create(simulation.core.gpu, error))))
    run_launches(work, group, &simulation, explanation, tallies, error);
  lab_simulation_close(&simulation, error);
  lab_explanation_destroy(explanation);
}

static void check_prediction(const lab_quantity *quantity, const tally *counted) {
  if (quantity->is_hwkeep && counted->view.l1_stores[SL_SPACE_LOCAL].sectors)
    sl_warn(&lab_warnings, SL_WARNING,
            "hwkeep counts the L2 writes of local stores too, so it does not show merging alone");
}

// The output is a double for each question of the job's group.
static void run_job(void *context, size_t job, FILE *output, sl_error *error) {
  const plan *work = context;
  tally *tallies = calloc(work->asked->question_count, sizeof *tallies);
  if (!tallies) {
    (void)sl_fail_memory(error);
    return;
  }
  simulate(work, job, tallies, error);
  for (size_t i = 0; i < work->asked->question_count; i++) {
    if (work->group_of[i] != job % work->group_count)
      continue;
    double values[LAB_NO_METRIC] = {[LAB_LOAD_LATENCY] = tallies[i].latency_cycles};
    lab_metrics_of_model(&tallies[i].view, 1, values);
    const lab_quantity *quantity = &work->asked->questions[i].quantity;
    double value = lab_quantity_of(quantity, values);
    if (error->status == SL_OK)
      check_prediction(quantity, &tallies[i]);
    fwrite(&value, sizeof value, 1, output);
  }
  free(tallies);
}

static bool is_wanted(void *context, size_t job) {
  return job < ((const plan *)context)->failed_job;
}

static bool collect(void *context, lab_job *job, sl_error *error) {
  plan *work = context;
  lab_study *study = work->asked->study;
  lab_prediction outcome = {.value = NAN};
  if (job->error.status == SL_CHECK_FAILED) {
    outcome.failure = sl_arena_format(&study->arena, "%.*s", (int)strcspn(job->error.message, "\n"),
                                      job->error.message);
  } else if (job->error.status != SL_OK && job->number < work->failed_job) {
    work->failed_job = job->number;
    sl_error_set(&work->failure, job->error.status, "%s%s", job->crashed ? "the run " : "",
                 job->error.message);
  }
  for (size_t i = 0; i < job->warnings.count && !outcome.left_out; i++)
    if (job->warnings.items[i].severity == SL_LEFT_OUT)
      outcome.left_out = sl_arena_format(&study->arena, "%s", job->warnings.items[i].text);
  work->warnings[job->number] = job->warnings;
  job->warnings = (sl_warnings){0};
  size_t count = work->asked->question_count, offset = 0;
  for (size_t i = 0; i < count; i++) {
    if (work->group_of[i] != job->number % work->group_count)
      continue;
    if (job->error.status == SL_OK)
      memcpy(&outcome.value, job->output + offset, sizeof outcome.value);
    offset += sizeof outcome.value;
    work->asked->results[job->number / work->group_count * count + i] = outcome;
  }
  // The check after the last job is what counts. This one saves a long study from running in vain.
  bool is_due = work->checked_at != time(NULL);
  work->checked_at = time(NULL);
  return !is_due || lab_snapshot_check(&study->snapshot, error);
}

// Setups are equal if their commands are.
static bool make_groups(plan *work, sl_arena *scratch) {
  const lab_question *questions = work->asked->questions;
  size_t count = work->asked->question_count;
  const char **commands = sl_arena_alloc(scratch, count, sizeof *commands);
  work->group_of = sl_arena_alloc(scratch, count, sizeof *work->group_of);
  work->first_questions = sl_arena_alloc(scratch, count, sizeof *work->first_questions);
  if (!commands || !work->group_of || !work->first_questions)
    return false;
  for (size_t i = 0; i < count; i++) {
    const char *command = lab_run_words(scratch, questions[i].setup, NULL);
    size_t group = 0;
    while (group < work->group_count && strcmp(commands[group], command) != 0)
      group++;
    if (group == work->group_count) {
      commands[group] = command;
      work->first_questions[work->group_count++] = i;
    }
    work->group_of[i] = group;
  }
  return !scratch->failed;
}

// Adds to the error which run has failed, and a line of the study if it has none.
static bool blame(const plan *work, size_t job, bool is_hypothesis, sl_arena *scratch,
                  sl_error *error) {
  const lab_study *study = work->asked->study;
  const lab_hypothesis *hypothesis = hypothesis_of(work, job);
  const lab_question *question = first_question_of(work, job);
  size_t length = strlen(study->text.name);
  bool has_line =
      !strncmp(error->message, study->text.name, length) && error->message[length] == ':';
  if (!has_line && (is_hypothesis || question->line))
    lab_study_blame(study, is_hypothesis ? hypothesis->line : question->line, error);
  sl_error_append(error, "\n  in the hypothesis %s, on %s", hypothesis->name,
                  lab_run_words(scratch, question->setup, NULL));
  return false;
}

static void keep_warnings(const plan *work, size_t runs, sl_arena *scratch) {
  lab_study *study = work->asked->study;
  for (size_t job = 0; job < runs; job++) {
    sl_warnings *warnings = &work->warnings[job];
    const char *name =
        !warnings->count
            ? ""
            : sl_arena_format(scratch, "%s on %s", hypothesis_of(work, job)->name,
                              lab_input_words(scratch, first_question_of(work, job)->setup, false));
    for (size_t i = 0; i < warnings->count; i++)
      lab_run_warnings_add(&study->warnings, &warnings->items[i], name, &study->arena);
    sl_warnings_clear(warnings);
  }
  study->run_count += runs;
}

// Every config is checked before the first run, so that a mistake in the last costs no time.
static bool run_all(plan *work, size_t runs, sl_arena *scratch, sl_error *error) {
  lab_study *study = work->asked->study;
  if (runs > LAB_MAX_RUNS)
    return sl_fail_at(error, study->text.name, 0,
                      "it needs %s runs, and the limit is %s; split the study",
                      lab_grouped(runs).text, lab_grouped(LAB_MAX_RUNS).text);
  lab_model model;
  for (size_t job = 0; job < runs; job++) {
    const sl_rtl_settings *rtl = hypothesis_of(work, job)->rtl;
    if (!make_model(work, job, &model, error) || !sl_config_settle(&model.config, error) ||
        (rtl && !lab_snapshot_add_modules(&study->snapshot, rtl, &model.config, error)))
      return blame(work, job, true, scratch, error);
  }
  if (!(work->warnings = sl_arena_alloc(scratch, runs, sizeof *work->warnings)))
    return sl_fail_memory(error);
  lab_pool pool = {.job_count = runs,
                   .workers = work->asked->workers,
                   .noun = "run",
                   .context = work,
                   .is_wanted = is_wanted,
                   .run = run_job,
                   .collect = collect};
  bool ok = lab_pool_run(&pool, error) && lab_snapshot_check(&study->snapshot, error);
  keep_warnings(work, runs, scratch);
  if (!ok || work->failed_job == SIZE_MAX)
    return ok && (!(scratch->failed || study->arena.failed) || sl_fail_memory(error));
  *error = work->failure;
  return blame(work, work->failed_job, hypothesis_of(work, work->failed_job)->rtl, scratch, error);
}

bool lab_predict(lab_predictions *predictions, sl_error *error) {
  sl_arena scratch = {0};
  plan work = {.asked = predictions, .failed_job = SIZE_MAX};
  bool ok = make_groups(&work, &scratch) || sl_fail_memory(error);
  predictions->runs = predictions->hypothesis_count * work.group_count;
  ok = ok && (!work.group_count || run_all(&work, predictions->runs, &scratch, error));
  sl_arena_free(&scratch);
  return ok;
}
