// The GPU that an export was measured on, as a config: its generation's preset, with the counts,
// sizes, clocks and ECC of the export's device attributes and clocks. No counter is read, and the
// device's name only becomes `gpu.device`.
#pragma once

#include "bridges/ncu/export.h"
#include "models/gpu/config/config.h"

// Fails, with the ncu command that collects them, if the launch lacks attributes that are needed.
// `path` is the export's, for messages.
bool sl_ncu_check_device(const sl_ncu_launch *launch, const char *path, sl_error *error);

// The config is named `path`. A clock that the launch lacks is the device's rated one.
bool sl_config_like_launch(sl_config *config, const sl_ncu_launch *launch, const char *path,
                           sl_warnings *warnings, sl_error *error);

// Takes the first device in the export, and of its launches the one with the highest SM clock.
bool sl_config_like_export(sl_config *config, const char *path, sl_decimal_mark mark,
                           sl_warnings *warnings, sl_error *error);
