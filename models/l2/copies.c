#include "models/l2/copies.h"

#include "models/cache/lines.h"

void sl_copies_init(sl_copies *copies, sl_chip *chip, sl_cache *cache) {
  uint32_t count = chip->config.fabric.entries;
  *copies = (sl_copies){.cache = cache,
                        .keeps = cache->config->kind != SL_CACHE_NONE,
                        .notifies_evictions = chip->config.fabric.eviction_notices,
                        .entries = sl_chip_alloc(chip, count, sizeof *copies->entries)};
  for (uint32_t i = 1; copies->entries && i < count; i++)
    copies->entries[i - 1].next = &copies->entries[i];
  copies->free = copies->entries;
}

static uint32_t find_copy(const sl_copies *copies, uint64_t address) {
  return copies->keeps ? sl_cache_find(copies->cache, address) : SL_NO_LINE;
}

static sl_crossing **bucket_of(sl_copies *copies, uint64_t address) {
  return &copies->buckets[sl_mix(address) % SL_CROSSING_BUCKETS];
}

static sl_crossing *begin_crossing(sl_copies *copies, sl_payload *request) {
  sl_crossing *entry = copies->free, **bucket = bucket_of(copies, request->address);
  copies->free = entry->next;
  *entry = (sl_crossing){.address = request->address, .next = *bucket};
  *bucket = entry;
  request->flags |= SL_FLAG_FAR;
  sl_route_push(request, (unsigned)(entry - copies->entries));
  return entry;
}

static void end_crossing(sl_copies *copies, sl_crossing *entry) {
  sl_crossing **link = bucket_of(copies, entry->address);
  while (*link != entry)
    link = &(*link)->next;
  *link = entry->next;
  entry->next = copies->free;
  copies->free = entry;
}

static void count(sl_cache *cache, const sl_payload *request, uint32_t line, unsigned missing,
                  bool is_pending) {
  uint64_t *outcomes = cache->counters.sectors[sl_access_type_of(request)];
  cache->counters.requests[sl_access_type_of(request)]++;
  unsigned sectors = sl_sector_count(missing), line_misses = line == SL_NO_LINE && !is_pending;
  outcomes[SL_HIT] += sl_sector_count(request->sectors) - sectors;
  outcomes[is_pending ? SL_PENDING_HIT : SL_SECTOR_MISS] += sectors - line_misses;
  outcomes[SL_LINE_MISS] += line_misses;
}

// A fetch under way that has all of `missing`, and room for another load; or NULL.
static sl_crossing *fetch_to_join(sl_copies *copies, uint64_t address, unsigned missing) {
  sl_crossing *entry = *bucket_of(copies, address);
  while (entry && (entry->address != address || missing & ~(unsigned)entry->fetched ||
                   entry->waiters == copies->cache->config->mshr_requests))
    entry = entry->next;
  return entry;
}

static sl_payload *load(sl_copies *copies, sl_payload *request, uint32_t line) {
  sl_cache *cache = copies->cache;
  unsigned unordered = 0; // a load has to follow these sectors' writes to their home
  for (sl_crossing *entry = *bucket_of(copies, request->address); entry; entry = entry->next)
    unordered |= entry->address == request->address ? entry->unordered : 0;
  unsigned usable = line == SL_NO_LINE ? 0 : cache->tags.lines[line].valid & ~unordered;
  unsigned missing = request->missed = (uint8_t)(request->sectors & ~usable);
  sl_crossing *entry =
      !missing || missing & unordered ? NULL : fetch_to_join(copies, request->address, missing);
  count(cache, request, line, missing, entry);
  if (line != SL_NO_LINE) {
    sl_line_update_policy(cache, line, request->sectors & usable ? SL_WAY_READ_HIT : SL_WAY_USED);
    sl_line_read(cache, line, request);
  }
  if (!missing) {
    sl_list_append(&copies->answers, request);
    return NULL;
  }
  sl_payload *fetch = entry ? NULL : sl_pool_alloc(cache->pool, request);
  if (fetch) {
    fetch->sectors =
        (uint8_t)(cache->fill_units[sl_hinted_sectors(cache, request->hints, missing)] & ~usable);
    fetch->hints = 0; // its sectors follow them already
    fetch->flags &= (uint8_t)~SL_FLAG_HINTED;
    fetch->bytes = sl_bytes_of_sectors(fetch->sectors);
    entry = begin_crossing(copies, fetch);
    entry->fetched = fetch->sectors;
  }
  sl_list_append(&entry->waiting, request);
  entry->waiters++;
  return fetch;
}

