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

// A list through the payloads' `next`. Each holds the cycle in which the one behind it is ready.
struct sl_queue {
  uint64_t ready_cycle; // of the first payload, on the consumer's clock; SL_NEVER if empty
  sl_payload *first, *last;
  uint32_t count, capacity;
  uint32_t just_freed; // places freed in `freed_cycle`
  uint32_t latency_cycles : 30;
  bool producer_waits : 1;
  bool is_special : 1; // it crosses clocks, or has observers
  const sl_process *consumer;
  uint64_t freed_cycle;
  uint64_t passed; // payloads taken

  uint64_t waited_cycles; // their time between being ready and being taken
  const sl_process *producer;
  sl_observer *observers;
  const char *name; // a path such as "sm3.l1.request"
  sl_queue *next;   // in `sim->queues`
};

// The capacity is `depth` plus one place for each cycle of latency (at least 1), as in a pipeline
// that ends in a buffer. Returns NULL, and marks the arena, if there is no memory.
sl_queue *sl_queue_create(const char *name, const sl_process *producer, const sl_process *consumer,
                          uint32_t depth, uint32_t latency_cycles);

// The observer must outlive the run, and serves this one queue.
void sl_queue_observe(sl_queue *queue, sl_observer *observer);

// Takes an observer off the queue, if it is on it. An observer may do so while it is notified.
void sl_queue_unobserve(sl_queue *queue, const sl_observer *observer);

// The rarer halves of the functions below.
bool sl_queue_has_last_room(sl_queue *queue, uint32_t count);
void sl_queue_push_special(sl_queue *queue, sl_payload *payload, uint64_t delay_cycles);
void sl_queue_popped_special(sl_queue *queue, const sl_payload *payload);

// Whether `count` payloads fit. If not, the producer is woken when that may have changed.
static inline bool sl_queue_has_room(sl_queue *queue, uint32_t count) {
  return queue->count + queue->just_freed + count <= queue->capacity ||
         sl_queue_has_last_room(queue, count);
}

static inline void sl_queue_link(sl_queue *queue, sl_payload *payload, uint64_t ready_cycle) {
  payload->next = NULL;
  payload->next_ready_cycle = SL_NEVER;
  if (queue->count++) {
    queue->last->next = payload;
    queue->last->next_ready_cycle = ready_cycle;
  } else {
    queue->first = payload;
    queue->ready_cycle = ready_cycle;
  }
  queue->last = payload;
}

// Adds a payload that takes `extra_cycles` longer than the latency. It never overtakes another.
static inline void sl_queue_push(sl_queue *queue, sl_payload *payload, uint64_t extra_cycles) {
  assert(queue->count < queue->capacity);
  uint64_t delay = queue->latency_cycles + extra_cycles;
  if (queue->is_special) {
    sl_queue_push_special(queue, payload, delay);
    return;
  }
  uint64_t ready = queue->consumer->clock->cycle + delay;
  if (!queue->count)
    sl_wake(queue->consumer, ready);
  sl_queue_link(queue, payload, ready);
}

// The first payload if it is ready in `now`, the consumer's cycle; or NULL. A consumer that leaves
// it there has to arrange its own wake-up.
static inline sl_payload *sl_queue_peek(const sl_queue *queue, uint64_t now) {
  if (queue->ready_cycle <= now)
    return queue->first;
  if (queue->count)
    sl_wake(queue->consumer, queue->ready_cycle);
  return NULL;
}

// Takes the payload that sl_queue_peek showed. The consumer is woken for the one behind it, but
// not before `busy_until`, which is after `now`.
static inline void sl_queue_pop_until(sl_queue *queue, uint64_t now, uint64_t busy_until) {
  const sl_payload *payload = queue->first;
  queue->passed++;
  if (queue->ready_cycle != now)
    queue->waited_cycles += now - queue->ready_cycle;
  queue->just_freed = queue->freed_cycle == now ? queue->just_freed + 1 : 1;
  queue->freed_cycle = now;
  queue->first = payload->next;
  queue->ready_cycle = payload->next_ready_cycle;
  if (--queue->count) {
    __builtin_prefetch(queue->first);
    sl_wake(queue->consumer, sl_max(busy_until, queue->ready_cycle));
  }
  if (queue->is_special) {
    sl_queue_popped_special(queue, payload);
  } else if (queue->producer_waits) {
    queue->producer_waits = false;
    sl_wake_next(queue->producer);
  }
}

static inline void sl_queue_pop(sl_queue *queue, uint64_t now) {
  sl_queue_pop_until(queue, now, now + 1);
}
