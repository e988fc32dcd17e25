// Reads a CSV export of Nsight Compute (ncu) or nvprof: wide, long or summary, as the profiler
// wrote it or as a spreadsheet saved it again, with numbers in any locale.
//
// Metrics that are not one number (n/a, text, a list of instances) are left out.
#pragma once

#include "tlm/util/arena.h"
#include "tlm/util/text.h"
#include "tlm/util/warnings.h"

// The mark before a number's fraction. One of them holds for the whole file.
typedef enum sl_decimal_mark {
  SL_DECIMAL_FROM_FILE, // an error if the file does not settle it
  SL_DECIMAL_POINT,
  SL_DECIMAL_COMMA,
} sl_decimal_mark;

typedef enum sl_ncu_layout { SL_NCU_WIDE, SL_NCU_LONG, SL_NCU_SUMMARY } sl_ncu_layout;

// Only the first of these has the metric names that sectorlab uses.
typedef enum sl_ncu_source { SL_NCU_SINCE_VOLTA, SL_NCU_BEFORE_VOLTA, SL_NCU_NVPROF } sl_ncu_source;

// Values are unscaled, as with `ncu --print-units base`: bytes and not Kbyte, times in
// nanoseconds, rates per second.
typedef struct sl_ncu_metric {
  // "SECTION: NAME" if an earlier row has another value under that name, and "SECTION: NAME (2)"
  // and so on for such a row in a section's body.
  const char *name;
  const char *unit; // such as "byte/second" or "nsecond"; may be empty
  double value;     // of a summary: the average
} sl_ncu_metric;

// What the export does not say is 0 or empty.
typedef struct sl_ncu_launch {
  const char *name;
  uint64_t id;          // the profiler's; if it gives none, the position from 0
  uint64_t invocations; // 1, except in a summary
  uint32_t grid[3], block[3];
  uint64_t grid_size, block_size; // blocks, and threads in each; some exports have only these

  const char *device;
  uint32_t compute_capability; // 86 for 8.6
  uint32_t sm_count;
  double sm_clock_mhz; // during this launch; under ncu it is often far below the rated clock

  sl_ncu_metric *metrics; // sorted by name
  size_t metric_count;
  const struct sl_ncu_run *rows; // where they are in the file
} sl_ncu_launch;

typedef struct sl_ncu_export {
  sl_ncu_layout layout;
  sl_ncu_source source;
  sl_ncu_launch *launches; // at least one; by id, or as in the file if ids repeat
  size_t launch_count;
  sl_warnings warnings;
  sl_text text; // these three own the memory
  sl_arena arena;
  struct sl_ncu_loader *loader;
} sl_ncu_export;

// On failure there is nothing to free. The limit is SL_TEXT_MAX_BYTES.
bool sl_ncu_read(sl_ncu_export *result, const char *path, sl_decimal_mark mark, sl_error *error);
void sl_ncu_free(sl_ncu_export *result);

// As sl_ncu_read, and as strict, but the launches are left without their metrics, so that memory
// stays near the file's size. sl_ncu_load gives one launch its metrics, until the next call.
bool sl_ncu_open(sl_ncu_export *result, const char *path, sl_decimal_mark mark, sl_error *error);
bool sl_ncu_load(sl_ncu_export *export_file, sl_ncu_launch *launch, sl_error *error);

// The metric of that name, or NULL.
const sl_ncu_metric *sl_ncu_find(const sl_ncu_launch *launch, const char *name);

// The SM clock that ncu reports for the launch, or 0.
double sl_ncu_reported_sm_mhz(const sl_ncu_launch *launch);
