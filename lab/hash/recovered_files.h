// Recovered masks as files that --config and --rtl take.
#pragma once

#include "lab/hash/recovery.h"
#include "models/blocks/block.h"

// A config that is the preset `base` with the masks as one of its maps, and with as many places
// as they give. Fails, and writes nothing, if no valid config has that many.
bool lab_save_config(const char *path, const char *base, sl_block_role role,
                     const lab_recovery *recovery, sl_error *error);

// A module with the ports of set_hash, and the masks built in.
bool lab_save_rtl(const char *path, const lab_recovery *recovery, sl_error *error);
