// A bounded queue of payloads from one process to another, with a latency.
//
// Both ends see the state that the last instant committed: a payload shows after at least one
// edge of the consumer's clock, and the place that it frees shows after the current instant.
// The queue wakes the consumer for a payload that finds it empty, and a waiting producer when there
// is room. For the payloads behind the first, the consumer returns sl_queue_due.
//
// `now` is always the cycle of the caller's own clock.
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
  void (*note_verdict)(void *context, unsigned verdict); // see sl_queue_report; may be NULL
} sl_observer;

// Is shown each payload as it enters a queue, so that the consumer can have the host fetch the
// state that it will need. On a large GPU, half of the time would otherwise go to the host's cache
// misses.
typedef void sl_prefetch_fn(void *consumer_context, sl_payload *payload);

enum sl_queue_flag {
  SL_QUEUE_IS_SPECIAL = 1 << 0, // it crosses clocks, has observers, or is longer than the wheel
  SL_QUEUE_HAS_WAITER = 1 << 1, // the producer has found no room
};

// A list through the payloads' `next`. What a plain push or pop needs fills one host cache line.
struct sl_queue {
  sl_next first, *last; // an empty queue's first is ready at SL_NEVER, and is also its last
  uint64_t freed_cycle; // the producer's, at the last pop
  uint64_t *consumer_due;
  bool *consumer_busy;
  uint32_t count, capacity;
  uint16_t just_freed; // places freed in `freed_cycle`
  uint16_t short_latency_cycles;
  uint16_t consumer_rank;
  uint8_t flags; // sl_queue_flag
  bool has_prefetch;

  sl_prefetch_fn *prefetch;
  void *prefetch_context;
  sl_event producer_event;
  uint32_t pops_to_wake; // of a waiting producer; 0 means 1
  const sl_process *producer, *consumer;
  sl_observer *observers;
  uint64_t latency_cycles;
  uint64_t freed_ps; // of a special queue, at the last pop

  // These two count only while the queue is observed.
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

// When a payload was last taken.
uint64_t sl_queue_freed_ps(const sl_queue *queue);

// For the kernel and the functions below.
void sl_queue_start(sl_queue *queue);
SL_NOINLINE void sl_queue_push_special(sl_queue *queue, sl_payload *payload, uint64_t extra_cycles);
SL_NOINLINE void sl_queue_pop_special(sl_queue *queue, uint64_t now);
SL_COLD void sl_queue_report_special(const sl_queue *queue, unsigned verdict);

static inline void sl_queue_link(sl_queue *queue, sl_payload *payload, uint64_t ready_cycle) {
  assert(queue->count < queue->capacity);
  queue->count++;
  payload->next = (sl_next){NULL, SL_NEVER};
  *queue->last = (sl_next){payload, ready_cycle};
  queue->last = &payload->next;
  if (queue->has_prefetch)
    queue->prefetch(queue->prefetch_context, payload);
}

static inline void sl_queue_unlink(sl_queue *queue, uint64_t producer_cycle) {
  queue->first = queue->first.payload->next;
  sl_prefetch(queue->first.payload);
  sl_next *last = queue->last;
  queue->last = --queue->count ? last : &queue->first;
  unsigned earlier = queue->freed_cycle == producer_cycle ? queue->just_freed : 0;
  queue->just_freed = (uint16_t)(earlier + 1);
  queue->freed_cycle = producer_cycle;
}

// Whether `count` payloads fit. If not, the producer is woken when that may have changed.
static inline bool sl_queue_has_room(sl_queue *queue, uint32_t count, uint64_t now) {
  if (queue->count + queue->just_freed + count <= queue->capacity)
    return true;
  unsigned unseen = queue->freed_cycle == now ? queue->just_freed : 0;
  if (queue->count + unseen + count <= queue->capacity)
    return true;
  if (unseen)
    sl_notify(queue->producer_event, now + 1);
  else
    queue->flags |= SL_QUEUE_HAS_WAITER;
  return false;
}

// After sl_queue_has_room has failed: wakes the producer only once so many payloads have been
// taken. A special queue wakes it for each, so the caller must see to it that both give the same
// result.
static inline void sl_queue_wake_for(sl_queue *queue, uint32_t pops) {
  queue->pops_to_wake = pops;
}

// Adds a payload that takes `extra_cycles` longer than the latency. It never overtakes another.
static inline void sl_queue_push(sl_queue *queue, sl_payload *payload, uint64_t now,
                                 uint64_t extra_cycles) {
  uint64_t delay = queue->short_latency_cycles + extra_cycles;
  if (SL_UNLIKELY(queue->flags & SL_QUEUE_IS_SPECIAL ||
                  (extra_cycles && delay >= SL_WHEEL_CYCLES))) {
    sl_queue_push_special(queue, payload, extra_cycles);
    return;
  }
  // Only the first payload wakes the consumer. A shift does without a branch that predicts badly.
  uint64_t bit_if_empty = (uint64_t)!queue->count << queue->consumer_rank;
  sl_notify((sl_event){queue->consumer_due, queue->consumer_busy, bit_if_empty}, now + delay);
  sl_queue_link(queue, payload, now + delay);
}

// The cycle from which the first payload can be taken, or SL_NEVER.
static inline uint64_t sl_queue_due(const sl_queue *queue) {
  return queue->first.ready_cycle;
}

// The first payload if it is ready, or NULL.
static inline sl_payload *sl_queue_peek(const sl_queue *queue, uint64_t now) {
  if (sl_queue_due(queue) > now)
    return NULL;
  if (!queue->first.payload)
    __builtin_unreachable();
  return queue->first.payload;
}

// Takes the payload that sl_queue_peek showed.
static inline void sl_queue_pop(sl_queue *queue, uint64_t now) {
  if (queue->flags) {
    if (queue->flags & SL_QUEUE_IS_SPECIAL) {
      sl_queue_pop_special(queue, now);
      return;
    }
    if (queue->pops_to_wake > 1) {
      queue->pops_to_wake--;
    } else {
      queue->flags = 0;
      sl_notify(queue->producer_event, now + 1);
    }
  }
  sl_queue_unlink(queue, now);
}

// The consumer tells the observers what has become of the payload that it took last, in its own
// terms. A cache says that it has accepted the request, or why that stalls.
static inline void sl_queue_report(const sl_queue *queue, unsigned verdict) {
  if (SL_UNLIKELY(queue->flags & SL_QUEUE_IS_SPECIAL) && queue->observers)
    sl_queue_report_special(queue, verdict);
}
