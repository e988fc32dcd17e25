// Keeps the last steps of a block, in a fixed amount of memory, for when it fails.
#pragma once

#include "models/blocks/stimulus.h"

// What the recorded blocks of one role share.
typedef struct sl_recordings {
  size_t
      bytes; // of all their stimuli together, at most SL_STIMULUS_MAX_BYTES; taken as they are used
  size_t blocks;                     // that exist
  const struct sl_recording *failed; // the first that has failed, while it exists
} sl_recordings;

typedef struct sl_recording sl_recording;

// A monitor that records.
sl_block *sl_recording_create(const sl_block_site *site, sl_block *inner, sl_recordings *shared);

const sl_block_site *sl_recording_site(const sl_recording *recording);

// The steps that were kept, up to the one that failed. Equal cycles in a row are one step.
sl_stimulus sl_recording_stimulus(const sl_recording *recording);
