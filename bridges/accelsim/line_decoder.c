#include "bridges/accelsim/line_decoder.h"

#include <limits.h>
#include <stdlib.h>

enum {
  KNOWN_LINES = SL_UNLESS_FUZZING(1 << 15, 16), // when they are used up, all are forgotten
  SLOT_BITS = SL_UNLESS_FUZZING(16, 5),
  GUESS_BITS = SL_UNLESS_FUZZING(14, 5),
  MAX_PROBES = 16,
  MAX_ID_BYTES = 24,
  MAX_NAMED_OPCODES = 16,
};

// The id columns of the last grouped line, which the rest of its warp repeats.
typedef struct known_ids {
  uint64_t text[MAX_ID_BYTES / 8], used[MAX_ID_BYTES / 8];
  size_t length;
} known_ids;

struct sl_line_decoder {
  sl_trace_dialect dialect;
  unsigned usual_columns, columns; // of grouped lines; the latter is UINT_MAX before the first
  known_ids ids;
  sl_known_line *last;
  sl_known_mask mask;
  sl_delta_memo deltas;
  uint64_t null_accesses;
  size_t lost_count;
  char lost_opcodes[MAX_NAMED_OPCODES][SL_MNEMONIC_BYTES]; // unknown ones that had addresses
  size_t known_count;
  // Indices into `known`.
  uint16_t guesses[1 << GUESS_BITS]; // the last line whose pc was spelt so
  uint16_t slots[1 << SLOT_BITS];    // a hash table by pc and operation
  sl_known_line known[KNOWN_LINES];  // the first matches nothing, and marks a free slot
};

static void forget(sl_line_decoder *decoder) {
  if (decoder->known_count > 1) {
    memset(decoder->guesses, 0, sizeof decoder->guesses);
    memset(decoder->slots, 0, sizeof decoder->slots);
  }
  decoder->known_count = 1;
  decoder->last = decoder->known;
  *decoder->last = (sl_known_line){
      .next = decoder->last, .length = SL_KNOWN_NEVER, .head_length = SL_KNOWN_NEVER};
}

sl_line_decoder *sl_line_decoder_create(void) {
  sl_line_decoder *decoder = aligned_alloc(_Alignof(sl_line_decoder), sizeof *decoder);
  if (!decoder)
    return NULL;
  memset(decoder, 0, offsetof(sl_line_decoder, known));
  decoder->mask = SL_KNOWN_FULL_MASK;
  forget(decoder);
  return decoder;
}

void sl_line_decoder_destroy(sl_line_decoder *decoder) {
  free(decoder);
}

void sl_line_decoder_start(sl_line_decoder *decoder, const sl_kernel_header *header) {
  const sl_trace_dialect *before = &decoder->dialect, *now = &header->dialect;
  if (before->line_info != now->line_info || before->shared_base != now->shared_base ||
      before->local_base != now->local_base || before->has_clusters != now->has_clusters)
    forget(decoder);
  decoder->dialect = *now;
  decoder->usual_columns = header->tracer_version < 3 ? 4 : 0;
  decoder->columns = UINT_MAX;
  decoder->ids.length = 0;
  decoder->null_accesses = decoder->lost_count = 0;
}

void sl_line_decoder_warn(const sl_line_decoder *decoder, const sl_launch *launch,
                          sl_warnings *warnings) {
  if (decoder->null_accesses)
    sl_warn(warnings, SL_LEFT_OUT,
            "%" PRIu64 " accesses of kernel %.60s have only address 0, a known fault of the "
            "tracer; their traffic is left out",
            decoder->null_accesses, launch->name);
  for (size_t i = 0; i < decoder->lost_count; i++)
    sl_warn(warnings, SL_LEFT_OUT, "the unknown opcode %s has addresses; its traffic is left out",
            decoder->lost_opcodes[i]);
}

static void note_lost_opcode(sl_line_decoder *decoder, const char mnemonic[SL_MNEMONIC_BYTES]) {
  for (size_t i = 0; i < decoder->lost_count; i++)
    if (!strcmp(decoder->lost_opcodes[i], mnemonic))
      return;
  if (decoder->lost_count < MAX_NAMED_OPCODES)
    memcpy(decoder->lost_opcodes[decoder->lost_count++], mnemonic, SL_MNEMONIC_BYTES);
}

bool sl_skip_replay_marker(sl_trace_lines *lines) {
  const char *line = lines->at, *at = line;
  while (*at < 'G' ? *at != '\n' : *at >= 'a') // up to the first register or opcode
    at++;
  if (at[0] != 'R' || at[1] != 'E' || at == line || !sl_is_gap(at[-1]) ||
      !(sl_scan_text(&at, "REPLAY_START ") || sl_scan_text(&at, "REPLAY_END ")))
    return false;
  sl_lines_advance(lines, at);
  return true;
}

