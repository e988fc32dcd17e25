// A switch's input routes one request at a time, and puts it in that output's virtual queue.
#include "models/interconnect/switch.h"

// A credit that comes back wakes the input.
static uint64_t send_due(const sl_switch_input *input) {
  return input->credits > 0
             ? sl_max(sl_queue_due(input->socket.requests), input->free_tick / SL_CYCLE_TICKS)
             : SL_NEVER;
}

static uint64_t send(void *context, uint64_t now) {
  sl_switch_input *input = context;
  if (send_due(input) > now)
    return send_due(input);
  if (!sl_queue_has_room(input->socket.responses, input->unanswered + 1, now))
    return SL_NEVER;
  const sl_switch *self = input->owner;
  sl_payload *request = sl_queue_peek(input->socket.requests, now);
  if (!input->is_routed) {
    input->routing = self->config.router->route(input->router, request);
    input->is_routed = true;
    if (input->routing.wait_cycles) {
      input->free_tick = (now + input->routing.wait_cycles) * SL_CYCLE_TICKS;
      return send_due(input);
    }
  }
  input->is_routed = false;
  uint32_t ticks = sl_switch_request_ticks(self, request);
  input->free_tick = sl_tick_after(input->free_tick, now, ticks);
  input->credits = (int16_t)(input->credits - (int)(ticks / SL_CYCLE_TICKS));
  input->unanswered++;
  sl_queue_pop(input->socket.requests, now);
  request->address = input->routing.address;
  sl_route_push(request, input->number);
  uint32_t output = input->routing.output;
  sl_send(input->to_outputs[output], now, request, input->number, output);
  return send_due(input);
}

SL_GROUP_RUNNER(extern, sl_switch_run_senders, send);

static uint64_t receive_requests(sl_mailbox *mailbox, uint64_t now) {
  sl_switch_output *outputs = ((sl_switch *)mailbox->context)->outputs;
  for (sl_message message; sl_receive(mailbox, now, &message);) {
    sl_switch_output *output = &outputs[message.to];
    sl_payload *request = message.content;
    unsigned input = message.from;
    sl_list_append(&output->waiting[input], request);
    request->next.ready_cycle = now;
    output->sectors += sl_sector_count(request->sectors);
    output->pins.request_i[input / 64] |= UINT64_C(1) << input % 64;
    sl_notify(output->granter.event, now);
  }
  return sl_mail_due(mailbox, now);
}

SL_GROUP_RUNNER(extern, sl_switch_receive_requests, receive_requests);
