// What the fuzz targets share. To add one, write NAME_target.c, NAME.dict and seeds/NAME/, and give
// it a row in the table of `run`.
//
// A target runs in a scratch folder of its own. Allocations above 32 MiB fail there, which keeps an
// input quick and tries the paths that handle a lack of memory.
#pragma once

#include "models/gpu/config/config.h"
#include "models/workload/workload.h"

// Each target defines this, and returns 0.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Writes a file in the current folder, and gives its name back.
const char *fuzz_write(const char *name, const void *data, size_t size);

// Aborts with the message unless the condition holds.
void fuzz_require(bool condition, const char *format, ...) SL_PRINTF(2);

// Aborts unless the error is a lack of memory, or else is bad input and starts with `file` and a
// colon.
void fuzz_check_refusal(const sl_error *error, const char *file);

// Aborts unless each warp is made of whole instructions.
void fuzz_check_block(const sl_thread_block *block, const sl_launch *launch);

// Reads and checks a workload's first commands and the first blocks of each launch. Then destroys
// it.
bool fuzz_read_workload(sl_workload *workload, sl_error *error);

// Settles a config that was read from `file`. If its GPU is small, it must then run a kernel in
// both modes without losing data.
void fuzz_try_config(sl_config *config, const char *file);
