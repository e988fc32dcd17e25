// Small integer helpers.
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

#define SL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// For the code that every request runs through. A flattened function has all that it calls inlined,
// from other files too, except what is SL_NOINLINE or SL_COLD. These earn 15 to 20% of a run.
#define SL_FLATTEN __attribute__((flatten))
#define SL_NOINLINE __attribute__((noinline))
#define SL_COLD __attribute__((noinline, cold))
#define SL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { SL_HOST_LINE_BYTES = 64 }; // of the caches of the machine that runs the model

// Has the host fetch a line into its cache. Any address will do. The empty asm is a side effect,
// without which GCC deletes every call of a function that only prefetches.
static inline void sl_prefetch(const void *address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

// The same for a line that is about to be changed, and that another core may have.
static inline void sl_prefetch_to_write(const void *address) {
  __builtin_prefetch(address, 1);
  __asm__ volatile("");
}

static inline uint64_t sl_min(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static inline uint64_t sl_max(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

// -1, 0 or 1, as qsort wants.
static inline int sl_order(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static inline uint64_t sl_divide_up(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

static inline bool sl_is_power_of_two(uint64_t value) {
  return value && !(value & (value - 1));
}

// The number of bits that hold an index below `count`.
static inline unsigned sl_index_bits(uint64_t count) {
  return count <= 1 ? 0 : 64 - (unsigned)__builtin_clzll(count - 1);
}

// A mask of the `count` lowest bits, for 0 to 64.
static inline uint64_t sl_low_bits(unsigned count) {
  return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

// The position of the lowest set bit, of which there must be one.
static inline unsigned sl_lowest_bit(uint64_t value) {
  return (unsigned)__builtin_ctzll(value);
}

static inline unsigned sl_popcount(uint64_t value) {
  return (unsigned)__builtin_popcountll(value);
}

static inline unsigned sl_parity(uint64_t value) {
  return (unsigned)__builtin_parityll(value);
}

// Scrambles a number. The constants are those of Steele, Lea and Flood's SplitMix64.
static inline uint64_t sl_mix(uint64_t value) {
  value += UINT64_C(0x9E3779B97F4A7C15);
  value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
  return value ^ value >> 31;
}

// The next number of the sequence that any starting `state` seeds.
static inline uint64_t sl_random(uint64_t *state) {
  *state = sl_mix(*state);
  return *state;
}
