// sectorlab starter: a small, correct module to begin a design of one's own with.
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/rtl_options.h"
#include "lab/commands/commands.h"
#include "tlm/util/text.h"

extern const sl_embedded lab_starters[], sl_verilator_files[];

static const lab_option output_options[] = {
    {"-o", "FILE.sv", "write it to a file (default: standard output)", NULL, 0},
    {0},
};

static bool starter(lab_arguments *arguments, sl_error *error) {
  const char *path = NULL;
  const lab_option_group groups[] = {
      {"Output", output_options, (void *)&path}, {"Output", lab_force_options, NULL}, {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  const char *block = arguments->words[0];
  unsigned roles = sl_roles_named(block, error);
  if (!roles)
    return false;
  sl_block_kind kind = sl_block_kind_of((sl_block_role)sl_lowest_bit(roles));
  const sl_embedded *module = sl_embedded_find(lab_starters, sl_block_kind_name(kind));
  if (!module) // a block that has no template starts from our own module
    module = sl_embedded_find(sl_verilator_files, sl_block_kind_name(kind));
  if (!path) {
    fputs(module->bytes, stdout);
    return true;
  }
  sl_output_file file;
  if (!lab_output_open(&file, path, &sl_code_file, error))
    return false;
  fputs(module->bytes, file.stream);
  if (!sl_output_commit(&file, error))
    return false;
  lab_say("note", "wrote %s; its first lines say how to test and run it", path);
  return true;
}

const lab_command lab_starter_command = {
    .name = "starter",
    .summary = "write a commented Verilog module to start your own block from",
    .operands = "BLOCK",
    .min_operands = 1,
    .max_operands = 1,
    .details = "BLOCK is one of:" SL_BLOCK_WORDS ".\n\n"
               "Example:\n"
               "  sectorlab starter arbiter -o mine.sv\n"
               "  sectorlab verify arbiter --rtl mine.sv --contract\n"
               "  sectorlab run transpose_naive --rtl arbiter=mine.sv\n",
    .main = starter,
};
