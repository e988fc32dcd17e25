// The verdicts for scripts, and the table of evidence, which the page has too.
#include "lab/cli/outcome.h"
#include "lab/commands/judge/verdicts.h"
#include "lab/commands/judge/words.h"

static void add_range(lab_table *table, const char *key, const char *heading, lab_range range) {
  json_t *ends = LAB_OBJECT({"low", LAB_NUMBER(range.low)}, {"high", LAB_NUMBER(range.high)});
  LAB_CELLS(table, {key, LAB_NESTED(ends)},
            {NULL, heading, LAB_NUMBER(range.low), .shown = lab_range_text(range).text});
}

json_t *lab_report_evidence(const lab_study *study, lab_table table) {
  for (size_t i = 0; i < study->observation_count; i++) {
    const lab_observation *seen = &study->observations[i];
    const char *run = lab_run_words(&lab_scratch, seen->question.setup, NULL);
    LAB_CELLS(&table, {"name", "name", LAB_TEXT(seen->name)}, {"about", LAB_TEXT(seen->about)},
              {"run", "run", LAB_TEXT(run), .style = "name"},
              {"metric", "metric", LAB_TEXT(seen->question.quantity.name), .style = "name"});
    add_range(&table, "measured", "range", seen->measured);
    add_range(&table, "allowed", "allowed", seen->allowed);
    LAB_ROW(&table, {"source", "source", LAB_TEXT(seen->source), .shown = seen->about,
                     .note = seen->source, .style = "prose"});
  }
  return lab_table_end(&table);
}

static void add_hypothesis(lab_table *table, const lab_verdicts *verdicts, size_t row) {
  const lab_study *study = verdicts->study;
  const lab_hypothesis *hypothesis = &study->hypotheses[row];
  json_t *refuted_by = json_array(), *warnings = json_array(), *settings = json_object();
  lab_table predictions = {.format = LAB_JSON};
  for (size_t column = 0; column < study->observation_count; column++) {
    const lab_observation *seen = &study->observations[column];
    const lab_prediction *predicted = lab_predicted(verdicts, row, column);
    bool refutes = lab_refutes(verdicts, row, column);
    const char *command = refutes ? lab_waveform_command(&lab_scratch, hypothesis, seen) : NULL;
    LAB_ROW(&predictions, {"evidence", LAB_TEXT(seen->name)},
            {"value", LAB_NUMBER(predicted->value)}, {"agrees", LAB_FLAG(!refutes)},
            {"failure", LAB_TEXT(predicted->failure), .is_omitted = !predicted->failure},
            {"left_out", LAB_TEXT(predicted->left_out), .is_omitted = !predicted->left_out},
            {"waveform_command", LAB_TEXT(command), .is_omitted = !command});
    if (refutes)
      json_array_append_new(refuted_by, lab_json_text(seen->name));
  }
  const char *left_out = lab_verdict_left_out(verdicts, row);
  if (left_out)
    json_array_append_new(
        warnings, lab_json_text(lab_printed("this verdict " LAB_LEFT_OUT_TEXT ": %s", left_out)));
  for (size_t i = 0; i < hypothesis->settings.count; i++)
    LAB_JSON_ADD(settings,
                 {hypothesis->settings.list[i].key, LAB_TEXT(hypothesis->settings.list[i].value)});
  LAB_ROW(table, {"name", LAB_TEXT(hypothesis->name)},
          {"verdict", LAB_TEXT(lab_survives(verdicts, row) ? "survives" : "refuted")},
          {"warnings", LAB_NESTED(warnings)}, {"refuted_by", LAB_NESTED(refuted_by)},
          {"about", LAB_TEXT(hypothesis->about)}, {"settings", LAB_NESTED(settings)},
          {"predictions", LAB_NESTED(lab_table_end(&predictions))});
  sl_arena_free(&lab_scratch);
}

void lab_verdicts_print_json(const lab_verdicts *verdicts) {
  const lab_study *study = verdicts->study;
  lab_table hypotheses = {.format = LAB_JSON};
  for (size_t i = 0; i < study->hypothesis_count; i++)
    add_hypothesis(&hypotheses, verdicts, i);
  LAB_PRINT_JSON(
      {"study", LAB_TEXT(study->name)}, {"about", LAB_TEXT(study->about)},
      {"runs", LAB_COUNT(verdicts->runs)}, {"hypotheses", LAB_NESTED(lab_table_end(&hypotheses))},
      {"evidence", LAB_NESTED(lab_report_evidence(study, (lab_table){.format = LAB_JSON}))},
      LAB_WARNINGS_CELL);
}
