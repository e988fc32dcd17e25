#include "models/cache/lines.h"

SL_NOINLINE SL_FLATTEN static void write_back(sl_cache *cache, uint32_t line,
                                              const sl_payload *cause) {
  sl_line *state = &cache->tags.lines[line];
  sl_payload *write = sl_cache_send(cache, cause, SL_OP_WRITE_BACK);
  write->address = write->virtual_address = state->address;
  write->space = state->space;
  write->flags = write->missed = 0;
  write->sectors = cache->write_back_units[state->dirty];
  write->bytes = sl_bytes_and(state->written, sl_bytes_of_sectors(state->dirty));
  // Elsewhere the other bytes may be out of date, and would undo another SM's stores.
  if (cache->role->is_coherence_point)
    write->bytes = sl_bytes_or(write->bytes, sl_bytes_of_sectors(state->valid & write->sectors));
  if (cache->tags.data)
    memcpy(write->data->bytes, cache->tags.data[line], SL_MAX_LINE_BYTES);
  cache->counters.written_back += sl_sector_count(write->sectors);
  state->written = (sl_byte_mask){0};
  sl_line_update_policy(cache, line, SL_WAY_CLEANED);
  sl_tags_make_clean(&cache->tags, line);
}

// The set is asked first, since it is in the host's cache and a victim's line is not.
void sl_line_clean(sl_cache *cache, uint32_t line, const sl_payload *cause) {
  if (sl_tags_set(&cache->tags, sl_tags_set_of(&cache->tags, line))->dirty_lines &&
      cache->tags.lines[line].dirty)
    write_back(cache, line, cause);
}

void sl_line_remove(sl_cache *cache, uint32_t line) {
  sl_tags_remove(&cache->tags, line);
  sl_line_update_policy(cache, line, SL_WAY_REMOVED);
}

void sl_cache_evict(sl_cache *cache, uint32_t line, const sl_payload *cause) {
  sl_line_clean(cache, line, cause);
  sl_line_remove(cache, line);
}

// Writes a way back and keeps it, unless it is SL_NO_WAY.
static void clean_early(sl_cache *cache, uint32_t set, uint32_t way, const sl_payload *cause) {
  if (way == SL_NO_WAY)
    return;
  sl_line_clean(cache, sl_tags_line(&cache->tags, set, way), cause);
  cache->counters.cleanings++;
}

// A line that was marked to be evicted first goes before the policy's victim. One that was marked
// to be evicted last counts as read again when the policy chooses it.
SL_COLD static uint32_t victim_by_priority(sl_cache *cache, uint32_t set) {
  sl_tags *tags = &cache->tags;
  for (uint32_t way = 0; way < sl_tags_ways_in(tags, set); way++)
    if (cache->priorities[sl_tags_line(tags, set, way)] == SL_HINT_EVICT_FIRST &&
        !sl_tags_way(tags, set, way)->pending)
      return way;
  for (uint32_t spared = 0;; spared++) {
    uint32_t way = cache->policy->victim(tags, set);
    if (way == SL_NO_WAY || spared == tags->ways ||
        !cache->priorities[sl_tags_line(tags, set, way)])
      return way;
    cache->policy->update(tags, set, way, SL_WAY_READ_HIT);
  }
}

// Frees a line of the data pool. False, with nothing changed, if all wait for fills.
static bool reclaim_data(sl_cache *cache, const sl_payload *cause) {
  if (cache->config->mshrs - cache->free_mshrs == cache->tags.lines_held)
    return false;
  uint32_t line = sl_data_pool_victim(&cache->data_pool, &cache->tags,
                                      cache->has_priorities ? cache->priorities : NULL);
  sl_cache_evict(cache, line, cause);
  cache->counters.evictions++;
  return true;
}

