// Turns a stimulus that makes a block fail into a short and simple one that does.
//
// It drops steps, shortens repeats and clears inputs bit by bit, and keeps each change after which
// the block still fails. The result is a local minimum, unless the oracle gives up first.
#pragma once

#include "models/blocks/stimulus.h"

typedef enum sl_verdict { SL_STIMULUS_PASSES, SL_STIMULUS_FAILS, SL_ORACLE_GIVES_UP } sl_verdict;

typedef struct sl_shrink_oracle {
  sl_verdict (*play)(void *context, const sl_stimulus *stimulus); // on a new block
  void *context;
  bool fixed_settings; // they must stay as they are
} sl_shrink_oracle;

// The stimulus may be the end of a longer one. If it does not fail as it is, it is tried in a loop.
// Returns false, and leaves the stimulus alone, if that does not fail either.
bool sl_shrink(sl_stimulus *stimulus, const sl_shrink_oracle *oracle);

// What follows the port's name in the message about an output that is neither 0 nor 1.
#define SL_IS_UNKNOWN " is unknown"

// Whether two messages of sl_site_error tell of one kind of failure: they may differ in their
// cycle, their instance and any number.
bool sl_same_failure(const char *a, const char *b);
