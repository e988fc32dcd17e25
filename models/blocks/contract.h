// A contract is what any correct design of a block must do, whatever its policy.
// docs/reference/blocks.md lists the rules, and bridges/testbench/checker.h applies them.
#pragma once

#include "models/blocks/descriptor.h"

// How many cycles a block may take over something that it owes, beyond any busy time.
enum { SL_CONTRACT_TIMEOUT_CYCLES = 1024 };

// The rules have a state of their own, which is all 0 at the start and after a reset. They are not
// called during a reset. All but `check` may be left out.
typedef struct sl_contract_rules {
  size_t state_size;
  size_t scratch_size; // the end of the state, which a reset leaves as it is
  // After each evaluation, so that the caller never acts on outputs that break a rule.
  bool (*check)(void *state, const sl_block_site *site, const void *pins, sl_error *error);
  // At each tick: takes note of what has happened in the cycle.
  void (*advance)(void *state, const void *pins);
  // Clears the outputs that mean nothing at the moment, such as data without a valid.
  void (*clear_dont_cares)(void *pins);
} sl_contract_rules;

// Fails with the cycle, the instance and the rule, whose format must be a literal.
#define sl_broken(site, error, ...) sl_site_fail(site, error, "broken contract: " __VA_ARGS__)
