// Reads a gpgpusim.config, alone or with Accel-Sim's trace.config appended, as a config of ours.
//
// The options keep GPGPU-Sim's meanings and defaults. What it does not have is turned off: store
// merging, cleaning, refresh and TLBs. docs/guide/accel-sim.md lists the differences, and
// `sectorlab gpus --config` shows which option gave each key.
#pragma once

#include "models/gpu/config/config.h"

// More than any file can cause: each warning comes from one of a fixed set of options.
enum { SL_IMPORT_MAX_WARNINGS = 56 };

// What a gpgpusim.config says besides the GPU, and what its user should be told.
typedef struct sl_gpgpusim_notes {
  bool warm_caches; // L2 keeps its contents between kernels
  size_t ignored_count;
  char ignored[8192];   // the names of those options, in the file's order, as far as they fit
  size_t warning_count; // of missing options, and values that the model can only come close to
  char warnings[SL_IMPORT_MAX_WARNINGS][1024];
} sl_gpgpusim_notes;

// Whether the first word that is not a comment is an option. The text is left unread.
bool sl_is_gpgpusim_config(const sl_text *text);

// Leaves sl_config_validate to the caller, who may change keys first.
bool sl_config_from_gpgpusim(sl_config *config, sl_gpgpusim_notes *notes, sl_text *text,
                             sl_error *error);
