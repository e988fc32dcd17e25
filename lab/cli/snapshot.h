// The version of each file that a long job reads again and again, so that the job can stop before
// it mixes the results of two versions.
//
// A version is the file's size and times, and also the contents of a small file. So an edit is
// noticed even if it has been undone since.
#pragma once

#include "lab/cli/rtl_options.h"
#include "tlm/util/index.h"

// All zeros is empty.
typedef struct lab_snapshot {
  bool hashes_contents;
  uint64_t hash; // if so, of the contents of every file added, in order; no path is part of it
  struct lab_file_version *files;
  sl_index seen; // hashes of the paths, and of the modules with their sizes
  sl_arena arena;
} lab_snapshot;

// Call these before the files are read. Each also notes them as inputs of the command. A file that
// is missing is left for its reader to report.
bool lab_snapshot_add_file(lab_snapshot *snapshot, const char *path, sl_error *error);
bool lab_snapshot_add_workload(lab_snapshot *snapshot, const char *input, sl_error *error);

// All that the user's modules depend on at the sizes of a settled config, which takes building
// them. Their macros and arguments go into the hash too. A module that does not build is left for
// its runs to report.
bool lab_snapshot_add_modules(lab_snapshot *snapshot, const sl_rtl_settings *rtl,
                              const sl_config *config, sl_error *error);

// Fails, and names the file, if one has changed since it was added.
bool lab_snapshot_check(const lab_snapshot *snapshot, sl_error *error);

void lab_snapshot_free(lab_snapshot *snapshot);
