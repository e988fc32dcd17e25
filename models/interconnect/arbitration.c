// The adapter for the bank arbiter: a switch's output puts its waiting inputs on the block's pins,
// and passes on the request that the block grants. It runs in the commit phase, so it sees every
// request of the cycle.
#include "models/interconnect/switch.h"

static void grant(sl_switch_output *output, uint32_t winner, uint32_t penalty_cycles,
                  uint64_t now) {
  sl_payload *request = sl_list_take(&output->waiting[winner]);
  // Under load the next input most likely wins next.
  sl_prefetch(output->waiting[winner + 1].first);
  bool was_last = !output->waiting[winner].first;
  output->pins.request_i[winner / 64] ^= (uint64_t)was_last << winner % 64;
  sl_send(output->to_inputs[winner], now, NULL, 0, winner);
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
