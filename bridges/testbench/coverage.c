#include "bridges/testbench/coverage.h"

#include <stdlib.h>

#define MERGE_SITUATIONS(X)                                                                        \
  X("store takes a new entry", stores && !pins->in_merged_o)                                       \
  X("store joins an entry", stores && pins->in_merged_o)                                           \
  X("store with in_split_i", stores && pins->in_split_i)                                           \
  X("store waits", live && pins->in_valid_i && !pins->in_ready_o)                                  \
  X("store during a fence", stores && pins->fence_i)                                               \
  X("store enters as a write leaves", stores &&writes)                                             \
  X("load passes other stores", loads && !pins->load_blocked_o && !pins->empty_o)                  \
  X("load waits", loads && pins->load_blocked_o)                                                   \
  X("fence waits", live && pins->fence_i && !pins->empty_o)                                        \
  X("fence passes", live && pins->fence_i && pins->empty_o)                                        \
  X("write leaves", writes)                                                                        \
  X("write waits", live && pins->out_valid_o && !pins->out_ready_i)                                \
  X("write of several stores", writes && pins->out_stores_o > 1)                                   \
  X("write of 255 stores", writes && pins->out_stores_o == SL_MERGE_MAX_STORES)                    \
  X("write of every byte", writes &&sl_sectors_covered(pins->out_mask_o) == all_sectors)           \
  X("idle while holding stores", live && pins->idle_o && !pins->empty_o)                           \
  X("reset while holding stores", !live && !pins->empty_o)

#define ARBITER_SITUATIONS(X)                                                                      \
  X("grant to a lone request", grants &&requests == 1)                                             \
  X("round-robin among several", contest && pins->policy_i == SL_ROUND_ROBIN)                      \
  X("fixed priority among several", contest && pins->policy_i == SL_FIXED_PRIORITY)                \
  X("oldest first among several", contest && pins->policy_i == SL_OLDEST_FIRST)                    \
  X("grant while all ask", grants &&requests == shape->requesters)                                 \
  X("grant to the first requester", grants && pins->grant_index_o == 0)                            \
  X("grant to the last requester", grants && pins->grant_index_o == shape->requesters - 1)         \
  X("grant with a penalty", grants && pins->penalty_cycles_o)                                      \
  X("request waits for ready_i", live &&requests && !pins->ready_i)                                \
  X("request waits at a ready bank", live &&requests && pins->ready_i && !grants)                  \
  X("idle", live && pins->idle_o)                                                                  \
  X("reset while requests wait", !live && requests)

#define HASH_SITUATIONS(X)                                                                         \
  X("count of 0 or 1", pins->count_i <= 1)                                                         \
  X("count is a power of two", pins->count_i > 1 && sl_is_power_of_two(pins->count_i))             \
  X("count is no power of two", pins->count_i > 1 && !sl_is_power_of_two(pins->count_i))           \
  X("divisor above 1", pins->divisor_i > 1)                                                        \
  X("first index", pins->count_i > 1 && pins->index_o == 0)                                        \
  X("last index", pins->count_i > 1 && pins->index_o == pins->count_i - 1)                         \
  X("address beyond 32 bits", pins->address_i > UINT32_MAX)

#define NAME(name, condition) name,
#define COUNT(name, condition) *counts++ += (condition) != 0;

const char *const *sl_cover_point_names(sl_block_kind kind) {
  static const char *const names[][SL_MAX_COVER_POINTS + 1] = {
      [SL_MERGE_BUFFER] = {MERGE_SITUATIONS(NAME)},
      [SL_SET_HASH] = {HASH_SITUATIONS(NAME)},
      [SL_BANK_ARBITER] = {ARBITER_SITUATIONS(NAME)},
  };
  return names[kind];
}

static void count_merge(const sl_block_shape *shape, const sl_merge_pins *pins, uint64_t *counts) {
  bool live = pins->rst_ni, stores = live && pins->in_valid_i && pins->in_ready_o;
  bool loads = live && pins->load_valid_i, writes = live && pins->out_valid_o && pins->out_ready_i;
  uint64_t all_sectors = sl_low_bits(shape->entry_bytes / SL_SECTOR_BYTES);
  MERGE_SITUATIONS(COUNT)
}

static void count_arbiter(const sl_block_shape *shape, const sl_arbiter_pins *pins,
                          uint64_t *counts) {
  unsigned requests = 0;
  for (unsigned w = 0; w < SL_ARBITER_WORDS; w++)
    requests += sl_popcount(pins->request_i[w]);
  bool live = pins->rst_ni, grants = live && pins->grant_valid_o, contest = grants && requests > 1;
  ARBITER_SITUATIONS(COUNT)
}

static void count_hash(const sl_hash_pins *pins, uint64_t *counts) {
  HASH_SITUATIONS(COUNT)
}

typedef struct counter {
  sl_block block;
  sl_block *inner;
  sl_block_shape shape;
  uint64_t *counts;
} counter;

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  const counter *self = (counter *)block;
  if (!sl_block_evaluate(self->inner, pins, error))
    return false;
  if (self->shape.kind == SL_SET_HASH)
    count_hash(pins, self->counts);
  return true;
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  const counter *self = (counter *)block;
  if (self->shape.kind == SL_MERGE_BUFFER)
    count_merge(&self->shape, pins, self->counts);
  if (self->shape.kind == SL_BANK_ARBITER)
    count_arbiter(&self->shape, pins, self->counts);
  return sl_block_tick(self->inner, pins, error);
}

static void destroy(sl_block *block) {
  sl_block_destroy(((counter *)block)->inner);
  free(block);
}

sl_block *sl_coverage_create(const sl_block_shape *shape, sl_block *inner,
                             uint64_t counts[SL_MAX_COVER_POINTS]) {
  static const sl_block_ops ops = {evaluate, tick, destroy, NULL};
  counter *self = inner ? malloc(sizeof *self) : NULL;
  if (!self) {
    sl_block_destroy(inner);
    return NULL;
  }
  *self = (counter){{&ops}, inner, *shape, NULL};
  self->counts = counts;
  return &self->block;
}
