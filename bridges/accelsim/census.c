#include "bridges/accelsim/census.h"

#include "bridges/accelsim/kernel_list.h"

#include <stdlib.h>

enum { MAX_SET_BLOCKS = 1 << 27 };

bool sl_block_set_create(sl_block_set *set, const sl_launch *launch, sl_error *error) {
  set->size = sl_min(sl_launch_blocks(launch), MAX_SET_BLOCKS);
  set->bits = calloc(set->size / 64 + 1, sizeof *set->bits);
  return set->bits || sl_fail_memory(error);
}

bool sl_block_set_add(sl_block_set *set, const sl_launch *launch, const uint32_t position[3]) {
  const uint32_t *grid = launch->grid;
  uint64_t index = position[0] + grid[0] * (position[1] + (uint64_t)grid[1] * position[2]);
  if (index >= set->size)
    return true;
  uint64_t bit = UINT64_C(1) << index % 64, before = set->bits[index / 64];
  set->bits[index / 64] |= bit;
  return !(before & bit);
}

bool sl_census_add_block(sl_census *census, const sl_launch *launch, const uint32_t position[3],
                         const sl_trace_lines *lines, sl_error *error) {
  if (!sl_kernel_check_block(launch, position, lines, error))
    return false;
  if (!sl_block_set_add(&census->seen, launch, position))
    return sl_lines_fail(lines, error, "block %u,%u,%u appears twice", position[0], position[1],
                         position[2]);
  census->blocks++;
  return true;
}

bool sl_census_check(const sl_census *census, const sl_launch *launch, const sl_trace_lines *lines,
                     bool partial, sl_warnings *warnings, sl_error *error) {
  uint64_t grid = sl_launch_blocks(launch), listed = census->blocks * sl_launch_warps(launch);
  uint64_t without_exit = listed - census->exited_warps - census->missing_warps;
  sl_error lacks; // a list of phrases, each after "; "
  *lacks.message = '\0';
  if (census->blocks < grid)
    sl_error_append(&lacks, "; it has %" PRIu64 " of %" PRIu64 " blocks", census->blocks, grid);
  if (census->missing_warps)
    sl_error_append(&lacks, "; its blocks lack %" PRIu64 " of their %" PRIu64 " warps",
                    census->missing_warps, listed);
  if (without_exit)
    sl_error_append(&lacks, "; %" PRIu64 " of %" PRIu64 " warps have no EXIT", without_exit,
                    listed);
  if (census->ends_abruptly)
    sl_error_append(&lacks, "; the file ends inside a block, a line or a compressed stream");
  if (!partial && (census->blocks < grid || sl_census_lacks_warps(census)))
    return sl_fail_at(
        error, lines->path,
        census->first_gap_line ? census->first_gap_line : lines->number - (lines->number > 0),
        "the trace is cut short: %s; --partial runs what is there", lacks.message + 2);
  if (*lacks.message)
    sl_warn(warnings, SL_LEFT_OUT, "%s is partial, so traffic may be missing: %s",
            sl_base_name(lines->path), lacks.message + 2);
  return true;
}
