// The arbiter's directed scenarios, random traffic and cover points.
#include "models/blocks/stimulus.h"
#include "models/blocks/arbiter/ports.h"
#include "models/blocks/contract.h"

#include <string.h>

typedef struct script {
  sl_stimulus *stimulus;
  sl_arbiter_pins idle; // the settings and `ready_i`
  uint32_t requesters;
  // For the optional ports. The last requester's kind and address, and everyone else's.
  struct {
    bool writes;
    uint64_t address;
  } last, others;
} script;

static script begin(sl_stimulus *stimulus, sl_arbiter_pins settings) {
  sl_any_pins pins = {0};
  sl_stimulus_add(stimulus, memcpy(&pins, &settings, sizeof settings), 1, true);
  settings.rst_ni = settings.ready_i = 1;
  return (script){stimulus, settings,
                  .requesters = stimulus->shape.parameters[SL_ARBITER_REQUESTERS]};
}

// Requests from `first` up to `end`, for so many cycles.
static void ask(script *self, uint32_t first, uint32_t end, uint32_t cycles) {
  sl_arbiter_wide_pins pins = {0};
  memcpy(&pins, &self->idle, sizeof self->idle);
  for (uint32_t requester = first; requester < end; requester++) {
    bool is_last = requester + 1 == self->requesters;
    pins.request_i[requester / 64] |= UINT64_C(1) << requester % 64;
    sl_arbiter_describe(&self->stimulus->shape, &pins, requester,
                        is_last ? self->last.writes : self->others.writes,
                        is_last ? self->last.address : self->others.address);
  }
  sl_stimulus_add(self->stimulus, &pins, cycles, true);
}

static void drain(script *self, uint32_t cycles) {
  self->idle.ready_i = 1;
  ask(self, 0, 0, cycles);
}

static void each_requester(sl_stimulus *stimulus) {
  for (unsigned policy = 0; policy <= SL_OLDEST_FIRST; policy++) {
    script self =
        begin(stimulus, (sl_arbiter_pins){.policy_i = (uint8_t)policy, .retry_cycles_i = 9});
    for (uint32_t requester = 0; requester < self.requesters; requester++) {
      ask(&self, requester, requester + 1, 2);
      ask(&self, 0, self.requesters, 1);
      drain(&self, self.requesters + 1);
    }
  }
}

// Everyone queues up, last requester first, until any 8-bit count of arrivals has wrapped.
static void queue_up(sl_stimulus *stimulus) {
  for (unsigned policy = 0; policy <= SL_OLDEST_FIRST; policy++) {
    script self = begin(stimulus, (sl_arbiter_pins){.policy_i = (uint8_t)policy});
    for (uint32_t arrivals = 0; arrivals < 600; arrivals += self.requesters) {
      self.idle.ready_i = 0;
      for (uint32_t requester = self.requesters; requester--;)
        ask(&self, requester, requester + 1, 1);
      drain(&self, self.requesters + 1);
    }
  }
}

// Grants just within a window or a busy time, and just after it.
static void timers(sl_stimulus *stimulus) {
  for (uint32_t bit = 1; bit <= UINT8_MAX + 1; bit *= 2) {
    uint8_t value = (uint8_t)sl_min(bit, UINT8_MAX);
    for (uint8_t busy = 0; busy < 2; busy++) {
      script self = begin(stimulus, (sl_arbiter_pins){.busy_cycles_i = busy ? value : 0,
                                                      .conflict_window_cycles_i = value,
                                                      .conflict_cycles_i = value,
                                                      .retry_cycles_i = busy ? 0 : value});
      for (uint32_t gap = value - 1U; gap <= value + 1U; gap++) {
        ask(&self, 0, 1, 1);
        drain(&self, gap);
      }
      ask(&self, 0, self.requesters, 3U * value);
    }
  }
}

