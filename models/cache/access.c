// What each kind of request does in a cache, under each policy. The write policies follow
// GPGPU-Sim's definitions, but a write-through cache passes on every store, whatever else it does.
#include "models/cache/lines.h"

// A request and what the tags say about it.
typedef struct lookup {
  sl_payload *request;
  uint32_t set, line;
  bool found;
  unsigned hit, pending, missing; // the request's sectors, split three ways
} lookup;

static inline lookup look_up(sl_cache *cache, sl_payload *request, bool is_store) {
  lookup at = {.request = request,
               .set = cache->gets_sets ? request->set
                                       : sl_mapper_index(&cache->set_map, request->address)};
  at.line = sl_tags_find(&cache->tags, at.set, request->address);
  at.found = at.line != SL_NO_LINE;
  if (at.found) {
    const sl_line *line = &cache->tags.lines[at.line];
    at.hit = line->valid;
    if (is_store) // needs only a place, not the rest of the sector
      at.hit |= sl_sectors_touched(line->written) & ~(unsigned)line->pending;
    at.hit &= request->sectors;
    at.pending = request->sectors & line->pending & ~at.hit;
  }
  at.missing = request->sectors & ~(at.hit | at.pending);
  return at;
}

static inline void count(sl_cache *cache, const lookup *at) {
  sl_access_type type = sl_access_type_of(at->request);
  uint64_t *outcomes = cache->counters.sectors[type];
  cache->counters.requests[type]++;
  unsigned missing = sl_sector_count(at->missing), line_misses = !at->found;
  if (at->line == SL_NO_LINE || cache->config->kind == SL_CACHE_LINES)
    line_misses = missing;
  outcomes[SL_SECTOR_MISS] += missing - line_misses;
  outcomes[SL_LINE_MISS] += line_misses;
  if (!at->found)
    return;
  outcomes[SL_HIT] += sl_sector_count(at->hit);
  outcomes[SL_PENDING_HIT] += sl_sector_count(at->pending);
}

// Gets the request a line, and an MSHR if it `fetches`, with a place in it if it `waits`.
static inline sl_stall admit(sl_cache *cache, lookup *at, bool fetches, bool waits) {
  const sl_line *line = at->found ? &cache->tags.lines[at->line] : NULL;
  if (line && line->pending) {
    if (waits && cache->waiters[line->waiters].count + (uint32_t)line->is_fetched_by_waiter ==
                     cache->config->mshr_requests)
      return SL_MSHR_FULL;
  } else if (fetches && !cache->free_mshrs) {
    return SL_NO_MSHR;
  }
  if (line)
    sl_line_update_policy(cache, at->line,
                          at->request->op == SL_OP_LOAD && at->hit ? SL_WAY_READ_HIT : SL_WAY_USED);
  else
    at->line = sl_line_allocate(cache, at->set, at->request);
  return at->line == SL_NO_LINE ? SL_NO_VICTIM : SL_ACCEPTED;
}

// Whether a request would overtake an atomic that waits for its line, or see an invalidated one.
static bool is_busy(const sl_cache *cache, const lookup *at) {
  return at->found &&
         (cache->tags.lines[at->line].is_stale || cache->tags.lines[at->line].is_locked);
}

// Has the level below fetch the line of `address`, which this cache does not keep.
static void prefetch_below(sl_cache *cache, const sl_payload *cause, uint64_t address) {
  sl_payload *ahead = sl_cache_send(cache, cause, SL_OP_LOAD);
  ahead->address = ahead->virtual_address = address & -(uint64_t)cache->line_bytes;
  ahead->flags = SL_FLAG_PREFETCH;
  ahead->sectors = (uint8_t)sl_low_bits(cache->line_bytes / SL_SECTOR_BYTES);
  ahead->bytes = sl_bytes_of_sectors(ahead->sectors);
  sl_route_push(ahead, SL_NO_FILL);
}

// Asks for a line ahead, once, when a miss first follows on from the last.
SL_NOINLINE static void prefetch(sl_cache *cache, const sl_payload *load) {
  bool follows = load->address == cache->prefetcher.last_miss + cache->line_bytes;
  if (follows && !cache->prefetcher.in_run)
    prefetch_below(cache, load, load->address + cache->config->prefetch_bytes);
  cache->prefetcher.in_run = follows;
  cache->prefetcher.last_miss = load->address;
}

