// Counts a kernel's blocks and warps against its header, to tell a whole trace from a cut one.
#pragma once

#include "bridges/accelsim/kernel_header.h"

// Blocks of a grid, by their index with x fastest. Only the first 2^27 are remembered.
typedef struct sl_block_set {
  uint64_t *bits; // for free()
  uint64_t size;
} sl_block_set;

bool sl_block_set_create(sl_block_set *set, const sl_launch *launch, sl_error *error);

// False if the block was in the set already.
bool sl_block_set_add(sl_block_set *set, const sl_launch *launch, const uint32_t position[3]);

static inline void sl_block_position(const sl_launch *launch, uint64_t index,
                                     uint32_t position[3]) {
  for (int axis = 0; axis < 3; index /= launch->grid[axis++])
    position[axis] = (uint32_t)(index % launch->grid[axis]);
}

static inline uint32_t sl_launch_warps(const sl_launch *launch) {
  return (uint32_t)sl_divide_up(sl_launch_threads(launch), SL_WARP_LANES);
}

typedef struct sl_census {
  sl_block_set seen;
  uint64_t blocks;
  uint64_t exited_warps, unfinished_warps; // of those that have instructions
  uint64_t missing_warps;                  // that a block with other warps does not list
  uint64_t first_gap_line;                 // of the first block with a missing warp
  bool is_raw;
  bool ends_abruptly; // inside a block, a line or a compressed stream
} sl_census;

// Fails, at the current line, on a block that the launch does not have or that came before.
bool sl_census_add_block(sl_census *census, const sl_launch *launch, const uint32_t position[3],
                         const sl_trace_lines *lines, sl_error *error);

// A grouped trace in which no warp exits was probably written by hand, so it does not count as cut.
static inline bool sl_census_lacks_warps(const sl_census *census) {
  return census->missing_warps ||
         (census->unfinished_warps && (census->is_raw || census->exited_warps));
}

// At the end of the kernel's file. What is lacking is an error, or with `partial` a warning.
bool sl_census_check(const sl_census *census, const sl_launch *launch, const sl_trace_lines *lines,
                     bool partial, sl_warnings *warnings, sl_error *error);
