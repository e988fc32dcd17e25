// What each hypothesis predicts for each question, by simulation. Questions about the same setup
// share one run.
#pragma once

#include "lab/commands/judge/study.h"

enum { LAB_MAX_RUNS = 1 << 18 };

typedef struct lab_prediction {
  double value;         // NAN if it is undefined, or the run failed
  const char *failure;  // the check that the run failed, such as a block's contract; or NULL
  const char *left_out; // the run's first warning that memory traffic is missing; or NULL
} lab_prediction;

typedef struct lab_predictions {
  lab_study *study; // it keeps the texts, and collects the runs' warnings
  const lab_hypothesis *hypotheses;
  size_t hypothesis_count;
  const lab_question *questions;
  size_t question_count;
  size_t workers;
  lab_prediction *results; // the caller's: all questions of the first hypothesis, then the next
  size_t runs;             // how many it took
} lab_predictions;

// A failed check is a result. Anything else that stops a run is an error, and so is a file that
// has changed since the study was opened.
bool lab_predict(lab_predictions *predictions, sl_error *error);
