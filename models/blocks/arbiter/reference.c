// The reference model of rtl/bank_arbiter.sv, with the same registers.
//
// Oldest first works like a ticket counter: the requests that arrive in one cycle share a ticket,
// and tickets are served in order. So no counter runs while requests wait.
#include "models/blocks/arbiter/ports.h"

#include <stdlib.h>
#include <string.h>

enum { WORDS = SL_ARBITER_WORDS, TICKET_BITS = 8 };

typedef struct bank_arbiter {
  sl_block block;

  uint8_t busy_q;         // cycles until the next grant may come
  uint8_t window_q;       // cycles in which a grant is still a conflict
  uint8_t start_q;        // one past the last winner
  uint64_t lost_q[WORDS]; // requests that the last grant passed over

  uint8_t next_ticket_q, serving_q;
  uint64_t waiting_q[WORDS];             // requests that hold a ticket
  uint64_t ticket_q[TICKET_BITS][WORDS]; // bit b of everyone's ticket

  uint64_t first_in_line[WORDS]; // a wire that the tick takes over from the last evaluation
} bank_arbiter;

static void drop(uint64_t set[WORDS], unsigned index) {
  set[index / 64] &= ~(UINT64_C(1) << index % 64);
}

// The lowest member from `start` on, or else the lowest of all. There must be one.
static unsigned first_from(const uint64_t set[WORDS], unsigned start) {
  unsigned w = start / 64;
  uint64_t word = set[w] & UINT64_MAX << start % 64;
  while (!word) {
    w = w + 1 < WORDS ? w + 1 : 0;
    word = set[w];
  }
  return 64 * w + sl_lowest_bit(word);
}

// Bit `b` of the tickets in word `w`. Whoever holds none is about to get the next.
static uint64_t ticket_bits(const bank_arbiter *arbiter, unsigned b, unsigned w) {
  uint64_t held = arbiter->ticket_q[b][w] & arbiter->waiting_q[w];
  return arbiter->next_ticket_q >> b & 1 ? held | ~arbiter->waiting_q[w] : held;
}

SL_NOINLINE static unsigned oldest(bank_arbiter *arbiter, const uint64_t request[WORDS]) {
  for (unsigned w = 0; w < WORDS; w++) {
    uint64_t first = request[w];
    for (unsigned b = 0; first && b < TICKET_BITS; b++) {
      uint64_t bits = ticket_bits(arbiter, b, w);
      first &= arbiter->serving_q >> b & 1 ? bits : ~bits;
    }
    arbiter->first_in_line[w] = first;
  }
  return first_from(sl_any_requester(arbiter->first_in_line) ? arbiter->first_in_line : request, 0);
}

static bool evaluate(sl_block *block, void *untyped_pins, sl_error *error) {
  (void)error;
  bank_arbiter *arbiter = (bank_arbiter *)block;
  sl_arbiter_pins *pins = untyped_pins;
  bool by_age = pins->policy_i == SL_OLDEST_FIRST;

  pins->grant_valid_o = pins->ready_i && !arbiter->busy_q && sl_any_requester(pins->request_i);
  if (!pins->grant_valid_o) {
    pins->grant_index_o = pins->penalty_cycles_o = 0;
    bool arrivals = false;
    for (unsigned w = 0; by_age && w < WORDS; w++)
      arrivals |= pins->request_i[w] != arbiter->waiting_q[w];
    pins->idle_o = pins->rst_ni && !arbiter->busy_q && !arbiter->window_q && !arrivals;
    return true;
  }

  unsigned start = pins->policy_i == SL_ROUND_ROBIN ? arbiter->start_q : 0;
  unsigned winner = by_age ? oldest(arbiter, pins->request_i) : first_from(pins->request_i, start);
  pins->grant_index_o = (uint8_t)winner;
  if (pins->retry_cycles_i && arbiter->lost_q[winner / 64] >> winner % 64 & 1)
    pins->penalty_cycles_o = pins->retry_cycles_i;
  else
    pins->penalty_cycles_o = arbiter->window_q ? pins->conflict_cycles_i : 0;
  pins->idle_o = false;
  return true;
}

SL_NOINLINE static void hand_out_tickets(bank_arbiter *arbiter, const sl_arbiter_pins *pins) {
  uint64_t arrivals = 0;
  for (unsigned w = 0; w < WORDS; w++)
    arrivals |= pins->request_i[w] & ~arbiter->waiting_q[w];
  if (arrivals) {
    for (unsigned b = 0; b < TICKET_BITS; b++)
      for (unsigned w = 0; w < WORDS; w++)
        arbiter->ticket_q[b][w] = ticket_bits(arbiter, b, w);
    arbiter->next_ticket_q++;
  }
  memcpy(arbiter->waiting_q, pins->request_i, sizeof arbiter->waiting_q);
  if (pins->grant_valid_o) {
    drop(arbiter->waiting_q, pins->grant_index_o);
    drop(arbiter->first_in_line, pins->grant_index_o);
    if (!sl_any_requester(arbiter->first_in_line))
      arbiter->serving_q++;
  }
}

static bool tick(sl_block *block, void *untyped_pins, sl_error *error) {
  (void)error;
  bank_arbiter *arbiter = (bank_arbiter *)block;
  const sl_arbiter_pins *pins = untyped_pins;
  if (!pins->rst_ni) {
    *arbiter = (bank_arbiter){.block = arbiter->block};
    return true;
  }

  if (pins->policy_i == SL_OLDEST_FIRST)
    hand_out_tickets(arbiter, pins);
  if (pins->grant_valid_o) {
    arbiter->busy_q = pins->busy_cycles_i;
    arbiter->window_q = pins->conflict_window_cycles_i;
    arbiter->start_q = (uint8_t)(pins->grant_index_o + 1);
    for (unsigned w = 0; w < WORDS; w++)
      arbiter->lost_q[w] = pins->request_i[w];
    drop(arbiter->lost_q, pins->grant_index_o);
  } else {
    if (arbiter->busy_q)
      arbiter->busy_q--;
    if (arbiter->window_q)
      arbiter->window_q--;
  }
  return true;
}

void sl_bank_arbiter_cycle(sl_block *block, sl_arbiter_pins *pins) {
  evaluate(block, pins, NULL);
  tick(block, pins, NULL);
}

sl_block *sl_bank_arbiter_create(const sl_block_shape *shape) {
  static const sl_block_ops ops = {evaluate, tick, sl_block_free, NULL};
  uint32_t requesters = shape->parameters[SL_ARBITER_REQUESTERS];
  assert(requesters >= 1 && requesters <= SL_ARBITER_MAX_REQUESTERS);
  bank_arbiter *arbiter = calloc(1, sizeof *arbiter);
  if (!arbiter)
    return NULL;
  arbiter->block.ops = &ops;
  return &arbiter->block;
}