const sl_known_line *sl_line_decoder_last(const sl_line_decoder *decoder) {
  return decoder->last;
}

unsigned sl_line_decoder_count_columns(const sl_line_decoder *decoder, const sl_trace_lines *lines,
                                       unsigned usual) {
  // The first capital after a one-digit field follows the pc, the mask and that count of results.
  int columns = decoder->dialect.line_info ? -4 : -3;
  bool after_count = false;
  for (const char *at = lines->at; !sl_scan_end(&at); columns++) {
    if (after_count && sl_is_capital(*at))
      return (columns >= 0 && columns <= 6 && columns % 2 == 0) || columns == 11 || columns == 13
                 ? (unsigned)columns
                 : usual;
    after_count = sl_ends_field(at[1]);
    while (!sl_ends_field(*at))
      at++;
  }
  return usual;
}

static size_t hash(uint64_t key, unsigned bits) {
  return key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}

static inline uint16_t *guess_for(sl_line_decoder *decoder, const char *at) {
  enum { PC_BYTES = 5 };
  if (decoder->dialect.line_info)
    while (*at++ > ' ') {
    }
  return &decoder->guesses[hash(sl_eight_at(at) << 8 * (8 - PC_BYTES) >> 24, GUESS_BITS)];
}

const sl_known_line *sl_line_decoder_guess(sl_line_decoder *decoder, const char *at) {
  return &decoder->known[*guess_for(decoder, at)];
}

// The slot of the instruction with this pc and the operation at `at`, or the slot to put it in.
static uint16_t *find_slot(sl_line_decoder *decoder, uint32_t pc, const sl_trace_lines *lines,
                           const char *at, bool *found) {
  size_t index = hash(sl_eight_at(at) ^ (uint64_t)pc << 7, SLOT_BITS);
  for (unsigned probe = 1;; probe++, index++) {
    uint16_t *slot = &decoder->slots[index % SL_COUNT(decoder->slots)];
    const sl_known_line *known = &decoder->known[*slot];
    *found = known->instruction.access.pc == pc && known->head_length != SL_KNOWN_NEVER &&
             sl_lines_match(lines, at, known->text + known->operation_offset,
                            known->head_length - known->operation_offset);
    if (*found || !*slot || probe == MAX_PROBES)
      return slot;
  }
}

// For a line whose head was not foreseen. Moves `*at` from its start to its tail.
static sl_known_line *look_up(sl_line_decoder *decoder, const sl_trace_lines *lines,
                              const char **at, sl_error *error) {
  const char *start = *at;
  sl_access place;
  if (!sl_instruction_read_place(&place, &decoder->dialect, lines, at, error))
    return NULL;
  if (decoder->known_count == KNOWN_LINES)
    forget(decoder);
  const char *mask_end = *at, *operation = *at = sl_skip_gaps(*at);
  bool found;
  uint16_t *slot = find_slot(decoder, place.pc, lines, operation, &found);
  sl_known_line *known = &decoder->known[found ? *slot : decoder->known_count];
  if (found) {
    *at += known->head_length - known->operation_offset - 1;
  } else {
    if (!sl_instruction_read_operation(&known->instruction, lines, at, error))
      return NULL;
    *slot = (uint16_t)decoder->known_count++;
    known->next = known;
    uint8_t traits = known->instruction.opcode.traits;
    known->left_out = (traits & SL_OPCODE_UNKNOWN ? 1 : 0) +
                      (traits & SL_OPCODE_UNMODELLED ? UINT64_C(1) << 32 : 0);
  }
  sl_known_line_set_head(known, place, start, mask_end, *at);
  *guess_for(decoder, start) = *slot;
  return known;
}

// Parses a line that is no repeat of `guess`, though it may have its head.
static sl_known_line *parse_line(sl_line_decoder *decoder, sl_known_line *guess,
                                 sl_trace_lines *lines, const char *start, sl_thread_block *block,
                                 sl_error *error) {
  const char *at = start;
  sl_known_line *known = guess;
  if (sl_known_line_adopt_head(known, lines, start))
    at += known->head_length - 1;
  else if (!(known = look_up(decoder, lines, &at, error)))
    return NULL;
  size_t used = block->used;
  sl_trace_tail tail;
  if (!sl_instruction_read_tail(&known->instruction, &tail, &decoder->dialect, &decoder->deltas,
                                lines, &at, block, error))
    return NULL;
  sl_lines_advance(lines, at);
  // A line whose traffic is lost is never taken for a repeat, so that each is seen here.
  const sl_trace_instruction *read = &known->instruction;
  if (tail.is_null)
    decoder->null_accesses++;
  else if (!(read->opcode.traits & SL_OPCODE_UNKNOWN && read->has_addresses))
    sl_known_line_set_tail(known, start, lines->at, &tail, block->words + used, block->used - used);
  else if (read->active)
    note_lost_opcode(decoder, read->mnemonic);
  return known;
}

