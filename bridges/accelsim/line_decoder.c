#include "bridges/accelsim/line_decoder.h"

#include <limits.h>
#include <stdlib.h>

enum {
  TEXT_BYTES = 120,
  MASK_DIGITS = 8,
  KNOWN_LINES = 1 << 15, // when they are used up, all are forgotten
  SLOT_BITS = 16,
  MAX_PROBES = 16,
  NEVER = INT32_MAX, // a length that no window has
};

// An instruction, and the last line that it was seen in.
typedef struct known_line {
  struct known_line *next; // what followed it then
  uint64_t word;           // that the line became, if `whole_length` is set
  uint32_t whole_length;   // with the LF; NEVER if the line is too long, or more than one word
  uint32_t head_length;    // up to and with the character after the operation, or NEVER
  uint32_t mask_offset;    // 0 unless the mask has its usual 8 digits
  uint32_t operation_offset;
  bool unknown, unmodelled;
  char text[TEXT_BYTES];
  sl_trace_instruction instruction;
} known_line;

struct sl_line_decoder {
  sl_trace_dialect dialect;
  unsigned usual_columns, columns; // of grouped lines; the latter is UINT_MAX before the first
  known_line *last;
  sl_delta_memo deltas;
  size_t known_count;
  uint16_t slots[1 << SLOT_BITS]; // a hash table of indices into `known`
  known_line known[KNOWN_LINES];  // the first matches nothing, and marks a free slot
};

static void forget(sl_line_decoder *decoder) {
  if (decoder->known_count > 1)
    memset(decoder->slots, 0, sizeof decoder->slots);
  decoder->known_count = 1;
  decoder->last = decoder->known;
  *decoder->last = (known_line){.next = decoder->last, .whole_length = NEVER, .head_length = NEVER};
}

sl_line_decoder *sl_line_decoder_create(void) {
  sl_line_decoder *decoder = calloc(1, sizeof *decoder);
  if (decoder)
    forget(decoder);
  return decoder;
}

void sl_line_decoder_destroy(sl_line_decoder *decoder) {
  free(decoder);
}

void sl_line_decoder_start(sl_line_decoder *decoder, const sl_kernel_header *header) {
  const sl_trace_dialect *before = &decoder->dialect, *now = &header->dialect;
  if (before->line_info != now->line_info || before->shared_base != now->shared_base ||
      before->local_base != now->local_base)
    forget(decoder);
  decoder->dialect = *now;
  decoder->usual_columns = header->tracer_version < 3 ? 4 : 0;
  decoder->columns = UINT_MAX;
}

unsigned sl_line_decoder_count_columns(const sl_line_decoder *decoder, const sl_trace_lines *lines,
                                       unsigned usual) {
  // The first capital after a one-digit field follows the pc, the mask and that count of results.
  int columns = decoder->dialect.line_info ? -4 : -3;
  bool after_count = false;
  for (const char *at = lines->at; !sl_scan_end(&at); columns++) {
    if (after_count && sl_is_capital(*at))
      return columns >= 0 && columns <= 6 && columns % 2 == 0 ? (unsigned)columns : usual;
    after_count = sl_ends_field(at[1]);
    while (!sl_ends_field(*at))
      at++;
  }
  return usual;
}

// Whether the line at `at` starts with `length` bytes of the known text, but for the mask's digits.
static inline bool matches_but_for_mask(const known_line *known, const sl_trace_lines *lines,
                                        const char *at, size_t length, uint32_t *lanes) {
  size_t offset = known->mask_offset, rest = offset + MASK_DIGITS;
  if (!offset || length > (size_t)(lines->end - at) || memcmp(at, known->text, offset) != 0 ||
      memcmp(at + rest, known->text + rest, length - rest) != 0)
    return false;
  unsigned mask = 0, seen = 0;
  for (size_t i = offset; i < rest; i++) {
    unsigned digit = sl_hex_digits[(uint8_t)at[i]] - 1u;
    mask = mask << 4 | digit;
    seen |= digit;
  }
  *lanes = mask;
  return seen < 16;
}

