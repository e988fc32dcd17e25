// Recovered masks as files that --config and --rtl take.
#pragma once

#include "lab/commands/hash/recovery.h"
#include "models/blocks/block.h"
#include "models/gpu/config/config.h"

typedef struct lab_mask_files {
  const char *config_path; // the preset `base` with the masks as the map `role`; or NULL
  const char *rtl_path;    // a module with the ports of set_hash and the masks built in; or NULL
  sl_block_role role;
  sl_config base;
} lab_mask_files;

// Whether both files could be written.
bool lab_check_mask_files(const lab_mask_files *files, sl_error *error);

// Writes neither file if one is refused, or if no valid map would follow the masks.
bool lab_save_mask_files(const lab_mask_files *files, const lab_recovery *recovery,
                         sl_error *error);
