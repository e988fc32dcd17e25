// The replacement block's directed scenarios, random traffic and cover points.
//
// Each follows one set, which starts empty. Only a design knows what its state means, so it gets no
// state but zeros and its own last answer.
#include "models/blocks/stimulus.h"
#include "models/blocks/replacement/ports.h"

#include <string.h>

static uint64_t only(unsigned way) {
  return UINT64_C(1) << way;
}

// Makes the inputs ones that a cache can give. An event that cannot happen becomes an insertion.
static void make_possible(sl_replacement_pins *pins) {
  pins->evictable_i &= pins->valid_i;
  pins->dirty_i &= pins->valid_i;
  if (pins->event_i == SL_EVENT_EVICT ? !pins->evictable_i : !(pins->valid_i & only(pins->way_i)))
    pins->event_i = SL_EVENT_INSERT;
  if (pins->event_i == SL_EVENT_EVICT)
    pins->way_i = 0;
  if (pins->event_i == SL_EVENT_INSERT || pins->event_i == SL_EVENT_REMOVE) {
    pins->evictable_i &= ~only(pins->way_i);
    pins->dirty_i &= ~only(pins->way_i);
  }
}

static void follow(sl_replacement_pins *pins, const sl_replacement_pins *last) {
  pins->valid_i = sl_replacement_valid_after(last);
  memcpy(pins->state_i, last->state_o, sizeof pins->state_i);
}

typedef struct script {
  sl_stimulus *stimulus;
  sl_replacement_pins pins; // the policy and the masks
  uint32_t ways;
  uint64_t all;
} script;

static void tell(script *self, sl_replacement_event event, uint32_t way) {
  self->pins.event_i = (uint8_t)event;
  self->pins.way_i = (uint8_t)way;
  self->pins.random_way_i = (uint8_t)((sl_mix(self->stimulus->count) >> 32) * self->ways >> 32);
  sl_stimulus_add(self->stimulus, &self->pins, 1, true);
}

// Runs a script for each policy, on a set that has been filled in order.
static void for_each_policy(sl_stimulus *stimulus, void (*write)(script *self)) {
  const sl_replacement_pins *fixed = stimulus->fixed_settings;
  uint32_t ways = stimulus->shape.parameters[SL_REPLACEMENT_WAYS];
  for (unsigned policy = 0; policy < SL_REPLACE_CHOICES; policy++) {
    if (fixed && fixed->policy_i != policy)
      continue;
    script self = {stimulus, {.policy_i = (uint8_t)policy}, ways, sl_low_bits(ways)};
    self.pins.evictable_i = self.all;
    for (uint32_t way = 0; way < ways; way++)
      tell(&self, SL_EVENT_INSERT, way);
    write(&self);
  }
}

// Each event on each way, and then a victim from among all ways, all others, and that way alone.
static void write_each_way(script *self) {
  for (sl_replacement_event event = 0; event < SL_EVENT_EVICT; event++) {
    for (uint32_t way = 0; way < self->ways; way++) {
      tell(self, event, way);
      if (event == SL_EVENT_REMOVE)
        tell(self, SL_EVENT_INSERT, way);
      const uint64_t choices[] = {self->all & ~only(way), only(way), self->all};
      for (size_t i = 0; i < SL_COUNT(choices); i++) {
        self->pins.evictable_i = choices[i];
        tell(self, SL_EVENT_EVICT, 0);
      }
    }
  }
}

// More and more of the lines are dirty, until all are.
static void write_dirty_lines(script *self) {
  for (int lap = 0; lap < 2; lap++) {
    for (uint32_t way = 0; way < self->ways; way++) {
      self->pins.dirty_i |= only(way);
      tell(self, SL_EVENT_EVICT, 0);
      tell(self, SL_EVENT_INSERT, self->ways - 1 - way);
      tell(self, way % 3 ? SL_EVENT_READ_HIT : SL_EVENT_CLEAN, way);
    }
  }
}