// Long enough for the contract to notice a requester that starves, or a bank that is never given.
static void saturate(script *self) {
  ask(self, 0, self->requesters, 3 * (64 * self->requesters + SL_CONTRACT_TIMEOUT_CYCLES));
  drain(self, 2 * SL_CONTRACT_TIMEOUT_CYCLES);
}

// With the optional ports, also a lone write among reads, a lone read among writes, and a lone
// address that differs from the others' in every bit.
static void saturation(sl_stimulus *stimulus) {
  for (unsigned policy = 0; policy <= SL_OLDEST_FIRST; policy++) {
    script self = begin(stimulus, (sl_arbiter_pins){.policy_i = (uint8_t)policy});
    saturate(&self);
  }
  for (unsigned odd = 0; stimulus->shape.optional_ports && odd < 4; odd++) {
    script self = begin(stimulus, (sl_arbiter_pins){0});
    self.last.writes = odd == 0;
    self.others.writes = odd == 1;
    self.last.address = odd == 2 ? -(uint64_t)SL_MAX_LINE_BYTES : 0;
    self.others.address = odd == 3 ? -(uint64_t)SL_MAX_LINE_BYTES : 0;
    ask(&self, 0, 1, 1); // so that a design that stays with an address has one
    saturate(&self);
  }
}

static const sl_scenario scenarios[] = {
    {"each requester", each_requester},
    {"queueing", queue_up},
    {"timers", timers},
    {"saturation", saturation},
    {0},
};

static bool has(const uint64_t set[SL_ARBITER_WORDS], unsigned requester) {
  return set[requester / 64] >> requester % 64 & 1;
}

// Gives each new request a kind and an address. The share of writes changes with the phase.
static void describe_new_requests(sl_traffic *self, const sl_arbiter_pins *held) {
  const sl_arbiter_pins *pins = (void *)&self->pins;
  uint32_t write_chance =
      self->seldom_chances[0] ? 256 - self->seldom_chances[0] : 2 * self->seldom_chances[1] + 16;
  for (unsigned r = 0; r < self->shape.parameters[SL_ARBITER_REQUESTERS]; r++) {
    if (has(held->request_i, r))
      continue;
    bool asks = has(pins->request_i, r), writes = asks && sl_chance(self, write_chance);
    sl_arbiter_describe(&self->shape, &self->pins, r, writes,
                        asks ? sl_draw_address(self, SL_MAX_LINE_BYTES) : 0);
  }
}

static void randomise(sl_traffic *self, bool reset) {
  sl_arbiter_pins *pins = (void *)&self->pins;
  uint32_t requesters = self->shape.parameters[SL_ARBITER_REQUESTERS];
  bool live = pins->rst_ni, granted = live && pins->grant_valid_o;
  if (granted && pins->grant_index_o < requesters)
    pins->request_i[pins->grant_index_o / 64] &= ~(UINT64_C(1) << pins->grant_index_o % 64);
  if (!live)
    memset(pins->request_i, 0, sizeof pins->request_i);
  sl_arbiter_pins held = *pins;

  pins->rst_ni = !reset;
  if (reset) {
    pins->policy_i = (uint8_t)SL_PICK(self, SL_ROUND_ROBIN, SL_FIXED_PRIORITY, SL_OLDEST_FIRST);
    pins->busy_cycles_i = (uint8_t)SL_PICK(self, 0, 0, 0, 0, 0, 1, 1, 3, 255);
    pins->conflict_window_cycles_i = (uint8_t)SL_PICK(self, 0, 0, 1, 4, 128, 255);
    pins->conflict_cycles_i = (uint8_t)sl_draw_below(self, 256);
    pins->retry_cycles_i = (uint8_t)(sl_chance(self, 128) ? sl_draw_below(self, 256) : 0);
  }
  // Single requests at the phase's rate, and in some phases whole crowds.
  if (sl_chance(self, self->request_chance)) {
    uint32_t requester = sl_draw_below(self, requesters);
    pins->request_i[requester / 64] |= UINT64_C(1) << requester % 64;
  }
  if (sl_chance(self, self->rare_chance))
    for (uint32_t first = 0; first < requesters; first += 64)
      pins->request_i[first / 64] |=
          sl_draw_sparse(self, sl_draw_below(self, 6)) & sl_low_bits(requesters - first);
  pins->ready_i = sl_chance(self, self->ready_chance);
  if (self->shape.optional_ports)
    describe_new_requests(self, &held);
}

