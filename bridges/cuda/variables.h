// What the CUDA writer needs to know about each slot.
//
// Kernel files count in 64 bits, which costs a GPU twice the instructions. A number that provably
// fits becomes an int, so that the code between accesses stays as short as in the simulator.
#pragma once

#include "models/workload/language/program.h"

typedef enum sl_cuda_type { SL_CUDA_INT, SL_CUDA_LONG, SL_CUDA_DATA, SL_CUDA_POINTER } sl_cuda_type;

typedef struct sl_cuda_variable {
  sl_cuda_type type;
  double bound;                     // of a number's magnitude
  uint32_t first_write, last_write; // steps, counted from 1
  uint32_t last_read;
  uint32_t loop_depth; // of the innermost loop in which it may change; 0 if in none
} sl_cuda_variable;

// One for each slot, to be freed by the caller; NULL for lack of memory. `launch` is NULL for the
// contents of a buffer.
sl_cuda_variable *sl_cuda_find_variables(const sl_kernel_code *code, const sl_launch *launch);