static inline sl_stall load_at(sl_cache *cache, sl_payload *request, lookup at) {
  if (is_busy(cache, &at))
    return SL_LINE_BUSY;
  sl_stall stall = admit(cache, &at, at.missing, at.missing | at.pending);
  if (stall != SL_ACCEPTED)
    return stall;
  count(cache, &at);
  sl_line_read(cache, at.line, request);
  request->missed = (uint8_t)(at.missing | at.pending);
  if (!request->missed) {
    sl_list_append(&cache->answers, request);
  } else if (!sl_line_fetch_with(cache, at.line, request)) {
    sl_line_fetch(cache, at.line, at.missing, request);
    sl_line_wait(cache, at.line, request);
  }
  if (cache->config->prefetch_bytes && !at.found)
    prefetch(cache, request);
  return SL_ACCEPTED;
}

static void finish_store(sl_cache *cache, sl_payload *store) {
  if (cache->role->acknowledges_stores)
    sl_list_append(&cache->answers, store);
  else
    sl_pool_free(cache->pool, store);
}

static uint32_t miss_policy(const sl_cache *cache, const lookup *at) {
  bool skips = cache->config->skips_small_stores && cache->config->write_miss == SL_MISS_LAZY &&
               !at->found && sl_sector_count(at->missing) == 1 &&
               !sl_sectors_covered(at->request->bytes);
  return skips ? SL_MISS_NO_ALLOCATE : cache->config->write_miss;
}

// The missing sectors of a store that its write-miss policy reads from below.
static unsigned fetched_for(const sl_cache *cache, const lookup *at) {
  if (cache->config->write_miss == SL_MISS_ALLOCATE)
    return at->missing;
  if (cache->config->write_miss != SL_MISS_FETCH)
    return 0;
  unsigned had = at->found ? cache->tags.lines[at->line].valid : 0;
  return cache->fill_units[at->missing] & ~(sl_sectors_covered(at->request->bytes) | had);
}

// Check bits are made from a whole sector, so these missing ones have to be read first.
static unsigned filled_for_ecc(const sl_cache *cache, const lookup *at) {
  return cache->fills_for_ecc ? at->missing & ~sl_sectors_covered(at->request->bytes) : 0;
}

SL_NOINLINE static void drop_sectors(sl_cache *cache, uint32_t line, unsigned sectors) {
  sl_line *state = &cache->tags.lines[line];
  sectors = cache->config->kind == SL_CACHE_LINES ? cache->fill_units[sectors] : sectors;
  state->valid &= (uint8_t)~sectors;
  state->written = sl_bytes_without(state->written, sl_bytes_of_sectors(sectors));
  if (!state->valid && !state->pending && !sl_sectors_touched(state->written))
    sl_line_remove(cache, line);
}

static inline sl_stall store_at(sl_cache *cache, sl_payload *request, lookup at) {
  uint32_t policy = sl_cache_write_policy(cache, request), on_miss = miss_policy(cache, &at);
  bool evicts = policy == SL_WRITE_EVICT && (at.hit | at.pending);
  // The fill that is under way would bring an evicted sector back without this store.
  if (is_busy(cache, &at) || (evicts && cache->tags.lines[at.line].pending))
    return SL_LINE_BUSY;
  unsigned for_ecc = filled_for_ecc(cache, &at), fetched = fetched_for(cache, &at) | for_ecc;
  if (at.found || on_miss != SL_MISS_NO_ALLOCATE) {
    sl_stall stall = admit(cache, &at, fetched, false);
    if (stall != SL_ACCEPTED)
      return stall;
  }
  count(cache, &at);
  if (on_miss != SL_MISS_NO_ALLOCATE)
    cache->counters.write_allocated[sl_access_type_of(request)] +=
        sl_sector_count((at.missing | at.pending) & ~for_ecc);
  request->missed = (uint8_t)at.missing;
  if (at.found && cache->config->store_hit == SL_STORE_HITS_LINE) {
    cache->counters.tag_hits[request->space] += sl_sector_count(at.missing);
    request->missed = 0;
  }

  unsigned kept = at.hit | at.pending | (on_miss >= SL_MISS_FETCH ? at.missing : 0);
  unsigned passed = policy == SL_WRITE_BACK ? request->sectors & ~kept : request->sectors;
  kept &= sl_sectors_touched(request->bytes); // a write-back's unit may have empty sectors
  if (kept)
    sl_line_write(cache, at.line, request, kept, policy == SL_WRITE_BACK);
  if (passed == request->sectors && !cache->role->acknowledges_stores && !fetched && !evicts) {
    cache->counters.written_through += sl_sector_count(passed);
    sl_list_append(&cache->outbox, request); // nobody above waits, so it needs no copy
    return SL_ACCEPTED;
  }
  if (passed)
    sl_cache_write_through(cache, request, passed);
  if (fetched)
    sl_line_fetch(cache, at.line, fetched, request);
  if (evicts)
    drop_sectors(cache, at.line, at.hit);
  finish_store(cache, request);
  return SL_ACCEPTED;
}

