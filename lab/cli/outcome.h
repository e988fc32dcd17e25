// What every subcommand shares about its results: the warnings that bear on them, and the files
// that they may not replace.
#pragma once

#include "lab/cli/output.h"
#include "tlm/util/output_file.h"
#include "tlm/util/warnings.h"

// Every note and warning that bears on the command's result. Each goes to standard error as it is
// first added, and each JSON, CSV and HTML result carries them all.
extern sl_warnings lab_warnings;

// A JSON list of the texts.
json_t *lab_json_warnings(const sl_warnings *warnings);

#define LAB_WARNINGS_CELL                                                                          \
  { "warnings", LAB_NESTED(lab_json_warnings(&lab_warnings)) }

// The texts as one CSV field, with " | " between them. It is in lab_scratch.
const char *lab_joined_warnings(const sl_warnings *warnings);

// The command's inputs so far, and --force.
extern sl_output_rules lab_output_rules;

// --force, which needs no target.
extern const lab_option lab_force_options[];

// Call for each file that the command reads, before it checks or opens its outputs. Operands,
// --config and the files of a workload have been noted already. `path` may be NULL.
static inline void lab_note_input(const char *path) {
  sl_output_rules_add_input(&lab_output_rules, path);
}

// sl_output_check and sl_output_open, for a file that the user has named.
bool lab_output_check(const char *name, const sl_file_kind *kind, sl_error *error);
bool lab_output_open(sl_output_file *file, const char *name, const sl_file_kind *kind,
                     sl_error *error);
