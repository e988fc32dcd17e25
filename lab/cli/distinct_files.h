// Two results of one command must not go to one file, where the later would replace the earlier.
#pragma once

#include "tlm/util/error.h"

// Fails if the two options name one file, by whichever spelling or link, and whether or not it
// exists yet. A NULL path is an option that was not given.
bool lab_check_distinct_files(const char *option_a, const char *path_a, const char *option_b,
                              const char *path_b, sl_error *error);

// The same for an option and --waves, whose save file counts too.
bool lab_check_distinct_from_waves(const char *option, const char *path, const char *waves_path,
                                   sl_error *error);
