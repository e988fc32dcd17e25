// An instruction, the last line that it was seen in, and the words that this line became.
//
// Warps run the same code, so most lines repeat an earlier one but for the mask and the low digits
// of an address. Such a line is as valid as the first was, and costs little more than a comparison.
#pragma once

#include "bridges/accelsim/instruction.h"
#include "bridges/accelsim/wide_scan.h"

enum {
  SL_KNOWN_BYTES = 2 * SL_WIDE_BYTES,
  SL_KNOWN_WORDS = 4,
  SL_KNOWN_NEVER = INT32_MAX, // a length that no window has
};
_Static_assert((int)SL_KNOWN_BYTES <= SL_LINES_PADDING, "a comparison stays within the padding");

typedef struct sl_known_line {
  _Alignas(SL_WIDE_BYTES) char text[SL_KNOWN_BYTES];
  struct sl_known_line *next; // what followed it then
  uint64_t fixed[2];          // a bit for each byte of the text that a repeat has too
  uint64_t lane_counts;       // a bit for each number of active lanes that a repeat may have
  uint64_t first_words[2];    // without and with active lanes
  uint64_t left_out;          // 1 if its opcode is unknown, plus 2^32 if it is not modelled
  uint32_t length;            // with the LF; SL_KNOWN_NEVER if no line counts as a repeat
  uint8_t word_count;
  uint8_t mask_offset; // 0 unless the mask has its usual 8 digits
  uint8_t low_offset;  // of the 8 characters that end the first address; 0 if it has none
  uint64_t low_digits; // those of the 8 that a repeat may change, as 0xFF each
  uint32_t low_value, steady_bits; // what they spell, and which bits of that may not change
  uint64_t base, stride;
  uint32_t head_length; // up to and with the character after the operation, or SL_KNOWN_NEVER
  uint32_t operation_offset;
  sl_trace_instruction instruction;
} sl_known_line;

// The last mask that was read, which the next line tends to have too.
typedef struct sl_known_mask {
  uint64_t text;
  uint32_t lanes, active;
} sl_known_mask;

#define SL_KNOWN_FULL_MASK ((sl_known_mask){SL_EACH_BYTE('f'), UINT32_MAX, SL_WARP_LANES})

// Adds sums of active lanes and of `left_out` to a block's counts.
static inline void sl_known_count(sl_thread_block *block, uint64_t lanes, uint64_t left_out) {
  block->lanes += lanes;
  block->unknown += left_out & UINT32_MAX;
  block->unmodelled += left_out >> 32;
}

// Takes the line at `start`, whose place and operation have been read up to `end`.
void sl_known_line_set_head(sl_known_line *known, sl_access place, const char *start,
                            const char *mask_end, const char *end);

// Whether the line at `at` has the known head, with any mask. That mask becomes the known one.
bool sl_known_line_adopt_head(sl_known_line *known, const sl_trace_lines *lines, const char *at);

// Takes the rest of the line from `start` to `end`, which has the known head and became `words`.
void sl_known_line_set_tail(sl_known_line *known, const char *start, const char *end,
                            const sl_trace_tail *tail, const uint64_t *words, size_t word_count);

// If the line at `at` is a repeat, writes its words and sets `*mask`. It may write SL_KNOWN_WORDS
// in any case. `end` is that of the window.
static inline __attribute__((always_inline)) bool
sl_known_line_repeat(const sl_known_line *known, const char *at, const char *end,
                     sl_known_mask *mask, uint64_t *words) {
  if (known->length > end - at || ~sl_equal_bytes(at, known->text) & known->fixed[0] ||
      (known->fixed[1] &&
       ~sl_equal_bytes(at + SL_WIDE_BYTES, known->text + SL_WIDE_BYTES) & known->fixed[1]))
    return false;
  uint64_t text = sl_eight_at(at + known->mask_offset);
  uint32_t value;
  if (text != mask->text) {
    if (!sl_eight_hex(text, &value))
      return false;
    *mask = (sl_known_mask){text, value, sl_popcount(value)};
  }
  if (!(known->lane_counts >> mask->active & 1))
    return false;
  words[0] = known->first_words[mask->active != 0];
  if (!known->low_offset)
    return true;
  sl_access access = {known->instruction.access.pc, mask->lanes};
  memcpy(&words[1], &access, sizeof access);
  words[2] = known->base;
  words[3] = known->stride;
  text = sl_eight_at(at + known->low_offset);
  if (text == sl_eight_at(known->text + known->low_offset))
    return true;
  if (!sl_eight_hex((text & known->low_digits) | (SL_EACH_BYTE('0') & ~known->low_digits), &value))
    return false;
  words[2] = known->base + value - known->low_value;
  return !((value ^ known->low_value) & known->steady_bits);
}
