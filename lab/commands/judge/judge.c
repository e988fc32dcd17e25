// sectorlab judge: every hypothesis of a study against all of its evidence.
#include "lab/cli/outcome.h"
#include "lab/cli/pool.h"
#include "lab/commands/commands.h"
#include "lab/commands/judge/verdicts.h"

typedef struct judge_options {
  lab_format format;
  const char *page_path;
  size_t workers;
  bool partial;
} judge_options;

static const lab_option run_options[] = {
    {"--jobs", "N", "runs at a time (default: one a core)", lab_take_worker_count,
     offsetof(judge_options, workers)},
    {"--partial", NULL, "run a trace that lacks blocks or exits, and mark the verdicts", NULL,
     offsetof(judge_options, partial)},
    {0},
};

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default) or json", lab_take_table_or_json, 0},
    {"--report", "FILE.html", "also write a page", NULL, offsetof(judge_options, page_path)},
    {0},
};

// The page comes first, so that a pipe that closes early does not cost it.
static bool report(const judge_options *options, const lab_verdicts *verdicts, sl_error *error) {
  lab_run_warnings_report(&verdicts->study->warnings, verdicts->study->run_count, "run");
  bool has_page =
      !options->page_path || lab_verdicts_write_page(verdicts, options->page_path, error);
  (options->format == LAB_JSON ? lab_verdicts_print_json : lab_verdicts_print_table)(verdicts);
  return has_page && lab_verdicts_check(verdicts, error);
}

static bool judge(lab_arguments *arguments, sl_error *error) {
  judge_options options = {0};
  const lab_option_group groups[] = {{"Runs", run_options, &options},
                                     {"Output", output_options, &options},
                                     {"Files", lab_force_options, NULL},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  lab_study study;
  lab_verdicts verdicts;
  bool ok = lab_study_open(&study, arguments->words[0], options.partial, error) &&
            (!options.page_path || lab_output_check(options.page_path, &sl_html_file, error)) &&
            lab_judge(&verdicts, &study, options.workers, error) &&
            report(&options, &verdicts, error);
  lab_study_close(&study);
  return ok;
}

const lab_command lab_judge_command = {
    .name = "judge",
    .summary = "run a study's hypotheses against its evidence, and say which survive",
    .operands = "STUDY",
    .min_operands = 1,
    .max_operands = 1,
    .details = "STUDY is a file, or a name from `sectorlab studies`. A refuted hypothesis is a\n"
               "result: the exit status is 1 only if a run fails a check.\n\n"
               "Example:\n"
               "  sectorlab judge store-merging --report merging.html\n",
    .main = judge,
};
