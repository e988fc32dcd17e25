// A study: hypotheses about a GPU, and the evidence that they must agree with.
// docs/guide/studies.md describes its file. All paths here are usable from the current folder.
#pragma once

#include "lab/cli/input.h"
#include "lab/cli/model_options.h"
#include "lab/cli/run_warnings.h"
#include "lab/cli/snapshot.h"
#include "lab/commands/judge/quantity.h"
#include "lab/commands/judge/sections.h"

enum { LAB_MAX_HYPOTHESES = 4096, LAB_MAX_OBSERVATIONS = 512 };

// One key of the config.
typedef struct lab_setting {
  const char *key, *value;
  uint64_t line; // 0 if it is not from the study
} lab_setting;

// No key is there twice.
typedef struct lab_settings {
  lab_setting *list;
  size_t count;
} lab_settings;

typedef struct lab_hypothesis {
  const char *name, *about;
  uint64_t line;
  lab_settings settings;
  const sl_rtl_settings *rtl; // or NULL
  const char **rtl_words;     // the same as options of `sectorlab run`, ending with NULL; or NULL
} lab_hypothesis;

// Everything about a run but its hypothesis.
typedef struct lab_setup {
  const char *input;
  const char **defines; // each NAME=VALUE
  size_t define_count;
  bool partial;                              // a trace may be cut
  const char *gpu, *config_path, *like_path; // one of them
  sl_decimal_mark mark;                      // of an export
  lab_cache_control cache_control;
  lab_settings settings;
  const lab_model *model; // the settings have yet to be applied to it
} lab_setup;

// A quantity of one setup, for which each hypothesis makes a prediction.
typedef struct lab_question {
  const lab_setup *setup;
  lab_quantity quantity;
  const bool *launches; // those that count, up to the last of them; NULL for all
  size_t launch_count;
  uint64_t line; // for messages; 0 if it is not from the study
} lab_question;

typedef struct lab_observation {
  const char *name, *about, *source;
  lab_question question;
  lab_range measured, allowed; // without and with the tolerance
} lab_observation;

typedef struct lab_study {
  const char *name;   // as the user gave it
  const char *folder; // empty, or ending with a slash
  const char *about;
  lab_hypothesis *hypotheses; // at least one
  size_t hypothesis_count;
  lab_observation *observations;
  size_t observation_count;
  bool partial;              // --partial
  lab_snapshot snapshot;     // of every file that it names
  lab_run_warnings warnings; // of the runs so far,
  size_t run_count;          // and their number
  lab_section head;
  struct lab_loaded_model *models;
  sl_text text; // the text and the arena own the memory
  sl_arena arena;
} lab_study;

extern const sl_embedded lab_builtin_studies[];

// A built-in name wins over a file of that name. Close the study even if this fails.
bool lab_study_open(lab_study *study, const char *name, bool partial, sl_error *error);
void lab_study_close(lab_study *study);

// A setup without an input, from the study's head and then from the command line.
bool lab_study_setup(lab_study *study, const lab_model_options *options, lab_setup *setup,
                     sl_error *error);

sl_workload *lab_setup_open(const lab_setup *setup, sl_error *error);

const lab_setting *lab_settings_find(const lab_settings *settings, const char *key);
