// Turns instruction lines into packed words, parsing as little as it can.
//
// The decoder keeps a known line for each instruction, and which one followed it. It expects that
// one next, else the last with the same pc, and only then parses.
#pragma once

#include "bridges/accelsim/known_line.h"

typedef struct sl_line_decoder sl_line_decoder;

// NULL if there is no memory.
sl_line_decoder *sl_line_decoder_create(void);
void sl_line_decoder_destroy(sl_line_decoder *decoder);

// Call before each kernel.
void sl_line_decoder_start(sl_line_decoder *decoder, const sl_kernel_header *header);

// The columns before the source line or pc in the current line; no header key announces them. They
// are 4 ids of the block and warp, then perhaps 7 of the cluster, and perhaps 2 of the SM and its
// slot. Gives `usual` if unclear.
unsigned sl_line_decoder_count_columns(const sl_line_decoder *decoder, const sl_trace_lines *lines,
                                       unsigned usual);

// Warns of the traffic that the kernel's lines so far have and its blocks lack.
void sl_line_decoder_warn(const sl_line_decoder *decoder, const sl_launch *launch,
                          sl_warnings *warnings);

// Leaves the current line if it is a REPLAY_START or REPLAY_END. These mark a spin loop, are not
// instructions, and lack the columns of the SM and the source line.
bool sl_skip_replay_marker(sl_trace_lines *lines);

// The line that sl_decode_lines added last.
const sl_known_line *sl_line_decoder_last(const sl_line_decoder *decoder);

// The last line whose pc was spelt as that of the instruction at `at`, or any other.
const sl_known_line *sl_line_decoder_guess(sl_line_decoder *decoder, const char *at);

// Adds the instruction that starts at `at` in the current line, and leaves the line. The result is
// valid until the next call, and NULL on failure.
const sl_known_line *sl_decode_line(sl_line_decoder *decoder, sl_trace_lines *lines, const char *at,
                                    sl_thread_block *block, sl_error *error);

// Adds up to `*count` lines of one warp and takes them off `*count`. It stops early, and succeeds,
// at the end of the file and at a `#` or `warp` line.
bool sl_decode_lines(sl_line_decoder *decoder, sl_trace_lines *lines, uint64_t *count,
                     sl_thread_block *block, sl_error *error);
