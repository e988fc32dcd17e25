// The sectorlab command: picks the subcommand, and turns its outcome into an exit status.
#include "bridges/verilator/new_handler.h"
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "lab/commands/commands.h"
#include "tlm/util/bits.h"
#include "tlm/util/text.h"
#include "waves/waves.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_CHECK_FAILED = 1, EXIT_BAD_INPUT = 2 };

// clang-format off
static const lab_command *const commands[] = {
    &lab_run_command,
    &lab_gpus_command,
    &lab_kernels_command,
    &lab_measure_command,
    &lab_sweep_command,
    &lab_trace_command,
    &lab_starter_command,
    &lab_verify_command,
    &lab_cost_command,
    &lab_correlate_command,
    &lab_ncu_command,
    &lab_studies_command,
    &lab_judge_command,
    &lab_decide_command,
    &lab_probe_command,
    &lab_hash_command,
};
// clang-format on

static void print_overview(FILE *to) {
  fputs("sectorlab: a model of an NVIDIA GPU's L1, L2 and DRAM path, with Verilog in the loop\n\n"
        "usage: sectorlab COMMAND [OPTION]...\n"
        "       sectorlab --version\n\n",
        to);
  for (size_t i = 0; i < SL_COUNT(commands); i++)
    fprintf(to, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\n`sectorlab COMMAND --help` says more. To start: sectorlab run transpose_naive\n", to);
}

static bool dispatch(const char *word, char **rest, sl_error *error) {
  if (!strcmp(word, "--version")) {
    puts("sectorlab " SECTORLAB_VERSION);
    return true;
  }
  if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
    print_overview(stdout);
    return true;
  }
  sl_suggestion suggestion = {.word = word};
  for (size_t i = 0; i < SL_COUNT(commands); i++) {
    if (!strcmp(word, commands[i]->name))
      return commands[i]->main(&(lab_arguments){.command = commands[i], .words = rest}, error);
    sl_suggestion_offer(&suggestion, commands[i]->name);
  }
  if (suggestion.best)
    return sl_fail(error, SL_BAD_INPUT, "unknown command '%s'; did you mean %s?", word,
                   suggestion.best);
  return sl_fail(error, SL_BAD_INPUT, "unknown command '%s'; see sectorlab --help", word);
}

// libfst does not check its allocations, and Verilator's models do not survive an exception while
// they are made. A lack of memory in either cannot become an error value.
static void exit_without_memory(void) {
  lab_remove_drafts();
  lab_say("error", "out of memory");
  _exit(EXIT_BAD_INPUT);
}

static void prepare_for_failures(void) {
  signal(SIGXFSZ, SIG_IGN); // a file that is too large is then a write that fails
  lab_guard_drafts();
  lab_json_start();
  sl_waves_on_no_memory(exit_without_memory);
#ifndef SL_WITHOUT_VERILATOR
  sl_install_new_handler(exit_without_memory);
#endif
}

int main(int count, char **words) {
  if (count < 2) {
    print_overview(stderr);
    return EXIT_BAD_INPUT;
  }
  prepare_for_failures();
  sl_error error = {0};
  dispatch(words[1], words + 2, &error);
  if ((fflush(stdout) || ferror(stdout)) && error.status == SL_OK && !lab_stop_requested())
    sl_error_set(&error, SL_SYSTEM, "cannot write the results: %s", strerror(errno ? errno : EIO));
  if ((lab_warnings.lost && error.status == SL_OK) || lab_scratch.failed) {
    if (error.status != SL_OK && error.status != SL_INTERRUPTED && error.status != SL_SYSTEM)
      lab_say("error", "%s", error.message);
    (void)sl_fail_memory(&error);
  }
  if (error.status != SL_OK && error.status != SL_INTERRUPTED)
    lab_say("error", "%s", error.message);
  lab_die_of_signal();
  return error.status == SL_OK             ? 0
         : error.status == SL_CHECK_FAILED ? EXIT_CHECK_FAILED
                                           : EXIT_BAD_INPUT;
}
