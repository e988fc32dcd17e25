// The one way in which a file is written, and the one rule for what it may replace:
//
// - never an input;
// - unless forced, never a file that we did not write, nor one that the user has edited since. The
//   exception is an edited report that the user names again;
// - through symbolic links;
// - whole or not at all: the bytes go to a draft, which takes the name when it is complete.
//
// A file shows that it is ours and unedited by its seal: a last comment line with a hash of the
// bytes before it. A device, a pipe, and the file behind standard output or standard error are
// written directly.
//
//   if (!sl_output_open(&file, &(sl_output){path, &sl_html_file}, rules, error))
//     return false;
//   fputs(..., file.stream);
//   return sl_output_commit(&file, error);
#pragma once

#include "tlm/util/arena.h"

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct sl_file_kind {
  // Text that every such file of ours has in its first or last 4 KiB, even once edited. NULL for a
  // kind that users are meant to edit, such as Verilog: an edited file of that kind is the user's.
  const char *mark;
  // What opens and closes a comment, for the seal. A format without comments has NULL for both,
  // and counts as unedited if it has the mark.
  const char *comment_open, *comment_close;
} sl_file_kind;

extern const sl_file_kind sl_html_file, sl_code_file /* Verilog or CUDA */, sl_config_file;
extern const sl_file_kind sl_plain_file; // with no mark and no seal, for the program's own use

typedef struct sl_output {
  const char *name; // borrowed
  const sl_file_kind *kind;
  bool is_unnamed; // we chose the name, as for a file beside the one that the user named
} sl_output;

// All zeros protects the user's files, and knows of no input.
typedef struct sl_output_rules {
  bool force;
  bool lost; // an input found no memory, so nothing can be written safely
  struct sl_file_id {
    dev_t device;
    ino_t inode;
  } * inputs;
  size_t input_count, input_capacity;
  // Told before a draft is made and after it is gone, so that a program that ends abruptly can
  // remove its drafts. May be NULL.
  void (*on_draft)(const char *path, bool exists);
} sl_output_rules;

// Notes a file that is read, under whichever name. One that does not exist is passed over.
void sl_output_rules_add_input(sl_output_rules *rules, const char *path);
void sl_output_rules_free(sl_output_rules *rules);

typedef struct sl_output_file {
  sl_output output;
  sl_output_rules rules;     // without the inputs
  FILE *stream;              // NULL after a commit or a discard
  char path[PATH_MAX];       // where the links lead
  char draft[PATH_MAX + 32]; // empty if the file is written directly
} sl_output_file;

// Whether the rule lets the file be written. It touches nothing.
bool sl_output_is_allowed(const sl_output *output, const sl_output_rules *rules, sl_error *error);

// Finds out before long work, and without leaving a trace, whether the file could be written.
bool sl_output_check(const sl_output *output, const sl_output_rules *rules, sl_error *error);

// After a success, a commit or a discard must follow.
bool sl_output_open(sl_output_file *file, const sl_output *output, const sl_output_rules *rules,
                    sl_error *error);

// Fails if any write has failed, or if the user has saved a file of that name meanwhile, and then
// leaves the older file as it was.
bool sl_output_commit(sl_output_file *file, sl_error *error);

// Does nothing to a file that is not open.
void sl_output_discard(sl_output_file *file);

// Files that take their names together, once all are complete. All zeros is an empty batch.
typedef struct sl_output_batch {
  sl_arena arena;
  struct sl_staged_file *first, *last;
  size_t count;
} sl_output_batch;

// As sl_output_commit, but the closed file keeps a hidden name until the batch ends.
bool sl_output_stage(sl_output_batch *batch, sl_output_file *file, sl_error *error);

// Gives the files their names, in the order in which they were staged; or, unless `keep`, removes
// them and returns false.
bool sl_output_batch_end(sl_output_batch *batch, bool keep, sl_error *error);
