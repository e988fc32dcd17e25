#include "tlm/pool.h"

enum { CHUNK_PAYLOADS = 512 };

static sl_pool_chunk *make_chunk(sl_pool *pool, size_t count) {
  sl_pool_chunk made = {.payloads = sl_arena_alloc(pool->arena, count, sizeof(sl_payload)),
                        .data = sl_arena_alloc(pool->arena, count, pool->data_bytes),
                        .count = count};
  sl_pool_chunk *chunk = sl_arena_alloc(pool->arena, 1, sizeof *chunk);
  if (!made.payloads || !made.data || !chunk)
    return NULL;
  *chunk = made;
  return chunk;
}

void sl_pool_start(sl_pool *pool, sl_arena *arena, sl_error *error, size_t data_bytes) {
  pool->arena = arena;
  pool->error = error;
  pool->data_bytes = sl_divide_up(data_bytes, alignof(sl_line_data)) * alignof(sl_line_data);
  pool->reserve_chunk = make_chunk(pool, pool->reserve + CHUNK_PAYLOADS);
}

static void add_chunk(sl_pool *pool) {
  sl_pool_chunk *chunk = make_chunk(pool, CHUNK_PAYLOADS);
  if (!chunk) {
    if (pool->error->status == SL_OK)
      (void)sl_fail_memory(pool->error);
    chunk = pool->reserve_chunk;
    assert(!chunk->used);
  }
  chunk->next = pool->chunks;
  pool->chunks = chunk;
}

sl_payload *sl_pool_grow(sl_pool *pool) {
  if (!pool->chunks || pool->chunks->used == pool->chunks->count)
    add_chunk(pool);
  sl_pool_chunk *chunk = pool->chunks;
  sl_payload *payload = &chunk->payloads[chunk->used];
  if (pool->data_bytes)
    payload->data = (sl_line_data *)(void *)(chunk->data + chunk->used * pool->data_bytes);
  chunk->used++;
  pool->used++;
  return payload;
}