sl_payload *sl_copies_access(sl_copies *copies, sl_payload *request) {
  sl_cache *cache = copies->cache;
  request->flags &= (uint8_t)~SL_FLAG_FAR; // it counts as the SM's own here
  sl_access_type type = sl_access_type_of(request);
  uint32_t line = find_copy(copies, request->address);
  if (copies->keeps && request->op == SL_OP_LOAD && !sl_changes_line(request))
    return load(copies, request, line);
  if (copies->keeps && sl_op_is_store(request->op)) {
    unsigned missing = request->sectors;
    if (line != SL_NO_LINE)
      missing &=
          ~(cache->tags.lines[line].valid | sl_sectors_touched(cache->tags.lines[line].written));
    count(cache, request, line, missing, false);
    if (cache->config->write_miss != SL_MISS_NO_ALLOCATE)
      cache->counters.write_allocated[type] += sl_sector_count(missing);
  } else {
    cache->counters.requests[type]++;
    cache->counters.passed[type] += sl_sector_count(request->sectors);
  }
  begin_crossing(copies, request)->unordered = sl_op_writes(request->op) ? request->sectors : 0;
  return request;
}

// The copy's line, which is allocated if need be; SL_NO_LINE if every way waits for DRAM.
static uint32_t line_for(sl_copies *copies, const sl_payload *payload) {
  sl_cache *cache = copies->cache;
  uint32_t set = sl_mapper_index(&cache->set_map, payload->address);
  uint32_t line = sl_tags_find(&cache->tags, set, payload->address);
  if (line != SL_NO_LINE)
    sl_line_update_policy(cache, line, SL_WAY_USED);
  else if ((line = sl_line_allocate(cache, set, payload)) != SL_NO_LINE)
    cache->tags.lines[line].notifies_home = copies->notifies_evictions;
  return line;
}

void sl_copies_respond(sl_copies *copies, sl_payload *response) {
  sl_cache *cache = copies->cache;
  sl_crossing *entry = &copies->entries[sl_route_pop(response)];
  end_crossing(copies, entry);
  if (!entry->waiting.first) {
    response->flags &= (uint8_t)~SL_FLAG_FAR;
    sl_list_append(&copies->answers, response);
    return;
  }
  uint32_t line = entry->fetched ? line_for(copies, response) : SL_NO_LINE;
  if (line != SL_NO_LINE)
    cache->tags.lines[line].valid |= entry->fetched;
  if (line != SL_NO_LINE && cache->tags.data)
    sl_copy_masked(cache->tags.data[line], response->data->bytes, response->bytes);
  for (sl_payload *waiter; (waiter = sl_list_take(&entry->waiting));) {
    if (cache->tags.data)
      sl_copy_masked(waiter->data->bytes, response->data->bytes,
                     sl_bytes_of_sectors(waiter->missed));
    waiter->missed = 0;
    sl_list_append(&copies->answers, waiter);
  }
  sl_pool_free(cache->pool, response);
}

void sl_copies_note_write(sl_copies *copies, const sl_payload *write) {
  sl_cache *cache = copies->cache;
  for (sl_crossing *entry = *bucket_of(copies, write->address); entry; entry = entry->next)
    if (entry->address == write->address && entry->fetched & write->sectors)
      entry->fetched = 0;
  bool is_own = write->flags & SL_FLAG_FAR;
  if (is_own)
    copies->entries[write->route[write->route_length - 1]].unordered = 0;
  bool updates = copies->keeps && is_own && sl_op_is_store(write->op) &&
                 sl_cache_write_policy(cache, write) != SL_WRITE_EVICT;
  uint32_t line = updates && cache->config->write_miss != SL_MISS_NO_ALLOCATE
                      ? line_for(copies, write)
                      : find_copy(copies, write->address);
  if (line != SL_NO_LINE && updates)
    sl_line_write(cache, line, write, write->sectors, false);
  else if (line != SL_NO_LINE)
    sl_line_remove(cache, line);
}

void sl_copies_note_debug(sl_copies *copies, const sl_payload *payload) {
  uint32_t line = find_copy(copies, payload->address);
  if (line != SL_NO_LINE && payload->flags & SL_FLAG_FROM_HOST)
    sl_line_remove(copies->cache, line);
  else if (line != SL_NO_LINE && sl_op_writes(payload->op))
    sl_copy_masked(copies->cache->tags.data[line], payload->data->bytes, payload->bytes);
}