const sl_known_line *sl_decode_line(sl_line_decoder *decoder, sl_trace_lines *lines, const char *at,
                                    sl_thread_block *block, sl_error *error) {
  if (!sl_thread_block_reserve(block, error)) {
    sl_lines_locate(lines, error);
    return NULL;
  }
  at = sl_skip_gaps(at);
  sl_known_line *known = &decoder->known[*guess_for(decoder, at)];
  if (sl_known_line_repeat(known, at, lines->end, &decoder->mask, block->words + block->used)) {
    known->instruction.access.lanes = decoder->mask.lanes;
    known->instruction.active = (uint8_t)decoder->mask.active;
    block->used += known->word_count;
    block->instructions++;
    lines->at = at + known->length;
    lines->number++;
  } else if (!(known = parse_line(decoder, known, lines, at, block, error))) {
    return NULL;
  }
  decoder->last->next = known;
  decoder->last = known;
  sl_known_count(block, known->instruction.active, known->left_out);
  return known;
}

static inline bool repeats_ids(const known_ids *ids, const char *at) {
  uint64_t differences = 0;
  for (size_t i = 0; i < SL_COUNT(ids->text); i++)
    differences |= (sl_eight_at(at + 8 * i) ^ ids->text[i]) & ids->used[i];
  return !differences;
}

static void keep_ids(known_ids *ids, const char *start, size_t length) {
  ids->length = length <= MAX_ID_BYTES ? length : 0;
  for (size_t i = 0; i < SL_COUNT(ids->text); i++) {
    ids->text[i] = sl_eight_at(start + 8 * i);
    ids->used[i] = length > 8 * i ? sl_low_bits((unsigned)(8 * (length - 8 * i))) : 0;
  }
}

// Adds lines for as long as each repeats the one that followed last time, and returns how many.
static inline __attribute__((always_inline)) uint64_t
add_repeats(sl_line_decoder *decoder, bool has_ids, sl_trace_lines *lines, uint64_t most,
            sl_thread_block *block) {
  most = sl_min(most, (block->capacity - block->used) / SL_KNOWN_WORDS);
  if (!most)
    return 0;
  const char *at = lines->at, *end = lines->end;
  size_t id_bytes = has_ids ? decoder->ids.length : 0;
  sl_known_line *last = decoder->last;
  sl_known_mask mask = decoder->mask;
  uint64_t left = most, lanes = 0, left_out = 0, *words = block->words + block->used;
  for (; left; left--) {
    sl_known_line *known = last->next;
    if ((has_ids && !repeats_ids(&decoder->ids, at)) ||
        !sl_known_line_repeat(known, at + id_bytes, end, &mask, words))
      break;
    words += known->word_count;
    lanes += mask.active;
    left_out += known->left_out;
    at += id_bytes + known->length;
    last = known;
  }
  decoder->last = last;
  decoder->mask = mask;
  lines->at = at;
  lines->number += most - left;
  block->used = (size_t)(words - block->words);
  block->instructions += most - left;
  sl_known_count(block, lanes, left_out);
  return most - left;
}

static bool skip_columns(sl_line_decoder *decoder, const sl_trace_lines *lines, const char **at,
                         sl_error *error) {
  if (decoder->columns == UINT_MAX)
    decoder->columns = sl_line_decoder_count_columns(decoder, lines, decoder->usual_columns);
  if (!decoder->columns)
    return true;
  uint64_t ids[SL_TRACE_MAX_COLUMNS];
  if (!sl_instruction_read_ids(ids, decoder->columns, lines, at, error))
    return false;
  *at = sl_skip_gaps(*at);
  keep_ids(&decoder->ids, lines->at, **at == '\n' ? 0 : (size_t)(*at - lines->at));
  return true;
}

bool sl_decode_lines(sl_line_decoder *decoder, sl_trace_lines *lines, uint64_t *count,
                     sl_thread_block *block, sl_error *error) {
  for (;; --*count) {
    if (decoder->columns == 0)
      *count -= add_repeats(decoder, false, lines, *count, block);
    else if (decoder->ids.length)
      *count -= add_repeats(decoder, true, lines, *count, block);
    if (*count == 0)
      return true;
    if (!sl_lines_seek(lines, error))
      return false;
    const char *at = lines->at;
    if (sl_lines_ended(lines) || *at == '#' || *at == 'w' || *at == 'W')
      return true;
    bool is_marker = sl_find_bytes(at, '_') && sl_skip_replay_marker(lines); // few lines have a _
    if (!is_marker && (!skip_columns(decoder, lines, &at, error) ||
                       !sl_decode_line(decoder, lines, at, block, error)))
      return false;
  }
}
