#include "models/sm/occupancy.h"

#include <inttypes.h>

enum { REGISTER_UNIT = 256, KIB = 1024, MIN_POOL_LINES = 64 };

bool sl_occupancy_of(const sl_config *config, const sl_launch *launch, sl_occupancy *occupancy,
                     sl_error *error) {
  const sl_sm_config *sm = &config->sm;
  uint64_t warps = sl_divide_up(sl_launch_threads(launch), SL_WARP_LANES);
  uint64_t shared = (uint64_t)launch->shared_bytes + sm->shared_reserved_bytes;
  uint64_t units = sl_divide_up((uint64_t)launch->registers * SL_WARP_LANES, REGISTER_UNIT);
  const struct {
    const char *what, *key;
    uint64_t needed, there;
  } limits[] = {
      {"warps", "sm.warps", warps, sm->warps},
      {"registers", "sm.registers", warps * units * REGISTER_UNIT, sm->registers},
      {"bytes of shared memory", "sm.shared_kib", shared,
       sm->shared_kib.values[sm->shared_kib.count - 1] * KIB},
  };
  uint64_t blocks = sl_max(sm->blocks, config->l1.carve_out_blocks);
  for (size_t i = 0; i < SL_COUNT(limits); i++) {
    if (limits[i].needed > limits[i].there)
      return sl_fail(error, SL_BAD_INPUT,
                     "a block of kernel %" PRIu64 " (%.80s) needs %" PRIu64
                     " %s, and an SM of %s has %" PRIu64 "; choose another GPU or set %s",
                     launch->id, launch->name, limits[i].needed, limits[i].what, config->name,
                     limits[i].there, limits[i].key);
    while (blocks * limits[i].needed > limits[i].there)
      blocks--;
  }
  const uint64_t *kib = sm->shared_kib.values;
  while (*kib * KIB < blocks * shared)
    kib++;
  uint64_t lines = (uint64_t)config->l1.sets * config->l1.ways;
  uint64_t carved_bytes = sm->carve_out ? *kib * KIB : 0, line_bytes = config->memory.line_bytes;
  uint64_t least =
      config->l1.has_data_pool ? sl_min(config->l1.sets, MIN_POOL_LINES) : config->l1.sets;
  uint64_t left = lines - sl_min(carved_bytes / line_bytes, lines - least);
  uint64_t reserved = sl_min(config->l1.reserved_bytes / line_bytes, left - least);
  *occupancy = (sl_occupancy){.warps_per_block = (uint32_t)warps,
                              .blocks_per_sm = (uint32_t)sl_min(blocks, sm->blocks),
                              .shared_kib = (uint32_t)*kib,
                              .l1_lines = (uint32_t)(left - reserved),
                              .l1_reserved_bytes = (uint32_t)(reserved * line_bytes)};
  return true;
}
