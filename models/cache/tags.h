// The tag store: which lines a cache holds, and what it has of each. It makes no decisions.
#pragma once

#include "models/cache/stamps.h"
#include "tlm/payload.h"
#include "tlm/util/arena.h"

#define SL_NO_LINE UINT32_MAX
#define SL_NO_WAY UINT32_MAX

typedef struct sl_line {
  sl_byte_mask written; // bytes that stores have put here, and that a fill must not replace
  uint64_t address;     // the tag is the whole address
  uint16_t waiters;     // the number of its sl_waiters, or 0
  uint8_t valid;        // sectors of which every byte is here
  uint8_t pending;      // sectors that are being fetched
  uint8_t dirty;        // sectors that the next level lacks
  uint8_t space;        // sl_space
  bool is_stale : 1;    // invalidated while a fill was under way; it leaves when that arrives
  bool is_locked : 1;   // an atomic waits for it
  bool is_fetched_by_waiter : 1; // its first waiter has gone below as the fetch
  bool notifies_home : 1;        // a copy whose eviction the other half of L2 is told of
} sl_line;

// What a lookup reads, apart from the lines. The replacement policy's state follows the partial
// tags, and then a data pool's stamps of use. With up to 16 ways, or 8 with a pool, the whole
// fills one of the host's cache lines.
typedef struct sl_set {
  uint16_t lines, dirty_lines;
  uint16_t next_way;      // after the last insertion: a stream takes a set's ways in turn
  uint16_t pending_ways;  // a mask of those among the first 16 whose lines have pending sectors
  uint8_t partial_tags[]; // of each way's address, or 0 if it is empty
} sl_set;

enum { SL_FEW_WAYS = 4 };

// A line's number is its way above its set: a stream fills one way of every set before the next,
// and so walks through `lines` in order. With few ways it is the set above the way, so that the
// host can fetch all lines of a set before it knows which is needed.
typedef struct sl_tags {
  char *sets;
  sl_line *lines;
  uint32_t set_bytes, set_mask, way_mask;
  uint8_t set_shift, way_shift;
  uint16_t ways;                     // in use
  uint16_t policy_at, use_stamps_at; // offsets in a set; the latter is 0 without such stamps
  uint16_t stamp_bytes;              // between two sets' `store_stamps`
  bool was_used;                     // since it was last cleared
  char *store_stamps; // an sl_stamps for each set, of its dirty lines; NULL if there never are any
  uint32_t set_count, line_count, lines_held, lines_dirty;
  uint32_t short_sets;                // the first so many sets leave their last way empty
  uint8_t (*data)[SL_MAX_LINE_BYTES]; // or NULL
  uint64_t random;                    // for the replacement policy
} sl_tags;

typedef struct sl_tags_shape {
  uint32_t sets, ways;
  size_t policy_bytes, policy_way_bytes; // of the replacement policy, in each set and for each way
  bool has_use_stamps, has_store_stamps, carries_data;
} sl_tags_shape;

void sl_tags_init(sl_tags *tags, sl_arena *arena, const sl_tags_shape *shape);

// Forgets every line, and zeroes the replacement policy's state.
void sl_tags_clear(sl_tags *tags);

// The line that is held after `line`, set by set, or SL_NO_LINE. That also gives the first.
// With `dirty_sets_only`, sets without a dirty line are passed over.
uint32_t sl_tags_next(const sl_tags *tags, uint32_t line, bool dirty_sets_only);

// Makes a way that is empty or clean hold `address`, with no sector.
void sl_tags_insert(sl_tags *tags, uint32_t line, uint64_t address, sl_space space);

// Empties the way of a line that is clean.
void sl_tags_remove(sl_tags *tags, uint32_t line);

// A way of the set that holds nothing, or SL_NO_WAY.
uint32_t sl_tags_empty_way(const sl_tags *tags, uint32_t set);

void sl_tags_make_dirty(sl_tags *tags, uint32_t line, unsigned sectors);
void sl_tags_make_clean(sl_tags *tags, uint32_t line);

// Of the set's ways that have a stamp and wait for no fill, the oldest; or SL_NO_WAY. Some way has
// a stamp.
uint32_t sl_tags_oldest_settled(const sl_tags *tags, uint32_t set, const sl_stamps *stamps);

static inline uint32_t sl_tags_ways_in(const sl_tags *tags, uint32_t set) {
  return tags->ways - (uint32_t)(set < tags->short_sets);
}

