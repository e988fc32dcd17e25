// Scanners that look at 8 to 64 bytes at once, with no branch on what they hold.
//
// They read past the end of a line, and up to 8 bytes before its start: a window of lines is padded
// for that. Without SSE2 they use ordinary words.
#pragma once

#include "bridges/accelsim/trace_lines.h"
#include "tlm/util/bits.h"

#if defined __SSSE3__
#include <tmmintrin.h>
#elif defined __SSE2__
#include <emmintrin.h>
#endif

#define SL_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

enum { SL_WIDE_BYTES = 64 };

// The first character is the lowest byte.
static inline uint64_t sl_eight_at(const char *at) {
  uint64_t text;
  memcpy(&text, at, sizeof text);
  return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? text : __builtin_bswap64(text);
}

// A bit for each of SL_WIDE_BYTES places in which two texts agree.
static inline uint64_t sl_equal_bytes(const char *a, const char *b) {
  uint64_t bits = 0;
#ifdef __SSE2__
  for (unsigned i = 0; i < SL_WIDE_BYTES; i += 16) {
    __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(a + i)),
                                   _mm_loadu_si128((const __m128i *)(b + i)));
    bits |= (uint64_t)(unsigned)_mm_movemask_epi8(equal) << i;
  }
#else
  for (unsigned i = 0; i < SL_WIDE_BYTES; i += 8) {
    uint64_t odd = sl_eight_at(a + i) ^ sl_eight_at(b + i), low = SL_EACH_BYTE(0x7F);
    uint64_t equal = ~(((odd & low) + low) | odd | low) >> 7;
    bits |= equal * UINT64_C(0x0102040810204080) >> 56 << i;
  }
#endif
  return bits;
}

// A bit for each of SL_WIDE_BYTES places that holds `wanted`.
static inline uint64_t sl_find_bytes(const char *at, char wanted) {
  char all[SL_WIDE_BYTES];
  memset(all, wanted, sizeof all);
  return sl_equal_bytes(at, all);
}

// Sets the top bit of each byte that is from `first` to `last`, if all are ASCII.
static inline uint64_t sl_bytes_within(uint64_t text, unsigned first, unsigned last) {
  return (text + SL_EACH_BYTE(0x80 - first)) & ~(text + SL_EACH_BYTE(0x7F - last));
}

// False unless all eight characters are hexadecimal digits.
static inline bool sl_eight_hex(uint64_t text, uint32_t *value) {
  uint64_t valid =
      sl_bytes_within(text, '0', '9') | sl_bytes_within(text | SL_EACH_BYTE(0x20), 'a', 'f');
  uint64_t sum = __builtin_bswap64((text & SL_EACH_BYTE(0x0F)) + (text >> 6 & SL_EACH_BYTE(1)) * 9);
  sum = (sum | sum >> 4) & UINT64_C(0x00FF00FF00FF00FF);
  sum = (sum | sum >> 8) & UINT64_C(0x0000FFFF0000FFFF);
  *value = (uint32_t)(sum | sum >> 16);
  return ((~valid | text) & SL_EACH_BYTE(0x80)) == 0;
}

// False unless 1 to 8 decimal digits are all that lies from `start` to `end`.
static inline bool sl_short_decimal(const char *start, const char *end, uint64_t *value) {
  uint64_t unused = (uint64_t)(8 - (end - start));
  uint64_t sum = (sl_eight_at(end - 8) ^ SL_EACH_BYTE('0')) & UINT64_MAX << (unused * 8 % 64);
  if (unused > 7 || (sum | (sum + SL_EACH_BYTE(6))) & SL_EACH_BYTE(0xF0))
    return false;
  sum = (sum * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
  sum = (sum * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
  *value = sum * (UINT64_C(10000) << 32 | 1) >> 32;
  return true;
}

// Reads up to `count` short numbers from `*start`, each with one space after it. Returns how many,
// and moves `*start` past them. The spaces are found first, so no number waits for the one before.
static inline unsigned sl_scan_short_numbers(const char **start, bool is_signed, unsigned count,
                                             uint64_t *values) {
  const char *at = *start, *stretch = at;
  unsigned done = 0;
  for (uint64_t spaces = 0, value; done < count; spaces &= spaces - 1) {
    if (!spaces && !(spaces = sl_find_bytes(stretch = at, ' ')))
      break;
    const char *end = stretch + sl_lowest_bit(spaces);
    uint64_t negative = is_signed && *at == '-';
    if (!sl_short_decimal(at + negative, end, &value))
      break;
    values[done++] = (value ^ -negative) + negative;
    at = end + 1;
  }
  *start = at;
  return done;
}

// Reads a block's x, y and z and a warp, if they have at most 8, 4, 2 and 2 digits and a space
// each, all within 16 characters. Without SSSE3 it never does.
static inline bool sl_scan_usual_ids(const char **at, uint64_t ids[4]) {
#ifdef __SSSE3__
  __m128i text = _mm_loadu_si128((const __m128i *)*at);
  uint32_t spaces = (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(text, _mm_set1_epi8(' ')));
  uint32_t ends = 0; // a byte for each id
  if (sl_popcount(spaces) < 4)
    return false;
  for (unsigned id = 0; id < 4; id++, spaces &= spaces - 1)
    ends |= sl_lowest_bit(spaces) << 8 * id;
  uint32_t starts = (ends + 0x01010101) << 8;
  if ((ends - starts - 0x01010101) & ~UINT32_C(0x01010307))
    return false;
  // Each id is moved to the end of a field of its most digits, behind zeros.
  const __m128i owners = _mm_setr_epi8(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3);
  __m128i from = _mm_sub_epi8(_mm_shuffle_epi8(_mm_cvtsi32_si128((int)ends), owners),
                              _mm_setr_epi8(8, 7, 6, 5, 4, 3, 2, 1, 4, 3, 2, 1, 2, 1, 2, 1));
  __m128i early = _mm_cmpgt_epi8(_mm_shuffle_epi8(_mm_cvtsi32_si128((int)starts), owners), from);
  __m128i digits =
      _mm_shuffle_epi8(_mm_sub_epi8(text, _mm_set1_epi8('0')), _mm_or_si128(from, early));
  if (_mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x7F - 9))))
    return false;
  __m128i pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(1 << 8 | 10));
  uint32_t groups[4];
  _mm_storeu_si128((__m128i *)groups,
                   _mm_madd_epi16(pairs, _mm_setr_epi16(100, 1, 100, 1, 100, 1, 256, 1)));
  ids[0] = groups[0] * 10000 + groups[1];
  ids[1] = groups[2];
  ids[2] = groups[3] >> 8;
  ids[3] = groups[3] & UINT8_MAX;
  *at += (ends >> 24) + 1;
  return true;
#else
  (void)at, (void)ids;
  return false;
#endif
}
