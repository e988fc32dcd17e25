// The adapter for the bank arbiter: a switch's output puts its waiting inputs on the block's pins,
// and passes on the request that the block grants. It runs in the commit phase, so it sees every
// request of the cycle.
#include "models/interconnect/switch.h"

static void grant(sl_switch_output *output, uint32_t winner, uint32_t penalty_cycles,
                  uint64_t now) {
  sl_payload *request = sl_list_take(&output->waiting[winner]);
  // The next input that waits most likely wins next.
  uint64_t later = output->pins.request_i[winner / 64] >> winner % 64 >> 1;
  sl_prefetch(output->waiting[winner + 1 + (later ? sl_lowest_bit(later) : 0)].first);
  bool was_last = !output->waiting[winner].first;
  output->pins.request_i[winner / 64] ^= (uint64_t)was_last << winner % 64;
  unsigned credits = sl_switch_request_ticks(output->owner, request) / SL_CYCLE_TICKS;
  sl_send(output->to_inputs[winner], now, NULL, credits, winner);
  output->counters.grants++;
  output->counters.waited_cycles += now - request->next.ready_cycle;
  output->counters.penalties += penalty_cycles != 0;
  penalty_cycles += request->delay_cycles;
  request->delay_cycles = 0;
  sl_queue_push(output->socket.requests, request, now, penalty_cycles);
}

static uint64_t arbitrate(void *context, uint64_t now) {
  sl_switch_output *output = context;
  sl_sim *sim = output->granter.clock->sim;
  sl_arbiter_pins *pins = &output->pins;
  bool ready = sl_queue_has_room(output->socket.requests, 1, now);
  pins->ready_i = ready;
  if (!sl_sim_evaluate(sim, output->arbiter, pins) || (pins->idle_o && !pins->grant_valid_o))
    return SL_NEVER;
  bool granted = pins->grant_valid_o;
  uint8_t winner = pins->grant_index_o, penalty_cycles = pins->penalty_cycles_o;
  if (!sl_block_tick(output->arbiter, pins, &sim->error))
    return SL_NEVER;
  if (granted &&
      (winner >= output->owner->config.inputs || !output->waiting[winner].first || !ready))
    sl_error_set(&sim->error, SL_CHECK_FAILED, "%s granted requester %u, which it could not",
                 output->granter.name, winner);
  else if (granted)
    grant(output, winner, penalty_cycles, now);
  return now + 1;
}

SL_GROUP_RUNNER(extern, sl_switch_run_granters, arbitrate);

// The same with the reference model inlined, for settings under which it changes only at a grant.
// So the output sleeps until it has both a request and room, which saves a quarter of its work.
static uint64_t arbitrate_at_grants(void *context, uint64_t now) {
  sl_switch_output *output = context;
  sl_arbiter_pins *pins = &output->pins;
  if (!sl_any_requester(pins->request_i) || !sl_queue_has_room(output->socket.requests, 1, now))
    return SL_NEVER;
  pins->ready_i = true;
  sl_bank_arbiter_cycle(output->arbiter, pins);
  grant(output, pins->grant_index_o, pins->penalty_cycles_o, now);
  return sl_any_requester(pins->request_i) && sl_queue_has_room(output->socket.requests, 1, now + 1)
             ? now + 1
             : SL_NEVER;
}

SL_GROUP_RUNNER(extern, sl_switch_run_inlined_granters, arbitrate_at_grants);

// Stands in front of an arbiter that asks for each request's kind or address, and adds those to the
// output's pins. So the loop above is the same for all arbiters, and the others pay nothing.
typedef struct describer {
  sl_block block;
  sl_block *arbiter;
  const sl_payload_list *waiting;
  sl_block_shape shape;
  sl_requester_set described; // requests that are on the optional ports
  sl_arbiter_wide_pins pins;
} describer;

static bool describe_and_evaluate(sl_block *block, void *plain_pins, sl_error *error) {
  describer *self = (describer *)block;
  memcpy(&self->pins, plain_pins, offsetof(sl_arbiter_wide_pins, request_write_i));
  for (unsigned w = 0; w < SL_ARBITER_WORDS; w++) {
    for (uint64_t fresh = self->pins.request_i[w] & ~self->described[w]; fresh;
         fresh &= fresh - 1) {
      unsigned input = 64 * w + sl_lowest_bit(fresh);
      const sl_payload *request = self->waiting[input].first;
      sl_arbiter_describe(&self->shape, &self->pins, input, sl_op_writes(request->op),
                          request->address);
    }
    self->described[w] = self->pins.request_i[w];
  }
  bool passed = sl_block_evaluate(self->arbiter, &self->pins, error);
  memcpy(plain_pins, &self->pins, offsetof(sl_arbiter_wide_pins, request_write_i));
  return passed;
}

static bool tick_and_forget_winner(sl_block *block, void *plain_pins, sl_error *error) {
  (void)plain_pins;
  describer *self = (describer *)block;
  bool passed = sl_block_tick(self->arbiter, &self->pins, error);
  unsigned winner = self->pins.grant_index_o;
  if (self->pins.grant_valid_o) {
    self->described[winner / 64] &= ~(UINT64_C(1) << winner % 64);
    sl_arbiter_describe(&self->shape, &self->pins, winner, false, 0);
  }
  return passed;
}

void sl_switch_describe_requests(sl_switch_output *output, sl_chip *chip,
                                 const sl_block_shape *shape) {
  static const sl_block_ops ops = {.evaluate = describe_and_evaluate,
                                   .tick = tick_and_forget_winner};
  describer *self = sl_chip_alloc(chip, 1, sizeof *self);
  if (!self)
    return;
  *self = (describer){{&ops}, output->arbiter, output->waiting, .shape = *shape};
  output->arbiter = &self->block;
}
