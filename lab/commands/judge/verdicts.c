#include "lab/commands/judge/verdicts.h"

bool lab_judge(lab_verdicts *verdicts, lab_study *study, size_t workers, sl_error *error) {
  size_t count = study->observation_count;
  lab_question *questions = sl_arena_alloc(&study->arena, count, sizeof *questions);
  *verdicts =
      (lab_verdicts){.study = study,
                     .predictions = sl_arena_alloc(&study->arena, study->hypothesis_count * count,
                                                   sizeof(lab_prediction))};
  if (!questions || !verdicts->predictions)
    return sl_fail_memory(error);
  for (size_t i = 0; i < count; i++)
    questions[i] = study->observations[i].question;
  lab_predictions predictions = {.study = study,
                                 .hypotheses = study->hypotheses,
                                 .hypothesis_count = study->hypothesis_count,
                                 .questions = questions,
                                 .question_count = count,
                                 .workers = workers,
                                 .results = verdicts->predictions};
  if (!lab_predict(&predictions, error))
    return false;
  verdicts->runs = predictions.runs;
  for (size_t i = 0; i < study->hypothesis_count; i++)
    verdicts->survivor_count += lab_survives(verdicts, i);
  return true;
}

bool lab_refutes(const lab_verdicts *verdicts, size_t hypothesis, size_t observation) {
  return !lab_range_holds(verdicts->study->observations[observation].allowed,
                          lab_predicted(verdicts, hypothesis, observation)->value);
}

size_t lab_first_refutation(const lab_verdicts *verdicts, size_t hypothesis) {
  size_t first = 0;
  while (first < verdicts->study->observation_count && !lab_refutes(verdicts, hypothesis, first))
    first++;
  return first;
}

const char *lab_verdict_left_out(const lab_verdicts *verdicts, size_t hypothesis) {
  bool survives = lab_survives(verdicts, hypothesis);
  const char *first = NULL;
  for (size_t i = 0; i < verdicts->study->observation_count; i++) {
    const char *left_out = lab_predicted(verdicts, hypothesis, i)->left_out;
    bool refutes = lab_refutes(verdicts, hypothesis, i);
    if (refutes && !left_out)
      return NULL;
    if (!first && (survives || refutes))
      first = left_out;
  }
  return first;
}

bool lab_verdicts_check(const lab_verdicts *verdicts, sl_error *error) {
  const lab_study *study = verdicts->study;
  for (size_t row = 0; row < study->hypothesis_count; row++) {
    for (size_t column = 0; column < study->observation_count; column++) {
      const char *failure = lab_predicted(verdicts, row, column)->failure;
      if (failure)
        return sl_fail(error, SL_CHECK_FAILED, "the hypothesis %s fails a check on %s: %s",
                       study->hypotheses[row].name, study->observations[column].name, failure);
    }
  }
  return true;
}

lab_text lab_prediction_text(const lab_prediction *prediction) {
  return prediction->failure ? (lab_text){"failed"} : lab_value_text(prediction->value);
}

const char *lab_refutation_text(sl_arena *arena, const lab_verdicts *verdicts, size_t hypothesis,
                                size_t observation) {
  const lab_observation *seen = &verdicts->study->observations[observation];
  const lab_prediction *predicted = lab_predicted(verdicts, hypothesis, observation);
  if (predicted->failure)
    return sl_arena_format(arena, "%s: the run fails a check: %s", seen->name, predicted->failure);
  const char *text = sl_arena_format(
      arena, "%s: it predicts %s = %s, against %s", seen->name, seen->question.quantity.name,
      lab_value_text(predicted->value).text, lab_range_text(seen->measured).text);
  if (seen->allowed.high > seen->measured.high)
    text = sl_arena_format(arena, "%s (%s with the tolerance)", text,
                           lab_range_text(seen->allowed).text);
  return predicted->left_out ? sl_arena_format(arena, "%s; this " LAB_LEFT_OUT_TEXT, text) : text;
}

lab_text lab_outcome_text(const lab_verdicts *verdicts) {
  const lab_study *study = verdicts->study;
  return lab_text_of("%zu of %zu %s %s %zu observation%s", verdicts->survivor_count,
                     study->hypothesis_count,
                     study->hypothesis_count == 1 ? "hypothesis" : "hypotheses",
                     verdicts->survivor_count == 1 ? "survives" : "survive",
                     study->observation_count, study->observation_count == 1 ? "" : "s");
}
