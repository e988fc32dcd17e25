// The body of a raw .trace, in which the lines of all warps are interleaved.
//
// The first call decodes the whole file in its own order, so that errors name its lines, and hands
// the packed instructions to a sorter. Blocks then come from the merger of its runs, x fastest.
#include "bridges/accelsim/kernel_body.h"

#include "bridges/accelsim/warp_sorter.h"

#include <stdlib.h>

enum { ID_COLUMNS = 4, WARP_BITS = 5 };
_Static_assert(SL_TRACE_MAX_GRID_BITS + WARP_BITS <= SL_SORTER_KEY_BITS, "a key holds any warp");

// LDGSTS has a line for each of its two addresses. Until the warp is whole, this follows each.
typedef struct async_mark {
  uint8_t kind; // SL_INST_KINDS, where an sl_inst has its kind
  uint8_t active;
  uint16_t unmodelled;
  uint32_t pc;
} async_mark;

typedef struct raw_body {
  sl_kernel_body body;
  sl_warp_sorter *sorter;
  sl_run_merger *merger;
  uint32_t warps_per_block; // a warp's key is its number in the grid
  unsigned columns;
  sl_thread_block parsed; // the last line that was no repeat
} raw_body;

static inline bool read_key(const raw_body *raw, const char **at, uint64_t *key, sl_error *error) {
  const sl_trace_lines *lines = &raw->body.file->lines;
  const sl_launch *launch = &raw->body.file->header.launch;
  uint64_t ids[SL_TRACE_MAX_COLUMNS];
  if (raw->columns != ID_COLUMNS || !sl_scan_usual_ids(at, ids)) {
    const char *end = *at;
    if (!sl_instruction_read_ids(ids, raw->columns, lines, &end, error))
      return false;
    *at = sl_skip_gaps(end);
  }
  uint32_t position[] = {(uint32_t)ids[0], (uint32_t)ids[1], (uint32_t)ids[2]};
  uint64_t block = ids[0] + launch->grid[0] * (ids[1] + launch->grid[1] * ids[2]);
  *key = block * raw->warps_per_block + ids[3];
  return sl_kernel_check_block(launch, position, lines, error) &&
         (ids[3] < raw->warps_per_block || sl_kernel_check_warp(launch, ids[3], lines, error));
}

static inline void add_entry(sl_warp_sorter *sorter, uint64_t key, const sl_known_line *known,
                             uint32_t words, uint32_t mask, uint32_t active) {
  bool is_async = known->instruction.opcode.flags & SL_INST_ASYNC;
  if (is_async) {
    async_mark mark = {SL_INST_KINDS, (uint8_t)active, known->left_out != 0,
                       known->instruction.access.pc};
    memcpy(sl_warp_sorter_room(sorter) + words++, &mark, sizeof mark);
  }
  sl_warp_part *part = sl_warp_sorter_add(sorter, key, words);
  part->left_out += known->left_out;
  part->instructions++;
  part->lanes += active;
  part->active_mask |= mask;
  part->ends_with_exit = known->instruction.opcode.traits & SL_OPCODE_EXIT;
  part->exited_mask |= part->ends_with_exit ? mask : 0;
  if (is_async)
    part->is_marked = true;
}

static bool add_parsed(raw_body *raw, uint64_t key, const char *at, sl_error *error) {
  sl_kernel_file *file = raw->body.file;
  sl_thread_block *parsed = &raw->parsed;
  parsed->used = 0;
  const sl_known_line *known = sl_decode_line(file->decoder, &file->lines, at, parsed, error);
  if (!known)
    return false;
  for (size_t from = 0, words; from < parsed->used; from += words) { // a bulk copy has many parts
    if (from && sl_warp_sorter_is_full(raw->sorter) &&
        !sl_warp_sorter_flush(raw->sorter, raw->merger, false, error))
      return sl_lines_blame(&file->lines, error);
    words = sl_inst_words(parsed->words + from);
    memcpy(sl_warp_sorter_room(raw->sorter), parsed->words + from, words * sizeof *parsed->words);
    if (from)
      sl_warp_sorter_add(raw->sorter, key, (uint32_t)words);
    else
      add_entry(raw->sorter, key, known, (uint32_t)words, known->instruction.access.lanes,
                known->instruction.active);
  }
  return true;
}

static bool sort_file(raw_body *raw, sl_error *error) {
  sl_kernel_file *file = raw->body.file;
  sl_trace_lines *lines = &file->lines;
  sl_warp_sorter *sorter = raw->sorter;
  sl_known_mask mask = SL_KNOWN_FULL_MASK;
  while (!sl_lines_ended(lines) && sl_skip_replay_marker(lines))
    if (!sl_lines_seek(lines, error))
      return false;
  if (!sl_lines_ended(lines))
    raw->columns = (unsigned)sl_max(sl_line_decoder_count_columns(file->decoder, lines, ID_COLUMNS),
                                    ID_COLUMNS);
  while (!sl_lines_ended(lines)) {
    if (sl_warp_sorter_is_full(sorter) && !sl_warp_sorter_flush(sorter, raw->merger, false, error))
      return sl_lines_blame(lines, error);
    const char *at = lines->at;
    uint64_t key;
    bool has_key = read_key(raw, &at, &key, error);
    const sl_known_line *known = sl_line_decoder_guess(file->decoder, at);
    if (has_key &&
        sl_known_line_repeat(known, at, lines->end, &mask, sl_warp_sorter_room(sorter))) {
      add_entry(sorter, key, known, known->word_count, mask.lanes, mask.active);
      lines->at = at + known->length;
      lines->number++;
    } else if (!sl_skip_replay_marker(lines) && !(has_key && add_parsed(raw, key, at, error))) {
      return false;
    }
    if (!sl_lines_seek(lines, error))
      return false;
  }
  return true;
}

