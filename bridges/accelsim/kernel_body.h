// The thread blocks of one kernel, in each of the three layouts that tracers write.
#pragma once

#include "bridges/accelsim/census.h"
#include "bridges/accelsim/line_decoder.h"

// What the layouts read with.
typedef struct sl_kernel_file {
  sl_trace_lines lines;
  sl_kernel_header header;
  sl_line_decoder *decoder;
  bool partial; // what is missing is a warning, and not an error
  sl_census census;
  sl_warnings warnings; // of the open kernel
} sl_kernel_file;

// Whether a partial trace may take the error as the end of the kernel.
static inline bool sl_kernel_file_forgives(sl_kernel_file *file, const sl_error *error) {
  file->census.ends_abruptly =
      file->partial && error->status == SL_BAD_INPUT && sl_lines_ran_out(&file->lines);
  return file->census.ends_abruptly;
}

// Counts the warp that was decoded last, from word `begin` of the block on.
static inline void sl_kernel_file_end_warp(sl_kernel_file *file, sl_thread_block *block,
                                           uint64_t warp, size_t begin) {
  if (block->used == begin)
    return;
  block->warps[warp] = (sl_warp_span){(uint32_t)begin, (uint32_t)block->used};
  bool exits = sl_line_decoder_last(file->decoder)->instruction.opcode.traits & SL_OPCODE_EXIT &&
               sl_inst_at(block->words + block->used - 1).argument;
  file->census.exited_warps += exits;
  file->census.unfinished_warps += !exits;
}

typedef struct sl_kernel_body sl_kernel_body;

// The start of every layout's own struct.
struct sl_kernel_body {
  // Fills in a cleared block, which may stay empty, or clears `*found`. After a failure, the
  // block holds what came before it.
  bool (*next_block)(sl_kernel_body *body, sl_thread_block *block, bool *found, sl_error *error);
  void (*destroy)(sl_kernel_body *body);
  sl_kernel_file *file;
};

// These go on from the end of the header, and give NULL if there is no memory.
sl_kernel_body *sl_grouped_body_create(sl_kernel_file *file); // .traceg
sl_kernel_body *sl_raw_body_create(sl_kernel_file *file);     // .trace

// A .tracez, whose header this reads too.
sl_kernel_body *sl_seekable_body_open(sl_kernel_file *file, sl_error *error);
