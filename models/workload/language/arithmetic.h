// The operators of kernel files, on signed 64-bit numbers. Folding constants and running a warp
// both use these, so the two cannot disagree.
#pragma once

#include "models/workload/language/program.h"

// Where a seeded permutation of the numbers below `count` takes `index`. It needs no table: each
// round permutes the next power of two, and results that are too large go round again.
static inline uint64_t sl_kernel_shuffle(uint64_t seed, uint64_t index, uint64_t count) {
  unsigned bits = sl_index_bits(count);
  do {
    uint64_t key = seed;
    for (int round = 0; round < 4; round++) {
      key = sl_mix(key);
      index = (index * (key | 1) + (key >> 32)) & sl_low_bits(bits);
      index ^= index >> (bits / 2 + 1);
    }
  } while (index >= count);
  return index;
}

// The trips of a loop from `first` to below `end`, by a positive `step`.
static inline uint64_t sl_kernel_trips(int64_t first, int64_t end, int64_t step) {
  return first < end ? ((uint64_t)end - (uint64_t)first - 1) / (uint64_t)step + 1 : 0;
}

#define SL_KERNEL_OVERFLOW "the arithmetic overflows 64 bits"

static inline const char *sl_kernel_divide(bool remainder, int64_t a, int64_t b, int64_t *result) {
  if (!b)
    return "division by zero";
  if (a >= 0 && b > 0 && sl_is_power_of_two((uint64_t)b))
    *result = remainder ? a & (b - 1) : a >> sl_lowest_bit((uint64_t)b);
  else if (a == INT64_MIN && b == -1)
    return SL_KERNEL_OVERFLOW;
  else
    *result = remainder ? a % b : a / b;
  return NULL;
}

static inline const char *sl_kernel_shift(bool left, int64_t a, int64_t b, int64_t *result) {
  if (b < 0 || b > 62)
    return "a shift must be by 0 to 62 bits";
  if (left)
    return __builtin_mul_overflow(a, INT64_C(1) << b, result) ? SL_KERNEL_OVERFLOW : NULL;
  *result = a >> b;
  return NULL;
}

// The operators that cannot fail.
static inline int64_t sl_kernel_combine(sl_step_kind kind, int64_t a, int64_t b, int64_t c) {
  switch (kind) {
  case SL_STEP_AND:
    return a & b;
  case SL_STEP_OR:
    return a | b;
  case SL_STEP_XOR:
    return a ^ b;
  case SL_STEP_MIN:
    return a < b ? a : b;
  case SL_STEP_MAX:
    return a > b ? a : b;
  case SL_STEP_LESS:
    return a < b;
  case SL_STEP_LESS_EQUAL:
    return a <= b;
  case SL_STEP_EQUAL:
    return a == b;
  case SL_STEP_NOT_EQUAL:
    return a != b;
  case SL_STEP_BOTH:
    return a && b;
  case SL_STEP_EITHER:
    return a || b;
  default:
    return a ? b : c;
  }
}

// Sets `*result` and gives NULL, or gives the reason why there is none.
static inline __attribute__((always_inline)) const char *
sl_kernel_apply(sl_step_kind kind, int64_t a, int64_t b, int64_t c, int64_t *result) {
  switch (kind) {
  case SL_STEP_MULTIPLY_ADD:
  case SL_STEP_ADDRESS:
    return __builtin_mul_overflow(a, b, &a) || __builtin_add_overflow(a, c, result)
               ? SL_KERNEL_OVERFLOW
               : NULL;
  case SL_STEP_DIVIDE:
  case SL_STEP_REMAINDER:
    return sl_kernel_divide(kind == SL_STEP_REMAINDER, a, b, result);
  case SL_STEP_SHIFT_LEFT:
  case SL_STEP_SHIFT_RIGHT:
    return sl_kernel_shift(kind == SL_STEP_SHIFT_LEFT, a, b, result);
  case SL_STEP_RANDOM:
    if (c <= 0)
      return "random(seed, index, count) needs a count of 1 or more";
    *result = (int64_t)(sl_mix((uint64_t)a << 32 ^ (uint64_t)b) % (uint64_t)c);
    return NULL;
  case SL_STEP_SHUFFLE:
    if (b < 0 || b >= c)
      return "shuffle(seed, index, count) needs an index from 0 to below the count";
    *result = (int64_t)sl_kernel_shuffle((uint64_t)a, (uint64_t)b, (uint64_t)c);
    return NULL;
  default:
    *result = sl_kernel_combine(kind, a, b, c);
    return NULL;
  }
}
