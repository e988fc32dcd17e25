#include "tlm/queue.h"

sl_queue *sl_queue_create(const char *name, const sl_process *producer, const sl_process *consumer,
                          uint32_t depth, uint32_t latency_cycles) {
  sl_sim *sim = consumer->clock->sim;
  latency_cycles = (uint32_t)sl_max(latency_cycles, 1);
  uint32_t capacity = depth + latency_cycles, ring = UINT32_C(1) << sl_index_bits(capacity);
  sl_queue *queue = sl_arena_take(&sim->arena, 1, sizeof *queue + ring * sizeof(sl_queue_entry));
  if (!queue)
    return NULL;
  *queue = (sl_queue){.entries = (sl_queue_entry *)(queue + 1),
                      .index_mask = ring - 1,
                      .capacity = capacity,
                      .latency_cycles = latency_cycles,
                      .sim = sim,
                      .producer = producer,
                      .consumer = consumer,
                      .crosses_clocks = producer->clock != consumer->clock,
                      .name = name};
  sim->pool.capacity += capacity;
  *(sim->queues ? &sim->last_queue->next : &sim->queues) = queue;
  sim->last_queue = queue;
  return queue;
}

void sl_queue_observe(sl_queue *queue, sl_observer *observer) {
  observer->next = queue->observers;
  queue->observers = observer;
}

void sl_queue_unobserve(sl_queue *queue, const sl_observer *observer) {
  sl_observer **link = &queue->observers;
  while (*link && *link != observer)
    link = &(*link)->next;
  if (*link)
    *link = observer->next;
}

void sl_queue_notify(const sl_queue *queue, sl_queue_event event, const sl_payload *payload) {
  for (const sl_observer *observer = queue->observers; observer; observer = observer->next)
    observer->notify(observer->context, queue, event, payload);
}
