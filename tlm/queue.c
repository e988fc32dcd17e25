#include "tlm/queue.h"

sl_queue *sl_queue_create(const char *name, const sl_process *producer, const sl_process *consumer,
                          uint32_t depth, uint32_t latency_cycles) {
  sl_sim *sim = consumer->clock->sim;
  latency_cycles = (uint32_t)sl_max(latency_cycles, 1);
  sl_queue *queue = sl_arena_take(&sim->arena, 1, sizeof *queue);
  if (!queue)
    return NULL;
  *queue = (sl_queue){.ready_cycle = SL_NEVER,
                      .capacity = depth + latency_cycles,
                      .latency_cycles = latency_cycles & 0x3FFFFFFF,
                      .is_special = producer->clock != consumer->clock,
                      .consumer = consumer,
                      .producer = producer,
                      .name = name};
  sim->pool.capacity += queue->capacity;
  *(sim->queues ? &sim->last_queue->next : &sim->queues) = queue;
  sim->last_queue = queue;
  return queue;
}

void sl_queue_observe(sl_queue *queue, sl_observer *observer) {
  observer->next = queue->observers;
  queue->observers = observer;
  queue->is_special = true;
}

void sl_queue_unobserve(sl_queue *queue, const sl_observer *observer) {
  sl_observer **link = &queue->observers;
  while (*link && *link != observer)
    link = &(*link)->next;
  if (*link)
    *link = observer->next;
  queue->is_special = queue->observers || queue->producer->clock != queue->consumer->clock;
}

static void notify(const sl_queue *queue, sl_queue_event event, const sl_payload *payload) {
  for (const sl_observer *observer = queue->observers; observer; observer = observer->next)
    observer->notify(observer->context, queue, event, payload);
}

bool sl_queue_has_last_room(sl_queue *queue, uint32_t count) {
  const sl_clock *clock = queue->consumer->clock;
  if (queue->freed_cycle * clock->period_ps != clock->sim->now_ps)
    queue->just_freed = 0;
  if (queue->count + queue->just_freed + count <= queue->capacity)
    return true;
  if (queue->just_freed)
    sl_wake_next(queue->producer);
  else
    queue->producer_waits = true;
  return false;
}

void sl_queue_push_special(sl_queue *queue, sl_payload *payload, uint64_t delay_cycles) {
  const sl_process *consumer = queue->consumer;
  sl_queue_link(queue, payload,
                queue->count ? sl_clock_now(consumer->clock) + delay_cycles
                             : sl_wake_after(consumer, delay_cycles));
  notify(queue, SL_PUSHED, payload);
}

void sl_queue_popped_special(sl_queue *queue, const sl_payload *payload) {
  if (queue->producer_waits)
    sl_wake_after(queue->producer, 1);
  queue->producer_waits = false;
  notify(queue, SL_POPPED, payload);
}
