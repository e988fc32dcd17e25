// One kernel's trace: grouped, raw or seekable, plain or compressed.
//
// Plain text is read a second time, spaced so that none of the reader's short cuts applies. Both
// readings must give the same words, or stop at the same line.
#include "bridges/accelsim/trace.h"
#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { LONG_LINE_BYTES = 130 }; // more than the reader remembers

static uint64_t digest_block(uint64_t digest, const sl_thread_block *block) {
  const uint64_t counts[] = {block->instructions, block->lanes,       block->unknown,
                             block->unmodelled,   block->position[0], block->position[1],
                             block->position[2]};
  for (size_t i = 0; i < SL_COUNT(counts); i++)
    digest = sl_mix(digest ^ counts[i]);
  for (uint32_t warp = 0; warp < SL_MAX_BLOCK_WARPS; warp++)
    for (size_t at = block->warps[warp].begin; at < block->warps[warp].end; at++)
      digest = sl_mix(digest ^ block->words[at]) + warp;
  return digest;
}

// Of every block, and of the line at which the file is refused.
static uint64_t read_all(const char *file) {
  sl_error error = {0};
  sl_thread_block block = {0};
  sl_command command;
  uint64_t digest = 0;
  sl_workload *trace = sl_trace_open(file, &error);
  bool found = trace && trace->ops->next_command(trace, &command, &error);
  while (found && trace->ops->next_block(trace, &block, &found, &error) && found) {
    fuzz_check_block(&block, &command.launch);
    digest = digest_block(digest, &block);
  }
  sl_thread_block_free(&block);
  sl_workload_destroy(trace);
  if (error.status == SL_OK)
    return digest;
  fuzz_check_refusal(&error, file);
  return sl_mix(digest + 1 + strtoull(error.message + strlen(file) + 1, NULL, 10));
}

// Gives each line that starts with a digit tabs for spaces, and many more at its end.
static void write_spaced(const char *file, const uint8_t *data, size_t size) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  for (size_t i = 0, line = 0; i < size; i++) {
    bool is_instruction = data[line] >= '0' && data[line] <= '9';
    if (data[i] == '\n' && is_instruction)
      fprintf(out, "\t%*s", LONG_LINE_BYTES, "");
    fputc(data[i] == ' ' && is_instruction ? '\t' : data[i], out);
    line = data[i] == '\n' ? i + 1 : line;
  }
  fclose(out);
  fuzz_write(file, text, length);
  free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bool is_text = size && data[0] == '-';
  const char *file = is_text && memchr(data, 0, size) ? "input.tracez" : "input.traceg";
  uint64_t digest = read_all(fuzz_write(file, data, size));
  if (is_text && !memchr(data, 0, size)) {
    write_spaced(file, data, size);
    fuzz_require(read_all(file) == digest, "the trace reads differently when it is spaced out");
  }
  return 0;
}
