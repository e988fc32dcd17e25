// A kernel file as a self-contained CUDA program, to ask a real GPU the same question.
//
// Accesses are inline PTX. runtime/notes.cuh, which heads each program, says where the compiler
// and the GPU may differ from the simulator. Nothing here needs CUDA.
#pragma once

#include "models/workload/language/kernel.h"

#include <stdio.h>

// Runs every thread of a fresh kernel workload, which consumes the workload. The program has no
// checks of its own, so this is what finds an index out of bounds.
bool sl_probe_check(sl_workload *kernel, sl_error *error);

// `path` is the name under which the program will be compiled, for its header and for messages.
bool sl_probe_write(const sl_workload *kernel, const char *path, FILE *out, sl_error *error);

// The nvcc and ncu commands for the program at `path`, each line after `prefix`, quoted for a
// shell.
void sl_probe_write_commands(const char *path, const char *prefix, FILE *out);
