#include "tlm/queue.h"

static void note_if_special(sl_queue *queue) {
  bool special = queue->observers || queue->producer->clock != queue->consumer->clock ||
                 queue->latency_cycles >= SL_WHEEL_CYCLES;
  queue->flags &= (uint8_t)~SL_QUEUE_IS_SPECIAL;
  queue->flags |= special ? SL_QUEUE_IS_SPECIAL : 0;
}

sl_queue *sl_queue_create(const char *name, const sl_process *producer, const sl_process *consumer,
                          uint32_t depth, uint32_t latency_cycles) {
  sl_sim *sim = consumer->clock->sim;
  latency_cycles = (uint32_t)sl_max(latency_cycles, 1);
  sl_queue *queue = sl_arena_alloc(&sim->arena, 1, sizeof *queue);
  if (!queue)
    return NULL;
  *queue = (sl_queue){.first.ready_cycle = SL_NEVER,
                      .last = &queue->first,
                      .capacity = depth + latency_cycles,
                      .short_latency_cycles = (uint16_t)latency_cycles,
                      .latency_cycles = latency_cycles,
                      .consumer = consumer,
                      .producer = producer,
                      .name = name};
  note_if_special(queue);
  *(sim->queues ? &sim->last_queue->next : &sim->queues) = queue;
  sim->last_queue = queue;
  return queue;
}

void sl_queue_start(sl_queue *queue) {
  queue->producer_event = queue->producer->event;
  queue->consumer_due = queue->consumer->event.due;
  queue->consumer_busy = queue->consumer->event.busy;
  queue->consumer_rank = (uint16_t)sl_lowest_bit(queue->consumer->event.bit);
}

void sl_queue_observe(sl_queue *queue, sl_observer *observer) {
  observer->next = queue->observers;
  queue->observers = observer;
  note_if_special(queue);
}

void sl_queue_unobserve(sl_queue *queue, const sl_observer *observer) {
  sl_observer **link = &queue->observers;
  while (*link && *link != observer)
    link = &(*link)->next;
  if (*link)
    *link = observer->next;
  note_if_special(queue);
}

uint64_t sl_queue_freed_ps(const sl_queue *queue) {
  return sl_max(queue->freed_ps, queue->freed_cycle * queue->producer->clock->period_ps);
}

SL_COLD static void notify(const sl_queue *queue, sl_queue_event event, const sl_payload *payload) {
  for (const sl_observer *observer = queue->observers; observer; observer = observer->next)
    observer->notify(observer->context, queue, event, payload);
}

void sl_queue_report_special(const sl_queue *queue, unsigned verdict) {
  for (const sl_observer *observer = queue->observers; observer; observer = observer->next)
    if (observer->note_verdict)
      observer->note_verdict(observer->context, verdict);
}

SL_FLATTEN void sl_queue_push_special(sl_queue *queue, sl_payload *payload, uint64_t extra_cycles) {
  const sl_process *consumer = queue->consumer;
  uint64_t delay = queue->latency_cycles + extra_cycles;
  sl_queue_link(queue, payload,
                queue->count ? sl_clock_now(consumer->clock) + delay
                             : sl_wake_after(consumer, delay));
  if (queue->observers)
    notify(queue, SL_PUSHED, payload);
}

// Between two of the producer's edges, the place counts as freed at the earlier, which is past.
SL_FLATTEN void sl_queue_pop_special(sl_queue *queue, uint64_t now) {
  sl_next taken = queue->first;
  const sl_clock *clock = queue->producer->clock;
  sl_queue_unlink(queue, sl_clock_now(clock));
  queue->freed_ps = clock->sim->now_ps;
  if (queue->flags & SL_QUEUE_HAS_WAITER)
    sl_wake_after(queue->producer, 1);
  queue->flags = SL_QUEUE_IS_SPECIAL;
  if (!queue->observers)
    return;
  queue->passed++;
  queue->waited_cycles += now - taken.ready_cycle;
  notify(queue, SL_POPPED, taken.payload);
}
