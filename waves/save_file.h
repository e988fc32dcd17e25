// The GTKWave save file: one SM and one slice, laid out along a request's path.
#pragma once

#include "waves/dump.h"

typedef struct sl_view {
  uint64_t from_ps, span_ps;
  uint64_t marker_ps, trigger_ps; // or SL_NEVER
  const char *failure;            // its message, or NULL
  bool shows_request;
} sl_view;

// `fst_path` is absolute.
bool sl_write_save_file(const sl_output_file *output, const char *fst_path, const sl_dump *dump,
                        const sl_view *view, sl_error *error);
