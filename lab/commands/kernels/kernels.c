// sectorlab kernels: the built-in kernels, or the text of one.
#include "lab/cli/builtins.h"
#include "lab/cli/input.h"
#include "lab/commands/commands.h"

#include <inttypes.h>

static bool describe(lab_table *table, const sl_embedded *file, sl_error *error) {
  sl_workload *kernel = lab_input_open(file->name, &(lab_defines){0}, error);
  if (!kernel)
    return false;
  const char *defines = "";
  size_t count = 0;
  const sl_kernel_parameter *parameters = sl_kernel_parameters(kernel, &count);
  for (size_t i = 0; i < count; i++)
    defines = lab_joined(defines, " ",
                         lab_printed("-D %s=%" PRId64, parameters[i].name, parameters[i].value));
  LAB_ROW(table, {NULL, "", LAB_TEXT(file->name)}, {NULL, "", LAB_TEXT(sl_kernel_summary(kernel))});
  LAB_ROW(table, {NULL, "", LAB_TEXT("")}, {NULL, "", LAB_TEXT(defines)});
  sl_workload_destroy(kernel);
  return true;
}

static bool kernels(lab_arguments *arguments, sl_error *error) {
  return lab_show_builtins(arguments, sl_builtin_kernels, "kernel", describe, error);
}

const lab_command lab_kernels_command = {
    .name = "kernels",
    .summary = "list the built-in kernels, or print one to start your own from",
    .operands = "[NAME]",
    .max_operands = 1,
    .details = "Example:\n"
               "  sectorlab kernels gather > mine.kernel\n",
    .main = kernels,
};