uint32_t sl_line_allocate(sl_cache *cache, uint32_t set, const sl_payload *request) {
  sl_tags *tags = &cache->tags;
  uint32_t way = sl_tags_empty_way(tags, set);
  bool evicts = way == SL_NO_WAY;
  if (evicts)
    way = cache->has_priorities ? victim_by_priority(cache, set) : cache->policy->victim(tags, set);
  else if (tags->lines_held == cache->data_pool.lines && !reclaim_data(cache, request))
    return SL_NO_LINE;
  if (way == SL_NO_WAY)
    return SL_NO_LINE;
  uint32_t line = sl_tags_line(tags, set, way);
  if (SL_UNLIKELY(cache->has_priorities))
    cache->priorities[line] = 0;
  if (evicts)
    sl_line_clean(cache, line, request);
  if (evicts && cache->has_copies && tags->lines[line].notifies_home)
    cache->counters.eviction_notices += sl_sector_count(tags->lines[line].valid);
  cache->counters.evictions += evicts;
  cache->counters.allocations++;
  sl_tags_insert(tags, line, request->address, request->space);
  clean_early(cache, set, sl_line_update_policy(cache, line, SL_WAY_INSERTED), request);
  return line;
}

// Notes that `fetch` brings its sectors to the line, which gets an MSHR if it has none.
static void expect_fill(sl_cache *cache, uint32_t line, sl_payload *fetch) {
  sl_line *state = &cache->tags.lines[line];
  if (!state->pending)
    cache->free_mshrs--;
  sl_tags_set_pending(&cache->tags, line, state->pending | fetch->sectors);
  sl_route_push(fetch, line & UINT16_MAX);
  if (cache->has_wide_lines)
    sl_route_push(fetch, line >> 16);
  cache->counters.fetched += sl_sector_count(fetch->sectors);
}

void sl_line_fetch(sl_cache *cache, uint32_t line, unsigned sectors, const sl_payload *cause) {
  const sl_line *state = &cache->tags.lines[line];
  sectors = cache->fill_units[sectors] & ~(unsigned)(state->valid | state->pending);
  if (!sectors)
    return;
  sl_payload *fetch = sl_cache_send(cache, cause, SL_OP_LOAD);
  fetch->flags = sl_op_is_store(cause->op) ? SL_FLAG_FOR_WRITE
                                           : cause->flags & (SL_FLAG_PREFETCH | SL_FLAG_HINTED);
  fetch->sectors = (uint8_t)sectors;
  fetch->bytes = sl_bytes_of_sectors(sectors);
  expect_fill(cache, line, fetch);
}

bool sl_line_fetch_with(sl_cache *cache, uint32_t line, sl_payload *load) {
  sl_line *state = &cache->tags.lines[line];
  if (cache->tags.data || state->pending || state->valid & load->sectors ||
      cache->fill_units[load->sectors] != load->sectors)
    return false;
  expect_fill(cache, line, load);
  state->is_fetched_by_waiter = true;
  sl_list_append(&cache->outbox, load);
  return true;
}

void sl_line_wait(sl_cache *cache, uint32_t line, sl_payload *request) {
  sl_line *state = &cache->tags.lines[line];
  if (!state->waiters) {
    state->waiters = cache->first_free_waiters;
    cache->first_free_waiters = cache->waiters[state->waiters].next_free;
  }
  sl_list_append(&cache->waiters[state->waiters].requests, request);
  cache->waiters[state->waiters].count++;
}

// Reading at once keeps a waiting load from seeing stores that come after it.
void sl_line_read(const sl_cache *cache, uint32_t line, sl_payload *load) {
  if (!cache->tags.data)
    return;
  const sl_line *state = &cache->tags.lines[line];
  load->data->known = sl_bytes_or(state->written, sl_bytes_of_sectors(state->valid));
  memcpy(load->data->bytes, cache->tags.data[line], SL_MAX_LINE_BYTES);
}

static bool is_partly_written(const sl_line *line) {
  return line->dirty & ~sl_sectors_covered(line->written);
}

