// The tag store: which lines a cache holds, what it has of each, and in which order they were used.
// It makes no decisions.
#pragma once

#include "tlm/payload.h"
#include "tlm/vectors.h"

#define SL_NO_LINE UINT32_MAX

enum sl_line_flag {
  SL_LINE_STALE = 1 << 0,  // invalidated while a fill was under way; it leaves when that arrives
  SL_LINE_LOCKED = 1 << 1, // an atomic waits for it
  SL_LINE_QUEUED = 1 << 2, // in its set's write-back queue
  SL_LINE_LOCAL = 1 << 3,  // of local memory
  SL_LINE_FETCHED_BY_WAITER = 1 << 4, // its first waiter has gone below as the fetch
  SL_LINE_FLAGS = (1 << 5) - 1,
};

typedef struct sl_line {
  uint64_t address;     // the tag is the whole address
  sl_byte_mask written; // bytes that stores have put here, and that a fill must not replace
  uint32_t last_waiter; // the line's MSHR: a circle of requests, by its last's number in the pool
  uint8_t valid;        // sectors of which every byte is here
  uint8_t pending;      // sectors that are being fetched
  uint8_t dirty;        // sectors that the next level lacks
  unsigned flags : 6;   // sl_line_flag
  unsigned age : 2;     // for the three-age policy
} sl_line;

// What a lookup reads. With up to 16 ways it fills one of the host's cache lines.
//
// A stamp is a count of the set's uses, or of its stores, when the way last had one. It is 0 for a
// way that is empty, or clean.
typedef struct sl_set {
  uint16_t lines, dirty_lines;
  uint16_t uses, stores;
  bool odd_fill; // the write-back queue releases a line at every second fill
  // For each way, the print of its address or 0; and after those, each way's stamp of use.
  alignas(SL_VECTOR_BYTES) uint8_t prints[];
} sl_set;

// A line's number is its way, above `set_bits` of its set.
typedef struct sl_tags {
  char *sets;
  sl_line *lines;
  uint32_t set_bytes, set_mask;
  uint16_t set_bits;
  uint16_t ways;   // in use
  uint16_t stride; // the most ways, rounded up to whole vectors
  bool was_used;   // since it was last cleared
  uint16_t *store_stamps;
  uint32_t set_count, lines_dirty;
  uint8_t (*data)[SL_MAX_LINE_BYTES]; // or NULL
} sl_tags;

void sl_tags_init(sl_tags *tags, sl_arena *arena, uint32_t sets, uint32_t ways, bool carries_data);

// Forgets every line.
void sl_tags_clear(sl_tags *tags);

// The line that is held after `line`, set by set, or SL_NO_LINE. That also gives the first.
uint32_t sl_tags_next(const sl_tags *tags, uint32_t line);

// Makes a way that is empty or clean hold `address`, with no sector, as the most recently used.
void sl_tags_insert(sl_tags *tags, uint32_t line, uint64_t address, unsigned flags);

// Empties the way of a line that is clean.
void sl_tags_remove(sl_tags *tags, uint32_t line);

// A way of the set that holds nothing, or SL_NO_LINE.
uint32_t sl_tags_empty_way(const sl_tags *tags, uint32_t set);

void sl_tags_note_use(sl_tags *tags, uint32_t line);
void sl_tags_make_dirty(sl_tags *tags, uint32_t line, unsigned sectors);
void sl_tags_make_clean(sl_tags *tags, uint32_t line);

// The line of the set with the lowest of `stamps`, or any line if all are 0.
uint32_t sl_tags_earliest(const sl_tags *tags, uint32_t set, const uint16_t *stamps);

static inline uint32_t sl_tags_line(const sl_tags *tags, uint32_t set, uint32_t way) {
  return way << tags->set_bits | set;
}

static inline uint32_t sl_tags_set_of(const sl_tags *tags, uint32_t line) {
  return line & tags->set_mask;
}

static inline sl_set *sl_tags_set(const sl_tags *tags, uint32_t set) {
  return (sl_set *)(void *)(tags->sets + (size_t)set * tags->set_bytes);
}

static inline uint16_t *sl_tags_use_stamps(const sl_tags *tags, uint32_t set) {
  return (uint16_t *)(void *)(sl_tags_set(tags, set)->prints + tags->stride);
}

static inline uint16_t *sl_tags_store_stamps(const sl_tags *tags, uint32_t set) {
  return tags->store_stamps + (size_t)set * tags->stride;
}

// The line that holds `address`, or SL_NO_LINE.
static inline uint32_t sl_tags_find(const sl_tags *tags, uint32_t set, uint64_t address) {
  const uint8_t *prints = sl_tags_set(tags, set)->prints;
  uint32_t wanted = sl_print_of(address);
  uint32_t first = 0;
  do {
    for (unsigned same = sl_bytes_equal_to(prints + first, wanted); same; same &= same - 1) {
      uint32_t line = sl_tags_line(tags, set, first + sl_lowest_bit(same));
      if (tags->lines[line].address == address)
        return line;
    }
    first += SL_VECTOR_BYTES;
  } while (SL_UNLIKELY(first < tags->ways));
  return SL_NO_LINE;
}
