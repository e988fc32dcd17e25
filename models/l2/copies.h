// The copies that a slice keeps of lines whose home is its partner in the other half of L2, and its
// requests that are crossing the fabric.
//
// Copies share the slice's tags with its own lines, and are never dirty. A copy takes a way only
// when its data arrives, so a slice never waits for its partner, and two slices cannot deadlock.
// A copy is updated or dropped in the instant in which its home orders a write. That is simpler
// than hardware, whose invalidations take time and are awaited by fences.
#pragma once

#include "models/cache/cache.h"

enum { SL_CROSSING_BUCKETS = 128 };

// One request on its way to its home and back. The request's route has this entry's number.
typedef struct sl_crossing {
  uint64_t address;
  struct sl_crossing *next; // in its bucket, or among the free entries
  sl_payload_list waiting;  // the loads that a fetch will answer
  uint16_t waiters;
  uint8_t fetched;   // sectors that it brings; 0 once a write has made them out of date
  uint8_t unordered; // sectors that it writes, until its home has ordered it
} sl_crossing;

typedef struct sl_copies {
  sl_cache *cache;
  bool keeps; // or else every request crosses
  bool notifies_evictions;
  sl_crossing *entries, *free;
  sl_payload_list answers;
  sl_crossing *buckets[SL_CROSSING_BUCKETS]; // by address
} sl_copies;

// Whether the request makes copies of its line out of date. A discard does, as a write does.
static inline bool sl_changes_line(const sl_payload *request) {
  return sl_op_writes(request->op) ||
         (request->flags & SL_FLAG_HINTED && request->hints & SL_HINT_DISCARD);
}

void sl_copies_init(sl_copies *copies, sl_chip *chip, sl_cache *cache);

// Takes an SM's request for a far line; an entry is free. Returns what has to cross the fabric, or
// NULL. A load that hits goes to `answers`.
sl_payload *sl_copies_access(sl_copies *copies, sl_payload *request);

// Takes what has come back over the fabric. This may evict a line into the cache's outbox.
void sl_copies_respond(sl_copies *copies, sl_payload *response);

// The home has ordered a write, from either half. This may evict a line too.
void sl_copies_note_write(sl_copies *copies, const sl_payload *write);

// The home has had a debug access, or a copy from the host.
void sl_copies_note_debug(sl_copies *copies, const sl_payload *payload);
