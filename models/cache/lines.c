#include "models/cache/lines.h"

void sl_line_clean(sl_cache *cache, uint32_t line, const sl_payload *cause) {
  sl_line *state = &cache->tags.lines[line];
  if (!state->dirty)
    return;
  sl_payload *write = sl_cache_send(cache, cause, SL_OP_WRITE_BACK);
  write->address = write->virtual_address = state->address;
  write->space = state->flags & SL_LINE_LOCAL ? SL_SPACE_LOCAL : SL_SPACE_GLOBAL;
  write->flags = write->missed = 0;
  write->sectors = cache->write_back_units[state->dirty];
  write->bytes = sl_bytes_and(state->written, sl_bytes_of_sectors(state->dirty));
  // An L1's other bytes may be out of date, and would undo another SM's stores.
  if (cache->is_l2)
    write->bytes = sl_bytes_or(write->bytes, sl_bytes_of_sectors(state->valid & write->sectors));
  if (write->data)
    memcpy(write->data->bytes, cache->tags.data[line], SL_MAX_LINE_BYTES);
  cache->counters->written_back += sl_sector_count(write->sectors);
  state->written = (sl_byte_mask){0};
  state->flags &= (uint8_t)~SL_LINE_QUEUED;
  sl_tags_set_dirty(&cache->tags, line / cache->tags.stride, state, 0);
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
    sl_cache_evict(cache, line, request);
    cache->counters->evictions++;
  }
  sl_tags_insert(tags, set, line, request->address);
  tags->lines[line].flags = request->space == SL_SPACE_LOCAL ? SL_LINE_LOCAL : 0;
  cache->counters->allocations++;
  uint32_t released = sl_replacer_inserted(&cache->replacer, tags, set, line);
  if (released != SL_NO_LINE) {
    sl_line_clean(cache, released, request);
    cache->counters->cleanings++;
  }
  return line;
}

static uint16_t take_mshr(sl_cache *cache) {
  uint16_t number = cache->free_mshr ? cache->free_mshr : ++cache->mshrs_ever_used;
  cache->free_mshr = cache->mshrs[number].next_free;
  cache->mshrs_in_use++;
  return number;
}

static void give_mshr(sl_cache *cache, uint16_t number) {
  cache->mshrs[number] = (sl_mshr){.next_free = cache->free_mshr};
  cache->free_mshr = number;
  cache->mshrs_in_use--;
}

void sl_line_fetch(sl_cache *cache, uint32_t line, unsigned sectors, const sl_payload *cause) {
  sl_line *state = &cache->tags.lines[line];
  sectors = cache->fill_units[sectors] & ~(unsigned)(state->valid | state->pending);
  if (!sectors)
    return;
  if (!state->pending)
    state->mshr = take_mshr(cache);
  state->pending |= (uint8_t)sectors;
  sl_payload *fetch = sl_cache_send(cache, cause, SL_OP_LOAD);
  fetch->flags = cause->op == SL_OP_STORE || cause->op == SL_OP_WRITE_BACK ? SL_FLAG_FOR_WRITE : 0;
  fetch->sectors = (uint8_t)sectors;
  fetch->bytes = sl_bytes_of_sectors(sectors);
  fetch->tag = line;
  cache->counters->fetched += sl_sector_count(sectors);
}

void sl_line_wait(sl_cache *cache, uint32_t line, sl_payload *request) {
  sl_mshr *mshr = &cache->mshrs[cache->tags.lines[line].mshr];
  sl_list_append(&mshr->waiting, request);
  mshr->count++;
}

// Reading at once keeps a waiting load from seeing stores that come after it.
void sl_line_read(const sl_cache *cache, uint32_t line, sl_payload *load) {
  if (!load->data)
    return;
  const sl_line *state = &cache->tags.lines[line];
  load->data->known = sl_bytes_or(state->written, sl_bytes_of_sectors(state->valid));
  memcpy(load->data->bytes, cache->tags.data[line], SL_MAX_LINE_BYTES);
}

