// The ports of rtl/bank_arbiter.sv and its reference model: which requester a bank serves next.
#pragma once

#include "models/blocks/ports.h"

enum { SL_ARBITER_REQUESTERS }; // its parameter
enum {
  SL_ARBITER_MAX_REQUESTERS = 256,
  SL_ARBITER_WORDS = (SL_ARBITER_MAX_REQUESTERS + 63) / 64,
};

typedef enum sl_arbiter_policy {
  SL_ROUND_ROBIN,    // the first requester after the last winner
  SL_FIXED_PRIORITY, // the lowest requester
  SL_OLDEST_FIRST,   // whoever has waited longest; the lowest of those
} sl_arbiter_policy;

typedef uint64_t sl_requester_set[SL_ARBITER_WORDS];
typedef uint64_t sl_requester_addresses[SL_ARBITER_MAX_REQUESTERS];

// clang-format off
#define SL_ARBITER_PORTS(X) \
  X(uint8_t, rst_ni, 1, SL_PORT_RESET) \
  X(uint8_t, policy_i, 2, SL_PORT_SETTING, .value_names = policy_names) \
  X(uint8_t, busy_cycles_i, 8, SL_PORT_SETTING) /* cycles without a grant after each grant */ \
  /* A grant within the window after the last one is a conflict, and costs `conflict_cycles_i`. */ \
  /* One that has lost to another grant costs `retry_cycles_i` instead. Each is off at 0. */ \
  X(uint8_t, conflict_window_cycles_i, 8, SL_PORT_SETTING) \
  X(uint8_t, conflict_cycles_i, 8, SL_PORT_SETTING) \
  X(uint8_t, retry_cycles_i, 8, SL_PORT_SETTING) \
  /* A request stays high until it is granted. It may be high again in the next cycle, as a new one. */ \
  X(sl_requester_set, request_i, shape->parameters[SL_ARBITER_REQUESTERS], SL_PORT_IN | SL_PORT_HEX) \
  X(uint8_t, ready_i, 1, SL_PORT_READY) /* the bank can take a request */ \
  /* A grant takes effect in its own cycle. The other outputs are 0 while `grant_valid_o` is. */ \
  X(uint8_t, grant_valid_o, 1, SL_PORT_OUT) \
  X(uint8_t, grant_index_o, 8, SL_PORT_OUT) \
  X(uint8_t, penalty_cycles_o, 8, SL_PORT_OUT) /* to add to the winner's latency */ \
  X(uint8_t, idle_o, 1, SL_PORT_OUT)

// A module may also ask what each request is. Both hold still with `request_i`, and are 0 without.
#define SL_ARBITER_WIDE_PORTS(X) \
  SL_ARBITER_PORTS(X) \
  X(sl_requester_set, request_write_i, shape->parameters[SL_ARBITER_REQUESTERS], SL_PORT_OPTIONAL | SL_PORT_HEX) \
  X(sl_requester_addresses, request_address_i, 64 * shape->parameters[SL_ARBITER_REQUESTERS], SL_PORT_OPTIONAL)
// clang-format on

enum { SL_ARBITER_HAS_WRITES = 1, SL_ARBITER_HAS_ADDRESSES = 2 }; // in a shape's `optional_ports`

// The wide pins start with the plain ones. Only sl_pins_size bytes of them need exist.
SL_DEFINE_PINS(sl_arbiter_pins, SL_ARBITER_PORTS);
SL_DEFINE_PINS(sl_arbiter_wide_pins, SL_ARBITER_WIDE_PORTS);

// Sets one requester's pins on the optional ports that the shape has.
static inline void sl_arbiter_describe(const sl_block_shape *shape, void *wide_pins,
                                       unsigned requester, bool writes, uint64_t address) {
  sl_arbiter_wide_pins *pins = (sl_arbiter_wide_pins *)wide_pins;
  if (shape->optional_ports & SL_ARBITER_HAS_WRITES) {
    uint64_t *word = &pins->request_write_i[requester / 64];
    *word = (*word & ~(UINT64_C(1) << requester % 64)) | (uint64_t)writes << requester % 64;
  }
  if (shape->optional_ports & SL_ARBITER_HAS_ADDRESSES)
    pins->request_address_i[requester] = address;
}

static inline bool sl_any_requester(const sl_requester_set set) {
  uint64_t all = 0;
  for (unsigned w = 0; w < SL_ARBITER_WORDS; w++)
    all |= set[w];
  return all;
}

// Whether the reference model, with these settings, does nothing in a cycle without a grant.
static inline bool sl_arbiter_changes_only_at_grants(const sl_arbiter_pins *pins) {
  return pins->policy_i != SL_OLDEST_FIRST && !pins->busy_cycles_i &&
         !pins->conflict_window_cycles_i;
}

sl_block *sl_bank_arbiter_create(const sl_block_shape *shape);

// An evaluation and a tick of the reference model, for a caller that has them inlined.
void sl_bank_arbiter_cycle(sl_block *block, sl_arbiter_pins *pins);
