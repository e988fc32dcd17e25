// sectorlab trace: writes a workload as an Accel-Sim trace.
#include "bridges/accelsim/trace_writer.h"
#include "lab/cli/input.h"
#include "lab/cli/outcome.h"
#include "lab/cli/watched.h"
#include "lab/commands/commands.h"

#include <libgen.h>
#include <stdlib.h>

static const lab_option output_options[] = {
    {"-o", "FOLDER", "where to put kernelslist.g and the .traceg files", NULL, 0},
    {0},
};

// The folder of a trace's file is an input too, both as it is named and where links lead.
static bool note_folder(void *context, const char *path, sl_error *error) {
  (void)context, (void)error;
  char copy[PATH_MAX];
  if (realpath(path, copy))
    lab_note_input(dirname(copy));
  snprintf(copy, sizeof copy, "%s", path);
  lab_note_input(dirname(copy));
  return true;
}

static bool trace(lab_arguments *arguments, sl_error *error) {
  lab_defines defines = {0};
  const char *folder = NULL;
  const lab_option_group groups[] = {{"Workload", lab_define_options, &defines},
                                     {"Output", output_options, &folder},
                                     {"Output", lab_force_options, NULL},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  if (!folder)
    return sl_fail(error, SL_BAD_INPUT, "trace needs -o FOLDER");
  const char *input = arguments->words[0];
  if (!sl_input_is_kernel(input) && !sl_input_visit_files(input, note_folder, NULL, error))
    return false;
  sl_workload *workload = lab_input_open(input, &defines, error);
  lab_watched watched;
  bool ok = workload && sl_trace_write(lab_watch(&watched, workload), folder, &lab_output_rules,
                                       &lab_warnings, error);
  sl_workload_destroy(workload);
  return ok;
}

const lab_command lab_trace_command = {
    .name = "trace",
    .summary = "write a kernel as an Accel-Sim trace, to run one workload in both tools",
    .operands = "INPUT -o FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .details = "INPUT is as for `sectorlab run`.\n\n"
               "Example:\n"
               "  sectorlab trace stencil -D size=64 -o stencil-trace\n",
    .main = trace,
};
