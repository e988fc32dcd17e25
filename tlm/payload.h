// The generic payload: one request for one line, which comes back as its own response.
#pragma once

#include "tlm/util/bits.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
  SL_SECTOR_BYTES = 32,
  SL_MAX_LINE_BYTES = 128,
  SL_MAX_ROUTE = 18,
  SL_MAX_SECTORS = SL_MAX_LINE_BYTES / SL_SECTOR_BYTES,
};

typedef enum sl_op {
  SL_OP_LOAD,
  SL_OP_STORE,
  SL_OP_ATOMIC,     // reads and writes in one step, and returns the old bytes
  SL_OP_REDUCTION,  // an atomic whose result nobody waits for
  SL_OP_FENCE,      // has no address
  SL_OP_WRITE_BACK, // dirty bytes that leave a cache
  SL_OPS,
} sl_op;

typedef enum sl_space { SL_SPACE_GLOBAL, SL_SPACE_LOCAL, SL_SPACES } sl_space;

typedef uint32_t sl_sector_words __attribute__((vector_size(4 * SL_MAX_SECTORS), aligned(4)));

// One bit for each byte of a line: bit b of sector[s] is byte 32 s + b.
typedef union sl_byte_mask {
  uint32_t sector[SL_MAX_SECTORS];
  sl_sector_words all;
} sl_byte_mask;

// The contents of a line. Only models that carry data have them.
typedef struct sl_line_data {
  uint8_t bytes[SL_MAX_LINE_BYTES];
  sl_byte_mask known; // of a load under way: the bytes that it has already read
} sl_line_data;

enum sl_payload_flag {
  SL_FLAG_BYPASS_L1 = 1 << 0,
  SL_FLAG_SPLIT = 1 << 1,     // a store that may not merge with an earlier one
  SL_FLAG_FOR_WRITE = 1 << 2, // a load that a cache sends because a store missed
  SL_FLAG_PREFETCH = 1 << 3,  // a load whose data nobody waits for
  SL_FLAG_DRAIN = 1 << 4,     // a fence that only waits for earlier stores, and leaves caches alone
  SL_FLAG_FROM_HOST = 1 << 5, // a debug access that stands for a copy or a flush between kernels
  SL_FLAG_STALE = 1 << 6, // set on a debug load if a cache above the point of coherence is newer
  SL_FLAG_FAR = SL_FLAG_STALE, // on any other request: its home is in the other half of L2
  SL_FLAG_HINTED = 1 << 7,     // a cache has to look at `hints`
};

// What an instruction asks of the caches, beyond the plain access.
enum sl_hint {
  // For L1, which takes them off.
  SL_HINT_NO_ALLOCATE = 1 << 0,
  SL_HINT_EVICT_FIRST = 1 << 1,
  SL_HINT_EVICT_LAST = 1 << 2,
  SL_HINT_BULK = 1 << 3,      // from the copy engine (TMA), so L1 neither keeps nor counts it
  SL_HINT_NEXT_LINE = 1 << 4, // a miss also prefetches the other line of its aligned pair
  SL_HINTS_FOR_L1 = (1 << 5) - 1,
  // For L2.
  SL_HINT_FETCH_64 = 1 << 5, // a miss fetches aligned runs of so many bytes
  SL_HINT_FETCH_128 = 1 << 6,
  SL_HINT_DISCARD = 1 << 7, // a load that only drops its line, dirty or not
  // Of a fence, which otherwise both waits for earlier stores and empties L1.
  SL_HINT_KEEP_L1 = 1 << 8,
  SL_HINT_ONLY_L1 = 1 << 9,
  SL_HINT_ONLY_SENT = 1 << 10, // the stores need only have left the SM
};

// A link of a list or a queue of payloads.
typedef struct sl_next {
  struct sl_payload *payload;
  uint64_t ready_cycle; // in a queue: when that payload can be taken
} sl_next;

// The fields that every hop reads come first. With the start of the route they fill one of the
// host's cache lines.
typedef struct sl_payload {
  sl_next next;     // for whoever holds the payload
  uint64_t address; // of the line; virtual until it is translated, then physical
  sl_byte_mask bytes;
  uint8_t op;      // sl_op
  uint8_t space;   // sl_space
  uint8_t flags;   // sl_payload_flag
  uint8_t sectors; // one bit for each sector that `bytes` touches
  uint8_t missed;  // the sectors that the last cache lacked
  uint8_t repeats; // of an atomic: how many further lanes share its busiest word
  uint8_t stores;  // of a write: how many merged stores its response acknowledges
  uint8_t route_length;
  uint16_t delay_cycles;        // that the next switch adds to its latency
  uint16_t set;                 // in the queue of a cache that has already hashed its address
  uint16_t route[SL_MAX_ROUTE]; // see sl_route_push

  uint64_t virtual_address; // of the line
  uint64_t id;              // unique to a coalesced request, and not 0; what it causes has the same
  uint32_t born_cycle;      // the low bits of the SM cycle in which it was issued
  uint32_t pc;
  uint16_t sm;
  uint16_t hints;     // sl_hint
  uint8_t warp;       // the slot in the SM
  sl_line_data *data; // NULL unless the model carries data
} sl_payload;

