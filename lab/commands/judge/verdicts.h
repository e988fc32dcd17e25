// A judged study, and each of its forms.
#pragma once

#include "lab/commands/judge/predict.h"

typedef struct lab_verdicts {
  lab_study *study;
  lab_prediction *predictions; // in the study's arena: a row of observations for each hypothesis
  size_t runs, survivor_count;
} lab_verdicts;

bool lab_judge(lab_verdicts *verdicts, lab_study *study, size_t workers, sl_error *error);

static inline const lab_prediction *lab_predicted(const lab_verdicts *verdicts, size_t hypothesis,
                                                  size_t observation) {
  return &verdicts->predictions[hypothesis * verdicts->study->observation_count + observation];
}

// A prediction that is undefined, or whose run failed a check, is refuted too.
bool lab_refutes(const lab_verdicts *verdicts, size_t hypothesis, size_t observation);

// The first observation that refutes a hypothesis; their count if it survives.
size_t lab_first_refutation(const lab_verdicts *verdicts, size_t hypothesis);

static inline bool lab_survives(const lab_verdicts *verdicts, size_t hypothesis) {
  return lab_first_refutation(verdicts, hypothesis) == verdicts->study->observation_count;
}

#define LAB_LEFT_OUT_TEXT "rests on left-out traffic"

// Why the verdict rests on left-out traffic, or NULL if it does not. A survivor's does if any of
// its runs lacks traffic, and a refutation does if every run that refutes lacks some.
const char *lab_verdict_left_out(const lab_verdicts *verdicts, size_t hypothesis);

// What is printed after a verdict: that text in brackets, or nothing.
static inline const char *lab_verdict_caveat(const lab_verdicts *verdicts, size_t hypothesis) {
  return lab_verdict_left_out(verdicts, hypothesis) ? " (" LAB_LEFT_OUT_TEXT ")" : "";
}

// Fails with SL_CHECK_FAILED if some run failed a check.
bool lab_verdicts_check(const lab_verdicts *verdicts, sl_error *error);

// The value, or "failed".
lab_text lab_prediction_text(const lab_prediction *prediction);

// "unrolled: hwkeep is 1, against 0.25 to 0.26"
const char *lab_refutation_text(sl_arena *arena, const lab_verdicts *verdicts, size_t hypothesis,
                                size_t observation);

// "1 of 5 hypotheses survives 6 observations"
lab_text lab_outcome_text(const lab_verdicts *verdicts);

void lab_verdicts_print_table(const lab_verdicts *verdicts);
void lab_verdicts_print_json(const lab_verdicts *verdicts);
bool lab_verdicts_write_page(const lab_verdicts *verdicts, const char *path, sl_error *error);

// The matrix of hypotheses and observations, for people: what is allowed, and one hypothesis.
void lab_matrix_add_limits(lab_table *table, const lab_study *study);
void lab_matrix_add_hypothesis(lab_table *table, const lab_verdicts *verdicts, size_t hypothesis);

// Fills and ends a table of the observations, as lab_table_end does.
json_t *lab_report_evidence(const lab_study *study, lab_table table);
