#include "lab/judge/predict.h"

#include "lab/judge/reader.h"
#include "lab/judge/words.h"
#include "lab/judge/workers.h"
#include "lab/report/explanation.h"
#include "lab/simulation/simulation.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct failure {
  char text[512]; // empty if there was none
} failure;

// A group is the questions that share a setup. Job j is group j % count of hypothesis j / count.
typedef struct plan {
  const lab_predictions *asked;
  size_t *group_of, *leaders; // by question; and each group's first question
  size_t group_count;
  double *values;    // these two are shared: as the results,
  failure *failures; // and by job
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

static const lab_question *leader_of(const plan *work, size_t job) {
  return &work->asked->questions[work->leaders[job % work->group_count]];
}

static bool make_model(const plan *work, size_t job, lab_model *model, sl_error *error) {
  const lab_setup *setup = leader_of(work, job)->setup;
  *model = *setup->model;
  return apply(work->asked->study, &setup->settings, model, error) &&
         apply(work->asked->study, &hypothesis_of(work, job)->settings, model, error) &&
         sl_config_settle(&model->config, error);
}

typedef struct needs {
  size_t least_launches, most_launches;
  bool latency;
} needs;

static needs needs_of(const plan *work, size_t group) {
  needs all = {.least_launches = 1};
  for (size_t i = 0; i < work->asked->question_count; i++) {
    const lab_question *question = &work->asked->questions[i];
    if (work->group_of[i] != group)
      continue;
    all.least_launches = sl_max(all.least_launches, question->launch_count);
    all.most_launches =
        sl_max(all.most_launches, question->launches ? question->launch_count : SIZE_MAX);
    all.latency = all.latency || lab_quantity_uses(&question->quantity, LAB_LOAD_LATENCY);
  }
  return all;
}

static void run_launches(const plan *work, size_t group, lab_simulation *simulation,
                         sl_workload *workload, lab_explanation *explanation, tally *tallies,
                         sl_error *error) {
  needs need = needs_of(work, group);
  size_t done = 0;
  for (sl_kernel_result kernel;
       done < need.most_launches && lab_simulation_next(simulation, workload, &kernel, error);
       done++) {
    uint64_t median = explanation ? lab_latency_percentile(explanation, 0.5) : 0;
    for (size_t i = 0; i < work->asked->question_count; i++) {
      const lab_question *question = &work->asked->questions[i];
      if (work->group_of[i] != group ||
          (question->launches && (done >= question->launch_count || !question->launches[done])))
        continue;
      sl_ncu_view_add(&tallies[i].view, &kernel);
      tallies[i].latency_cycles = median ? (double)median : NAN;
    }
    if (explanation)
      lab_explanation_reset(explanation);
  }
  if (error->status == SL_OK && done < need.least_launches)
    sl_error_set(error, SL_BAD_INPUT, "there is no launch %zu; the input has %zu",
                 need.least_launches, done);
}

static void simulate(const plan *work, size_t job, tally *tallies, sl_error *error) {
  const lab_rtl_options *rtl = hypothesis_of(work, job)->rtl;
  size_t group = job % work->group_count;
  lab_model model;
  sl_workload *workload = make_model(work, job, &model, error)
                              ? lab_setup_open(leader_of(work, job)->setup, error)
                              : NULL;
  if (!workload)
    return;
  lab_simulation simulation;
  lab_explanation *explanation = NULL;
  if (lab_simulation_open(&simulation, &model, rtl, NULL, error) &&
      (!needs_of(work, group).latency ||
       (explanation = lab_explanation_create(simulation.gpu, error)))) {
    simulation.next_status_seconds = INFINITY; // the status line counts runs
    run_launches(work, group, &simulation, workload, explanation, tallies, error);
  }
  lab_simulation_close(&simulation, error);
  lab_explanation_destroy(explanation);
  sl_workload_destroy(workload);
}

static bool run_job(void *context, size_t job, sl_error *error) {
  const plan *work = context;
  size_t count = work->asked->question_count;
  tally *tallies = calloc(count, sizeof *tallies);
  if (!tallies)
    return sl_fail_memory(error);
  simulate(work, job, tallies, error);
  for (size_t i = 0; i < count; i++) {
    if (work->group_of[i] != job % work->group_count)
      continue;
    double values[LAB_NO_METRIC] = {[LAB_LOAD_LATENCY] = tallies[i].latency_cycles};
    lab_metrics_of_model(&tallies[i].view, 1, values);
    work->values[job / work->group_count * count + i] =
        error->status == SL_OK ? lab_quantity_of(&work->asked->questions[i].quantity, values) : NAN;
  }
  free(tallies);
  if (error->status == SL_CHECK_FAILED) {
    snprintf(work->failures[job].text, sizeof(failure), "%.*s",
             (int)sl_min(strcspn(error->message, "\n"), sizeof(failure) - 1), error->message);
    error->status = SL_OK;
  }
  return error->status == SL_OK;
}

// Setups are equal if their commands are.
static bool make_groups(plan *work, sl_arena *scratch) {
  const lab_question *questions = work->asked->questions;
  size_t count = work->asked->question_count;
  const char **commands = sl_arena_take(scratch, count, sizeof *commands);
  work->group_of = sl_arena_take(scratch, count, sizeof *work->group_of);
  work->leaders = sl_arena_take(scratch, count, sizeof *work->leaders);
  if (!commands || !work->group_of || !work->leaders)
    return false;
  for (size_t i = 0; i < count; i++) {
    const char *command = lab_run_words(scratch, questions[i].setup, NULL);
    size_t group = 0;
    while (group < work->group_count && strcmp(commands[group], command) != 0)
      group++;
    if (group == work->group_count) {
      commands[group] = command;
      work->leaders[work->group_count++] = i;
    }
    work->group_of[i] = group;
  }
  return !scratch->failed;
}

// Says which run it was, and gives the error a line of the study if it has none.
static bool blame(const plan *work, size_t job, bool is_hypothesis, sl_arena *scratch,
                  sl_error *error) {
  const lab_study *study = work->asked->study;
  const lab_hypothesis *hypothesis = hypothesis_of(work, job);
  const lab_question *question = leader_of(work, job);
  size_t length = strlen(study->text.name);
  bool has_line =
      !strncmp(error->message, study->text.name, length) && error->message[length] == ':';
  if (!has_line && (is_hypothesis || question->line))
    lab_study_blame(study, is_hypothesis ? hypothesis->line : question->line, error);
  sl_error_append(error, "\n  in the hypothesis %s, on %s", hypothesis->name,
                  lab_run_words(scratch, question->setup, NULL));
  return false;
}

// Every config is checked before the first run, so that a mistake in the last costs no time.
static bool run_all(plan *work, size_t runs, sl_arena *scratch, sl_error *error) {
  lab_model model;
  for (size_t job = 0; job < runs; job++)
    if (!make_model(work, job, &model, error))
      return blame(work, job, true, scratch, error);
  size_t failed = 0;
  if (lab_jobs_run(&(lab_jobs){runs, work->asked->workers, run_job, work}, &failed, error))
    return true;
  return failed < runs && blame(work, failed, hypothesis_of(work, failed)->rtl, scratch, error);
}

static void keep_results(const plan *work, lab_predictions *predictions) {
  for (size_t row = 0; row < predictions->hypothesis_count; row++) {
    for (size_t column = 0; column < predictions->question_count; column++) {
      size_t cell = row * predictions->question_count + column;
      const char *text = work->failures[row * work->group_count + work->group_of[column]].text;
      predictions->results[cell] =
          (lab_prediction){work->values[cell],
                           *text ? sl_arena_format(&predictions->study->arena, "%s", text) : NULL};
    }
  }
}

static bool carry_out(plan *work, lab_predictions *predictions, sl_arena *scratch,
                      sl_error *error) {
  size_t runs = predictions->runs = predictions->hypothesis_count * work->group_count;
  size_t cells = predictions->hypothesis_count * predictions->question_count;
  if (runs > LAB_MAX_RUNS)
    return sl_fail_at(error, predictions->study->text.name, 0,
                      "it needs %s runs, and the limit is %s; split the study",
                      lab_grouped(runs).text, lab_grouped(LAB_MAX_RUNS).text);
  work->values = lab_shared_take(cells * sizeof(double));
  work->failures = lab_shared_take(runs * sizeof(failure));
  bool ok =
      work->values && work->failures ? run_all(work, runs, scratch, error) : sl_fail_memory(error);
  if (ok)
    keep_results(work, predictions);
  lab_shared_free(work->values, cells * sizeof(double));
  lab_shared_free(work->failures, runs * sizeof(failure));
  return ok;
}

bool lab_predict(lab_predictions *predictions, sl_error *error) {
  sl_arena scratch = {0};
  plan work = {.asked = predictions};
  predictions->runs = 0;
  bool ok = make_groups(&work, &scratch) || sl_fail_memory(error);
  if (ok && work.group_count)
    ok = carry_out(&work, predictions, &scratch, error);
  sl_arena_free(&scratch);
  return ok;
}