// These two spell out a miss, so that the compiler makes it a short path of its own.

static lookup absent(const lookup *at) {
  return (lookup){
      .request = at->request, .set = at->set, .line = SL_NO_LINE, .missing = at->request->sectors};
}

static sl_stall load(sl_cache *cache, sl_payload *request) {
  lookup at = look_up(cache, request, false);
  return at.found ? load_at(cache, request, at) : load_at(cache, request, absent(&at));
}

static sl_stall store(sl_cache *cache, sl_payload *request) {
  lookup at = look_up(cache, request, true);
  return at.found ? store_at(cache, request, at) : store_at(cache, request, absent(&at));
}

SL_NOINLINE static sl_stall atomic(sl_cache *cache, sl_payload *request) {
  lookup at = look_up(cache, request, false);
  bool waits = at.missing || at.pending || is_busy(cache, &at);
  sl_stall stall = admit(cache, &at, at.missing, waits);
  if (stall != SL_ACCEPTED)
    return stall;
  count(cache, &at);
  if (!waits) {
    sl_line_exchange(cache, at.line, request);
    return SL_ACCEPTED;
  }
  sl_line_fetch(cache, at.line, at.missing, request);
  cache->tags.lines[at.line].is_locked = true;
  sl_line_wait(cache, at.line, request);
  return SL_ACCEPTED;
}

// Sends the request itself below, and will hand its response on.
static void forward(sl_cache *cache, sl_payload *request) {
  if (sl_op_returns(request->op))
    sl_route_push(request, SL_NO_FILL);
  sl_list_append(&cache->outbox, request);
}

static void count_passed(sl_cache *cache, const sl_payload *request) {
  cache->counters.requests[sl_access_type_of(request)]++;
  cache->counters.passed[sl_access_type_of(request)] += sl_sector_count(request->sectors);
}

// A request that the point of coherence has to serve. This cache's copy must not hide it, nor hold
// back earlier stores.
SL_NOINLINE static sl_stall bypass(sl_cache *cache, sl_payload *request, bool counts) {
  bool writes = sl_op_writes(request->op);
  if ((writes && cache->tags.was_used) || cache->tags.lines_dirty) {
    lookup at = look_up(cache, request, false);
    if (at.found && cache->tags.lines[at.line].pending)
      return SL_LINE_BUSY;
    if (at.found && writes)
      sl_cache_evict(cache, at.line, request);
    else if (at.found)
      sl_line_clean(cache, at.line, request);
  }
  if (counts)
    count_passed(cache, request);
  forward(cache, request);
  return SL_ACCEPTED;
}

// The cache is absent. At the point of coherence that turns an atomic into a read and a write,
// which DRAM takes in that order.
SL_NOINLINE static sl_stall pass(sl_cache *cache, sl_payload *request) {
  count_passed(cache, request);
  request->missed = 0;
  bool needs_answer = cache->role->acknowledges_stores && !sl_op_reads(request->op);
  if (!needs_answer)
    forward(cache, request);
  if (cache->role->is_coherence_point && sl_op_writes(request->op))
    sl_cache_write_through(cache, request, request->sectors);
  if (needs_answer)
    finish_store(cache, request);
  return SL_ACCEPTED;
}

