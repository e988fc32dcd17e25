// A deciding experiment for people and for scripts: the predictions, the command that makes the
// probe, and the lines that take its export back into the study.
#include "lab/cli/outcome.h"
#include "lab/commands/judge/search.h"
#include "lab/commands/judge/verdicts.h"
#include "lab/commands/judge/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct next_steps {
  const char *name; // of the evidence, the program and the export
  const char *probe_command, *evidence;
} next_steps;

static bool has_evidence(const lab_study *study, const char *name) {
  for (const lab_section *section = study->head.next; section; section = section->next)
    if (section->kind == LAB_EVIDENCE && !strcmp(section->name, name))
      return true;
  return false;
}

// The kernel's name, with the first number that the study has not used.
static const char *fresh_name(lab_study *study, const char *input) {
  const char *slash = strrchr(input, '/'), *base = slash ? slash + 1 : input, *name;
  int length = 0;
  while (length < 32 && (isalnum((unsigned char)base[length]) || (length && base[length] == '_')))
    length++;
  unsigned number = 0;
  do
    name = sl_arena_format(&study->arena, "%.*s-%u", length ? length : 5, length ? base : "probe",
                           ++number);
  while (has_evidence(study, name));
  return name;
}

// A path from the current folder, as the study must spell it.
static const char *seen_from_study(lab_study *study, const char *path) {
  if (!*study->folder || *path == '/')
    return path;
  char *folder = realpath(study->folder, NULL), *file = realpath(path, NULL);
  if (folder && file) {
    const char *from = sl_arena_format(&study->arena, "%s/", folder[1] ? folder : ""), *up = "";
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == file[i]; i++)
      shared = from[i] == '/' ? i + 1 : shared;
    for (const char *at = from + shared; *at; at++)
      up = *at == '/' ? sl_arena_format(&study->arena, "../%s", up) : up;
    path = sl_arena_format(&study->arena, "%s%s", up, file + shared);
  }
  free(folder);
  free(file);
  return path;
}

static next_steps steps_for(const lab_search *search) {
  lab_study *study = search->study;
  sl_arena *arena = &study->arena;
  const lab_observable *observable = search->best.observable;
  lab_setup setup = search->best.setup;
  next_steps steps = {.name = fresh_name(study, setup.input)};
  steps.probe_command = sl_arena_format(arena, "sectorlab probe %s -o %s.cu",
                                        lab_input_words(arena, &setup, true), steps.name);
  if (!sl_embedded_find(sl_builtin_kernels, setup.input))
    setup.input = seen_from_study(study, setup.input);
  const char *lines = sl_arena_format(
      arena, "[evidence %s]\nrun = %s\n%s = %s\n", steps.name,
      lab_input_words(arena, &setup, false),
      setup.gpu         ? "gpu"
      : setup.like_path ? "gpu_like"
                        : "config",
      setup.gpu ? setup.gpu
                : seen_from_study(study, setup.like_path ? setup.like_path : setup.config_path));
  for (size_t i = 0; i < setup.settings.count; i++)
    if (!setup.settings.list[i].line)
      lines = sl_arena_format(arena, "%s%s = %s\n", lines, setup.settings.list[i].key,
                              setup.settings.list[i].value);
  steps.evidence = sl_arena_format(arena, "%smetric = %s\n", lines, observable->quantity.name);
  if (lab_quantity_uses(&observable->quantity, LAB_LOAD_LATENCY)) // which ncu does not count
    steps.evidence =
        sl_arena_format(arena, "%srange = LOW to HIGH\nsource = YOUR TIMING\n", steps.evidence);
  else
    steps.evidence = sl_arena_format(arena, "%sncu = %s.csv\n", steps.evidence, steps.name);
  steps.evidence =
      sl_arena_format(arena, "%stolerance = %s\n", steps.evidence, observable->tolerance_text);
  return steps;
}

static uint64_t pair_count(const lab_search *search) {
  return search->hypothesis_count * (search->hypothesis_count - 1) / 2;
}

static const char *caveat_of(const lab_search *search) {
  return search->left_out ? " (judging the study " LAB_LEFT_OUT_TEXT ")" : "";
}

static void print_effort(const lab_search *search) {
  printf("Tried %s of %s point%s of %s", lab_grouped(search->tried).text,
         lab_value_text(search->points).text, search->points > 1 ? "s" : "",
         lab_shortened(search->setup.input, 100).text);
  if (search->refused)
    printf(" (it refused %s)", lab_grouped(search->refused).text);
  printf(" on %zu hypotheses%s.\n", search->hypothesis_count, caveat_of(search));
}

