// The arbiter's scenarios. Each runs under every policy.
#include "models/blocks/contract.h"
#include "models/blocks/directed.h"

typedef struct script {
  sl_stimulus *tape;
  sl_arbiter_pins rest; // the settings and `ready_i`
  uint32_t requesters;
} script;

static script begin(sl_stimulus *tape, sl_arbiter_pins settings) {
  sl_stimulus_add(tape, &settings, 1, true);
  settings.rst_ni = settings.ready_i = 1;
  return (script){tape, settings, tape->shape.requesters};
}

// Requests from `first` up to `end`, for so many cycles.
static void ask(script *self, uint32_t first, uint32_t end, uint32_t cycles) {
  sl_arbiter_pins pins = self->rest;
  for (uint32_t requester = first; requester < end; requester++)
    pins.request_i[requester / 64] |= UINT64_C(1) << requester % 64;
  sl_stimulus_add(self->tape, &pins, cycles, true);
}

static void drain(script *self, uint32_t cycles) {
  self->rest.ready_i = 1;
  ask(self, 0, 0, cycles);
}

static void each_requester(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  for (unsigned policy = 0; policy <= SL_OLDEST_FIRST; policy++) {
    script self = begin(tape, (sl_arbiter_pins){.policy_i = (uint8_t)policy, .retry_cycles_i = 9});
    for (uint32_t requester = 0; requester < self.requesters; requester++) {
      ask(&self, requester, requester + 1, 2);
      ask(&self, 0, self.requesters, 1);
      drain(&self, self.requesters + 1);
    }
  }
}

// Everyone queues up, last requester first, until any 8-bit count of arrivals has wrapped.
static void queue_up(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  for (unsigned policy = 0; policy <= SL_OLDEST_FIRST; policy++) {
    script self = begin(tape, (sl_arbiter_pins){.policy_i = (uint8_t)policy});
    for (uint32_t arrivals = 0; arrivals < 600; arrivals += self.requesters) {
      self.rest.ready_i = 0;
      for (uint32_t requester = self.requesters; requester--;)
        ask(&self, requester, requester + 1, 1);
      drain(&self, self.requesters + 1);
    }
  }
}

// Grants just within a window or a busy time, and just after it.
static void timers(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  for (uint32_t bit = 1; bit <= UINT8_MAX + 1; bit *= 2) {
    uint8_t value = (uint8_t)sl_min(bit, UINT8_MAX);
    for (uint8_t busy = 0; busy < 2; busy++) {
      script self = begin(tape, (sl_arbiter_pins){.busy_cycles_i = busy ? value : 0,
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
static void saturation(sl_stimulus *tape, const sl_hash_pins *map) {
  (void)map;
  for (unsigned policy = 0; policy <= SL_OLDEST_FIRST; policy++) {
    script self = begin(tape, (sl_arbiter_pins){.policy_i = (uint8_t)policy});
    uint32_t cycles = 3 * (64 * self.requesters + SL_CONTRACT_TIMEOUT_CYCLES);
    ask(&self, 0, self.requesters, cycles);
    drain(&self, 2 * SL_CONTRACT_TIMEOUT_CYCLES);
  }
}

const sl_scenario sl_arbiter_scenarios[] = {
    {"each requester", each_requester},
    {"queueing", queue_up},
    {"timers", timers},
    {"saturation", saturation},
    {0},
};
