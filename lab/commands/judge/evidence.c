// An [evidence] section: a run, and a range or an export that says what it must give.
#include "lab/commands/judge/reader.h"

#include <string.h>
#include <unistd.h>

enum { MAX_LAUNCHES = 1 << 20 };

static const lab_entry *inherited(const lab_study *study, const lab_section *section,
                                  const char *key) {
  const lab_entry *own = lab_section_find(section, key);
  return own ? own : lab_section_find(&study->head, key);
}

static const char *input_of(lab_study *study, const char *word) {
  if (sl_embedded_find(sl_builtin_kernels, word))
    return word;
  const char *path = lab_study_path(study, word);
  // A bare word that names nothing is passed on as it is, to be answered with the nearest kernel.
  bool is_typo = !strpbrk(word, "/.") && access(path, F_OK) != 0 && access(word, F_OK) != 0;
  return is_typo ? word : path;
}

// INPUT [-D NAME=VALUE]..., where the input may have spaces.
static bool read_run(lab_study *study, const char *value, lab_setup *setup, sl_error *error) {
  char *copy = sl_arena_alloc(&study->arena, strlen(value) + 1, 1), *rest = NULL;
  setup->defines = sl_arena_alloc(&study->arena, LAB_MAX_DEFINES, sizeof *setup->defines);
  if (!copy || !setup->defines)
    return sl_fail_memory(error);
  memcpy(copy, value, strlen(value) + 1);
  char *options = strstr(copy, " -D");
  if (strstr(copy, " --"))
    return sl_fail(error, SL_BAD_INPUT,
                   "run takes only INPUT and -D; the GPU and settings have lines of their own");
  if (options)
    *options++ = '\0';
  setup->input = input_of(study, sl_trim(copy));
  setup->partial = study->partial && !sl_input_is_kernel(setup->input);
  if (!lab_snapshot_add_workload(&study->snapshot, setup->input, error))
    return false;
  for (char *word = options ? strtok_r(options, " ", &rest) : NULL; word;
       word = strtok_r(NULL, " ", &rest)) {
    const char *pair = strncmp(word, "-D", 2) != 0 ? NULL
                       : word[2]                   ? word + 2
                                                   : strtok_r(NULL, " ", &rest);
    if (!pair)
      return sl_fail(error, SL_BAD_INPUT, "expected -D NAME=VALUE, not '%.60s'", word);
    if (setup->define_count == LAB_MAX_DEFINES)
      return sl_fail(error, SL_BAD_INPUT, "-D: the limit is %d", LAB_MAX_DEFINES);
    setup->defines[setup->define_count++] = pair;
  }
  sl_workload *workload = lab_setup_open(setup, error);
  bool opens = workload;
  sl_workload_destroy(workload);
  return opens;
}

// Adds an observation for each metric of a list. Several are called NAME/1, NAME/2 and so on.
static bool add_observations(lab_study *study, const lab_observation *pattern, const char *list,
                             sl_error *error) {
  bool is_several = strchr(list, ',');
  for (size_t number = 1; list; number++) {
    char text[2 * sizeof pattern->question.quantity.name];
    size_t length = strcspn(list, ",");
    snprintf(text, sizeof text, "%.*s", (int)length, list);
    list = list[length] ? list + length + 1 : NULL;
    if (study->observation_count == LAB_MAX_OBSERVATIONS)
      return sl_fail(error, SL_BAD_INPUT, "a study has at most %d observations",
                     LAB_MAX_OBSERVATIONS);
    lab_observation *added = &study->observations[study->observation_count++];
    *added = *pattern;
    if (is_several)
      added->name = sl_arena_format(&study->arena, "%s/%zu", pattern->name, number);
    if (!lab_quantity_parse(&added->question.quantity, sl_trim(text), error))
      return false;
  }
  return true;
}

