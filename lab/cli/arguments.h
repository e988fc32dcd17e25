// Command-line options as tables, which also give each subcommand its --help.
#pragma once

#include "tlm/util/options.h"

typedef sl_option lab_option;

typedef struct lab_option_group {
  const char *title; // NULL ends a list
  const lab_option *options;
  void *target;
} lab_option_group;

typedef struct lab_arguments lab_arguments;

typedef struct lab_command {
  const char *name;
  const char *summary;  // one line
  const char *operands; // for the usage line
  size_t min_operands, max_operands;
  const char *details; // paragraphs for --help, ending with an example
  // Fails with the error to report; false with SL_OK is a success that has nothing more to do.
  bool (*main)(lab_arguments *arguments, sl_error *error);
} lab_command;

struct lab_arguments {
  const lab_command *command;
  char **words; // ending with NULL; after parsing, only the operands
  size_t operand_count;
};

// Takes `--name VALUE`, `--name=VALUE` and `-DVALUE`, in any order with the operands.
// For --help it prints the help, and returns false with no error.
bool lab_parse_arguments(lab_arguments *arguments, const lab_option_group *groups, sl_error *error);
