// sectorlab kernels: the built-in kernels, or the text of one.
#include "lab/cli/input.h"
#include "lab/commands/commands.h"

#include <inttypes.h>
#include <stdio.h>

static bool describe(const char *name, sl_error *error) {
  sl_workload *kernel = lab_input_open(name, &(lab_defines){0}, error);
  if (!kernel)
    return false;
  printf("%-19s %s\n%-19s", name, sl_kernel_summary(kernel), "");
  size_t count = 0;
  const sl_kernel_parameter *parameters = sl_kernel_parameters(kernel, &count);
  for (size_t i = 0; i < count; i++)
    printf(" -D %s=%" PRId64, parameters[i].name, parameters[i].value);
  putchar('\n');
  sl_workload_destroy(kernel);
  return true;
}

static bool kernels(lab_arguments *arguments, sl_error *error) {
  if (!lab_parse_arguments(arguments, (const lab_option_group[]){{0}}, error))
    return false;
  if (!arguments->operand_count) {
    for (const sl_embedded *kernel = sl_builtin_kernels; kernel->name; kernel++)
      if (!describe(kernel->name, error))
        return false;
    return true;
  }
  const sl_embedded *kernel = sl_embedded_find(sl_builtin_kernels, arguments->words[0]);
  if (!kernel)
    return sl_fail(error, SL_BAD_INPUT,
                   "no built-in kernel is called '%s'; `sectorlab kernels` lists them",
                   arguments->words[0]);
  fputs(kernel->bytes, stdout);
  return true;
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
