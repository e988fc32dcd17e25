// Puts the blocks into a waveform: the ports of each side, and the internals of chosen modules.
#pragma once

#include "bridges/api/wave_settings.h"
#include "bridges/verilator/cosim.h"

typedef struct sl_block_waves {
  sl_waves *waves;
  const sl_globs *internals; // on the paths of blocks; or NULL
  bool matched[SL_MAX_SCOPES];
} sl_block_waves;

// Makes a co-simulation record its blocks. `recorder` must outlive them.
void sl_block_waves_watch(sl_block_waves *recorder, sl_cosim_config *config);

// Records a block's ports as its `side`, as sl_waves_wrap does.
sl_block *sl_block_waves_wrap(sl_waves *waves, const sl_block_site *site, const char *side,
                              sl_block *inner);

// Once all blocks are made: fails if one of the globs has matched none.
bool sl_block_waves_check(const sl_block_waves *recorder, sl_error *error);
