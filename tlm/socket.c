#include "tlm/socket.h"

sl_socket sl_socket_of(const sl_process *process, sl_transport_fn *transport) {
  return (sl_socket){.name = process->name,
                     .request_process = process,
                     .response_process = process,
                     .transport = transport,
                     .context = process->context};
}

void sl_bind(sl_socket *initiator, sl_socket *target, sl_link link) {
  assert(!initiator->requests && !target->requests);
  sl_arena *arena = &target->request_process->clock->sim->arena;
  initiator->requests = target->requests = sl_queue_create(
      sl_arena_format(arena, "%s.request", target->name), initiator->request_process,
      target->request_process, link.request_depth, link.request_cycles);
  initiator->responses = target->responses =
      sl_queue_create(sl_arena_format(arena, "%s.response", target->name), target->response_process,
                      initiator->response_process, link.response_depth, link.response_cycles);
  initiator->transport = target->transport;
  initiator->context = target->context;
}