// Of the set's dirty lines that may be cleaned, the one least recently stored to; or SL_NO_WAY.
static uint32_t way_to_clean(const sl_cache *cache, uint32_t set) {
  const sl_tags *tags = &cache->tags;
  const sl_stamps *stamps = sl_tags_store_stamps(tags, set);
  uint32_t oldest = sl_tags_oldest_settled(tags, set, stamps);
  if (!cache->config->spares_partial_lines || oldest == SL_NO_WAY ||
      !is_partly_written(sl_tags_way(tags, set, oldest)))
    return oldest;
  uint64_t best = UINT64_MAX; // the stamp, above the way
  for (uint32_t way = 0; way < tags->ways; way++) {
    const sl_line *line = sl_tags_way(tags, set, way);
    if (stamps->by_way[way] && !line->pending && !is_partly_written(line))
      best = sl_min(best, (uint64_t)stamps->by_way[way] << 32 | way);
  }
  return (uint32_t)best;
}

void sl_line_write(sl_cache *cache, uint32_t line, const sl_payload *store, unsigned sectors,
                   bool dirty) {
  sl_tags *tags = &cache->tags;
  sl_line *state = &tags->lines[line];
  if (dirty) {
    uint32_t limit = cache->config->clean_at_lines, set = sl_tags_set_of(tags, line);
    if (limit && sl_tags_set(tags, set)->dirty_lines >= limit)
      clean_early(cache, set, way_to_clean(cache, set), store);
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
  cache->counters.written_through += sl_sector_count(sectors);
}

void sl_line_exchange(sl_cache *cache, uint32_t line, sl_payload *atomic) {
  sl_line_data before;
  bool has_data = cache->tags.data && atomic->data;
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
  bool keeps = fence->hints & SL_HINT_KEEP_L1;
  if (!keeps && !tags->lines_dirty && cache->free_mshrs == cache->config->mshrs) {
    sl_tags_clear(tags);
    return;
  }
  for (uint32_t line = SL_NO_LINE; (line = sl_tags_next(tags, line, keeps)) != SL_NO_LINE;) {
    // A line that is cleaned during a fill cannot stay, since the fill would undo its stores.
    bool stays = keeps && !(tags->lines[line].dirty && tags->lines[line].pending);
    sl_line_clean(cache, line, fence);
    if (stays)
      continue;
    if (tags->lines[line].pending)
      tags->lines[line].is_stale = true;
    else
      sl_line_remove(cache, line);
  }
}

// Answers the loads that have all their sectors now. Atomics keep their order by waiting until
// the whole line has settled.
static void serve_waiting(sl_cache *cache, uint32_t line, const sl_payload *fill) {
  sl_line *state = &cache->tags.lines[line];
  sl_payload_list waiting = cache->waiters[state->waiters].requests;
  sl_prefetch(waiting.last);
  cache->waiters[state->waiters] = (sl_waiters){.next_free = cache->first_free_waiters};
  cache->first_free_waiters = state->waiters;
  state->waiters = 0;
  for (sl_payload *request; (request = sl_list_take(&waiting));) {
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
  sl_tags_set_pending(&cache->tags, line, state->pending & ~(unsigned)fill->sectors);
  if (state->waiters)
    serve_waiting(cache, line, fill);
  if (state->pending)
    return;
  cache->free_mshrs++;
  state->is_locked = false;
  if (state->is_stale)
    sl_line_remove(cache, line);
}

uint32_t sl_cache_line_to_fill(const sl_cache *cache, const sl_payload *response) {
  const uint16_t *top = &response->route[response->route_length - 1];
  return *top == SL_NO_FILL      ? SL_NO_LINE
         : cache->has_wide_lines ? (uint32_t)*top << 16 | top[-1]
                                 : *top;
}

void sl_cache_respond(sl_cache *cache, sl_payload *response) {
  uint32_t line = sl_cache_line_to_fill(cache, response);
  response->route_length -= (uint8_t)(1 + (line != SL_NO_LINE && cache->has_wide_lines));
  bool is_own = !response->route_length;
  if (!is_own)
    sl_list_append(&cache->answers, response);
  if (line != SL_NO_LINE) {
    if (!is_own)
      cache->tags.lines[line].is_fetched_by_waiter = false;
    take_fill(cache, line, response);
  }
  if (is_own)
    sl_pool_free(cache->pool, response);
}
