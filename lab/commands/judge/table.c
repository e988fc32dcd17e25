// The verdicts for a terminal: the matrix, each refutation, and the survivors.
#include "lab/commands/judge/verdicts.h"
#include "lab/commands/judge/words.h"

enum { MAX_ROWS = 32 };

static void add_labels(lab_table *table, const char *name, const char *link, const char *verdict,
                       const char *style) {
  bool is_page = table->format == LAB_HTML;
  LAB_CELLS(table,
            {NULL, is_page ? "hypothesis" : "", LAB_TEXT(name), .link = link,
             .style = link ? NULL : "faint"},
            {NULL, is_page ? "verdict" : "", LAB_TEXT(verdict), .style = style});
}

void lab_matrix_add_limits(lab_table *table, const lab_study *study) {
  for (int is_high = 0; is_high < 2; is_high++) {
    add_labels(table, is_high ? "to" : "allowed from", NULL, "", NULL);
    for (size_t i = 0; i < study->observation_count; i++) {
      const lab_observation *seen = &study->observations[i];
      double limit = is_high ? seen->allowed.high : seen->allowed.low;
      LAB_CELLS(table, {NULL, seen->name, LAB_NUMBER(limit), .shown = lab_value_text(limit).text,
                        .style = "faint", .tip = seen->question.quantity.name});
    }
    lab_table_end_row(table);
  }
}

void lab_matrix_add_hypothesis(lab_table *table, const lab_verdicts *verdicts, size_t hypothesis) {
  const lab_study *study = verdicts->study;
  bool survives = lab_survives(verdicts, hypothesis);
  lab_text link = lab_text_of("#hypothesis-%zu", hypothesis + 1);
  lab_text verdict = lab_text_of("%s%s", survives ? "survives" : "refuted",
                                 lab_verdict_caveat(verdicts, hypothesis));
  add_labels(table, study->hypotheses[hypothesis].name, link.text, verdict.text,
             survives ? "good" : "poor");
  for (size_t i = 0; i < study->observation_count; i++) {
    const lab_prediction *predicted = lab_predicted(verdicts, hypothesis, i);
    LAB_CELLS(table,
              {NULL, "", LAB_NUMBER(predicted->value), .shown = lab_prediction_text(predicted).text,
               .is_marked = lab_refutes(verdicts, hypothesis, i)});
  }
  lab_table_end_row(table);
}

static void add_refutation_counts(lab_table *table, const lab_verdicts *verdicts) {
  add_labels(table, "refutes", NULL, "", NULL);
  for (size_t column = 0; column < verdicts->study->observation_count; column++) {
    size_t refuted = 0;
    for (size_t i = 0; i < verdicts->study->hypothesis_count; i++)
      refuted += lab_refutes(verdicts, i, column);
    LAB_CELLS(table, {NULL, "", LAB_COUNT(refuted)});
  }
  lab_table_end_row(table);
}

static void print_matrix(const lab_verdicts *verdicts, const size_t *rows, size_t count) {
  const lab_study *study = verdicts->study;
  lab_table table = {.title = "", .frozen_columns = 2};
  if (!study->observation_count)
    return;
  lab_matrix_add_limits(&table, study);
  for (size_t i = 0; i < count; i++)
    lab_matrix_add_hypothesis(&table, verdicts, rows[i]);
  if (count < study->hypothesis_count)
    add_refutation_counts(&table, verdicts);
  lab_table_end(&table);
  if (count < study->hypothesis_count)
    printf("\nOf more than %d hypotheses only survivors are listed, and at most that many;\n"
           "--report and --format json have them all.\n",
           MAX_ROWS);
  else if (verdicts->survivor_count < study->hypothesis_count)
    puts("* outside what the evidence allows");
}

void lab_verdicts_print_table(const lab_verdicts *verdicts) {
  const lab_study *study = verdicts->study;
  size_t rows[MAX_ROWS] = {0}, count = 0; // all hypotheses, or of a large study the first survivors
  for (size_t i = 0; i < study->hypothesis_count && count < MAX_ROWS; i++)
    if (study->hypothesis_count <= MAX_ROWS || lab_survives(verdicts, i))
      rows[count++] = i;
  printf("%s%s%s\n", lab_shortened(study->name, 100).text, *study->about ? ": " : "", study->about);
  print_matrix(verdicts, rows, count);
  for (size_t i = 0; i < count; i++) {
    const lab_hypothesis *hypothesis = &study->hypotheses[rows[i]];
    size_t column = lab_first_refutation(verdicts, rows[i]);
    if (!lab_survives(verdicts, rows[i]))
      printf("\n%s is refuted by %s\n  %s\n", hypothesis->name,
             lab_refutation_text(&lab_scratch, verdicts, rows[i], column),
             lab_waveform_command(&lab_scratch, hypothesis, &study->observations[column]));
  }
  printf("\n%s%s\n", lab_outcome_text(verdicts).text, verdicts->survivor_count ? ":" : ".");
  for (size_t i = 0; i < count; i++) {
    const lab_hypothesis *hypothesis = &study->hypotheses[rows[i]];
    const char *about =
        *hypothesis->about ? hypothesis->about : lab_hypothesis_words(&lab_scratch, hypothesis);
    if (lab_survives(verdicts, rows[i]))
      printf("  %s%s%s%s\n", hypothesis->name, *about ? ": " : "", about,
             lab_verdict_caveat(verdicts, rows[i]));
  }
  if (verdicts->survivor_count > 1)
    puts("`sectorlab decide` looks for the experiment that tells them apart.");
}
