// sectorlab probe: writes a kernel as a CUDA program, and prints the commands that measure it.
#include "bridges/cuda/probe.h"
#include "lab/cli/input.h"
#include "lab/cli/outcome.h"
#include "lab/cli/watched.h"
#include "lab/commands/commands.h"

static const lab_option output_options[] = {
    {"-o", "FILE.cu", "where to put the program", NULL, 0},
    {0},
};

static bool write_file(sl_workload *kernel, const char *path, sl_error *error) {
  sl_workload_warn(kernel, &lab_warnings);
  sl_output_file file;
  if (!lab_output_open(&file, path, &sl_code_file, error))
    return false;
  if (sl_probe_write(kernel, path, file.stream, error) ||
      ferror(file.stream)) // the commit names the cause
    return sl_output_commit(&file, error);
  sl_output_discard(&file);
  return false;
}

static bool probe(lab_arguments *arguments, sl_error *error) {
  lab_defines defines = {0};
  const char *path = NULL;
  const lab_option_group groups[] = {{"Workload", lab_define_options, &defines},
                                     {"Output", output_options, &path},
                                     {"Output", lab_force_options, NULL},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  const char *input = arguments->words[0];
  if (!path || sl_input_is_kernel(path))
    return sl_fail(error, SL_BAD_INPUT, "probe needs -o FILE.cu");
  if (!sl_input_is_kernel(input))
    return sl_fail_at(error, input, 0,
                      "probe needs a .kernel file, or a name that `sectorlab kernels` lists");
  sl_workload *kernel = lab_input_open(input, &defines, error);
  lab_watched watched;
  bool ok = kernel && lab_output_check(path, &sl_code_file, error) &&
            sl_probe_check(lab_watch(&watched, kernel), error) && write_file(kernel, path, error);
  sl_workload_destroy(kernel);
  if (ok)
    sl_probe_write_commands(path, "", stdout);
  return ok;
}

const lab_command lab_probe_command = {
    .name = "probe",
    .summary = "write a kernel as a CUDA program, to measure it on a real GPU",
    .operands = "KERNEL -o FILE.cu",
    .min_operands = 1,
    .max_operands = 1,
    .details =
        "KERNEL is a .kernel file, or a name from `sectorlab kernels`. It prints the nvcc and\n"
        "ncu commands to run where the GPU is.\n\n"
        "Example:\n"
        "  sectorlab probe probe_merge -D gap=12 -o merge.cu\n",
    .main = probe,
};
