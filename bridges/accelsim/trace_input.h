// The bytes of a file, decompressed if they start as xz, gzip or zstd does.
//
// An SL_BAD_INPUT from here is a bare cause, to which the caller adds the file and line.
#pragma once

#include "models/workload/workload.h"

enum {
  SL_INPUT_MAX_WINDOW_BITS = 27,  // 128 MiB, twice what `xz -9` uses
  SL_INPUT_MAX_EXPANSION = 20000, // bytes out for each byte in, beyond the first 64 MiB
};

typedef struct sl_trace_input sl_trace_input;

// Once `owner` is abandoned, every read fails.
sl_trace_input *sl_trace_input_open(const char *path, const sl_workload *owner, sl_error *error);
void sl_trace_input_close(sl_trace_input *input);

// Reads from 1 to `capacity` bytes, or 0 at the end. What precedes damage is delivered first.
bool sl_trace_input_read(sl_trace_input *input, char *bytes, size_t capacity, size_t *count,
                         sl_error *error);

// Whether the file has been read to its end, and no damage was found in what it had.
bool sl_trace_input_ran_out(const sl_trace_input *input);

// From now on the input is `size` bytes at `offset` of the file, plain or compressed by themselves.
void sl_trace_input_select(sl_trace_input *input, uint64_t offset, uint64_t size);

// For all later zstd frames. The bytes are copied.
bool sl_trace_input_set_dictionary(sl_trace_input *input, const void *bytes, size_t size,
                                   sl_error *error);
