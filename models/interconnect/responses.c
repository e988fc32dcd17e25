// A switch's output sends each response back to the input that its route names.
#include "models/interconnect/switch.h"

static uint64_t respond_due(const sl_switch_output *output) {
  return sl_max(sl_queue_due(output->socket.responses), output->free_tick / SL_CYCLE_TICKS);
}

static unsigned carried_sectors(const sl_payload *response) {
  return sl_op_reads(response->op) ? response->sectors : 0;
}

// Books the input's time for the data, and returns how long the response waits for it, in cycles of
// the clock that takes it.
static uint64_t book_input(sl_switch_input *input, unsigned sectors, uint64_t now) {
  uint64_t rate = input->owner->config.response_bytes_per_cycle;
  assert(rate);
  uint64_t waiting_bytes = sl_max(input->received_bytes, now * rate) - now * rate;
  input->received_bytes =
      now * rate + waiting_bytes + (uint64_t)sl_sector_count(sectors) * SL_SECTOR_BYTES;
  if (waiting_bytes < rate)
    return 0;
  return waiting_bytes / rate * input->sender.clock->period_ps /
         input->socket.responses->consumer->clock->period_ps;
}

static void take_return(const sl_switch *self, sl_message message, uint64_t now) {
  sl_switch_input *input = &self->inputs[message.to];
  sl_payload *response = message.content;
  if (!response) {
    if (input->credits <= 0)
      sl_notify(input->sender.event, now);
    input->credits = (int16_t)(input->credits + message.from);
    return;
  }
  if (self->config.translates)
    response->address = response->virtual_address;
  input->unanswered--;
  sl_queue_push(input->socket.responses, response, now,
                book_input(input, carried_sectors(response), now));
}

static uint64_t receive_returns(sl_mailbox *mailbox, uint64_t now) {
  for (sl_message message; sl_receive(mailbox, now, &message);)
    take_return(mailbox->context, message, now);
  return sl_mail_due(mailbox, now);
}

SL_GROUP_RUNNER(extern, sl_switch_receive_returns, receive_returns);

static uint64_t respond(void *context, uint64_t now) {
  sl_switch_output *output = context;
  if (respond_due(output) > now)
    return respond_due(output);
  sl_payload *response = sl_queue_peek(output->socket.responses, now);
  output->free_tick = sl_tick_after(output->free_tick, now,
                                    output->owner->response_times.ticks[carried_sectors(response)]);
  sl_queue_pop(output->socket.responses, now);
  unsigned input = sl_route_pop(response);
  sl_send(output->to_inputs[input], now, response, 0, input);
  return respond_due(output);
}

SL_GROUP_RUNNER(extern, sl_switch_run_responders, respond);
