// The verdicts as an HTML page.
#include "lab/report/html/page.h"
#include "lab/cli/outcome.h"
#include "lab/commands/judge/verdicts.h"
#include "lab/commands/judge/words.h"

static void write_matrix_row(const lab_verdicts *verdicts, size_t row, FILE *to) {
  const lab_study *study = verdicts->study;
  bool survives = lab_survives(verdicts, row);
  lab_html_row(to);
  lab_html(to, "<td><a style=\"color: inherit\" href=\"#hypothesis-%zu\">%s</a></td>", row + 1,
           study->hypotheses[row].name);
  lab_html(to, "<td class=\"%s\">%s%s</td>", survives ? "good" : "poor",
           survives ? "survives" : "refuted", lab_verdict_caveat(verdicts, row));
  for (size_t column = 0; column < study->observation_count; column++)
    lab_html(to,
             lab_refutes(verdicts, row, column) ? "<td class=\"number poor\">&#x2717; %s</td>"
                                                : "<td class=\"number\">%s</td>",
             lab_prediction_text(lab_predicted(verdicts, row, column)).text);
}

static void write_matrix(const lab_verdicts *verdicts, FILE *to) {
  const lab_study *study = verdicts->study;
  fputs(
      "<h2>Predictions</h2>\n<div class=\"table\"><table>\n<tr><th>Hypothesis</th><th>Verdict</th>",
      to);
  for (size_t i = 0; i < study->observation_count; i++)
    lab_html(to, "<th class=\"number\" title=\"%s\">%s</th>",
             study->observations[i].question.quantity.name, study->observations[i].name);
  for (int is_high = 0; is_high < 2; is_high++) {
    lab_html_row(to);
    lab_html(to, "<td class=\"faint\" colspan=\"2\">%s</td>", is_high ? "to" : "allowed from");
    for (size_t i = 0; i < study->observation_count; i++) {
      lab_range allowed = study->observations[i].allowed;
      lab_html_cell(to, "number faint", lab_value_text(is_high ? allowed.high : allowed.low).text);
    }
  }
  for (int wanted = 1; wanted >= 0; wanted--) // the survivors first
    for (size_t row = 0; row < study->hypothesis_count; row++)
      if (lab_survives(verdicts, row) == wanted)
        write_matrix_row(verdicts, row, to);
  lab_html_table_end(to);
}

static bool write_hypothesis(const lab_verdicts *verdicts, size_t row, FILE *to) {
  const lab_study *study = verdicts->study;
  const lab_hypothesis *hypothesis = &study->hypotheses[row];
  sl_arena arena = {0};
  bool survives = lab_survives(verdicts, row);
  lab_html(to,
           "<h3 id=\"hypothesis-%zu\">%s <span class=\"%s\">%s%s</span></h3>\n"
           "<p>%s%s<code class=\"faint\">%s</code></p>\n",
           row + 1, hypothesis->name, survives ? "good" : "poor",
           survives ? "survives" : "is refuted", lab_verdict_caveat(verdicts, row),
           hypothesis->about, *hypothesis->about ? ": " : "",
           lab_hypothesis_words(&arena, hypothesis));
  for (size_t column = 0; column < study->observation_count; column++)
    if (lab_refutes(verdicts, row, column))
      lab_html(to,
               "<details%s><summary>%s</summary>"
               "<div class=\"notice\"><p><code>%s</code></p></div></details>\n",
               column == lab_first_refutation(verdicts, row) ? " open" : "",
               lab_refutation_text(&arena, verdicts, row, column),
               lab_waveform_command(&arena, hypothesis, &study->observations[column]));
  bool ok = !arena.failed;
  sl_arena_free(&arena);
  return ok;
}

static void write_evidence(lab_study *study, FILE *to) {
  fputs("<h2>Evidence</h2>\n", to);
  lab_html_table_begin(
      to, (const char *const[]){"Name", "Run", "Metric", ">Range", ">Allowed", "Source", NULL});
  for (size_t i = 0; i < study->observation_count; i++) {
    const lab_observation *seen = &study->observations[i];
    lab_html_row(to);
    lab_html_cell(to, "", seen->name);
    lab_html_cell(to, "name", lab_run_words(&study->arena, seen->question.setup, NULL));
    lab_html_cell(to, "name", seen->question.quantity.name);
    lab_html_cell(to, "number", lab_range_text(seen->measured).text);
    lab_html_cell(to, "number", lab_range_text(seen->allowed).text);
    lab_html(to, "<td style=\"white-space: normal\">%s <div class=\"faint\">%s</div></td>",
             seen->about, seen->source);
  }
  lab_html_table_end(to);
}

bool lab_verdicts_write_page(const lab_verdicts *verdicts, FILE *to, sl_error *error) {
  lab_study *study = verdicts->study;
  lab_html_begin(to, study->name);
  lab_html(to,
           "<p>%s</p>\n<p><b>%s.</b> A survivor fits this evidence, which does not prove it.</p>\n",
           study->about, lab_outcome_text(verdicts).text);
  lab_html_warnings(to, &lab_warnings);
  write_matrix(verdicts, to);
  fputs("<h2>Hypotheses</h2>\n<p class=\"faint\">Under each refutation is the command that shows "
        "it as a waveform.</p>\n",
        to);
  for (int wanted = 1; wanted >= 0; wanted--)
    for (size_t row = 0; row < study->hypothesis_count; row++)
      if (lab_survives(verdicts, row) == wanted && !write_hypothesis(verdicts, row, to))
        return sl_fail_memory(error);
  write_evidence(study, to);
  lab_html_end(to);
  return !study->arena.failed || sl_fail_memory(error);
}