static void set_place(known_line *known, sl_access place) {
  known->instruction.access = place;
  known->instruction.active = (uint8_t)sl_popcount(place.lanes);
  known->whole_length = NEVER;
}

// Whether the line at `at` has the known head, with any mask. That mask becomes the known one.
static bool adopt_head(known_line *known, const sl_trace_lines *lines, const char *at) {
  sl_access place = known->instruction.access;
  if (sl_lines_match(lines, at, known->text, known->head_length))
    return true;
  if (!matches_but_for_mask(known, lines, at, known->head_length, &place.lanes))
    return false;
  memcpy(known->text + known->mask_offset, at + known->mask_offset, MASK_DIGITS);
  set_place(known, place);
  return true;
}

// Whether the line at `at` becomes the known word. Without addresses, all that matters of a mask is
// whether it has any lane, and for the count of them.
static inline bool repeats_word(const known_line *known, const sl_trace_lines *lines,
                                const char *at, unsigned *active) {
  *active = known->instruction.active;
  if (sl_lines_match(lines, at, known->text, known->whole_length))
    return true;
  uint32_t lanes;
  if (known->instruction.has_addresses ||
      !matches_but_for_mask(known, lines, at, known->whole_length, &lanes))
    return false;
  *active = sl_popcount(lanes);
  return !lanes == !known->instruction.active;
}

// The slot of the instruction with this pc and the operation at `at`, or the slot to put it in.
static uint16_t *find_slot(sl_line_decoder *decoder, uint32_t pc, const sl_trace_lines *lines,
                           const char *at, bool *found) {
  uint64_t start;
  memcpy(&start, at, sizeof start);
  size_t index = (start ^ (uint64_t)pc << 7) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - SLOT_BITS);
  for (unsigned probe = 1;; probe++, index++) {
    uint16_t *slot = &decoder->slots[index % SL_COUNT(decoder->slots)];
    const known_line *known = &decoder->known[*slot];
    *found = known->instruction.access.pc == pc && known->head_length != NEVER &&
             sl_lines_match(lines, at, known->text + known->operation_offset,
                            known->head_length - known->operation_offset);
    if (*found || !*slot || probe == MAX_PROBES)
      return slot;
  }
}

static uint32_t usual_mask_offset(const char *line, const char *mask_end) {
  const char *mask = mask_end;
  while (!sl_is_gap(mask[-1])) // the pc and a gap come before it
    mask--;
  return mask_end - mask == MASK_DIGITS ? (uint32_t)(mask - line) : 0;
}

// For a line that was not predicted. Moves `*at` from its start to its tail.
static known_line *look_up(sl_line_decoder *decoder, const sl_trace_lines *lines, const char **at,
                           sl_error *error) {
  const char *start = *at;
  sl_access place;
  if (!sl_instruction_read_place(&place, &decoder->dialect, lines, at, error))
    return NULL;
  if (decoder->known_count == KNOWN_LINES)
    forget(decoder);
  const char *mask_end = *at, *operation = *at = sl_skip_gaps(*at);
  bool found;
  uint16_t *slot = find_slot(decoder, place.pc, lines, operation, &found);
  known_line *known = &decoder->known[found ? *slot : decoder->known_count];
  if (found) {
    *at += known->head_length - known->operation_offset - 1;
  } else {
    if (!sl_instruction_read_operation(&known->instruction, lines, at, error))
      return NULL;
    *slot = (uint16_t)decoder->known_count++;
    known->next = known;
    known->unknown = known->instruction.opcode.traits & SL_OPCODE_UNKNOWN;
    known->unmodelled = known->instruction.opcode.traits & SL_OPCODE_UNMODELLED;
  }
  size_t length = (size_t)(*at - start) + 1;
  if (found && length == known->head_length && memcmp(known->text, start, length) == 0)
    return known;
  set_place(known, place);
  known->mask_offset = usual_mask_offset(start, mask_end);
  known->operation_offset = (uint32_t)(operation - start);
  known->head_length = length <= TEXT_BYTES ? (uint32_t)length : NEVER;
  memcpy(known->text, start, sl_min(length, TEXT_BYTES));
  return known;
}

