// A .tracez: the header, a zstd dictionary, each warp's lines in zstd frames, and an index.
//
// This follows the source of Accel-Sim's post-processor; it has never met a file from that.
// The index is streamed beside the frames, so neither is held whole.
#include "bridges/accelsim/kernel_body.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_HEADER_BYTES = 2 * SL_LINES_MAX_BYTES, MAX_DICTIONARY_BYTES = 16 << 20 };

typedef struct index_block {
  uint32_t position[3], cluster[3], position_in_cluster[3], rank, warps;
} index_block;

// Followed by each chunk's number of instructions.
typedef struct index_warp {
  uint32_t instructions, chunks;
  uint64_t offset;
} index_warp;

typedef struct seekable_body {
  sl_kernel_body body;
  FILE *index, *frames; // the same file, at two positions
  uint64_t index_offset;
  uint32_t blocks_left;
} seekable_body;

static bool damaged(const seekable_body *seekable, const char *cause, sl_error *error) {
  return sl_fail_at(error, seekable->body.file->lines.path, 0, "the file is cut or damaged: %s",
                    cause);
}

static bool read_index(const seekable_body *seekable, void *into, size_t size, sl_error *error) {
  return fread(into, size, 1, seekable->index) == 1 ||
         damaged(seekable, "its index ends early", error);
}

static bool lies_before_index(const seekable_body *seekable, uint64_t offset, uint64_t size,
                              sl_error *error) {
  return (offset <= seekable->index_offset && size <= seekable->index_offset - offset) ||
         damaged(seekable, "an offset or size points beyond the data", error);
}

static bool read_at(const seekable_body *seekable, uint64_t offset, void *into, size_t size,
                    sl_error *error) {
  if (!lies_before_index(seekable, offset, size, error))
    return false;
  return (fseeko(seekable->frames, (off_t)offset, SEEK_SET) == 0 &&
          fread(into, size, 1, seekable->frames) == 1) ||
         damaged(seekable, "its data ends early", error);
}

// Reads the chunk at `*offset`, moves that to the next, and adds its lines to `*total`.
static bool read_chunk(seekable_body *seekable, uint64_t *offset, uint64_t *total,
                       sl_thread_block *block, sl_error *error) {
  sl_kernel_file *file = seekable->body.file;
  uint32_t instructions, size;
  if (!read_index(seekable, &instructions, sizeof instructions, error) ||
      !read_at(seekable, *offset, &size, sizeof size, error) ||
      !lies_before_index(seekable, *offset + sizeof size, size, error))
    return false;
  sl_trace_input_select(file->lines.input, *offset + sizeof size, size);
  sl_lines_restart(&file->lines);
  *offset += sizeof size + size;
  *total += instructions;
  uint64_t missing = instructions;
  if (!sl_decode_lines(file->decoder, &file->lines, &missing, block, error) ||
      !sl_lines_seek(&file->lines, error))
    return false;
  if (missing || !sl_lines_ended(&file->lines))
    return sl_lines_fail(&file->lines, error, "the index gives this chunk %u instructions, but %s",
                         instructions, missing ? "it ends here" : "it goes on");
  return true;
}

static bool read_warp(seekable_body *seekable, sl_thread_block *block, uint32_t number,
                      sl_error *error) {
  index_warp warp;
  if (!read_index(seekable, &warp, sizeof warp, error))
    return false;
  uint64_t begin = block->used, total = 0;
  if (warp.chunks) {
    // The offset may be that of the warp's own copy of the counts, or that of its first chunk.
    uint32_t counts[2];
    if (!read_at(seekable, warp.offset, counts, sizeof counts, error))
      return false;
    if (counts[0] == warp.instructions && counts[1] == warp.chunks)
      warp.offset += sizeof counts;
  }
  for (uint32_t chunk = 0; chunk < warp.chunks; chunk++)
    if (!read_chunk(seekable, &warp.offset, &total, block, error))
      return false;
  if (total != warp.instructions)
    return damaged(seekable, "a warp's chunks do not add up to its instructions", error);
  sl_kernel_file_end_warp(seekable->body.file, block, number, begin);
  return true;
}

