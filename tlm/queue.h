// A bounded queue of payloads from one process to another, with a latency.
//
// Both ends see the state that the last instant committed: a payload shows after at least one
// edge of the consumer's clock, and the place that it frees shows after the current instant.
// The queue wakes the consumer when there is something to take, and a waiting producer when there
// is room.
#pragma once

#include "tlm/sim.h"

typedef struct sl_queue sl_queue;

typedef enum sl_queue_event { SL_PUSHED, SL_POPPED } sl_queue_event;

// Told of each payload that enters or leaves a queue, after `count` has changed.
// An observer changes nothing in the model.
typedef struct sl_observer {
  void (*notify)(void *context, const sl_queue *queue, sl_queue_event event,
                 const sl_payload *payload);
  void *context;
  struct sl_observer *next;
} sl_observer;

typedef struct sl_queue_entry {
  sl_payload *payload;
  uint64_t ready_cycle; // of the consumer's clock
} sl_queue_entry;

struct sl_queue {
  sl_queue_entry *entries;
  uint32_t head, count, index_mask;
  uint32_t capacity;
  uint32_t latency_cycles;
  uint32_t just_freed; // places freed at `freed_ps`
  uint64_t freed_ps;
  sl_sim *sim;
  const sl_process *producer, *consumer;
  bool producer_waits;
  bool crosses_clocks;
  sl_observer *observers;
  uint64_t passed;        // payloads taken
  uint64_t waited_cycles; // their time between being ready and being taken
  const char *name;       // a path such as "sm3.l1.request"
  sl_queue *next;         // in `sim->queues`
};

// The capacity is `depth` plus one place for each cycle of latency (at least 1), as in a pipeline
// that ends in a buffer. Returns NULL, and marks the arena, if there is no memory.
sl_queue *sl_queue_create(const char *name, const sl_process *producer, const sl_process *consumer,
                          uint32_t depth, uint32_t latency_cycles);

// The observer must outlive the run, and serves this one queue.
void sl_queue_observe(sl_queue *queue, sl_observer *observer);

// Takes an observer off the queue, if it is on it. An observer may do so while it is notified.
void sl_queue_unobserve(sl_queue *queue, const sl_observer *observer);

void sl_queue_notify(const sl_queue *queue, sl_queue_event event, const sl_payload *payload);

static inline void sl_queue_wake_producer(const sl_queue *queue) {
  if (queue->crosses_clocks)
    sl_wake_after(queue->producer, 1);
  else
    sl_wake_next(queue->producer);
}

// Whether `count` payloads fit. If not, the producer is woken when that may have changed.
static inline bool sl_queue_has_room(sl_queue *queue, uint32_t count) {
  uint32_t hidden = queue->freed_ps == queue->sim->now_ps ? queue->just_freed : 0;
  if (queue->count + hidden + count <= queue->capacity)
    return true;
  if (hidden)
    sl_wake_next(queue->producer);
  else
    queue->producer_waits = true;
  return false;
}

// Adds a payload that takes `extra_cycles` longer than the latency. It never overtakes another.
static inline void sl_queue_push(sl_queue *queue, sl_payload *payload, uint64_t extra_cycles) {
  assert(queue->count < queue->capacity);
  const sl_process *consumer = queue->consumer;
  uint64_t delay = queue->latency_cycles + extra_cycles, ready;
  if (queue->crosses_clocks) {
    ready = queue->count ? sl_clock_now(consumer->clock) + delay : sl_wake_after(consumer, delay);
  } else {
    ready = consumer->clock->cycle + delay;
    if (!queue->count)
      sl_wake(consumer, ready);
  }
  sl_queue_entry *entry = &queue->entries[(queue->head + queue->count++) & queue->index_mask];
  entry->payload = payload;
  entry->ready_cycle = ready;
  if (queue->observers)
    sl_queue_notify(queue, SL_PUSHED, payload);
}

// The first payload if it is ready, or NULL. A consumer that leaves it there has to arrange its
// own wake-up.
static inline sl_payload *sl_queue_peek(const sl_queue *queue) {
  if (!queue->count)
    return NULL;
  const sl_queue_entry *entry = &queue->entries[queue->head];
  if (entry->ready_cycle <= queue->consumer->clock->cycle)
    return entry->payload;
  sl_wake(queue->consumer, entry->ready_cycle);
  return NULL;
}

// Takes the payload that sl_queue_peek showed. The consumer is woken for the one behind it, but
// not before `busy_until`.
static inline void sl_queue_pop_until(sl_queue *queue, uint64_t busy_until) {
  sl_sim *sim = queue->sim;
  const sl_queue_entry *entry = &queue->entries[queue->head];
  queue->head = (queue->head + 1) & queue->index_mask;
  queue->passed++;
  queue->waited_cycles += queue->consumer->clock->cycle - entry->ready_cycle;
  queue->just_freed = queue->freed_ps == sim->now_ps ? queue->just_freed + 1 : 1;
  queue->freed_ps = sim->now_ps;
  sim->moves++;
  if (--queue->count)
    sl_wake(queue->consumer, sl_max(busy_until, queue->entries[queue->head].ready_cycle));
  if (queue->producer_waits) {
    queue->producer_waits = false;
    sl_queue_wake_producer(queue);
  }
  if (queue->observers)
    sl_queue_notify(queue, SL_POPPED, entry->payload);
}

static inline void sl_queue_pop(sl_queue *queue) {
  sl_queue_pop_until(queue, queue->consumer->clock->cycle + 1);
}
