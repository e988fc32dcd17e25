#include "models/cache/lines.h"

SL_APART SL_HOT static void write_back(sl_cache *cache, uint32_t line, const sl_payload *cause) {
  sl_line *state = &cache->tags.lines[line];
  sl_payload *write = sl_cache_send(cache, cause, SL_OP_WRITE_BACK);
  write->address = write->virtual_address = state->address;
  write->space = state->flags & SL_LINE_LOCAL ? SL_SPACE_LOCAL : SL_SPACE_GLOBAL;
  write->flags = write->missed = 0;
  write->sectors = cache->write_back_units[state->dirty];
  write->bytes = sl_bytes_and(state->written, sl_bytes_of_sectors(state->dirty));
  // An L1's other bytes may be out of date, and would undo another SM's stores.
  if (cache->is_l2)
    write->bytes = sl_bytes_or(write->bytes, sl_bytes_of_sectors(state->valid & write->sectors));
  if (cache->tags.data)
    memcpy(write->data->bytes, cache->tags.data[line], SL_MAX_LINE_BYTES);
  cache->counters->written_back += sl_sector_count(write->sectors);
  state->written = (sl_byte_mask){0};
  state->flags &= SL_LINE_FLAGS & ~SL_LINE_QUEUED;
  sl_tags_make_clean(&cache->tags, line);
}

void sl_line_clean(sl_cache *cache, uint32_t line, const sl_payload *cause) {
  if (cache->tags.lines[line].dirty)
    write_back(cache, line, cause);
}

void sl_cache_evict(sl_cache *cache, uint32_t line, const sl_payload *cause) {
  sl_line_clean(cache, line, cause);
  sl_tags_remove(&cache->tags, line);
}

uint32_t sl_line_allocate(sl_cache *cache, uint32_t set, const sl_payload *request) {
  sl_tags *tags = &cache->tags;
  uint32_t line = sl_tags_empty_way(tags, set);
  if (line == SL_NO_LINE) {
    line = sl_replacer_victim(&cache->replacer, tags, set);
    if (line == SL_NO_LINE)
      return SL_NO_LINE;
    sl_line_clean(cache, line, request);
    cache->counters->evictions++;
  }
  sl_tags_insert(tags, line, request->address,
                 request->space == SL_SPACE_LOCAL ? SL_LINE_LOCAL : 0);
  cache->counters->allocations++;
  uint32_t released = sl_replacer_inserted(&cache->replacer, tags, set, line);
  if (released != SL_NO_LINE) {
    sl_line_clean(cache, released, request);
    cache->counters->cleanings++;
  }
  return line;
}

void sl_line_fetch(sl_cache *cache, uint32_t line, unsigned sectors, const sl_payload *cause) {
  sl_line *state = &cache->tags.lines[line];
  sectors = cache->fill_units[sectors] & ~(unsigned)(state->valid | state->pending);
  if (!sectors)
    return;
  cache->free_mshrs -= !state->pending;
  state->pending |= (uint8_t)sectors;
  sl_payload *fetch = sl_cache_send(cache, cause, SL_OP_LOAD);
  fetch->flags = cause->op == SL_OP_STORE || cause->op == SL_OP_WRITE_BACK ? SL_FLAG_FOR_WRITE : 0;
  fetch->sectors = (uint8_t)sectors;
  fetch->bytes = sl_bytes_of_sectors(sectors);
  fetch->fills[cache->is_l2] = line + 1;
  cache->counters->fetched += sl_sector_count(sectors);
}

bool sl_line_fetch_with(sl_cache *cache, uint32_t line, sl_payload *load) {
  sl_line *state = &cache->tags.lines[line];
  unsigned sectors = load->sectors;
  if (cache->tags.data || state->pending || state->valid & sectors ||
      cache->fill_units[sectors] != sectors)
    return false;
  cache->free_mshrs--;
  cache->counters->fetched += sl_sector_count(sectors);
  state->pending = (uint8_t)sectors;
  state->flags |= SL_LINE_FETCHED_BY_WAITER;
  load->fills[cache->is_l2] = line + 1;
  sl_list_append(&cache->outbox, load);
  return true;
}

static sl_payload *last_waiter(const sl_cache *cache, uint32_t line) {
  uint32_t number = cache->tags.lines[line].last_waiter;
  return number ? &cache->pool->payloads[number - 1] : NULL;
}

// The last waiter has their count, in the place of a cycle.
static uint64_t circle_count(const sl_payload *last) {
  return last ? last->next.ready_cycle : 0;
}

uint64_t sl_line_waiters(const sl_cache *cache, uint32_t line) {
  return circle_count(last_waiter(cache, line)) +
         !!(cache->tags.lines[line].flags & SL_LINE_FETCHED_BY_WAITER);
}

void sl_line_wait(sl_cache *cache, uint32_t line, sl_payload *request) {
  sl_payload *last = last_waiter(cache, line);
  request->next.ready_cycle = circle_count(last) + 1;
  sl_circle_append(&last, request);
  cache->tags.lines[line].last_waiter = (uint32_t)(request - cache->pool->payloads) + 1;
}

// Reading at once keeps a waiting load from seeing stores that come after it.
void sl_line_read(const sl_cache *cache, uint32_t line, sl_payload *load) {
  if (!cache->tags.data)
    return;
  const sl_line *state = &cache->tags.lines[line];
  load->data->known = sl_bytes_or(state->written, sl_bytes_of_sectors(state->valid));
  memcpy(load->data->bytes, cache->tags.data[line], SL_MAX_LINE_BYTES);
}