static_assert(sizeof(sl_payload) <= 2 * (size_t)SL_HOST_LINE_BYTES, "a third line would be slow");

// A payload carries its own way back, as a stack. A stage that sends a request on pushes what it
// will need for the response: a cache the line to fill, a switch its input. It pops that from the
// response, and if the route is then empty, it has made the payload itself. So a path may pass any
// number of stages, and none has to know of the others.
static inline void sl_route_push(sl_payload *request, unsigned word) {
  assert(request->route_length < SL_MAX_ROUTE);
  request->route[request->route_length++] = (uint16_t)word;
}

static inline unsigned sl_route_pop(sl_payload *response) {
  return response->route[--response->route_length];
}

const char *sl_op_name(sl_op op);

// Writes a short line such as "store 0x7f00a080 0011 sm3 w7": the digits are sectors 0 to 3.
// Returns its end.
enum { SL_PAYLOAD_TEXT_BYTES = 64 };
char *sl_payload_describe(const sl_payload *payload, char text[SL_PAYLOAD_TEXT_BYTES]);

// The bytes that the store `id` writes: a fixed scramble of the id and the position.
SL_NOINLINE void sl_synthetic_bytes(uint64_t id, uint8_t bytes[SL_MAX_LINE_BYTES]);

// Copies the bytes of a line that `mask` selects.
SL_NOINLINE void sl_copy_masked(uint8_t *to, const uint8_t *from, sl_byte_mask mask);

static inline bool sl_op_writes(unsigned op) {
  return op != SL_OP_LOAD && op != SL_OP_FENCE;
}

static inline bool sl_op_is_store(unsigned op) {
  return op == SL_OP_STORE || op == SL_OP_WRITE_BACK;
}

// Whether a response comes even on a link that posts its writes.
static inline bool sl_op_returns(unsigned op) {
  return op == SL_OP_LOAD || op == SL_OP_ATOMIC || op == SL_OP_FENCE;
}

// Whether the response carries data.
static inline bool sl_op_reads(unsigned op) {
  return op == SL_OP_LOAD || op == SL_OP_ATOMIC;
}

static inline unsigned sl_sector_count(unsigned sectors) {
  return (unsigned)__builtin_popcount(sectors);
}

// The sectors whose part of `mask` is exactly `bits`.
static inline uint8_t sl_sectors_with(sl_byte_mask mask, uint32_t bits) {
#ifdef __SSE2__
  __m128i parts = (__m128i)mask.all;
  return (uint8_t)_mm_movemask_ps(
      _mm_castsi128_ps(_mm_cmpeq_epi32(parts, _mm_set1_epi32((int)bits))));
#else
  unsigned sectors = 0;
  for (unsigned s = 0; s < SL_MAX_SECTORS; s++)
    sectors |= (unsigned)(mask.sector[s] == bits) << s;
  return (uint8_t)sectors;
#endif
}

// The sectors of which `mask` has any byte.
static inline uint8_t sl_sectors_touched(sl_byte_mask mask) {
  return sl_sectors_with(mask, 0) ^ ((1 << SL_MAX_SECTORS) - 1);
}

// The sectors of which `mask` has every byte.
static inline uint8_t sl_sectors_covered(sl_byte_mask mask) {
  return sl_sectors_with(mask, UINT32_MAX);
}

extern const sl_byte_mask sl_whole_sectors[1 << SL_MAX_SECTORS];

static inline sl_byte_mask sl_bytes_of_sectors(unsigned sectors) {
  return sl_whole_sectors[sectors];
}

static inline sl_byte_mask sl_bytes_or(sl_byte_mask a, sl_byte_mask b) {
  a.all |= b.all;
  return a;
}

static inline sl_byte_mask sl_bytes_and(sl_byte_mask a, sl_byte_mask b) {
  a.all &= b.all;
  return a;
}

static inline sl_byte_mask sl_bytes_without(sl_byte_mask a, sl_byte_mask b) {
  a.all &= ~b.all;
  return a;
}

// A port counts its time in ticks, so that a data rate need not divide a transfer: the next one
// starts in the cycle in which the last ends, and the rest of that cycle is not lost.
enum { SL_CYCLE_TICKS = 1 << 12 };

// When a port that is free from `free_tick` ends a transfer that it takes in cycle `now`.
static inline uint64_t sl_tick_after(uint64_t free_tick, uint64_t now, uint64_t ticks) {
  return sl_max(free_tick, now * SL_CYCLE_TICKS) + ticks;
}

// For each mask of sectors, the ticks that they take at a data rate; at least a cycle's.
typedef struct sl_transfer_times {
  uint32_t ticks[1 << SL_MAX_SECTORS];
} sl_transfer_times;

sl_transfer_times sl_transfer_times_at(uint32_t bytes_per_cycle);

// A first-in first-out list through the payloads' `next`.
typedef struct sl_payload_list {
  sl_payload *first, *last;
} sl_payload_list;

static inline void sl_list_append(sl_payload_list *list, sl_payload *payload) {
  payload->next.payload = NULL;
  *(list->first ? &list->last->next.payload : &list->first) = payload;
  list->last = payload;
}

static inline sl_payload *sl_list_take(sl_payload_list *list) {
  sl_payload *payload = list->first;
  if (payload)
    list->first = payload->next.payload;
  return payload;
}
