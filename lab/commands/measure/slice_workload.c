// Loads to lines that were picked by their slice, which a kernel file cannot express.
#include "lab/commands/measure/experiments.h"

#include "models/blocks/hash/maps/map.h"
#include "models/mmu/pages.h"

#include <stdlib.h>

enum {
  MAX_LINES = 8192,
  MAX_LINES_TRIED = 1 << 22,
  WARPS = 8,
  LOADS_IN_FLIGHT = 4,    // of each warp
  LOADS_PER_SLICE = 4096, // in the short launch
};

typedef struct slice_workload {
  sl_workload workload;
  uint32_t sms, slices;
  uint32_t launches, blocks; // handed out so far
  uint64_t line_count;
  uint64_t lines[MAX_LINES];
} slice_workload;

static bool next_command(sl_workload *workload, sl_command *command, sl_error *error) {
  (void)error;
  slice_workload *own = (slice_workload *)workload;
  own->blocks = 0;
  *command = (sl_command){.kind = ++own->launches <= 3 ? SL_COMMAND_LAUNCH : SL_COMMAND_END,
                          .launch = {.name = "slices",
                                     .id = own->launches,
                                     .grid = {own->sms, 1, 1},
                                     .block = {WARPS * SL_WARP_LANES, 1, 1}}};
  return true;
}

// Each warp reads consecutive entries of the list of lines, from its own starting point.
static bool next_block(sl_workload *workload, sl_thread_block *block, bool *found,
                       sl_error *error) {
  slice_workload *own = (slice_workload *)workload;
  *found = own->blocks < own->sms;
  sl_thread_block_clear(block);
  uint64_t loads = own->launches == 1
                       ? own->line_count
                       : (uint64_t)(own->launches - 1) * own->slices * LOADS_PER_SLICE;
  uint64_t each = sl_divide_up(loads, (uint64_t)own->sms * WARPS * SL_WARP_LANES);
  each = own->launches == 3 ? each + each % 2 + 1 : each; // always more than the short launch
  for (uint32_t warp = 0; *found && warp < WARPS; warp++) {
    uint64_t next = ((uint64_t)own->blocks * WARPS + warp) * each * SL_WARP_LANES;
    block->warps[warp].begin = (uint32_t)block->used;
    for (uint64_t i = 0; i < each; i++) {
      uint64_t addresses[SL_WARP_LANES];
      for (unsigned lane = 0; lane < SL_WARP_LANES; lane++)
        addresses[lane] = own->lines[next++ % own->line_count];
      sl_inst load = {SL_INST_LOAD,
                      SL_INST_BYPASS_L1,
                      4,
                      (uint8_t)(i % LOADS_IN_FLIGHT),
                      {SL_NO_REGISTER, SL_NO_REGISTER, SL_NO_REGISTER, SL_NO_REGISTER}};
      if (!sl_thread_block_reserve(block, error))
        return false;
      sl_thread_block_add_listed(block, load, (sl_access){0, UINT32_MAX}, addresses);
    }
    block->warps[warp].end = (uint32_t)block->used;
  }
  own->blocks++;
  return true;
}

static void destroy(sl_workload *workload) {
  free(workload);
}

sl_workload *lab_slice_workload(const sl_config *config, uint32_t slices, sl_error *error) {
  static const sl_workload_ops ops = {next_command, next_block, destroy, NULL};
  slice_workload *own = calloc(1, sizeof *own);
  if (!own) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  own->workload.ops = &ops;
  own->sms = config->sm.count;
  own->slices = slices;
  sl_map map;
  sl_pages pages;
  sl_map_init(&map, config, SL_ROLE_L2_SLICE);
  sl_pages_init(&pages, config);
  uint64_t half = sl_divide_up((uint64_t)slices * config->l2.sets * config->l2.ways, 2);
  for (uint64_t line = 0; line < MAX_LINES_TRIED && own->line_count < sl_min(half, MAX_LINES);
       line++) {
    uint64_t address = line * config->memory.line_bytes;
    if (sl_map_index(&map, address) < slices)
      own->lines[own->line_count++] = sl_virtual_address(&pages, address);
  }
  if (own->line_count)
    return &own->workload;
  free(own);
  sl_error_set(error, SL_BAD_INPUT, "l2.slice_map sends no line to the first %u slices", slices);
  return NULL;
}
