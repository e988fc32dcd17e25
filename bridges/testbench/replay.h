// A stimulus as a text file that people can read and edit. docs/guide/your-verilog.md has the
// format.
#pragma once

#include "models/blocks/stimulus.h"

#include <stdio.h>

enum { SL_REPLAY_MAX_CYCLES = 1 << 24 };

typedef enum sl_replay_check {
  SL_CHECK_REFERENCE, // the RTL equals the reference model
  SL_CHECK_CONTRACT,  // it keeps the contract
  SL_CHECK_INDEX,     // it gives the outputs of each step, which came from a native map
} sl_replay_check;

typedef struct sl_replay {
  sl_stimulus stimulus;
  sl_replay_check check;
} sl_replay;

// The replay of a stimulus that failed at the site. For SL_CHECK_INDEX this puts the native map's
// outputs on the steps. False if there is no memory.
bool sl_replay_of(sl_replay *replay, const sl_stimulus *stimulus, const sl_block_site *site,
                  bool checks_contract);

// The first line of `comment` goes at the top. The caller checks the stream for errors.
void sl_replay_write(const sl_replay *replay, const char *comment, FILE *to);

// After a success the caller frees the stimulus.
bool sl_replay_read(sl_replay *replay, const char *path, sl_error *error);
