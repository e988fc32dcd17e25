// What the contract checker needs to know about one kind of block.
#pragma once

#include "models/blocks/block.h"

// How many cycles a block may take over something that it owes, beyond any busy time.
enum { SL_CONTRACT_TIMEOUT_CYCLES = 1024 };

// The rules have a state of their own, which is all 0 at the start and after a reset. They are not
// called during a reset.
typedef struct sl_contract_rules {
  size_t state_size;
  size_t scratch_size; // the end of the state, which a reset leaves as it is
  // After each evaluation, so that the caller never acts on outputs that break a rule.
  bool (*check)(void *state, const sl_block_site *site, const void *pins, sl_error *error);
  // At each tick: takes note of what has happened in the cycle. NULL for a combinational block.
  void (*advance)(void *state, const sl_block_site *site, const void *pins);
} sl_contract_rules;

extern const sl_contract_rules sl_merge_rules, sl_hash_rules, sl_arbiter_rules;

// Fails with the cycle, the instance and the rule, whose format must be a literal.
#define sl_broken(site, error, ...) sl_site_fail(site, error, "broken contract: " __VA_ARGS__)