// clang-format off
#define COVER_POINTS(X) \
  X("grant to a lone request", grants && requests == 1) \
  X("round-robin among several", contest && pins->policy_i == SL_ROUND_ROBIN) \
  X("fixed priority among several", contest && pins->policy_i == SL_FIXED_PRIORITY) \
  X("oldest first among several", contest && pins->policy_i == SL_OLDEST_FIRST) \
  X("grant while all ask", grants && requests == requesters) \
  X("grant to the first requester", grants && pins->grant_index_o == 0) \
  X("grant to the last requester", grants && pins->grant_index_o == requesters - 1) \
  X("grant with a penalty", grants && pins->penalty_cycles_o) \
  X("request waits for ready_i", live && requests && !pins->ready_i) \
  X("request waits at a ready bank", live && requests && pins->ready_i && !grants) \
  X("idle", live && pins->idle_o) \
  X("reset while requests wait", !live && requests)
// clang-format on

static void cover(const sl_block_shape *shape, const void *untyped_pins, uint64_t *counts) {
  const sl_arbiter_pins *pins = untyped_pins;
  unsigned requests = 0, requesters = shape->parameters[SL_ARBITER_REQUESTERS];
  for (unsigned w = 0; w < SL_ARBITER_WORDS; w++)
    requests += sl_popcount(pins->request_i[w]);
  bool live = pins->rst_ni, grants = live && pins->grant_valid_o, contest = grants && requests > 1;
  COVER_POINTS(SL_COVER_COUNT)
}

// A request that waits keeps its kind and its address, and a requester that does not ask has none.
static void hold_descriptions(const sl_block_shape *shape, sl_arbiter_wide_pins *pins,
                              const sl_arbiter_wide_pins *last) {
  for (unsigned r = 0; r < shape->parameters[SL_ARBITER_REQUESTERS]; r++) {
    if (has(last->request_i, r) && !(last->grant_valid_o && last->grant_index_o == r))
      sl_arbiter_describe(shape, pins, r, has(last->request_write_i, r),
                          last->request_address_i[r]);
    else if (!has(pins->request_i, r))
      sl_arbiter_describe(shape, pins, r, false, 0);
  }
}

static void hold_requests(const sl_block_shape *shape, void *untyped_pins,
                          const void *untyped_last) {
  sl_arbiter_pins *pins = untyped_pins;
  const sl_arbiter_pins *last = untyped_last;
  if (shape->optional_ports)
    hold_descriptions(shape, untyped_pins, untyped_last);
  for (unsigned w = 0; w < SL_ARBITER_WORDS; w++) {
    bool granted = last->grant_valid_o && last->grant_index_o / 64 == w;
    pins->request_i[w] |= last->request_i[w] & ~((uint64_t)granted << last->grant_index_o % 64);
  }
}

static bool check_inputs(const sl_block_shape *shape, const void *pins, sl_error *error) {
  (void)shape;
  return ((const sl_arbiter_pins *)pins)->policy_i <= SL_OLDEST_FIRST ||
         sl_fail(error, SL_BAD_INPUT, "policy_i is not 0, 1 or 2");
}

const sl_stimulus_rules sl_arbiter_stimulus = {
    .scenarios = scenarios,
    .randomise = randomise,
    .cover_points = {COVER_POINTS(SL_COVER_NAME)},
    .cover = cover,
    .hold_requests = hold_requests,
    .check_inputs = check_inputs,
};
