// The verdicts as an HTML page.
#include "lab/report/html/page.h"
#include "lab/commands/judge/verdicts.h"
#include "lab/commands/judge/words.h"

static void write_hypothesis(const lab_verdicts *verdicts, size_t row, FILE *to) {
  const lab_study *study = verdicts->study;
  const lab_hypothesis *hypothesis = &study->hypotheses[row];
  bool survives = lab_survives(verdicts, row);
  lab_html(to,
           "<h3 id=\"hypothesis-%zu\">%s <span class=\"%s\">%s%s</span></h3>\n"
           "<p>%s%s<code class=\"faint\">%s</code></p>\n",
           row + 1, hypothesis->name, survives ? "good" : "poor",
           survives ? "survives" : "is refuted", lab_verdict_caveat(verdicts, row),
           hypothesis->about, *hypothesis->about ? ": " : "",
           lab_hypothesis_words(&lab_scratch, hypothesis));
  for (size_t column = 0; column < study->observation_count; column++)
    if (lab_refutes(verdicts, row, column))
      lab_html(to,
               "<details%s><summary>%s</summary>"
               "<div class=\"notice\"><p><code>%s</code></p></div></details>\n",
               column == lab_first_refutation(verdicts, row) ? " open" : "",
               lab_refutation_text(&lab_scratch, verdicts, row, column),
               lab_waveform_command(&lab_scratch, hypothesis, &study->observations[column]));
  sl_arena_free(&lab_scratch);
}

bool lab_verdicts_write_page(const lab_verdicts *verdicts, const char *path, sl_error *error) {
  const lab_study *study = verdicts->study;
  sl_output_file page;
  if (!lab_page_open(&page, &(sl_output){path, &sl_html_file, false}, study->name, error))
    return false;
  FILE *to = page.stream;
  lab_html(to,
           "<p>%s</p>\n<p><b>%s.</b> A survivor fits this evidence, which does not prove it.</p>\n",
           study->about, lab_outcome_text(verdicts).text);
  lab_html_warnings(to);
  lab_table matrix = {LAB_HTML, to, .title = "Predictions"};
  lab_matrix_add_limits(&matrix, study);
  for (int wanted = 1; wanted >= 0; wanted--) // the survivors first
    for (size_t row = 0; row < study->hypothesis_count; row++)
      if (lab_survives(verdicts, row) == wanted)
        lab_matrix_add_hypothesis(&matrix, verdicts, row);
  lab_table_end(&matrix);
  fputs("<h2>Hypotheses</h2>\n<p class=\"faint\">Under each refutation is the command that shows "
        "it as a waveform.</p>\n",
        to);
  for (int wanted = 1; wanted >= 0; wanted--)
    for (size_t row = 0; row < study->hypothesis_count; row++)
      if (lab_survives(verdicts, row) == wanted)
        write_hypothesis(verdicts, row, to);
  lab_report_evidence(study, (lab_table){LAB_HTML, to, .title = "Evidence"});
  return lab_page_commit(&page, error);
}
