// From labelled addresses to XOR masks, and to what the samples do and do not settle.
#pragma once

#include "lab/commands/hash/samples.h"

enum { LAB_LISTED_MISFITS = 1000 };

typedef enum lab_recovery_verdict {
  LAB_HASH_FITS,
  LAB_HASH_NO_FIT,
  LAB_HASH_TOO_FEW_SAMPLES,
} lab_recovery_verdict;

typedef struct lab_masks {
  unsigned count;
  uint64_t values[64];
} lab_masks;

typedef struct lab_recovery {
  lab_recovery_verdict verdict;
  size_t samples, groups;
  size_t misfits;     // samples that the best XOR hash found puts outside their group
  uint64_t open_bits; // they never vary, or only along with lower bits; no mask has one
  // Parities of several bits that never vary. One can be added to any mask and it still fits.
  lab_masks ties;

  // If it fits:
  lab_masks masks;                           // each has a lowest bit that no other has
  uint64_t unused_bits;                      // they vary on their own, and do not change the group
  size_t groups_seen;                        // of those that the masks give
  uint32_t misfit_lines[LAB_LISTED_MISFITS]; // the first ones

  // If not: parities that are the same within nearly every group, but do not tell all apart.
  lab_masks partial_masks;
} lab_recovery;

bool lab_recover(const lab_samples *samples, lab_recovery *recovery, sl_error *error);
