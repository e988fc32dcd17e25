// The actions of `sectorlab hash`, one file each.
#pragma once

#include "lab/cli/arguments.h"

extern const lab_command lab_hash_analyze_command;
extern const lab_command lab_hash_eval_command;
extern const lab_command lab_hash_recover_command;
