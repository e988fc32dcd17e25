// The body of a raw .trace, in which the lines of all warps are interleaved.
//
// The first call decodes the whole file in its own order, so that errors name its lines, and hands
// the packed instructions to a sorter. Blocks then come from the sorter, x fastest.
#include "bridges/accelsim/kernel_body.h"

#include "bridges/accelsim/record_sorter.h"

#include <stdlib.h>

// A record's tag is, from the top: block, warp, the low bits of the pc, the active lanes, and
// these.
enum { TAG_UNKNOWN = 1, TAG_UNMODELLED = 2, TAG_ASYNC = 4 };
enum { TAG_LANES_SHIFT = 3, TAG_LANES_MASK = 63, TAG_PC_SHIFT = 9 };
enum { WARP_BITS = 5, TAG_BLOCK_SHIFT = SL_SORTER_NOTE_BITS + WARP_BITS, ID_COLUMNS = 4 };
_Static_assert(TAG_BLOCK_SHIFT + SL_TRACE_MAX_GRID_BITS <= 64, "a tag holds any block");

typedef struct raw_body {
  sl_kernel_body body;
  sl_record_sorter *sorter;
  const uint64_t *record; // the next in order, or NULL
} raw_body;

// Reads the id columns as the key of a record.
static bool read_ids(const sl_kernel_file *file, unsigned columns, const char **at, uint64_t *key,
                     sl_error *error) {
  const sl_launch *launch = &file->header.launch;
  uint32_t ids[ID_COLUMNS] = {0};
  for (unsigned column = 0; column < columns; column++) {
    uint64_t id;
    if (!sl_scan_decimal(at, UINT32_MAX, &id))
      return sl_lines_expected(&file->lines, *at, "the decimal ids of the block and warp", error);
    if (column < ID_COLUMNS)
      ids[column] = (uint32_t)id;
  }
  uint64_t block = ids[0] + launch->grid[0] * (ids[1] + (uint64_t)launch->grid[1] * ids[2]);
  *key = block << WARP_BITS | ids[3];
  return sl_kernel_check_block(launch, ids, &file->lines, error) &&
         sl_kernel_check_warp(launch, ids[3], &file->lines, error);
}

static const sl_trace_instruction *add_record(sl_kernel_file *file, unsigned columns,
                                              sl_thread_block *run, sl_error *error) {
  const char *at = file->lines.at;
  uint64_t key;
  if (!read_ids(file, columns, &at, &key, error) || !sl_thread_block_reserve(run, error))
    return NULL;
  size_t tag = run->used++;
  const sl_trace_instruction *added = sl_decode_line(file->decoder, &file->lines, at, run, error);
  if (added)
    run->words[tag] = key << SL_SORTER_NOTE_BITS |
                      (added->access.pc << TAG_PC_SHIFT & sl_low_bits(SL_SORTER_NOTE_BITS)) |
                      (uint64_t)added->active << TAG_LANES_SHIFT |
                      (added->opcode.traits & SL_OPCODE_UNKNOWN ? TAG_UNKNOWN : 0) |
                      (added->opcode.traits & SL_OPCODE_UNMODELLED ? TAG_UNMODELLED : 0) |
                      (added->opcode.flags & SL_INST_ASYNC ? TAG_ASYNC : 0);
  return added;
}

static bool finish_run(raw_body *raw, sl_thread_block *run, sl_error *error) {
  if (!sl_record_sorter_add(raw->sorter, run->words, run->instructions, error))
    return sl_lines_blame(&raw->body.file->lines, error);
  sl_thread_block_clear(run);
  return true;
}

static bool sort_file(raw_body *raw, sl_thread_block *run, sl_error *error) {
  sl_kernel_file *file = raw->body.file;
  sl_trace_lines *lines = &file->lines;
  unsigned columns = sl_line_decoder_count_columns(file->decoder, lines, ID_COLUMNS);
  columns = (unsigned)sl_max(columns, ID_COLUMNS);
  bool exited = false;
  uint64_t last_line = 0;
  while (!sl_lines_ended(lines)) {
    last_line = lines->number;
    const sl_trace_instruction *added = add_record(file, columns, run, error);
    if (!added)
      return false;
    exited = added->opcode.traits & SL_OPCODE_EXIT && added->active;
    if ((run->used >= SL_SORTER_RUN_WORDS && !finish_run(raw, run, error)) ||
        !sl_lines_seek(lines, error))
      return false;
  }
  // No count or marker closes a raw trace, so this is the only sign of a cut.
  if (!exited)
    return sl_fail_at(error, lines->path, last_line,
                      "the file is cut short: its last instruction is no EXIT");
  return finish_run(raw, run, error) && sl_record_sorter_next(raw->sorter, &raw->record, error);
}

static bool read_warp(raw_body *raw, sl_thread_block *block, sl_error *error) {
  uint64_t key = raw->record[0] >> SL_SORTER_NOTE_BITS, unpaired_tag = 0;
  size_t begin = block->used, previous = 0;
  while (raw->record && raw->record[0] >> SL_SORTER_NOTE_BITS == key) {
    uint64_t tag = raw->record[0];
    if (tag & TAG_ASYNC && tag == unpaired_tag) {
      // LDGSTS has a line for each address. The first was the one in shared memory.
      block->used = previous;
      unpaired_tag = 0;
    } else {
      block->instructions++;
      block->lanes += tag >> TAG_LANES_SHIFT & TAG_LANES_MASK;
      block->unknown += (tag & TAG_UNKNOWN) != 0;
      block->unmodelled += (tag & TAG_UNMODELLED) != 0;
      unpaired_tag = tag;
    }
    if (!sl_thread_block_reserve(block, error)) {
      raw->body.file->lines.number = 0; // no one line is to blame
      return sl_lines_blame(&raw->body.file->lines, error);
    }
    size_t words = sl_inst_words(raw->record + 1);
    previous = block->used;
    memcpy(block->words + previous, raw->record + 1, words * sizeof(uint64_t));
    block->used += words;
    if (!sl_record_sorter_next(raw->sorter, &raw->record, error))
      return false;
  }
  block->warps[key % SL_MAX_BLOCK_WARPS] = (sl_warp_span){(uint32_t)begin, (uint32_t)block->used};
  return true;
}

static bool next_block(sl_kernel_body *body, sl_thread_block *block, bool *found, sl_error *error) {
  raw_body *raw = (raw_body *)body;
  if (!raw->sorter) {
    raw->sorter = sl_record_sorter_create(error);
    sl_thread_block run = {0};
    bool sorted = raw->sorter && sort_file(raw, &run, error);
    sl_thread_block_free(&run);
    if (!sorted)
      return false;
  }
  *found = raw->record != NULL;
  if (!*found)
    return true;
  const uint32_t *grid = body->file->header.launch.grid;
  uint64_t index = raw->record[0] >> TAG_BLOCK_SHIFT;
  block->position[0] = (uint32_t)(index % grid[0]);
  block->position[1] = (uint32_t)(index / grid[0] % grid[1]);
  block->position[2] = (uint32_t)(index / grid[0] / grid[1]);
  while (raw->record && raw->record[0] >> TAG_BLOCK_SHIFT == index)
    if (!read_warp(raw, block, error))
      return false;
  return true;
}

static void destroy(sl_kernel_body *body) {
  sl_record_sorter_destroy(((raw_body *)body)->sorter);
  free(body);
}

sl_kernel_body *sl_raw_body_create(sl_kernel_file *file) {
  raw_body *raw = malloc(sizeof *raw);
  if (raw)
    *raw = (raw_body){.body = {next_block, destroy, file}};
  return (sl_kernel_body *)raw;
}
