// From the INPUT of a command line to a workload.
#pragma once

#include "bridges/api/inputs.h"
#include "lab/cli/arguments.h"

enum { LAB_MAX_DEFINES = 64 };

typedef struct lab_defines {
  sl_define list[LAB_MAX_DEFINES];
  char names[LAB_MAX_DEFINES][64];
  size_t count;
  bool partial; // a trace may lack blocks or exits
} lab_defines;

// -D and --partial, whose target is a zeroed lab_defines.
extern const lab_option lab_define_options[];

// --threads, whose target is a zeroed unsigned.
extern const lab_option lab_thread_options[];

// The threads of a simulation that runs alone, from the value of that option.
unsigned lab_thread_count(unsigned option);

// Adds one NAME=VALUE, whose text must last.
bool lab_define(void *defines, const char *pair, sl_error *error);

// Also notes every file of the workload as an input of the command.
sl_workload *lab_input_open(const char *input, const lab_defines *defines, sl_error *error);
