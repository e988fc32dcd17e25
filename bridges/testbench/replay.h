// A tape as a text file that people can read and edit. docs/your-verilog.md has the format.
#pragma once

#include "models/blocks/stimulus.h"

#include <stdio.h>

enum { SL_REPLAY_MAX_CYCLES = 1 << 24 };

typedef enum sl_replay_check {
  SL_CHECK_REFERENCE, // the RTL equals the C twin
  SL_CHECK_CONTRACT,  // it keeps the contract
  SL_CHECK_INDEX,     // a hash gives the `index_o` of each step, which came from a native map
} sl_replay_check;

typedef struct sl_replay {
  sl_stimulus tape;
  sl_replay_check check;
} sl_replay;

// The first line of `comment` goes at the top. The caller checks the stream for errors.
void sl_replay_write(const sl_replay *replay, const char *comment, FILE *to);

// After a success the caller frees the tape.
bool sl_replay_read(sl_replay *replay, const char *path, sl_error *error);

// A native map for SL_CHECK_INDEX, whose context is the tape. An address that is not on it gets 0.
uint32_t sl_replay_index(const void *tape, uint64_t address);