static void clean_early(sl_cache *cache, uint32_t set, const sl_payload *store) {
  uint32_t stalest = sl_stalest_dirty_line(&cache->tags, set);
  if (stalest == SL_NO_LINE)
    return;
  sl_line_clean(cache, stalest, store);
  cache->counters->cleanings++;
}

void sl_line_write(sl_cache *cache, uint32_t set, uint32_t line, const sl_payload *store,
                   unsigned sectors, bool dirty) {
  sl_tags *tags = &cache->tags;
  sl_line *state = &tags->lines[line];
  if (dirty) {
    uint32_t limit = cache->config->clean_at_lines;
    if (limit && tags->sets[set].dirty_lines >= limit)
      clean_early(cache, set, store);
    sl_tags_set_dirty(tags, set, state, state->dirty | sectors);
    tags->stored_at[line] = ++tags->clock;
  }
  sl_byte_mask bytes = sl_bytes_and(store->bytes, sl_bytes_of_sectors(sectors));
  state->written = sl_bytes_or(state->written, bytes);
  state->valid |= sl_sectors_covered(state->written);
  if (store->data)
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
  if (atomic->data)
    memcpy(before.bytes, cache->tags.data[line], SL_MAX_LINE_BYTES);
  bool keeps = sl_cache_write_policy(cache, atomic) == SL_WRITE_BACK;
  sl_line_write(cache, line / cache->tags.stride, line, atomic, atomic->sectors, keeps);
  if (!keeps)
    sl_cache_write_through(cache, atomic, atomic->sectors);
  if (atomic->data)
    memcpy(atomic->data->bytes, before.bytes, SL_MAX_LINE_BYTES);
  sl_list_append(&cache->answers, atomic);
}

void sl_cache_synchronise(sl_cache *cache, const sl_payload *fence) {
  sl_tags *tags = &cache->tags;
  if (!tags->lines_dirty && !cache->mshrs_in_use) {
    sl_tags_clear(tags);
    return;
  }
  for (uint32_t line = 0; line < sl_tags_line_count(tags); line++) {
    if (!tags->prints[line])
      continue;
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
  sl_mshr *mshr = &cache->mshrs[state->mshr];
  sl_payload_list waiting = mshr->waiting;
  *mshr = (sl_mshr){0};
  for (sl_payload *request; (request = sl_list_take(&waiting));) {
    if (request->op != SL_OP_LOAD) {
      if (state->pending)
        sl_line_wait(cache, line, request);
      else
        sl_line_exchange(cache, line, request);
      continue;
    }
    if (request->data && fill->data)
      sl_copy_masked(request->data->bytes, fill->data->bytes,
                     sl_bytes_without(fill->bytes, request->data->known));
    request->missed &= (uint8_t)~fill->sectors;
    if (request->missed)
      sl_line_wait(cache, line, request);
    else
      sl_list_append(&cache->answers, request);
  }
}

static void take_fill(sl_cache *cache, const sl_payload *fill) {
  uint32_t line = fill->tag;
  sl_line *state = &cache->tags.lines[line];
  if (fill->data)
    sl_copy_masked(cache->tags.data[line], fill->data->bytes,
                   sl_bytes_without(fill->bytes, state->written));
  state->valid |= fill->sectors;
  state->pending &= (uint8_t)~fill->sectors;
  serve_waiting(cache, line, fill);
  if (state->pending)
    return;
  give_mshr(cache, state->mshr);
  state->flags &= (uint8_t)~SL_LINE_LOCKED;
  if (state->flags & SL_LINE_STALE)
    sl_tags_remove(&cache->tags, line);
}

void sl_cache_respond(sl_cache *cache, sl_payload *response) {
  if (response->owner != sl_cache_owner(cache)) {
    sl_list_append(&cache->answers, response);
    return;
  }
  if (!(response->flags & SL_FLAG_PREFETCH))
    take_fill(cache, response);
  sl_pool_give(cache->pool, response);
}