// Takes out the marks of the warp from `begin` on, and the first line of each pair that they show:
// that was the one in shared memory.
static void pair_async_lines(sl_thread_block *block, size_t begin) {
  uint64_t *words = block->words, unpaired = 0;
  size_t to = begin, previous = begin;
  for (size_t from = begin, end = block->used; from < end;) {
    size_t size = sl_inst_words(words + from), after = from + size;
    uint64_t mark_word =
        after < end && sl_inst_at(words + after).kind == SL_INST_KINDS ? words[after] : 0;
    bool is_second = mark_word && mark_word == unpaired;
    if (is_second) {
      async_mark mark;
      memcpy(&mark, &mark_word, sizeof mark);
      block->instructions--;
      block->lanes -= mark.active;
      block->unmodelled -= mark.unmodelled;
      to = previous;
    }
    unpaired = is_second ? 0 : mark_word;
    memmove(words + to, words + from, size * sizeof *words);
    previous = to;
    to += size;
    from = after + (mark_word != 0);
  }
  block->used = to;
}

static bool read_warp(raw_body *raw, uint64_t key, sl_thread_block *block, sl_error *error) {
  size_t begin = block->used;
  bool is_marked = false, ends_with_exit = false;
  uint32_t active_mask = 0, exited_mask = 0;
  for (const sl_warp_part *part; (part = sl_run_merger_next(raw->merger)) && part->key == key;) {
    if (block->used + part->words > block->capacity &&
        !sl_thread_block_grow(block, part->words, error)) {
      raw->body.file->lines.number = 0; // no one line is to blame
      return sl_lines_blame(&raw->body.file->lines, error);
    }
    uint64_t *words = block->words + block->used;
    block->used += part->words;
    block->instructions += part->instructions;
    sl_known_count(block, part->lanes, part->left_out);
    is_marked |= part->is_marked;
    active_mask |= part->active_mask;
    exited_mask |= part->exited_mask;
    ends_with_exit = part->ends_with_exit;
    if (!sl_run_merger_take(raw->merger, words, error))
      return false;
  }
  // No count or marker closes a raw trace, so the exits are the only sign of a cut.
  bool has_exited = ends_with_exit && exited_mask && exited_mask == active_mask;
  raw->body.file->census.exited_warps += has_exited;
  raw->body.file->census.unfinished_warps += !has_exited;
  if (is_marked)
    pair_async_lines(block, begin);
  block->warps[key % raw->warps_per_block] = (sl_warp_span){(uint32_t)begin, (uint32_t)block->used};
  return true;
}

static bool start(raw_body *raw, sl_error *error) {
  sl_kernel_file *file = raw->body.file;
  raw->warps_per_block = sl_launch_warps(&file->header.launch);
  file->census.is_raw = true;
  raw->sorter = sl_warp_sorter_create();
  raw->merger = sl_run_merger_create();
  if (!raw->sorter || !raw->merger)
    return sl_fail_memory(error);
  if (!sort_file(raw, error) && !sl_kernel_file_forgives(file, error))
    return false;
  return sl_warp_sorter_flush(raw->sorter, raw->merger, true, error) ||
         sl_lines_blame(&file->lines, error);
}

static bool next_block(sl_kernel_body *body, sl_thread_block *block, bool *found, sl_error *error) {
  raw_body *raw = (raw_body *)body;
  if (!raw->sorter && !start(raw, error))
    return false;
  const sl_warp_part *part = sl_run_merger_next(raw->merger);
  *found = part != NULL;
  if (!*found)
    return true;
  uint64_t index = part->key / raw->warps_per_block, end_key = (index + 1) * raw->warps_per_block;
  sl_block_position(&body->file->header.launch, index, block->position);
  uint32_t missing = raw->warps_per_block;
  for (; part && part->key < end_key; part = sl_run_merger_next(raw->merger), missing--)
    if (!read_warp(raw, part->key, block, error))
      return false;
  body->file->census.blocks++;
  body->file->census.missing_warps += missing;
  return true;
}

static void destroy(sl_kernel_body *body) {
  raw_body *raw = (raw_body *)body;
  sl_run_merger_destroy(raw->merger);
  sl_thread_block_free(&raw->parsed);
  free(raw->sorter);
  free(raw);
}

sl_kernel_body *sl_raw_body_create(sl_kernel_file *file) {
  raw_body *raw = malloc(sizeof *raw);
  if (raw)
    *raw = (raw_body){.body = {next_block, destroy, file}};
  return (sl_kernel_body *)raw;
}
