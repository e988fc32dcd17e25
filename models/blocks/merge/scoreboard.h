// The stores that a merge buffer owes to memory, and whether a write is one that it may send.
//
// For each byte, the values that leave must be ones that were stored, in their order, and end with
// the last. A store may be acknowledged once each of its bytes has left or been overtaken by a
// later value. How stores are grouped into writes is free. Where two stores gave a byte the same
// value the pins do not tell which one a write carries, so the scoreboard allows for either.
#pragma once

#include "models/blocks/merge/ports.h"

enum {
  SL_SPARE_ENTRIES = 8, // for registers before and after the buffer proper
  // The contract fails at one too many, and one more may be on the pins.
  SL_SCOREBOARD_STORES = SL_MERGE_MAX_STORES * (SL_MERGE_MAX_ENTRIES + SL_SPARE_ENTRIES) + 3,
};

typedef struct sl_scoreboard_record {
  uint64_t address;
  uint16_t slot;     // of its bytes in `stores`
  bool waits;        // it is still on the pins
  bool allocated;    // it took a new entry
  bool acknowledged; // by the write that was checked last
} sl_scoreboard_record;

typedef struct sl_scoreboard_store {
  sl_byte_mask allowed; // the bytes that may still leave
  sl_byte_mask owed;    // those of them that must
  // For the write that was checked last: the bytes that it may have from here, and what it leaves.
  sl_byte_mask equal, allowed_after, owed_after;
  uint8_t data[SL_MAX_LINE_BYTES];
} sl_scoreboard_store;

// A scoreboard is empty if its members before `records` are 0, so a reset need not touch the
// arrays.
typedef struct sl_scoreboard {
  uint32_t count;      // of stores that have yet to be acknowledged
  uint32_t entries;    // how many of those took a new entry
  uint32_t slots_made; // the records from `count` up to here hold the free slots
  bool knows_offer;    // the store on the pins was there in the last cycle
  sl_scoreboard_record records[SL_SCOREBOARD_STORES]; // the oldest first
  sl_scoreboard_store stores[SL_SCOREBOARD_STORES];
} sl_scoreboard;

// The oldest store that has been accepted and not acknowledged, or NULL.
const sl_scoreboard_record *sl_scoreboard_oldest(const sl_scoreboard *scoreboard);

// Whether there is such a store to that address.
bool sl_scoreboard_has(const sl_scoreboard *scoreboard, uint64_t address);

// Whether a byte that was stored at that address has yet to leave.
bool sl_scoreboard_owes(const sl_scoreboard *scoreboard, uint64_t address);

// Fails with a broken contract unless the write on the pins is right.
bool sl_scoreboard_check_write(sl_scoreboard *scoreboard, const sl_block_site *site,
                               const sl_merge_pins *pins, sl_error *error);

// Takes note of a cycle's store and write. A write that leaves must just have been checked.
void sl_scoreboard_advance(sl_scoreboard *scoreboard, const sl_merge_pins *pins);
