// Compiled steps as CUDA statements. Slot N becomes the variable vN, and a buffer buffer_NAME.
#pragma once

#include "models/workload/language/program.h"

#include <stdio.h>

// These fail only for lack of memory.
bool sl_cuda_write_launch_body(const sl_kernel_command *launch, FILE *out);
bool sl_cuda_write_fill_body(const sl_kernel_array *buffer, FILE *out);

// The last three arguments of sl_node and sl_link.
void sl_cuda_write_ring_shape(const sl_kernel_array *ring, FILE *out);

// Defines the function that a load or a store with cache hints calls, unless `defined` has it.
enum { SL_CUDA_HINTED_FORMS = 4 * (SL_INST_ALL_FLAGS + 1) };
void sl_cuda_define_hinted(const sl_step *step, bool defined[SL_CUDA_HINTED_FORMS], FILE *out);
