// What any arbiter must do: grant a requester when the bank is free, and starve none.
#include "models/blocks/contract.h"
#include "models/blocks/arbiter/ports.h"

#include <string.h>

typedef struct arbiter_state {
  uint32_t busy_cycles;    // that are left
  uint32_t stalled_cycles; // since the last grant, in which one was possible
  // Grants are counted in rounds. Whoever asks at the start of one must be served within it.
  uint32_t round_grants;
  uint64_t unserved[SL_ARBITER_WORDS];
} arbiter_state;

// Long enough that even a lottery all but never fails.
static uint32_t grants_in_a_round(const sl_block_site *site) {
  return 64 * site->shape.parameters[SL_ARBITER_REQUESTERS] + SL_CONTRACT_TIMEOUT_CYCLES;
}

static int first_member(const uint64_t set[SL_ARBITER_WORDS]) {
  for (unsigned w = 0; w < SL_ARBITER_WORDS; w++)
    if (set[w])
      return (int)(64 * w + sl_lowest_bit(set[w]));
  return -1;
}

static bool check_grant(const arbiter_state *state, const sl_block_site *site,
                        const sl_arbiter_pins *pins, sl_error *error) {
  unsigned winner = pins->grant_index_o;
  if (winner >= site->shape.parameters[SL_ARBITER_REQUESTERS] ||
      !(pins->request_i[winner / 64] >> winner % 64 & 1))
    return sl_broken(site, error, "a grant to %u, which is not requesting", winner);
  if (!pins->ready_i)
    return sl_broken(site, error, "a grant while ready_i is low");
  if (state->busy_cycles)
    return sl_broken(site, error, "a grant with %u of the busy cycles left", state->busy_cycles);
  return true;
}

static bool check(void *untyped_state, const sl_block_site *site, const void *untyped_pins,
                  sl_error *error) {
  const arbiter_state *state = untyped_state;
  const sl_arbiter_pins *pins = untyped_pins;
  if (state->round_grants == grants_in_a_round(site))
    return sl_broken(site, error, "requester %d starves: %u grants in a row went to others",
                     first_member(state->unserved), state->round_grants);
  if (pins->grant_valid_o)
    return check_grant(state, site, pins, error);
  if (!pins->ready_i || first_member(pins->request_i) < 0)
    return true;
  if (pins->idle_o)
    return sl_broken(site, error, "idle_o is high while a request waits for a ready bank");
  if (state->stalled_cycles >= SL_CONTRACT_TIMEOUT_CYCLES)
    return sl_broken(site, error, "no grant in %u cycles with a request and a ready bank",
                     state->stalled_cycles);
  return true;
}

static void advance(void *untyped_state, const void *untyped_pins) {
  arbiter_state *state = untyped_state;
  const sl_arbiter_pins *pins = untyped_pins;
  if (!pins->grant_valid_o) {
    if (state->busy_cycles)
      state->busy_cycles--;
    else if (pins->ready_i && first_member(pins->request_i) >= 0)
      state->stalled_cycles++;
    return;
  }
  state->busy_cycles = pins->busy_cycles_i;
  state->stalled_cycles = 0;
  if (pins->policy_i == SL_FIXED_PRIORITY) // which starves by design
    return;
  if (!state->round_grants)
    memcpy(state->unserved, pins->request_i, sizeof state->unserved);
  state->unserved[pins->grant_index_o / 64] &= ~(UINT64_C(1) << pins->grant_index_o % 64);
  state->round_grants = first_member(state->unserved) < 0 ? 0 : state->round_grants + 1;
}

static void clear_dont_cares(void *untyped_pins) {
  sl_arbiter_pins *pins = untyped_pins;
  if (!pins->grant_valid_o)
    pins->grant_index_o = pins->penalty_cycles_o = 0;
}

const sl_contract_rules sl_arbiter_contract = {sizeof(arbiter_state), 0, check, advance,
                                               clear_dont_cares};