SL_APART SL_HOT static void clean_early(sl_cache *cache, uint32_t set, const sl_payload *store) {
  uint32_t stalest = sl_stalest_dirty_line(&cache->tags, set);
  if (stalest == SL_NO_LINE)
    return;
  sl_line_clean(cache, stalest, store);
  cache->counters->cleanings++;
}

void sl_line_write(sl_cache *cache, uint32_t line, const sl_payload *store, unsigned sectors,
                   bool dirty) {
  sl_tags *tags = &cache->tags;
  sl_line *state = &tags->lines[line];
  if (dirty) {
    uint32_t limit = cache->config->clean_at_lines, set = sl_tags_set_of(tags, line);
    if (limit && sl_tags_set(tags, set)->dirty_lines >= limit)
      clean_early(cache, set, store);
    sl_tags_make_dirty(tags, line, sectors);
  }
  sl_byte_mask bytes = sl_bytes_and(store->bytes, sl_bytes_of_sectors(sectors));
  state->written = sl_bytes_or(state->written, bytes);
  state->valid |= sl_sectors_covered(state->written);
  if (tags->data)
    sl_copy_masked(tags->data[line], store->data->bytes, bytes);
}

void sl_cache_write_through(sl_cache *cache, const sl_payload *store, unsigned sectors) {
  sl_payload *write = sl_cache_send(cache, store, SL_OP_STORE);
  write->sectors = (uint8_t)sectors;
  write->bytes = sl_bytes_and(store->bytes, sl_bytes_of_sectors(sectors));
  if (write->data && store->data)
    *write->data = *store->data;
  cache->counters->written_through += sl_sector_count(sectors);
}

void sl_line_exchange(sl_cache *cache, uint32_t line, sl_payload *atomic) {
  sl_line_data before;
  bool has_data = cache->tags.data;
  if (has_data)
    memcpy(before.bytes, cache->tags.data[line], SL_MAX_LINE_BYTES);
  bool keeps = sl_cache_write_policy(cache, atomic) == SL_WRITE_BACK;
  sl_line_write(cache, line, atomic, atomic->sectors, keeps);
  if (!keeps)
    sl_cache_write_through(cache, atomic, atomic->sectors);
  if (has_data)
    memcpy(atomic->data->bytes, before.bytes, SL_MAX_LINE_BYTES);
  sl_list_append(&cache->answers, atomic);
}

void sl_cache_synchronise(sl_cache *cache, const sl_payload *fence) {
  sl_tags *tags = &cache->tags;
  if (!tags->lines_dirty && cache->free_mshrs == cache->config->mshrs) {
    sl_tags_clear(tags);
    return;
  }
  for (uint32_t line = SL_NO_LINE; (line = sl_tags_next(tags, line)) != SL_NO_LINE;) {
    sl_line_clean(cache, line, fence);
    if (tags->lines[line].pending)
      tags->lines[line].flags |= SL_LINE_STALE;
    else
      sl_tags_remove(tags, line);
  }
}

// Answers the loads that have all their sectors now. Atomics keep their order by waiting until
// the whole line has settled.
static void serve_waiting(sl_cache *cache, uint32_t line, const sl_payload *fill) {
  sl_line *state = &cache->tags.lines[line];
  sl_payload *waiting = last_waiter(cache, line);
  state->last_waiter = 0;
  while (waiting) {
    sl_payload *request = sl_circle_take(&waiting);
    if (request->op != SL_OP_LOAD) {
      if (state->pending)
        sl_line_wait(cache, line, request);
      else
        sl_line_exchange(cache, line, request);
      continue;
    }
    if (cache->tags.data)
      sl_copy_masked(request->data->bytes, fill->data->bytes,
                     sl_bytes_without(fill->bytes, request->data->known));
    request->missed &= (uint8_t)~fill->sectors;
    if (request->missed)
      sl_line_wait(cache, line, request);
    else
      sl_list_append(&cache->answers, request);
  }
}

static void take_fill(sl_cache *cache, uint32_t line, const sl_payload *fill) {
  sl_line *state = &cache->tags.lines[line];
  if (cache->tags.data)
    sl_copy_masked(cache->tags.data[line], fill->data->bytes,
                   sl_bytes_without(fill->bytes, state->written));
  state->valid |= fill->sectors;
  state->pending &= (uint8_t)~fill->sectors;
  if (state->last_waiter)
    serve_waiting(cache, line, fill);
  if (state->pending)
    return;
  cache->free_mshrs++;
  state->flags &= SL_LINE_FLAGS & ~SL_LINE_LOCKED;
  if (state->flags & SL_LINE_STALE)
    sl_tags_remove(&cache->tags, line);
}

void sl_cache_respond(sl_cache *cache, sl_payload *response) {
  uint32_t fills = response->fills[cache->is_l2];
  bool is_own = response->owner == sl_cache_owner(cache);
  if (!is_own) {
    sl_list_append(&cache->answers, response);
    if (!fills)
      return;
    cache->tags.lines[fills - 1].flags &= SL_LINE_FLAGS & ~SL_LINE_FETCHED_BY_WAITER;
  }
  if (fills)
    take_fill(cache, fills - 1, response);
  if (is_own)
    sl_pool_give(cache->pool, response);
}
