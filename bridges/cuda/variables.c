#include "bridges/cuda/variables.h"

#include <stdlib.h>

static const double any_number = 0x1p63;

static double larger(double a, double b) {
  return a > b ? a : b;
}

static double bound_of(const sl_cuda_variable *variables, sl_operand operand) {
  double constant = (double)operand.constant;
  return operand.slot ? variables[operand.slot].bound : larger(constant, -constant);
}

static double result_bound(const sl_cuda_variable *variables, const sl_step *step,
                           const sl_launch *launch) {
  double a = bound_of(variables, step->operands[0]), b = bound_of(variables, step->operands[1]);
  double c = bound_of(variables, step->operands[2]);
  switch (step->kind) {
  case SL_STEP_MULTIPLY_ADD:
    return a * b + c;
  case SL_STEP_DIVIDE:
  case SL_STEP_SHIFT_RIGHT:
    return a;
  case SL_STEP_REMAINDER:
    return b;
  case SL_STEP_AND:
  case SL_STEP_OR:
  case SL_STEP_XOR:
    return 2 * larger(a, b) + 1;
  case SL_STEP_MIN:
  case SL_STEP_MAX:
    return larger(a, b);
  case SL_STEP_SELECT:
    return larger(b, c);
  case SL_STEP_RANDOM:
  case SL_STEP_SHUFFLE:
    return c;
  case SL_STEP_ID:
    return step->variant < SL_ID_BLOCK ? launch->block[step->variant]
                                       : launch->grid[step->variant - SL_ID_BLOCK];
  case SL_STEP_LOAD:
    return (double)sl_low_bits(8 * step->variant);
  default:
    return step->kind >= SL_STEP_LESS && step->kind <= SL_STEP_EITHER ? 1 : any_number;
  }
}

static void raise_bound(sl_cuda_variable *variable, double bound) {
  variable->bound = larger(variable->bound, bound < any_number ? bound : any_number);
  variable->type = variable->bound < INT32_MAX ? SL_CUDA_INT : SL_CUDA_LONG;
}

// A number that is assigned again may become anything.
static void find_uses(const sl_kernel_code *code, sl_cuda_variable *variables) {
  for (uint32_t i = 1; i <= code->count; i++) {
    const sl_step *step = &code->steps[i - 1];
    for (size_t j = 0; j < SL_INST_SOURCES; j++)
      variables[step->operands[j].slot].last_read = i;
    variables[step->guard.slot].last_read = i;
    if (!step->result || step->kind == SL_STEP_END_LOOP)
      continue;
    sl_cuda_variable *result = &variables[step->result];
    if (result->first_write)
      result->bound = any_number;
    else
      result->first_write = i;
    result->last_write = i;
  }
}

static void find_loop_depths(const sl_kernel_code *code, sl_cuda_variable *variables) {
  uint32_t depth = 0;
  for (const sl_step *step = code->steps; step < code->steps + code->count; step++) {
    sl_cuda_variable *result = &variables[step->result];
    if (step->kind == SL_STEP_LOOP)
      variables[step->operands[0].slot].loop_depth = ++depth;
    else if (step->kind == SL_STEP_END_LOOP)
      depth--;
    else if (step->result && result->first_write != result->last_write)
      result->loop_depth = UINT32_MAX;
    else if (step->result && sl_step_is_access(step))
      result->loop_depth = depth;
    else
      for (size_t i = 0; step->result && i < SL_INST_SOURCES; i++)
        result->loop_depth =
            (uint32_t)sl_max(result->loop_depth, variables[step->operands[i].slot].loop_depth);
  }
}

sl_cuda_variable *sl_cuda_find_variables(const sl_kernel_code *code, const sl_launch *launch) {
  sl_cuda_variable *variables = calloc(code->slots, sizeof *variables);
  if (!variables)
    return NULL;
  if (!launch)
    raise_bound(&variables[SL_CONTENTS_INDEX_SLOT], any_number);
  find_uses(code, variables);
  find_loop_depths(code, variables);
  for (const sl_step *step = code->steps; step < code->steps + code->count; step++) {
    sl_cuda_variable *result = &variables[step->result];
    bool is_number = step->kind <= SL_STEP_SHUFFLE || (launch && step->kind == SL_STEP_ID) ||
                     (step->kind == SL_STEP_LOAD && step->array->has_contents);
    if (is_number)
      raise_bound(result, result_bound(variables, step, launch));
    else if (step->kind == SL_STEP_LOOP)
      raise_bound(&variables[step->operands[0].slot],
                  bound_of(variables, step->operands[1]) + bound_of(variables, step->operands[2]));
    else if (step->kind == SL_STEP_ADDRESS || step->kind == SL_STEP_CURSOR)
      result->type = SL_CUDA_POINTER;
    else if (step->kind == SL_STEP_COMPUTE || step->kind == SL_STEP_LOAD ||
             step->kind == SL_STEP_ATOMIC)
      result->type = SL_CUDA_DATA;
  }
  return variables;
}
