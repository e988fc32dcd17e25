// Command-line options as tables, which also give each subcommand its --help.
#pragma once

#include "tlm/util/error.h"

#include <stddef.h>

typedef struct lab_option {
  const char *name;  // "--gpu" or "-D"; NULL ends a table
  const char *value; // what to call its value; NULL if it takes none
  const char *help;
  // Gets the group's `target`. A failure needs only the cause: the option's name is added.
  // If NULL, the value is stored at `offset` in the target, as a string or else as a true bool.
  bool (*take)(void *target, const char *value, sl_error *error);
  size_t offset;
} lab_option;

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

// For `take` functions: the index of `value` among `words`, which end with NULL.
bool lab_take_choice(const char *value, const char *const *words, unsigned *index, sl_error *error);
bool lab_take_number(const char *value, uint64_t least, uint64_t most, uint64_t *number,
                     sl_error *error);

// Splits NAME=VALUE: copies the name, and returns the value; NULL on failure.
const char *lab_split_pair(const char *pair, char *name, size_t name_size, sl_error *error);