// One line takes more hits than a 16-bit stamp or count can hold.
static void write_hot_line(script *self) {
  tell(self, SL_EVENT_READ_HIT, 0);
  sl_stimulus_add(self->stimulus, &self->pins, 1 << 16, true);
  tell(self, SL_EVENT_EVICT, 0);
}

static void each_way(sl_stimulus *stimulus) {
  for_each_policy(stimulus, write_each_way);
}

static void dirty_lines(sl_stimulus *stimulus) {
  for_each_policy(stimulus, write_dirty_lines);
}

static void hot_line(sl_stimulus *stimulus) {
  for_each_policy(stimulus, write_hot_line);
}

static const sl_scenario scenarios[] = {
    {"each way", each_way},
    {"dirty lines", dirty_lines},
    {"one hot line", hot_line},
    {0},
};

// One of the ways, of which there is some.
static uint8_t draw_way(sl_traffic *self, uint64_t ways) {
  for (uint32_t skipped = sl_draw_below(self, sl_popcount(ways)); skipped; skipped--)
    ways &= ways - 1;
  return (uint8_t)sl_lowest_bit(ways);
}

// As in a cache, a miss takes an empty way or asks for a victim, and the victim's way is filled.
// In some phases only the first few ways are in use, as in an L1 beside much shared memory.
static void draw_event(sl_traffic *self, sl_replacement_pins *pins,
                       const sl_replacement_pins *last) {
  uint32_t ways = self->shape.parameters[SL_REPLACEMENT_WAYS];
  uint64_t empty =
      sl_low_bits((unsigned)sl_min(ways, UINT64_C(3) * self->address_count)) & ~pins->valid_i;
  bool named_a_way = last->event_i == SL_EVENT_EVICT || last->clean_o;
  if (named_a_way && last->victim_o < ways && sl_chance(self, 240)) {
    pins->event_i = last->event_i == SL_EVENT_EVICT ? SL_EVENT_INSERT : SL_EVENT_CLEAN;
    pins->way_i = last->victim_o;
  } else if (!pins->valid_i || !sl_chance(self, self->request_chance * 7 / 8)) {
    pins->event_i = empty ? SL_EVENT_INSERT : SL_EVENT_EVICT;
    pins->way_i = draw_way(self, empty ? empty : pins->valid_i);
  } else {
    pins->event_i = sl_chance(self, self->seldom_chances[0])   ? SL_EVENT_REMOVE
                    : sl_chance(self, self->seldom_chances[1]) ? SL_EVENT_CLEAN
                    : sl_chance(self, 192)                     ? SL_EVENT_READ_HIT
                                                               : SL_EVENT_USE;
    pins->way_i = draw_way(self, pins->valid_i);
  }
}

static void randomise(sl_traffic *self, bool reset) {
  sl_replacement_pins *pins = (void *)&self->pins, last = *pins;
  const sl_replacement_pins *fixed = self->fixed_settings;
  uint32_t ways = self->shape.parameters[SL_REPLACEMENT_WAYS];
  if (reset) {
    uint8_t policy = (uint8_t)sl_draw_below(self, SL_REPLACE_CHOICES);
    last = *pins = (sl_replacement_pins){.policy_i = fixed ? fixed->policy_i : policy};
  }
  follow(pins, &last);
  // The phase sets how many lines wait for a fill, and how many are dirty: from none to all.
  pins->evictable_i = sl_chance(self, self->ready_chance)
                          ? UINT64_MAX
                          : ~sl_draw_sparse(self, 1 + sl_draw_below(self, 3));
  if (sl_chance(self, self->rare_chance))
    pins->evictable_i = sl_draw_sparse(self, 3);
  uint32_t dirt = (uint32_t)(sl_mix(self->address_base) % 5);
  uint64_t sparse = sl_draw_sparse(self, 2);
  pins->dirty_i = (const uint64_t[]){0, sparse, sl_draw(self), ~sparse, UINT64_MAX}[dirt];
  pins->random_way_i = (uint8_t)sl_draw_below(self, ways);
  draw_event(self, pins, &last);
  make_possible(pins);
}

