// An SM's two caches of constants. They only decide a load's latency, and cause no traffic.
#include "models/sm/sm.h"

enum { LINE_BYTES = 64, WAYS = 4, SET_BYTES = LINE_BYTES * WAYS };

static size_t tag_count(const sl_sm_config *config) {
  return (size_t)(config->constant.near_bytes / SET_BYTES +
                  config->constant.far_bytes / SET_BYTES) *
         WAYS;
}

void sl_constants_init(sl_sm *sm) {
  sm->constant_tags = sl_chip_alloc(sm->chip, tag_count(sm->config), sizeof *sm->constant_tags);
}

void sl_constants_clear(sl_sm *sm) {
  if (sm->has_constants)
    memset(sm->constant_tags, 0, tag_count(sm->config) * sizeof *sm->constant_tags);
  sm->has_constants = false;
}

// A set lists its lines' numbers plus 1, the most recently used first.
static bool touch(uint32_t *tags, uint32_t sets, uint32_t line) {
  uint32_t *set = tags + (size_t)(line % sets) * WAYS, way = 0;
  while (way < WAYS - 1 && set[way] != line + 1)
    way++;
  bool hits = set[way] == line + 1;
  memmove(set + 1, set, way * sizeof *set);
  set[0] = line + 1;
  return hits;
}

static uint32_t latency_of(sl_sm *sm, uint64_t offset) {
  const sl_sm_config *config = sm->config;
  uint32_t line = (uint32_t)offset / LINE_BYTES,
           near_sets = config->constant.near_bytes / SET_BYTES;
  if (touch(sm->constant_tags, near_sets, line))
    return config->special_cycles;
  return touch(sm->constant_tags + (size_t)near_sets * WAYS, config->constant.far_bytes / SET_BYTES,
               line)
             ? config->constant.far_cycles
             : config->constant.miss_cycles;
}

// As NVIDIA documents, lanes with different addresses are served one after the other.
uint32_t sl_constants_load(sl_sm *sm, const uint64_t *words, uint32_t *passes) {
  uint64_t seen[SL_WARP_LANES];
  uint32_t cycles = 0;
  bool is_listed = sl_inst_at(words).flags & SL_INST_LISTED;
  sm->has_constants = true;
  *passes = 0;
  for (unsigned lane = 0; lane < sl_popcount(sl_access_at(words).lanes); lane++) {
    uint64_t offset = seen[*passes] = is_listed ? words[2 + lane] : words[2] + lane * words[3];
    unsigned first = 0;
    while (seen[first] != offset)
      first++;
    if (first == *passes)
      cycles = (uint32_t)sl_max(cycles, latency_of(sm, offset) +
                                            (*passes)++ * sm->config->lsu_issue_cycles);
  }
  return cycles;
}
