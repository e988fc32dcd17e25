// The tag store: which lines a cache holds, and what it has of each. It makes no decisions.
#pragma once

#include "tlm/payload.h"

#include <string.h>

#define SL_NO_LINE UINT32_MAX

enum sl_line_flag {
  SL_LINE_STALE = 1 << 0,  // invalidated while a fill was under way; it leaves when that arrives
  SL_LINE_LOCKED = 1 << 1, // an atomic waits for it
  SL_LINE_QUEUED = 1 << 2, // in its set's write-back queue
  SL_LINE_LOCAL = 1 << 3,  // of local memory
};

typedef struct sl_line {
  uint64_t address;     // the tag is the whole address
  sl_byte_mask written; // bytes that stores have put here, and that a fill must not replace
  uint16_t mshr;        // while `pending`
  uint8_t valid;        // sectors of which every byte is here
  uint8_t pending;      // sectors that are being fetched
  uint8_t dirty;        // sectors that the next level lacks
  uint8_t age;          // for the three-age policy
  uint8_t flags;        // sl_line_flag
} sl_line;

typedef struct sl_set {
  uint16_t lines, dirty_lines;
  uint8_t odd_fill; // the write-back queue releases a line at every second fill
} sl_set;

// A line's number is its set times `stride`, plus its way.
typedef struct sl_tags {
  uint32_t set_count;
  uint32_t ways;   // in use
  uint32_t stride; // the most ways, rounded up to a multiple of 8
  uint32_t clock;  // counts uses; only differences matter
  uint64_t lines_held, lines_dirty;
  bool was_used;   // since it was last cleared
  uint8_t *prints; // a few bits of each tag, never 0; or 0 for an empty way
  sl_line *lines;
  uint32_t *used_at, *stored_at;
  sl_set *sets;
  uint8_t (*data)[SL_MAX_LINE_BYTES]; // or NULL
} sl_tags;

void sl_tags_init(sl_tags *tags, sl_arena *arena, uint32_t sets, uint32_t ways, bool carries_data);

// Forgets every line.
void sl_tags_clear(sl_tags *tags);

// Makes the empty way `line` hold `address`, with no sector.
void sl_tags_insert(sl_tags *tags, uint32_t set, uint32_t line, uint64_t address);

// Empties the way of a line that is clean.
void sl_tags_remove(sl_tags *tags, uint32_t line);

// A way of the set that holds nothing, or SL_NO_LINE.
uint32_t sl_tags_empty_way(const sl_tags *tags, uint32_t set);

static inline uint32_t sl_tags_line_count(const sl_tags *tags) {
  return tags->set_count * tags->stride;
}

static inline uint8_t sl_tag_print(uint64_t address) {
  return (uint8_t)(address * UINT64_C(0x9E3779B97F4A7C15) >> 57 | 0x80);
}

// The line that holds `address`, or SL_NO_LINE. It compares eight prints at a time.
static inline uint32_t sl_tags_find(const sl_tags *tags, uint32_t set, uint64_t address) {
  const uint64_t ones = UINT64_C(0x0101010101010101), tops = ones << 7;
  uint64_t wanted = ones * sl_tag_print(address);
  for (uint32_t first = set * tags->stride, end = first + tags->ways; first < end; first += 8) {
    uint64_t prints;
    memcpy(&prints, tags->prints + first, sizeof prints);
    uint64_t differences = prints ^ wanted;
    for (uint64_t same = (differences - ones) & ~differences & tops; same; same &= same - 1) {
      uint32_t line = first + sl_lowest_bit(same) / 8;
      if (tags->lines[line].address == address)
        return line;
    }
  }
  return SL_NO_LINE;
}

static inline void sl_tags_set_dirty(sl_tags *tags, uint32_t set, sl_line *line, unsigned dirty) {
  int change = (dirty != 0) - (line->dirty != 0);
  tags->sets[set].dirty_lines = (uint16_t)(tags->sets[set].dirty_lines + change);
  tags->lines_dirty += (uint64_t)change;
  line->dirty = (uint8_t)dirty;
}
