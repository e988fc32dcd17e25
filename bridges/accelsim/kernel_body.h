// The thread blocks of one kernel, in each of the three layouts that tracers write.
#pragma once

#include "bridges/accelsim/line_decoder.h"

// What the layouts read with.
typedef struct sl_kernel_file {
  sl_trace_lines lines;
  sl_kernel_header header;
  sl_line_decoder *decoder;
  bool partial; // what is missing is a warning, and not an error
} sl_kernel_file;

typedef struct sl_kernel_body sl_kernel_body;

// The start of every layout's own struct.
struct sl_kernel_body {
  // Fills in a cleared block, which may stay empty, or clears `*found`.
  bool (*next_block)(sl_kernel_body *body, sl_thread_block *block, bool *found, sl_error *error);
  void (*destroy)(sl_kernel_body *body);
  sl_kernel_file *file;
};

// These go on from the end of the header, and give NULL if there is no memory.
sl_kernel_body *sl_grouped_body_create(sl_kernel_file *file); // .traceg
sl_kernel_body *sl_raw_body_create(sl_kernel_file *file);     // .trace

// A .tracez, whose header this reads too.
sl_kernel_body *sl_seekable_body_open(sl_kernel_file *file, sl_error *error);
