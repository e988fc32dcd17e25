// The pins of rtl/bank_arbiter.sv and its C twin: which requester a bank serves next.
#pragma once

#include "models/blocks/block.h"

enum {
  SL_ARBITER_MAX_REQUESTERS = 256,
  SL_ARBITER_WORDS = (SL_ARBITER_MAX_REQUESTERS + 63) / 64,
};

typedef enum sl_arbiter_policy {
  SL_ROUND_ROBIN,    // the first requester after the last winner
  SL_FIXED_PRIORITY, // the lowest requester
  SL_OLDEST_FIRST,   // whoever has waited longest; the lowest of those
} sl_arbiter_policy;

typedef struct sl_arbiter_pins {
  uint8_t rst_ni; // synchronous, active low

  // Settings, which hold still between resets.
  uint8_t policy_i;                 // sl_arbiter_policy
  uint8_t busy_cycles_i;            // cycles without a grant after each grant
  uint8_t conflict_window_cycles_i; // a grant this soon after the last is a conflict; off at 0
  uint8_t conflict_cycles_i;        // what a conflict costs
  uint8_t retry_cycles_i;           // the cost instead after losing to another grant; off at 0

  // A request stays high until it is granted. It may be high again in the next cycle, as a new one.
  uint64_t request_i[SL_ARBITER_WORDS];
  uint8_t ready_i; // the bank can take a request

  // A grant takes effect in its own cycle. The other outputs are 0 while `grant_valid_o` is.
  uint8_t grant_valid_o;
  uint8_t grant_index_o;
  uint8_t penalty_cycles_o; // cycles to add to the winner's latency

  uint8_t idle_o;
} sl_arbiter_pins;

sl_block *sl_bank_arbiter_create(const sl_block_shape *shape);