static inline sl_stall plain_access(sl_cache *cache, sl_payload *request) {
  if (cache->config->kind == SL_CACHE_NONE)
    return pass(cache, request);
  if (sl_op_is_store(request->op))
    return store(cache, request);
  if (!cache->role->is_coherence_point &&
      (request->op != SL_OP_LOAD || request->flags & SL_FLAG_BYPASS_L1))
    return bypass(cache, request, true);
  return request->op == SL_OP_LOAD ? load(cache, request) : atomic(cache, request);
}

// A line that waits for a fill stays: a discard is only a hint.
static void discard(sl_cache *cache, sl_payload *request, uint32_t line) {
  if (line != SL_NO_LINE && !cache->tags.lines[line].pending) {
    if (cache->tags.lines[line].dirty)
      sl_tags_make_clean(&cache->tags, line);
    sl_line_remove(cache, line);
  }
  count_passed(cache, request);
  request->missed = 0;
  sl_list_append(&cache->answers, request);
}

// L1 does not count a bulk copy, and the flag keeps the merge stage from correcting that count.
static sl_stall bypass_in_bulk(sl_cache *cache, sl_payload *request) {
  request->flags |= SL_FLAG_BYPASS_L1;
  return bypass(cache, request, false);
}

// A request whose line is absent, and is to stay so.
static void miss_without_line(sl_cache *cache, sl_payload *request) {
  count(cache, &(lookup){.request = request, .line = SL_NO_LINE, .missing = request->sectors});
  request->missed = request->sectors;
  *(request->op == SL_OP_STORE ? &cache->counters.written_through : &cache->counters.fetched) +=
      sl_sector_count(request->sectors);
  forward(cache, request);
}

// What the hints add to a request that the cache has taken, and has fetched for or not.
static void follow_hints(sl_cache *cache, const sl_payload *request, unsigned hints, bool fetched) {
  uint32_t line = sl_cache_find(cache, request->address);
  unsigned priority = hints & (SL_HINT_EVICT_FIRST | SL_HINT_EVICT_LAST);
  if (priority && line != SL_NO_LINE && cache->priorities) {
    cache->priorities[line] = (uint8_t)priority;
    cache->has_priorities = true;
  }
  if (fetched && hints & SL_HINT_NEXT_LINE)
    prefetch_below(cache, request, request->address ^ cache->line_bytes);
  if (!fetched || line == SL_NO_LINE || !cache->role->is_coherence_point)
    return;
  sl_line_fetch(cache, line, sl_hinted_sectors(cache, hints, request->sectors), request);
}

SL_COLD static sl_stall hinted_access(sl_cache *cache, sl_payload *request) {
  uint16_t hints = request->hints;
  request->hints &= (uint16_t)~SL_HINTS_FOR_L1;
  if (!request->hints)
    request->flags &= (uint8_t)~SL_FLAG_HINTED;
  bool is_first = !cache->role->is_coherence_point;
  uint32_t line = sl_cache_find(cache, request->address);
  sl_payload cause = *request; // which the cache may free
  uint64_t fetched = cache->counters.fetched;
  sl_stall stall = SL_ACCEPTED;
  if (hints & SL_HINT_DISCARD && !is_first)
    discard(cache, request, line);
  else if (hints & SL_HINT_BULK && is_first)
    stall = bypass_in_bulk(cache, request);
  else if (hints & SL_HINT_NO_ALLOCATE && is_first && line == SL_NO_LINE)
    miss_without_line(cache, request);
  else
    stall = plain_access(cache, request);
  if (stall == SL_ACCEPTED) {
    follow_hints(cache, &cause, hints,
                 cache->counters.fetched != fetched ||
                     (cache->outbox.first && cache->outbox.last == request));
  } else {
    request->hints = hints;
    request->flags |= SL_FLAG_HINTED;
  }
  return stall;
}

sl_stall sl_cache_access(sl_cache *cache, sl_payload *request) {
  if (request->op != SL_OP_FENCE)
    return SL_UNLIKELY(request->flags & SL_FLAG_HINTED) ? hinted_access(cache, request)
                                                        : plain_access(cache, request);
  if (!(request->flags & SL_FLAG_DRAIN))
    sl_cache_synchronise(cache, request);
  if (request->hints & SL_HINT_ONLY_L1)
    sl_list_append(&cache->answers, request);
  else
    forward(cache, request);
  return SL_ACCEPTED;
}
