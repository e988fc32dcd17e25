// What a cache can do with a line. The policies in access.c are made of these steps.
#pragma once

#include "models/cache/cache.h"

enum { SL_NO_FILL = UINT16_MAX }; // in the route of a request that fills no line

// Tells the replacement policy. Returns a way to write back, as the policy does.
static inline uint32_t sl_line_update_policy(sl_cache *cache, uint32_t line, sl_way_event event) {
  sl_tags *tags = &cache->tags;
  uint32_t set = sl_tags_set_of(tags, line), way = sl_tags_way_of(tags, line);
  if (tags->use_stamps_at)
    sl_data_pool_note(tags, set, way, event);
  return cache->policy->update(tags, set, way, event);
}

// Empties the way of a line that is clean.
void sl_line_remove(sl_cache *cache, uint32_t line);

// Sends the dirty bytes down. The line stays, clean.
void sl_line_clean(sl_cache *cache, uint32_t line, const sl_payload *cause);

// Takes a way for the request's address; SL_NO_LINE, with nothing changed, if there is none.
uint32_t sl_line_allocate(sl_cache *cache, uint32_t set, const sl_payload *request);

// Asks the level below for those of `sectors`, and their fill units, that the line lacks.
// The line has an MSHR, or one is free.
void sl_line_fetch(sl_cache *cache, uint32_t line, unsigned sectors, const sl_payload *cause);

// If the load is just what its line has to fetch, sends it down in the place of a copy, as if it
// waited for that. Otherwise false, with nothing changed. An MSHR is free, unless the line has one.
bool sl_line_fetch_with(sl_cache *cache, uint32_t line, sl_payload *load);

// Makes the request wait in the line's MSHR, which has room.
void sl_line_wait(sl_cache *cache, uint32_t line, sl_payload *request);

// Gives a load the bytes that the line has now.
void sl_line_read(const sl_cache *cache, uint32_t line, sl_payload *load);

// Puts the store's bytes in `sectors` into the line, as dirty or not.
void sl_line_write(sl_cache *cache, uint32_t line, const sl_payload *store, unsigned sectors,
                   bool dirty);

// Swaps an atomic's bytes with the line's, which has them all, and answers it.
SL_NOINLINE void sl_line_exchange(sl_cache *cache, uint32_t line, sl_payload *atomic);

// Sends the store's bytes in `sectors` down.
SL_NOINLINE void sl_cache_write_through(sl_cache *cache, const sl_payload *store, unsigned sectors);

// Writes every dirty line back, then forgets every line unless the fence keeps them.
SL_NOINLINE void sl_cache_synchronise(sl_cache *cache, const sl_payload *fence);

// The write policy for this request: through, back or evict.
static inline uint32_t sl_cache_write_policy(const sl_cache *cache, const sl_payload *request) {
  if (cache->config->write != SL_WRITE_LOCAL_BACK)
    return cache->config->write;
  return request->space == SL_SPACE_LOCAL ? SL_WRITE_BACK : SL_WRITE_EVICT;
}

// What L2 fetches for a miss on `sectors` that has these hints.
static inline unsigned sl_hinted_sectors(const sl_cache *cache, unsigned hints, unsigned sectors) {
  if (hints & SL_HINT_FETCH_64)
    sectors |= (sectors & 5) << 1 | (sectors & 10) >> 1; // each sector's partner
  if (hints & SL_HINT_FETCH_128)
    sectors = UINT8_MAX;
  return sectors & (unsigned)sl_low_bits(cache->line_bytes / SL_SECTOR_BYTES);
}

// A new payload of the cache's own for the level below, already in the outbox.
static inline sl_payload *sl_cache_send(sl_cache *cache, const sl_payload *cause, sl_op op) {
  sl_payload *payload = sl_pool_alloc(cache->pool, cause);
  payload->op = (uint8_t)op;
  sl_list_append(&cache->outbox, payload);
  return payload;
}
