// A file that is written whole or not at all: it takes its name only when it is complete.
//
//   if (!lab_result_file_open(&file, path, error))
//     return false;
//   fputs(..., file.stream);
//   return lab_result_file_commit(&file, error);
//
// A link is followed, and a device or pipe is written directly.
#pragma once

#include "tlm/error.h"

#include <limits.h>
#include <stdio.h>

typedef struct lab_result_file {
  FILE *stream;
  const char *name; // for messages; borrowed
  char path[PATH_MAX];
  char temporary[PATH_MAX + 32]; // empty if the stream is the file itself
} lab_result_file;

// After a success, one of the next two must follow.
bool lab_result_file_open(lab_result_file *file, const char *path, sl_error *error);

// Fails if any write has failed, and then leaves an older file as it was.
bool lab_result_file_commit(lab_result_file *file, sl_error *error);
void lab_result_file_discard(lab_result_file *file);

// Finds out before long work, and without a trace, whether the file could be written.
bool lab_result_file_check(const char *path, sl_error *error);

// Fails if writing `path` would destroy the file `input`, which may be NULL.
bool lab_result_file_spares(const char *path, const char *input, sl_error *error);
