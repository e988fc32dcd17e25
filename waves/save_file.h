// The GTKWave save file: one SM and one slice, laid out along a request's path.
#pragma once

#include "waves/dump.h"

typedef struct sl_view {
  uint64_t from_ps, span_ps;
  uint64_t marker_ps, trigger_ps; // or SL_NEVER
  const char *failure;            // its message, or NULL
  bool shows_request;
} sl_view;

// `absolute_stem` is the path of both the waveform and the save file, without their suffixes.
void sl_write_save_file(FILE *file, const char *absolute_stem, const sl_dump *dump,
                        const sl_view *view);
