// The `-key = value` lines that open a kernel's file.
#pragma once

#include "bridges/accelsim/trace_lines.h"
#include "models/workload/workload.h"

#include <inttypes.h>

enum {
  SL_TRACE_MAX_GRID_BITS = 36,      // a grid has at most 2^36 blocks
  SL_TRACE_WINDOW_BYTES = 16 << 20, // of shared and of local memory, among generic addresses
  SL_TRACE_MAX_CLUSTER_BLOCKS = 16,
  SL_TRACE_FIRST_CLUSTER_VERSION = 90,
};

// What it takes to understand an instruction line.
typedef struct sl_trace_dialect {
  uint64_t shared_base, local_base; // of the windows; 0 if there is none
  bool has_clusters; // the shared window is followed by those of a cluster's other blocks
  bool line_info;    // a source line number precedes the pc
} sl_trace_dialect;

typedef struct sl_kernel_header {
  sl_launch launch;
  sl_trace_dialect dialect;
  uint32_t tracer_version;
  char *name; // owns launch.name
} sl_kernel_header;

// Replaces a zeroed or used header, and stops before the first line of the body. `alone` says that
// the text holds nothing else, so that it need not end with a `#` line.
bool sl_kernel_header_read(sl_kernel_header *header, sl_trace_lines *lines, bool alone,
                           sl_error *error);
void sl_kernel_header_free(sl_kernel_header *header);

// These fail, at the current line, on a block or warp that the launch does not have.
static inline bool sl_kernel_check_block(const sl_launch *launch, const uint32_t position[3],
                                         const sl_trace_lines *lines, sl_error *error) {
  const uint32_t *grid = launch->grid;
  if (position[0] < grid[0] && position[1] < grid[1] && position[2] < grid[2])
    return true;
  return sl_lines_fail(lines, error, "block %u,%u,%u is outside the header's grid of (%u,%u,%u)",
                       position[0], position[1], position[2], grid[0], grid[1], grid[2]);
}

static inline bool sl_kernel_check_warp(const sl_launch *launch, uint64_t warp,
                                        const sl_trace_lines *lines, sl_error *error) {
  uint32_t threads = sl_launch_threads(launch);
  if (warp < sl_divide_up(threads, SL_WARP_LANES))
    return true;
  return sl_lines_fail(lines, error, "warp %" PRIu64 " is outside the header's block of %u threads",
                       warp, threads);
}