// clang-format off
#define COVER_POINTS(X) \
  X("insertion in an empty way", inserts && !(pins->valid_i & only(pins->way_i))) \
  X("insertion over a line", inserts && pins->valid_i & only(pins->way_i)) \
  X("insertion cleans a line", inserts && pins->clean_o) \
  X("read hit", pins->event_i == SL_EVENT_READ_HIT) \
  X("other use", pins->event_i == SL_EVENT_USE) \
  X("line is written back", pins->event_i == SL_EVENT_CLEAN) \
  X("line is removed", pins->event_i == SL_EVENT_REMOVE) \
  X("victim under lru", evicts && pins->policy_i == SL_REPLACE_LRU) \
  X("victim under fifo", evicts && pins->policy_i == SL_REPLACE_FIFO) \
  X("victim under random", evicts && pins->policy_i == SL_REPLACE_RANDOM) \
  X("victim under three-age", evicts && pins->policy_i == SL_REPLACE_THREE_AGE) \
  X("victim is the first way", evicts && pins->victim_o == 0) \
  X("victim is the last way", evicts && pins->victim_o == ways - 1) \
  X("victim while fills wait", evicts && pins->evictable_i != pins->valid_i) \
  X("victim with ways unused", evicts && pins->valid_i != sl_low_bits(ways)) \
  X("victim among dirty lines", evicts && !(pins->evictable_i & ~pins->dirty_i))
// clang-format on

static void cover(const sl_block_shape *shape, const void *untyped_pins, uint64_t *counts) {
  const sl_replacement_pins *pins = untyped_pins;
  uint32_t ways = shape->parameters[SL_REPLACEMENT_WAYS];
  bool inserts = pins->event_i == SL_EVENT_INSERT, evicts = pins->event_i == SL_EVENT_EVICT;
  COVER_POINTS(SL_COVER_COUNT)
}

// A step without a state or valid ways goes on with the last step's set, unless the policy is new.
static void hold_requests(const sl_block_shape *shape, void *untyped_pins,
                          const void *untyped_last) {
  static const sl_replacement_state zeros;
  (void)shape;
  sl_replacement_pins *pins = untyped_pins;
  const sl_replacement_pins *last = untyped_last;
  if (pins->policy_i == last->policy_i && !pins->valid_i &&
      !memcmp(pins->state_i, zeros, sizeof zeros))
    follow(pins, last);
  make_possible(pins);
}

static bool check_inputs(const sl_block_shape *shape, const void *untyped_pins, sl_error *error) {
  const sl_replacement_pins *pins = untyped_pins;
  uint32_t ways = shape->parameters[SL_REPLACEMENT_WAYS];
  if (pins->policy_i >= SL_REPLACE_CHOICES)
    return sl_fail(error, SL_BAD_INPUT, "policy_i is not from 0 to %d", SL_REPLACE_CHOICES - 1);
  if (pins->event_i >= SL_REPLACEMENT_EVENTS)
    return sl_fail(error, SL_BAD_INPUT, "event_i is not from 0 to %d", SL_REPLACEMENT_EVENTS - 1);
  return (pins->way_i < ways && pins->random_way_i < ways) ||
         sl_fail(error, SL_BAD_INPUT, "%s is not below the %u ways",
                 pins->way_i < ways ? "random_way_i" : "way_i", ways);
}

const sl_stimulus_rules sl_replacement_stimulus = {
    .scenarios = scenarios,
    .randomise = randomise,
    .cover_points = {COVER_POINTS(SL_COVER_NAME)},
    .cover = cover,
    .hold_requests = hold_requests,
    .check_inputs = check_inputs,
};
