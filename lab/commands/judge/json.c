// The verdicts for scripts.
#include "lab/cli/outcome.h"
#include "lab/commands/judge/verdicts.h"
#include "lab/commands/judge/words.h"

json_t *lab_settings_json(const lab_settings *settings) {
  json_t *object = json_object();
  for (size_t i = 0; i < settings->count; i++)
    json_object_set_new(object, settings->list[i].key, lab_json_text(settings->list[i].value));
  return object;
}

static json_t *range_json(lab_range range) {
  return json_pack("{so so}", "low", lab_json_number(range.low), "high",
                   lab_json_number(range.high));
}

static json_t *observation_json(const lab_observation *seen, sl_arena *arena) {
  return json_pack("{ss so so ss so so so}", "name", seen->name, "about",
                   lab_json_text(seen->about), "run",
                   lab_json_text(lab_run_words(arena, seen->question.setup, NULL)), "metric",
                   seen->question.quantity.name, "measured", range_json(seen->measured), "allowed",
                   range_json(seen->allowed), "source", lab_json_text(seen->source));
}

static json_t *prediction_json(const lab_verdicts *verdicts, size_t row, size_t column,
                               sl_arena *arena) {
  const lab_study *study = verdicts->study;
  const lab_observation *seen = &study->observations[column];
  const lab_prediction *predicted = lab_predicted(verdicts, row, column);
  bool refutes = lab_refutes(verdicts, row, column);
  json_t *object = json_pack("{ss so sb}", "evidence", seen->name, "value",
                             lab_json_number(predicted->value), "agrees", !refutes);
  if (predicted->failure)
    json_object_set_new(object, "failure", lab_json_text(predicted->failure));
  if (predicted->left_out)
    json_object_set_new(object, "left_out", lab_json_text(predicted->left_out));
  if (refutes)
    json_object_set_new(object, "waveform_command",
                        lab_json_text(lab_waveform_command(arena, &study->hypotheses[row], seen)));
  return object;
}

// NULL if there is no memory.
static json_t *hypothesis_json(const lab_verdicts *verdicts, size_t row) {
  const lab_study *study = verdicts->study;
  const lab_hypothesis *hypothesis = &study->hypotheses[row];
  json_t *refuted_by = json_array(), *predictions = json_array();
  sl_arena arena = {0};
  bool ok = true;
  for (size_t column = 0; ok && column < study->observation_count; column++)
    ok = !json_array_append_new(predictions, prediction_json(verdicts, row, column, &arena)) &&
         (!lab_refutes(verdicts, row, column) ||
          !json_array_append_new(refuted_by, json_string(study->observations[column].name)));
  const char *verdict = lab_survives(verdicts, row) ? "survives" : "refuted";
  const char *left_out = lab_verdict_left_out(verdicts, row);
  json_t *warnings = json_array();
  if (left_out)
    json_array_append_new(
        warnings,
        lab_json_text(sl_arena_format(&arena, "this verdict " LAB_LEFT_OUT_TEXT ": %s", left_out)));
  json_t *object =
      json_pack("{so ss so so so so so}", "name", lab_json_text(hypothesis->name), "verdict",
                ok && !arena.failed ? verdict : NULL, "warnings", warnings, "refuted_by",
                refuted_by, "about", lab_json_text(hypothesis->about), "settings",
                lab_settings_json(&hypothesis->settings), "predictions", predictions);
  sl_arena_free(&arena);
  return object;
}

bool lab_verdicts_print_json(const lab_verdicts *verdicts, sl_error *error) {
  lab_study *study = verdicts->study;
  json_t *hypotheses = json_array(), *evidence = json_array();
  bool ok = true;
  for (size_t i = 0; ok && i < study->hypothesis_count; i++)
    ok = !json_array_append_new(hypotheses, hypothesis_json(verdicts, i));
  for (size_t i = 0; ok && i < study->observation_count; i++)
    ok = !json_array_append_new(evidence, observation_json(&study->observations[i], &study->arena));
  json_t *all =
      json_pack("{si so so sI so so so}", "format", 1, "study", lab_json_text(study->name), "about",
                lab_json_text(study->about), "runs", (json_int_t)verdicts->runs, "hypotheses",
                hypotheses, "evidence", evidence, "warnings", lab_json_warnings(&lab_warnings));
  if (ok && !study->arena.failed)
    return lab_json_write(stdout, all, true, error);
  json_decref(all);
  return sl_fail_memory(error);
}