static bool next_block(sl_kernel_body *body, sl_thread_block *block, bool *found, sl_error *error) {
  seekable_body *seekable = (seekable_body *)body;
  sl_trace_lines *lines = &body->file->lines;
  const sl_launch *launch = &body->file->header.launch;
  lines->number = 0;
  *found = seekable->blocks_left > 0;
  if (!*found)
    return true;
  seekable->blocks_left--;
  index_block entry;
  if (!read_index(seekable, &entry, sizeof entry, error) ||
      !sl_census_add_block(&body->file->census, launch, entry.position, lines, error) ||
      (entry.warps && !sl_kernel_check_warp(launch, entry.warps - 1, lines, error)))
    return false;
  if (entry.warps)
    body->file->census.missing_warps += sl_launch_warps(launch) - entry.warps;
  memcpy(block->position, entry.position, sizeof block->position);
  for (uint32_t warp = 0; warp < entry.warps; warp++) {
    lines->number = 1;
    if (!read_warp(seekable, block, warp, error)) {
      sl_error_append(error, " (in warp %u of block %u,%u,%u)", warp, entry.position[0],
                      entry.position[1], entry.position[2]);
      return false;
    }
  }
  return true;
}

static bool find_index(seekable_body *seekable, sl_error *error) {
  uint64_t *offset = &seekable->index_offset;
  if (fseeko(seekable->index, -(off_t)sizeof *offset, SEEK_END) != 0 ||
      fread(offset, sizeof *offset, 1, seekable->index) != 1 ||
      *offset >= (uint64_t)ftello(seekable->index) ||
      fseeko(seekable->index, (off_t)*offset, SEEK_SET) != 0)
    return damaged(seekable, "it does not end with the offset of its index", error);
  return read_index(seekable, &seekable->blocks_left, sizeof seekable->blocks_left, error);
}

static bool read_dictionary(seekable_body *seekable, uint64_t offset, sl_error *error) {
  sl_trace_lines *lines = &seekable->body.file->lines;
  struct {
    uint32_t size, chunk_instructions;
  } lead;
  if (!read_at(seekable, offset, &lead, sizeof lead, error))
    return false;
  if (lead.size > MAX_DICTIONARY_BYTES)
    return damaged(seekable, "its dictionary is beyond the limit of 16 MiB", error);
  if (lead.size == 0)
    return true;
  void *bytes = malloc(lead.size);
  if (!bytes)
    return sl_fail_memory(error);
  lines->number = 0;
  bool loaded = read_at(seekable, offset + sizeof lead, bytes, lead.size, error) &&
                (sl_trace_input_set_dictionary(lines->input, bytes, lead.size, error) ||
                 sl_lines_blame(lines, error));
  free(bytes);
  return loaded;
}

static bool read_front(seekable_body *seekable, sl_error *error) {
  sl_kernel_file *file = seekable->body.file;
  uint64_t header_bytes = 0;
  for (int c; (c = getc(seekable->frames)) != 0; header_bytes++)
    if (c == EOF || header_bytes == MAX_HEADER_BYTES)
      return damaged(seekable, "no NUL ends its header", error);
  sl_trace_input_select(file->lines.input, 0, header_bytes);
  if (!sl_kernel_header_read(&file->header, &file->lines, true, error) ||
      !find_index(seekable, error))
    return false;
  if (seekable->blocks_left > sl_launch_blocks(&file->header.launch))
    return damaged(seekable, "its index has more thread blocks than the header's grid", error);
  return read_dictionary(seekable, header_bytes + 1, error);
}

static void destroy(sl_kernel_body *body) {
  seekable_body *seekable = (seekable_body *)body;
  if (seekable->index)
    fclose(seekable->index);
  if (seekable->frames)
    fclose(seekable->frames);
  free(seekable);
}

sl_kernel_body *sl_seekable_body_open(sl_kernel_file *file, sl_error *error) {
  seekable_body *seekable = malloc(sizeof *seekable);
  if (!seekable) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  const char *path = file->lines.path;
  file->lines.is_chunked = true;
  *seekable = (seekable_body){.body = {next_block, destroy, file}};
  seekable->index = fopen(path, "rbe");
  seekable->frames = fopen(path, "rbe");
  if (!seekable->index || !seekable->frames)
    sl_error_set_at(error, path, 0, "cannot open it: %s", strerror(errno));
  else if (read_front(seekable, error))
    return &seekable->body;
  destroy(&seekable->body);
  return NULL;
}
