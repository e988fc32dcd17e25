// The reference model of rtl/replacement_policy.sv, with the same names. That file explains the
// state. In a GPU it chooses the victims that the policies of models/cache/replacement/ choose.
#include "models/blocks/replacement/ports.h"

#include <stdlib.h>
#include <string.h>

enum { RANK_BITS = 6 };
enum { YOUNG = RANK_BITS, HOT, QUEUED, ODD_FILLS, USED_WORDS }; // the words above the ranks

// The ways with the lowest value of one bit of a key.
static uint64_t lowest(uint64_t ways, uint64_t bit) {
  return ways & ~bit ? ways & ~bit : ways;
}

static uint64_t least_recent(const uint64_t *state, uint64_t ways) {
  for (unsigned b = RANK_BITS; b--;)
    ways = lowest(ways, state[b]);
  return ways;
}

// The ways whose key, of the words up to `end`, is above that of `way`.
static uint64_t above(const uint64_t *state, unsigned end, uint64_t way) {
  uint64_t higher = 0;
  for (unsigned b = 0; b < end; b++)
    higher = state[b] & way ? higher & state[b] : higher | state[b];
  return higher;
}

// `way` takes the highest rank, and those that were above it move down by one.
static void touch(uint64_t *next, const uint64_t *state, uint64_t way) {
  uint64_t borrow = above(state, RANK_BITS, way);
  for (unsigned b = 0; b < RANK_BITS; b++) {
    next[b] = (state[b] ^ borrow) | way;
    borrow &= ~state[b];
  }
}

// Returns the victim of an eviction, or the line that an insertion releases from the queue.
static uint64_t run_three_age(const sl_replacement_pins *pins, uint64_t *next, uint64_t own) {
  const uint64_t *state = pins->state_i;
  unsigned event = pins->event_i;
  if (event == SL_EVENT_INSERT || event == SL_EVENT_READ_HIT)
    next[YOUNG] |= own;
  if (event == SL_EVENT_READ_HIT)
    next[HOT] |= own;
  if (event == SL_EVENT_INSERT)
    next[HOT] &= ~own;
  if (event == SL_EVENT_INSERT || event == SL_EVENT_CLEAN)
    next[QUEUED] &= ~own;
  if (event == SL_EVENT_INSERT) {
    next[ODD_FILLS] ^= 1;
    return state[ODD_FILLS] ? least_recent(state, pins->evictable_i & state[QUEUED] & pins->dirty_i)
                            : 0;
  }
  if (event != SL_EVENT_EVICT)
    return 0;

  uint64_t unqueued = pins->evictable_i & ~state[QUEUED], clean = unqueued & ~pins->dirty_i;
  uint64_t victim = least_recent(state, clean ? lowest(lowest(clean, state[HOT]), state[YOUNG])
                                              : pins->evictable_i);
  uint64_t passed = clean ? unqueued & ~above(state, HOT + 1, victim) : unqueued;
  next[QUEUED] |= passed & pins->dirty_i;
  if (passed & state[YOUNG]) {
    next[YOUNG] = passed & state[HOT] ? 0 : state[HOT];
    next[HOT] = 0;
  }
  return victim;
}

static bool evaluate(sl_block *block, void *untyped_pins, sl_error *error) {
  (void)block, (void)error;
  sl_replacement_pins *pins = untyped_pins;
  const uint64_t *state = pins->state_i;
  uint64_t *next = memset(pins->state_o, 0, sizeof pins->state_o);
  unsigned policy = pins->policy_i, event = pins->event_i;
  memcpy(next, state, (policy == SL_REPLACE_THREE_AGE ? USED_WORDS : RANK_BITS) * sizeof *next);
  uint64_t own = UINT64_C(1) << pins->way_i, victim = 0;

  bool is_hit = event == SL_EVENT_USE || event == SL_EVENT_READ_HIT;
  if (policy != SL_REPLACE_RANDOM &&
      (event == SL_EVENT_INSERT || (is_hit && policy != SL_REPLACE_FIFO)))
    touch(next, state, own);

  uint64_t from_random_way = pins->evictable_i & UINT64_MAX << pins->random_way_i;
  if (policy == SL_REPLACE_THREE_AGE)
    victim = run_three_age(pins, next, own);
  else if (event == SL_EVENT_EVICT && policy == SL_REPLACE_RANDOM)
    victim = from_random_way ? from_random_way : pins->evictable_i;
  else if (event == SL_EVENT_EVICT)
    victim = least_recent(state, pins->evictable_i);
  pins->victim_o = (uint8_t)(victim ? sl_lowest_bit(victim) : 0);
  pins->clean_o = victim && event == SL_EVENT_INSERT;
  return true;
}

sl_block *sl_replacement_policy_create(const sl_block_shape *shape) {
  static const sl_block_ops ops = {evaluate, sl_block_pass, sl_block_free, NULL};
  (void)shape;
  sl_block *block = malloc(sizeof *block);
  if (block)
    block->ops = &ops;
  return block;
}
