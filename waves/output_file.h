// Where one file of a recording goes: straight to its name, or to a draft that takes the name
// later.
#pragma once

#include "tlm/arena.h"

typedef struct sl_output_file {
  const char *name;       // as the user gave it
  const char *path;       // absolute; the file that is written
  const char *final_path; // absolute; `path` itself unless that is a draft
} sl_output_file;

// Creates or empties a regular file, or else a draft beside it.
bool sl_output_create(sl_output_file *file, const char *name, bool as_draft, sl_arena *arena,
                      sl_error *error);

// Gives a draft its name.
bool sl_output_publish(const sl_output_file *file, sl_error *error);

// Removes what was written, if it was created.
void sl_output_remove(const sl_output_file *file);
