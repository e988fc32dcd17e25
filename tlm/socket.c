#include "tlm/socket.h"

sl_socket sl_socket_of(const sl_process *process, const sl_target_ops *ops) {
  return (sl_socket){.name = process->name,
                     .request_process = process,
                     .response_process = process,
                     .ops = ops,
                     .context = process->context};
}

static void set_prefetch(sl_queue *queue, sl_prefetch_fn *prefetch) {
  if (!queue)
    return;
  queue->has_prefetch = prefetch;
  queue->prefetch = prefetch;
  queue->prefetch_context = queue->consumer->context;
}

void sl_bind(sl_socket *initiator, sl_socket *target, sl_link link) {
  assert(!initiator->requests && !target->requests);
  sl_sim *sim = target->request_process->clock->sim;
  initiator->requests = target->requests = sl_queue_create(
      sl_arena_format(&sim->arena, "%s.request", target->name), initiator->request_process,
      target->request_process, link.request_depth, link.request_cycles);
  initiator->responses = target->responses = sl_queue_create(
      sl_arena_format(&sim->arena, "%s.response", target->name), target->response_process,
      initiator->response_process, link.response_depth, link.response_cycles);
  set_prefetch(target->requests, target->prefetch);
  set_prefetch(initiator->responses, initiator->prefetch);
  initiator->ops = target->ops;
  initiator->context = target->context;
  *(sim->targets ? &sim->last_target->next : &sim->targets) = target;
  sim->last_target = target;
}

void sl_sim_flush(sl_sim *sim, const sl_flush *flush) {
  for (const sl_socket *target = sim->targets; target; target = target->next)
    if (target->ops->flush)
      target->ops->flush(target->context, flush);
}

uint64_t sl_sim_idle_from_ps(const sl_sim *sim) {
  uint64_t last_ps = 0;
  for (const sl_queue *queue = sim->queues; queue; queue = queue->next)
    last_ps = sl_max(last_ps, queue->count ? SL_NEVER : sl_queue_freed_ps(queue));
  for (const sl_socket *target = sim->targets; target; target = target->next)
    if (target->ops->idle_from_ps)
      last_ps = sl_max(last_ps, target->ops->idle_from_ps(target->context));
  return last_ps;
}
