// A switch's output sends each response back to the input that its route names.
#include "models/interconnect/switch.h"

static uint64_t respond_due(const sl_switch_output *output) {
  return sl_max(sl_queue_due(output->socket.responses), output->free_cycle);
}

// Books the input's time for the data, and returns how many cycles the response waits for it.
static uint64_t book_input(sl_switch_input *input, unsigned sectors, uint64_t now) {
  uint32_t rate = input->owner->config.response_bytes_per_cycle;
  uint64_t busy_bytes = sl_max(input->received_bytes, now * rate);
  input->received_bytes = busy_bytes + (uint64_t)sl_sector_count(sectors) * SL_SECTOR_BYTES;
  return (uint32_t)(busy_bytes - now * rate) / rate;
}

static uint64_t respond(void *context, uint64_t now) {
  sl_switch_output *output = context;
  if (respond_due(output) > now)
    return respond_due(output);
  const sl_switch *self = output->owner;
  sl_payload *response = sl_queue_peek(output->socket.responses, now);
  sl_switch_input *input = &self->inputs[sl_route_top(response)];
  // All outputs feed the input's queue, and it can wake only one producer, so they ask again.
  if (!sl_queue_has_room(input->socket.responses, 1, now))
    return now + 1;
  unsigned carried = sl_op_reads(response->op) ? response->sectors : 0;
  output->free_cycle = now + self->response_times.cycles[carried];
  sl_queue_pop(output->socket.responses, now);
  sl_route_pop(response);
  if (self->config.translates)
    response->address = response->virtual_address;
  sl_queue_push(input->socket.responses, response, now, book_input(input, carried, now));
  return respond_due(output);
}

SL_GROUP_RUNNER(sl_switch_run_responders, respond)
