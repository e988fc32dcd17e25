// The pool that payloads come from. It grows as far as the run needs.
//
// An allocation cannot fail, so no stage has to undo half a step. If memory runs out, the pool sets
// the error that ends the run after the current cycle, and serves that cycle from a reserve.
#pragma once

#include "tlm/payload.h"
#include "tlm/util/arena.h"

typedef struct sl_pool_chunk {
  sl_payload *payloads;
  char *data;
  size_t used, count;
  struct sl_pool_chunk *next;
} sl_pool_chunk;

typedef struct sl_pool {
  sl_payload *free;
  size_t used; // how many have ever been out at once
  // While the model is built, each stage adds the most payloads that it allocates in one cycle.
  size_t reserve;
  size_t data_bytes;     // of each payload
  sl_pool_chunk *chunks; // the newest first
  sl_pool_chunk *reserve_chunk;
  sl_arena *arena;
  sl_error *error;
} sl_pool;

void sl_pool_start(sl_pool *pool, sl_arena *arena, sl_error *error, size_t data_bytes);
SL_COLD sl_payload *sl_pool_grow(sl_pool *pool);

// A copy of `model` with an empty route, and with data of its own whose contents are undefined.
static inline sl_payload *sl_pool_alloc(sl_pool *pool, const sl_payload *model) {
  sl_payload *payload = SL_UNLIKELY(!pool->free) ? sl_pool_grow(pool) : pool->free;
  pool->free = payload->next.payload;
  if (pool->free) {
    sl_prefetch(pool->free);
    sl_prefetch((char *)pool->free + SL_HOST_LINE_BYTES);
  }
  enum { HEAD = offsetof(sl_payload, address), HEAD_END = offsetof(sl_payload, route) };
  enum { TAIL = offsetof(sl_payload, virtual_address), TAIL_END = offsetof(sl_payload, data) };
  memcpy((char *)payload + HEAD, (const char *)model + HEAD, HEAD_END - HEAD);
  memcpy((char *)payload + TAIL, (const char *)model + TAIL, TAIL_END - TAIL);
  payload->route_length = 0;
  return payload;
}

static inline void sl_pool_free(sl_pool *pool, sl_payload *payload) {
  payload->next.payload = pool->free;
  pool->free = payload;
}

// Room for a checker's own notes on a payload; see sl_sim_options.
static inline void *sl_payload_extension(const sl_payload *payload) {
  return payload->data + 1;
}