static bool read_range(lab_study *study, const lab_section *section, uint64_t launch,
                       lab_setup *setup, lab_observation *observation, sl_error *error) {
  const lab_entry *range = lab_section_find(section, "range");
  if (!lab_range_parse(&observation->measured, range->value, error))
    return lab_study_blame(study, range->line, error);
  if (launch) {
    bool *launches = sl_arena_alloc(&study->arena, launch, sizeof *launches);
    if (!launches)
      return sl_fail_memory(error);
    launches[launch - 1] = true;
    observation->question.launches = launches;
    observation->question.launch_count = launch;
  }
  return lab_setup_load(study, setup, error) || lab_study_blame(study, section->line, error);
}

// What is wrong with the keys that the section has and lacks; NULL if nothing is.
static const char *mistake_in(const lab_study *study, const lab_section *section) {
  const lab_entry *metric = inherited(study, section, "metric");
  bool has_range = lab_section_find(section, "range"), has_ncu = lab_section_find(section, "ncu");
  if (!lab_section_find(section, "run"))
    return "needs `run = INPUT`: a kernel or a trace";
  if (!metric)
    return "needs a metric, such as `metric = hwkeep`";
  if (has_range == has_ncu)
    return "needs either `range = LOW to HIGH` or `ncu = FILE`";
  if (has_ncu)
    return lab_section_find(section, "tolerance")
               ? NULL
               : "needs a tolerance for its export, such as `tolerance = 5%`";
  if (!inherited(study, section, "source"))
    return "needs `source = ...`, to say where its range is from";
  if (strchr(metric->value, ','))
    return "has one range, so it can have only one metric";
  if ((lab_section_find(section, "decimal") && !lab_section_find(section, "gpu_like")) ||
      lab_section_find(section, "alias"))
    return "has `decimal` or `alias`, which are for `ncu = FILE`";
  return NULL;
}

static bool read_measurements(lab_study *study, const lab_section *section, lab_setup *setup,
                              lab_observation *first, sl_error *error) {
  const lab_entry *launch = lab_section_find(section, "launch");
  const lab_entry *slack = lab_section_find(section, "tolerance");
  size_t count = (size_t)(study->observations + study->observation_count - first);
  uint64_t number = 0;
  lab_tolerance tolerance = {0};
  if (launch && !sl_take_number(launch->value, 1, MAX_LAUNCHES, &number, error))
    return lab_study_blame(study, launch->line, error);
  if (slack && !lab_tolerance_parse(&tolerance, slack->value, error))
    return lab_study_blame(study, slack->line, error);
  if (!(lab_section_find(section, "ncu")
            ? lab_export_read(study, section, number, setup, first, count, error)
            : read_range(study, section, number, setup, first, error)))
    return false;
  for (size_t i = 0; i < count; i++)
    first[i].allowed = lab_range_widened(first[i].measured, tolerance);
  return true;
}

bool lab_evidence_read(lab_study *study, const lab_section *section, sl_error *error) {
  const char *mistake = mistake_in(study, section);
  if (mistake)
    return sl_fail_at(error, study->text.name, section->line, "the evidence %s %s", section->name,
                      mistake);
  lab_setup *setup = sl_arena_alloc(&study->arena, 1, sizeof *setup);
  if (!setup)
    return sl_fail_memory(error);
  if (!lab_setup_read(study, &study->head, setup, error) ||
      !lab_setup_read(study, section, setup, error))
    return false;
  const lab_entry *run = lab_section_find(section, "run"), *ncu = lab_section_find(section, "ncu");
  const lab_entry *about = lab_section_find(section, "about");
  const lab_entry *metric = inherited(study, section, "metric");
  const lab_entry *source =
      ncu ? lab_section_find(section, "source") : inherited(study, section, "source");
  if (!read_run(study, run->value, setup, error))
    return lab_study_blame(study, run->line, error);
  lab_observation pattern = {.name = section->name,
                             .about = about ? about->value : "",
                             .source = source ? source->value
                                       : ncu  ? ncu->value
                                              : "",
                             .question = {.setup = setup, .line = run->line}};
  lab_observation *first = &study->observations[study->observation_count];
  if (!add_observations(study, &pattern, metric->value, error))
    return lab_study_blame(study, metric->line, error);
  return read_measurements(study, section, setup, first, error);
}
