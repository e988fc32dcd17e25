// Comparisons of several small numbers at once, with SSE where the compiler has it.
#pragma once

#include "tlm/util/bits.h"

#ifdef __SSE4_1__
#include <smmintrin.h>
#endif

enum { SL_VECTOR_BYTES = 16, SL_VECTOR_HALVES = SL_VECTOR_BYTES / 2 };

// A bit for each of SL_VECTOR_BYTES bytes that equals `wanted`, which is below 256.
static inline unsigned sl_bytes_equal_to(const uint8_t *bytes, uint32_t wanted) {
#ifdef __SSE4_1__
  __m128i all = _mm_loadu_si128((const __m128i *)(const void *)bytes);
  return (unsigned)_mm_movemask_epi8(
      _mm_cmpeq_epi8(all, _mm_set1_epi32((int)(wanted * 0x01010101))));
#else
  unsigned equal = 0;
  for (unsigned i = 0; i < SL_VECTOR_BYTES; i++)
    equal |= (unsigned)(bytes[i] == wanted) << i;
  return equal;
#endif
}

// The minimum of SL_VECTOR_HALVES numbers, ignoring zeros: subtracting 1 wraps a 0 round to the
// maximum. The upper 16 bits of the result are that minimum less 1, and the lower 16 its position,
// so results can themselves be compared.
static inline uint32_t sl_min_above_zero(const uint16_t *numbers) {
#ifdef __SSE4_1__
  typedef uint16_t halves __attribute__((vector_size(SL_VECTOR_BYTES)));
  halves all = (halves)_mm_loadu_si128((const __m128i *)(const void *)numbers);
  uint32_t found = (uint32_t)_mm_cvtsi128_si32(_mm_minpos_epu16((__m128i)(all - 1)));
  return found << 16 | found >> 16;
#else
  uint32_t min = UINT32_MAX;
  for (unsigned i = 0; i < SL_VECTOR_HALVES; i++)
    min = (uint32_t)sl_min(min, (uint32_t)(uint16_t)(numbers[i] - 1) << 16 | i);
  return min;
#endif
}

// A byte that stands for an address in such comparisons, as a partial tag does in a cache: only
// where it matches is the whole address compared. It is never 0, which marks an empty place.
static inline uint32_t sl_partial_tag(uint64_t address) {
  uint32_t tag = (uint32_t)(address * UINT64_C(0x9E3779B97F4A7C15) >> 56);
  return tag + !tag;
}