static json_t *report_predictions(const lab_search *search, lab_format format) {
  lab_table table = {format, .heading_indent = 2, .indent = 2};
  for (size_t i = 0; i < search->hypothesis_count; i++) {
    const lab_prediction *predicted = &search->best.predictions[i];
    LAB_ROW(&table, {"hypothesis", "hypothesis", LAB_TEXT(search->hypotheses[i].name)},
            {"value", search->best.observable->quantity.name, LAB_NUMBER(predicted->value),
             .shown = lab_prediction_text(predicted).text, .width = 9});
  }
  return lab_table_end(&table);
}

static void print_experiment(const lab_search *search) {
  const lab_experiment *best = &search->best;
  const char *metric = best->observable->quantity.name;
  printf("The best tells apart %s of %s pair%s, if %s is measured to within %s:\n\n  %s\n\n",
         lab_grouped(best->pairs_apart).text, lab_grouped(pair_count(search)).text,
         pair_count(search) > 1 ? "s" : "", metric, best->observable->tolerance_text,
         lab_run_words(&search->study->arena, &best->setup, NULL));
  report_predictions(search, LAB_TABLE);
  next_steps steps = steps_for(search);
  printf("\nThis writes it as a CUDA program, and prints the commands that measure it:\n\n  %s\n\n",
         steps.probe_command);
  if (sl_embedded_find(lab_builtin_studies, search->study->name))
    printf("Make your own copy of the study with `sectorlab studies %s`.\n", search->study->name);
  printf("Put the export beside the study, and add to the study:\n\n%s", steps.evidence);
}

bool lab_decision_print_table(const lab_search *search, sl_error *error) {
  if (search->hypothesis_count < 2) {
    printf("There is nothing to decide: %s%s survives%s.\n",
           search->hypothesis_count ? "only " : "no hypothesis",
           search->hypothesis_count ? search->hypotheses[0].name : "", caveat_of(search));
    return true;
  }
  print_effort(search);
  if (search->best.pairs_apart)
    print_experiment(search);
  else
    printf("None tells any two apart. Try another kernel, %s--metric or a finer --tolerance.\n",
           lab_search_is_exhaustive(search) ? "" : "a larger --budget, ");
  return !search->study->arena.failed || sl_fail_memory(error);
}

// The values as the kernel has read them, so that 4KiB is a number too.
static json_t *parameters_json(const lab_setup *setup, sl_error *error) {
  sl_workload *kernel = lab_setup_open(setup, error);
  if (!kernel)
    return NULL;
  size_t count = 0;
  const sl_kernel_parameter *parameters = sl_kernel_parameters(kernel, &count);
  json_t *object = json_object();
  for (size_t i = 0; i < count; i++)
    json_object_set_new(object, parameters[i].name, json_integer(parameters[i].value));
  sl_workload_destroy(kernel);
  return object;
}

static json_t *experiment_json(const lab_search *search, sl_error *error) {
  const lab_experiment *best = &search->best;
  next_steps steps = steps_for(search);
  return LAB_OBJECT(
      {"name", LAB_TEXT(steps.name)},
      {"parameters", LAB_NESTED(parameters_json(&best->setup, error))},
      {"metric", LAB_TEXT(best->observable->quantity.name)},
      {"tolerance", LAB_TEXT(best->observable->tolerance_text)},
      {"pairs", LAB_COUNT(pair_count(search))}, {"pairs_apart", LAB_COUNT(best->pairs_apart)},
      {"predictions", LAB_NESTED(report_predictions(search, LAB_JSON))},
      {"probe_command", LAB_TEXT(steps.probe_command)}, {"evidence", LAB_TEXT(steps.evidence)});
}

bool lab_decision_print_json(const lab_search *search, sl_error *error) {
  json_t *experiment = search->best.pairs_apart ? experiment_json(search, error) : NULL;
  lab_scratch.failed |= search->study->arena.failed;
  if (error->status != SL_OK) {
    json_decref(experiment);
    return false;
  }
  json_t *names = json_array();
  for (size_t i = 0; i < search->hypothesis_count; i++)
    json_array_append_new(names, lab_json_text(search->hypotheses[i].name));
  json_t *points =
      LAB_OBJECT({"all", LAB_NUMBER(search->points)}, {"tried", LAB_COUNT(search->tried)},
                 {"refused", LAB_COUNT(search->refused)});
  LAB_PRINT_JSON({"study", LAB_TEXT(search->study->name)},
                 {"kernel", LAB_TEXT(search->setup.input)}, {"hypotheses", LAB_NESTED(names)},
                 {"points", LAB_NESTED(points)}, {"experiment", LAB_NESTED(experiment)},
                 LAB_WARNINGS_CELL);
  return true;
}