static inline uint32_t sl_tags_line(const sl_tags *tags, uint32_t set, uint32_t way) {
  return way << tags->way_shift | set << tags->set_shift;
}

static inline uint32_t sl_tags_set_of(const sl_tags *tags, uint32_t line) {
  return line >> tags->set_shift & tags->set_mask;
}

static inline uint32_t sl_tags_way_of(const sl_tags *tags, uint32_t line) {
  return line >> tags->way_shift & tags->way_mask;
}

static inline const sl_line *sl_tags_way(const sl_tags *tags, uint32_t set, uint32_t way) {
  return &tags->lines[sl_tags_line(tags, set, way)];
}

static inline sl_set *sl_tags_set(const sl_tags *tags, uint32_t set) {
  return (sl_set *)(void *)(tags->sets + (size_t)set * tags->set_bytes);
}

// The way's bit in `pending_ways`, or 0. With that mask a victim is chosen without reading its
// line, which has mostly left the host's cache. Those reads took a twentieth of a run.
static inline uint16_t sl_way_bit(uint32_t way) {
  return (uint16_t)(way < 16 ? 1U << way : 0);
}

static inline bool sl_tags_is_pending(const sl_tags *tags, uint32_t set, uint32_t way) {
  return sl_way_bit(way) ? sl_tags_set(tags, set)->pending_ways & sl_way_bit(way)
                         : sl_tags_way(tags, set, way)->pending;
}

// Sets the line's pending sectors.
static inline void sl_tags_set_pending(sl_tags *tags, uint32_t line, unsigned sectors) {
  sl_set *state = sl_tags_set(tags, sl_tags_set_of(tags, line));
  uint16_t bit = sl_way_bit(sl_tags_way_of(tags, line));
  state->pending_ways = sectors ? state->pending_ways | bit : state->pending_ways & ~bit;
  tags->lines[line].pending = (uint8_t)sectors;
}

static inline void *sl_tags_policy_state(const sl_tags *tags, uint32_t set) {
  return (char *)sl_tags_set(tags, set) + tags->policy_at;
}

static inline sl_stamps *sl_tags_use_stamps(const sl_tags *tags, uint32_t set) {
  return (sl_stamps *)(void *)((char *)sl_tags_set(tags, set) + tags->use_stamps_at);
}

static inline sl_stamps *sl_tags_store_stamps(const sl_tags *tags, uint32_t set) {
  return (sl_stamps *)(void *)(tags->store_stamps + (size_t)set * tags->stamp_bytes);
}

static inline bool sl_tags_has_few_ways(const sl_tags *tags) {
  return tags->set_shift;
}

// Has the host fetch a set, with its lines if it has few.
static inline void sl_tags_prefetch_set(const sl_tags *tags, uint32_t set) {
  sl_prefetch(sl_tags_set(tags, set));
  if (sl_tags_has_few_ways(tags)) {
    sl_prefetch(sl_tags_way(tags, set, 0));
    sl_prefetch(sl_tags_way(tags, set, 0) + SL_FEW_WAYS / 2);
  }
}

// Has the host fetch the line that `address` will most likely find or replace in a set.
static inline void sl_tags_prefetch_line(const sl_tags *tags, uint32_t set, uint64_t address) {
  const sl_set *state = sl_tags_set(tags, set);
  unsigned same = sl_bytes_equal_to(state->partial_tags, sl_partial_tag(address));
  unsigned next = 1U << (SL_VECTOR_BYTES + state->next_way % SL_VECTOR_BYTES); // saves a branch
  sl_prefetch(sl_tags_way(tags, set, sl_lowest_bit(same | next) % SL_VECTOR_BYTES));
}

// The line that holds `address`, or SL_NO_LINE.
static inline uint32_t sl_tags_find(const sl_tags *tags, uint32_t set, uint64_t address) {
  const uint8_t *partial_tags = sl_tags_set(tags, set)->partial_tags;
  uint32_t wanted = sl_partial_tag(address);
  uint32_t first = 0;
  do {
    for (unsigned same = sl_bytes_equal_to(partial_tags + first, wanted); same; same &= same - 1) {
      uint32_t line = sl_tags_line(tags, set, first + sl_lowest_bit(same));
      if (tags->lines[line].address == address)
        return line;
    }
    first += SL_VECTOR_BYTES;
  } while (SL_UNLIKELY(first < tags->ways));
  return SL_NO_LINE;
}
