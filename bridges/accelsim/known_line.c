#include "bridges/accelsim/known_line.h"

enum { DIGITS = 8 }; // of a mask, and at most that change in an address

// Sets the bits of the first `length` bytes, but for the mask's.
static void mark_fixed(const sl_known_line *known, size_t length, uint64_t fixed[2]) {
  fixed[0] = sl_low_bits((unsigned)length) & ~(sl_low_bits(DIGITS) << known->mask_offset);
  fixed[1] = length > SL_WIDE_BYTES ? sl_low_bits((unsigned)length - SL_WIDE_BYTES) : 0;
}

static void set_place(sl_known_line *known, sl_access place) {
  known->instruction.access = place;
  known->instruction.active = (uint8_t)sl_popcount(place.lanes);
}

void sl_known_line_set_head(sl_known_line *known, sl_access place, const char *start,
                            const char *mask_end, const char *end) {
  const char *mask = mask_end;
  while (!sl_is_gap(mask[-1])) // the pc and a gap come before it
    mask--;
  bool usual = mask_end - mask == DIGITS && mask_end - start <= SL_WIDE_BYTES;
  set_place(known, place);
  known->mask_offset = usual ? (uint8_t)(mask - start) : 0;
  known->operation_offset = (uint32_t)(sl_skip_gaps(mask_end) - start);
  known->head_length = end - start < SL_KNOWN_BYTES ? (uint32_t)(end - start) + 1 : SL_KNOWN_NEVER;
  known->length = SL_KNOWN_NEVER;
  memcpy(known->text, start, SL_KNOWN_BYTES);
}

bool sl_known_line_adopt_head(sl_known_line *known, const sl_trace_lines *lines, const char *at) {
  if (!known->mask_offset || known->head_length > lines->end - at)
    return false;
  uint64_t fixed[2];
  mark_fixed(known, known->head_length, fixed);
  sl_access place = known->instruction.access;
  if (~sl_equal_bytes(at, known->text) & fixed[0] ||
      (fixed[1] && ~sl_equal_bytes(at + SL_WIDE_BYTES, known->text + SL_WIDE_BYTES) & fixed[1]) ||
      !sl_eight_hex(sl_eight_at(at + known->mask_offset), &place.lanes))
    return false;
  set_place(known, place);
  return true;
}

// Lets a repeat change the last digits of its first address.
static void free_address(sl_known_line *known, const char *start, const sl_trace_tail *tail) {
  size_t end = (size_t)(tail->base_end - start), digits = sl_min(tail->base_digits, DIGITS);
  known->low_offset = (uint8_t)(end - DIGITS);
  known->low_digits = UINT64_MAX << 8 * (DIGITS - digits);
  known->low_value = (uint32_t)tail->base;
  known->steady_bits = tail->steady_bits;
  for (size_t byte = end - digits; byte < end; byte++)
    known->fixed[byte / SL_WIDE_BYTES] &= ~(UINT64_C(1) << byte % SL_WIDE_BYTES);
}

void sl_known_line_set_tail(sl_known_line *known, const char *start, const char *end,
                            const sl_trace_tail *tail, const uint64_t *words, size_t word_count) {
  const sl_trace_instruction *instruction = &known->instruction;
  bool is_access = sl_inst_at(words).kind >= SL_INST_LOAD;
  if (instruction->opcode.traits & SL_OPCODE_BULK || end - start > SL_KNOWN_BYTES ||
      !known->mask_offset || word_count > SL_KNOWN_WORDS ||
      (is_access ? sl_access_at(words).lanes != instruction->access.lanes : word_count > 1))
    return; // an earlier line may still be repeated
  memcpy(known->text, start, SL_KNOWN_BYTES);
  known->length = (uint32_t)(end - start);
  mark_fixed(known, known->length, known->fixed);
  known->word_count = (uint8_t)word_count;
  known->first_words[0] = known->first_words[1] = words[0];
  known->lane_counts = UINT64_C(1) << instruction->active;
  if (sl_instruction_words_for_any_mask(instruction, known->first_words))
    known->lane_counts = UINT64_MAX;
  known->low_offset = 0;
  known->base = is_access ? words[2] : 0;
  known->stride = is_access ? words[3] : 0;
  if (tail->base_end)
    free_address(known, start, tail);
}
