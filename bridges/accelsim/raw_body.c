// The body of a raw .trace, in which the lines of all warps are interleaved.
//
// The first call decodes the whole file in its own order, so that errors name its lines, and hands
// the packed instructions to a sorter. Blocks then come from the sorter, x fastest.
#include "bridges/accelsim/kernel_body.h"

#include "bridges/accelsim/record_sorter.h"
#include "bridges/accelsim/wide_scan.h"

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
  sl_records records;
} raw_body;

// Four ids in 16 characters, with a space after each, and the last three of at most 4, 2 and 2
// digits. Those three are converted together.
static inline bool scan_usual_ids(const char **at, uint64_t ids[ID_COLUMNS]) {
  const char *ends[ID_COLUMNS];
  uint64_t spaces = (uint16_t)sl_find_bytes(*at, ' '), pairs;
  if (sl_popcount(spaces) < ID_COLUMNS)
    return false;
  for (unsigned column = 0; column < ID_COLUMNS; column++, spaces &= spaces - 1)
    ends[column] = *at + sl_lowest_bit(spaces);
  uint64_t y_more = (uint64_t)(ends[1] - ends[0] - 2), z_more = (uint64_t)(ends[2] - ends[1] - 2);
  uint64_t warp_more = (uint64_t)(ends[3] - ends[2] - 2); // digits beyond the first
  if ((y_more / 2 | z_more | warp_more) > 1 ||
      !sl_digit_pairs(sl_digits_before(ends[1], y_more + 1) >> 32 |
                          sl_digits_before(ends[2], z_more + 1) >> 16 |
                          sl_digits_before(ends[3], warp_more + 1),
                      &pairs) ||
      !sl_short_decimal(*at, ends[0], &ids[0]))
    return false;
  ids[1] = (uint16_t)pairs * 100u + (uint16_t)(pairs >> 16);
  ids[2] = (uint16_t)(pairs >> 32);
  ids[3] = pairs >> 48;
  *at = ends[3];
  return true;
}

// Reads the id columns as the key of a record.
static bool read_ids(const sl_kernel_file *file, unsigned columns, const char **at, uint64_t *key,
                     sl_error *error) {
  const sl_launch *launch = &file->header.launch;
  uint64_t ids[SL_TRACE_MAX_COLUMNS];
  if ((columns != ID_COLUMNS || !scan_usual_ids(at, ids)) &&
      !sl_instruction_read_ids(ids, columns, &file->lines, at, error))
    return false;
  uint32_t position[] = {(uint32_t)ids[0], (uint32_t)ids[1], (uint32_t)ids[2]};
  uint64_t block = ids[0] + launch->grid[0] * (ids[1] + launch->grid[1] * ids[2]);
  *key = block << WARP_BITS | ids[3];
  return sl_kernel_check_block(launch, position, &file->lines, error) &&
         sl_kernel_check_warp(launch, ids[3], &file->lines, error);
}

static const sl_trace_instruction *add_record(sl_kernel_file *file, unsigned columns,
                                              sl_thread_block *run, sl_error *error) {
  const char *at = file->lines.at;
  uint64_t key;
  if (!read_ids(file, columns, &at, &key, error))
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

static bool sort_file(raw_body *raw, sl_error *error) {
  sl_thread_block *run = sl_record_sorter_run(raw->sorter);
  sl_kernel_file *file = raw->body.file;
  sl_trace_lines *lines = &file->lines;
  unsigned columns = sl_line_decoder_count_columns(file->decoder, lines, ID_COLUMNS);
  columns = (unsigned)sl_max(columns, ID_COLUMNS);
  bool exited = false;
  uint64_t last_line = 0;
  while (!sl_lines_ended(lines)) {
    last_line = lines->number;
    size_t start = run->used;
    const char *line = lines->at;
    uint64_t line_ends = sl_find_bytes(line, '\n');
    const sl_trace_instruction *added = add_record(file, columns, run, error);
    if (!added)
      return false;
    if (line_ends) // the same place, but the processor knows it long before the line is decoded
      lines->at = line + sl_lowest_bit(line_ends) + 1;
    exited = added->opcode.traits & SL_OPCODE_EXIT && added->active;
    if (!sl_record_sorter_add(raw->sorter, start, error))
      return sl_lines_blame(lines, error);
    if (!sl_lines_seek(lines, error))
      return false;
  }
  // No count or marker closes a raw trace, so this is the only sign of a cut.
  if (!exited)
    return sl_fail_at(error, lines->path, last_line,
                      "the file is cut short: its last instruction is no EXIT");
  return sl_record_sorter_next(raw->sorter, &raw->records, error);
}

typedef struct warp_reader {
  uint64_t key, unpaired_tag;
  size_t previous; // where the last instruction starts
} warp_reader;

// Takes those of the records that are the warp's.
static bool take_records(warp_reader *warp, sl_records *records, sl_thread_block *block,
                         sl_error *error) {
  const uint64_t *at = records->at, *end = records->end;
  while (at < end && *at >> SL_SORTER_NOTE_BITS == warp->key) {
    uint64_t tag = *at;
    if (tag & TAG_ASYNC && tag == warp->unpaired_tag) {
      // LDGSTS has a line for each address. The first was the one in shared memory.
      block->used = warp->previous;
      warp->unpaired_tag = 0;
    } else {
      block->instructions++;
      block->lanes += tag >> TAG_LANES_SHIFT & TAG_LANES_MASK;
      if (tag & (TAG_UNKNOWN | TAG_UNMODELLED)) {
        block->unknown += (tag & TAG_UNKNOWN) != 0;
        block->unmodelled += (tag & TAG_UNMODELLED) != 0;
      }
      warp->unpaired_tag = tag;
    }
    if (!sl_thread_block_reserve(block, error))
      return false;
    size_t used = warp->previous = block->used;
    size_t words = sl_record_copy_instruction(block->words + used, at);
    block->used = used + words;
    at += 1 + words;
  }
  records->at = at;
  return true;
}

static bool read_warp(raw_body *raw, sl_thread_block *block, sl_error *error) {
  warp_reader warp = {.key = *raw->records.at >> SL_SORTER_NOTE_BITS};
  size_t begin = block->used;
  while (raw->records.at && *raw->records.at >> SL_SORTER_NOTE_BITS == warp.key) {
    if (!take_records(&warp, &raw->records, block, error)) {
      raw->body.file->lines.number = 0; // no one line is to blame
      return sl_lines_blame(&raw->body.file->lines, error);
    }
    if (!sl_record_sorter_next(raw->sorter, &raw->records, error))
      return false;
  }
  block->warps[warp.key % SL_MAX_BLOCK_WARPS] =
      (sl_warp_span){(uint32_t)begin, (uint32_t)block->used};
  return true;
}

static bool next_block(sl_kernel_body *body, sl_thread_block *block, bool *found, sl_error *error) {
  raw_body *raw = (raw_body *)body;
  if (!raw->sorter) {
    raw->sorter = sl_record_sorter_create(error);
    if (!raw->sorter || !sort_file(raw, error))
      return false;
  }
  *found = raw->records.at != NULL;
  if (!*found)
    return true;
  const uint32_t *grid = body->file->header.launch.grid;
  uint64_t index = *raw->records.at >> TAG_BLOCK_SHIFT;
  block->position[0] = (uint32_t)(index % grid[0]);
  block->position[1] = (uint32_t)(index / grid[0] % grid[1]);
  block->position[2] = (uint32_t)(index / grid[0] / grid[1]);
  while (raw->records.at && *raw->records.at >> TAG_BLOCK_SHIFT == index)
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
