#include "tlm/stall.h"

#include <inttypes.h>

enum { LONGEST_CHAIN = 8 };

static uint32_t age_of(const sl_payload *payload, uint64_t cycle) {
  return (uint32_t)cycle - payload->born_cycle;
}

static const sl_payload *oldest_payload(const sl_pool *pool, uint64_t cycle,
                                        const sl_payload *oldest) {
  for (sl_payload *payload = pool->free; payload; payload = payload->next.payload)
    payload->id = 0; // to tell it from those in use
  for (const sl_pool_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
    for (const sl_payload *payload = chunk->payloads; payload < chunk->payloads + chunk->used;
         payload++)
      if (payload->id && (!oldest || age_of(payload, cycle) > age_of(oldest, cycle)))
        oldest = payload;
  return oldest;
}

// The queue furthest along that holds the request or something that it caused.
static const sl_queue *queue_holding(const sl_sim *sim, uint64_t id) {
  const sl_queue *found = NULL;
  for (const sl_queue *queue = sim->queues; queue; queue = queue->next)
    for (const sl_payload *payload = queue->first.payload; payload; payload = payload->next.payload)
      if (payload->id == id)
        found = queue;
  return found;
}

// A full queue that `producer` feeds, or that `consumer` drains.
static const sl_queue *full_queue(const sl_sim *sim, const sl_process *producer,
                                  const sl_process *consumer) {
  for (const sl_queue *queue = sim->queues; queue; queue = queue->next)
    if (queue->count == queue->capacity &&
        (queue->producer == producer || queue->consumer == consumer))
      return queue;
  return NULL;
}

static void describe_chain(const sl_sim *sim, const sl_queue *queue, sl_error *error) {
  const sl_queue *next = NULL;
  for (int i = 0; i < LONGEST_CHAIN && (next = full_queue(sim, NULL, queue->producer)); i++)
    queue = next;
  sl_error_append(error, "\n  queues that hold it up:");
  for (int i = 0; i < 2 * LONGEST_CHAIN; i++, queue = next) {
    sl_error_append(error, "\n    %s (%" PRIu32 " of %" PRIu32 ")", queue->name, queue->count,
                    queue->capacity);
    next = full_queue(sim, queue->consumer, NULL);
    if (!next)
      break;
  }
  sl_error_append(error, "\n  %s takes nothing more", queue->consumer->name);
}

void sl_describe_stall(const sl_partitions *partitions, uint64_t cycle, sl_error *error) {
  const sl_payload *oldest = NULL;
  for (size_t i = 0; i < partitions->count; i++)
    oldest = oldest_payload(&partitions->all[i]->pool, cycle, oldest);
  if (!oldest)
    return;
  char text[SL_PAYLOAD_TEXT_BYTES];
  sl_payload_describe(oldest, text);
  sl_error_append(error,
                  "\n  oldest transaction: %s, id %" PRIu64 ", pc 0x%" PRIx32
                  ", issued in cycle %" PRIu64,
                  text, oldest->id, oldest->pc, cycle - age_of(oldest, cycle));
  const sl_queue *queue = NULL;
  for (size_t i = partitions->count; i-- && !queue;)
    queue = queue_holding(partitions->all[i], oldest->id);
  if (!queue)
    return;
  sl_error_append(error, ", in %s", queue->name);
  describe_chain(queue->consumer->clock->sim, queue, error);
}
