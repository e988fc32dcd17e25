// libfst's writer, with the checks that it lacks.
//
// libfst deletes whatever has the file's name, ignores failed writes, and maps its temporary files
// even if it could not write them, which ends in SIGBUS. So libfst only gets a draft's name; the
// room on the disk is measured before each section, and the recording stops while there is still
// enough to finish the file; and the finished file is checked. libfst also exits if it cannot
// grow its buffer, so sections are kept far smaller than that buffer.
#pragma once

#include "tlm/util/output_file.h"
#include "waves/signal.h"

typedef struct sl_fst_file {
  void *writer;
  const char *name; // as the user gave it
  const char *path; // of the draft
  char *digits;     // for the widest signal
  uint64_t time_ps;
  bool has_time;
  uint64_t closing_bytes; // the most that finishing the file can take, beside the section
  uint64_t section_bytes, section_limit_bytes;
  sl_error error;  // once it is set, nothing more is written
  bool is_damaged; // known once it is closed
} sl_fst_file;

// Has libfst write the draft of an open output file.
bool sl_fst_open(sl_fst_file *file, const sl_output_file *output, sl_error *error);

// Writes the hierarchy of a list of signals, and gives each its handle.
bool sl_fst_declare(sl_fst_file *file, sl_signal *signals, sl_arena *arena, sl_error *error);

// Moves on to a time, which is never an earlier one. It must be called before the first change.
void sl_fst_advance(sl_fst_file *file, uint64_t time_ps);

void sl_fst_write_bits(sl_fst_file *file, const sl_signal *signal, const uint64_t *words);
void sl_fst_write_undriven(sl_fst_file *file, const sl_signal *signal); // every bit z
void sl_fst_write_text(sl_fst_file *file, const sl_signal *signal, const char *text);

// Reports the first error since the file was opened.
bool sl_fst_close(sl_fst_file *file, sl_error *error);