static bool read_tail(sl_line_decoder *decoder, known_line *known, sl_trace_lines *lines,
                      const char *start, const char *at, sl_thread_block *block, sl_error *error) {
  size_t used = block->used;
  if (!sl_instruction_read_tail(&known->instruction, &decoder->dialect, &decoder->deltas, lines,
                                &at, block, error))
    return false;
  sl_lines_advance(lines, at);
  size_t length = (size_t)(lines->at - start);
  if (block->used == used + 1 && length <= TEXT_BYTES) {
    memcpy(known->text, start, length);
    known->whole_length = (uint32_t)length;
    known->word = block->words[used];
  }
  return true;
}

const sl_trace_instruction *sl_decode_line(sl_line_decoder *decoder, sl_trace_lines *lines,
                                           const char *at, sl_thread_block *block,
                                           sl_error *error) {
  if (!sl_thread_block_reserve(block, error)) {
    sl_lines_locate(lines, error);
    return NULL;
  }
  const char *start = at;
  known_line *known = decoder->last->next;
  if (adopt_head(known, lines, start))
    at += known->head_length - 1;
  else
    known = look_up(decoder, lines, &at, error);
  if (!known)
    return NULL;
  decoder->last->next = known;
  decoder->last = known;
  if (sl_lines_match(lines, start, known->text, known->whole_length)) {
    sl_thread_block_add(block, sl_inst_at(&known->word));
    lines->at = start + known->whole_length;
    lines->number++;
  } else if (!read_tail(decoder, known, lines, start, at, block, error)) {
    return NULL;
  }
  block->lanes += known->instruction.active;
  block->unknown += known->unknown;
  block->unmodelled += known->unmodelled;
  return &known->instruction;
}

// Adds lines for as long as they are wholly as predicted, and returns how many.
static uint64_t add_repeats(sl_line_decoder *decoder, sl_trace_lines *lines, uint64_t most,
                            sl_thread_block *block) {
  const char *at = lines->at;
  known_line *last = decoder->last;
  uint64_t count = 0, lanes = 0, unknown = 0, unmodelled = 0, *words = block->words;
  size_t used = block->used;
  for (most = sl_min(most, block->capacity - used); count < most; count++) {
    known_line *known = last->next;
    unsigned active;
    if (!repeats_word(known, lines, at, &active))
      break;
    words[used + count] = known->word;
    lanes += active;
    unknown += known->unknown;
    unmodelled += known->unmodelled;
    at += known->whole_length;
    last = known;
  }
  decoder->last = last;
  lines->at = at;
  lines->number += count;
  block->used += count;
  block->instructions += count;
  block->lanes += lanes;
  block->unknown += unknown;
  block->unmodelled += unmodelled;
  return count;
}

static bool skip_columns(sl_line_decoder *decoder, const sl_trace_lines *lines, const char **at,
                         sl_error *error) {
  if (decoder->columns == UINT_MAX)
    decoder->columns = sl_line_decoder_count_columns(decoder, lines, decoder->usual_columns);
  for (unsigned column = 0; column < decoder->columns; column++) {
    uint64_t id;
    if (!sl_scan_decimal(at, UINT32_MAX, &id))
      return sl_lines_expected(lines, *at, "the decimal ids of the block and warp", error);
  }
  return true;
}

bool sl_decode_lines(sl_line_decoder *decoder, sl_trace_lines *lines, uint64_t *count,
                     sl_thread_block *block, sl_error *error) {
  for (;; --*count) {
    if (decoder->columns == 0)
      *count -= add_repeats(decoder, lines, *count, block);
    if (*count == 0)
      return true;
    if (!sl_lines_seek(lines, error))
      return false;
    const char *at = lines->at;
    if (sl_lines_ended(lines) || *at == '#' || *at == 'w')
      return true;
    if (!skip_columns(decoder, lines, &at, error) ||
        !sl_decode_line(decoder, lines, at, block, error))
      return false;
  }
}
